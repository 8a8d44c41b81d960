package strength

import (
	"fmt"
	"slices"
	"strings"

	"github.com/musette/musette/internal/fitness"
	"github.com/musette/musette/internal/provider/gymtimer"
)

// handle is what a thing can be asked for by.
type handle struct {
	id    string
	names []string
}

func (h handle) String() string {
	label := fmt.Sprintf("%q", strings.Join(h.names, " / "))
	if h.id != "" {
		label += " (" + h.id + ")"
	}
	return label
}

// finder finds one thing among those of a kind.
type finder[Thing any] struct {
	kind   string
	things []Thing
	handle func(Thing) handle
}

func (f finder[Thing]) where(keep func(handle) bool) []Thing {
	return slices.DeleteFunc(slices.Clone(f.things), func(thing Thing) bool { return !keep(f.handle(thing)) })
}

func (f finder[Thing]) named(name string) []Thing {
	return f.where(func(h handle) bool {
		return slices.ContainsFunc(h.names, func(n string) bool { return strings.EqualFold(n, name) })
	})
}

// matches returns the things with that id, else those with that whole name, else
// those with the text or all its words in a name, which are not sure.
func (f finder[Thing]) matches(query string) (found []Thing, sure bool) {
	if found = f.where(func(h handle) bool { return strings.EqualFold(h.id, query) }); len(found) == 0 {
		found = f.named(query)
	}
	if len(found) > 0 {
		return found, true
	}
	return f.where(func(h handle) bool {
		return slices.ContainsFunc(h.names, func(name string) bool { return resembles(name, query) })
	}), false
}

func (f finder[Thing]) find(query string) (Thing, error) { return f.pick(query, false) }

// findSurely is for deleting, which a part of a name must not do.
func (f finder[Thing]) findSurely(query string) (Thing, error) { return f.pick(query, true) }

func (f finder[Thing]) pick(query string, surely bool) (none Thing, err error) {
	if query = fitness.CleanLine(query, fitness.MaxName); query == "" {
		return none, fitness.Errorf(fitness.Invalid, "Say which %s is meant.", f.kind)
	}
	switch found, sure := f.matches(query); {
	case len(found) == 0:
		return none, fitness.Errorf(fitness.NotFound, "No %s matches %q. There are: %s.", f.kind, query, f.list(f.things))
	case len(found) > 1:
		return none, fitness.Errorf(fitness.Invalid, "%q matches more than one %s: %s. Give the whole name, or what is in brackets after it.", query, f.kind, f.list(found))
	case surely && !sure:
		return none, fitness.Errorf(fitness.Invalid, "Deleting takes the whole name or the id. %q is a part of %s.", query, f.list(found))
	default:
		return found[0], nil
	}
}

func (f finder[Thing]) list(things []Thing) string {
	const most = 20
	var labels []string
	for _, thing := range things[:min(len(things), most)] {
		labels = append(labels, f.handle(thing).String())
	}
	switch {
	case len(things) == 0:
		return "none"
	case len(things) > most:
		labels = append(labels, fmt.Sprintf("and %d more", len(things)-most))
	}
	return strings.Join(labels, ", ")
}

// free refuses a new name that another thing has, since neither could then be asked for by it.
func (f finder[Thing]) free(name, oldName string) error {
	name = fitness.CleanLine(name, fitness.MaxName)
	if taken := f.named(name); len(taken) > 0 && name != "" && !strings.EqualFold(name, oldName) {
		return fitness.Errorf(fitness.Conflict, "The %s %s exists already. Use or update that one, or choose another name.", f.kind, f.list(taken[:1]))
	}
	return nil
}

func exercisesOf(l gymtimer.Library) finder[gymtimer.Exercise] {
	return finder[gymtimer.Exercise]{"exercise", l.Exercises, func(e gymtimer.Exercise) handle { return handle{e.ID, []string{e.Name}} }}
}

func templatesOf(l gymtimer.Library) finder[gymtimer.Template] {
	return finder[gymtimer.Template]{"template", l.Templates, func(t gymtimer.Template) handle { return handle{t.ID, []string{t.Name}} }}
}

// FindTemplate returns the one template that an id or a name stands for.
func (l Library) FindTemplate(query string) (gymtimer.Template, error) {
	return templatesOf(l.Library).find(query)
}

// first returns the first thing that is wanted, or the zero value.
func first[Thing any](things []Thing, wanted func(Thing) bool) (thing Thing) {
	if i := slices.IndexFunc(things, wanted); i >= 0 {
		return things[i]
	}
	return thing
}
