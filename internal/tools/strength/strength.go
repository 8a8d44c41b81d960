// Package strength declares the strength toolset: lifting history from every
// source, and GymTimer's exercises, templates and nutrition plan.
package strength

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"slices"
	"time"

	"github.com/musette/musette/internal/account"
	"github.com/musette/musette/internal/connection"
	"github.com/musette/musette/internal/fitness"
	"github.com/musette/musette/internal/history"
	"github.com/musette/musette/internal/strength"
	"github.com/musette/musette/internal/tools"
)

type toolset struct{ service *strength.Service }

// Tools returns the declarations.
func Tools(service *strength.Service) []tools.Tool {
	t := toolset{service}
	return []tools.Tool{
		t.getWorkoutHistory(), t.getExerciseHistory(), t.analyzeTrainingVolume(), t.getRecoveryStatus(),
		t.getExerciseLibrary(), t.createExercise(), t.updateExercise(), t.deleteExercise(),
		t.getWorkoutTemplates(), t.saveWorkoutTemplate(), t.updateWorkoutTemplate(), t.updateWorkoutTemplateName(), t.deleteWorkoutTemplate(),
		t.savePeriodizationPlan(), t.getTrainingPreferences(),
		t.getNutritionPlan(), t.saveNutritionPlan(), t.updateNutritionPlan(), t.updateNutritionDay(), t.updateNutritionMeal(), t.deleteNutritionPlan(),
	}
}

// readsHistory describes a tool over every source.
func readsHistory(name, title, description string) tools.Spec {
	return tools.Spec{Name: name, Title: title, Description: description, Toolset: account.Strength, Present: true}
}

// readsApp describes a tool over what has been synced from GymTimer.
func readsApp(name, title, description string) tools.Spec {
	spec := readsHistory(name, title, description)
	spec.Provider = fitness.ProviderGymTimer
	return spec
}

// effect is what a write does to what is there.
type effect int

const (
	adds effect = iota
	// overwrites changes or deletes something, and has no more effect when repeated.
	overwrites
	// displaces does so anew each time.
	displaces
)

// writesApp describes a tool that changes GymTimer's data. It reads iCloud itself, so no sync comes first.
func writesApp(does effect, name, title, description string) tools.Spec {
	return tools.Spec{
		Name: name, Title: title, Description: description, Toolset: account.Strength, Provider: fitness.ProviderGymTimer,
		Write: true, OpenWorld: true, Destructive: does != adds, Idempotent: does == overwrites,
	}
}

func viewer(call tools.Call) history.Viewer {
	return history.Viewer{User: call.User.ID, Zone: call.User.Zone()}
}

// library tells a GymTimer that is not connected from one that is empty.
func (t toolset) library(ctx context.Context, call tools.Call) (strength.Library, error) {
	library, err := t.service.Library(ctx, viewer(call))
	if err == nil && !library.Synced {
		err = fitness.Errorf(fitness.NotFound, "Nothing has been synced from GymTimer. The athlete can connect it, or see how its sync is doing, at %s.",
			call.SiteURL+connection.Path(fitness.ProviderGymTimer))
	}
	return library, err
}

// paging are the arguments of a list.
type paging struct {
	Limit  int    `json:"limit,omitempty" min:"1" jsonschema:"The most entries. By default, as many as fit in 8 KB."`
	Cursor string `json:"cursor,omitempty" jsonschema:"The next_cursor of the last page; keep the other arguments."`
}

// more is the part of a result that says what is not in it.
type more struct {
	// Total counts the whole list.
	Total      int    `json:"total"`
	NextCursor string `json:"next_cursor,omitempty"`
}

// page builds the result of as many items as fit, from the cursor on. A cursor names
// the next item, so that nothing is skipped or repeated when the list changes.
func page[Item, Result any](in paging, budget int, items []Item, id func(Item) string, build func([]Item, more) Result) (none Result, err error) {
	cursor := func(item Item) string { return fmt.Sprintf("%.8x", sha256.Sum256([]byte(id(item)))) }
	rest := items
	if in.Cursor != "" {
		at := slices.IndexFunc(items, func(item Item) bool { return cursor(item) == in.Cursor })
		if at < 0 {
			return none, fitness.FieldErrorf("cursor", "This cursor is not in this list, or no longer. Pass it back unchanged with the same arguments, or leave it out to start again.")
		}
		rest = items[at:]
	}
	// No result has room for more.
	const most = 600
	return tools.Fit(budget, min(1, len(rest)), min(len(rest), cmp.Or(in.Limit, most), most), func(n int) Result {
		tail := more{Total: len(items)}
		if n < len(rest) {
			tail.NextCursor = cursor(rest[n])
		}
		return build(rest[:n], tail)
	}), nil
}

// each converts a list, and never gives nil, which would be sent as null.
func each[From, To any](list []From, convert func(From) To) []To {
	converted := make([]To, len(list))
	for i, item := range list {
		converted[i] = convert(item)
	}
	return converted
}

func orEmpty[T any](list []T) []T { return append([]T{}, list...) }

func orNull(text string) *string {
	if text == "" {
		return nil
	}
	return &text
}

func instant(t time.Time, zone *time.Location) *string {
	if t.IsZero() {
		return nil
	}
	return new(t.In(zone).Format(time.RFC3339))
}

func minutes(seconds *float64) *float64 {
	if seconds == nil {
		return nil
	}
	return tools.Round(new(*seconds/60), 1)
}

// parseInstant reads ISO 8601. Without an offset it is the athlete's local time, and empty is zero.
func parseInstant(argument, text string, call tools.Call) (time.Time, error) {
	if text == "" {
		return time.Time{}, nil
	}
	for _, layout := range []string{time.DateOnly, time.RFC3339, "2006-01-02T15:04:05", "2006-01-02T15:04", "2006-01-02T15:04Z07:00"} {
		if t, err := time.ParseInLocation(layout, text, call.User.Zone()); err == nil && !t.IsZero() {
			return t, nil
		}
	}
	return time.Time{}, fitness.FieldErrorf(argument, "%s must be a date such as 2026-03-02, or an instant such as 2026-03-02T08:00:00+01:00.", argument)
}

// leftovers words what a write could not tidy up.
func leftovers(count int) string {
	if count == 0 {
		return ""
	}
	return fmt.Sprintf("The change is saved, so do not repeat it. %d old records could not be removed from iCloud.", count)
}
