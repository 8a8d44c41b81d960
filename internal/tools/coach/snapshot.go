package coach

import (
	"context"
	"slices"
	"strings"

	"github.com/musette/musette/internal/coach"
	"github.com/musette/musette/internal/fitness"
	"github.com/musette/musette/internal/tools"
)

const (
	// snapshotBytes keeps the default under 10 KB with the watcher's sentences.
	snapshotBytes = 9400
	// fullDetail is the most items of any list in a snapshot.
	fullDetail = 40
)

type snapshotInput struct {
	Sections     []string `json:"sections,omitempty" jsonschema:"Besides the core: plan, activities, fitness, sleep, recovery, strength, memory, goals, patterns, sport_priorities, or full for all."`
	ForceRefresh bool     `json:"force_refresh,omitempty" jsonschema:"Sync first even if the data is under ten minutes old."`
}

// detail is how much a section shows. It counts what that leaves out, by list.
type detail struct {
	items   int
	leftOut map[string]int
}

// firstOf keeps the first items of a list: as many as the detail allows, and most at most.
func firstOf[T any](d detail, name string, list []T, most int) []T {
	n := min(len(list), d.items, most)
	if n < len(list) {
		d.leftOut[name] += len(list) - n
	}
	return append([]T{}, list[:n]...)
}

func (d detail) text(text string) string { return fitness.CleanLine(text, 30+10*d.items) }

// view writes a section, which has been read already, at some detail.
type view func(detail) any

func whole[T any](value T, err error) (view, error) { return func(detail) any { return value }, err }

// section is a key of the snapshot. One with a name comes only on request.
type section struct {
	key, name string
	read      func() (view, error)
}

// snapshotter reads the sections of one call.
type snapshotter struct {
	toolset
	*coach.Study
	ctx  context.Context
	call tools.Call
}

func (s snapshotter) sections() []section {
	return []section{
		{"current_time_context", "", func() (view, error) { return whole(s.TimeContext(), nil) }},
		{"week_grid", "", s.weekGrid}, {"weekly_plan", "", s.nextDays}, {"planned_vs_actual", "", s.pastDays},
		{"anomalies", "", s.anomalies}, {"unverified_claims", "", s.claims}, {"injuries", "", s.injuries},
		{"still_on_garmin", "", s.stillOnGarmin},
		{"plan_adherence", "", s.adherence}, {"fitness_metrics", "", s.form},
		{"acwr_warnings", "", func() (view, error) { return whole(s.LoadWarnings()) }},
		{"capacity", "", func() (view, error) { return whole(s.Capacity()) }},
		{"sleep_gate", "", func() (view, error) { return whole(s.SleepGate()) }},
		{"readiness", "", s.advice}, {"season", "", s.season}, {"weather_outlook", "", s.weather},
		{"coaching_memory", "", func() (view, error) { return s.memory(5, 3) }},
		{"data_quality", "", func() (view, error) { return whole(s.DataGaps()) }},

		{"plan", "plan", s.plan}, {"activities", "activities", s.activities}, {"sleep", "sleep", s.nights},
		{"fitness", "fitness", func() (view, error) { return whole(fitnessOf(s.ctx, s.Study, s.LastDays(28), "")) }},
		{"recovery", "recovery", s.recovery}, {"strength", "strength", s.lifts}, {"patterns", "patterns", s.patterns},
		{"coaching_memory", "memory", func() (view, error) { return s.memory(20, 10) }},
		{"goals", "goals", func() (view, error) { return whole(s.Season()) }},
		{"sport_priorities", "sport_priorities", func() (view, error) { return whole(s.SportShares()) }},
	}
}

// snapshotReply has a key for each section.
type snapshotReply map[string]any

func (t toolset) getSnapshot(ctx context.Context, call tools.Call, in snapshotInput) (snapshotReply, error) {
	who, budget := actor(call), snapshotBytes
	s := snapshotter{t, t.coach.Study(ctx, who), ctx, call}
	names := []string{"core", "full"}
	for _, section := range s.sections() {
		if section.name != "" {
			names = append(names, section.name)
		}
	}
	for _, name := range in.Sections {
		if !slices.Contains(names, name) {
			return nil, fitness.FieldErrorf("sections", "sections takes: %s.", strings.Join(names, ", "))
		} else if name != "core" {
			budget = tools.MaxBytes
		}
	}
	views, unavailable := map[string]view{}, map[string]string{}
	try := func(key string, err error) bool {
		if err != nil {
			unavailable[key] = t.coach.Excuse(ctx, key, err)
		}
		return err == nil
	}
	if in.ForceRefresh {
		_, err := t.coach.Refresh(ctx, who)
		try("refresh", err)
	}
	try("bookkeeping", s.Reconcile())
	for _, section := range s.sections() {
		if section.name == "" || slices.Contains(in.Sections, section.name) || slices.Contains(in.Sections, "full") {
			if v, err := section.read(); try(section.key, err) {
				views[section.key] = v
			}
		}
	}
	reply := tools.Fit(budget, 1, fullDetail, func(items int) snapshotReply {
		d, reply := detail{items, map[string]int{}}, snapshotReply{}
		for key, v := range views {
			reply[key] = v(d)
		}
		if len(unavailable) > 0 {
			reply["unavailable"] = unavailable
		}
		if len(d.leftOut) > 0 {
			reply["left_out"] = d.leftOut
		}
		return reply
	})
	return reply, t.coach.MarkSnapshot(ctx, who)
}

// records runs work on the coach's records.
func (s snapshotter) records(work func(tx *coach.Tx)) error {
	return s.coach.View(s.ctx, s.Who, func(tx *coach.Tx) error {
		work(tx)
		return nil
	})
}

func columnOf[T any](name string, cell func(T) tools.Cell) tools.Column[T] {
	return tools.Column[T]{Name: name, Cell: cell}
}
