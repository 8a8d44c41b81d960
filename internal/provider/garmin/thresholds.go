package garmin

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/musette/musette/internal/fitness"
	"github.com/musette/musette/internal/provider"
)

type zonesRow struct {
	Sport, TrainingMethod                                                 string
	Zone1Floor, Zone2Floor, Zone3Floor, Zone4Floor, Zone5Floor            number
	MaxHeartRateUsed, RestingHeartRateUsed, LactateThresholdHeartRateUsed number
}

func (z zonesRow) identified() bool { return z.Sport != "" }

type ftpRow struct {
	FunctionalThresholdPower number
	CalendarDate             moment
}

func (ftpRow) identified() bool { return true }

// settings are the thresholds that hold now, by their name in an item's ID.
type settings struct {
	*reader
	now map[string]fitness.Threshold
}

func (s settings) set(kind fitness.ThresholdKind, sport fitness.Sport, day fitness.Date, figure number) {
	least, most := 25.0, 250.0 // a heart rate
	switch kind {
	case fitness.ThresholdPower:
		most = 700
	case fitness.ThresholdSpeed:
		least, most = 1, 7
	}
	if figure.value >= least && figure.value <= most {
		s.now[fmt.Sprintf("%s/%s", kind, sport)] = fitness.Threshold{Kind: kind, Sport: sport, Day: day, Value: fitness.Round(figure.value, 3)}
	} else if figure.nonZero().given {
		s.sink.Skip("the threshold %s is out of range", kind)
	}
}

// thresholds keeps each change as an item of its day, since Garmin gives only
// what holds now. The items are never listed, so none is taken for deleted.
func (r *reader) thresholds(ctx context.Context, _ provider.Window) error {
	s := settings{r, map[string]fitness.Threshold{}}
	for _, read := range []func(context.Context) error{s.zones, s.running, s.cycling} {
		// An account that has never had a value may be refused it.
		if err := read(ctx); err != nil && refusedWith(err) == 0 {
			return err
		}
	}
	saved, err := r.sink.Documents(ctx, kindThreshold, allDays())
	if err != nil {
		return err
	}
	latest := map[string]fitness.Document{}
	for _, document := range saved {
		name, _, _ := strings.Cut(document.ID, "@")
		latest[name] = document
	}
	for _, name := range slices.Sorted(maps.Keys(s.now)) {
		threshold := s.now[name]
		value := []byte(strconv.FormatFloat(threshold.Value, 'f', -1, 64))
		before, known := latest[name]
		if bytes.Equal(before.Content, value) {
			continue
		}
		if known && threshold.Day <= before.Day {
			threshold.Day = max(r.today(), before.Day)
		}
		item := provider.Item{Kind: kindThreshold, ID: name + "@" + threshold.Day.String(), Day: threshold.Day, Document: value, Thresholds: []fitness.Threshold{threshold}}
		if err := r.sink.Put(ctx, item); err != nil {
			return err
		}
	}
	return nil
}

func (s settings) zones(ctx context.Context) error {
	var list listing[zonesRow]
	err := list.get(ctx, s.reader, "/biometric-service/heartRateZones")
	list.report(s.reader, "heart rate zones")
	for _, z := range list.rows {
		sport, _, _ := fitness.ParseSport(z.Sport)
		if z.Sport == "DEFAULT" {
			sport = ""
		} else if !sport.Known() {
			continue
		}
		for i, floor := range []number{z.Zone1Floor, z.Zone2Floor, z.Zone3Floor, z.Zone4Floor, z.Zone5Floor} {
			s.set(fitness.HRZoneFloors()[i], sport, s.today(), floor)
		}
		s.set(fitness.MaximumHR, sport, s.today(), z.MaxHeartRateUsed)
		s.set(fitness.ThresholdHR, sport, s.today(), z.LactateThresholdHeartRateUsed)
		// Zones of another method do not use it, so nobody keeps it true.
		if z.TrainingMethod == "HR_RESERVE" {
			s.set(fitness.RestHR, sport, s.today(), z.RestingHeartRateUsed)
		}
	}
	return err
}

func (s settings) running(ctx context.Context) error {
	var reply struct {
		// LactateThresholdSpeed is in tens of metres a second.
		UserData struct{ LactateThresholdHeartRate, LactateThresholdSpeed number }
	}
	err := s.object(ctx, "/userprofile-service/userprofile/user-settings", "userData", &reply)
	s.set(fitness.ThresholdHR, fitness.Running, s.today(), reply.UserData.LactateThresholdHeartRate)
	s.set(fitness.ThresholdSpeed, fitness.Running, s.today(), reply.UserData.LactateThresholdSpeed.over(0.1))
	return err
}

func (s settings) cycling(ctx context.Context) error {
	body, err := s.do(ctx, provider.Request{URL: "/biometric-service/biometric/latestFunctionalThresholdPower/CYCLING"})
	if err != nil {
		return err
	}
	// It comes as an object or as a list of one.
	if body = bytes.TrimSpace(body); bytes.HasPrefix(body, []byte("{")) {
		body = slices.Concat([]byte("["), body, []byte("]"))
	}
	var list listing[ftpRow]
	if err := list.add(json.RawMessage(body)); err != nil || len(list.rows) == 0 {
		return err
	}
	ftp, day := list.rows[0], s.today()
	if ftp.CalendarDate.given() {
		day = min(day, ftp.CalendarDate.day())
	}
	s.set(fitness.ThresholdPower, fitness.Cycling, day, ftp.FunctionalThresholdPower)
	return nil
}
