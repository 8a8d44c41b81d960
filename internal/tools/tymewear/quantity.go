package tymewear

import (
	"math"
	"slices"
	"strings"

	"github.com/musette/musette/internal/fitness"
)

// quantity is a channel as these tools name it.
type quantity struct {
	name    string
	channel fitness.Channel
	// unit is that of an analysis, and factor leads to it from the channel's.
	unit   string
	factor float64
	// dashboard is the unit of Tyme Wear's own charts, for the channels that they have.
	dashboard string
	aliases   string
}

const semicirclesPerDegree = (1 << 31) / 180.0

var quantities = []quantity{
	{"ventilation", fitness.Ventilation, "L/min", 1, "vol/min", "ve minute_ventilation minute_volume tyme_minute_volume"},
	{"breathing_rate", fitness.BreathingRate, "breaths/min", 1, "brpm", "br respiratory_rate breath_rate tyme_breath_rate"},
	{"tidal_volume", fitness.TidalVolume, "L", 1, "vol/breath", "tv tyme_tidal_volume"},
	{"heart_rate", fitness.HeartRate, "bpm", 1, "bpm", "hr tyme_heart_rate"},
	{"power", fitness.Power, "W", 1, "W", "bike_power tyme_power"},
	{"cadence", fitness.Cadence, "rpm", 1, "rpm", ""},
	{"speed", fitness.Speed, "m/s", 1, "", "enhanced_speed"},
	{"altitude", fitness.Altitude, "m", 1, "", "enhanced_altitude"},
	{"distance", fitness.Distance, "m", 1, "", ""},
	{"temperature", fitness.Temperature, "C", 1, "", ""},
	{"position_lat", fitness.Latitude, "semicircles", semicirclesPerDegree, "", ""},
	{"position_long", fitness.Longitude, "semicircles", semicirclesPerDegree, "", ""},
}

// The first quantities are those of a stream, and all but the last of them those of an interval.
const (
	streamQuantities   = 6
	intervalQuantities = 5
)

func quantityNamed(name string) (quantity, bool) {
	name = fitness.Slug(name)
	i := slices.IndexFunc(quantities, func(q quantity) bool { return q.name == name || slices.Contains(strings.Fields(q.aliases), name) })
	if i < 0 {
		return quantity{}, false
	}
	return quantities[i], true
}

func namesOf(list []quantity) []string {
	names := make([]string, len(list))
	for i, q := range list {
		names[i] = q.name
	}
	return names
}

func (q quantity) shown(value float64) float64 {
	if q.channel.IsLocation() {
		return math.Round(value * q.factor)
	}
	return round(value, max(q.channel.Info().Decimals, 1))
}

// onDashboard converts a reading. Tyme Wear's charts show a breath in hundredths of a litre.
func (q quantity) onDashboard(value float64) float64 {
	if q.channel == fitness.TidalVolume {
		value *= 100
	}
	return round(value, 1)
}
