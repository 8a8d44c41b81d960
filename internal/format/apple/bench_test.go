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
// the time to only unzip it, on one goroutine and with ReadAhead. They take
// turns, so that other load hits all alike.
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
	read := func(r io.Reader) error {
		_, err := apple.Read(r, fitness.NewCollector(time.Time{}, func([]fitness.Part) error { return nil }))
		return err
	}
	var unzipping, reading, ahead time.Duration
	for b.Loop() {
		unzipping += timed(func(r io.Reader) error {
			_, err := io.Copy(io.Discard, r)
			return err
		})
		reading += timed(read)
		ahead += timed(func(r io.Reader) error {
			early := apple.ReadAhead(r, nil)
			defer early.Close()
			return read(early)
		})
	}
	b.ReportMetric(reading.Seconds()/unzipping.Seconds(), "x-unzip")
	b.ReportMetric(ahead.Seconds()/unzipping.Seconds(), "x-unzip-ahead")
	b.ReportMetric(float64(truth.XMLBytes)*float64(b.N)/1e6/reading.Seconds(), "MB/s")
}
