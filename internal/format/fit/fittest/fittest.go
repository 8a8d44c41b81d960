// Package fittest builds small, valid FIT files of made-up workouts for tests.
package fittest

import (
	"bytes"
	"cmp"
	"math"
	"slices"
	"testing"
	"time"

	"github.com/muktihari/fit/encoder"
	"github.com/muktihari/fit/profile/mesgdef"
	"github.com/muktihari/fit/profile/typedef"
	"github.com/muktihari/fit/proto"

	"github.com/musette/musette/internal/fitness"
)

// A track begins here, in the open Atlantic, and runs due north.
const (
	StartLat = 30.0
	StartLon = -40.0

	metresPerDegree = 111195.08
)

// Workout is a steady workout recorded by a Garmin Edge 530. A sensor that is
// left at zero is absent.
type Workout struct {
	// Sport is cycling by default.
	Sport fitness.Sport
	// Start is 2024-05-04 08:00 UTC by default.
	Start time.Time
	// Seconds is the timer time, 600 by default. There is a record for each
	// second from Start up to, but not including, the end.
	Seconds int
	// Serial tells devices apart. It is 1234567 by default.
	Serial uint32
	// Name is the title of the planned workout that was followed.
	Name string

	HeartRate int
	Power     int
	Cadence   int
	// Speed is in metres per second, and gives the distance.
	Speed float64
	// Track adds positions and altitude.
	Track bool

	// Laps is the number of equal laps, 1 by default.
	Laps int
	// OffsetS is seconds east of UTC; nil leaves the local time out.
	OffsetS        *int
	ThresholdPower int
}

// Bytes returns the workout as a file.
func (w Workout) Bytes(t testing.TB) []byte {
	t.Helper()
	return Encode(t, w.Messages())
}

// Messages returns the file's messages, for a test to alter and Encode.
func (w Workout) Messages() []proto.Message { return MultisportMessages(w) }

// Multisport returns one file with a session for each leg. A leg without a
// Start begins when the one before it ends; the first names the device.
func Multisport(t testing.TB, legs ...Workout) []byte {
	t.Helper()
	return Encode(t, MultisportMessages(legs...))
}

// MultisportMessages returns the messages of Multisport.
func MultisportMessages(legs ...Workout) []proto.Message {
	first := legs[0].withDefaults()
	messages := first.opening()
	end := first.Start
	for _, leg := range legs {
		leg.Start = cmp.Or(leg.Start, end)
		leg = leg.withDefaults()
		messages = slices.Concat(messages, leg.records(), leg.laps(), []proto.Message{leg.session().ToMesg(nil)})
		end = leg.at(leg.Seconds)
	}
	return append(messages, first.closing(end)...)
}

// Encode writes messages as one FIT sequence.
func Encode(t testing.TB, messages []proto.Message, options ...encoder.Option) []byte {
	t.Helper()
	// The encoder rearranges the fields that it is given.
	messages = slices.Clone(messages)
	for i := range messages {
		messages[i].Fields = slices.Clone(messages[i].Fields)
		messages[i].DeveloperFields = slices.Clone(messages[i].DeveloperFields)
	}
	var file bytes.Buffer
	options = append([]encoder.Option{encoder.WithProtocolVersion(proto.V2)}, options...)
	if err := encoder.New(&file, options...).Encode(&proto.FIT{Messages: messages}); err != nil {
		t.Fatal(err)
	}
	return file.Bytes()
}

func (w Workout) withDefaults() Workout {
	w.Sport = cmp.Or(w.Sport, fitness.Cycling)
	w.Start = cmp.Or(w.Start, time.Date(2024, 5, 4, 8, 0, 0, 0, time.UTC))
	w.Seconds, w.Serial, w.Laps = cmp.Or(w.Seconds, 600), cmp.Or(w.Serial, 1234567), cmp.Or(w.Laps, 1)
	return w
}

func (w Workout) at(second int) time.Time { return w.Start.Add(time.Duration(second) * time.Second) }

func (w Workout) sport() (typedef.Sport, typedef.SubSport) {
	if w.Sport == fitness.Strength {
		return typedef.SportTraining, typedef.SubSportStrengthTraining
	}
	if sport := typedef.SportFromString(string(w.Sport)); sport != typedef.SportInvalid {
		return sport, typedef.SubSportGeneric
	}
	return typedef.SportGeneric, typedef.SubSportGeneric
}

func (w Workout) fileID(kind typedef.File) proto.Message {
	return mesgdef.NewFileId(nil).SetType(kind).SetManufacturer(typedef.ManufacturerGarmin).
		SetProduct(uint16(typedef.GarminProductEdge530)).SetSerialNumber(w.Serial).SetTimeCreated(w.Start).ToMesg(nil)
}

