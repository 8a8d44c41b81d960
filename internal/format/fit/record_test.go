package fit_test

import (
	"encoding/binary"
	"math"
	"slices"
	"testing"

	"github.com/muktihari/fit/profile/basetype"
	"github.com/muktihari/fit/profile/mesgdef"
	"github.com/muktihari/fit/profile/typedef"
	"github.com/muktihari/fit/profile/untyped/fieldnum"
	"github.com/muktihari/fit/proto"

	"github.com/musette/musette/internal/fitness"
	"github.com/musette/musette/internal/format/fit/fittest"
)

func firstRow(r fitness.Recording) map[fitness.Channel]float64 {
	row := map[fitness.Channel]float64{}
	for _, series := range r.Samples.Series {
		row[series.Channel] = series.Values[0]
	}
	return row
}

func TestRecordChannels(t *testing.T) {
	messages := fittest.Workout{Seconds: 3}.Messages()
	*all(messages, typedef.MesgNumRecord)[0] = mesgdef.NewRecord(nil).SetTimestamp(start).
		SetSpeed(1000).SetEnhancedSpeed(70500).SetAltitude(3000).SetEnhancedAltitude(2400).SetDistance(150).
		SetCadence(85).SetFractionalCadence(64).SetGrade(-250).SetTemperature(-5).SetPower(200).
		SetVerticalOscillation(853).SetVerticalRatio(750).SetStanceTime(2450).SetStanceTimeBalance(4950).SetStepLength(12000).
		SetLeftRightBalance(typedef.LeftRightBalanceRight | 52).SetLeftTorqueEffectiveness(150).SetRightTorqueEffectiveness(151).
		SetLeftPedalSmoothness(40).SetRightPedalSmoothness(41).SetEnhancedRespirationRate(2850).
		SetSaturatedHemoglobinPercent(655).SetTotalHemoglobinConc(1250).SetCoreTemperature(3812).SetDepth(4500).
		SetLeftPco(-3).SetMotorPower(250).ToMesg(nil)
	equal(t, "row", firstRow(parseMessages(t, messages)), map[fitness.Channel]float64{
		fitness.Speed: 70.5, fitness.Altitude: -20, fitness.Distance: 1.5, fitness.Cadence: 85.5, fitness.Grade: -2.5,
		fitness.Temperature: -5, fitness.Power: 200, fitness.VerticalOscillation: 85.3, fitness.VerticalRatio: 7.5,
		fitness.GroundContact: 245, fitness.GroundContactLeft: 49.5, fitness.StepLength: 1.2, fitness.PowerRight: 52,
		fitness.TorqueLeft: 75, fitness.TorqueRight: 75.5, fitness.SmoothnessLeft: 20, fitness.SmoothnessRight: 20.5,
		fitness.BreathingRate: 28.5, fitness.MuscleOxygen: 65.5, fitness.Hemoglobin: 12.5, fitness.CoreTemperature: 38.12,
		fitness.Depth: 4.5, "fit_pedal_offset_left_mm": -3, "fit_motor_power_w": 250,
	})
}

func TestBalanceOfAnUnnamedLeg(t *testing.T) {
	messages := fittest.Workout{Seconds: 3}.Messages()
	set(all(messages, typedef.MesgNumRecord)[0], fieldnum.RecordLeftRightBalance, uint8(47))
	equal(t, "row", firstRow(parseMessages(t, messages)), map[fitness.Channel]float64{"fit_power_one_leg_pct": 47})
}

func TestPackedSpeedAndDistance(t *testing.T) {
	messages := fittest.Workout{Seconds: 101}.Messages()
	for i, record := range all(messages, typedef.MesgNumRecord) {
		bits := uint32(400 | i*4*16<<12)
		set(record, fieldnum.RecordCompressedSpeedDistance, binary.LittleEndian.AppendUint32(nil, bits)[:3])
	}
	got := parseMessages(t, messages)
	equal(t, "past the 256 m at which it wraps", got.Totals.DistanceM, new(400.0))
	equal(t, "speed", got.Samples.Values(fitness.Speed)[100], 4)
}

