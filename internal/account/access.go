package account

import (
	"slices"
	"strings"

	"github.com/musette/musette/internal/fitness"
)

// Toolset names a group of tools that is granted as one.
type Toolset string

// The toolsets.
const (
	Core     Toolset = "core"
	Withings Toolset = "withings"
	Tymewear Toolset = "tymewear"
	Strength Toolset = "strength"
	Coach    Toolset = "coach"
)

// Toolsets returns every toolset, in the order that lists show them.
func Toolsets() []Toolset { return []Toolset{Core, Withings, Tymewear, Strength, Coach} }

// ParseToolsets reads names separated by commas. Empty text gives none.
func ParseToolsets(text string) ([]Toolset, error) {
	toolsets := splitToolsets(strings.ToLower(text))
	if err := checkToolsets(toolsets); err != nil {
		return nil, err
	}
	return inOrder(toolsets), nil
}

func splitToolsets(text string) (toolsets []Toolset) {
	for name := range strings.SplitSeq(text, ",") {
		if name = strings.TrimSpace(name); name != "" {
			toolsets = append(toolsets, Toolset(name))
		}
	}
	return toolsets
}

func joinToolsets(toolsets []Toolset, separator string) string {
	names := make([]string, len(toolsets))
	for i, toolset := range toolsets {
		names[i] = string(toolset)
	}
	return strings.Join(names, separator)
}

func checkToolsets(toolsets []Toolset) error {
	for _, toolset := range toolsets {
		if !slices.Contains(Toolsets(), toolset) {
			return fitness.FieldErrorf("toolsets", "%q is not a toolset. Choose from %s.", fitness.CleanLine(string(toolset), 40), joinToolsets(Toolsets(), ", "))
		}
	}
	return nil
}

// inOrder returns each toolset once, in the order of Toolsets.
func inOrder(toolsets []Toolset) (ordered []Toolset) {
	for _, toolset := range Toolsets() {
		if slices.Contains(toolsets, toolset) {
			ordered = append(ordered, toolset)
		}
	}
	return ordered
}

// Access is what a grant allows.
type Access struct {
	// Toolsets may be read; those also in Write may make changes.
	Toolsets, Write []Toolset
	// Location allows coordinates, Raw allows raw data and exports, and Upload
	// allows sending files. Compact lists few tools, which reach the rest.
	Location, Raw, Upload, Compact bool
}

// Reads reports whether the toolset is granted.
func (a Access) Reads(t Toolset) bool { return slices.Contains(a.Toolsets, t) }

// Writes reports whether the toolset is granted and may make changes.
func (a Access) Writes(t Toolset) bool { return a.Reads(t) && slices.Contains(a.Write, t) }

// Validate refuses access that names an unknown toolset, writes to one that it
// cannot read, or allows nothing. Its field errors name "toolsets" and "write".
func (a Access) Validate() error {
	if err := checkToolsets(slices.Concat(a.Toolsets, a.Write)); err != nil {
		return err
	}
	if len(a.Toolsets) == 0 && !a.Upload {
		return fitness.FieldErrorf("toolsets", "Choose at least one toolset, or allow uploads.")
	}
	for _, toolset := range a.Write {
		if !a.Reads(toolset) {
			return fitness.FieldErrorf("write", "Writing to %s needs that toolset too. Add it, or take writing off.", toolset)
		}
	}
	return nil
}

// normalized orders the toolsets. Without any, it drops the permissions that
// widen reading, so that an upload key reads nothing.
func (a Access) normalized() Access {
	if len(a.Toolsets) == 0 {
		return Access{Upload: a.Upload}
	}
	a.Toolsets, a.Write = inOrder(a.Toolsets), inOrder(a.Write)
	return a
}

// under returns what is left of the access under the server's off switches.
func (a Access) under(policy Policy) Access {
	if policy.WriteOff {
		a.Write = nil
	}
	a.Raw = a.Raw && !policy.RawOff
	return a
}

// PresetRead is the default: the core tools, read-only and without location.
func PresetRead() Access { return Access{Toolsets: []Toolset{Core}} }

// PresetCoach reads and writes through the core and coach tools.
func PresetCoach() Access {
	return Access{Toolsets: []Toolset{Core, Coach}, Write: []Toolset{Core, Coach}}
}

// PresetEverything has every toolset and permission, in a compact list.
func PresetEverything() Access {
	return Access{Toolsets: Toolsets(), Write: Toolsets(), Location: true, Raw: true, Upload: true, Compact: true}
}
