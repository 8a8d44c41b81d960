package gymtimer

import (
	"context"
	"encoding/json"
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/musette/musette/internal/provider"
)

// read syncs the account: by its changes where CloudKit lists them, else by
// querying all of it. The cursor is the unit and the token of the changes.
func (c *Client) read(ctx context.Context, link provider.Link, sink provider.Sink, _ provider.Window) error {
	db, m := c.open(link), newMirror(link, sink)
	version, err := sink.Version(ctx, LibraryKind, LibraryKind)
	if err != nil {
		return err
	}
	token, sameUnit := strings.CutPrefix(sink.Cursor(), string(m.unit)+" ")
	if m.anew = !sameUnit || version == ""; m.anew {
		token = ""
	}
	next := ""
	if token != "" {
		next, err = db.catchUp(ctx, m, token)
	}
	if token == "" || unsupported(err) {
		next, err = db.listZone(ctx, m)
	}
	if unsupported(err) {
		err = db.queryZone(ctx, m)
	}
	if err == nil {
		sink.SetCursor(string(m.unit) + " " + next)
	}
	return err
}

// unsupported reports whether CloudKit refused a request as such, and may take another.
func unsupported(err error) bool {
	return !slices.Contains([]string{"", codeAuthFailed, codeNoZone, codeSettings}, codeOf(err))
}

func (d database) catchUp(ctx context.Context, m *mirror, token string) (next string, err error) {
	changed := newListing(token)
	if err := d.changes(ctx, changed); err != nil {
		return "", err
	}
	if len(changed.Records)+len(changed.Deleted) == 0 {
		return changed.Token, nil
	}
	if err := m.load(ctx, LibraryKind, SessionKind, looseKind); err != nil {
		return "", err
	}
	m.take(changed)
	return changed.Token, m.save(ctx)
}

// listZone reads the changes from the start. Years of them are hundreds of pages,
// so an unfinished list is kept, apart from the history, to go on from.
func (d database) listZone(ctx context.Context, m *mirror) (next string, err error) {
	all := newListing("")
	kept, err := m.sink.Documents(ctx, unfinishedKind, allDays())
	if len(kept) > 0 {
		err = json.Unmarshal(kept[0].Content, all)
	}
	if err != nil {
		return "", err
	}
	if err = d.changes(ctx, all); err != nil && !unsupported(err) {
		if all.Token != "" {
			err = errors.Join(err, m.put(context.WithoutCancel(ctx), provider.Item{Kind: unfinishedKind, ID: unfinishedKind}, all))
		}
		return "", err
	}
	if len(kept) > 0 {
		err = errors.Join(err, m.sink.Remove(ctx, unfinishedKind, unfinishedKind))
	}
	if err != nil {
		return "", err
	}
	if !hasExercise(all.Records) {
		// Whether this container lists its changes at all is not known. Queries are sure to work.
		return "", &refusal{codeBadRequest, unreadable()}
	}
	if err := m.load(ctx, LibraryKind, SessionKind, looseKind); err != nil {
		return "", err
	}
	m.take(all)
	if err := d.confirm(ctx, m, m.unlisted(all, allEntities())); err != nil {
		return "", err
	}
	return all.Token, m.save(ctx)
}

func (d database) queryZone(ctx context.Context, m *mirror) error {
	if err := m.load(ctx, LibraryKind, SessionKind, looseKind); err != nil {
		return err
	}
	if err := d.refresh(ctx, m, allEntities()); err != nil {
		return err
	}
	return m.save(ctx)
}

// refresh brings some entities up to date by queries, exercises among them. A query
// may be seconds behind, so wherever it differs from the mirror a lookup decides.
func (d database) refresh(ctx context.Context, m *mirror, entities []entity) error {
	listed := newListing("")
	for _, of := range entities {
		err := d.query(ctx, of, listed)
		if optional := []entity{cycleEntity, preferencesEntity, planEntity, dayEntity, mealEntity}; unsupported(err) && slices.Contains(optional, of) {
			m.sink.Skip("iCloud does not list records of the type %s", of)
		} else if err != nil {
			return err
		}
	}
	if len(m.records) == 0 {
		m.take(listed)
		return nil
	}
	doubtful := m.unlisted(listed, entities)
	for name, r := range listed.Records {
		if held, ok := m.records[name]; !ok || held.Tag != r.Tag {
			doubtful = append(doubtful, name)
		} else if m.anew {
			m.records[name] = r
		}
	}
	had := hasExercise(m.records)
	if err := d.confirm(ctx, m, doubtful); err != nil {
		return err
	}
	if had && !hasExercise(m.records) {
		return provider.Failf(provider.Outage, "iCloud suddenly has no GymTimer exercises, so Musette has kept what it had. Check the app and its iCloud switch; if you deleted them all, add one.")
	}
	return nil
}

// confirm looks records up and takes what it finds. One that CloudKit cannot tell about stays as it is.
func (d database) confirm(ctx context.Context, m *mirror, names []string) error {
	slices.Sort(names)
	found, err := d.lookup(ctx, names)
	if err != nil {
		return err
	}
	now := newListing("")
	for _, r := range found {
		if r.Code != "" {
			m.sink.Skip("iCloud did not give a record that was asked for")
		}
	}
	now.add(slices.Collect(maps.Values(found)))
	m.take(now)
	return nil
}

func hasExercise(records map[string]record) bool {
	for _, r := range records {
		if r.Entity == exerciseEntity {
			return true
		}
	}
	return false
}
