package apple_test

import (
	"math"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/musette/musette/internal/fitness"
	"github.com/musette/musette/internal/format/apple"
	"github.com/musette/musette/internal/format/apple/appletest"
	"github.com/musette/musette/internal/format/gpx"
)

func workout(t *testing.T, element string, problems ...string) apple.Workout {
	t.Helper()
	got := read(t, export(element), problems...)
	if len(got.Workouts) != 1 {
		t.Fatalf("%d workouts", len(got.Workouts))
	}
	return got.Workouts[0]
}

func run(children ...string) string {
	return appletest.Workout(watch, "Running", at(0), at(30), children...)
}

func timed(element, minutes string) string {
	return strings.Replace(element, `duration="30"`, `duration="`+minutes+`"`, 1)
}

func route(t *testing.T, from float64, seconds int) []fitness.Recording {
	t.Helper()
	routes, err := gpx.Parse(appletest.RouteGPX(at(from), seconds))
	if err != nil {
		t.Fatal(err)
	}
	return routes
}

func lapMinutes(rec fitness.Recording) (minutes []float64) {
	for _, lap := range rec.Laps {
		minutes = append(minutes, lap.Span().Duration().Minutes())
	}
	return minutes
}

func TestAWorkoutsSummary(t *testing.T) {
	got := workout(t, run(
		appletest.Metadata("HKIndoorWorkout", "1"), appletest.Metadata("HKTimeZone", "Europe/Paris"), appletest.Metadata("HKElevationAscended", "418 cm"),
		appletest.Activity(at(0), at(20), appletest.Total("DistanceWalkingRunning", 1, "km")),
		appletest.Total("DistanceWalkingRunning", 3, "mi"), appletest.Total("ActiveEnergyBurned", 300, "Cal"), appletest.Total("BasalEnergyBurned", 40, "kcal"),
		appletest.Total("StepCount", 5100, "count"), appletest.Average("HeartRate", 150, 171, "count/min"), appletest.Average("RunningPower", 250, 400, "W"),
		appletest.Route("../../x/route.gpx")))
	equal(t, "summary", got.Recording.Summary, fitness.Summary{
		Provider: fitness.ProviderApple, Format: fitness.Vendor, Device: fitness.Device{Name: watch, ID: "Apple Watch/Watch6,2"},
		Start: at(0), OffsetS: new(3600), Sport: fitness.Running, SubSport: "treadmill",
		Totals: fitness.Totals{
			TimerS: new(1800.0), ElapsedS: new(1800.0), DistanceM: new(4828.032), AscentM: new(4.18), EnergyKcal: new(300.0),
			AvgHRBpm: new(150.0), MaxHRBpm: new(171.0), AvgPowerW: new(250.0), MaxPowerW: new(400.0), AvgCadenceRpm: new(85.0),
		},
	})
	equal(t, "routes", got.RoutePaths, []string{"x/route.gpx"})

	old := strings.Replace(appletest.Workout("Gym App", "TraditionalStrengthTraining", at(0), at(30)), " duration=",
		` totalDistance="2" totalDistanceUnit="league" totalEnergyBurned="418.4" totalEnergyBurnedUnit="kJ" duration=`, 1)
	equal(t, "an app's", workout(t, old, `unknown unit "league"`).Recording.Summary, fitness.Summary{
		Provider: fitness.ProviderApple, Format: fitness.Relayed, Device: fitness.Device{Name: "Gym App", ID: "Gym App/"}, Start: at(0),
		Sport: fitness.Strength, Totals: fitness.Totals{TimerS: new(1800.0), ElapsedS: new(1800.0), EnergyKcal: new(100.0)},
	})
}

func TestEachWorkoutHasAKeyOfItsOwn(t *testing.T) {
	got := read(t, export(run(), run(appletest.Route("a.gpx")), appletest.Workout(watch, "Yoga", at(0), at(1)),
		appletest.Workout("App", "Running", at(0), at(30)), appletest.Workout(watch, "Running", at(30), at(20))), "impossible time")
	keys := map[string]bool{}
	for _, w := range got.Workouts {
		keys[w.Recording.Key()] = true
	}
	equal(t, "workouts and keys", []int{len(got.Workouts), len(keys)}, []int{3, 3})
	equal(t, "the fuller copy's route", got.Workouts[0].RoutePaths, []string{"a.gpx"})
	again := strings.NewReplacer("0x28a0c4f00", "0x1", `sourceName="Apple Watch"`, `sourceName="Renamed"`).Replace(run())
	equal(t, "key in a later export", workout(t, again).Recording.Key(), got.Workouts[0].Recording.Key())
}

