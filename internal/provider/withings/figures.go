package withings

import (
	"encoding/json"
	"strings"
)

// Figures are values under Withings' names for them. What was not measured is absent.
type Figures map[string]float64

// Get returns nil for a figure that is absent.
func (f Figures) Get(name string) *float64 {
	if value, has := f[name]; has {
		return &value
	}
	return nil
}

// Field is one of the data_fields of a request.
type Field struct {
	// Name is Withings', and Column is Musette's, with the unit in it.
	Name, Column string
	Decimals     int
	// Level marks a reading of which 0 means that there was none.
	Level bool
	// Sum marks an amount, which adds up over time.
	Sum bool
}

func count(name, column string) Field { return Field{Name: name, Column: column, Sum: true} }

func seconds(name string) Field { return count(name, name+"_s") }

func level(name, column string, decimals int) Field {
	return Field{Name: name, Column: column, Decimals: decimals, Level: true}
}

func score(name string) Field { return Field{Name: name, Column: name} }

// Withings describes elevation as floors in one place and as metres in another.
func elevation() Field { return count("elevation", "elevation_floors_or_m") }

func heartFields() []Field {
	return []Field{level("hr_average", "avg_hr_bpm", 0), level("hr_min", "min_hr_bpm", 0), level("hr_max", "max_hr_bpm", 0)}
}

func zoneFields() []Field {
	return append(heartFields(), seconds("hr_zone_0"), seconds("hr_zone_1"), seconds("hr_zone_2"), seconds("hr_zone_3"))
}

// ActivityFields are those of a day's activity.
func ActivityFields() []Field {
	return append([]Field{
		count("steps", "steps"), count("distance", "distance_m"), elevation(), count("calories", "active_kcal"), level("totalcalories", "total_kcal", 0),
		seconds("soft"), seconds("moderate"), seconds("intense"), seconds("active"),
	}, zoneFields()...)
}

// WorkoutFields are those of a workout.
func WorkoutFields() []Field {
	return append([]Field{
		level("distance", "distance_m", 0), level("manual_distance", "manual_distance_m", 0), level("calories", "active_kcal", 0),
		level("manual_calories", "manual_kcal", 0), level("steps", "steps", 0), elevation(), level("intensity", "intensity_pct", 0),
		count("pause_duration", "pause_s"), count("algo_pause_duration", "detected_pause_s"), level("spo2_average", "avg_spo2_pct", 0),
		level("pool_laps", "pool_laps", 0), level("strokes", "strokes", 0), level("pool_length", "pool_length_m", 1),
	}, zoneFields()...)
}

// SummaryFields are those of a night's summary.
func SummaryFields() []Field {
	return append(append([]Field{
		level("total_sleep_time", "asleep_s", 0), level("total_timeinbed", "in_bed_s", 0), count("lightsleepduration", "light_s"),
		count("deepsleepduration", "deep_s"), count("remsleepduration", "rem_s"), level("asleepduration", "unstaged_s", 0), count("wakeupduration", "awake_s"),
		level("sleep_score", "score", 0), level("sleep_efficiency", "efficiency_ratio", 2), seconds("sleep_latency"), seconds("wakeup_latency"), seconds("waso"),
		count("wakeupcount", "wakeups"), count("out_of_bed_count", "times_out_of_bed"), count("nb_rem_episodes", "rem_episodes"),
	}, heartFields()...),
		level("rr_average", "avg_respiration_brpm", 0), level("rr_min", "min_respiration_brpm", 0), level("rr_max", "max_respiration_brpm", 0),
		level("rmssd_start_avg", "rmssd_start_ms", 1), level("rmssd_end_avg", "rmssd_end_ms", 1), seconds("snoring"), count("snoringepisodecount", "snoring_episodes"),
		Field{Name: "apnea_hypopnea_index", Column: "apnea_hypopnea_per_h", Decimals: 1}, score("breathing_disturbances_intensity"), score("withings_index"), score("mvt_score_avg"),
	)
}

// HRVFields are those of SeriesFields that describe heart rate variability.
func HRVFields() []Field {
	return []Field{level("rmssd", "rmssd_ms", 1), level("sdnn_1", "sdnn_ms", 1), score("hrv_quality")}
}

// SeriesFields are those sampled through a night.
func SeriesFields() []Field {
	return append(append([]Field{level("hr", "hr_bpm", 0), level("rr", "respiration_brpm", 0), seconds("snoring")}, HRVFields()...),
		score("mvt_score"), level("chest_movement_rate", "chest_movements_per_min", 0), score("withings_index"), seconds("breathing_sounds"))
}

// IntradayFields are those sampled through a day.
func IntradayFields() []Field {
	return []Field{
		count("steps", "steps"), count("distance", "distance_m"), {Name: "calories", Column: "active_kcal", Decimals: 1, Sum: true}, elevation(),
		count("stroke", "strokes"), count("pool_lap", "pool_laps"), seconds("duration"), level("heart_rate", "hr_bpm", 0), level("spo2_auto", "spo2_pct", 1),
		level("rmssd", "rmssd_ms", 1), level("sdnn1", "sdnn_ms", 1), score("hrv_quality"), level("core_body_temperature", "core_temperature_c", 2),
		level("rr", "respiration_brpm", 0), level("chest_movement_rate", "chest_movements_per_min", 0),
	}
}

// asking names the fields to send, as Withings leaves out most by default.
func (c call) asking(fields []Field) call {
	names := make([]string, len(fields))
	for i, field := range fields {
		names[i] = field.Name
	}
	return c.with("data_fields", strings.Join(names, ","))
}

// read returns the field's value, unless Withings means "none" by it: null, -1, or a level of 0.
func (f Field) read(text json.RawMessage) (float64, bool) {
	var given json.Number
	if json.Unmarshal(text, &given) != nil {
		return 0, false
	}
	value, err := given.Float64()
	return value, err == nil && value < 1e12 && (value > 0 || value == 0 && !f.Level)
}

func figuresOf(data object[json.RawMessage], fields []Field) Figures {
	figures := Figures{}
	for _, field := range fields {
		// Without a heart rate, the zones' zeros say nothing.
		if value, has := field.read(data[field.Name]); has && (value > 0 || !strings.HasPrefix(field.Name, "hr_zone") || figures["hr_average"] > 0) {
			figures[field.Name] = value
		}
	}
	return figures
}
