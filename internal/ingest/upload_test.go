package ingest_test

import (
	"bytes"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"testing"
	"testing/iotest"
	"time"

	"github.com/musette/musette/internal/fitness"
	pack "github.com/musette/musette/internal/format/archive/archivetest"
	"github.com/musette/musette/internal/ingest"
)

// season is an archive of short rides that spans several chunks.
func (f *fixture) season(rides int) pack.Entry {
	noise := make([]byte, 1200<<10)
	_, _ = rand.Read(noise)
	entries := []pack.Entry{pack.File("photo.jpg", append([]byte("\xff\xd8"), noise...))}
	for i := range rides {
		entries = append(entries, f.ride(fmt.Sprintf("%d.fit", i), 60*i, 1, 1))
	}
	return pack.File("season.zip", pack.ZIP(f.T, entries...))
}

func TestAnotherReplicaFinishesAnImportThatWasStopped(t *testing.T) {
	const rides = 120
	f := newFixture(t)
	entry, err := f.upload(f.season(rides))
	f.must(err)
	stop := f.work()
	f.await(entry.ID, func(i ingest.Import) bool { return i.Verdicts.Files() > 0 })
	stop()

	f.replica().work()
	entry = f.await(entry.ID, ingest.Import.Finished)
	if entry.State != ingest.StateDone || entry.Verdicts[ingest.Imported] != rides || entry.Verdicts.Files() != rides+1 || len(f.activities()) != rides {
		t.Errorf("got %+v and %d activities", entry, len(f.activities()))
	}
	f.await(entry.ID, func(ingest.Import) bool { return f.rows("import_chunks") == 0 })
}

func TestAnImportWhoseProcessWasKilledResumes(t *testing.T) {
	f := newFixture(t)
	entry, err := f.upload(f.season(3))
	f.must(err)
	// What a kill leaves: the job taken, the first file done, the lease still held.
	for _, statement := range []string{
		"DELETE FROM river_job",
		"UPDATE imports SET state = 'running'",
		"INSERT INTO import_files SELECT user_id, id, 1, 'season.zip/photo.jpg', 'skipped', 'from the first try', 0, 0, '{}', NULL FROM imports",
	} {
		_, err := f.db.Pool().Exec(statement)
		f.must(err)
	}
	_, err = f.db.TakeLease(t.Context(), "import "+entry.ID, "killed", time.Now(), 10*time.Minute)
	f.must(err)

	f.ahead.Store(int64(5 * time.Minute))
	if f.must(f.Recover(t.Context())); f.rows("river_job") != 0 {
		t.Fatal("it was queued again while its lease was held")
	}
	f.ahead.Store(int64(11 * time.Minute))
	f.must(f.Recover(t.Context()))
	f.work()
	files, err := f.Files(t.Context(), f.await(entry.ID, ingest.Import.Finished), 0, 10)
	if f.must(err); len(files) != 4 || files[3].Message != "from the first try" || len(f.activities()) != 3 {
		t.Errorf("got %+v", files)
	}
}

func TestAStoppedCommandKeepsWhatItSaved(t *testing.T) {
	f := newFixture(t)
	path := t.TempDir() + "/season.zip"
	f.must(os.WriteFile(path, f.season(60).Content, 0o600))
	ctx, stop := context.WithCancel(t.Context())
	saved := 0
	err := f.ImportPaths(ctx, f.user.ID, []string{path}, "", func(file ingest.File) {
		if saved += file.Recordings; saved > 0 {
			stop()
		}
	})
	if !errors.Is(err, context.Canceled) {
		t.Fatalf("got %v", err)
	}
	if coverage, err := f.history.Coverage(t.Context(), f.viewer()); err != nil || coverage.ImportsWaiting != 0 {
		t.Errorf("it still counts as under way: %v", err)
	}
	// A command that is killed cannot say so itself.
	_, err = f.db.Pool().Exec("UPDATE imports SET state = 'running', problem = ''")
	f.must(err)
	f.ahead.Store(int64(time.Minute))
	f.must(f.Recover(t.Context()))
	imports, err := f.Imports(t.Context(), f.user.ID, 0, 10)
	if f.must(err); imports[0].State != ingest.StateFailed || !strings.Contains(imports[0].Problem, "run it again") || len(f.activities()) != saved {
		t.Errorf("got %+v with %d of %d activities", imports[0], len(f.activities()), saved)
	}
}

func TestARefusedUploadLeavesNothing(t *testing.T) {
	f := newFixture(t, func(l *ingest.Limits) { l.UploadBytes = 1 << 20 })
	zeros := func(n int) io.Reader { return bytes.NewReader(make([]byte, n)) }
	for _, c := range []struct {
		upload ingest.Upload
		code   fitness.Code
		want   string
	}{
		{ingest.Upload{Size: 1<<20 + 1, Body: iotest.ErrReader(errors.New("must not be read"))}, fitness.TooLarge, "big.zip: it is larger than 1.0 MiB"},
		{ingest.Upload{Size: -1, Body: zeros(1<<20 + 1)}, fitness.TooLarge, "big.zip: it is larger than 1.0 MiB"},
		{ingest.Upload{Size: -1, Body: io.MultiReader(zeros(600<<10), iotest.ErrReader(io.ErrUnexpectedEOF))}, fitness.Invalid, "big.zip: the upload broke off"},
	} {
		c.upload.Name = `C:\Users\me\big.zip`
		if _, err := f.Receive(t.Context(), f.user.ID, c.upload); !fitness.Is(err, c.code) || !strings.HasPrefix(err.Error(), c.want) {
			t.Errorf("got %v, want %q", err, c.want)
		}
	}
	if left := f.rows("imports") + f.rows("import_chunks") + f.rows("river_job"); left != 0 {
		t.Errorf("%d rows are left", left)
	}

	for i, want := range []bool{true, true, false} {
		_, err := f.Receive(t.Context(), f.user.ID, ingest.Upload{Size: 1 << 20, Body: zeros(1 << 20)})
		if (err == nil) != want || err != nil && !fitness.Is(err, fitness.RateLimited) {
			t.Errorf("waiting upload %d: %v", i+1, err)
		}
	}
}

func TestAnArchivePastALimitFailsWithItsCause(t *testing.T) {
	f := newFixture(t, func(l *ingest.Limits) { l.Entries = 3 })
	f.work()
	entry, err := f.upload(f.season(3))
	f.must(err)
	if entry = f.await(entry.ID, ingest.Import.Finished); entry.State != ingest.StateFailed || !strings.Contains(entry.Problem, "more than 3 files") {
		t.Errorf("got %+v", entry)
	}
	f.want()
}