func TestPauses(t *testing.T) {
	events := run(appletest.Event("Pause", at(28), 0), appletest.Event("Pause", at(5), 0), appletest.Event("Resume", at(7), 0),
		appletest.Event("MotionPaused", at(10), 0), appletest.Event("MotionResumed", at(13), 0))
	first, still, last := fitness.Span{Start: at(5), End: at(7)}, fitness.Span{Start: at(10), End: at(13)}, fitness.Span{Start: at(28), End: at(30)}
	equal(t, "the timer ran while standing", workout(t, timed(events, "26")).Recording.Pauses, []fitness.Span{first, last})
	equal(t, "the timer stopped too", workout(t, timed(events, "23")).Recording.Pauses, []fitness.Span{first, still, last})
}

func TestLaps(t *testing.T) {
	segment := func(from float64, minutes time.Duration) string {
		return appletest.Event("Segment", at(from), minutes*time.Minute)
	}
	for name, c := range map[string]struct {
		children []string
		want     []float64
	}{
		"lasting":              {[]string{segment(0, 30), appletest.Event("Lap", at(0), 12*time.Minute), appletest.Event("Lap", at(12), 18*time.Minute)}, []float64{12, 18}},
		"marked at their end":  {[]string{appletest.Event("Lap", at(10), 0), appletest.Event("Lap", at(25), 0)}, []float64{10, 15, 5}},
		"kilometres and miles": {[]string{segment(0, 16), segment(0, 10), segment(10, 10), segment(16, 14), segment(20, 10)}, []float64{10, 10, 10}},
		"intervals":            {[]string{segment(0, 30), appletest.Activity(at(0), at(4)), appletest.Activity(at(4), at(30))}, []float64{4, 26}},
	} {
		equal(t, name, lapMinutes(workout(t, run(c.children...)).Recording), c.want)
	}
}

func poolSwim() string {
	length := func(from float64, style string) string {
		return appletest.Event("Lap", at(from), 30*time.Second, appletest.Metadata("HKSwimmingStrokeStyle", style), appletest.Metadata("HKSWOLFScore", "48"))
	}
	return appletest.Workout(watch, "Swimming", at(0), at(5), appletest.Metadata("HKLapLength", "25 yd"), appletest.Metadata("HKSwimmingLocationType", "1"),
		appletest.Event("Segment", at(0), time.Minute), length(0, "2"), length(0.5, "2"), length(3, "4"), appletest.Event("Segment", at(3), 30*time.Second))
}

func TestAPoolSwim(t *testing.T) {
	got := workout(t, poolSwim()).Recording
	equal(t, "sub-sport", got.SubSport, "pool")
	equal(t, "pool", got.PoolLengthM, new(22.86))
	equal(t, "last length", got.Lengths[2:], []fitness.Length{{Start: at(3), TimerS: 30, Stroke: "breaststroke", Strokes: new(18)}})
	equal(t, "laps", got.Laps, []fitness.Lap{
		{Start: at(0), Stroke: "freestyle", Totals: fitness.Totals{ElapsedS: new(60.0), DistanceM: new(45.72)}},
		{Start: at(3), Stroke: "breaststroke", Totals: fitness.Totals{ElapsedS: new(30.0), DistanceM: new(22.86)}},
	})
}

func triathlon() string {
	leg := func(from, to float64, kind string, km float64) string {
		return appletest.Activity(at(from), at(to), appletest.Total(kind, km, "km"))
	}
	return appletest.Workout(watch, "SwimBikeRun", at(0), at(20),
		leg(0, 4, "DistanceSwimming", 0.2), leg(4, 5, "DistanceWalkingRunning", 0.1), leg(5, 14, "DistanceCycling", 4),
		appletest.Activity(at(14), at(15)), leg(15, 20, "DistanceWalkingRunning", 0.9),
		appletest.Total("DistanceCycling", 4, "km"), appletest.Route("a.gpx"))
}

