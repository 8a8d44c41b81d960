package ingest_test

import (
	"bytes"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/klauspost/compress/zstd"
	"golang.org/x/sync/errgroup"

	"github.com/musette/musette/internal/account"
	"github.com/musette/musette/internal/account/accounttest"
	"github.com/musette/musette/internal/corpustest"
	"github.com/musette/musette/internal/fitness"
	"github.com/musette/musette/internal/format/apple/appletest"
	pack "github.com/musette/musette/internal/format/archive/archivetest"
	"github.com/musette/musette/internal/format/fit/fittest"
	"github.com/musette/musette/internal/format/gpx/gpxtest"
	"github.com/musette/musette/internal/format/tcx/tcxtest"
	"github.com/musette/musette/internal/ingest"
)

func twinTCX(minute, minutes int) pack.Entry {
	return pack.File("twin.tcx", tcxtest.Activity{
		Sport: "Biking", Start: morning.Add(time.Duration(minute) * time.Minute), Seconds: 60 * minutes, SpeedMps: 9, Power: 200, Device: "Phone",
	}.Bytes())
}

func TestEachFileGetsItsVerdictAndTheRestIsImported(t *testing.T) {
	f := newFixture(t, func(l *ingest.Limits) { l.FileBytes = 100 << 10 })
	whole := f.ride("", 60, 10, 1).Content
	got := f.load(
		pack.File("photo.jpg", []byte("\xff\xd8\xff\xe0 JFIF")),
		pack.File("misnamed.txt", f.ride("", 0, 10, 1).Content),
		pack.File("empty.fit", nil),
		pack.File("huge.tcx", tcxtest.Activity{Seconds: 3000, HeartRate: 120}.Bytes()),
		pack.File("all.zip", pack.ZIP(t,
			pack.File("course.fit", fittest.Course(t)), pack.File("login.gpx", []byte("<html>Sign in</html>")),
			pack.File("photo.jpg", []byte("\xff\xd8")), pack.File("again.fit.gz", pack.Gzip(t, f.ride("", 0, 10, 1).Content)),
			pack.File("cut.fit", whole[:len(whole)/2]),
		)),
	)
	if diff := cmp.Diff([]string{
		"failed photo.jpg: it is not a FIT, TCX or GPX file, nor an export that Musette reads",
		"imported misnamed.txt: 1 workout",
		"failed empty.fit: it is empty; export or download it again",
		"failed huge.tcx: it is larger than 100 KiB, the most that one file of this kind may be",
		"skipped all.zip/course.fit: it is a course, not a recorded workout",
		"failed all.zip/login.gpx: its content is not GPX, despite its name; export or download it again",
		"skipped all.zip/photo.jpg: it holds nothing that Musette reads",
		"unchanged all.zip/again.fit.gz: it is already in the history",
		"recovered all.zip/cut.fit: 1 workout rebuilt from a damaged or unfinished file; a part may be missing",
	}, got); diff != "" {
		t.Error(diff)
	}
	if activities := f.activities(); len(activities) != 2 || !activities[1].Recovered || f.rows("originals") != 2 {
		t.Fatalf("%d activities from %d kept files", len(activities), f.rows("originals"))
	}

	// The whole file replaces its damaged copy, under the same id.
	id := f.activities()[1].ID
	f.load(pack.File("whole.fit", whole))
	if after := f.want("07:00 cycling 600s 6000m x1", "08:00 cycling 600s 6000m x1")[1]; after.ID != id || after.Recovered {
		t.Errorf("got %s, recovered %t; want %s", after.ID, after.Recovered, id)
	}
}

func TestTheFileIsKeptAsItCame(t *testing.T) {
	f := newFixture(t)
	file := f.ride("ride.fit", 0, 10, 1)
	f.load(file)
	var kept []byte
	f.must(f.db.Pool().QueryRow("SELECT content FROM originals").Scan(&kept))
	if unpacked, err := zstd.DecodeTo(nil, kept); err != nil || !bytes.Equal(unpacked, file.Content) {
		t.Errorf("the kept file differs: %v", err)
	}
}

