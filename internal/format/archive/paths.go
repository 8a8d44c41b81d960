package archive

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/musette/musette/internal/fitness"
)

// WalkPaths visits local files, and those in and below folders. The limits
// hold for each file alone, and one that passes them is visited with the error.
func WalkPaths(paths []string, limits Limits, visit Visit) error {
	var places []place
	for _, path := range paths {
		places = append(places, expand(filepath.Clean(path))...)
	}
	slices.SortStableFunc(places, func(a, b place) int { return listsFirst(a.path, b.path) })
	places, bundles := gather(places, limits, func(at place) string { return at.path }, localMember)
	for i, at := range places {
		at.from, at.to = float64(i)/float64(len(places)), float64(i+1)/float64(len(places))
		w := walker{limits: limits, visit: visit}
		var err error
		if bundle := bundles.listedBy(at.path); bundle != nil {
			err = w.visitBundle(at, bundle)
		} else {
			err = w.openPath(at, filepath.FromSlash(at.path))
		}
		if fitness.Is(err, fitness.TooLarge) {
			err = w.refuse(at, err)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// expand lists the files below a folder. Any other path, an empty folder and
// one that cannot be read stand for themselves, so that each gets a verdict.
func expand(path string) []place {
	var found []place
	if info, err := os.Stat(path); err == nil && info.IsDir() {
		// The walk cannot fail, since its function does not.
		_ = fs.WalkDir(os.DirFS(path), ".", func(name string, entry fs.DirEntry, unreadable error) error {
			if unreadable != nil || !entry.IsDir() && !isClutter(name) {
				found = append(found, place{path: filepath.ToSlash(filepath.Join(path, name)), inside: true})
			}
			return nil
		})
	}
	if len(found) == 0 {
		return []place{{path: filepath.ToSlash(path)}}
	}
	return found
}

func (w *walker) openPath(at place, path string) error {
	info, err := os.Stat(path)
	var file *os.File
	// Opening a pipe would wait for a writer.
	if err == nil && (info.Mode().IsRegular() || info.IsDir()) {
		if file, err = os.Open(path); err == nil {
			defer file.Close()
		}
	}
	switch {
	case err != nil:
		return w.refuse(at, fitness.Errorf(fitness.Invalid, "it cannot be opened: %v", errors.Unwrap(err)))
	case info.IsDir() && !at.inside:
		return w.refuse(at, fitness.Errorf(fitness.NoData, "the folder has no files"))
	case !info.Mode().IsRegular() && at.inside:
		return w.refuse(at, fitness.Errorf(fitness.NoData, "it is not a regular file, and links to folders are not followed"))
	case !info.Mode().IsRegular():
		return w.refuse(at, fitness.Errorf(fitness.Invalid, "it is not a regular file; save it as one first"))
	}
	return w.open(at, io.NewSectionReader(file, 0, info.Size()))
}

func localMember(at place) (m member) {
	path := filepath.FromSlash(at.path)
	info, err := os.Stat(path)
	regular := err == nil && info.Mode().IsRegular()
	if regular {
		m.size = info.Size()
	}
	m.open = func() (io.ReadCloser, error) {
		if !regular {
			return nil, fitness.Errorf(fitness.Invalid, "it is not there, or is not a regular file")
		}
		file, err := os.Open(path)
		if err != nil {
			return nil, fitness.Errorf(fitness.Invalid, "it cannot be opened: %v", errors.Unwrap(err))
		}
		return file, nil
	}
	return m
}
