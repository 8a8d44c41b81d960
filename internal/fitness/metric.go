package fitness

import "slices"

// Metric names one quantity of daily life, with its unit.
type Metric string

// The metrics that code refers to; Metrics lists them all.
const (
	Steps          Metric = "steps"
	ActiveEnergy   Metric = "active_kcal"
	HeartRateAll   Metric = "hr_bpm"
	RestingHR      Metric = "resting_hr_bpm"
	HRVRMSSD       Metric = "hrv_rmssd_ms"
	HRVSDNN        Metric = "hrv_sdnn_ms"
	Weight         Metric = "weight_kg"
	BodyFat        Metric = "body_fat_pct"
	Systolic       Metric = "systolic_mmhg"
	Diastolic      Metric = "diastolic_mmhg"
	RunningPower   Metric = "running_power_w"
	RunningSpeed   Metric = "running_speed_mps"
	RunningStride  Metric = "running_step_length_m"
	RunningBounce  Metric = "running_vertical_oscillation_mm"
	RunningContact Metric = "running_ground_contact_ms"
	CyclingPower   Metric = "cycling_power_w"
	CyclingSpeed   Metric = "cycling_speed_mps"
	CyclingCadence Metric = "cycling_cadence_rpm"
)

// Kind is a kind of data. Coverage is told, and a source is preferred, per kind.
type Kind string

// The kinds.
const (
	KindActivities Kind = "activities"
	KindSleep      Kind = "sleep"
	// KindMovement is steps, energy, distance and how one moves.
	KindMovement Kind = "movement"
	// KindVitals is the heart, breathing, temperature and blood.
	KindVitals    Kind = "vitals"
	KindBody      Kind = "body"
	KindNutrition Kind = "nutrition"
	KindECG       Kind = "ecg"
)

// Kinds lists the kinds in the order that pages and tools use.
func Kinds() []Kind {
	return []Kind{KindActivities, KindSleep, KindMovement, KindVitals, KindBody, KindNutrition, KindECG}
}

// Rule says how a metric's readings become a day, and its days a longer period.
type Rule string

// The rules. Over more than a day an Amount is summed; the others are averaged.
const (
	// Amount adds up over time. Within a provider the best device wins the
	// time it covers; across providers the largest total counts.
	Amount Rule = "amount"
	// Level is sampled by a device; a day is the mean of one source's readings.
	Level Rule = "level"
	// WeighIn is the day's first reading from any source.
	WeighIn Rule = "weigh_in"
	// Spot is the mean of all sources' readings, a relayed one counting once.
	Spot Rule = "spot"
)

// MetricInfo is a row of the catalogue.
type MetricInfo struct {
	Metric Metric
	Label  string
	Unit   string
	Kind   Kind
	Rule   Rule
	// Decimals is what a device can know of a day's value.
	Decimals int
	// Min and Max bound a reading, and an Amount's total for a day.
	Min, Max float64
}

