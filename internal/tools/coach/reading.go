package coach

import "github.com/musette/musette/internal/tools"

// reading lists the tools that read the history and judge it.
func (t toolset) reading() []tools.Tool { return nil }
