package chromium_test

import (
	"os/exec"
	"strings"
	"testing"

	"github.com/musette/musette/internal/optional"
)

func TestChromiumRuns(t *testing.T) {
	version, err := exec.Command(optional.Chromium().Announce(t), "--version").Output()
	if err != nil || !strings.Contains(string(version), "Chrom") {
		t.Errorf("got %q, %v", version, err)
	}
}
