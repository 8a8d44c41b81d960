package store

import (
	"context"
	"fmt"

	"github.com/musette/musette/internal/fitness"
)

// ItemKey identifies an item in a vendor account.
type ItemKey struct{ Kind, ID string }

// StoredItem is an item's row, without its document.
type StoredItem struct {
	Kind, ID string
	Day      fitness.Date
	Version  string
	// Digest is of all that the item holds, and 0 if that is nothing.
	Digest int64
	// MissingSince is when a read first left it out.
	MissingSince Millis
}

// Key is the item's key.
func (i StoredItem) Key() ItemKey { return ItemKey{i.Kind, i.ID} }

func (c Connection) origin(item ItemKey) string {
	return fmt.Sprintf("%s:%s:%s:%s", c.Provider, c.Account, item.Kind, item.ID)
}

const (
	selectItems = "SELECT kind, id, day, version, digest, missing_since FROM vendor_items"
	itemsOfKind = " WHERE user_id = ? AND provider = ? AND account = ? AND kind = ?"
)

// Items loads those of some items of a connection's account that are there.
func (s *Store) Items(ctx context.Context, c Connection, kind string, ids []string) (items []StoredItem, err error) {
	err = s.read(ctx).Raw(selectItems+itemsOfKind+" AND id IN ?", c.UserID, c.Provider, c.Account, kind, ids).Scan(&items).Error
	return items, err
}

// ItemsBetween lists an account's items of one kind and some days.
func (s *Store) ItemsBetween(ctx context.Context, c Connection, kind string, from, to fitness.Date) (items []StoredItem, err error) {
	err = s.read(ctx).Raw(selectItems+itemsOfKind+" AND day BETWEEN ? AND ?", c.UserID, c.Provider, c.Account, kind, from, to).Scan(&items).Error
	return items, err
}

// MarkItemMissing sets an item's MissingSince.
func (s *Store) MarkItemMissing(ctx context.Context, c Connection, item ItemKey, since Millis) error {
	return s.write(ctx).Exec("UPDATE vendor_items SET missing_since = ?"+itemsOfKind+" AND id = ?", since, c.UserID, c.Provider, c.Account, item.Kind, item.ID).Error
}

// ForgetItemVersions makes the next reads fetch all of an account's items.
func (s *Store) ForgetItemVersions(ctx context.Context, c Connection) error {
	return s.write(ctx).Exec("UPDATE vendor_items SET version = '' WHERE user_id = ? AND provider = ? AND account = ? AND version <> ''", c.UserID, c.Provider, c.Account).Error
}

// HasItems reports whether a user has data from a provider, of any account.
func (s *Store) HasItems(ctx context.Context, user fitness.UserID, provider string) (found bool, err error) {
	err = s.read(ctx).Raw("SELECT EXISTS (SELECT 1 FROM vendor_items WHERE user_id = ? AND provider = ?)", user, provider).Row().Scan(&found)
	return found, err
}

const itemsOfConnection = ` FROM vendor_items i JOIN connections c ON c.user_id = i.user_id AND c.provider = i.provider AND c.account = i.account
	WHERE i.user_id = ? AND i.provider = ? AND i.kind = ? AND i.document IS NOT NULL`

// Documents returns those of some days from the account that a user connected
// last, by day and ID.
func (s *Store) Documents(ctx context.Context, user fitness.UserID, provider, kind string, from, to fitness.Date) ([]fitness.Document, error) {
	return s.documents(ctx, " AND i.day BETWEEN ? AND ? ORDER BY i.day, i.id", user, provider, kind, from, to)
}

// Document returns one of Documents.
func (s *Store) Document(ctx context.Context, user fitness.UserID, provider, kind, id string) (fitness.Document, error) {
	found, err := s.documents(ctx, " AND i.id = ?", user, provider, kind, fitness.CleanLine(id, 500))
	if err != nil {
		return fitness.Document{}, err
	}
	if len(found) == 0 {
		return fitness.Document{}, fitness.Errorf(fitness.NotFound, "Nothing with this id has been synced from %s.", fitness.ProviderName(provider))
	}
	return found[0], nil
}

func (s *Store) documents(ctx context.Context, rest string, values ...any) ([]fitness.Document, error) {
	found, err := scanEach(s.read(ctx).Raw("SELECT i.id, i.day, i.document"+itemsOfConnection+rest, values...),
		func(d *fitness.Document) []any { return []any{&d.ID, &d.Day, &d.Content} })
	for i := 0; i < len(found) && err == nil; i++ {
		found[i].Content, err = unversioned(found[i].Content)
	}
	return found, err
}

// Facts returns what a user's vendors stated on a topic on some days, by day.
func (s *Store) Facts(ctx context.Context, user fitness.UserID, topic fitness.Topic, from, to fitness.Date) ([]fitness.Fact, error) {
	return scanEach(s.brief(ctx, `SELECT provider, topic, day, name, text, value, unit FROM vendor_facts
		WHERE user_id = ? AND topic = ? AND day BETWEEN ? AND ? ORDER BY day, provider, name, origin`, user, topic, from, to),
		func(f *fitness.Fact) []any {
			return []any{&f.Provider, &f.Topic, &f.Day, &f.Name, &f.Text, &f.Value, &f.Unit}
		})
}

// LatestFact is the last of Facts, or nil.
func (s *Store) LatestFact(ctx context.Context, user fitness.UserID, topic fitness.Topic, from, to fitness.Date) (*fitness.Fact, error) {
	var day *fitness.Date
	err := s.brief(ctx, "SELECT MAX(day) FROM vendor_facts WHERE user_id = ? AND topic = ? AND day BETWEEN ? AND ?", user, topic, from, to).Row().Scan(&day)
	if err != nil || day == nil {
		return nil, err
	}
	facts, err := s.Facts(ctx, user, topic, *day, *day)
	if len(facts) == 0 {
		return nil, err
	}
	return &facts[len(facts)-1], nil
}
