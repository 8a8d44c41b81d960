package ingest_test

import (
	"bytes"
	"testing"
	"time"

	"github.com/musette/musette/internal/ingest"
)

func TestAnImportWhoseJobDiedBeforeItsFirstWriteIsQueuedAgainSoon(t *testing.T) {
	f := newFixture(t)
	_, err := f.Receive(t.Context(), f.user.ID, ingest.Upload{Name: "ride.fit", Via: ingest.ViaAPI, Size: -1, Body: bytes.NewReader(f.ride("", 0, 1, 1).Content)})
	f.must(err)
	f.ahead.Store(int64(time.Minute))
	if f.must(f.Recover(t.Context())); f.rows("river_job") != 1 {
		t.Fatal("it was queued again while its job waits for a worker")
	}
	_, err = f.db.Pool().Exec("UPDATE river_job SET state = 'running'")
	f.must(err)
	if f.must(f.Recover(t.Context())); f.rows("river_job") != 2 {
		t.Error("it was not queued again")
	}
}
