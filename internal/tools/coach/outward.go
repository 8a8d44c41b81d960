package coach

import (
	"context"

	"github.com/musette/musette/internal/coach"
	"github.com/musette/musette/internal/fitness"
	"github.com/musette/musette/internal/tools"
)

// outward lists the tools that reach outside the server, and those of the exercise library.
func (t toolset) outward() []tools.Tool { return nil }

// researchRace is the research action of races. The race has only a Name if it
// is not stored, and url is the argument or else the race's own.
func (t toolset) researchRace(_ context.Context, _ tools.Call, _ coach.Race, _ string) (any, error) {
	return nil, fitness.Errorf(fitness.Unavailable, "This server does not fetch pages.")
}
