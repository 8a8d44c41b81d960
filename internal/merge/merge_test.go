package merge_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/musette/musette/internal/fitness"
	"github.com/musette/musette/internal/merge"
)

var morning = time.Date(2025, 3, 4, 7, 0, 0, 0, time.UTC)

var utc = merge.View{Zone: time.UTC}

func minute(m int) time.Time { return morning.Add(time.Duration(m) * time.Minute) }

// made describes a recording. Its label is the name of its source; recordings
// whose labels start with one letter come from one device.
type made struct {
	label    string
	format   fitness.Format
	sport    fitness.Sport
	from, to int // minutes
	// steady has the channels' constant values; speed also gives a distance.
	steady    map[fitness.Channel]float64
	group     string
	recovered bool
	// pause is a stretch, in minutes, without samples.
	pause [2]int
}

func (m made) recording() fitness.Recording {
	r := fitness.Recording{Summary: fitness.Summary{
		Provider: fitness.ProviderFile, Format: m.format, Device: fitness.Device{Name: m.label, ID: m.label[:1]},
		Start: minute(m.from), Sport: m.sport, Group: m.group, Recovered: m.recovered,
	}}
	var b fitness.SamplesBuilder
	for s := 0; s <= (m.to-m.from)*60; s += 10 {
		if at := m.from*60 + s; at > m.pause[0]*60 && at < m.pause[1]*60 {
			continue
		}
		b.At(r.Start.Add(time.Duration(s) * time.Second))
		for channel, value := range m.steady {
			b.Set(channel, value)
		}
		b.Set(fitness.Distance, m.steady[fitness.Speed]*float64(s))
	}
	r.Samples = b.Samples()
	r.Complete()
	return r
}

func build(all []made) (versions []fitness.Version, recordings merge.Recordings) {
	recordings = merge.Recordings{}
	for i, m := range all {
		id := int64(i + 1)
		recordings[id] = m.recording()
		versions = append(versions, fitness.Version{ID: id, Summary: recordings[id].Summary})
	}
	return versions, recordings
}

// outline writes each activity as its primaries, then +duplicates and ~lenders.
func outline(activities []fitness.Activity) string {
	marks := map[fitness.Role]string{fitness.Duplicate: "+", fitness.Lender: "~"}
	var lines []string
	for _, activity := range activities {
		line := string(activity.Sport) + ":"
		for _, member := range activity.Members {
			line += " " + marks[member.Role] + strings.Fields(member.Source)[0]
		}
		lines = append(lines, line)
	}
	return strings.Join(lines, " | ")
}

var (
	moving = map[fitness.Channel]float64{fitness.Speed: 5}
	strap  = map[fitness.Channel]float64{fitness.HeartRate: 150}
)

func run(label string, format fitness.Format, from, to int) made {
	return made{label: label, format: format, sport: fitness.Running, from: from, to: to, steady: moving}
}

func as(sport fitness.Sport, m made) made { m.sport = sport; return m }

func sensor(label string, from, to int) made {
	return made{label: label, format: fitness.FIT, sport: fitness.Other, from: from, to: to, steady: strap}
}

func leg(label string, sport fitness.Sport, from, to int) made {
	return made{label: label, format: fitness.FIT, sport: sport, from: from, to: to, steady: moving, group: "race"}
}