func TestTheLegsOfAMultisportWorkout(t *testing.T) {
	legs, whole := read(t, export(triathlon())).Workouts, route(t, 0, 1200)
	var sports []fitness.Sport
	var metres, rows []float64
	for _, leg := range legs {
		rec := leg.Join(whole, nil)
		sports, metres, rows = append(sports, rec.Sport), append(metres, math.Round(*rec.Totals.DistanceM)), append(rows, float64(len(rec.Samples.Times)))
		if rec.Group == "" || rec.Group != legs[0].Recording.Group {
			t.Errorf("group %q", rec.Group)
		}
	}
	equal(t, "sports", sports, []fitness.Sport{fitness.Swimming, fitness.Transition, fitness.Cycling, fitness.Transition, fitness.Running})
	equal(t, "distances", metres, []float64{200, 100, 4000, 180, 900})
	equal(t, "rows", rows, []float64{241, 61, 541, 61, 301})
}

func inlineRoute() string {
	return run(`<WorkoutRoute><Location date="2025-03-04 07:00:01 +0000" latitude="47.5" longitude="-8.25" altitude="400" speed="-1"/>`,
		`<Location date="2025-03-04 07:00:05 +0000" latitude="147" longitude="0"/>`,
		`<Location date="2025-03-04 07:00:09 +0000" latitude="47.5001" longitude="-8.25" altitude="401" speed="2"/></WorkoutRoute>`)
}

func TestAnInlineRoute(t *testing.T) {
	got := workout(t, inlineRoute(), "a point of a route").Join(nil, nil).Samples
	equal(t, "longitudes", got.Values(fitness.Longitude), []float64{-8.25, -8.25})
	equal(t, "speeds", got.Values(fitness.Speed), []float64{math.NaN(), 2})
	equal(t, "odometer", got.Values(fitness.Distance), []float64{0, 11.1195})
}

func TestJoin(t *testing.T) {
	w := workout(t, timed(run(appletest.Average("HeartRate", 150, 171, "count/min"), appletest.Event("Lap", at(0), 10*time.Minute),
		appletest.Event("Pause", at(10), 0), appletest.Event("Resume", at(20), 0)), "20"))
	every5s := func(value float64) (readings []fitness.Reading) {
		for second := at(31).Unix(); second > at(-1).Unix(); second -= 5 {
			readings = append(readings, fitness.Reading{Start: second, End: second, Value: value})
		}
		return readings
	}
	readings := map[fitness.Metric][]fitness.Reading{fitness.HeartRateAll: every5s(140), fitness.RunningPower: every5s(250), fitness.CyclingCadence: every5s(90)}
	routes := slices.Concat(route(t, 20, 700), route(t, 0, 600))
	got := w.Join(routes, readings)

	equal(t, "channels", got.Samples.Channels(), []fitness.Channel{
		fitness.HeartRate, fitness.Power, fitness.Speed, fitness.Altitude, fitness.Distance, fitness.Latitude, fitness.Longitude})
	times := got.Samples.Times
	equal(t, "first and last second", []int64{times[0] - at(0).Unix(), times[len(times)-1] - at(30).Unix()}, []int64{0, 0})
	equal(t, "rows with a heart rate", fitness.StatsOf(got.Samples.Values(fitness.HeartRate)).Count, len(times))
	equal(t, "own heart rate, measured power and distance, the lap's heart rate",
		[]float64{*got.Totals.AvgHRBpm, *got.Totals.AvgPowerW, *got.Totals.DistanceM, *got.Laps[0].Totals.AvgHRBpm}, []float64{150, 250, 3600, 140})
	equal(t, "a second join", w.Join(routes, readings), got)
	equal(t, "the workout's own lap", w.Recording.Laps[0].Totals.AvgHRBpm, nil)

	equal(t, "metrics of a ride", workout(t, appletest.Workout(watch, "Cycling", at(0), at(1))).Metrics(),
		[]fitness.Metric{fitness.CyclingCadence, fitness.CyclingPower, fitness.CyclingSpeed, fitness.HeartRateAll})
}

func TestAReadingIsNotHeldAcrossAGap(t *testing.T) {
	got := workout(t, run()).Join(route(t, 0, 600), map[fitness.Metric][]fitness.Reading{
		fitness.HeartRateAll: {{Start: at(1).Unix(), End: at(1).Unix(), Value: 120}},
	})
	equal(t, "seconds with a heart rate", fitness.StatsOf(got.Samples.Values(fitness.HeartRate)).Count, 31)
}
