package apple_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/musette/musette/internal/fitness"
	"github.com/musette/musette/internal/format/apple/appletest"
)

func TestUnitsAreReadOnEveryRecord(t *testing.T) {
	type written struct {
		value float64
		unit  string
	}
	for _, c := range []struct {
		kind   string
		metric fitness.Metric
		want   float64
		as     []written
	}{
		{"DistanceWalkingRunning", "distance_m", 1609.344, []written{{1, "mi"}, {1.609344, "km"}, {1760, "yd"}}},
		{"ActiveEnergyBurned", fitness.ActiveEnergy, 100, []written{{100, "Cal"}, {100, "kcal"}, {418.4, "kJ"}, {100_000, "cal"}}},
		{"BodyMass", fitness.Weight, 74.843, []written{{165, "lb"}, {74.843, "kg"}, {11.7857, "st"}}},
		{"Height", "height_cm", 182.88, []written{{6, "ft"}, {72, "in"}, {1.8288, "m"}}},
		{"BodyFatPercentage", fitness.BodyFat, 19.4, []written{{0.194, "%"}, {19.4, "%"}}},
		{"OxygenSaturation", "spo2_pct", 100, []written{{1, "%"}}},
		{"BloodGlucose", "glucose_mg_dl", 90.078, []written{{5, "mmol<180.1558800000541>/L"}, {90.078, "mg/dL"}}},
		{"AppleSleepingWristTemperature", "wrist_temperature_c", 35, []written{{95, "degF"}, {35, "degC"}}},
		{"HeartRateVariabilitySDNN", fitness.HRVSDNN, 70, []written{{70, "ms"}}},
		{"RunningSpeed", fitness.RunningSpeed, 4.4704, []written{{10, "mi/hr"}, {16.09344, "km/hr"}, {4.4704, "m/s"}}},
		{"RunningVerticalOscillation", fitness.RunningBounce, 87, []written{{8.7, "cm"}}},
		{"DietaryWater", "water_ml", 236.588, []written{{8, "fl_oz_us"}, {0.236588, "L"}}},
		{"DietarySodium", "sodium_mg", 1500, []written{{1.5, "g"}, {1_500_000, "mcg"}}},
		{"AppleExerciseTime", "exercise_min", 1, []written{{1, "min"}, {60, "s"}}},
	} {
		var records []string
		var want []float64
		for _, w := range c.as {
			records, want = append(records, appletest.Quantity(watch, c.kind, w.value, w.unit, at(0), at(1))), append(want, c.want)
		}
		equal(t, c.kind, read(t, export(records...)).values(c.metric), want)
	}
}

func TestSleepStagesAndZones(t *testing.T) {
	zone := func(name string) string { return appletest.Metadata("HKTimeZone", name) }
	got := read(t, export(
		appletest.Sleep(watch, "InBed", at(0), at(1), zone("America/Los_Angeles")),
		appletest.Sleep(watch, "Asleep", at(1), at(2), zone("GMT+0530")),
		appletest.Sleep(watch, "AsleepUnspecified", at(2), at(3), zone("Local")),
		appletest.Sleep(watch, "AsleepCore", at(3), at(4), zone("Mars/Olympus")),
		strings.ReplaceAll(appletest.Sleep(watch, "AsleepDeep", at(64), at(65)), "+0000", "+0100"),
		appletest.Sleep(watch, "Dreaming", at(5), at(6)),
	), "unknown stage")
	stage := func(from float64, s fitness.Stage, offsetS int32) fitness.Reading {
		return fitness.Reading{Start: at(from).Unix(), End: at(from + 1).Unix(), Value: float64(s), OffsetS: offsetS}
	}
	equal(t, "stages", got.readings("sleep"), []fitness.Reading{
		stage(0, fitness.InBed, -8*3600), stage(1, fitness.Asleep, 19800), stage(2, fitness.Asleep, fitness.NoOffset),
		stage(3, fitness.Light, fitness.NoOffset), stage(4, fitness.Deep, fitness.NoOffset),
	})
	equal(t, "as of", got.AsOf, at(6000))
}