func TestTwinsMergeAndKeepTheirID(t *testing.T) {
	f := newFixture(t)
	f.load(twinTCX(0, 10))
	id := f.want("07:00 cycling 600s 5400m x1")[0].ID
	f.load(f.ride("ride.fit", 0, 10, 1))
	merged := f.want("07:00 cycling 600s 6000m x2")[0]
	if merged.ID != id || *merged.Totals.AvgPowerW != 200 || *merged.Totals.AvgHRBpm != 140 {
		t.Errorf("got %s at %v W and %v bpm; want %s", merged.ID, *merged.Totals.AvgPowerW, *merged.Totals.AvgHRBpm, id)
	}
	sources := f.workout(id).ChannelSources
	if got := fmt.Sprint(sources[fitness.Power], sources[fitness.HeartRate]); got != "[Phone (TCX)] [Garmin Edge 530 (FIT)]" {
		t.Errorf("sources: %s", got)
	}
}

func TestTwoAthletesWithOneFileShareNothing(t *testing.T) {
	f := newFixture(t)
	other := *f
	other.user = accounttest.User(t, f.accounts, "other@example.com")
	file := f.ride("ride.fit", 0, 10, 1)
	f.load(file)
	if got := other.load(file); !strings.HasPrefix(got[0], "imported") {
		t.Errorf("the verdict tells of another user's file: %q", got)
	}
	f.must(f.Delete(t.Context(), f.user.ID, f.activities()[0].ID))
	if kept := other.want("07:00 cycling 600s 6000m x1")[0]; len(other.workout(kept.ID).Samples.Times) == 0 || f.rows("originals") != 1 {
		t.Error("deleting reached the other user's data")
	}
}

func TestRemovingAUserLeavesNoRow(t *testing.T) {
	f := newFixture(t)
	f.load(f.ride("a.fit", 0, 10, 1), f.ride("b.fit", 20, 10, 1))
	both := f.activities()
	f.must(f.Join(t.Context(), f.user.ID, both[0].ID, both[1].ID))
	f.load(export(1, steps(appletest.Watch, 100, 8, 9), appletest.Sleep(appletest.Watch, "AsleepCore", at(0), at(6))))
	f.must(f.SetThreshold(t.Context(), f.user.ID, ftpFrom(0, 250)))
	f.must(f.db.Prefer(t.Context(), f.user.ID, fitness.KindSleep, "Pillow"))
	_, err := f.upload(f.ride("waiting.fit", 60, 10, 1))
	f.must(err)
	tables := strings.Fields(`imports import_chunks import_files originals recordings recording_bodies recording_origins
		edits derive_states activities activity_sources activity_aliases activity_digests thresholds
		health_parts health_origins source_preferences dirty_days metric_days nights health_coverage`)
	if i := slices.IndexFunc(tables, func(table string) bool { return f.rows(table) == 0 }); i >= 0 {
		t.Fatalf("%s is empty beforehand", tables[i])
	}
	accounttest.Delete(t, f.accounts, f.user.ID)
	if i := slices.IndexFunc(tables, func(table string) bool { return f.rows(table) > 0 }); i >= 0 {
		t.Errorf("%s still has rows", tables[i])
	}
}

func TestDaysFollowTheTimeZone(t *testing.T) {
	f := newFixture(t)
	knowsItsZone := fittest.Workout{Start: morning.Add(3 * time.Hour), Speed: 10, OffsetS: new(9 * 3600)}
	f.load(f.ride("ride.fit", 0, 10, 1), pack.File("abroad.fit", knowsItsZone.Bytes(t)))
	id := f.want("07:00 cycling 600s 6000m x1", "19:00 cycling 600s 6000m x1")[0].ID

	_, err := f.accounts.SaveSettings(t.Context(), f.user, account.Settings{Timezone: "America/Los_Angeles", Units: account.Metric})
	f.must(err)
	f.must(f.Recover(t.Context()))
	if moved := f.want("23:00 cycling 600s 6000m x1", "19:00 cycling 600s 6000m x1")[0]; moved.ID != id || moved.Day().String() != "2025-03-03" {
		t.Errorf("got %s on %s", moved.ID, moved.Day())
	}
}

