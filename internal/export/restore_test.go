package export_test

import (
	"bytes"
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/musette/musette/internal/account"
	"github.com/musette/musette/internal/coach"
	"github.com/musette/musette/internal/fitness"
	"github.com/musette/musette/internal/ingest"
)

// sample is a small export with one record or a few of every kind.
func sample() files {
	const source = `"source":{"provider":"garmin","wear":1},"as_of_us":1780000000000000`
	all := exportOf(
		"settings", `{"name":"timezone","value":"Europe/Paris"}`+"\n"+`{"name":"units","value":"imperial"}`,
		"vendor_accounts", `{"provider":"garmin","account":"0123456789abcdef","last_sync":"2026-06-10T08:00:00Z"}`,
		"recordings", `{"provider":"file","format":"tcx","device":{"id":"7"},"start":"2026-06-01T08:00:00Z","sport":"running","totals":{"timer_s":20,"elapsed_s":20},`+
			`"laps":[{"start":"2026-06-01T08:00:00Z","totals":{"timer_s":20}}],"samples":"samples/a.csv","original":"originals/a.tcx"}`,
		"health", `{"subject":"weight_kg","date":"2026-06-01","form":"readings",`+source+`,"readings":[{"start":1780300800,"end":1780300800,"value":71.5}]}`+"\n"+
			`{"subject":"sleep","date":"2026-06-01","form":"sleep",`+source+`,"sleeps":[{"start":1780272000,"end":1780297200,"asleep_s":24000}]}`,
		"vendor_items", `{"provider":"garmin","account":"0123456789abcdef","kind":"day","id":"2026-06-02","date":"2026-06-02","digest":"7","document":{"a":1},`+
			`"health":[{"subject":"steps","date":"2026-06-02","form":"daily",`+source+`,"value":9000}],`+
			`"thresholds":[{"kind":"ftp_w","sport":"cycling","date":"2026-06-02","value":600}],"facts":[{"topic":"device","date":"2026-06-02","name":"Watch"}]}`,
		"edits", `{"recording":"file:tcx:7:1780300800","edits":[{"kind":"name","value":"Hills"},{"piece":1780300810,"kind":"cut"}]}`,
		"thresholds", `{"kind":"ftp_w","sport":"cycling","date":"2026-06-01","value":250}`,
		"excluded_weigh_ins", `{"at":"2026-06-01T08:00:00Z","values":[{"metric":"weight_kg","date":"2026-06-01","value":71.5}]}`,
		"preferred_sources", `{"kind":"sleep","source":"Garmin"}`,
		"activity_ids", `{"id":"abcdefghijkl","date":"2026-06-01","recording":"file:tcx:7:1780300800"}`+"\n"+
			`{"id":"mnopqrstuvwx","date":"2026-06-01","recording":"file:tcx:7:1780300800","piece":1780300810}`,
		"coach", `{"kind":"profile","record":{"name":"Ada"}}`+"\n"+
			`{"kind":"injury","record":{"id":"i_20260601_001","date":"2026-06-01","type":"","location":"knee","body_region":"knee","severity":"mild","status":"active","restricted_activities":["no running"]}}`+"\n"+
			`{"kind":"program","record":{"id":"g_20260601_001","name":"Base","start_date":"2026-06-01","weeks":[{"focus":"Easy"}],"capacity_anchor":[]}}`,
	)
	all["samples/a.csv"] = "time,hr_bpm,altitude_m\n2026-06-01T08:00:00Z,140,-2.5\n2026-06-01T08:00:09Z,141,\n2026-06-01T08:00:19Z,,3\n"
	all["originals/a.tcx"] = "<TrainingCenterDatabase/>"
	return all
}

func (s site) upload(content []byte, via ingest.Via, grant int64) string {
	s.T.Helper()
	s.Advance(time.Millisecond)
	entry, err := s.Ingest.Receive(s.T.Context(), s.User.ID, ingest.Upload{Name: "x", Via: via, GrantID: grant, Size: -1, Body: bytes.NewReader(content)})
	s.Must(err)
	return entry.ID
}

func starting(lines []string, kinds ...string) []string {
	return slices.DeleteFunc(slices.Clone(lines), func(line string) bool { return !slices.Contains(kinds, strings.Fields(line)[0]) })
}