func TestSources(t *testing.T) {
	record := func(name, version, model, hardware string) string {
		device := ""
		if model != "" {
			device = fmt.Sprintf(`device="&lt;&lt;HKDevice: 0x1&gt;, name:%s, model:%s, hardware:%s, software:11.2&gt;"`, name, model, hardware)
		}
		return fmt.Sprintf(`<Record type="HKQuantityTypeIdentifierStepCount" sourceName="%s" sourceVersion="%s" %s unit="count" value="1" startDate="2025-03-04 07:00:00 +0000"/>`, name, version, device)
	}
	for _, c := range []struct {
		records, name, id string
		wear              fitness.Wear
	}{
		{record("Athlete", "11.2", "Watch", "Watch7,2"), watch, "Watch7,2", fitness.OnWrist},
		{record("Athlete", "2890.0.7", "Watch", "Watch7,2"), watch, "Watch7,2", fitness.OnWrist},
		{record("Athlete", "11.2", "iPhone", "iPhone14,5"), phone, "iPhone14,5", fitness.InPocket},
		{record("Athlete", "11.2", "Watch", "Watch7,2") + record("Athlete", "11.2", "", ""), watch, "", fitness.OnWrist},
		{record("Apple\u00a0Watch von Athlete", "1", "", ""), watch, "", fitness.OnWrist},
		{record("运动员的iPhone", "1", "", ""), phone, "", fitness.InPocket},
		{record("Pedometer", "412", "iPhone", "iPhone14,5"), "Pedometer", "iPhone14,5", fitness.Elsewhere},
		{record("Steps for iPhone", "1", "", ""), "Steps for iPhone", "", fitness.Elsewhere},
		{record("SleepWatch", "1", "", ""), "SleepWatch", "", fitness.Elsewhere},
		{record("Athlete’s Scale", "1", "WBS06", "serial 42"), "Scale", "", fitness.Elsewhere},
	} {
		equal(t, c.records, read(t, export(c.records)).parts[0].Source, fitness.Source{Provider: fitness.ProviderApple, Name: c.name, ID: c.id, Wear: c.wear})
	}
	moved := strings.Replace(steps(2), "0x28a0c4f00", "0x30000aaaa", 1)
	equal(t, "parts of one watch at two addresses", len(read(t, export(steps(1), moved)).parts), 1)
}

func TestRecordsInsideACorrelationCountOnce(t *testing.T) {
	pressure := func(value float64) string {
		return appletest.Quantity("Cuff", "BloodPressureSystolic", value, "mmHg", at(0), at(0))
	}
	zinc := appletest.Quantity("Diary", "DietaryZinc", 1, "mg", at(0), at(0))
	got := read(t, export(pressure(120), zinc,
		`<Correlation type="x">`, appletest.Metadata("a", "b"), pressure(120), pressure(130), pressure(140), zinc, `</Correlation>`, pressure(140)))
	equal(t, "pressures", got.values(fitness.Systolic), []float64{120, 130, 140})
	equal(t, "unread", got.Unread, map[string]int{"DietaryZinc": 1})
}

func TestWhatIsNotReadIsCounted(t *testing.T) {
	light := appletest.Quantity(watch, "UVExposure", 1, "count", at(0), at(0), "<Unknown/>")
	got := read(t, export(`<Me/>`, light, light, `<Audiogram><SensitivityPoint/></Audiogram><ClinicalRecord/>`, steps(1)))
	equal(t, "unread", got.Unread, map[string]int{"UVExposure": 2, "Audiogram": 1, "ClinicalRecord": 1})
}

func TestRingsAndStandHours(t *testing.T) {
	stand := func(value string) string {
		return strings.NewReplacer("IdentifierSleepAnalysis", "IdentifierAppleStandHour", "SleepAnalysis", "AppleStandHour").Replace(appletest.Sleep(watch, value, at(2880), at(2940)))
	}
	got := read(t, export(stand("Stood"), stand("Idle"), appletest.Rings("1969-12-30", 0, 0, 0), appletest.Rings("2025-03-03", 400, 0, 9),
		appletest.Rings("2025-03-04", 200, 0, 0), strings.Replace(appletest.Rings("2025-03-05", 418.4, 5, 1), "kcal", "kJ", 1)))
	equal(t, "energy", got.values(fitness.ActiveEnergy), []float64{400, 200, 100})
	equal(t, "exercise", got.values("exercise_min"), []float64{0, 5})
	equal(t, "stand", got.values("stand_hours"), []float64{9, 1, 1, 0})
	first := got.parts[0]
	equal(t, "first part", fmt.Sprint(first.Source, first.Form, " ", first.Day), fmt.Sprint(
		fitness.Source{Provider: fitness.ProviderApple, Name: "Activity rings", Wear: fitness.OnWrist}, fitness.FormDaily, " 2025-03-03"))
}
