package axe_test

import (
	"bytes"
	"os"
	"testing"

	"github.com/musette/musette/internal/optional"
)

func TestAxeIsInstalled(t *testing.T) {
	script, err := os.ReadFile(optional.Axe().Announce(t))
	if !bytes.HasPrefix(script, []byte("/*! axe v")) {
		t.Errorf("the script is not axe-core: %v", err)
	}
}
