package strava

import (
	"strings"
	"testing"

	"github.com/musette/musette/internal/fitness"
	"github.com/musette/musette/internal/format/table"
)

func TestEveryTranslationHasOneSport(t *testing.T) {
	seen := map[string]bool{}
	for english, names := range translations {
		if _, _, ok := fitness.ParseSport(english); !ok {
			t.Errorf("%q is no sport", english)
		}
		for name := range strings.SplitSeq(names, "|") {
			if seen[name] || table.Fold(name) != name {
				t.Errorf("%q is listed twice or is not folded", name)
			}
			seen[name] = true
		}
	}
}
