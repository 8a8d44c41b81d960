package corpus_test

import (
	"os"
	"testing"

	"github.com/musette/musette/internal/corpustest"
	"github.com/musette/musette/internal/optional"
)

func TestTheCorpusIsWhole(t *testing.T) {
	optional.Corpus().Announce(t)
	for _, file := range corpustest.Files(t, "") {
		if _, err := os.Stat(file.Path); err != nil {
			t.Error(err)
		}
	}
}
