package coach_test

import (
	"strings"
	"testing"

	"github.com/musette/musette/internal/coach"
	"github.com/musette/musette/internal/coach/coachtest"
	"github.com/musette/musette/internal/fitness"
)

// anHourAtFive has a load of 100 for a threshold pace of 5:00.
const anHourAtFive = `{"type":"run","purpose":"x","structure":[{"phase":"interval","duration_mins":60,"pace_sec_per_km":[299.9,300.1]}]}`

func (c coached) block(setting string) {
	c.T.Helper()
	c.gives("update_methodology", `{"section":"safety_constraints","data":{"`+setting+`":true}}`, "status", `"saved"`)
}

// offers compares the sessions that the calendar and the workout files have.
func (c coached) offers(names ...string) {
	c.T.Helper()
	path, err := c.Coach.RenewCalendar(c.T.Context(), c.Athlete())
	c.Must(err)
	feed, err := c.Coach.Calendar(c.T.Context(), strings.TrimPrefix(path, coach.CalendarPath))
	c.Must(err)
	files, err := c.Coach.WorkoutFiles(c.T.Context(), c.Athlete(), c.Today(), fitness.LastDate)
	c.Must(err)
	var got []string
	for _, file := range files {
		got = append(got, file.Title)
	}
	if events := strings.Count(string(feed), "BEGIN:VEVENT"); events != len(names) || strings.Join(got, ",") != strings.Join(names, ",") {
		c.T.Errorf("%d events and the files %q, want %q", events, got, names)
	}
}

func TestThresholdsCannotBeMovedUnderABlock(t *testing.T) {
	c := runner(t)
	c.gives("set_threshold_pace", `{"pace":"5:00"}`, "status", `"saved"`)
	c.block("block_overload")
	proposal := c.Call("propose_coaching_action", `{"action_type":"a","proposal":"b","rationale":"c","proposed_change":{"athlete":{"section":"personal","data":{"max_hr":230}}}}`)
	for _, call := range []struct{ tool, arguments, line string }{
		{"set_threshold_pace", `{"pace":"3:00"}`, "pace will be 3:00 per km"},
		{"set_ftp", `{"ftp_watts":600}`, "600 W"},
		{"update_athlete", `{"section":"personal","data":{"weight_kg":71,"threshold_hr":90}}`, "90 bpm"},
		{"approve_proposal", `{"proposal_id":"` + proposal.Object["id"].(string) + `"}`, "230 bpm"},
	} {
		request := c.asks(call.tool, call.arguments)
		if !strings.Contains(request.Lines[0], call.line) {
			t.Errorf("%s is shown as %q", call.arguments, request.Lines)
		}
		_, err := c.Coach.Decline(t.Context(), c.Athlete(), request.ID)
		c.Must(err)
	}
	c.gives("get_athlete", `{}`, "personal", `{"threshold_pace_sec_per_km":300,"weight_kg":71}`)
	c.refuses(savePlan, planOf("16", anHourAtFive)+plainly, "load_gate")

	c.gives("set_threshold_pace", `{"pace":"3:00"}`, "status", `"approval_required"`, "zones_2_to_5_start_at_per_km", `null`)
	c.Approve()
	c.gives(savePlan, planOf("16", anHourAtFive)+plainly, "status", `"saved"`)
	c.Must(c.Coach.SetFigures(t.Context(), c.Athlete(), coach.Figures{FTP: new(250.0)}))
	c.gives("get_athlete", `{}`, "personal.ftp", `250`, "personal.threshold_pace_sec_per_km", `180`)
}

func TestTheFeedAndFilesKeepToTheAthletesBlocks(t *testing.T) {
	c := runner(t)
	c.Call("set_threshold_pace", `{"pace":"5:00"}`)
	c.Call(savePlan, planOf("16", anHourAtFive, "26", sessionOf("walk", 20))+plainly)
	c.offers("Run", "Walk")
	c.block("block_overload")
	c.offers("Walk")
	c.asks("push_plan_to_garmin", `{"confirm_token":""`+overriding)
	c.Approve()
	c.offers("Run", "Walk")

	c.Call(savePlan, planOf("16", `[`+sessionOf("tempo_run", 10)+`,`+sessionOf("yoga", 10)+`]`)+plainly)
	c.Slept(8, 8, 8, 8, 5, 5, 5)
	c.offers("Tempo run", "Yoga", "Walk")
	c.block("block_poor_sleep")
	c.offers("Yoga", "Walk")
}

func TestTheSleepBlockIsNotPassedByALabel(t *testing.T) {
	c := newCoached(t)
	c.Slept(8, 8, 8, 8, 5, 5, 5)
	c.block("block_poor_sleep")
	for _, keys := range []string{
		`"type":"vo2_run","intensity":"discretion","duration_mins":40`,
		`"type":"easy_run","duration_mins":40,"description":"10 x 400 m all out"`,
		`"type":"run","structure":[{"phase":"interval","duration_mins":40,"pace_sec_per_km":180}]`,
		`"type":"brick","legs":[{"type":"walk","duration_mins":5},{"type":"ride","structure":[{"phase":"recovery","duration_mins":40,"power_watts":400}]}]`,
	} {
		c.refuses(savePlan, planOf("15", `{"purpose":"x",`+keys+`}`)+plainly, "sleep_gate")
	}
	c.gives(savePlan, planOf("15", `{"purpose":"x","type":"easy_run","duration_mins":20,"description":"No intervals today"}`)+plainly, "status", `"saved"`)
}

func TestACategoryCannotHideWhatTheLibraryKnows(t *testing.T) {
	c := newCoached(t)
	c.Call("add_exercise", `{"name":"Finisher","category":"plyo","primary_muscles":["quads"]}`)
	c.Injure("left shin and right wrist")
	for _, exercise := range []string{`"name":"Finisher","category":"core"`, `"name":"Dumbbell curl","category":"leg"`} {
		c.refuses(savePlan, planOf("16", `{"type":"gym","purpose":"x","exercises":[{`+exercise+`,"reps":5}]}`)+plainly, "injury_gate", "goes against")
	}
}

func TestWithdrawalGoesByTheCategoryThatWasPushed(t *testing.T) {
	t.Parallel()
	w := coachtest.NewWorld(t, coachtest.Options{})
	c := coached{w.Ready()}
	w.ConnectGarmin()
	file := func(name, category string) {
		c.Call("add_exercise", `{"name":"`+name+`","category":"`+category+`","primary_muscles":["abs"]}`)
	}
	gym := func(name string) string {
		return `{"type":"gym","name":"` + name + `","purpose":"x","exercises":[{"name":"` + name + `","reps":5}]}`
	}
	file("Stir the pot", "plank")
	file("Core finisher", "plyo")
	c.Call(savePlan, planOf("16", gym("Stir the pot"), "17", gym("Core finisher"))+plainly)
	c.Push()
	file("Core finisher", "plank")
	c.Injure("left shin")
	c.Tend()
	left, err := c.Coach.AtGarmin(t.Context(), c.Athlete())
	if c.Must(err); len(left) != 1 || left[0].Name() != "Stir the pot" || !left[0].Scheduled() {
		t.Errorf("Garmin has %+v", left)
	}
}
