package account_test

import (
	"bytes"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/musette/musette/internal/account"
	"github.com/musette/musette/internal/account/accounttest"
	"github.com/musette/musette/internal/store"
	"github.com/musette/musette/internal/store/storetest"
)

// Rows of two users that arrive in no order share pages and move between them,
// which leaves copies that deleting a row does not reach.
func TestNoDeletedByteStaysInSQLitesFiles(t *testing.T) {
	s, staying, leaving := newClub(t)
	if s.db.Dialect() != store.SQLite {
		return // PostgreSQL's files are its own.
	}
	ctx, random := t.Context(), rand.New(rand.NewPCG(1, 2))
	ok(t, s.db.Transaction(ctx, func(tx *store.Store) error {
		for i := range 3000 {
			user, word := leaving, "QUIXOTIC"
			if i%2 == 0 {
				user, word = staying, "ordinary"
			}

			body := strings.Repeat(word, 1+random.IntN(30))
			if i%50 < 2 {
				body = strings.Repeat(word, 1500) // It runs on into overflow pages.
			}
			id := word + string(rune('a'+random.IntN(26))) + string(rune(0x100+i))
			ok(t, tx.SaveCoachRecord(ctx, user.ID, store.CoachRecord{Kind: "note", ID: id, Body: body}))
		}
		return nil
	}))
	rowsOf := func(user account.User) []store.CoachRecord {
		return must(s.db.CoachRecords(ctx, user.ID, "note", 0, 0))
	}
	copies := func() (n int) {
		for _, name := range []string{store.SQLiteFile, store.SQLiteFile + "-wal"} {
			n += bytes.Count(must(os.ReadFile(filepath.Join(s.place.DataDir, name))), []byte("QUIXOTIC"))
		}
		return n
	}
	before := rowsOf(staying)

	ok(t, s.CloseOwn(ctx, leaving))
	ok(t, s.db.EraseUserRows(ctx, leaving.ID))
	ok(t, s.db.EmptyJournal(ctx))
	if copies() == 0 {
		t.Error("deleting alone left no copy, so this shows nothing")
	}
	ok(t, s.Erase(ctx, leaving.ID, accounttest.NoVendors))
	equal(t, copies(), 0)
	equal(t, storetest.Rows(t, s.db, "PRAGMA integrity_check"), []string{"ok"})
	equal(t, rowsOf(staying), before)
}

func TestScrubbingSparesAFileWithPointerMaps(t *testing.T) {
	s, _, athlete := newClub(t)
	if s.db.Dialect() != store.SQLite {
		return
	}
	ctx := t.Context()
	s.exec("PRAGMA auto_vacuum = INCREMENTAL")
	s.exec("VACUUM")
	equal(t, storetest.Rows(t, s.db, "PRAGMA auto_vacuum"), []string{"2"})
	// Page 2 is the first map. Make it one that could pass for a b-tree page with unused space.
	var original []byte
	ok(t, s.db.Pool().QueryRowContext(ctx, "SELECT data FROM sqlite_dbpage WHERE pgno = 2").Scan(&original))
	lookalike := append([]byte{0x05, 0, 0, 0, 0, 0x01, 0}, original[7:]...)
	s.exec("UPDATE sqlite_dbpage SET data = $1 WHERE pgno = 2", lookalike)
	before := storetest.Rows(t, s.db, "SELECT data FROM sqlite_dbpage WHERE pgno = 2")
	ok(t, s.db.Scrub(ctx))
	equal(t, storetest.Rows(t, s.db, "SELECT data FROM sqlite_dbpage WHERE pgno = 2"), before)

	s.exec("UPDATE sqlite_dbpage SET data = $1 WHERE pgno = 2", original)
	accounttest.Delete(t, s.Service, athlete.ID)
	equal(t, storetest.Rows(t, s.db, "PRAGMA integrity_check"), []string{"ok"})
}
