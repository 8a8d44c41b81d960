package recorded_test

import (
	"path/filepath"
	"testing"

	"github.com/musette/musette/internal/optional"
)

func TestThereAreRepliesOfEachVendor(t *testing.T) {
	dir := optional.Recorded().Announce(t)
	for _, vendor := range []string{"garmin", "withings"} {
		if files, _ := filepath.Glob(filepath.Join(dir, vendor, "*.json")); len(files) == 0 {
			t.Errorf("%s has no replies of %s", dir, vendor)
		}
	}
}
