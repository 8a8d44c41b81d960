package packaging_test

import (
	"os/exec"
	"testing"

	"github.com/musette/musette/internal/optional"
)

func TestThePackagingToolsAreThere(t *testing.T) {
	optional.Packaging().Announce(t)
	for _, name := range []string{"tar", "sha256sum"} {
		if _, err := exec.LookPath(name); err != nil {
			t.Error(err)
		}
	}
}
