package web_test

import (
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/google/go-cmp/cmp"

	"github.com/musette/musette/internal/provider/garmin/garminsim"
	"github.com/musette/musette/internal/tools/toolstest"
)

// record puts a workout of a morning in June into the Garmin account.
func (s *season) record(day int, kind string, mins float64) {
	s.garmin.Change(func(a *garminsim.Account) {
		a.Activities = append(a.Activities, garminsim.Activity{ID: int64(len(a.Activities) + 1), Type: kind, Start: inJune(day, 6), TimerS: 60 * mins})
	})
}

// goTo moves the clock to an hour of a day in June, and syncs.
func (s *season) goTo(day, hour int) {
	s.site.Advance(inJune(day, hour).Sub(s.site.Now()))
	s.site.WorkSyncs()
}

func (s *season) snapshot() toolstest.Result {
	s.t.Helper()
	return s.Call("get_coaching_snapshot", `{}`)
}

func (s *season) push() {
	s.t.Helper()
	token := jsonAt(s.Call("push_plan_to_garmin", `{}`), "confirm_token")
	s.holds(s.Call("push_plan_to_garmin", `{"confirm_token":`+token+`}`), "status", `"success"`)
}

func (s *season) refuses(tool, arguments, code string) {
	s.t.Helper()
	if result := s.Try(tool, arguments); result.Code != code {
		s.t.Fatalf("%s %s is not refused with %s: %s", tool, arguments, code, result.Text)
	}
}

// asks makes a call that needs the athlete's approval, and returns its link.
func (s *season) asks(tool, arguments string) string {
	s.t.Helper()
	result := s.Call(tool, arguments)
	s.holds(result, "status", `"approval_required"`)
	return must(strconv.Unquote(jsonAt(result, "approval.url")))(s.t)
}

// approve reads a request in the browser, and presses its button.
func (s *season) approve(link, name, change string) {
	s.t.Helper()
	s.look(link, "approval-"+name)
	if shown := s.browser.Text("#change"); !strings.Contains(shown, change) {
		s.t.Errorf("the request does not say %q: %s", change, shown)
	}
	s.browser.Follow(`button[value="approve"]`)
	s.browser.WaitText("#standing", "Approved")
	inspect(s.t, s.browser, "season-approved-"+name)
}

func (s *season) look(address, name string) {
	s.t.Helper()
	s.browser.Open(address)
	inspect(s.t, s.browser, "season-"+name)
}

// onGarmin has "DAY NAME" for each workout, in order. One that is not in the calendar has no day.
func (s *season) onGarmin() (lines []string) {
	for _, w := range s.garmin.Workouts() {
		days := ""
		for _, entry := range s.garmin.Calendar() {
			if entry.Workout == w.ID {
				days += fmt.Sprint(entry.Date.Time().Day(), " ")
			}
		}
		lines = append(lines, days+w.Name)
	}
	slices.Sort(lines)
	return lines
}

func (s *season) wantOnGarmin(want ...string) {
	s.t.Helper()
	if diff := cmp.Diff(want, s.onGarmin()); diff != "" {
		s.t.Errorf("at Garmin: %s", diff)
	}
}

// holds takes pairs of a path and the JSON that a result must have there.
func (s *season) holds(result toolstest.Result, pairs ...string) {
	s.t.Helper()
	for pair := range slices.Chunk(pairs, 2) {
		if got := jsonAt(result, pair[0]); got != pair[1] {
			s.t.Errorf("%s is %s, want %s, in %s", pair[0], got, pair[1], result.Text)
		}
	}
}

// jsonAt follows a path such as "races.0.name". It gives null for what is not there.
func jsonAt(result toolstest.Result, path string) string {
	var value any = result.Object
	for key := range strings.SplitSeq(path, ".") {
		object, _ := value.(toolstest.Object)
		list, _ := value.([]any)
		value = object[key]
		if i, err := strconv.Atoi(key); err == nil && i < len(list) {
			value = list[i]
		}
	}
	text, _ := json.Marshal(value) // it was JSON a moment ago
	return string(text)
}
