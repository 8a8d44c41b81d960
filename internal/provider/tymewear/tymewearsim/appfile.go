package tymewearsim

import (
	"bytes"
	"slices"
	"time"

	"github.com/muktihari/fit/encoder"
	"github.com/muktihari/fit/profile/basetype"
	"github.com/muktihari/fit/profile/mesgdef"
	"github.com/muktihari/fit/profile/typedef"
	"github.com/muktihari/fit/proto"
)

// Second is one second of a workout. The app writes 0 for a sensor that it lacks.
type Second struct {
	// VE is the ventilation in L/min, and BR the breaths per minute.
	VE, BR     float64
	HR, PowerW float64
	SpeedMps   float64
	// CadenceRpm counts one leg, also in a run.
	CadenceRpm float64
	Lat, Lon   float64
}

// tidal is the volume of a breath, in litres or in hundredths of one.
func (s Second) tidal(litres bool) float64 {
	switch {
	case s.BR == 0:
		return 0
	case litres:
		return s.VE / s.BR
	}
	return 100 * s.VE / s.BR
}

// AppFile is a FIT file as the Tyme Wear app writes it, with its readings in
// developer fields.
type AppFile struct {
	Start   time.Time
	Running bool
	Seconds []Second
	// Laps are the seconds at which the laps after the first begin.
	Laps []int
	// Litres writes the tidal volume in litres, and not in hundredths of one.
	Litres bool
}

type appField struct {
	number     byte
	name, unit string
	value      func(s Second, metres float64) float64
}

func (f AppFile) fields() []appField {
	const mpsPerMph = 0.44704
	cadence := appField{7, "bike_cadence", "rot/min", func(s Second, _ float64) float64 { return s.CadenceRpm }}
	if f.Running {
		cadence = appField{4, "cadence", "spm", func(s Second, _ float64) float64 { return 2 * s.CadenceRpm }}
	}
	return []appField{
		{0, "breath_rate", "brpm", func(s Second, _ float64) float64 { return s.BR }},
		{1, "tidal_volume", "vol/br", func(s Second, _ float64) float64 { return s.tidal(f.Litres) }},
		{2, "minute_volume", "vol/min", func(s Second, _ float64) float64 { return s.VE }},
		cadence,
		{10, "gps_speed", "mph", func(s Second, _ float64) float64 { return s.SpeedMps / mpsPerMph }},
		{14, "distance", "m", func(_ Second, metres float64) float64 { return metres }},
		{15, "heart_rate", "bpm", func(s Second, _ float64) float64 { return s.HR }},
		{16, "power", "watts", func(s Second, _ float64) float64 { return s.PowerW }},
	}
}

// Bytes writes the file.
func (f AppFile) Bytes() ([]byte, error) {
	at := func(second int) time.Time { return f.Start.Add(time.Duration(second) * time.Second) }
	messages := []proto.Message{
		mesgdef.NewFileId(nil).SetType(typedef.FileActivity).SetManufacturer(typedef.ManufacturerDevelopment).SetTimeCreated(f.Start).ToMesg(nil),
		mesgdef.NewDeveloperDataId(nil).SetDeveloperDataIndex(0).ToMesg(nil),
	}
	fields := f.fields()
	for _, field := range fields {
		messages = append(messages, mesgdef.NewFieldDescription(nil).SetDeveloperDataIndex(0).SetFieldDefinitionNumber(field.number).
			SetFitBaseTypeId(basetype.Float32).SetFieldName([]string{"tyme_" + field.name}).SetUnits([]string{field.unit}).ToMesg(nil))
	}
	metres := 0.0
	for i, s := range f.Seconds {
		record := mesgdef.NewRecord(nil).SetTimestamp(at(i))
		if s.Lat != 0 || s.Lon != 0 {
			record.SetPositionLatDegrees(s.Lat).SetPositionLongDegrees(s.Lon)
		}
		message := record.ToMesg(nil)
		message.DeveloperFields = make([]proto.DeveloperField, len(fields))
		for j, field := range fields {
			message.DeveloperFields[j] = proto.DeveloperField{Num: field.number, Value: proto.Float32(float32(field.value(s, metres)))}
		}
		messages, metres = append(messages, message), metres+s.SpeedMps
	}
	from, end := 0, len(f.Seconds)
	for _, to := range append(slices.Clone(f.Laps), end) {
		millis := uint32(to-from) * 1000
		messages = append(messages, mesgdef.NewLap(nil).SetTimestamp(at(to)).SetStartTime(at(from)).SetTotalElapsedTime(millis).SetTotalTimerTime(millis).ToMesg(nil))
		from = to
	}
	sport, millis := typedef.SportCycling, uint32(end)*1000
	if f.Running {
		sport = typedef.SportRunning
	}
	messages = append(messages,
		mesgdef.NewSession(nil).SetTimestamp(at(end)).SetStartTime(f.Start).SetSport(sport).SetTotalElapsedTime(millis).SetTotalTimerTime(millis).ToMesg(nil),
		mesgdef.NewActivity(nil).SetTimestamp(at(end)).ToMesg(nil))
	var file bytes.Buffer
	err := encoder.New(&file, encoder.WithProtocolVersion(proto.V2)).Encode(&proto.FIT{Messages: messages})
	return file.Bytes(), err
}
