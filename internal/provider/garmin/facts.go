package garmin

import (
	"cmp"
	"context"

	"github.com/musette/musette/internal/fitness"
	"github.com/musette/musette/internal/provider"
)

type recordRow struct {
	TypeID                           identifier
	Value                            number
	PrStartTimeGmt, PrStartTimeLocal moment
}

func (row recordRow) identified() bool { return row.TypeID != "" }

// recordTypes leaves out the types whose meaning is a guess: a record under a
// wrong name is worse than none. A time that does not fit its distance is not shown.
var recordTypes = map[identifier]struct {
	name, unit string
	least      float64
}{
	"1": {"Fastest 1 km run", "s", 100}, "2": {"Fastest mile run", "s", 180}, "3": {"Fastest 5 km run", "s", 700}, "4": {"Fastest 10 km run", "s", 1500},
	"5": {"Fastest half marathon", "s", 3300}, "6": {"Fastest marathon", "s", 7000},
	"7": {"Longest run", "m", 1}, "8": {"Longest ride", "m", 1}, "9": {"Most climbing in a ride", "m", 1}, "11": {"Fastest 40 km ride", "s", 1800},
	"12": {"Most steps in a day", "steps", 1}, "13": {"Most steps in a week", "steps", 1}, "14": {"Most steps in a month", "steps", 1},
	"15": {"Longest streak of step goals", "days", 1}, "17": {"Longest swim", "m", 1},
}

func (r *reader) records(ctx context.Context, _ provider.Window) error {
	var list listing[recordRow]
	if err := list.get(ctx, r, "/personalrecord-service/personalrecord/prs/{name}"); err != nil {
		return err
	}
	if list.report(r, "personal bests") {
		for id := range recordTypes {
			r.sink.Keep(kindRecord, string(id))
		}
	}
	for _, one := range list.rows {
		kind, known := recordTypes[one.TypeID]
		day := fitness.DateOf(one.PrStartTimeGmt.at.In(r.link.Zone()))
		if one.PrStartTimeLocal.given() {
			day = one.PrStartTimeLocal.day()
		}
		switch {
		case !known || !one.Value.nonZero().given:
			continue
		case !(one.Value.value >= kind.least) || !one.PrStartTimeGmt.given() && !one.PrStartTimeLocal.given():
			r.sink.Skip("the record “%s” has no date or an impossible value", kind.name)
			continue
		}
		fact := fitness.Fact{Topic: fitness.TopicRecord, Day: day, Name: kind.name, Value: new(fitness.Round(one.Value.value, 1)), Unit: kind.unit}
		if err := r.sink.Put(ctx, provider.Item{Kind: kindRecord, ID: string(one.TypeID), Day: day, Facts: []fitness.Fact{fact}}); err != nil {
			return err
		}
	}
	return nil
}

// deviceRow leaves out the name that the athlete gave the device, and its serial number.
type deviceRow struct {
	DeviceID                                   identifier
	ProductDisplayName, CurrentFirmwareVersion string
}

func (row deviceRow) identified() bool { return row.DeviceID != "" }

// devices dates each by the day on which it was first seen with its firmware.
func (r *reader) devices(ctx context.Context, _ provider.Window) error {
	var list listing[deviceRow]
	if err := list.get(ctx, r, "/device-service/deviceregistration/devices"); err != nil {
		return err
	}
	list.report(r, "devices")
	for _, one := range list.rows {
		fact := fitness.Fact{Topic: fitness.TopicDevice, Day: r.today(), Name: cmp.Or(fitness.CleanLine(one.ProductDisplayName, 60), "Garmin device")}
		if firmware := fitness.CleanLine(one.CurrentFirmwareVersion, 20); firmware != "" {
			fact.Text = "firmware " + firmware
		}
		item := provider.Item{Kind: kindDevice, ID: digest(one.DeviceID), Day: fact.Day, Version: digest(fact.Name, fact.Text), Facts: []fitness.Fact{fact}}
		saved, err := r.sink.Version(ctx, item.Kind, item.ID)
		if r.sink.Keep(item.Kind, item.ID); err == nil && saved != item.Version {
			err = r.sink.Put(ctx, item)
		}
		if err != nil {
			return err
		}
	}
	return nil
}
