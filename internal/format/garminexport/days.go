package garminexport

import (
	"cmp"
	"encoding/json"
	"math"

	"github.com/musette/musette/internal/fitness"
)

// floorM is Garmin's floor, ten feet.
const floorM = 3.048

// figure is a value of a metric, in its unit.
type figure struct {
	metric fitness.Metric
	number
}

// daily adds the figures that are given. One that is refused costs only itself.
func (f *file) daily(source fitness.Source, date moment, figures ...figure) (err error) {
	for _, figure := range figures {
		switch {
		case !figure.given:
		case !date.given():
			return missing("calendarDate")
		case !f.into.Daily(source, figure.metric, date.day(), figure.value):
			err = cmp.Or(err, outOfRange(figure.metric))
		}
	}
	return err
}

// day is a record of UDSFile_*.json.
type day struct {
	CalendarDate         moment
	IncludesWellnessData word

	TotalSteps, ActiveKilocalories, BmrKilocalories    number
	WellnessDistanceMeters, TotalDistanceMeters        number
	FloorsAscendedInMeters                             number
	ModerateIntensityMinutes, VigorousIntensityMinutes number
	// RestingHeartRate is the mean of seven days.
	CurrentDayRestingHeartRate, RestingHeartRate number
	AverageSpo2Value                             number

	Respiration  struct{ AvgWakingRespirationValue number }
	AllDayStress struct {
		AggregatorList []struct {
			Type               word
			AverageStressLevel number
		}
	}
	BodyBattery struct {
		BodyBatteryStatList []struct {
			BodyBatteryStatType word
			StatsValue          number
		}
	}
	Hydration json.RawMessage
}

func (f *file) readDays(text string) {
	each(f, elements(text), func(d day) error {
		if d.IncludesWellnessData.is("false") {
			return nil
		}
		if d.RestingHeartRate.value > 0 && d.CurrentDayRestingHeartRate.value == 0 {
			f.notRead("resting heart rate over 7 days")
		}
		if d.Hydration != nil && string(d.Hydration) != "null" {
			f.notRead("hydration")
		}
		return f.daily(Watch(), d.CalendarDate, append(d.amounts(), d.levels()...)...)
	})
}

// amounts is empty for a day without a step: the watch lay in a drawer, and
// Garmin fills in zeros and a resting energy all the same.
func (d day) amounts() []figure {
	if d.TotalSteps.value == 0 {
		return nil
	}
	floors := d.FloorsAscendedInMeters.over(floorM)
	floors.value = math.Round(floors.value*100) / 100
	moderate, vigorous := d.ModerateIntensityMinutes, d.VigorousIntensityMinutes
	return []figure{
		{fitness.Steps, d.TotalSteps},
		{fitness.ActiveEnergy, d.ActiveKilocalories},
		{"basal_kcal", d.BmrKilocalories.nonZero()},
		{"distance_m", d.WellnessDistanceMeters.nonZero().or(d.TotalDistanceMeters.nonZero())},
		{"floors", floors},
		// Garmin counts a vigorous minute twice.
		{"intensity_min", number{moderate.value + 2*vigorous.value, moderate.given || vigorous.given}},
	}
}

func (d day) levels() []figure {
	figures := []figure{
		{fitness.RestingHR, d.CurrentDayRestingHeartRate.nonZero()},
		{"spo2_pct", d.AverageSpo2Value.nonZero()},
		{"respiration_brpm", d.Respiration.AvgWakingRespirationValue.nonZero()},
	}
	for _, stress := range d.AllDayStress.AggregatorList {
		if stress.Type.is("TOTAL") {
			figures = append(figures, figure{"stress_score", stress.AverageStressLevel.nonZero()})
		}
	}
	for _, stat := range d.BodyBattery.BodyBatteryStatList {
		switch {
		case stat.BodyBatteryStatType.is("HIGHEST"):
			figures = append(figures, figure{"body_battery_high", stat.StatsValue.nonZero()})
		case stat.BodyBatteryStatType.is("LOWEST"):
			figures = append(figures, figure{"body_battery_low", stat.StatsValue.nonZero()})
		}
	}
	return figures
}

// healthStatus is a record of *_healthStatusData.json: the means of one night.
type healthStatus struct {
	CalendarDate moment
	Metrics      []struct {
		Type  word
		Value number
	}
}

func (f *file) readHealthStatus(text string) {
	each(f, elements(text), func(status healthStatus) error {
		var figures []figure
		for _, metric := range status.Metrics {
			switch {
			case metric.Type.is("HRV"):
				figures = append(figures, figure{fitness.HRVRMSSD, metric.Value.nonZero()})
			case metric.Value.value > 0:
				f.notRead("health status " + string(metric.Type))
			}
		}
		return f.daily(Watch(), status.CalendarDate, figures...)
	})
}

// estimate is a record of MetricsMaxMetData_*.json.
type estimate struct {
	CalendarDate moment
	Sport        word
	Vo2MaxValue  number
}

// readVO2Max keeps the highest of a day's estimates. The one for cycling is a
// separate figure, which would make the trend jump.
func (f *file) readVO2Max(text string) {
	highest := map[fitness.Date]float64{}
	each(f, elements(text), func(e estimate) (err error) {
		switch day := e.CalendarDate.day(); {
		case e.Sport.is("CYCLING"):
			f.notRead("VO2max for cycling")
		case e.Vo2MaxValue.value > highest[day]:
			if err = f.daily(Watch(), e.CalendarDate, figure{"vo2max_ml_kg_min", e.Vo2MaxValue}); err == nil {
				highest[day] = e.Vo2MaxValue.value
			}
		}
		return err
	})
}
