package ingest

import (
	"context"
	"time"

	"github.com/musette/musette/internal/fitness"
	"github.com/musette/musette/internal/format/liftlog"
	"github.com/musette/musette/internal/store"
)

// WeightUnit is "kg" or "lb", or empty while it is not known.
type WeightUnit = liftlog.WeightUnit

// askingTime is how long an upload is kept while it waits for an answer.
const askingTime = 7 * 24 * time.Hour

func checkUnit(unit WeightUnit) error {
	if unit != "" && unit != liftlog.Kilograms && unit != liftlog.Pounds {
		return fitness.FieldErrorf("weight_unit", "The weight unit is kg or lb.")
	}
	return nil
}

// NameWeightUnit answers an import that is asking, and queues the files that waited.
func (s *Service) NameWeightUnit(ctx context.Context, user fitness.UserID, id string, unit WeightUnit) error {
	return s.reopen(ctx, user, id, func(tx *store.Store, entry *store.Import) error {
		switch {
		case entry.State != StateAsking:
			return fitness.Errorf(fitness.Conflict, "This import is not waiting for a weight unit. To correct one, undo the import and send the file again.")
		case unit == "" || checkUnit(unit) != nil:
			return fitness.FieldErrorf("weight_unit", "Choose kg or lb.")
		}
		entry.State, entry.WeightUnit = StateQueued, string(unit)
		return tx.DeleteImportFiles(ctx, user, entry.ID, NeedsUnit)
	})
}

func (s *Service) stopAsking(ctx context.Context, entry store.Import) error {
	entry.State, entry.Problem = StateFailed, "no weight unit was named within a week; send the files that needed one again"
	return s.db.UpdateImport(ctx, entry)
}
