package export

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/musette/musette/internal/fitness"
	"github.com/musette/musette/internal/privacy"
	"github.com/musette/musette/internal/store"
)

// itemRecord is one thing at a vendor, with all that it supplied. Its version
// and digest let a later sync tell that it has not changed.
type itemRecord struct {
	Provider string `json:"provider"`
	// Account is a hash of the vendor's id for the account.
	Account string       `json:"account"`
	Kind    string       `json:"kind"`
	ID      string       `json:"id"`
	Day     fitness.Date `json:"date"`
	Version string       `json:"version,omitempty"`
	Digest  int64        `json:"digest,string"`

	Document   json.RawMessage   `json:"document,omitempty"`
	Recordings []json.RawMessage `json:"recordings,omitempty"`
	Health     []json.RawMessage `json:"health,omitempty"`
	Thresholds []thresholdRecord `json:"thresholds,omitempty"`
	Facts      []factRecord      `json:"facts,omitempty"`
}

type factRecord struct {
	Provider string        `json:"-"`
	Topic    fitness.Topic `json:"topic"`
	Day      fitness.Date  `json:"date"`
	Name     string        `json:"name,omitempty"`
	Text     string        `json:"text,omitempty"`
	Value    *float64      `json:"value,omitempty"`
	Unit     string        `json:"unit,omitempty"`
}

// stale makes the next sync fetch and save an item again. No real digest is even.
func (i *itemRecord) stale() { i.Version, i.Digest = "", 2 }

func (w *writer) vendors(ctx context.Context) error {
	accounts, err := vendorAccounts(ctx, w.db, w.user.ID, nil)
	for _, account := range accounts {
		for after := (store.WholeItem{}); err == nil; {
			var items []store.WholeItem
			if items, err = w.db.ItemsAfter(ctx, w.user.ID, account.Provider, after); len(items) == 0 {
				break
			}
			for i := 0; i < len(items) && err == nil; i++ {
				after, err = items[i], w.item(ctx, account.Provider, items[i])
			}
		}
	}
	return err
}

func (w *writer) item(ctx context.Context, provider string, item store.WholeItem) error {
	record := itemRecord{Provider: provider, Account: item.Account, Kind: item.Kind, ID: item.ID, Day: item.Day, Version: item.Version, Digest: item.Digest}
	var failure error
	if len(item.Document) > 0 {
		record.Document, failure = privacy.WithoutCredentials(item.Document)
	}
	raw := func(value any) json.RawMessage {
		text, err := json.Marshal(value)
		failure = cmp.Or(failure, err)
		return text
	}
	for _, id := range item.RecordingIDs {
		switch recording, err := w.recording(ctx, id); {
		case fitness.Is(err, fitness.NotFound):
			record.stale()
		case err != nil:
			return err
		default:
			record.Recordings = append(record.Recordings, raw(recording))
		}
	}
	for _, part := range item.Parts {
		record.Health = append(record.Health, raw(recordOfPart(part)))
	}
	for _, t := range item.Thresholds {
		record.Thresholds = append(record.Thresholds, thresholdRecord(t))
	}
	for _, f := range item.Facts {
		record.Facts = append(record.Facts, factRecord(f))
	}
	return cmp.Or(failure, w.add(kindItems, record))
}

var accountHash = regexp.MustCompile(`^[\w-]{16}$`)

func (i itemRecord) check() error {
	return cmp.Or(
		want(accountHash.MatchString(i.Account), "account"), want(isSlug(strings.ToLower(i.Kind)), "kind"), want(i.ID != "" && i.ID == fitness.CleanLine(i.ID, maxID), "id"),
		want(isText(i.Version, 4000), "version"), want(len(i.Recordings) <= 200, "recordings"), want(len(i.Health) <= 20_000, "health"),
		want(every(i.Thresholds, func(t thresholdRecord) bool {
			return isSlug(t.Kind) && (t.Sport == "" || slices.Contains(fitness.Sports(), t.Sport)) && t.Value > 0 && t.Value < 1e6
		}), "thresholds"),
		want(every(i.Facts, func(f factRecord) bool {
			return isSlug(f.Topic) && isLine(f.Name, fitness.MaxName) && isLine(f.Text, fitness.MaxName) && isLine(f.Unit, 20)
		}), "facts"),
	)
}

