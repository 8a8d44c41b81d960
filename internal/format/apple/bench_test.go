package apple_test

import (
	"archive/zip"
	"bytes"
	"io"
	"testing"
	"time"

	"github.com/musette/musette/internal/fitness"
	"github.com/musette/musette/internal/format/apple"
	"github.com/musette/musette/internal/format/apple/appletest"
)

func generated(t testing.TB, days int) (*zip.Reader, appletest.Truth) {
	t.Helper()
	var file bytes.Buffer
	truth, err := appletest.WriteExport(&file, days, 1)
	if err != nil {
		t.Fatal(err)
	}
	archive, err := zip.NewReader(bytes.NewReader(file.Bytes()), int64(file.Len()))
	if err != nil {
		t.Fatal(err)
	}
	return archive, truth
}

// BenchmarkRead reports the time to unzip and read the XML as a multiple of
// the time to only unzip it. The two take turns, so that load hits both alike.
func BenchmarkRead(b *testing.B) {
	archive, truth := generated(b, 60)
	timed := func(use func(io.Reader) error) time.Duration {
		start := time.Now()
		file, err := archive.File[0].Open()
		if err == nil {
			err = use(file)
		}
		if err != nil {
			b.Fatal(err)
		}
		return time.Since(start)
	}
	var unzipping, reading time.Duration
	for b.Loop() {
		unzipping += timed(func(r io.Reader) error {
			_, err := io.Copy(io.Discard, r)
			return err
		})
		reading += timed(func(r io.Reader) error {
			_, err := apple.Read(r, fitness.NewCollector(time.Time{}, func([]fitness.Part) error { return nil }))
			return err
		})
	}
	b.ReportMetric(reading.Seconds()/unzipping.Seconds(), "x-unzip")
	b.ReportMetric(float64(truth.XMLBytes)*float64(b.N)/1e6/reading.Seconds(), "MB/s")
}