func TestGrouping(t *testing.T) {
	const fit, tcx, gpx = fitness.FIT, fitness.TCX, fitness.GPX
	damaged := run("a", fit, 0, 55)
	damaged.recovered = true
	commute := run("a", fit, 0, 570)
	commute.pause = [2]int{30, 540}
	untyped := func(speed float64) made {
		return made{label: "g", format: gpx, sport: fitness.Other, to: 480, steady: map[fitness.Channel]float64{fitness.Speed: speed, fitness.Latitude: 45, fitness.Longitude: 7}}
	}
	for _, c := range []struct {
		name       string
		recordings []made
		want       string
	}{
		{"twins of one device", []made{run("a1", tcx, 0, 62), run("a2", fit, 0, 60)}, "running: a2 +a1"},
		{"half of the shorter", []made{run("a", fit, 0, 60), run("b", tcx, 30, 90)}, "running: a +b"},
		{"less than half", []made{run("a", fit, 0, 60), run("b", tcx, 31, 91)}, "running: a | running: b"},
		{"back to back", []made{run("a", fit, 0, 60), run("b", fit, 60, 120)}, "running: a | running: b"},
		{"sports that disagree", []made{run("a", fit, 0, 60), as(fitness.Cycling, run("b", fit, 1, 60))}, "running: a | cycling: b"},
		{"an unknown sport agrees", []made{as(fitness.Other, run("a", fit, 0, 60)), run("b", gpx, 0, 60)}, "running: a +b"},
		{"an unknown sport is no bridge", []made{as(fitness.Other, run("a", gpx, 0, 60)), run("b", fit, 0, 60), as(fitness.Cycling, run("c", fit, 2, 60))},
			"running: b +a | cycling: c ~a"},
		{"separate workouts of one device", []made{run("a1", fit, 0, 60), run("a2", fit, 10, 60)}, "running: a1 | running: a2"},
		{"a battery that died", []made{run("a", fit, 0, 20), run("b", gpx, 0, 180)}, "running: b +a"},
		{"a damaged file", []made{damaged, run("b", tcx, 0, 60)}, "running: b +a"},
		{"a relayed copy", []made{run("a", fitness.Relayed, 0, 60), run("b", gpx, 0, 60)}, "running: b +a"},
		{"a strap left on", []made{run("a", tcx, 0, 60), sensor("s", 0, 600)}, "running: a +s"},
		{"a strap left on through two", []made{run("a", fit, 0, 60), run("b", fit, 300, 360), sensor("s", 0, 600)}, "running: a ~s | running: b ~s"},
		{"one recording over two workouts", []made{run("a1", fit, 0, 55), run("a2", fit, 60, 120), run("w", fit, 0, 120)}, "running: a1 ~w | running: a2 ~w"},
		{"a long workout survives two false starts", []made{run("a1", fit, 1, 4), run("a2", fit, 5, 7), run("w", gpx, 0, 120)}, "running: w +a1 | running: a2 ~w"},
		{"workouts during another's break", []made{commute, run("b1", fit, 240, 300), run("b2", fit, 360, 420)}, "running: a | running: b1 | running: b2"},
		{"a day's track with a run in it", []made{untyped(0.5), run("a", fit, 60, 120)}, "running: a +g"},
		{"a track that outlasts the watch at its pace", []made{untyped(5), run("a", fit, 0, 60)}, "running: g +a"},
		{"a strap that guesses a distance", []made{run("a1", tcx, 0, 10), run("a2", tcx, 40, 50), as(fitness.Other, run("s", tcx, 0, 60))}, "running: a1 ~s | running: a2 ~s"},
		{"a race and the bike computer", []made{
			leg("a1", fitness.Swimming, 0, 30), leg("a2", fitness.Transition, 30, 33), leg("a3", fitness.Cycling, 33, 100), as(fitness.Cycling, run("b", fit, 31, 102)),
		}, "swimming: a1 | transition: a2 | cycling: a3 +b"},
		{"a race and a track of all of it", []made{leg("a1", fitness.Cycling, 0, 90), leg("a2", fitness.Running, 90, 120), run("g", gpx, 0, 120)},
			"cycling: a1 | running: a2 +g"},
	} {
		t.Run(c.name, func(t *testing.T) {
			versions, _ := build(c.recordings)
			if got := outline(utc.Group(versions, nil)); got != c.want {
				t.Errorf("got  %s\nwant %s", got, c.want)
			}
		})
	}
}

func TestWhichVersionCounts(t *testing.T) {
	cutOff := run("a-cut", fitness.FIT, 0, 40)
	cutOff.recovered = true
	versions, _ := build([]made{run("a-first", fitness.FIT, 0, 60), run("a-corrected", fitness.FIT, 0, 50), cutOff})
	versions[0].Name, versions[0].Sport, versions[0].Relabelled = "Hill day", fitness.Hiking, true
	activities := utc.Group(versions, nil)
	if got := outline(activities); got != "hiking: a-corrected" || activities[0].Name != "Hill day" {
		t.Errorf("got %s named %q", got, activities[0].Name)
	}
}

