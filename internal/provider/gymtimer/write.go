package gymtimer

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/musette/musette/internal/fitness"
	"github.com/musette/musette/internal/provider"
)

const (
	// maxTries bounds the repeats of a change that meets the phone's.
	maxTries = 3
	// grace is the time for finding out and tidying up after the caller has left.
	grace = 20 * time.Second
)

// Area is the part of a Library that a change depends on. Exercises are in each.
type Area int

// The areas.
const (
	ExerciseArea Area = iota
	TemplateArea
	NutritionArea
)

func (a Area) entities() []entity {
	switch a {
	case TemplateArea:
		return []entity{exerciseEntity, templateEntity, slotEntity}
	case NutritionArea:
		return []entity{exerciseEntity, planEntity, dayEntity, mealEntity}
	}
	return []entity{exerciseEntity}
}

// Outcome is what a Write did.
type Outcome struct {
	// Done says that iCloud has the change, even if there is an error too.
	Done bool
	// Library is as the change left it.
	Library Library
	// Leftovers counts replaced or deleted records that could not be removed.
	Leftovers int
}

// Write makes one change: in iCloud, then in the store. It reads the area anew and
// lets plan fill a batch, and does both again if the phone gets in between.
func (c *Client) Write(ctx context.Context, link provider.Link, sink provider.Sink, area Area, plan func(Library, *Batch) error) (Outcome, error) {
	db, m := c.open(link), newMirror(link, sink)
	if err := m.load(ctx, LibraryKind); err != nil {
		return Outcome{}, err
	}
	entities := area.entities()
	if len(m.saved) == 0 {
		entities = libraryEntities() // a part of it must not pass for the whole
	}
	if err := db.refresh(ctx, m, entities); err != nil {
		return Outcome{}, err
	}
	var outcome Outcome
	var err error
	for try := 1; ; try++ {
		batch := &Batch{mirror: m, now: link.Now()}
		if err = plan(m.library().library(), batch); err == nil {
			outcome.Leftovers, err = db.commit(ctx, batch)
		}
		if !conflicts(err) || try == maxTries {
			break
		}
		if err = db.confirm(ctx, m, namesOf(slices.Concat(batch.updates, batch.deletes))); err != nil {
			break
		}
	}
	outcome.Done, outcome.Library = err == nil, m.library().library()
	if saveErr := m.saveLibrary(context.WithoutCancel(ctx)); err == nil {
		err = saveErr
	}
	return outcome, err
}

func conflicts(err error) bool {
	return slices.Contains([]string{codeConflict, codeExists, codeNotFound}, codeOf(err))
}

func namesOf(operations []operation) (names []string) {
	for _, op := range operations {
		names = append(names, op.name)
	}
	return slices.Compact(slices.Sorted(slices.Values(names)))
}

// commit sends a batch, in one atomic request if it fits. Otherwise one request
// decides: those before it only add what the app does not show yet, and are undone
// if it fails, and those after it only delete what the app no longer shows.
func (d database) commit(ctx context.Context, b *Batch) (leftovers int, err error) {
	if b.err != nil {
		return 0, b.err
	}
	if err := d.attachPhoto(ctx, b); err != nil {
		return 0, err
	}
	all := slices.Concat(b.creates, b.updates, b.deletes)
	requests := max(1, (len(b.creates)+len(b.updates)+batchLimit-1)/batchLimit)
	decided := min(len(all), requests*batchLimit)
	for chunk := range slices.Chunk(all[:decided], batchLimit) {
		if err = d.submit(ctx, b.mirror, chunk); err != nil {
			break
		}
		requests--
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), grace)
	defer cancel()
	switch {
	case err == nil:
		return d.sweep(ctx, b.mirror, all[decided:]), nil
	case errors.Is(err, errUnknown) && requests == 1:
		return 0, err
	case errors.Is(err, errUnknown), d.sweep(ctx, b.mirror, b.creates) > 0:
		return 0, fitness.Errorf(fitness.Unavailable, "iCloud failed partway, and the change was not made. An unfinished copy may be left, which the next saved plan removes. Try again.")
	}
	return 0, err
}

// sweep deletes those of some operations' records that exist, and counts those that it could not.
func (d database) sweep(ctx context.Context, m *mirror, operations []operation) int {
	for try := 1; ; try++ {
		var deletes []operation
		for _, op := range operations {
			if _, exists := m.records[op.name]; exists {
				deletes = append(deletes, operation{verb: remove, entity: op.entity, name: op.name})
			}
		}
		if len(deletes) == 0 || try > maxTries {
			return len(deletes)
		}
		for chunk := range slices.Chunk(deletes, batchLimit) {
			err := d.submit(ctx, m, chunk)
			if conflicts(err) {
				err = d.confirm(ctx, m, namesOf(chunk))
			}
			if err != nil {
				try = maxTries // only a conflict is worth another
				break
			}
		}
	}
}

var errUnknown = fitness.Errorf(fitness.Unavailable,
	"iCloud's answer was lost, and Musette could not find out whether the change was saved. Do not repeat it before a read or the app shows that it is missing.")

// submit makes one atomic request. If its reply is lost it looks whether that was
// carried out, and only if not sends it again. Should the first still arrive, the
// record names and change tags keep the two from both counting.
func (d database) submit(ctx context.Context, m *mirror, operations []operation) error {
	for try := 1; ; try++ {
		if err := ctx.Err(); err != nil {
			return err
		}
		err := d.modify(ctx, m, operations)
		refused := codeOf(err) != "" || provider.CauseOf(err) == provider.Limited
		if err == nil || refused && (try == 1 || !conflicts(err)) {
			return err
		}
		failure, failed := errors.AsType[*provider.Failure](err)
		switch landed, lookErr := d.landed(ctx, m, operations); {
		case lookErr != nil:
			return errUnknown
		case landed:
			return nil
		case try == 2 || failed && failure.RetryAfter > 0:
			return err
		}
	}
}
