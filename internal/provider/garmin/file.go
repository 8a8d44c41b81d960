package garmin

import (
	"archive/zip"
	"bytes"
	"context"
	"io"
	"net/http"

	"github.com/musette/musette/internal/fitness"
	"github.com/musette/musette/internal/format/fit"
	"github.com/musette/musette/internal/format/gpx"
	"github.com/musette/musette/internal/format/tcx"
	"github.com/musette/musette/internal/provider"
)

const (
	maxFileBytes = 64 << 20
	// fetched is the Version of every file: an original never changes.
	fetched = "1"
)

// file fetches an activity's original, once. An item without recordings
// remembers that there is none, or none that can be read.
func (r *reader) file(ctx context.Context, a activity) error {
	item := provider.Item{Kind: kindFile, ID: string(a.ActivityID), Day: a.day(), Version: fetched}
	if a.ManualActivity {
		return nil
	}
	if saved, err := r.sink.Version(ctx, item.Kind, item.ID); err != nil || saved != "" {
		return err
	}
	body, err := r.do(ctx, provider.Request{URL: "/download-service/files/activity/" + item.ID, Header: http.Header{"Accept": {"*/*"}}, MaxBytes: maxFileBytes})
	if refusedWith(err) == http.StatusNotFound || err == nil && string(body) == "null" {
		if item.Day >= r.today()-freshDays { // Garmin may still be working on it
			return nil
		}
		return r.sink.Put(ctx, item)
	}
	if err == nil {
		body, err = unpack(body)
	}
	if err == nil {
		item.Recordings, err = parse(body)
	}
	switch {
	case err == nil:
		item.File = body
	case fitness.Is(err, fitness.TooLarge), fitness.Is(err, fitness.Invalid), fitness.Is(err, fitness.NoData):
		r.sink.Skip("the file of an activity of %s is damaged or too large, so Garmin's summary stands in", item.Day)
	default:
		return err
	}
	return r.sink.Put(ctx, item)
}

// unpack returns the one file in a download. A ZIP's checksum tells a reply that
// was damaged on the way, which is an Outage, from a file that always was.
func unpack(download []byte) ([]byte, error) {
	archive, err := zip.NewReader(bytes.NewReader(download), int64(len(download)))
	if err != nil || len(archive.File) == 0 {
		return nil, unreadable()
	}
	if archive.File[0].UncompressedSize64 > maxFileBytes { // the reader holds it to that size
		return nil, fitness.Errorf(fitness.TooLarge, "it is too large")
	}
	file, err := archive.File[0].Open()
	if err != nil {
		return nil, unreadable()
	}
	defer file.Close()
	content, err := io.ReadAll(file)
	if err != nil {
		return nil, unreadable()
	}
	return content, nil
}

// parse reads a FIT file, or the TCX or GPX file that the athlete imported.
func parse(content []byte) (recordings []fitness.Recording, err error) {
	switch head := content[:min(len(content), 4096)]; {
	case tcx.Sniff(head):
		recordings, err = tcx.Parse(content)
	case gpx.Sniff(head):
		recordings, err = gpx.Parse(content)
	default:
		return fit.Parse(content)
	}
	// Only a FIT file merges with a summary of another sport, so these leave
	// the sport to Garmin, where the athlete can change it.
	if len(recordings) == 1 {
		recordings[0].Sport, recordings[0].SubSport = fitness.Other, ""
	}
	return recordings, err
}
