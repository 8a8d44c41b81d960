package fit

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/muktihari/fit/profile/basetype"
	"github.com/muktihari/fit/profile/typedef"
	"github.com/muktihari/fit/profile/untyped/fieldnum"

	"github.com/musette/musette/internal/fitness"
)

// developerField is an app's description of a field of its own.
type developerField struct {
	// name is a slug; channel adds the prefix and the unit.
	name          string
	channel       fitness.Channel
	base          basetype.BaseType
	scale, offset float64

	// native is the catalogued channel that the field can stand in for, and
	// toNative the factor into that channel's unit.
	native   fitness.Channel
	toNative float64
	declared bool
}

type developerKey struct{ app, num byte }

// developerFields are the descriptions met so far. The zero value is ready.
type developerFields struct {
	byKey map[developerKey]*developerField
	// owners keeps two fields of one name, from two apps, in two channels.
	owners map[fitness.Channel]developerKey
	// natives are the fields that can stand in for a channel, in file order.
	natives []*developerField
	// tymeApp marks a file of Tyme Wear's app.
	tymeApp bool
}

// nativeQuantities lists what a developer field can stand in for: the record
// fields that it may declare, the names that need no declaration, and the
// units understood, each with its factor. "" stands for no unit.
var nativeQuantities = []struct {
	channel fitness.Channel
	fields  []byte
	names   string
	units   map[string]float64
}{
	{fitness.Power, []byte{fieldnum.RecordPower}, "power rp_power running_power run_power tyme_power",
		map[string]float64{"": 1, "w": 1, "watt": 1, "watts": 1}},
	{fitness.HeartRate, []byte{fieldnum.RecordHeartRate}, "heart_rate heartrate hr tyme_heart_rate",
		map[string]float64{"": 1, "bpm": 1}},
	{fitness.Cadence, []byte{fieldnum.RecordCadence}, "cadence tyme_bike_cadence",
		map[string]float64{"rpm": 1, "rot/min": 1}},
	{fitness.Cadence, nil, "tyme_cadence", map[string]float64{"spm": 0.5}},
	{fitness.Speed, []byte{fieldnum.RecordSpeed, fieldnum.RecordEnhancedSpeed}, "speed tyme_gps_speed",
		map[string]float64{"m/s": 1, "mps": 1, "km/h": 1 / 3.6, "kph": 1 / 3.6, "kmh": 1 / 3.6, "mph": 0.44704}},
	{fitness.Distance, []byte{fieldnum.RecordDistance}, "distance tyme_distance",
		map[string]float64{"m": 1, "meters": 1, "metres": 1, "km": 1000, "mi": 1609.344, "miles": 1609.344}},
	{fitness.Altitude, []byte{fieldnum.RecordAltitude, fieldnum.RecordEnhancedAltitude}, "altitude elevation tyme_elevation",
		map[string]float64{"m": 1, "meters": 1, "metres": 1, "ft": 0.3048, "feet": 0.3048}},
	{fitness.VerticalOscillation, []byte{fieldnum.RecordVerticalOscillation}, "vertical_oscillation",
		map[string]float64{"mm": 1, "millimeters": 1, "cm": 10, "centimeters": 10}},
	{fitness.GroundContact, []byte{fieldnum.RecordStanceTime}, "ground_time ground_contact_time stance_time",
		map[string]float64{"ms": 1, "milliseconds": 1}},
	{fitness.MuscleOxygen, []byte{fieldnum.RecordSaturatedHemoglobinPercent}, "smo2 sm_o2 muscle_oxygen",
		map[string]float64{"": 1, "%": 1, "percent": 1, "smo2": 1}},
	{fitness.Hemoglobin, []byte{fieldnum.RecordTotalHemoglobinConc}, "thb t_hb",
		map[string]float64{"": 1, "g/dl": 1, "thb": 1}},
	{fitness.CoreTemperature, []byte{fieldnum.RecordCoreTemperature}, "core_temperature",
		map[string]float64{"c": 1, "°c": 1, "degc": 1}},
	{fitness.BreathingRate, []byte{fieldnum.RecordEnhancedRespirationRate}, "respiration_rate breathing_rate breath_rate tyme_breath_rate",
		map[string]float64{"brpm": 1, "bpm": 1, "breaths/min": 1}},
	{fitness.Ventilation, nil, "ventilation minute_ventilation minute_volume tyme_minute_volume",
		map[string]float64{"l/min": 1, "vol/min": 1}},
	{fitness.TidalVolume, nil, "tidal_volume tyme_tidal_volume",
		map[string]float64{"l": 1, "l/br": 1, "ml": 0.001, "vol/br": byBreathing, "vol/breath": byBreathing}},
}

// byBreathing is the factor of a tidal volume whose scale only its values tell.
const byBreathing = 0

// tymeAppFields are written by Tyme Wear's own app, and not by the data fields
// that add its breathing to a watch's or bike computer's file.
const tymeAppFields = "tyme_heart_rate tyme_power tyme_gps_speed tyme_distance tyme_cadence tyme_bike_cadence tyme_player_load tyme_protocol"

