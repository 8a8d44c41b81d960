package main

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"
)

// entry is a file in an archive.
type entry struct {
	name    string
	mode    fs.FileMode
	content []byte
}

// packedAt dates every entry, so that the same source gives the same bytes.
func packedAt() time.Time { return time.Date(2026, time.January, 1, 0, 0, 0, 0, time.UTC) }

// archive builds the program and packs it with its papers, in one folder.
func (t target) archive(version string) (name string, content []byte, err error) {
	binary, err := t.build(version)
	if err != nil {
		return "", nil, err
	}
	entries, err := papers()
	if err != nil {
		return "", nil, err
	}
	binaryName, extension, pack := "musette", ".tar.gz", packTar
	if strings.HasPrefix(string(t), "windows/") {
		binaryName, extension, pack = "musette.exe", ".zip", packZIP
	}
	folder := "musette_" + version + "_" + strings.Replace(string(t), "/", "_", 1)
	var packed bytes.Buffer
	err = pack(&packed, folder, append(entries, entry{binaryName, 0o755, binary}))
	return folder + extension, packed.Bytes(), err
}

func (t target) build(version string) ([]byte, error) {
	dir, err := os.MkdirTemp("", "musette-release-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(dir)
	path := filepath.Join(dir, "musette")
	if _, err := t.goCommand("build", "-trimpath", "-ldflags=-s -w -X main.stampedVersion="+version, "-o", path, program); err != nil {
		return nil, err
	}
	return os.ReadFile(path)
}

// papers reads what goes beside the program. Hidden files stay out.
func papers() (entries []entry, err error) {
	for _, root := range []string{"README.md", "LICENSE", noticesFile, "SECURITY.md", "CONTRIBUTING.md", "docs"} {
		err = errors.Join(err, filepath.WalkDir(root, func(path string, file fs.DirEntry, err error) error {
			name := filepath.ToSlash(path)
			if err != nil || file.IsDir() || strings.Contains(name, "/.") {
				return err
			}
			content, err := os.ReadFile(path)
			entries = append(entries, entry{name, 0o644, content})
			return err
		}))
	}
	return entries, err
}

func packTar(to io.Writer, folder string, entries []entry) error {
	compressed := gzip.NewWriter(to)
	archive := tar.NewWriter(compressed)
	for _, e := range entries {
		if err := archive.WriteHeader(&tar.Header{Name: folder + "/" + e.name, Mode: int64(e.mode), Size: int64(len(e.content)), ModTime: packedAt()}); err != nil {
			return err
		}
		if _, err := archive.Write(e.content); err != nil {
			return err
		}
	}
	return errors.Join(archive.Close(), compressed.Close())
}

func packZIP(to io.Writer, folder string, entries []entry) error {
	archive := zip.NewWriter(to)
	for _, e := range entries {
		header := &zip.FileHeader{Name: folder + "/" + e.name, Method: zip.Deflate, Modified: packedAt()}
		header.SetMode(e.mode)
		file, err := archive.CreateHeader(header)
		if err != nil {
			return err
		}
		if _, err := file.Write(e.content); err != nil {
			return err
		}
	}
	return archive.Close()
}
