package main

import (
	"archive/zip"
	"bytes"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// The tests in cmd/musette run the command whole, and the program that it packs.

func moduleWith(t *testing.T, files map[string]string) module {
	t.Helper()
	m := module{t.TempDir(), map[string]bool{".": true, "linked": true}}
	for _, folder := range []string{"linked", "unused"} {
		if err := os.Mkdir(filepath.Join(m.dir, folder), 0o700); err != nil {
			t.Fatal(err)
		}
	}
	for name, text := range files {
		if err := os.WriteFile(filepath.Join(m.dir, name), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return m
}

func TestNoticesHoldEachTextOfWhatIsLinkedOnce(t *testing.T) {
	modules := map[string]module{
		"one v1": moduleWith(t, map[string]string{"LICENSE": "<shared>\n", "NOTICE": "<notice>", "license.go": "<code>"}),
		"two v2": moduleWith(t, map[string]string{"COPYING": "<shared>\r\n", "linked/License.txt": "<inner>", "unused/LICENSE": "<unused>"}),
	}
	text, err := notices(modules)
	for part, want := range map[string]int{"<shared>": 1, "<notice>": 1, "<inner>": 1, "<code>": 0, "<unused>": 0, "one v1: LICENSE\ntwo v2: COPYING\n": 1} {
		if got := strings.Count(text, part); err != nil || got != want {
			t.Errorf("%q shows %d times, want %d; %v", part, got, want, err)
		}
	}
	modules["bare v3"] = moduleWith(t, nil)
	if _, err := notices(modules); err == nil || !strings.Contains(err.Error(), "bare v3 has no licence") {
		t.Errorf("got %v", err)
	}
}

func TestAZIPHoldsItsFilesInOneFolder(t *testing.T) {
	var packed bytes.Buffer
	if err := packZIP(&packed, "folder", []entry{{"musette.exe", 0o755, []byte("program")}}); err != nil {
		t.Fatal(err)
	}
	archive, err := zip.NewReader(bytes.NewReader(packed.Bytes()), int64(packed.Len()))
	if err != nil {
		t.Fatal(err)
	}
	if content, err := fs.ReadFile(archive, "folder/musette.exe"); string(content) != "program" {
		t.Errorf("got %q, %v", content, err)
	}
}

func TestBadOptionsAreNamed(t *testing.T) {
	for want, o := range map[string]options{
		"such as v1.2.0": {Version: "../1 2"},
		"is no target":   {Version: "v1.2.0", Targets: []target{"linux"}},
	} {
		if err := o.complete(); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
