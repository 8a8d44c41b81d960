package archive_test

import (
	"archive/zip"
	"bytes"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/musette/musette/internal/fitness"
	"github.com/musette/musette/internal/format/archive"
	pack "github.com/musette/musette/internal/format/archive/archivetest"
)

var limits = archive.Limits{UnpackedBytes: 1 << 20, Entries: 20, Nesting: 3}

// collect writes each file as "path = content" or "path ! cause".
func collect(found *[]string) archive.Visit {
	return func(file archive.File) error {
		content, err := []byte(nil), file.Err
		if err == nil {
			content, err = io.ReadAll(file.Body)
		}
		if err != nil {
			*found = append(*found, fmt.Sprintf("%s ! %s", file.Path, strings.Split(fitness.AsError(err).Message, ";")[0]))
		} else {
			*found = append(*found, fmt.Sprintf("%s = %.20s", file.Path, content))
		}
		return nil
	}
}

func walk(content []byte) (found []string, err error) {
	err = archive.Walk("in", bytes.NewReader(content), int64(len(content)), limits, collect(&found))
	return found, err
}

func text(name, content string) pack.Entry { return pack.File(name, []byte(content)) }

// rawZIP has one entry whose header says what the test wants.
func rawZIP(t *testing.T, header zip.FileHeader, content string) []byte {
	var packed bytes.Buffer
	archive := zip.NewWriter(&packed)
	header.Name, header.CompressedSize64 = "x", uint64(len(content))
	w, err := archive.CreateRaw(&header)
	if err == nil {
		_, err = io.WriteString(w, content)
	}
	if err != nil || archive.Close() != nil {
		t.Fatal(err)
	}
	return packed.Bytes()
}

func TestWalk(t *testing.T) {
	gz := pack.Gzip(t, []byte("one"))
	inner := pack.ZIP(t, pack.File("a.gz", gz))
	long := pack.Gzip(t, bytes.Repeat([]byte("0123456789"), 1000))
	for _, c := range []struct {
		name    string
		content []byte
		want    []string
	}{
		{"plain", []byte("one"), []string{"in = one"}},
		{"empty", nil, []string{"in = "}},
		{"gzip", gz, []string{"in = one"}},
		{"gzipped ZIP", pack.Gzip(t, inner), []string{"in/a.gz = one"}},
		{"ZIP within ZIP", pack.ZIP(t, pack.File("part", inner), text("b", "two")), []string{"in/part/a.gz = one", "in/b = two"}},
		{"CSV first, clutter never", pack.ZIP(t, text("d/", ""), text(`d\b.fit`, "b"), text("__MACOSX/d/._b.fit", "x"), text("list.CSV", "c"), text("../up", "u")),
			[]string{"in/list.CSV = c", "in/d/b.fit = b", "in/../up = u"}},
		{"too deep", pack.ZIP(t, pack.File("1", pack.ZIP(t, pack.File("2", inner))), text("b", "two")),
			[]string{"in/1/2/a.gz ! archives are nested more than 3 deep", "in/b = two"}},
		{"cut-off ZIP", inner[:len(inner)-30], []string{"in ! the ZIP archive is damaged or cut off"}},
		{"cut-off gzip among others", pack.ZIP(t, pack.File("a", long[:len(long)-12]), text("b", "two")), []string{"in/a ! its compressed data is cut off", "in/b = two"}},
		{"empty ZIP", pack.ZIP(t), []string{"in ! the ZIP archive is empty"}},
		{"password", rawZIP(t, zip.FileHeader{Flags: 1}, "one"), []string{"in/x ! it is protected by a password"}},
		{"other method", rawZIP(t, zip.FileHeader{Method: 14}, "one"), []string{"in/x ! it is packed by a method other than Deflate"}},
		{"wrong checksum", rawZIP(t, zip.FileHeader{UncompressedSize64: 3, CRC32: 1}, "one"), []string{"in/x ! its compressed data is damaged"}},
		{"more than declared", rawZIP(t, zip.FileHeader{UncompressedSize64: 1}, "one"), []string{"in/x ! its compressed data is damaged"}},
	} {
		t.Run(c.name, func(t *testing.T) {
			got, err := walk(c.content)
			if diff := cmp.Diff(c.want, got); err != nil || diff != "" {
				t.Error(err, diff)
			}
		})
	}
}