func (all *developerFields) describe(m message) {
	key := developerKey{byte(m.code(fieldnum.FieldDescriptionDeveloperDataIndex)), byte(m.code(fieldnum.FieldDescriptionFieldDefinitionNumber))}
	unit := m.text(fieldnum.FieldDescriptionUnits)
	d := &developerField{
		name:   cmp.Or(fitness.Slug(m.text(fieldnum.FieldDescriptionFieldName)), fmt.Sprintf("field_%d_%d", key.app, key.num)),
		base:   basetype.BaseType(m.code(fieldnum.FieldDescriptionFitBaseTypeId)),
		scale:  cmp.Or(orZero(positive(m.number(fieldnum.FieldDescriptionScale))), 1),
		offset: orZero(optional(m.number(fieldnum.FieldDescriptionOffset))),
	}

	nativeField := byte(fieldnum.RecordTimestamp)
	if kind := typedef.MesgNum(m.code(fieldnum.FieldDescriptionNativeMesgNum)); kind == typedef.MesgNumRecord || kind == typedef.MesgNumInvalid {
		nativeField = byte(m.code(fieldnum.FieldDescriptionNativeFieldNum))
	}
	// Coordinates are withheld by name, so the name must give them away.
	if (nativeField == fieldnum.RecordPositionLat || nativeField == fieldnum.RecordPositionLong) && d.base.Size() >= 4 {
		d.name = "position_" + d.name
	}
	d.findNative(nativeField, strings.ReplaceAll(strings.ToLower(unit), " ", ""))
	all.tymeApp = all.tymeApp || slices.Contains(strings.Fields(tymeAppFields), d.name)

	if all.byKey == nil {
		all.byKey, all.owners = map[developerKey]*developerField{}, map[fitness.Channel]developerKey{}
	}
	d.channel = fitness.ExtraChannel("dev", d.name, unit)
	if owner, taken := all.owners[d.channel]; taken && owner != key {
		d.channel = fitness.ExtraChannel(fmt.Sprintf("dev %d %d", key.app, key.num), d.name, unit)
	}
	if _, taken := all.owners[d.channel]; !taken && d.native != "" && len(all.natives) < fitness.MaxChannels {
		all.natives = append(all.natives, d)
	}
	all.byKey[key], all.owners[d.channel] = d, key
}

func (d *developerField) findNative(nativeField byte, unit string) {
	for _, quantity := range nativeQuantities {
		factor, understood := quantity.units[unit]
		if !understood {
			continue
		}
		if declared := slices.Contains(quantity.fields, nativeField); declared || slices.Contains(strings.Fields(quantity.names), d.name) {
			d.native, d.toNative, d.declared = quantity.channel, factor, declared
			return
		}
	}
}

func (all *developerFields) of(slot developerSlot) *developerField {
	return all.byKey[developerKey{slot.app, slot.num}]
}

// value is NaN for text and for arrays, which are ids and tables, not figures.
func (d *developerField) value(slot developerSlot, frame []byte) float64 {
	if slot.size > int(d.base.Size()) {
		return math.NaN()
	}
	slot.base, slot.scale, slot.offset = d.base, d.scale, d.offset
	return slot.element(frame, 0)
}

// summary returns the figures and the title that apps added to a session.
func (all *developerFields) summary(m message) (figures []fitness.Field, title string) {
	for _, slot := range m.developer {
		d := all.of(slot)
		if d == nil {
			continue
		}
		if d.base == basetype.String && slices.Contains([]string{"title", "activity_name", "workout_name"}, d.name) {
			title = slot.text(m.frame)
		}
		info := d.channel.Info()
		if value := d.value(slot, m.frame); value >= info.Min && value <= info.Max {
			figures = append(figures, fitness.Field{Name: d.channel, Value: fitness.Round(value, info.Decimals)})
		}
	}
	return figures, title
}

// standIn moves developer fields into the channels that the device left empty.
// A field that declares what it is goes before one known by its name, and a
// tidal volume goes last, since the rest of the breathing gives its scale.
func (all *developerFields) standIn(samples *fitness.Samples) {
	turn := func(d *developerField) int {
		switch {
		case d.toNative == byBreathing:
			return 2
		case d.declared:
			return 0
		}
		return 1
	}
	for _, d := range slices.SortedStableFunc(slices.Values(all.natives), func(a, b *developerField) int { return turn(a) - turn(b) }) {
		// A strap measures the breaths that a watch only infers from heartbeats.
		if speaks(samples.Values(d.native)) && d.name != "tyme_breath_rate" {
			continue
		}
		values, info, factor := slices.Clone(samples.Values(d.channel)), d.native.Info(), d.toNative
		if factor == byBreathing {
			factor = fitness.TidalLitres(values, samples.Values(fitness.BreathingRate), samples.Values(fitness.Ventilation))
		}
		// Tyme Wear writes 0 while the strap has no signal.
		zeroIsNone := strings.HasPrefix(d.name, "tyme_") && (d.native == fitness.Ventilation || d.native == fitness.TidalVolume)
		for i := range values {
			if values[i] *= factor; values[i] < info.Min || values[i] > info.Max || zeroIsNone && values[i] == 0 {
				values[i] = math.NaN()
			}
		}
		if speaks(values) {
			samples.Series = slices.DeleteFunc(samples.Series, func(s fitness.Series) bool { return s.Channel == d.native || s.Channel == d.channel })
			samples.Series = append(samples.Series, fitness.Series{Channel: d.native, Values: values})
		}
	}
	slices.SortFunc(samples.Series, func(a, b fitness.Series) int { return a.Channel.Compare(b.Channel) })
}

// speaks reports whether a sensor ever read anything but zero.
func speaks(values []float64) bool {
	return slices.ContainsFunc(values, func(value float64) bool { return known(value) && value != 0 })
}
