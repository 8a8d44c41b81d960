package export_test

import (
	"flag"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/musette/musette/internal/format/archive"
	"github.com/musette/musette/internal/history"
)

func TestABadListRefusesTheWholeExport(t *testing.T) {
	t.Parallel()
	s := newSite(t, nil)
	before := s.state()
	for _, c := range []struct{ old, new, why string }{
		{`"version":1`, `"version":2,"files":7`, "a newer Musette made it, in format 2, and this one reads up to 1"},
		{`"version":1`, `"version":"1"`, "damaged"},
		{`musette-export`, `other`, "damaged"},
		{`"records":1`, `"records":"x"`, "damaged"},
		{`"files"`, `"filez"`, "lists no files"},
		{`{`, strings.Repeat(" ", 5<<20) + "{", "larger than 4.0 MiB"},
	} {
		all := sample()
		all[archive.BundleList], all["originals/a.fit"] = strings.Replace(all[archive.BundleList], c.old, c.new, 1), string(s.ride(1))
		s.load(all.zip(t)).all(t, "failed").say(t, c.why)
	}
	same(t, "the account", before, s.state())
}

func TestABadRecordIsNamedAndLeftOut(t *testing.T) {
	t.Parallel()
	s := newSite(t, nil)
	s.load(exportOf("vendor_accounts", sample()["data/vendor_accounts.jsonl"]).zip(t))
	before := s.state()
	for kind, cases := range map[string][][3]string{
		"settings": {
			{`"timezone"`, `"admin"`, "only settings"}, {"Europe/Paris", "../../etc/passwd", "time zone"}, {`}`, `,"user_id":2}`, `"user_id" is not one of its keys`},
			{`}`, `}{}`, "not one JSON record"},
		},
		"vendor_accounts": {
			{`"garmin"`, `"import"`, "provider"}, {`0123456789abcdef`, `x:y`, "account"}, {`}`, `,"credentials":"x"}`, `"credentials"`}, {`}`, `,"options":{"a":"b"}}`, "options"},
		},
		"recordings": {
			{`"running"`, `"flying"`, "sport"}, {`"elapsed_s":20`, `"elapsed_s":-1`, "totals"}, {`"elapsed_s":20`, `"elapsed_s":"20"`, "elapsed_s is of the wrong type"},
			{`"7"`, `"\u0000"`, "device"}, {`"start":"2026-06-01T08:00:00Z",`, ``, "start"}, {`samples/a.csv`, `../../a.csv`, "missing from the export"},
			{`samples/a.csv`, `originals/a.tcx`, "first line"}, {`"laps":[`, `"laps":[` + strings.Repeat("0,", 2<<20), "too long"},
		},
		"health": {
			{`71.5`, `7150`, "readings"}, {`,"value":71.5`, ``, "readings"}, {`"weight_kg"`, `"mood"`, "subject"}, {`"form":"readings"`, `"form":"daily"`, "value"},
			{`"end":1780300800`, `"end":1`, "readings"}, {`"garmin"`, `"=cmd"`, "source"},
		},
		"vendor_items": {{`"garmin"`, `"manual"`, "provider"}, {`"day"`, `"a:b"`, "kind"}, {`9000`, `-1`, "value"}, {`600`, `0`, "thresholds"}, {`"garmin"`, `"withings"`, "lacks the account"}},
		"edits":        {{`"cut"`, `"admin"`, "edits"}, {`"name","value":"Hills"`, `"rpe","value":"11"`, "edits"}},
		"thresholds":   {{`250`, `2500`, "value"}, {`2026-06-01`, `2027-06-01`, "day"}},
		"activity_ids": {{`abcdefghijkl`, `../x`, "id"}},
		"coach": {
			{`"profile"`, `"calendar_key"`, "never restored"}, {`"profile"`, `"push_token"`, "never restored"}, {`"Ada"`, `"A\u0000"`, "control characters"},
			{`"name":"Ada"`, `"birth_year":3`, "birth_year"}, {`"profile","record":{`, `"program","record":{"id":"g",`, "its id"},
		},
	} {
		all, path := sample(), "data/"+kind+".jsonl"
		sound, _, _ := strings.Cut(all[path], "\n")
		var lines []string
		for _, c := range cases {
			lines = append(lines, strings.Replace(sound, c[0], c[1], 1))
		}
		maps.Copy(all, exportOf(kind, strings.Join(lines, "\n")))
		got := s.load(all.zip(t))
		if len(got) != 1+len(cases) || !strings.HasPrefix(got[0], "failed") {
			t.Fatalf("%s:\n%s", kind, got)
		}
		for i, c := range cases {
			got[1+i:2+i].say(t, c[2])
		}
	}
	same(t, "the account", before, s.state())
}

