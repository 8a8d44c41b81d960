package ingest_test

import (
	"strings"
	"testing"
	"time"

	"github.com/musette/musette/internal/fitness"
	pack "github.com/musette/musette/internal/format/archive/archivetest"
	"github.com/musette/musette/internal/format/fit/fittest"
	"github.com/musette/musette/internal/format/gpx/gpxtest"
)

func TestEditsSurviveImportingAgain(t *testing.T) {
	f := newFixture(t)
	file := f.ride("ride.fit", 0, 10, 1)
	f.load(file)
	id := f.activities()[0].ID
	f.must(f.Rename(t.Context(), f.user.ID, id, "  Hill\nday "))
	f.must(f.SetSport(t.Context(), f.user.ID, id, fitness.Skating))

	// The twin still calls it cycling, as the first file does.
	f.load(file, twinTCX(0, 10))
	f.want("07:00 skating 600s 6000m x2 Hill day")
	f.must(f.Rename(t.Context(), f.user.ID, id, ""))
	f.want("07:00 skating 600s 6000m x2")
}

func TestCorrectingASportLetsTwinsMerge(t *testing.T) {
	f := newFixture(t)
	f.load(f.ride("ride.fit", 0, 10, 1))
	f.load(pack.File("watch.fit", fittest.Workout{Sport: fitness.Running, Start: morning.Add(time.Minute), Seconds: 540, Serial: 2, Speed: 10}.Bytes(t)))
	before := f.want("07:00 cycling 600s 6000m x1", "07:01 running 540s 5400m x1")
	f.must(f.SetSport(t.Context(), f.user.ID, before[1].ID, fitness.Cycling))
	f.want("07:00 cycling 600s 6000m x2")
	if got := f.workout(before[1].ID).ID; got != before[0].ID {
		t.Errorf("the newer id leads to %s, want the older %s", got, before[0].ID)
	}
}

func TestSeparateAndJoinTwins(t *testing.T) {
	f := newFixture(t)
	files := []pack.Entry{f.ride("ride.fit", 0, 10, 1), twinTCX(1, 9)}
	f.load(files...)
	merged := f.want("07:00 cycling 600s 6000m x2")[0]
	f.must(f.Separate(t.Context(), f.user.ID, merged.ID, merged.Members[1].RecordingID))
	f.load(files...)
	apart := f.want("07:00 cycling 600s 6000m x1", "07:01 cycling 540s 4860m x1")
	if apart[0].ID != merged.ID || apart[0].Totals.AvgPowerW != nil {
		t.Errorf("got %s with power %v; want %s without", apart[0].ID, apart[0].Totals.AvgPowerW, merged.ID)
	}
	f.must(f.Join(t.Context(), f.user.ID, apart[1].ID, apart[0].ID))
	f.want("07:00 cycling 600s 6000m x2")
}

func TestJoinHalvesOfOneWorkout(t *testing.T) {
	f := newFixture(t)
	f.load(f.ride("1.fit", 0, 10, 1), f.ride("2.fit", 15, 20, 1), f.ride("3.fit", 40, 5, 1))
	parts := f.activities()
	f.must(f.Join(t.Context(), f.user.ID, parts[2].ID, parts[1].ID))
	f.must(f.Join(t.Context(), f.user.ID, parts[2].ID, parts[0].ID))
	f.want("07:00 cycling 2100s 21000m x3")
	for _, part := range parts {
		if w := f.workout(part.ID); w.ID != parts[0].ID || *w.Totals.ElapsedS != 2700 || len(w.Laps) != 6 || len(w.Samples.Times) != 2100 {
			t.Errorf("%s leads to %s: %v s, %d laps, %d samples", part.ID, w.ID, *w.Totals.ElapsedS, len(w.Laps), len(w.Samples.Times))
		}
	}
	f.load(twinTCX(15, 20))
	f.want("07:00 cycling 2100s 21000m x4")
}

func TestCutAndJoinAgain(t *testing.T) {
	f := newFixture(t)
	f.load(f.ride("ride.fit", 0, 10, 1), twinTCX(0, 10))
	id := f.activities()[0].ID
	f.must(f.Rename(t.Context(), f.user.ID, id, "Loop"))
	f.must(f.Cut(t.Context(), f.user.ID, id, 4*time.Minute))
	// The device's distance is shared out as the samples go, which end a second early.
	halves := f.want("07:00 cycling 240s 2404m x2 Loop", "07:04 cycling 360s 3596m x2 Loop")
	second := f.workout(halves[1].ID)
	if halves[0].ID != id || len(second.Laps) != 2 || *second.Laps[0].Totals.TimerS != 60 ||
		second.Samples.Values(fitness.Distance)[0] != 0 || *second.Totals.AvgPowerW != 200 {
		t.Errorf("the second half has laps %+v and starts at %v m", second.Laps, second.Samples.Values(fitness.Distance)[0])
	}

	f.must(f.Join(t.Context(), f.user.ID, halves[1].ID, id))
	f.want("07:00 cycling 600s 6000m x2 Loop")
	if got := f.workout(halves[1].ID).ID; got != id {
		t.Errorf("the second half's id leads to %s", got)
	}
}