func TestLocalStart(t *testing.T) {
	zone, _ := time.LoadLocation("America/Los_Angeles")
	versions, _ := build([]made{run("a", fitness.FIT, 0, 60), run("b", fitness.FIT, 600, 660), run("c", fitness.GPX, 600, 660)})
	versions[2].OffsetS = new(9 * 3600)
	var got []string
	for _, activity := range (merge.View{Zone: zone}).Group(versions, nil) {
		got = append(got, activity.Start.Format(time.RFC3339)+" "+activity.Day().String())
	}
	if diff := cmp.Diff([]string{"2025-03-03T23:00:00-08:00 2025-03-03", "2025-03-05T02:00:00+09:00 2025-03-05"}, got); diff != "" {
		t.Error(diff)
	}
}

func TestAStrapLendsOnlyItsPart(t *testing.T) {
	versions, recordings := build([]made{run("a", fitness.FIT, 60, 120), sensor("s", 0, 600)})
	// The strap reads 150 during the run and 60 for the rest of the day.
	day := recordings[2]
	for i, at := range day.Samples.Times {
		if at < minute(60).Unix() || at > minute(120).Unix() {
			day.Samples.Values(fitness.HeartRate)[i] = 60
		}
	}
	day.Totals.AvgHRBpm, day.Totals.EnergyKcal = new(69.0), new(1500.0)
	recordings[2] = day

	activity := utc.Group(versions, nil)[0]
	totals := merge.Totals(activity, recordings)
	if *totals.AvgHRBpm != 150 || *totals.TimerS != 3600 || *totals.DistanceM != 18000 || totals.EnergyKcal != nil {
		t.Errorf("got %v bpm, %v s, %v m, energy %v", *totals.AvgHRBpm, *totals.TimerS, *totals.DistanceM, totals.EnergyKcal)
	}
	samples, sources := merge.Channels(activity, recordings)
	if stats := fitness.StatsOf(samples.Values(fitness.HeartRate)); stats != (fitness.Stats{Count: 361, Min: 150, Mean: 150, Max: 150}) {
		t.Errorf("heart rate: %+v", stats)
	}
	if got := fmt.Sprint(sources[fitness.HeartRate], sources[fitness.Speed]); got != "[s (FIT)] [a (FIT)]" {
		t.Errorf("sources: %s", got)
	}
}

func TestAChannelComesFromTheRecordingThatCoversMost(t *testing.T) {
	watch, phone := run("a", fitness.FIT, 0, 60), run("b", fitness.GPX, 0, 60)
	watch.steady = map[fitness.Channel]float64{fitness.Speed: 5, fitness.HeartRate: 140}
	phone.steady = map[fitness.Channel]float64{fitness.Speed: 6, fitness.HeartRate: 150, fitness.Power: 250}
	versions, recordings := build([]made{watch, phone})
	lost := recordings[1].Samples.Values(fitness.HeartRate)[100:]
	copy(lost, slices.Repeat([]float64{math.NaN()}, len(lost)))

	activity := utc.Group(versions, nil)[0]
	_, sources := merge.Channels(activity, recordings)
	if got := fmt.Sprint(sources[fitness.HeartRate], sources[fitness.Speed], sources[fitness.Power]); got != "[b (GPX)] [a (FIT)] [b (GPX)]" {
		t.Errorf("sources: %s", got)
	}
	if totals := merge.Totals(activity, recordings); *totals.AvgHRBpm != 140 || *totals.AvgPowerW != 250 || *totals.DistanceM != 18000 {
		t.Errorf("got %v bpm, %v W, %v m", *totals.AvgHRBpm, *totals.AvgPowerW, *totals.DistanceM)
	}
}