func TestFieldsThatDoNotFitTheirType(t *testing.T) {
	got := parseOne(t, wrap(14,
		define(0, typedef.MesgNumRecord,
			fieldnum.RecordTimestamp, 4, byte(basetype.Uint32),
			fieldnum.RecordPower, 1, byte(basetype.Uint16), // too short
			fieldnum.RecordHeartRate, 1, byte(basetype.Uint32), // the wrong type
			fieldnum.RecordCadence, 3, byte(basetype.Uint16), // too long
			fieldnum.RecordGrade, 0, byte(basetype.Sint16),
			200, 2, 0x55), // no such type
		timedData(0, 0, 200, 140, 90, 0, 9, 1, 2),
		timedData(0, 1, 0xFF, 141, 91, 0, 9, 1, 2)))
	equal(t, "series", got.Samples.Series, []fitness.Series{
		{Channel: fitness.HeartRate, Values: []float64{140, 141}},
		{Channel: fitness.Power, Values: []float64{200, math.NaN()}},
		{Channel: fitness.Cadence, Values: []float64{90, 91}},
	})
}

func describe(app uint8, name, unit string) *mesgdef.FieldDescription {
	return mesgdef.NewFieldDescription(nil).SetDeveloperDataIndex(app).SetFieldDefinitionNumber(0).
		SetFitBaseTypeId(basetype.Uint16).SetFieldName([]string{name}).SetUnits([]string{unit})
}

// withDeveloperField gives every record, and the session, a field's raw value.
func withDeveloperField[T any](messages []proto.Message, d *mesgdef.FieldDescription, value T) []proto.Message {
	for _, m := range slices.Concat(all(messages, typedef.MesgNumRecord), all(messages, typedef.MesgNumSession)) {
		m.DeveloperFields = append(m.DeveloperFields, proto.DeveloperField{DeveloperDataIndex: d.DeveloperDataIndex, Value: proto.Any(value)})
	}
	return slices.Insert(messages, 1, mesgdef.NewDeveloperDataId(nil).SetDeveloperDataIndex(d.DeveloperDataIndex).ToMesg(nil), d.ToMesg(nil))
}

func TestDeveloperFields(t *testing.T) {
	declaring := func(d *mesgdef.FieldDescription, field byte) *mesgdef.FieldDescription {
		return d.SetNativeMesgNum(typedef.MesgNumRecord).SetNativeFieldNum(field)
	}
	type row = map[fitness.Channel]float64
	for name, tc := range map[string]struct {
		description *mesgdef.FieldDescription
		value       proto.Value
		want        row
	}{
		"scale and offset": {describe(0, "Skin Temp", "°C").SetScale(100).SetOffset(10), proto.Uint16(4350), row{"dev_skin_temp_deg_c": 33.5}},
		"float":            {describe(0, "Stiffness", "kN/m").SetFitBaseTypeId(basetype.Float32), proto.Float32(9.5), row{"dev_stiffness_kn_m": 9.5}},
		"infinite":         {describe(0, "Ratio", "").SetFitBaseTypeId(basetype.Float64), proto.Float64(math.Inf(1)), row{}},
		"array":            {describe(0, "Zones", "s"), proto.SliceUint16([]uint16{1, 2}), row{}},
		"no ASCII name":    {describe(3, "心率", ""), proto.Uint16(7), row{"dev_field_3_0": 7}},
		"native by name":   {describe(0, "Power", "Watts"), proto.Uint16(250), row{fitness.Power: 250}},
		"native declared":  {declaring(describe(0, "Leistung", "W"), fieldnum.RecordPower), proto.Uint16(250), row{fitness.Power: 250}},
		"another power":    {describe(0, "Form Power", "Watts"), proto.Uint16(60), row{"dev_form_power_watts": 60}},
		"converted":        {describe(0, "Vertical Oscillation", "Centimeters"), proto.Uint16(8), row{fitness.VerticalOscillation: 80}},
		"unknown unit":     {declaring(describe(0, "Power", "W/kg"), fieldnum.RecordPower), proto.Uint16(4), row{"dev_power_w_kg": 4}},
		"breathing":        {describe(0, "tyme_minute_volume", "vol/min"), proto.Uint16(80), row{fitness.Ventilation: 80}},
		"coordinate": {
			declaring(describe(0, "y", "").SetFitBaseTypeId(basetype.Sint32), fieldnum.RecordPositionLat), proto.Int32(5000), row{"dev_position_y": 5000},
		},
	} {
		t.Run(name, func(t *testing.T) {
			equal(t, "row", firstRow(parseMessages(t, withDeveloperField(fittest.Workout{Seconds: 3}.Messages(), tc.description, tc.value))), tc.want)
		})
	}
}