func TestLimitsRefuseBeforeAnyFileIsRead(t *testing.T) {
	many := func(n int) []byte {
		var packed bytes.Buffer
		archive := zip.NewWriter(&packed)
		for i := range n {
			if _, err := archive.CreateRaw(&zip.FileHeader{Name: fmt.Sprint(i)}); err != nil {
				t.Fatal(err)
			}
		}
		if err := archive.Close(); err != nil {
			t.Fatal(err)
		}
		return packed.Bytes()
	}
	if found, err := walk(many(20)); err != nil || len(found) != 20 {
		t.Errorf("at the limit: %d files, %v", len(found), err)
	}
	for _, c := range []struct {
		content []byte
		want    string
	}{
		{many(21), "more than 20 files"},
		{many(5000), "more than 20 files"},
		{pack.ZIP(t, pack.File("inner", many(20))), "more than 20 files"},
		{pack.ZIP(t, text("a", "fine"), pack.File("zeros", make([]byte, 1<<20))), "unpacks to more than 1.0 MiB"},
		{rawZIP(t, zip.FileHeader{UncompressedSize64: 1 << 63}, ""), "unpacks to more than 1.0 MiB"},
	} {
		if found, err := walk(c.content); !fitness.Is(err, fitness.TooLarge) || !strings.Contains(err.Error(), c.want) || len(found) > 0 {
			t.Errorf("want %q: got %v after %q", c.want, err, found)
		}
	}
}

func TestGzipStopsAtTheLimit(t *testing.T) {
	bomb := pack.Gzip(t, make([]byte, 8<<20))
	var read int64
	err := archive.Walk("in", bytes.NewReader(bomb), int64(len(bomb)), limits, func(file archive.File) error {
		read, _ = io.Copy(io.Discard, file.Body)
		return nil
	})
	if !fitness.Is(err, fitness.TooLarge) || read > 2<<20 {
		t.Errorf("got %v after %d bytes", err, read)
	}
}

func TestWalkPaths(t *testing.T) {
	t.Chdir(t.TempDir())
	for name, content := range map[string][]byte{
		"export/activities/1.gz": pack.Gzip(t, []byte("one")), "export/list.csv": []byte("list"), "export/.DS_Store": nil,
		"export/big.zip": pack.ZIP(t, pack.File("zeros", make([]byte, 2<<20))), "alone": []byte("two"), "empty/.DS_Store": nil,
	} {
		if err := os.MkdirAll(filepath.Dir(name), 0o700); err != nil || os.WriteFile(name, content, 0o600) != nil {
			t.Fatal(name, err)
		}
	}
	var got []string
	err := archive.WalkPaths([]string{"alone", "missing", "./export/", "empty"}, limits, collect(&got))
	if len(got) > 2 && strings.HasPrefix(got[2], "missing ! it cannot be opened: ") {
		got[2] = "missing" // the rest is the system's wording
	}
	if diff := cmp.Diff([]string{
		"export/list.csv = list", "alone = two", "missing", "export/activities/1.gz = one",
		"export/big.zip ! it unpacks to more than 1.0 MiB", "empty ! the folder has no files",
	}, got); err != nil || diff != "" {
		t.Error(err, diff)
	}
}

func FuzzWalk(f *testing.F) {
	f.Add(pack.ZIP(f, pack.File("a", pack.ZIP(f, pack.File("b", pack.Gzip(f, []byte("one")))))))
	f.Fuzz(func(t *testing.T, content []byte) {
		found, err := walk(content)
		if err != nil && !fitness.Is(err, fitness.TooLarge) || err == nil && len(found) == 0 {
			t.Errorf("got %v and %q", err, found)
		}
	})
}