func TestUndoRemovesWhatOnlyThatRestoreSupplied(t *testing.T) {
	t.Parallel()
	s := newSite(t, nil)
	s.RunJobs()
	s.load(s.ride(9))
	before, file := s.state(), sample().zip(t)

	first := s.upload(file, ingest.ViaPage, 0)
	s.await(first).all(t, "imported")
	restored := s.state()
	s.load(file).all(t, "unchanged")
	same(t, "after a second import", restored, s.state())
	second := s.lastImport()
	s.undo(first)
	same(t, "after undoing one of two", restored, s.state())

	s.Must(s.coach.EditProfile(t.Context(), s.athlete(), func(p *coach.Profile) { p.Name = "Changed since" }))
	s.undo(second)
	same(t, "after undoing both", slices.Sorted(slices.Values(append(before, `coach profile  0 {"name":"Changed since"}`))), s.state())
	same(t, "the notes for undo", []string(nil), s.rows("SELECT name FROM restored_rows"))
}

func TestAWorkoutWithADeletedPieceOutlastsTheUndoOfAnotherImport(t *testing.T) {
	t.Parallel()
	s, ctx := newSite(t, nil), t.Context()
	s.RunJobs()
	s.load(s.ride(2))
	first := s.lastImport()
	s.Must(s.Ingest.Cut(ctx, s.User.ID, s.activityAt(june(2, 8)).ID, time.Minute))
	s.Must(s.Ingest.Delete(ctx, s.User.ID, s.activityAt(june(2, 8).Add(time.Minute)).ID))
	want := s.state()

	s.load(s.export()).all(t, "unchanged")
	s.undo(first)
	same(t, "the account", want, s.state())
}

func TestAnUploadKeyRestoresOnlyWhatAFileCouldHold(t *testing.T) {
	t.Parallel()
	s := newSite(t, nil)
	s.RunJobs()
	own := []string{"setting", "account", "item", "threshold", "fact", "edit", "own", "excluded", "preference", "coach"}
	before := s.state()
	s.await(s.upload(sample().zip(t), ingest.ViaAPI, 7)).all(t, "imported", "skipped").
		say(t, "skipped coach.jsonl: an upload key cannot restore", "skipped settings.jsonl: an upload key", "imported recordings.jsonl: 1 workout", "no vendor's documents")
	same(t, "settings and coach state", starting(before, own...), starting(s.state(), own...))
	same(t, "the days", []string{"steps 9000", "weight_kg 71.5"}, s.rows("SELECT metric, value FROM metric_days"))

	s.load(sample().zip(t)).all(t, "imported", "unchanged")
	whole := s.another("whole@example.com")
	whole.load(sample().zip(t))
	compared := append(own, "day", "night", "activity", "id")
	same(t, "after the owner has imported it too", starting(whole.state(), compared...), starting(s.state(), compared...))
}

func TestTheAccountsOwnWordStands(t *testing.T) {
	t.Parallel()
	s, ctx := newSite(t, nil), t.Context()
	s.load(sample().zip(t))
	s.load(s.ride(3))
	s.Must(s.Ingest.Delete(ctx, s.User.ID, s.activityAt(june(3, 8)).ID))
	older := s.export()

	s.did(s.Accounts.SaveSettings(ctx, s.User, account.Settings{Timezone: "Asia/Tokyo", Units: account.Metric}))
	s.Must(s.Ingest.SetThreshold(ctx, s.User.ID, fitness.Threshold{Kind: fitness.ThresholdPower, Day: fitness.DateOf(june(1, 0)), Value: 300}))
	s.Must(s.Ingest.Prefer(ctx, s.User.ID, fitness.KindSleep, ""))
	s.Must(s.Ingest.Join(ctx, s.User.ID, "abcdefghijkl", "mnopqrstuvwx"))
	s.Must(s.coach.EditProfile(ctx, s.athlete(), func(p *coach.Profile) { p.Name = "Newer" }))
	s.load(s.ride(3))
	newer := s.state()

	s.load(older).all(t, "unchanged", "skipped").say(t, "in place of 2 (timezone, units)", "in place of 1 (ftp_w cycling 2026-06-01)",
		"in place of 1 (sleep)", "edits-0001.jsonl: this account keeps its own in place of 2", "in place of 1 (profile)")
	same(t, "the account", newer, s.state())
}

