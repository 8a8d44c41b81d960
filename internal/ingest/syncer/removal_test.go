package syncer_test

import (
	"testing"
	"time"

	"github.com/musette/musette/internal/store"
	"github.com/musette/musette/internal/store/storetest"
)

func TestRemovingAUserWaitsForASyncsWrite(t *testing.T) {
	w := newWorld(t, 1)
	if w.DB.Dialect() != store.PostgreSQL {
		return // SQLite has one writer
	}
	row, err := w.DB.Connection(t.Context(), w.User.ID, toy)
	w.Must(err)
	removed := make(chan error, 1)
	w.Must(w.DB.Transaction(t.Context(), func(tx *store.Store) error {
		var pid string
		w.Must(tx.SQLTx().QueryRowContext(t.Context(), "SELECT pg_backend_pid()::text").Scan(&pid))
		w.Must(tx.LockHistory(t.Context(), w.User.ID))
		_, err := tx.Gate(t.Context(), row)
		w.Must(err)
		w.Must(tx.SetTaskProgress(t.Context(), row, store.TaskPast, "{}"))
		go func() { removed <- w.DB.DeleteUser(t.Context(), w.User.ID) }()
		for len(storetest.Rows(t, w.DB, "SELECT pid FROM pg_stat_activity WHERE "+pid+" = ANY (pg_blocking_pids(pid))")) == 0 {
			time.Sleep(10 * time.Millisecond)
		}
		item, err := store.PackItem(store.StoredItem{Kind: "runs", ID: "1"}, store.ItemContent{})
		w.Must(err)
		return tx.SaveItems(t.Context(), row, []store.PackedItem{item})
	}))
	w.Must(<-removed)
}
