package coach

import (
	"slices"

	"github.com/musette/musette/internal/tools"
)

// outward lists the tools that reach outside the server, and those of the exercise library.
func (t toolset) outward() []tools.Tool {
	return slices.Concat(t.pushTools(), t.weatherTools(), t.researchTools(), t.exerciseTools(), t.liftTools())
}
