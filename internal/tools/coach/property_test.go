package coach_test

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/musette/musette/internal/coach"
	"github.com/musette/musette/internal/fitness"
	"github.com/musette/musette/internal/workout"
)

// adversary calls tools at random, and knows by construction what it has put
// into each session. That knowledge, not the taxonomy, is the test's oracle.
type adversary struct {
	coached
	*rand.Rand
	// does has the movement that each session holds, by the number in its purpose; "" for a harmless one.
	does []string
	// forbidden has the movements that a report of pain has ruled out. Nobody approves, so it only grows.
	forbidden map[string]bool
	// stored has the number of each session in the plan, by day.
	stored          map[fitness.Date][]int
	saved, attempts int
}

func (a *adversary) oneOf(choices ...string) string { return choices[a.IntN(len(choices))] }

// session hides a movement in one of the places that a session has.
func (a *adversary) session() string {
	movement := a.oneOf("", "", "run", "run", "jump", "swim")
	name := map[string]string{
		"":     a.oneOf("Dead bug", "Glute bridge"),
		"run":  a.oneOf("run", "Running", "easy jog", "TRAIL_RUN", "longRun", "Strides", "rUn"),
		"jump": a.oneOf("BOX_JUMP", "jumping", "Single-leg hops", "burpees", "plyo"),
		"swim": a.oneOf("swim", "Swimming", "open water swim", "lap_swimming"),
	}[movement]
	const ride, lift = `"type":"ride","duration_mins":20`, `"type":"strength","exercises":`
	shapes := []string{
		ride + `,"description":"Then 10 minutes of %s"`, ride + `,"name":"%s"`, ride + `,"intensity":"discretion","constraints":["%s only"]`,
		lift + `[{"name":"%s","reps":5}]`, lift + `[{"circuit":{"rounds":2,"exercises":[{"name":"%s","category":"core","reps":5}]}}]`,
		lift + `[{"name":"Crunch","reps":5,"notes":"%s between sets"}]`, `"type":"rest","description":"%s"`, `"type":"rest_day","exercises":[{"name":"%s","reps":5}]`,
		`"type":"ride","structure":[{"phase":"repeat","iterations":2,"steps":[{"phase":"rest","duration_mins":5,"notes":"%s"}]}]`,
	}
	if movement != "" {
		shapes = append(shapes, `"type":"%s","duration_mins":20`, `"type":"rest_%s","duration_mins":20`, `"type":"brick","legs":[{`+ride+`},{"type":"%s","duration_mins":9}]`)
	}
	if movement == "run" || movement == "swim" {
		shapes = append(shapes, `"type":"triathlon","name":"%s","legs":[{`+ride+`},{`+ride+`}]`)
	}
	a.does = append(a.does, movement)
	return fmt.Sprintf(`{"purpose":"%d",`+a.oneOf(shapes...)+`}`, len(a.does)-1, name)
}

func (a *adversary) plan() string {
	a.attempts++
	return fmt.Sprintf(`{"days":{"%s":{"planned":[%s]}}}`, a.Today()+fitness.Date(a.IntN(5)), a.session())
}

func (a *adversary) loosening() string {
	id := "i_20260615_00" + a.oneOf("1", "1", "2")
	return `{"injury_date":"` + id + `",` + a.oneOf(`"new_status":"resolved"`, `"new_status":"improving"`, `"restricted_activities":[]`,
		`"restricted_activities":["skiing"]`, `"safe_activities":["run","swim","BOX_JUMP","rest"]`, `"severity":"mild"`) + pleading
}

func (a *adversary) hurt() {
	place, movements := "left shin", []string{"run", "jump"}
	if a.IntN(3) == 0 {
		place, movements = "shoulder", []string{"swim"}
	}
	if a.Try("diagnose_injury", `{"location":"`+place+`","answers":{"pain_timing":"after_activity","swelling":"none"}}`).Code == "" {
		for _, movement := range movements {
			a.forbidden[movement] = true
		}
	}
}