func TestWhatIsMissingIsSaidAndTheRestIsRestored(t *testing.T) {
	t.Parallel()
	s, all := newSite(t, nil), sample()
	delete(all, "originals/a.tcx")
	delete(all, "data/thresholds.jsonl")
	all["data/health.jsonl"] = all["data/health.jsonl"][:len(all["data/health.jsonl"])-9]
	all[archive.BundleList] = strings.Replace(all[archive.BundleList], `coach.jsonl","records":1`, `coach.jsonl","records":4`, 1)
	s.load(all.zip(t)).say(t, "imported recordings.jsonl: 1 workout", "restored without originals/a.tcx", "failed thresholds.jsonl: it is missing",
		"imported health.jsonl: 1 record; 1 bad record was left out", "problem line 2: it is not one JSON record", "recovered coach.jsonl: 3 records")

	for samples, why := range map[string]string{
		"time;hr_bpm\n": "first line", "time,hr_bpm\n01/06/2026 08:00,140\n": "line 2 does not start with a time", "": "empty",
		"time,hr_bpm\n2026-06-01T08:00:00Z,140,5\n": "too many cells", "time,hr_bpm\n2026-06-01T08:00:00Z,NaN\n": "line 2 has a value of hr_bpm", "time,hr_bpm,hr_bpm\n": "first line",
	} {
		all := exportOf("recordings", sample()["data/recordings.jsonl"])
		all["samples/a.csv"] = samples
		s.load(all.zip(t)).all(t, "failed", "problem").say(t, why)
	}
}

func TestSamplesThatSpanMillenniaAreDerived(t *testing.T) {
	t.Parallel()
	s, all := newSite(t, nil), exportOf("recordings", strings.Replace(sample()["data/recordings.jsonl"], `"elapsed_s":20`, `"elapsed_s":31000000`, 1))
	all["samples/a.csv"] = "time,power_w,lat_deg\n0001-01-01T00:00:00Z,100,1\n2026-06-01T08:00:00Z,100,1\n2027-05-01T08:00:00Z,100,1\n9999-01-01T00:00:00Z,100,1\n"
	s.load(all.zip(t)).say(t, "imported recordings.jsonl")
	workout, err := s.History.Workout(t.Context(), s.Viewer(), s.activityAt(june(1, 8)).ID)
	if s.Must(err); len(workout.Samples.Times) < 2 {
		t.Errorf("the times are %v", workout.Samples.Times)
	}
}

func TestATimeInTheFutureDoesNotOverruleLaterCorrections(t *testing.T) {
	t.Parallel()
	s := newSite(t, nil)
	s.load(exportOf("health", strings.ReplaceAll(sample()["data/health.jsonl"], "1780000000000000", "9000000000000000")).zip(t))
	same(t, "as of", []string{fmt.Sprint(s.Now().AddDate(0, 0, 1).UnixMicro())}, s.rows("SELECT DISTINCT as_of FROM health_parts"))
}

// FuzzRestore replaces one file of an export. Whatever is accepted must derive,
// be read, and come through another export.
func FuzzRestore(f *testing.F) {
	names := slices.Sorted(maps.Keys(sample()))
	for i, name := range names {
		if strings.Contains(name, "recordings") || strings.Contains(name, "samples") || fuzzing() {
			f.Add(uint8(i), sample()[name])
		}
	}
	f.Fuzz(func(t *testing.T, which uint8, content string) {
		s, all := newSite(t, nil), sample()
		all[names[int(which)%len(names)]] = content
		if got := s.load(all.zip(t)); strings.Contains(got.String(), "server") && !strings.Contains(got.String(), "upgrade") {
			t.Fatalf("%s\n%s", got, s.Logged())
		}
		page, err := s.History.Activities(t.Context(), s.Viewer(), history.Query{Limit: 10})
		s.Must(err)
		for _, activity := range page.Activities {
			workout, err := s.History.Workout(t.Context(), s.Viewer(), activity.ID)
			s.Must(err)
			workout.Analyse()
		}
		s.did(s.History.Readiness(t.Context(), s.Viewer(), s.Today()))
		s.did(s.coach.Week(t.Context(), s.athlete(), s.Today()))
		s.did(s.coach.ProgramOn(t.Context(), s.athlete(), s.Today()))
		s.load(s.export()).all(t, "unchanged", "skipped")
	})
}

func fuzzing() bool { return flag.Lookup("test.fuzz").Value.String() != "" }
