package outage_test

import (
	"context"
	"fmt"
	"io"
	"testing"

	"github.com/musette/musette/internal/outage"
	"github.com/musette/musette/internal/store"
	"github.com/musette/musette/internal/store/storetest"
)

// An error that is taken for an outage is retried without end, so a mistake must not be.
func TestTheDatabasesOwnErrors(t *testing.T) {
	db := storetest.New(t)
	want := map[string]outage.Kind{
		"SELECT nothing FROM users":                       0,
		"INSERT INTO leases (name) VALUES ('incomplete')": 0,
	}
	if db.Dialect() == store.SQLite {
		want["PRAGMA max_page_count = 1; CREATE TABLE ballast AS SELECT zeroblob(1000000)"] = outage.Full
	} else {
		want["DO $$ BEGIN RAISE disk_full; END $$"] = outage.Full
		want["DO $$ BEGIN RAISE read_only_sql_transaction; END $$"] = outage.Down
		want["DO $$ BEGIN RAISE protocol_violation; END $$"] = 0
	}
	for statement, kind := range want {
		if _, err := db.Pool().ExecContext(t.Context(), statement); err == nil || outage.Of(fmt.Errorf("wrapped: %w", err)) != kind {
			t.Errorf("%s gives %v, which is of kind %d", statement, err, outage.Of(err))
		}
	}
	for _, err := range []error{nil, context.Canceled, context.DeadlineExceeded, io.ErrUnexpectedEOF} {
		if outage.Is(err) {
			t.Errorf("%v is an outage", err)
		}
	}
}
