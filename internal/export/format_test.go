package export_test

import (
	"encoding/csv"
	"errors"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/musette/musette/internal/coach"
	"github.com/musette/musette/internal/export"
	"github.com/musette/musette/internal/fitness"
	"github.com/musette/musette/internal/ingest"
	"github.com/musette/musette/internal/store"
)

// fates says of each table with a user's rows why an export has it or not.
var fates = map[string]string{
	"exported": `recordings recording_bodies originals health_parts vendor_items vendor_thresholds vendor_facts
		edits thresholds excluded_readings source_preferences coach_records activity_aliases`,
	"exported in part":   "users connections sync_tasks activities",
	"made by the import": "recording_origins health_origins restored_rows imports import_chunks import_files",
	"derived":            "derive_states dirty_days activity_sources activity_digests activity_summaries derived_thresholds metric_days nights health_coverage",
	"a way in, or an approval": `links sign_ins known_networks counters grants identities identity_claims issuer_grants sign_in_trips connection_attempts
		downloads coach_snapshots oauth_codes oauth_devices oauth_access_tokens oauth_refresh_tokens`,
	"this server's log": "usage_days calls account_events admin_actions",
}

func TestEveryTableOfAUserIsExportedOrLeftOutOnPurpose(t *testing.T) {
	t.Parallel()
	s := newSite(t, nil)
	query := `SELECT DISTINCT m.name FROM sqlite_master m, pragma_table_info(m.name) c
		WHERE m.type = 'table' AND (c.name IN ('user_id', 'grant_id') OR m.name = 'users'
		OR EXISTS (SELECT 1 FROM pragma_foreign_key_list(m.name) WHERE "table" = 'users'))`
	if s.DB.Dialect() == store.PostgreSQL {
		query = `SELECT table_name::text FROM information_schema.columns WHERE table_schema = current_schema()
			AND (column_name IN ('user_id', 'grant_id') OR table_name = 'users')
			UNION SELECT conrelid::regclass::text FROM pg_constraint WHERE confrelid = 'users'::regclass`
	}
	var decided []string
	for _, tables := range fates {
		decided = append(decided, strings.Fields(tables)...)
	}
	slices.Sort(decided)
	same(t, "export each new table and compare it in site.state, or give the reason in fates", decided, s.rows(query))
}

func TestEveryKindOfCoachRecordIsExportedOrLeftOutOnPurpose(t *testing.T) {
	t.Parallel()
	leftOut := []string{"approval", "brief", "counter", "forecast", "garmin_task", "push_token", "pushed", store.CalendarKeyKind}
	declared := regexp.MustCompile(`(?m)^[^/\n]*(?:(?:Table|One)\[[^=\n]+\] += |tx\.put\()(?:"(\w+)"|store\.CalendarKeyKind)`)
	sources, _ := filepath.Glob("../coach/*.go")
	var kinds []string
	for _, path := range slices.DeleteFunc(sources, func(path string) bool { return strings.HasSuffix(path, "_test.go") }) {
		source, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		for _, match := range declared.FindAllStringSubmatch(string(source), -1) {
			if kinds = append(kinds, match[1]); match[1] == "" {
				kinds[len(kinds)-1] = store.CalendarKeyKind
			}
		}
	}
	same(t, "the kinds", slices.Sorted(slices.Values(append(leftOut, coach.CarriedKinds()...))), slices.Compact(slices.Sorted(slices.Values(kinds))))
}

// A fixture is never made again: it stands for the exports that people have kept.
func TestExportsOfEveryVersionAreRestored(t *testing.T) {
	t.Parallel()
	counts := map[string]map[string]int{
		"v1.zip": {
			"account": 4, "activity": 13, "coach": 22, "edit": 11, "excluded": 1, "fact": 13, "item": 85, "night": 4,
			"original": 12, "own": 1, "part": 134, "preference": 1, "recording": 19, "setting": 1, "threshold": 19,
		},
	}
	if len(counts) != export.Version {
		t.Fatal("keep an export of the new version: go test ./internal/export -run MovesWhole -keep")
	}
	for name, want := range counts {
		s := newSite(t, nil).another("later@example.com")
		s.loadPath("testdata/"+name).all(t, "imported")
		got := map[string]int{}
		for _, line := range s.state() {
			if kind := strings.Fields(line)[0]; !slices.Contains([]string{"day", "coverage", "id"}, kind) {
				got[kind]++
			}
		}
		same(t, name, want, got)
		a := s.activityAt(june(1, 8))
		workout, err := s.History.Workout(t.Context(), s.Viewer(), a.ID)
		if hr := workout.Samples.Values(fitness.HeartRate); err != nil || a.Name != "Über den Berg" || *a.Totals.DistanceM != 1080 || len(hr) != 120 || hr[119] != 140 {
			t.Errorf("%s gives %+v: %v", name, a, err)
		}
	}
}