func TestJoinedRecordingsCountSharedTimeOnce(t *testing.T) {
	versions, recordings := build([]made{run("a", fitness.FIT, 0, 60), run("b", fitness.TCX, 50, 110)})
	var pins []fitness.Edit
	for _, version := range versions {
		pins = append(pins, fitness.Edit{Ref: fitness.Ref{Key: version.Key()}, Kind: fitness.EditPin, Value: "one"})
	}
	activity := utc.Group(versions, pins)[0]
	if totals := merge.Totals(activity, recordings); *totals.TimerS != 6600 || *totals.DistanceM != 33000 {
		t.Errorf("got %v s and %v m", *totals.TimerS, *totals.DistanceM)
	}
	samples, _ := merge.Channels(activity, recordings)
	if odometer := samples.Values(fitness.Distance); !slices.IsSorted(odometer) || odometer[len(odometer)-1] != 33000 {
		t.Errorf("the odometer ends at %v", odometer[len(odometer)-1])
	}
}

func TestPiecesAddUpToWhatTheDeviceSaid(t *testing.T) {
	versions, recordings := build([]made{run("a", fitness.FIT, 0, 60)})
	whole := recordings[1]
	whole.Totals.DistanceM, whole.Totals.EnergyKcal, whole.Totals.AvgHRBpm = new(20000.0), new(800.0), new(140.0)
	recordings[1] = whole
	cut := fitness.Edit{Ref: fitness.Ref{Key: whole.Key(), Piece: minute(15).Unix()}, Kind: fitness.EditCut}
	var got []string
	for _, activity := range utc.Group(versions, []fitness.Edit{cut}) {
		totals := merge.Totals(activity, recordings)
		got = append(got, fmt.Sprint(*totals.TimerS, *totals.DistanceM, *totals.EnergyKcal, *totals.AvgHRBpm))
	}
	if diff := cmp.Diff([]string{"900 5000 200 140", "2700 15000 600 140"}, got); diff != "" {
		t.Error(diff)
	}
}

// Random days of crowded recordings: the result is the same in any order, no
// recording is lost or counted twice, and no rule is broken inside an activity.
func TestGroupingProperties(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	pick := func(n int) int { return random.IntN(n) }
	for round := range 300 {
		var all []made
		for i := range 2 + pick(7) {
			from := 8*pick(10) + i // no two start together
			m := made{
				label: fmt.Sprintf("%c%d", 'a'+pick(4), i), from: from, to: from + 1 + pick(60),
				format: []fitness.Format{fitness.FIT, fitness.TCX}[pick(2)], sport: []fitness.Sport{fitness.Running, fitness.Cycling, fitness.Other}[pick(3)],
				steady: []map[fitness.Channel]float64{moving, strap}[pick(2)],
			}
			all = append(all, m)
		}
		versions, _ := build(all)
		activities := utc.Group(versions, nil)

		random.Shuffle(len(all), func(i, j int) { all[i], all[j] = all[j], all[i] })
		again, recordings := build(append(all, all[0]))
		regrouped := utc.Group(again, nil)
		if outline(regrouped) != outline(activities) {
			t.Fatalf("round %d depends on order:\n%s\n%s", round, outline(activities), outline(regrouped))
		}
		present, counted := map[string]bool{}, map[string]bool{}
		for _, activity := range regrouped {
			devices := map[string]bool{}
			for _, member := range activity.Members {
				present[member.Key] = true
				if member.Role == fitness.Lender {
					continue
				}
				r := recordings[member.RecordingID]
				device := r.Device.ID + string(r.Format)
				if counted[member.Key] || devices[device] || r.Sport.Known() && r.Sport != activity.Sport {
					t.Fatalf("round %d breaks a rule at %s: %s", round, member.Source, outline(regrouped))
				}
				counted[member.Key], devices[device] = true, true
			}
			if totals := merge.Totals(activity, recordings); *totals.TimerS > activity.Span().Duration().Seconds() {
				t.Fatalf("round %d counts time twice: %s", round, outline(regrouped))
			}
		}
		if len(present) != len(all) {
			t.Fatalf("round %d has %d of %d recordings: %s", round, len(present), len(all), outline(regrouped))
		}
	}
}
