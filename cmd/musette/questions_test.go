package main

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/musette/musette/internal/demo/athlete"
	"github.com/musette/musette/internal/fitness"
	"github.com/musette/musette/internal/tools/toolstest"
)

// checkQuestions asks what docs/questions.md lists, with the calls that it lists.
func (d runningDemo) checkQuestions(t *testing.T) {
	for name, ask := range map[string]func(*asker){
		"01 should I train hard today":                      (*asker).readiness,
		"02 how did I sleep last night":                     (*asker).lastNight,
		"03 this week against last":                         (*asker).thisWeek,
		"04 did I fade in yesterday's intervals":            (*asker).fade,
		"05 am I overreaching, and in which sport":          (*asker).overreaching,
		"06 HRV and resting heart rate against my normal":   (*asker).vitals,
		"07 sleep by week for a year":                       (*asker).sleepByWeek,
		"08 are my easy days easy, by month":                (*asker).easyDays,
		"09 best 20 minutes and 5 km, this year and last":   (*asker).bests,
		"10 am I faster at the same heart rate than spring": (*asker).fasterThanSpring,
		"11 are my zones still right":                       (*asker).zones,
		"12 did breathing drift before heart rate":          (*asker).drift,
		"13 am I losing fat or muscle, and is W/kg rising":  (*asker).body,
		"14 does late training hurt my sleep":               (*asker).lateTraining,
		"15 my five longest runs ever":                      (*asker).longestRuns,
		"16 which of my data is stale or missing":           (*asker).staleData,
		"17 what was my power at VT2 in my last test":       (*asker).powerAtVT2,
	} {
		t.Run(name, func(t *testing.T) {
			q := &asker{T: t, agent: d.agent, truth: d.truth, today: d.life.Today}
			q.agent.T = t
			ask(q)
			if t.Failed() {
				t.Log(strings.Join(q.calls, "\n"))
			}
		})
	}
}

// asker is an agent with the budget of one question: two small calls.
type asker struct {
	*testing.T
	agent toolstest.Agent
	truth athlete.Answers
	today fitness.Date
	calls []string
}

type object = toolstest.Object

func (q *asker) call(tool, format string, values ...any) object {
	q.Helper()
	arguments := fmt.Sprintf(format, values...)
	result := q.agent.Call(tool, arguments)
	if q.calls = append(q.calls, tool+" "+arguments+"\n"+result.Text); len(q.calls) > 2 || len(result.Text) > 8<<10 {
		q.Errorf("call %d gives %d bytes", len(q.calls), len(result.Text))
	}
	if result.Object["next_cursor"] != nil && !strings.Contains(arguments, `"limit"`) {
		q.Errorf("%s needs another page", tool)
	}
	return result.Object
}

// at follows keys into a result, and is nil if they lead nowhere.
func at(value any, keys ...string) any {
	for _, key := range keys {
		parent, _ := value.(object)
		value = parent[key]
	}
	return value
}

func rows(table any) []object {
	if at(table, "columns") == nil {
		return nil
	}
	return toolstest.Rows(table)
}

// row returns the first that has these values, given as columns and values in turn.
func row(table any, cells ...any) object {
	all := rows(table)
	for i := 0; i < len(cells); i += 2 {
		all = slices.DeleteFunc(all, func(r object) bool { return fmt.Sprint(r[cells[i].(string)]) != fmt.Sprint(cells[i+1]) })
	}
	return append(all, nil)[0]
}

// number is NaN for a missing value, which no comparison passes.
func number(value any) float64 {
	if n, ok := value.(float64); ok {
		return n
	}
	return math.NaN()
}

func (q *asker) near(what string, got any, want, within float64) {
	q.Helper()
	if !(math.Abs(number(got)-want) <= within) {
		q.Errorf("%s is %v, want %.2f ± %.2f", what, got, want, within)
	}
}

func (q *asker) is(what string, got, want any) {
	q.Helper()
	if fmt.Sprint(got) != fmt.Sprint(want) {
		q.Errorf("%s is %v, want %v", what, got, want)
	}
}

// found checks that a search's first activity is the workout, and returns its id.
func (q *asker) found(list object, w athlete.Workout) any {
	q.Helper()
	q.is("the start", row(list)["start"], w.Start().Format(time.RFC3339))
	return row(list)["id"]
}