func table(t *testing.T, content string) (rows []map[string]string) {
	t.Helper()
	lines, err := csv.NewReader(strings.NewReader(strings.TrimPrefix(content, "\uFEFF"))).ReadAll()
	if err != nil || len(lines) == 0 {
		t.Fatalf("%d lines: %v", len(lines), err)
	}
	for _, line := range lines[1:] {
		row := map[string]string{}
		for i, column := range lines[0] {
			row[column] = line[i]
		}
		rows = append(rows, row)
	}
	return rows
}

func TestTheFilesAreOfUseWithoutMusette(t *testing.T) {
	t.Parallel()
	s := newSite(t, nil)
	s.addFiles()
	all := unzip(t, s.export())
	for name, lines := range map[string][]string{
		"tables/sleep.csv":         {"\n2026-06-07,night,2026-06-07T00:00:00+02:00,2026-06-07T06:00:00+02:00,360,120,240,"},
		"tables/daily_metrics.csv": {"\n2026-06-07,steps,812,Apple Watch (Apple Health)\n", "\n2026-06-08,steps,4321,", "\n2026-06-07,weight_kg,71.3,"},
		"tables/measurements.csv":  {",weight_kg,71.3,Scale (Apple Health),false\n", ",weight_kg,91.4,Scale (Apple Health),true\n"},
		"tables/activities.csv":    {`,"'=HYPERLINK(""http://example.com"",""x"")",`, ",the correction;' +1,"},
	} {
		for _, line := range lines {
			if !strings.Contains(all[name], line) {
				t.Errorf("%s lacks %q:\n%s", name, line, all[name])
			}
		}
	}
	ride := table(t, all["tables/activities.csv"])[0]
	same(t, "the first activity", []string{"2026-06-01T10:00:00+02:00", "Über den Berg", "1080", ""}, []string{ride["start"], ride["name"], ride["distance_m"], ride["avg_power_w"]})
	if samples := table(t, all[ride["samples"]]); len(samples) != 120 || samples[1]["time"] != "2026-06-01T08:00:01Z" || samples[1]["hr_bpm"] != "140" || samples[1]["lat_deg"] == "" {
		t.Errorf("its samples start with %v", samples[:2])
	}
	var originals []string
	for name, content := range all {
		if strings.HasPrefix(name, "originals/2026-06-01T080000Z_cycling_") && strings.HasSuffix(name, ".fit") {
			originals = append(originals, content)
		}
		if strings.Contains(name, "2026-06-03") {
			t.Errorf("%s is of a deleted activity", name)
		}
	}
	same(t, "its original", []string{string(s.ride(1))}, originals)
}

func TestNoCellIsAFormula(t *testing.T) {
	t.Parallel()
	s := newSite(t, nil)
	names := []string{"=1+1", "+1", "-1", "@SUM(A1)", "＝1", "a;=1", `a;"=1`, "a\n=1"}
	for i, name := range names {
		s.did(s.Ingest.AddSession(t.Context(), s.User.ID, ingest.Session{Start: june(1+i, 8), Sport: fitness.Yoga, Duration: time.Minute, Name: name, Notes: name}))
	}
	var got []string
	for _, row := range table(t, unzip(t, s.export())["tables/activities.csv"]) {
		got = append(got, row["notes"])
	}
	same(t, "the notes", []string{"'=1+1", "'+1", "'-1", "'@SUM(A1)", "'＝1", "a;'=1", `a;'"=1`, "a\n'=1"}, got)
}

func TestAnExportHasOnlyItsUsersData(t *testing.T) {
	t.Parallel()
	s := newSite(t, nil)
	empty := s.another("empty@example.com")
	before := unzip(t, empty.export())
	s.load(sample().zip(t))
	same(t, "the other user's export", before, unzip(t, empty.export()))
	empty.load(before.zip(t)).all(t, "unchanged")
}

// fullDisk takes some bytes and then fails.
type fullDisk struct {
	strings.Builder
	room int
}

func (d *fullDisk) Write(p []byte) (int, error) {
	if d.Len()+len(p) > d.room {
		return 0, io.ErrShortWrite
	}
	return d.Builder.Write(p)
}

func TestAnExportThatBrokeOffIsNotImported(t *testing.T) {
	t.Parallel()
	s := newSite(t, nil)
	s.load(s.ride(1))
	disk := &fullDisk{room: len(s.export()) - 1}
	if err := s.exports.Write(t.Context(), s.User, disk); !errors.Is(err, io.ErrShortWrite) || disk.Len() == 0 {
		t.Fatalf("wrote %d bytes: %v", disk.Len(), err)
	}
	s.another("other@example.com").load([]byte(disk.String())).all(t, "failed").say(t, "cut off")
}