func (w Workout) opening() []proto.Message {
	messages := []proto.Message{
		w.fileID(typedef.FileActivity),
		mesgdef.NewDeviceInfo(nil).SetTimestamp(w.Start).SetDeviceIndex(typedef.DeviceIndexCreator).
			SetManufacturer(typedef.ManufacturerGarmin).SetProduct(uint16(typedef.GarminProductEdge530)).
			SetSerialNumber(w.Serial).SetSoftwareVersion(100).ToMesg(nil),
		Timer(w.Start, typedef.EventTypeStart),
	}
	if w.Name != "" {
		messages = append(messages, mesgdef.NewWorkout(nil).SetWktName(w.Name).SetNumValidSteps(1).ToMesg(nil))
	}
	return messages
}

func (w Workout) closing(end time.Time) []proto.Message {
	activity := mesgdef.NewActivity(nil).SetTimestamp(end)
	if w.OffsetS != nil {
		activity.SetLocalTimestamp(end.Add(time.Duration(*w.OffsetS) * time.Second))
	}
	return []proto.Message{Timer(end, typedef.EventTypeStopAll), activity.ToMesg(nil)}
}

// Timer returns the event that starts or stops the timer.
func Timer(at time.Time, kind typedef.EventType) proto.Message {
	return mesgdef.NewEvent(nil).SetTimestamp(at).SetEvent(typedef.EventTimer).SetEventType(kind).ToMesg(nil)
}

func (w Workout) records() []proto.Message {
	sport, sub := w.sport()
	messages := []proto.Message{mesgdef.NewSport(nil).SetSport(sport).SetSubSport(sub).SetName("Profile").ToMesg(nil)}
	for second := range w.Seconds {
		record := mesgdef.NewRecord(nil).SetTimestamp(w.at(second))
		metres := w.Speed * float64(second)
		if w.HeartRate > 0 {
			record.SetHeartRate(uint8(w.HeartRate))
		}
		if w.Power > 0 {
			record.SetPower(uint16(w.Power))
		}
		if w.Cadence > 0 {
			record.SetCadence(uint8(w.Cadence))
		}
		if w.Speed > 0 {
			record.SetEnhancedSpeed(scaled(w.Speed, 1000)).SetDistance(scaled(metres, 100))
		}
		if w.Track {
			record.SetPositionLatDegrees(StartLat + metres/metresPerDegree).SetPositionLongDegrees(StartLon).SetEnhancedAltitudeScaled(100)
		}
		messages = append(messages, record.ToMesg(nil))
	}
	return messages
}

func (w Workout) laps() []proto.Message {
	var messages []proto.Message
	for i := range w.Laps {
		from, to := i*w.Seconds/w.Laps, (i+1)*w.Seconds/w.Laps
		lap := w.lap(from, to)
		if w.Speed > 0 {
			lap.SetTotalDistance(scaled(w.Speed*float64(to-from), 100))
		}
		messages = append(messages, lap.ToMesg(nil))
	}
	return messages
}

func (w Workout) lap(from, to int) *mesgdef.Lap {
	millis := uint32(to-from) * 1000
	return mesgdef.NewLap(nil).SetTimestamp(w.at(to)).SetStartTime(w.at(from)).
		SetTotalElapsedTime(millis).SetTotalTimerTime(millis).SetIntensity(typedef.IntensityActive)
}

func (w Workout) session() *mesgdef.Session {
	sport, sub := w.sport()
	millis := uint32(w.Seconds) * 1000
	session := mesgdef.NewSession(nil).SetTimestamp(w.at(w.Seconds)).SetStartTime(w.Start).
		SetSport(sport).SetSubSport(sub).SetTotalElapsedTime(millis).SetTotalTimerTime(millis)
	if w.HeartRate > 0 {
		session.SetAvgHeartRate(uint8(w.HeartRate)).SetMaxHeartRate(uint8(w.HeartRate))
	}
	if w.Power > 0 {
		session.SetAvgPower(uint16(w.Power)).SetMaxPower(uint16(w.Power))
	}
	if w.Speed > 0 {
		session.SetTotalDistance(scaled(w.Speed*float64(w.Seconds), 100)).SetEnhancedAvgSpeed(scaled(w.Speed, 1000))
	}
	if w.ThresholdPower > 0 {
		session.SetThresholdPower(uint16(w.ThresholdPower))
	}
	return session
}

func scaled(value, scale float64) uint32 { return uint32(math.Round(value * scale)) }
