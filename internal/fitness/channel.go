package fitness

import (
	"math"
	"slices"
	"strings"
)

// Channel names one measured quantity of a workout, with its unit.
type Channel string

// The channels in the catalogue.
const (
	HeartRate           Channel = "hr_bpm"
	Power               Channel = "power_w"
	Speed               Channel = "speed_mps"
	Cadence             Channel = "cadence_rpm"
	Altitude            Channel = "altitude_m"
	Distance            Channel = "distance_m"
	Grade               Channel = "grade_pct"
	Temperature         Channel = "temperature_c"
	Ventilation         Channel = "ventilation_lpm"
	BreathingRate       Channel = "breathing_rate_brpm"
	TidalVolume         Channel = "tidal_volume_l"
	VerticalOscillation Channel = "vertical_oscillation_mm"
	VerticalRatio       Channel = "vertical_ratio_pct"
	GroundContact       Channel = "ground_contact_ms"
	GroundContactLeft   Channel = "ground_contact_left_pct"
	StepLength          Channel = "step_length_m"
	PowerRight          Channel = "power_right_pct"
	TorqueLeft          Channel = "torque_effectiveness_left_pct"
	TorqueRight         Channel = "torque_effectiveness_right_pct"
	SmoothnessLeft      Channel = "pedal_smoothness_left_pct"
	SmoothnessRight     Channel = "pedal_smoothness_right_pct"
	MuscleOxygen        Channel = "muscle_oxygen_pct"
	Hemoglobin          Channel = "hemoglobin_gdl"
	CoreTemperature     Channel = "core_temperature_c"
	Depth               Channel = "depth_m"
	Latitude            Channel = "lat_deg"
	Longitude           Channel = "lon_deg"
)

// ChannelInfo describes a channel.
type ChannelInfo struct {
	Channel Channel
	Label   string
	Unit    string
	// Decimals is what a device can know; values are stored and served to it.
	Decimals int
	// Min and Max bound a reading. A value outside them is a device's "none"
	// (a heart rate of 0, say) and is dropped.
	Min, Max float64
}

// channels is the catalogue, in the order that tables and pages use. On foot,
// cadence counts one leg, as devices record it: steps per minute are twice it.
var channels = []ChannelInfo{
	{HeartRate, "Heart rate", "bpm", 0, 1, 254},
	{Power, "Power", "W", 0, 0, 10000},
	{Speed, "Speed", "m/s", 3, 0, 400},
	{Cadence, "Cadence", "rpm", 1, 0, 254},
	{Altitude, "Altitude", "m", 1, -499, 20000},
	{Distance, "Distance", "m", 2, 0, 4e7},
	{Grade, "Grade", "%", 1, -100, 100},
	{Temperature, "Temperature", "°C", 1, -90, 100},
	{Ventilation, "Ventilation", "L/min", 1, 0, 1000},
	{BreathingRate, "Breathing rate", "breaths/min", 1, 1, 200},
	{TidalVolume, "Tidal volume", "L", 2, 0, 20},
	{VerticalOscillation, "Vertical oscillation", "mm", 1, 0.1, 1000},
	{VerticalRatio, "Vertical ratio", "%", 2, 0.01, 100},
	{GroundContact, "Ground contact time", "ms", 0, 1, 5000},
	{GroundContactLeft, "Ground contact, left", "%", 1, 1, 99},
	{StepLength, "Step length", "m", 3, 0, 10},
	{PowerRight, "Power, right leg", "%", 0, 0, 100},
	{TorqueLeft, "Torque effectiveness, left", "%", 1, 0, 100},
	{TorqueRight, "Torque effectiveness, right", "%", 1, 0, 100},
	{SmoothnessLeft, "Pedal smoothness, left", "%", 1, 0, 100},
	{SmoothnessRight, "Pedal smoothness, right", "%", 1, 0, 100},
	{MuscleOxygen, "Muscle oxygen", "%", 1, 0, 100},
	{Hemoglobin, "Total hemoglobin", "g/dL", 2, 0, 40},
	{CoreTemperature, "Core temperature", "°C", 2, 20, 50},
	{Depth, "Depth", "m", 2, 0, 1000},
	{Latitude, "Latitude", "°", 6, -90, 90},
	{Longitude, "Longitude", "°", 6, -180, 180},
}

// ExtraChannel names a channel outside the catalogue, such as a FIT developer
// field: prefix, name, then unit, as in "dev_form_power_watts".
func ExtraChannel(prefix, name, unit string) Channel {
	name, unit = Slug(name), Slug(strings.NewReplacer("%", " pct ", "°", " deg ").Replace(strings.ToLower(unit)))
	name, unit = name[:min(len(name), 40)], unit[:min(len(unit), 16)]
	if name == unit || strings.HasSuffix(name, "_"+unit) {
		unit = ""
	}
	return Channel(Slug(prefix + " " + name + " " + unit))
}

func (c Channel) rank() int {
	if i := slices.IndexFunc(channels, func(info ChannelInfo) bool { return info.Channel == c }); i >= 0 {
		return i
	}
	return len(channels)
}

// Compare orders channels as the catalogue does, and the others by name.
func (c Channel) Compare(other Channel) int {
	if by := c.rank() - other.rank(); by != 0 {
		return by
	}
	return strings.Compare(string(c), string(other))
}

// Catalogued reports whether the catalogue has the channel.
func (c Channel) Catalogued() bool { return c.rank() < len(channels) }

// Info describes the channel, in or outside the catalogue.
func (c Channel) Info() ChannelInfo {
	if i := c.rank(); i < len(channels) {
		return channels[i]
	}
	return ChannelInfo{Channel: c, Label: strings.ReplaceAll(string(c), "_", " "), Decimals: 3, Min: -1e12, Max: 1e12}
}

// IsLocation reports whether the channel can place the athlete on a map. An
// app may write coordinates under a name of its own, so the words decide.
func (c Channel) IsLocation() bool {
	for word := range strings.SplitSeq(string(c), "_") {
		word = strings.TrimRight(word, "0123456789")
		if slices.Contains([]string{"lat", "lon", "lng", "long", "pos", "loc", "gps", "utm"}, word) {
			return true
		}
		for _, stem := range []string{"latit", "longit", "latlon", "latlng", "semicircle", "position", "location", "coord", "easting", "northing"} {
			if strings.Contains(word, stem) {
				return true
			}
		}
	}
	return false
}

// TidalLitres returns the litres in one unit of a tidal volume given as "vol/br",
// which is 1 in some apps and 0.01 in others. Ventilation is rate times volume,
// so those readings of the same rows decide. Without them, the size does.
func TidalLitres(volumes, rates, ventilations []float64) float64 {
	const largestBreathL = 10
	var byIdentity, bySize []float64
	for i, volume := range volumes {
		if !(volume > 0) {
			continue
		}
		bySize = append(bySize, volume/largestBreathL)
		if rates != nil && ventilations != nil && rates[i] > 0 && ventilations[i] > 0 {
			// The ratio is near 1 or near 100, and 10 lies halfway on that scale.
			byIdentity = append(byIdentity, rates[i]*volume/ventilations[i]/10)
		}
	}
	if len(byIdentity) == 0 {
		byIdentity = bySize
	}
	if slices.Sort(byIdentity); len(byIdentity) > 0 && byIdentity[len(byIdentity)/2] > 1 {
		return 0.01
	}
	return 1
}

// Round rounds to the given number of decimals.
func Round(value float64, decimals int) float64 {
	scale := math.Pow10(decimals)
	return math.Round(value*scale)/scale + 0 // adding 0 turns -0 into 0
}
