package views

import (
	"context"
	"fmt"
	"math"

	"github.com/musette/musette/internal/fitness"
)

const mlPerFluidOunce = 29.5735295625

// metricUnit is the unit in which the user reads a metric.
func metricUnit(ctx context.Context, info fitness.MetricInfo) unit {
	m := measuresOf(ctx, fitness.Cycling)
	switch info.Metric {
	case "distance_m", "cycling_distance_m":
		return m.distance()
	case "swimming_distance_m":
		return measuresOf(ctx, fitness.Swimming).distance()
	case fitness.RunningSpeed, fitness.CyclingSpeed:
		return m.speed()
	}
	imperial, converts := map[string]unit{
		"kg": m.weight(),
		"m":  m.height(2),
		"cm": {Symbol: "in", per: 2.54, decimals: 1, feet: info.Metric == "height_cm"},
		"mm": {Symbol: "in", per: 25.4, decimals: 2},
		"mL": {Symbol: "fl oz", per: mlPerFluidOunce},
		"°C": {Symbol: "°F", per: 5.0 / 9, offset: 32, decimals: info.Decimals},
	}[info.Unit]
	return either(m.imperial && converts, imperial, storedUnit(info.Unit, info.Decimals))
}

// feetAndInches leaves the symbol of the inches to follow: "5 ft 11".
func feetAndInches(inches float64) string {
	inches = fitness.Round(inches, 1)
	return fmt.Sprintf("%.0f ft %s", math.Floor(inches/12), decimal(math.Mod(inches, 12), 1))
}

// hoursAndMinutes writes seconds as "7 h 05 min". It is empty for none.
func hoursAndMinutes(seconds *float64) string {
	if seconds == nil {
		return ""
	}
	minutes := int(math.Round(*seconds / 60))
	return either(minutes < 60, fmt.Sprintf("%d min", minutes), fmt.Sprintf("%d h %02d min", minutes/60, minutes%60))
}

// timeOfDay writes seconds after a midnight, or before it, as a clock does.
func timeOfDay(seconds *float64) string {
	if seconds == nil {
		return ""
	}
	minutes := (int(math.Round(*seconds/60))%1440 + 1440) % 1440
	return fmt.Sprintf("%02d:%02d", minutes/60, minutes%60)
}
