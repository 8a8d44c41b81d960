package initdb_test

import (
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/musette/musette/internal/optional"
)

func TestInitdbRuns(t *testing.T) {
	if output, err := exec.Command(filepath.Join(optional.PostgreSQLPrograms().Announce(t), "initdb"), "--version").CombinedOutput(); err != nil {
		t.Errorf("%v: %s", err, output)
	}
}
