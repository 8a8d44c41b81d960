// Package archivetest packs files for tests.
package archivetest

import (
	"archive/zip"
	"bytes"
	"compress/gzip"
	"errors"
	"testing"
)

// Entry is a file in an archive.
type Entry struct {
	Name    string
	Content []byte
}

// File makes an Entry.
func File(name string, content []byte) Entry { return Entry{name, content} }

// ZIP packs the entries in order.
func ZIP(t testing.TB, entries ...Entry) []byte {
	t.Helper()
	var packed bytes.Buffer
	archive := zip.NewWriter(&packed)
	for _, entry := range entries {
		w, err := archive.Create(entry.Name)
		if err == nil {
			_, err = w.Write(entry.Content)
		}
		if err != nil {
			t.Fatal(err)
		}
	}
	if err := archive.Close(); err != nil {
		t.Fatal(err)
	}
	return packed.Bytes()
}

// Gzip packs content.
func Gzip(t testing.TB, content []byte) []byte {
	t.Helper()
	var packed bytes.Buffer
	w := gzip.NewWriter(&packed)
	_, err := w.Write(content)
	if err = errors.Join(err, w.Close()); err != nil {
		t.Fatal(err)
	}
	return packed.Bytes()
}
