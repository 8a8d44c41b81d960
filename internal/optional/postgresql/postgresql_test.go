package postgresql_test

import (
	"testing"

	"github.com/musette/musette/internal/optional"
	"github.com/musette/musette/internal/store"
	"github.com/musette/musette/internal/store/storetest"
)

func TestTestsUsePostgreSQL(t *testing.T) {
	optional.PostgreSQL().Announce(t)
	if dialect := storetest.New(t).Dialect(); dialect != store.PostgreSQL {
		t.Errorf("tests get %s", dialect)
	}
}