var metrics = []MetricInfo{
	{Steps, "Steps", "", KindMovement, Amount, 0, 0, 300_000},
	{ActiveEnergy, "Active energy", "kcal", KindMovement, Amount, 0, 0, 30_000},
	{"basal_kcal", "Resting energy", "kcal", KindMovement, Amount, 0, 0, 10_000},
	{"distance_m", "Distance on foot", "m", KindMovement, Amount, 0, 0, 400_000},
	{"cycling_distance_m", "Cycling distance", "m", KindMovement, Amount, 0, 0, 1_200_000},
	{"swimming_distance_m", "Swimming distance", "m", KindMovement, Amount, 0, 0, 150_000},
	{"floors", "Floors climbed", "", KindMovement, Amount, 0, 0, 7000},
	{"exercise_min", "Exercise time", "min", KindMovement, Amount, 0, 0, 1500},
	{"intensity_min", "Intensity minutes", "min", KindMovement, Amount, 0, 0, 3000},
	{"stand_hours", "Stand hours", "h", KindMovement, Amount, 0, 0, 25},
	{RunningPower, "Running power", "W", KindMovement, Level, 0, 0, 3000},
	{RunningSpeed, "Running speed", "m/s", KindMovement, Level, 2, 0, 15},
	{RunningStride, "Running step length", "m", KindMovement, Level, 2, 0.1, 4},
	{RunningBounce, "Vertical oscillation", "mm", KindMovement, Level, 0, 1, 500},
	{RunningContact, "Ground contact time", "ms", KindMovement, Level, 0, 50, 2000},
	{CyclingPower, "Cycling power", "W", KindMovement, Level, 0, 0, 3500},
	{CyclingSpeed, "Cycling speed", "m/s", KindMovement, Level, 2, 0, 45},
	{CyclingCadence, "Cycling cadence", "rpm", KindMovement, Level, 0, 0, 254},

	{RestingHR, "Resting heart rate", "bpm", KindVitals, Level, 0, 20, 200},
	{HRVRMSSD, "HRV (RMSSD)", "ms", KindVitals, Level, 1, 1, 600},
	{HRVSDNN, "HRV (SDNN)", "ms", KindVitals, Level, 1, 1, 600},
	{HeartRateAll, "Heart rate", "bpm", KindVitals, Level, 0, 20, 254},
	{"walking_hr_bpm", "Walking heart rate", "bpm", KindVitals, Level, 0, 20, 254},
	{"sleeping_hr_bpm", "Heart rate asleep", "bpm", KindVitals, Level, 0, 20, 200},
	{"spo2_pct", "Blood oxygen", "%", KindVitals, Level, 1, 50, 100},
	{"respiration_brpm", "Breathing rate", "breaths/min", KindVitals, Level, 1, 2, 90},
	{"wrist_temperature_c", "Wrist temperature asleep", "°C", KindVitals, Level, 2, 25, 45},
	{"stress_score", "Stress", "", KindVitals, Level, 0, 0, 100},
	{"body_battery_high", "Body Battery, highest", "", KindVitals, Level, 0, 0, 100},
	{"body_battery_low", "Body Battery, lowest", "", KindVitals, Level, 0, 0, 100},
	{"body_battery", "Body Battery", "", KindVitals, Level, 0, 0, 100},
	{"readiness_score", "Training readiness", "", KindVitals, Level, 0, 0, 100},
	{"vo2max_ml_kg_min", "VO2max", "mL/kg/min", KindVitals, Level, 1, 5, 110},
	{"vo2max_cycling_ml_kg_min", "VO2max, cycling", "mL/kg/min", KindVitals, Level, 1, 5, 110},
	{"glucose_mg_dl", "Blood glucose", "mg/dL", KindVitals, Level, 0, 10, 1500},
	{"body_temperature_c", "Body temperature", "°C", KindVitals, Spot, 1, 25, 46},
	{Systolic, "Blood pressure, systolic", "mmHg", KindVitals, Spot, 0, 40, 320},
	{Diastolic, "Blood pressure, diastolic", "mmHg", KindVitals, Spot, 0, 20, 220},
	{"pulse_bpm", "Pulse when measuring", "bpm", KindVitals, Spot, 0, 20, 254},
	{"pulse_wave_velocity_mps", "Pulse wave velocity", "m/s", KindVitals, Spot, 1, 2, 30},

	{Weight, "Weight", "kg", KindBody, WeighIn, 2, 2, 650},
	{BodyFat, "Body fat", "%", KindBody, WeighIn, 1, 1, 85},
	{"fat_mass_kg", "Fat mass", "kg", KindBody, WeighIn, 2, 0.1, 500},
	{"lean_mass_kg", "Lean mass", "kg", KindBody, WeighIn, 2, 1, 250},
	{"muscle_mass_kg", "Muscle mass", "kg", KindBody, WeighIn, 2, 1, 250},
	{"bone_mass_kg", "Bone mass", "kg", KindBody, WeighIn, 2, 0.1, 20},
	{"body_water_kg", "Body water", "kg", KindBody, WeighIn, 2, 1, 250},
	{"visceral_fat_index", "Visceral fat index", "", KindBody, WeighIn, 1, 0, 60},
	{"bmi", "Body mass index", "kg/m²", KindBody, WeighIn, 1, 5, 200},
	{"height_cm", "Height", "cm", KindBody, WeighIn, 1, 40, 280},
	{"waist_cm", "Waist", "cm", KindBody, WeighIn, 1, 20, 350},

	{"intake_kcal", "Energy eaten", "kcal", KindNutrition, Amount, 0, 0, 40_000},
	{"carbohydrate_g", "Carbohydrate", "g", KindNutrition, Amount, 1, 0, 8000},
	{"protein_g", "Protein", "g", KindNutrition, Amount, 1, 0, 3000},
	{"fat_g", "Fat", "g", KindNutrition, Amount, 1, 0, 3000},
	{"sugar_g", "Sugar", "g", KindNutrition, Amount, 1, 0, 8000},
	{"fiber_g", "Fibre", "g", KindNutrition, Amount, 1, 0, 1000},
	{"sodium_mg", "Sodium", "mg", KindNutrition, Amount, 0, 0, 100_000},
	{"caffeine_mg", "Caffeine", "mg", KindNutrition, Amount, 0, 0, 10_000},
	{"water_ml", "Water drunk", "mL", KindNutrition, Amount, 0, 0, 50_000},
}

// Metrics returns the catalogue, in the order that pages and tools use.
func Metrics() []MetricInfo { return slices.Clone(metrics) }

// Info returns the metric's row of the catalogue, if it has one.
func (m Metric) Info() (MetricInfo, bool) {
	i := slices.IndexFunc(metrics, func(info MetricInfo) bool { return info.Metric == m })
	if i < 0 {
		return MetricInfo{}, false
	}
	return metrics[i], true
}
