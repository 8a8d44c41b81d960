// Package static holds the site's stylesheet, scripts and images. Each is
// served under a name that contains a hash of its content, so that browsers
// may keep it for good.
package static

import (
	"crypto/sha256"
	"embed"
	"encoding/hex"
	"io/fs"
	"path"
	"strings"
	"sync"
)

// Prefix is the path under which the site serves assets.
const Prefix = "/static/"

//go:embed *.css *.js *.svg
var files embed.FS

// Asset is one file.
type Asset struct {
	Content     []byte
	ContentType string
	hashedName  string
}

// URL is the address of the asset with this file name, such as "site.css".
func URL(name string) string { return Prefix + assets()[name].hashedName }

// Find returns the asset that a name from URL stands for. While replicas run
// different versions, a page may ask for another version's hash: it gets this
// version's file with exact false, which must not be cached.
func Find(hashedName string) (asset Asset, exact, ok bool) {
	stem, _, _ := strings.Cut(hashedName, ".")
	asset, ok = assets()[stem+path.Ext(hashedName)]
	return asset, ok && asset.hashedName == hashedName, ok
}

var assets = sync.OnceValue(func() map[string]Asset {
	// Package mime would also consult the host's tables, which can be wrong.
	types := map[string]string{
		".css": "text/css; charset=utf-8",
		".js":  "text/javascript; charset=utf-8",
		".svg": "image/svg+xml",
	}
	byName := map[string]Asset{}
	// Reading embedded files cannot fail.
	names, _ := fs.Glob(files, "*")
	for _, name := range names {
		content, _ := files.ReadFile(name)
		sum := sha256.Sum256(content)
		ext := path.Ext(name)
		byName[name] = Asset{
			Content:     content,
			ContentType: types[ext],
			hashedName:  strings.TrimSuffix(name, ext) + "." + hex.EncodeToString(sum[:6]) + ext,
		}
	}
	return byName
})