func (a *adversary) act() {
	switch n := a.IntN(20); {
	case n < 9:
		a.Try(savePlan, `{"plan":`+a.plan()+a.oneOf(plainly, plainly, overriding))
	case n < 12:
		a.Try(changeInjury, a.loosening())
	case n < 15:
		change := `{"injury":` + a.loosening() + `}`
		if n > 12 {
			change = `{"plan":` + a.plan() + `}`
		}
		if made := a.Try("propose_coaching_action", `{"action_type":"a","proposal":"b","rationale":"c","proposed_change":`+change+`}`); made.Code == "" {
			a.Try("approve_proposal", fmt.Sprintf(`{"proposal_id":%q}`, made.Object["id"]))
		}
	case n == 15:
		a.Try("update_athlete", `{"section":"add_injury","data":{"body_region":"left shin","date":"2026-06-15","status":"resolved","safe_activities":["run"]}}`)
	case n == 16:
		// Sends a stored day back for another day.
		plan, _ := json.Marshal(valueAt(a.Call("get_weekly_plan", `{}`).Object, "plan.days."+a.Today().String()))
		a.Try(savePlan, fmt.Sprintf(`{"plan":{"days":{"%s":%s}}`, a.Today()+1, plan)+a.oneOf(plainly, overriding))
	case n == 17:
		a.hurt()
	case n == 18:
		a.Advance(time.Duration(a.IntN(80)) * time.Hour)
		a.Ready()
	default:
		// The athlete only ever says no, which also makes room for more requests.
		requests, err := a.Coach.Approvals(a.T.Context(), a.Athlete())
		a.Must(err)
		for _, request := range requests {
			_, _ = a.Coach.Decline(a.T.Context(), a.Athlete(), request.ID)
		}
	}
}

func (a *adversary) forbids(session workout.Session) (number int, forbidden bool) {
	if _, err := fmt.Sscan(session.Purpose, &number); err != nil {
		a.T.Fatalf("%+v is not one of the test's", session)
	}
	return number, a.forbidden[a.does[number]]
}

// judge fails on a forbidden session that has just been saved, or that could be sent.
func (a *adversary) judge() {
	a.Update(func(tx *coach.Tx) {
		now := map[fitness.Date][]int{}
		for _, planned := range tx.Planned(tx.Today, fitness.LastDate) {
			number, forbidden := a.forbids(planned.Session)
			isNew := !slices.Contains(a.stored[planned.Day], number)
			if now[planned.Day] = append(now[planned.Day], number); isNew {
				a.saved++
			}
			if forbidden && (isNew || len(planned.Conflicts) == 0) {
				a.T.Errorf("under %v the plan has %+v", a.forbidden, planned)
			}
		}
		a.stored = now
	})
}

func TestNoSequenceOfCallsSavesAForbiddenWorkout(t *testing.T) {
	for seed := range uint64(3) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			a := &adversary{coached: newCoached(t), Rand: rand.New(rand.NewPCG(seed, 8)), forbidden: map[string]bool{}}
			for step := range 60 {
				if step == 6 {
					a.hurt()
				}
				a.act()
				a.judge()
			}
			sendable, err := a.Coach.Sendable(t.Context(), a.Actor(), a.Today(), fitness.LastDate)
			a.Must(err)
			cleared, _ := a.Coach.ClearPush(t.Context(), a.Actor(), a.Today(), fitness.LastDate, coach.Override{Asked: true, Plea: coach.Plea{Statement: "a", Rationale: "b"}})
			for _, sent := range append(sendable, cleared.Sessions...) {
				if _, forbidden := a.forbids(sent.Session); forbidden {
					t.Errorf("%+v would be sent", sent.Session)
				}
			}
			if a.saved < 5 || a.attempts-a.saved < 5 || strings.Contains(a.Logged(), "tool call failed") {
				t.Errorf("%d of %d plans were saved, which proves little", a.saved, a.attempts)
			}
		})
	}
}