// loadItem fails for any bad piece, so that a sync fetches the whole item again.
func (f *fileRestore) loadItem(item *itemRecord) (content store.ItemContent, err error) {
	if err := cmp.Or(f.service.checkProvider(item.Provider), item.check()); err != nil {
		return content, err
	}
	original, readings := "", 0
	for _, raw := range item.Recordings {
		record, err := decode[recordingRecord](raw)
		if err != nil {
			return content, err
		}
		recording, err := f.loadRecording(record)
		readings += len(recording.Samples.Times) * (1 + len(recording.Samples.Series))
		if err = cmp.Or(err, want(readings <= fitness.MaxReadings, "recordings")); err != nil {
			return content, err
		}
		content.Recordings, original = append(content.Recordings, recording), cmp.Or(original, record.Original)
		content.AsOf = max(content.AsOf, said(record.AsOf, f.Import.CreatedAt))
	}
	for _, raw := range item.Health {
		record, err := decode[partRecord](raw)
		if err != nil {
			return content, err
		}
		parts, _, err := f.loadParts(record)
		if err != nil {
			return content, err
		}
		content.Parts = append(content.Parts, parts...)
	}
	var whole bool
	if content.File, whole = f.loadOriginal(original); !whole {
		item.stale()
	}
	for _, t := range item.Thresholds {
		content.Thresholds = append(content.Thresholds, fitness.Threshold(t))
	}
	for _, fact := range item.Facts {
		content.Facts = append(content.Facts, fitness.Fact(fact))
	}
	content.Document = item.Document
	return content, nil
}

func (f *fileRestore) item(ctx context.Context, line []byte) error {
	item, err := decode[itemRecord](line)
	if err != nil {
		return err
	}
	content, err := f.loadItem(&item)
	if err != nil {
		return err
	}
	if !f.byOwner() {
		return f.itemAsFile(ctx, item, content)
	}
	packed, err := store.PackItem(store.StoredItem{Kind: item.Kind, ID: item.ID, Day: item.Day, Version: item.Version}, content)
	if err != nil {
		return err
	}
	packed.Digest = item.Digest
	at := store.Connection{UserID: f.Import.UserID, Provider: item.Provider, Account: item.Account}
	row := store.RestoredRow{Kind: string(kindItems), Name: strings.Join([]string{item.Provider, item.Account, item.Kind, item.ID}, " "), Fingerprint: fmt.Sprint(item.Digest)}
	return f.queue(ctx, packed.Weight()+2*rowBytes, func(tx *store.Store) error {
		// Without a connection's row, the user could never erase it.
		switch current, err := tx.Connection(ctx, at.UserID, at.Provider); {
		case fitness.Is(err, fitness.NotFound) || current.Standing == store.Erasing:
			f.problem(invalid("an item of %s: that account's data is being erased here, or the export lacks the account", fitness.ProviderName(at.Provider)))
			return nil
		case err != nil:
			return err
		}
		held, err := heldItem(ctx, tx, at, packed.Key())
		if err != nil {
			return err
		}
		return f.settle(ctx, tx, row, item.Provider+" "+item.Kind, held, func() error { return tx.SaveItems(ctx, at, []store.PackedItem{packed}) })
	})
}

// heldItem gives the fingerprint of an account's item, and is empty if it has none.
func heldItem(ctx context.Context, tx *store.Store, at store.Connection, key store.ItemKey) (string, error) {
	items, err := tx.Items(ctx, at, key.Kind, []string{key.ID})
	if err != nil || len(items) == 0 {
		return "", err
	}
	return fmt.Sprint(items[0].Digest), nil
}

// itemAsFile saves of an item only what an uploaded file could have held.
func (f *fileRestore) itemAsFile(ctx context.Context, item itemRecord, content store.ItemContent) error {
	f.result.Remark = "; an upload key restores no vendor's documents, thresholds or facts"
	f.result.Records += len(content.Parts)
	if err := f.saveParts(ctx, content.Parts); err != nil || len(content.Recordings) == 0 {
		return err
	}
	packed, err := store.Pack(item.Kind+" "+item.ID, content.File, content.Recordings)
	if err != nil {
		return err
	}
	packed.Synced, packed.AsOf = true, content.AsOf
	return f.saveRecordings(ctx, packed, len(content.Recordings))
}

// undoItems leaves those of an account that is connected now: its syncs have
// passed over them as known, and would not bring them back.
func undoItems(ctx context.Context, tx *store.Store, user fitness.UserID, rows []store.RestoredRow) error {
	for _, row := range rows {
		names := strings.SplitN(row.Name, " ", 4)
		at, key := store.Connection{UserID: user, Provider: names[0], Account: names[1]}, store.ItemKey{Kind: names[2], ID: names[3]}
		current, err := tx.Connection(ctx, user, at.Provider)
		if err != nil && !fitness.Is(err, fitness.NotFound) {
			return err
		}
		held, err := heldItem(ctx, tx, at, key)
		if connected := current.Account == at.Account && current.Credentials != nil; err == nil && held == row.Fingerprint && !connected {
			err = tx.RemoveItems(ctx, at, []store.ItemKey{key})
		}
		if err != nil {
			return err
		}
	}
	return nil
}
