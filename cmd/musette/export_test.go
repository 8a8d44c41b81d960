package main

import (
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/musette/musette/internal/format/fit/fittest"
)

func TestExportWritesAPrivateFileThatImportRestores(t *testing.T) {
	i, folder := newInstall(t), t.TempDir()
	path := filepath.Join(folder, "mine.zip")
	i.run("user", "add", "from@example.com", "--timezone", "Asia/Tokyo")
	i.run("user", "add", "to@example.com")
	i.run("import", "from@example.com", i.file("ride.fit", fittest.Workout{Seconds: 60}.Bytes(t)))

	i.fails("nobody@example.com", "export", "nobody@example.com", path)
	i.fails("a folder that is there", "export", "from@example.com", filepath.Join(folder, "no", "mine.zip"))
	i.must(os.WriteFile(path, []byte("something else"), 0o644))
	i.fails("--force", "export", "from@example.com", path)
	i.run("export", "from@example.com", path, "--force")
	info, err := os.Stat(path)
	i.must(err)
	if left, _ := os.ReadDir(folder); len(left) != 1 || runtime.GOOS != "windows" && info.Mode().Perm() != 0o600 {
		t.Errorf("the folder has %v, and the file's mode is %v", left, info.Mode())
	}
	if said := i.run("import", "to@example.com", path); !strings.Contains(said, "1 workout") || !strings.Contains(said, "imported   "+path+"/musette-export-") {
		t.Errorf("import said:\n%s", said)
	}
}
