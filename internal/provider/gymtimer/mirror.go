package gymtimer

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/musette/musette/internal/fitness"
	"github.com/musette/musette/internal/provider"
)

// The kinds of item.
const (
	// LibraryKind is one item, with that as its ID too, of all but the history. See ReadLibrary.
	LibraryKind = "library"
	// SessionKind is a workout with its sets. See ReadSession.
	SessionKind = "session"
	// looseKind is one item with the parts of workouts whose session has not arrived.
	looseKind = "loose"
	// unfinishedKind is one item with a listing that broke off.
	unfinishedKind = "unfinished"
)

// document is an item's records. They are kept whole because a change names one
// record and a deletion not even its type. Weights are as the athlete typed them.
type document struct {
	Unit    unit     `json:"unit"`
	Records []record `json:"records"`
	// Names are those of the exercises and the template that a session refers to
	// without a copy of their name.
	Names map[string]string `json:"names,omitempty"`
}

type itemKey struct{ kind, id string }

// mirror is the account's records as Musette has them.
type mirror struct {
	sink provider.Sink
	unit unit
	zone *time.Location
	// anew has every item saved, changed or not.
	anew bool

	records map[string]record
	saved   map[itemKey][]byte
}

func newMirror(link provider.Link, sink provider.Sink) *mirror {
	return &mirror{sink: sink, unit: unit(link.Option(UnitOption)), zone: link.Zone()}
}

func allDays() provider.Window { return provider.Window{From: fitness.FirstDate, To: fitness.LastDate} }

func (m *mirror) load(ctx context.Context, kinds ...string) error {
	m.records, m.saved = map[string]record{}, map[itemKey][]byte{}
	for _, kind := range kinds {
		documents, err := m.sink.Documents(ctx, kind, allDays())
		if err != nil {
			return err
		}
		for _, stored := range documents {
			d, err := decode[document](stored.Content)
			if err != nil {
				return err
			}
			m.saved[itemKey{kind, stored.ID}] = stored.Content
			for _, r := range d.Records {
				m.records[r.Name] = r
			}
		}
	}
	return nil
}

// take applies a listing that is known to be current.
func (m *mirror) take(l *listing) {
	for name := range l.Deleted {
		delete(m.records, name)
	}
	for name, r := range l.Records {
		for _, field := range r.unread() {
			m.sink.Skip("the field %s of a %s cannot be read", field, r.Entity)
		}
		m.records[name] = r
	}
}

// unlisted names the records of some entities that a listing lacks.
func (m *mirror) unlisted(l *listing, entities []entity) (names []string) {
	for name, r := range m.records {
		if _, listed := l.Records[name]; !listed && slices.Contains(entities, r.Entity) {
			names = append(names, name)
		}
	}
	return names
}

func inOrder(records map[string]record) []record {
	return slices.SortedFunc(maps.Values(records), func(a, b record) int { return strings.Compare(a.Name, b.Name) })
}

func (m *mirror) library() document {
	entities := libraryEntities()
	return document{Unit: m.unit, Records: slices.DeleteFunc(inOrder(m.records), func(r record) bool { return !slices.Contains(entities, r.Entity) })}
}

func (m *mirror) saveLibrary(ctx context.Context) error {
	return m.put(ctx, provider.Item{Kind: LibraryKind, ID: LibraryKind}, m.library())
}

// save puts the items that have changed, and removes those that are gone.
func (m *mirror) save(ctx context.Context) error {
	library, loose, family := m.library(), maps.Clone(m.records), familyOf(inOrder(m.records))
	for _, r := range library.Records {
		delete(loose, r.Name)
	}
	gone := maps.Clone(m.saved)
	for _, root := range family.of(sessionEntity, "") {
		if root.instant("startDate").IsZero() {
			m.sink.Skip("a workout has no start")
			continue
		}
		d := m.session(root, family)
		for _, r := range d.Records {
			delete(loose, r.Name)
		}
		delete(gone, itemKey{SessionKind, root.Name})
		session := d.session(m.sink.Skip)
		item := provider.Item{Kind: SessionKind, ID: root.Name, Day: fitness.DateOf(session.Start.In(m.zone)), Recordings: []fitness.Recording{session.recording()}}
		if err := m.put(ctx, item, d); err != nil {
			return err
		}
	}
	if len(loose) > 0 {
		delete(gone, itemKey{looseKind, looseKind})
		if err := m.put(ctx, provider.Item{Kind: looseKind, ID: looseKind}, document{Unit: m.unit, Records: inOrder(loose)}); err != nil {
			return err
		}
	}
	delete(gone, itemKey{LibraryKind, LibraryKind})
	for key := range gone {
		if err := m.sink.Remove(ctx, key.kind, key.id); err != nil {
			return err
		}
	}
	// It goes last, since its version says that a read anew is done.
	return m.saveLibrary(ctx)
}

func (m *mirror) session(root record, family family) document {
	d := document{Unit: m.unit, Records: []record{root}, Names: map[string]string{}}
	name := func(r record, relation string) {
		if target, ok := m.records[r.Texts[relation]]; ok && r.line(relation+"Name") == "" {
			d.Names[target.Name] = target.line("name")
		}
	}
	name(root, "template")
	for _, performed := range family.of(performedEntity, root.Name) {
		name(performed, "exercise")
		d.Records = append(append(d.Records, performed), family.of(setEntity, performed.Name)...)
	}
	return d
}

// put saves an item with its document, unless that is as it was.
func (m *mirror) put(ctx context.Context, item provider.Item, content any) (err error) {
	if item.Document, err = json.Marshal(content); err != nil {
		return err
	}
	if !m.anew && bytes.Equal(item.Document, m.saved[itemKey{item.Kind, item.ID}]) {
		return nil
	}
	item.Version = fmt.Sprintf("%.12x", sha256.Sum256(item.Document))
	return m.sink.Put(ctx, item)
}
