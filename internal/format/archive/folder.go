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

// WalkFolder visits the files in and below a folder. The limits hold for each
// of its files alone, and one that passes them is visited with the error.
func WalkFolder(name, dir string, limits Limits, visit Visit) error {
	var paths []string
	err := fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, unreadable error) error {
		if unreadable != nil || !entry.IsDir() && !isClutter(name) {
			paths = append(paths, name)
		}
		return nil
	})
	if err != nil {
		return err
	}
	if len(paths) == 0 {
		return visit(File{Path: name, Err: fitness.Errorf(fitness.NoData, "the folder is empty")})
	}
	slices.SortStableFunc(paths, csvFirst)
	root := place{path: name, to: 1}
	for i, name := range paths {
		w, at := walker{limits: limits, visit: visit}, root.child(name, i, len(paths))
		err := w.openPath(at, filepath.Join(dir, name))
		if fitness.Is(err, fitness.TooLarge) {
			err = w.refuse(at, err)
		}
		if err != nil {
			return err
		}
	}
	return nil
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
	case !info.Mode().IsRegular():
		return w.refuse(at, fitness.Errorf(fitness.NoData, "it is not a regular file, and links to folders are not followed"))
	}
	return w.open(at, io.NewSectionReader(file, 0, info.Size()))
}
