package ingest

import (
	"io"
	"path"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"
	"github.com/dustin/go-humanize/english"

	"github.com/musette/musette/internal/fitness"
	"github.com/musette/musette/internal/format/apple"
	"github.com/musette/musette/internal/format/archive"
	"github.com/musette/musette/internal/format/fit"
	"github.com/musette/musette/internal/format/gpx"
	"github.com/musette/musette/internal/format/tcx"
	"github.com/musette/musette/internal/store"
)

type activityFormat struct {
	extension string
	sniff     func(head []byte) bool
	parse     func(data []byte) ([]fitness.Recording, error)
}

var activityFormats = []activityFormat{
	{".fit", fit.Sniff, fit.Parse},
	{".tcx", tcx.Sniff, tcx.Parse},
	{".gpx", gpx.Sniff, gpx.Parse},
}

// content is what one file gave.
type content struct {
	// original and recordings are an activity file, which is saved together with
	// its verdict.
	original   []byte
	recordings []fitness.Recording
	// asOf is that of the export that the recordings belong to, if any.
	asOf int64
	// saved counts what a larger file has saved while it was read.
	saved   tally
	remarks store.Remarks
	// partly says that the file ended early; remark follows the counts.
	partly bool
	remark string
	// failure is the server's own, and no fault of the file.
	failure error
}

// tally counts what was saved, and how much of it changed the history.
type tally struct{ records, workouts, changed int }

func (c content) verdict() (Verdict, string) {
	var counts []string
	if c.saved.records > 0 {
		counts = append(counts, humanize.Comma(int64(c.saved.records))+" "+english.PluralWord(c.saved.records, "record", ""))
	}
	if n := len(c.recordings) + c.saved.workouts; n > 0 {
		counts = append(counts, english.Plural(n, "workout", ""))
	}
	message := strings.Join(counts, " and ")
	if c.partly || slices.ContainsFunc(c.recordings, func(r fitness.Recording) bool { return r.Recovered }) {
		return Recovered, message + " rebuilt from a damaged or unfinished file; a part may be missing"
	}
	return Imported, message + c.remark
}

// findActivityFormat returns nil for a file that is not an activity file.
func findActivityFormat(file archive.File) *activityFormat {
	if i := slices.IndexFunc(activityFormats, func(f activityFormat) bool { return f.sniff(file.Head) }); i >= 0 {
		return &activityFormats[i]
	}
	return nil
}

func readAll(body io.Reader, limit int64) ([]byte, error) {
	data, err := io.ReadAll(io.LimitReader(body, limit+1))
	if err == nil && int64(len(data)) > limit {
		err = fitness.Errorf(fitness.TooLarge, "it is larger than %s, the most that one file of this kind may be", humanize.IBytes(uint64(limit)))
	}
	return data, err
}

// unknownFormat fails a file that was meant to be imported, and skips one that
// merely lies among others, as photos do in an export.
func unknownFormat(file archive.File) error {
	extension := path.Ext(strings.TrimSuffix(strings.ToLower(file.Path), ".gz"))
	named := extension == ".zip" || slices.ContainsFunc(activityFormats, func(f activityFormat) bool { return f.extension == extension })
	switch {
	case file.Err != nil:
		return file.Err
	case apple.SniffClinical(file.Head):
		return fitness.Errorf(fitness.NoData, "it repeats an Apple Health export in a clinical format")
	case file.Inside && !named:
		return fitness.Errorf(fitness.NoData, "it holds nothing that Musette reads")
	case len(file.Head) == 0:
		return fitness.Errorf(fitness.Invalid, "it is empty; export or download it again")
	case named:
		return fitness.Errorf(fitness.Invalid, "its content is not %s, despite its name; export or download it again", strings.ToUpper(extension[1:]))
	}
	return fitness.Errorf(fitness.Invalid, "it is not a FIT, TCX or GPX file, nor an export that Musette reads")
}