func TestDeleteErasesAndUploadingAgainBringsBack(t *testing.T) {
	f := newFixture(t)
	files := []pack.Entry{f.ride("ride.fit", 0, 10, 1), twinTCX(0, 10)}
	f.load(files...)
	id := f.activities()[0].ID
	f.must(f.Cut(t.Context(), f.user.ID, id, 4*time.Minute))
	f.must(f.Delete(t.Context(), f.user.ID, id))
	rest := f.want("07:04 cycling 360s 3596m x2")[0]
	if _, err := f.history.Workout(t.Context(), f.viewer(), id); !fitness.Is(err, fitness.NotFound) || len(f.workout(rest.ID).Samples.Times) == 0 {
		t.Errorf("the deleted half gives %v", err)
	}

	f.must(f.Delete(t.Context(), f.user.ID, rest.ID))
	f.want()
	if left := f.rows("recordings") + f.rows("recording_bodies") + f.rows("originals"); left != 0 {
		t.Errorf("%d rows are left", left)
	}
	if verdicts := f.load(files...); !strings.HasPrefix(verdicts[0], "imported") {
		t.Errorf("got %q", verdicts)
	}
	f.want("07:00 cycling 600s 6000m x2")
}

func TestDeletingOneLegKeepsTheRace(t *testing.T) {
	f := newFixture(t)
	race := pack.File("race.fit", fittest.Multisport(t,
		fittest.Workout{Sport: fitness.Cycling, Start: morning, Speed: 10}, fittest.Workout{Sport: fitness.Running, Speed: 4}))
	f.load(race)
	legs := f.want("07:00 cycling 600s 6000m x1", "07:10 running 600s 2400m x1")
	if linked := f.workout(legs[1].ID).Legs; len(linked) != 2 || linked[0].ID != legs[0].ID {
		t.Errorf("the legs are not linked: %+v", linked)
	}
	f.must(f.Delete(t.Context(), f.user.ID, legs[0].ID))
	if f.want("07:10 running 600s 2400m x1"); f.rows("originals") != 1 {
		t.Error("the file of the other leg is gone")
	}
	f.load(race)
	if back := f.want("07:00 cycling 600s 6000m x1", "07:10 running 600s 2400m x1"); back[1].ID != legs[1].ID {
		t.Error("the other leg changed its id")
	}
}

func TestRefusedEditsChangeNothing(t *testing.T) {
	f := newFixture(t)
	f.load(f.ride("1.fit", 0, 10, 1), f.ride("2.fit", 13*60, 10, 1))
	ctx, user, both := t.Context(), f.user.ID, f.activities()
	id := both[0].ID
	for i, c := range []struct {
		err   error
		field string
	}{
		{f.Rename(ctx, user, id, strings.Repeat("é", 201)), "name"},
		{f.SetSport(ctx, user, id, "quidditch"), "sport"},
		{f.Cut(ctx, user, id, 0), "at"},
		{f.Cut(ctx, user, id, 10*time.Minute), "at"},
		{f.Separate(ctx, user, id, both[0].Members[0].RecordingID), "recording"},
		{f.Separate(ctx, user, id, both[1].Members[0].RecordingID), "recording"},
		{f.Join(ctx, user, id, id), "other"},
		{f.Join(ctx, user, id, both[1].ID), "other"},
	} {
		if c.err == nil || fitness.AsError(c.err).Field != c.field {
			t.Errorf("case %d: got %v, want an error on %s", i, c.err, c.field)
		}
	}
	if f.rows("edits") != 0 {
		t.Error("a refused edit was saved")
	}
}

func TestADeletedStretchDoesNotComeBackThroughAnotherRecording(t *testing.T) {
	f := newFixture(t)
	f.load(f.ride("ride.fit", 0, 10, 1))
	f.must(f.Cut(t.Context(), f.user.ID, f.activities()[0].ID, 4*time.Minute))
	f.must(f.Delete(t.Context(), f.user.ID, f.activities()[1].ID))
	f.load(twinTCX(0, 10))
	f.want("07:00 cycling 240s 2404m x2")

	f.load(f.ride("1.fit", 60, 10, 1), f.ride("2.fit", 72, 10, 1), twinTCX(60, 22))
	f.must(f.Delete(t.Context(), f.user.ID, f.activities()[1].ID))
	f.want("07:00 cycling 240s 2404m x2", "08:12 cycling 600s 6000m x2")
}

func TestJoiningTwoPartsLetsTheRecordingOfBothCount(t *testing.T) {
	f := newFixture(t)
	f.load(f.ride("1.fit", 0, 10, 1), f.ride("2.fit", 20, 10, 1), twinTCX(0, 30))
	parts := f.want("07:00 cycling 600s 6000m x2", "07:20 cycling 600s 6000m x2")
	f.must(f.Join(t.Context(), f.user.ID, parts[0].ID, parts[1].ID))
	f.want("07:00 cycling 1800s 16200m x3")
}

func TestFilesThatOnlyShareAStartDoNotReplaceEachOther(t *testing.T) {
	f := newFixture(t)
	track := func(app string, seconds int) pack.Entry {
		return pack.File("track.gpx", gpxtest.Activity{Device: app, Start: morning, Seconds: seconds, SpeedMps: 3}.Bytes())
	}
	f.load(track("Watch app", 600))
	f.load(track("Cropping app", 100))
	f.want("07:00 running 600s 1800m x2")

	for _, seconds := range []int{100, 200} {
		f.load(pack.File("clockless.fit", fittest.Workout{Start: time.Date(2099, 1, 1, 0, 0, 0, 0, time.UTC), Seconds: seconds, Speed: 5}.Bytes(t)))
	}
	if all := f.activities(); len(all) != 3 || !all[2].ClockUnset {
		t.Errorf("got %+v", all)
	}
}
