package fit

import (
	"bytes"
	"time"

	"github.com/muktihari/fit/profile/typedef"
	"github.com/muktihari/fit/profile/untyped/fieldnum"

	"github.com/musette/musette/internal/fitness"
)

const degreesPerSemicircle = 180.0 / (1 << 31)

// recordChannel says where a record's field goes. The factor turns the
// profile's unit into the channel's.
type recordChannel struct {
	channel fitness.Channel
	factor  float64
}

func extra(name, unit string) recordChannel {
	return recordChannel{fitness.ExtraChannel("fit", name, unit), 1}
}

// recordChannels lists the fields that are a channel each, by field number.
var recordChannels = [256]recordChannel{
	fieldnum.RecordPositionLat:                {fitness.Latitude, degreesPerSemicircle},
	fieldnum.RecordPositionLong:               {fitness.Longitude, degreesPerSemicircle},
	fieldnum.RecordHeartRate:                  {fitness.HeartRate, 1},
	fieldnum.RecordDistance:                   {fitness.Distance, 1},
	fieldnum.RecordPower:                      {fitness.Power, 1},
	fieldnum.RecordGrade:                      {fitness.Grade, 1},
	fieldnum.RecordTemperature:                {fitness.Temperature, 1},
	fieldnum.RecordVerticalOscillation:        {fitness.VerticalOscillation, 1},
	fieldnum.RecordVerticalRatio:              {fitness.VerticalRatio, 1},
	fieldnum.RecordStanceTime:                 {fitness.GroundContact, 1},
	fieldnum.RecordStanceTimeBalance:          {fitness.GroundContactLeft, 1},
	fieldnum.RecordStepLength:                 {fitness.StepLength, 0.001},
	fieldnum.RecordLeftTorqueEffectiveness:    {fitness.TorqueLeft, 1},
	fieldnum.RecordRightTorqueEffectiveness:   {fitness.TorqueRight, 1},
	fieldnum.RecordLeftPedalSmoothness:        {fitness.SmoothnessLeft, 1},
	fieldnum.RecordRightPedalSmoothness:       {fitness.SmoothnessRight, 1},
	fieldnum.RecordSaturatedHemoglobinPercent: {fitness.MuscleOxygen, 1},
	fieldnum.RecordTotalHemoglobinConc:        {fitness.Hemoglobin, 1},
	fieldnum.RecordCoreTemperature:            {fitness.CoreTemperature, 1},
	fieldnum.RecordDepth:                      {fitness.Depth, 1},

	fieldnum.RecordStanceTimePercent:       extra("ground contact", "%"),
	fieldnum.RecordCombinedPedalSmoothness: extra("pedal smoothness", "%"),
	fieldnum.RecordLeftPco:                 extra("pedal offset left", "mm"),
	fieldnum.RecordRightPco:                extra("pedal offset right", "mm"),
	fieldnum.RecordResistance:              extra("resistance", ""),
	fieldnum.RecordVerticalSpeed:           extra("vertical speed", "mps"),
	fieldnum.RecordCalories:                extra("energy", "kcal"),
	fieldnum.RecordBallSpeed:               extra("ball speed", "mps"),
	fieldnum.RecordGrit:                    extra("grit", ""),
	fieldnum.RecordFlow:                    extra("flow", ""),
	fieldnum.RecordCurrentStress:           extra("stress", ""),
	fieldnum.RecordMotorPower:              extra("motor power", "W"),
	fieldnum.RecordEbikeBatteryLevel:       extra("ebike battery", "%"),
	fieldnum.RecordEbikeAssistLevelPercent: extra("ebike assist", "%"),
	fieldnum.RecordEbikeTravelRange:        extra("ebike range", "km"),
	fieldnum.RecordAbsolutePressure:        extra("pressure", "pa"),
	fieldnum.RecordAscentRate:              extra("ascent rate", "mps"),
	fieldnum.RecordNdlTime:                 extra("no decompression limit", "s"),
	fieldnum.RecordCnsLoad:                 extra("cns load", "%"),
	fieldnum.RecordN2Load:                  extra("nitrogen load", "%"),
	fieldnum.RecordRmv:                     extra("gas use", "lpm"),
}

