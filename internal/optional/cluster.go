package optional

import (
	"os"
	"os/exec"
	"path/filepath"
)

// PostgreSQLPrograms is the folder of initdb and postgres, for a test that
// stops a server and so needs its own.
func PostgreSQLPrograms() Need {
	need := Need{os.Getenv("MUSETTE_TEST_POSTGRESQL_BIN"), "the test of a database restart: install PostgreSQL's server or set MUSETTE_TEST_POSTGRESQL_BIN"}
	// Debian keeps them off PATH.
	found, _ := filepath.Glob("/usr/lib/postgresql/*/bin/initdb")
	if onPath, err := exec.LookPath("initdb"); err == nil {
		found = append(found, onPath)
	}
	if need.Found == "" && len(found) > 0 {
		need.Found = filepath.Dir(found[len(found)-1])
	}
	return need
}