func TestNoApprovalTravels(t *testing.T) {
	t.Parallel()
	s, ctx := newSite(t, nil), t.Context()
	s.load(sample().zip(t))
	safety, err := s.coach.Safety(ctx, s.athlete())
	s.Must(err)
	want := safety
	safety.DangerACWR, safety.BlockOverload, want.BlockOverload = 2, true, true
	s.did(s.coach.SetSafety(ctx, s.athlete(), safety))
	server := coach.Server(s.User)
	out, err := s.coach.SavePlan(ctx, server, []byte(`{"days":{"2026-06-16":{"planned":{"type":"run","purpose":"Test","duration_mins":30}}}}`),
		coach.Override{Asked: true, Plea: coach.Plea{Statement: "I want to", Rationale: "It is short"}})
	s.Must(err)
	s.did(s.coach.Approve(ctx, s.athlete(), out.Approval.ID))
	conflicts := func(at site) int {
		planned, err := at.coach.InConflict(ctx, at.athlete())
		at.Must(err)
		return len(planned)
	}

	file := unzip(t, s.export())
	const path = "data/coach-0001.jsonl"
	if text := file[path]; conflicts(s) != 0 || strings.Contains(text, "waivers") || strings.Contains(text, out.Approval.ID) || strings.Contains(text, `"danger_acwr":2`) {
		t.Fatalf("%d sessions are in conflict, and the export has:\n%s", conflicts(s), text)
	}
	// The records as they are stored, the approval among them.
	file[path] = ""
	for _, row := range s.rows("SELECT kind, body FROM coach_records WHERE user_id = ME") {
		kind, body, _ := strings.Cut(row, " ")
		file[path] += `{"kind":"` + kind + `","record":` + body + "}\n"
	}
	forged := s.another("forged@example.com")
	forged.load(file.zip(t)).say(t, "a record of its kind is never restored")
	got, err := forged.coach.Safety(ctx, forged.athlete())
	if approvals, _ := forged.coach.Approvals(ctx, forged.athlete()); err != nil || got != want || conflicts(forged) != 1 || len(approvals) > 0 {
		t.Errorf("%+v, %d conflicts, %d approvals: %v", got, conflicts(forged), len(approvals), err)
	}
}

func TestAnUnpackedExportIsRestoredWithWhatLiesBesideIt(t *testing.T) {
	t.Parallel()
	s, folder := newSite(t, nil), t.TempDir()
	all := sample()
	all["mine/ride.fit"], all["originals/stray.fit"] = string(s.ride(9)), string(s.ride(10))
	for name, content := range all {
		path := filepath.Join(folder, "export", name)
		s.Must(os.MkdirAll(filepath.Dir(path), 0o700))
		if strings.HasPrefix(name, "data/") || strings.HasPrefix(name, "samples/") {
			content = "\uFEFF" + strings.ReplaceAll(content, "\n", "\r\n")
		}
		s.Must(os.WriteFile(path, []byte(content), 0o600))
	}
	s.loadPath(folder).all(t, "imported").say(t, "ride.fit", "coach.jsonl")
	zipped := s.another("zipped@example.com")
	zipped.load(all.zip(t))
	kinds := []string{"recording", "original", "part", "activity", "coach"}
	if same(t, "the history", starting(zipped.state(), kinds...), starting(s.state(), kinds...)); len(starting(s.state(), "activity")) != 3 {
		t.Errorf("the activities are %v", starting(s.state(), "activity"))
	}
}

// The second try starts from what the first had saved when it was stopped before a file.
func TestARestoreThatWasStoppedGoesOn(t *testing.T) {
	t.Parallel()
	s := newSite(t, nil)
	s.load(sample().zip(t))
	want := s.state()

	stopped := s.another("stopped@example.com")
	id := stopped.upload(sample().zip(t), ingest.ViaPage, 0)
	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	// The coach's records are the last file, and the hook runs inside their transaction.
	s.coach.OnChange(func(*coach.Tx) error {
		stop()
		return context.Canceled
	})
	s.Must(s.Queue.Run(ctx))
	if got := stopped.state(); len(starting(got, "coach")) > 0 || len(starting(got, "item")) == 0 {
		t.Fatalf("it was stopped at %v", got)
	}

	next := wire(stopped.Replica(s.Options))
	next.Advance(time.Hour)
	next.Must(next.Ingest.Recover(t.Context()))
	next.RunJobs()
	if got := next.await(id).all(t, "imported", "unchanged"); len(got) != 11 {
		t.Errorf("the verdicts are:\n%s", got)
	}
	same(t, "the account", want, next.state())
	next.undo(id)
	same(t, "after undo", []string{"setting UTC metric"}, next.state())
}