// rankedChannels lists the channels that have several fields, the finest first.
var rankedChannels = []struct {
	channel fitness.Channel
	fields  []byte
}{
	{fitness.Speed, []byte{fieldnum.RecordEnhancedSpeed, fieldnum.RecordSpeed}},
	{fitness.Altitude, []byte{fieldnum.RecordEnhancedAltitude, fieldnum.RecordAltitude}},
	{fitness.BreathingRate, []byte{fieldnum.RecordEnhancedRespirationRate, fieldnum.RecordRespirationRate}},
}

// powerPhases lists the fields that hold the crank angles where a leg's push
// starts and ends.
var powerPhases = []struct {
	field      byte
	start, end fitness.Channel
}{
	{fieldnum.RecordLeftPowerPhase, "fit_power_phase_start_left_deg", "fit_power_phase_end_left_deg"},
	{fieldnum.RecordRightPowerPhase, "fit_power_phase_start_right_deg", "fit_power_phase_end_right_deg"},
}

// eitherLeg is a share of the power from a meter that does not say whose.
const eitherLeg fitness.Channel = "fit_power_one_leg_pct"

func (a *activity) addRecord(m message, at time.Time) {
	if at.IsZero() {
		return
	}
	a.records++
	if last := len(a.sports) - 1; last >= 0 && a.sports[last].at.IsZero() {
		a.sports[last].at = at
	}
	if a.hinted.main == "" && m.has(fieldnum.RecordActivityType) {
		a.hinted = activitySports[typedef.ActivityType(m.code(fieldnum.RecordActivityType))]
	}
	a.builder.At(at)

	// The packed pair goes first, so that the finer fields replace it.
	if speed, distance, ok := a.packed.unpack(m.bytes(fieldnum.RecordCompressedSpeedDistance)); ok {
		a.set(fitness.Speed, speed)
		a.set(fitness.Distance, distance)
	}
	for i := range m.fields {
		if to := &recordChannels[m.fields[i].num]; to.channel != "" {
			a.set(to.channel, m.fields[i].element(m.frame, 0)*to.factor)
		}
	}
	for _, to := range rankedChannels {
		a.set(to.channel, m.number(to.fields...))
	}
	for _, to := range powerPhases {
		a.set(to.start, m.element(to.field, 0))
		a.set(to.end, m.element(to.field, 1))
	}
	a.set(fitness.Cadence, cadence(m, fieldnum.RecordCadence, fieldnum.RecordFractionalCadence))
	a.set(fitness.Cadence, m.number(fieldnum.RecordCadence256))
	a.setBalance(m)
	for _, slot := range m.developer {
		if d := a.developer.of(slot); d != nil {
			a.set(d.channel, d.value(slot, m.frame))
		}
	}
}

func (a *activity) set(channel fitness.Channel, value float64) {
	if known(value) {
		a.builder.Set(channel, value)
	}
}

func (a *activity) setBalance(m message) {
	balance := typedef.LeftRightBalance(m.code(fieldnum.RecordLeftRightBalance))
	share := balance & typedef.LeftRightBalanceMask
	switch {
	case share > 100 || m.number(fieldnum.RecordPower) == 0:
	case balance&typedef.LeftRightBalanceRight != 0:
		a.set(fitness.PowerRight, float64(share))
	default:
		a.set(eitherLeg, float64(share))
	}
}

func cadence(m message, whole, fraction byte) float64 {
	if part := m.number(fraction); known(part) {
		return m.number(whole) + part
	}
	return m.number(whole)
}

// packedOdometer counts the sixteenths of a metre that old watches pack into
// 12 bits, beside 12 bits of speed in cm/s.
type packedOdometer uint32

func (o *packedOdometer) unpack(b []byte) (speed, distance float64, ok bool) {
	if len(b) != 3 || bytes.Equal(b, []byte{0xFF, 0xFF, 0xFF}) {
		return 0, 0, false
	}
	bits := packedOdometer(unsigned(b, false))
	*o += (bits>>12 - *o) & 0xFFF
	return float64(bits&0xFFF) / 100, float64(*o) / 16, true
}