func TestStravaExport(t *testing.T) {
	f := newFixture(t)
	ride := f.ride("", 0, 10, 1).Content
	list := `Activity ID,Activity Date,Activity Name,Activity Type,Activity Description,Elapsed Time,Distance,Filename,Elapsed Time,Moving Time,Distance
1,"Mar 4, 2025, 7:00:00 AM",<b>Café</b> ride,Ride,"Two
lines",600,6.00,activities/77.fit.gz,600,600,6000
2,"Mar 5, 2025, 9:00:00 AM",By hand,Run,,1800,5.00,,1800,1800,5000
3,"Mar 6, 2025, 10:00:00 AM",No points,Run,,1200,4.00,activities/78.gpx,1200,1200,4000
4,soon,Bad date,Run,,60,1.00,,60,60,1000
`
	export := pack.File("export.zip", pack.ZIP(t,
		pack.File("x/activities/77.fit.gz", pack.Gzip(t, ride)), pack.File("x/activities/78.gpx", gpxtest.Activity{Route: true}.Bytes()),
		pack.File("x/activities.csv", []byte(list)),
	))
	verdicts := f.load(export)
	if !slices.ContainsFunc(verdicts, func(v string) bool { return strings.HasSuffix(v, "1 bad record was left out") }) {
		t.Errorf("the bad row is not reported: %q", verdicts)
	}
	history := []string{"07:00 cycling 600s 6000m x1 <b>Café</b> ride", "09:00 running 1800s 5000m x1 By hand", "10:00 running 1200s 4000m x1 No points"}
	if notes := f.want(history...)[0].Notes; notes != "Two\nlines" {
		t.Errorf("notes: %q", notes)
	}
	// Neither the bare file nor the export again takes a name away or adds a row.
	f.load(pack.File("ride.fit", ride), export)
	f.want(history...)
}

func TestReplicasImportTogether(t *testing.T) {
	f := newFixture(t)
	var replicas errgroup.Group
	for i := range 3 {
		replica, dir := f.replica(), t.TempDir()
		for day := range 4 {
			f.must(os.WriteFile(fmt.Sprintf("%s/%d.fit", dir, day), f.ride("", 60*day, 2, uint32(1+i%2)).Content, 0o600))
		}
		replicas.Go(func() error { return replica.ImportPaths(t.Context(), f.user.ID, []string{dir}, "", nil) })
	}
	f.must(replicas.Wait())
	f.want("07:00 cycling 120s 1200m x2", "08:00 cycling 120s 1200m x2", "09:00 cycling 120s 1200m x2", "10:00 cycling 120s 1200m x2")
}

func TestRealArchives(t *testing.T) {
	files := corpustest.Files(t, "archive/")
	f := newFixture(t)
	for i, file := range files {
		f.user = accounttest.User(t, f.accounts, fmt.Sprintf("athlete%d@example.com", i))
		f.must(f.ImportPaths(t.Context(), f.user.ID, []string{file.Path}, "", nil))
		got, want := f.activities(), file.Activities[0]
		if len(got) != 1 || !got[0].Start.Equal(want.Start) || fitness.Round(*got[0].Totals.DistanceM-want.DistanceM, 0) != 0 {
			t.Errorf("%s: got %+v, want %+v", file.Name, got, want)
		} else if strings.Contains(file.Name, "strava") && got[0].Name == "" {
			t.Errorf("%s: the name is lost", file.Name)
		}
	}
}
