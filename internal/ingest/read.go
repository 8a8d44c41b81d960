package ingest

import (
	"fmt"
	"io"
	"path"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"
	"github.com/dustin/go-humanize/english"

	"github.com/musette/musette/internal/fitness"
	"github.com/musette/musette/internal/format/archive"
	"github.com/musette/musette/internal/format/fit"
	"github.com/musette/musette/internal/format/gpx"
	"github.com/musette/musette/internal/format/tcx"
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

// content is what one file gave: at least one recording.
type content struct {
	// original is the file to keep, if there is one.
	original   []byte
	recordings []fitness.Recording
	// remark follows the count in the verdict.
	remark string
}

func (c content) verdict() (Verdict, string) {
	message := english.Plural(len(c.recordings), "workout", "")
	if slices.ContainsFunc(c.recordings, func(r fitness.Recording) bool { return r.Recovered }) {
		return Recovered, message + " rebuilt from a damaged or unfinished file; a part may be missing"
	}
	return Imported, message + c.remark
}

// readFile parses a file by its content. The error is a clause for people.
func readFile(file archive.File, limit int64) (found content, err error) {
	if file.Err != nil {
		return content{}, file.Err
	}
	i := slices.IndexFunc(activityFormats, func(f activityFormat) bool { return f.sniff(file.Head) })
	if i < 0 {
		return content{}, unknownFormat(file)
	}
	if found.original, err = readAll(file.Body, limit); err != nil {
		return content{}, err
	}
	// One file that trips a parser must not stop the others.
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("the %s parser panicked: %v", activityFormats[i].extension, cause)
		}
	}()
	found.recordings, err = activityFormats[i].parse(found.original)
	return found, err
}

func readAll(body io.Reader, limit int64) ([]byte, error) {
	data, err := io.ReadAll(io.LimitReader(body, limit+1))
	if err == nil && int64(len(data)) > limit {
		err = fitness.Errorf(fitness.TooLarge, "it is larger than %s, the most that one activity file may be", humanize.IBytes(uint64(limit)))
	}
	return data, err
}

// unknownFormat fails a file that was meant to be imported, and skips one that
// merely lies among others, as photos do in an export.
func unknownFormat(file archive.File) error {
	extension := path.Ext(strings.TrimSuffix(strings.ToLower(file.Path), ".gz"))
	named := extension == ".zip" || slices.ContainsFunc(activityFormats, func(f activityFormat) bool { return f.extension == extension })
	switch {
	case file.Inside && !named:
		return fitness.Errorf(fitness.NoData, "it is not an activity file")
	case len(file.Head) == 0:
		return fitness.Errorf(fitness.Invalid, "it is empty; export or download it again")
	case named:
		return fitness.Errorf(fitness.Invalid, "its content is not %s, despite its name; export or download it again", strings.ToUpper(extension[1:]))
	}
	return fitness.Errorf(fitness.Invalid, "it is not a FIT, TCX or GPX file, nor a ZIP or gzip archive of those")
}
