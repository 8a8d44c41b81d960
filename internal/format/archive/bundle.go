package archive

import (
	"io"
	"path"
	"slices"
	"strings"

	"github.com/musette/musette/internal/fitness"
)

// BundleList is the file that makes its folder one of Musette's own exports.
const BundleList = "musette-export.json"

// Beside its list, a bundle has these files and the files in these folders.
var (
	bundleFiles   = []string{BundleList, "README.txt"}
	bundleFolders = []string{"data", "originals", "samples", "tables"}
)

// Bundle is files that refer to each other. They are visited as one File, and
// opened by name in any order, whether they are in a ZIP or in a folder.
type Bundle struct {
	members map[string]member
	// size is that of all members. opened counts a member each time, and is held to limit.
	size, opened, limit int64
}

type member struct {
	size int64
	open func() (io.ReadCloser, error)
}

// Open takes a path from the bundle's folder. Its errors, and those of reading,
// are fitness.Errors.
func (b *Bundle) Open(name string) (io.ReadCloser, error) {
	m, found := b.members[name]
	if !found {
		return nil, fitness.Errorf(fitness.Invalid, "it is missing from the export; import the whole ZIP or folder")
	}
	if b.opened += m.size; b.opened > b.limit {
		return nil, fitness.Errorf(fitness.TooLarge, "the export unpacks to more than one import may")
	}
	content, err := m.open()
	if err != nil {
		return nil, err
	}
	return struct {
		io.Reader
		io.Closer
	}{explained{content}, content}, nil
}

// bundles are keyed by their folder, with its last slash.
type bundles map[string]*Bundle

// gather finds the bundles among some files. Of each it leaves only the list,
// which stands for it.
func gather[T any](files []T, limits Limits, name func(T) string, describe func(T) member) ([]T, bundles) {
	found := bundles{}
	for _, file := range files {
		if folder, base := path.Split(name(file)); base == BundleList {
			found[folder] = &Bundle{members: map[string]member{}, limit: limits.UnpackedBytes}
		}
	}
	return slices.DeleteFunc(files, func(file T) bool {
		bundle, inner := found.home(name(file))
		if bundle == nil {
			return false
		}
		m := describe(file)
		bundle.members[inner], bundle.size = m, bundle.size+m.size
		return inner != BundleList
	}), found
}

// home gives the bundle that a file belongs to, or nil, and its name there.
func (all bundles) home(name string) (*Bundle, string) {
	folder, base := path.Split(name)
	if slices.Contains(bundleFiles, base) {
		return all[folder], base
	}
	if above, inner := path.Split(strings.TrimSuffix(folder, "/")); slices.Contains(bundleFolders, inner) {
		return all[above], inner + "/" + base
	}
	return nil, ""
}

// listedBy gives the bundle whose list a file is, or nil.
func (all bundles) listedBy(name string) *Bundle {
	if folder, base := path.Split(name); base == BundleList {
		return all[folder]
	}
	return nil
}

func (w *walker) visitBundle(at place, b *Bundle) error {
	at.read = func() float64 { return float64(b.opened) / float64(b.size+1) }
	return w.visit(File{Path: path.Dir(at.path), Inside: at.inside, Progress: at.progress, Body: strings.NewReader(""), Bundle: b})
}