func TestInvalidDeveloperValueIsDropped(t *testing.T) {
	file := fittest.Encode(t, withDeveloperField(fittest.Workout{Seconds: 3}.Messages(), describe(0, "Load", ""), uint16(0xFEFE)))
	body := bodyOf(file)
	for i := range body[1:] {
		if body[i] == 0xFE && body[i+1] == 0xFE {
			body[i], body[i+1] = 0xFF, 0xFF
		}
	}
	got := parseOne(t, wrap(14, body))
	equal(t, "channels and fields", len(got.Samples.Series)+len(got.Fields), 0)
}

func TestDeveloperPowerFillsOnlyLegsWithout(t *testing.T) {
	messages := fittest.MultisportMessages(fittest.Workout{Seconds: 60, Power: 200}, fittest.Workout{Sport: fitness.Running, Seconds: 60})
	set(all(messages, typedef.MesgNumSession)[1], fieldnum.SessionAvgPower, uint16(0))
	messages = withDeveloperField(withDeveloperField(messages, describe(1, "Power", "W"), uint16(330)), describe(0, "Power", "W"), uint16(310))
	got := parse(t, fittest.Encode(t, messages))
	equal(t, "ride", firstRow(got[0]), map[fitness.Channel]float64{fitness.Power: 200, "dev_power_w": 310, "dev_1_0_power_w": 330})
	equal(t, "run", firstRow(got[1]), map[fitness.Channel]float64{fitness.Power: 310, "dev_1_0_power_w": 330})
	equal(t, "averages", []*float64{got[1].Totals.AvgPowerW, got[1].Laps[0].Totals.AvgPowerW}, []*float64{new(310.0), new(310.0)})
}

func TestSessionDeveloperFields(t *testing.T) {
	messages := withDeveloperField(fittest.Workout{Seconds: 3}.Messages(), describe(0, "peak_epoc", "l/kg").SetScale(10), uint16(718))
	got := parseMessages(t, withDeveloperField(messages, describe(1, "Title", "").SetFitBaseTypeId(basetype.String), "Alpine loop"))
	equal(t, "fields", got.Fields, []fitness.Field{{Name: "dev_peak_epoc_l_kg", Value: 71.8}})
	equal(t, "name", got.Name, "Alpine loop")
}

// strapFile is a sequence of stored heartbeats, two a second from the given
// second on. Its counter overflows on the way.
func strapFile(second, beats int, bpm byte) []byte {
	ticks := uint32(math.MaxUint32 - 3000)
	body := slices.Concat(
		define(0, typedef.MesgNumHr, fieldnum.HrTimestamp, 4, byte(basetype.Uint32),
			fieldnum.HrEventTimestamp, 4, byte(basetype.Uint32), fieldnum.HrFilteredBpm, 1, byte(basetype.Uint8)),
		timedData(0, second, append(binary.LittleEndian.AppendUint32(nil, ticks), bpm)...),
		define(1, typedef.MesgNumHr, fieldnum.HrFilteredBpm, 8, byte(basetype.Uint8), fieldnum.HrEventTimestamp12, 12, byte(basetype.Byte)))
	for range beats / 8 {
		body = append(append(body, 1), slices.Repeat([]byte{bpm}, 8)...)
		for range 4 {
			pair := (ticks+512)&0xFFF | (ticks+1024)&0xFFF<<12
			body, ticks = append(body, byte(pair), byte(pair>>8), byte(pair>>16)), ticks+1024
		}
	}
	return wrap(14, body)
}

func TestStoredHeartRate(t *testing.T) {
	swim := fittest.Workout{Sport: fitness.Swimming, Seconds: 120, Speed: 1}
	straps := slices.Concat(strapFile(-40, 160, 120), strapFile(60, 400, 150))

	got := parseOne(t, slices.Concat(swim.Bytes(t), straps))
	rates := got.Samples.Values(fitness.HeartRate)
	equal(t, "rows", len(rates), 120)
	equal(t, "rates", []float64{rates[0], rates[40], rates[50], rates[60], rates[119]}, []float64{120, 120, math.NaN(), 150, 150})
	equal(t, "summary", []any{got.Totals.MaxHRBpm, got.Recovered}, []any{new(150.0), false})

	got = parseOne(t, slices.Concat(fittest.Encode(t, without(swim.Messages(), typedef.MesgNumRecord)), straps))
	equal(t, "rows without records", len(got.Samples.Values(fitness.HeartRate)), 41+60)

	got = parseOne(t, slices.Concat(swim.Bytes(t), straps[:len(straps)-30]))
	equal(t, "cut short", []any{got.Totals.MaxHRBpm, got.Recovered}, []any{new(150.0), true})
}
