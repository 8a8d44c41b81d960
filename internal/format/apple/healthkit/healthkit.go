// Package healthkit holds what Apple's export and the apps that read HealthKit
// have in common: its types, units, dates, sports and sources.
package healthkit

import (
	"slices"
	"strings"

	"github.com/musette/musette/internal/fitness"
)

// Quantity is a HealthKit type that has a row in the metric catalogue.
type Quantity struct {
	// Identifier is HealthKit's name, after "HKQuantityTypeIdentifier".
	Identifier string
	// pushed lists Health Auto Export's names for it.
	pushed string
	Metric fitness.Metric
	Unit   Unit
}

var (
	centimetres  = Unit{length, 0.01}
	kilograms    = Unit{mass, 1000}
	grams        = Unit{mass, 1}
	milligrams   = Unit{mass, 0.001}
	milliseconds = Unit{duration, 0.001}
	celsius      = Unit{temperature, 1}
	percent      = Unit{share, 1}
	mmHg         = Unit{pressure, 1}
)

// StandHour is the one category type that is read as a quantity.
const StandHour = "AppleStandHour"

var quantities = []Quantity{
	{"StepCount", "step_count", fitness.Steps, Count},
	{"ActiveEnergyBurned", "active_energy active_energy_burned", fitness.ActiveEnergy, Kilocalories},
	{"BasalEnergyBurned", "basal_energy_burned resting_energy", "basal_kcal", Kilocalories},
	{"DistanceWalkingRunning", "walking_running_distance", "distance_m", Metres},
	{"DistanceCycling", "cycling_distance", "cycling_distance_m", Metres},
	{"DistanceSwimming", "swimming_distance", "swimming_distance_m", Metres},
	{"FlightsClimbed", "flights_climbed", "floors", Count},
	{"AppleExerciseTime", "apple_exercise_time", "exercise_min", Unit{duration, 60}},
	{StandHour, "apple_stand_hour", "stand_hours", Count},
	{"RunningPower", "running_power", fitness.RunningPower, Watts},
	{"RunningSpeed", "running_speed", fitness.RunningSpeed, MetresPerSecond},
	{"RunningStrideLength", "running_stride_length", fitness.RunningStride, Metres},
	{"RunningVerticalOscillation", "running_vertical_oscillation", fitness.RunningBounce, Unit{length, 0.001}},
	{"RunningGroundContactTime", "running_ground_contact_time", fitness.RunningContact, milliseconds},
	{"CyclingPower", "cycling_power", fitness.CyclingPower, Watts},
	{"CyclingSpeed", "cycling_speed", fitness.CyclingSpeed, MetresPerSecond},
	{"CyclingCadence", "cycling_cadence", fitness.CyclingCadence, PerMinute},

	{"HeartRate", "heart_rate", fitness.HeartRateAll, PerMinute},
	{"RestingHeartRate", "resting_heart_rate", fitness.RestingHR, PerMinute},
	{"WalkingHeartRateAverage", "walking_heart_rate_average", "walking_hr_bpm", PerMinute},
	{"HeartRateVariabilitySDNN", "heart_rate_variability heart_rate_variability_sdnn", fitness.HRVSDNN, milliseconds},
	{"HeartRateVariabilityRMSSD", "heart_rate_variability_rmssd", fitness.HRVRMSSD, milliseconds},
	{"OxygenSaturation", "blood_oxygen_saturation oxygen_saturation", "spo2_pct", percent},
	{"RespiratoryRate", "respiratory_rate", "respiration_brpm", PerMinute},
	{"AppleSleepingWristTemperature", "apple_sleeping_wrist_temperature", "wrist_temperature_c", celsius},
	{"BodyTemperature", "body_temperature", "body_temperature_c", celsius},
	{"VO2Max", "vo2max vo2_max", "vo2max_ml_kg_min", Unit{uptake, 1}},
	{"BloodGlucose", "blood_glucose", "glucose_mg_dl", Unit{glucose, 1}},
	{"BloodPressureSystolic", "blood_pressure_systolic", fitness.Systolic, mmHg},
	{"BloodPressureDiastolic", "blood_pressure_diastolic", fitness.Diastolic, mmHg},

	{"BodyMass", "weight_body_mass body_mass", fitness.Weight, kilograms},
	{"BodyFatPercentage", "body_fat_percentage", fitness.BodyFat, percent},
	{"LeanBodyMass", "lean_body_mass", "lean_mass_kg", kilograms},
	{"BodyMassIndex", "body_mass_index", "bmi", Count},
	{"Height", "height", "height_cm", centimetres},
	{"WaistCircumference", "waist_circumference", "waist_cm", centimetres},

	{"DietaryEnergyConsumed", "dietary_energy", "intake_kcal", Kilocalories},
	{"DietaryCarbohydrates", "carbohydrates", "carbohydrate_g", grams},
	{"DietaryProtein", "protein", "protein_g", grams},
	{"DietaryFatTotal", "total_fat", "fat_g", grams},
	{"DietarySugar", "dietary_sugar", "sugar_g", grams},
	{"DietaryFiber", "fiber", "fiber_g", grams},
	{"DietarySodium", "sodium", "sodium_mg", milligrams},
	{"DietaryCaffeine", "caffeine dietary_caffeine", "caffeine_mg", milligrams},
	{"DietaryWater", "dietary_water", "water_ml", Unit{volume, 1}},
}

// Quantities lists the types that are read.
func Quantities() []Quantity { return slices.Clone(quantities) }

// Identified finds a type by its Identifier.
func Identified(identifier string) (Quantity, bool) {
	return find(func(q Quantity) bool { return strings.EqualFold(q.Identifier, identifier) })
}

// Pushed finds a type by Health Auto Export's name for it.
func Pushed(name string) (Quantity, bool) {
	return find(func(q Quantity) bool { return slices.Contains(strings.Fields(q.pushed), name) })
}

func find(matches func(Quantity) bool) (Quantity, bool) {
	if i := slices.IndexFunc(quantities, matches); i >= 0 {
		return quantities[i], true
	}
	return Quantity{}, false
}

// Stage reads a stage of sleep: HealthKit's name for it, after
// "HKCategoryValueSleepAnalysis", or the word that the Health app shows.
func Stage(name string) (fitness.Stage, bool) {
	switch strings.ToLower(strings.Join(strings.Fields(name), "")) {
	case "inbed", "imbett":
		return fitness.InBed, true
	case "asleep", "asleepunspecified", "unspecified":
		return fitness.Asleep, true
	case "awake", "wach":
		return fitness.Awake, true
	case "asleepcore", "core", "kern":
		return fitness.Light, true
	case "asleepdeep", "deep", "tief":
		return fitness.Deep, true
	case "asleeprem", "rem":
		return fitness.REM, true
	}
	return 0, false
}
