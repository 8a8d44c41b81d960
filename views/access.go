package views

import (
	"slices"
	"strings"

	"github.com/musette/musette/internal/account"
)

// The values of the form field "preset".
const (
	PresetRead       = "read"
	PresetCoach      = "coach"
	PresetEverything = "everything"
	PresetCustom     = "custom"
)

// Offer is what this server can give a grant at present.
type Offer struct {
	ToolCounts       map[account.Toolset]int
	WriteOff, RawOff bool
}

func (o Offer) presets() []option {
	return []option{
		{PresetRead, "Read", "Reads your training and health data. Changes nothing and sees no locations."},
		{PresetCoach, "Coach", "Reads, and may change your data and plans. Sees no locations." +
			either(o.ToolCounts[account.Coach] == 0, " This server has no coaching tools.", "")},
		{PresetEverything, "Everything", "Every toolset, with changes, locations, raw data and uploads." + o.withoutTools()},
		{PresetCustom, "Custom", "Choose toolsets and permissions one by one."},
	}
}

// withoutTools is a sentence that names the toolsets that have no tools, if any.
func (o Offer) withoutTools() string {
	empty := slices.DeleteFunc(account.Toolsets(), func(t account.Toolset) bool { return o.ToolCounts[t] > 0 })
	return either(len(empty) > 0, " No tools on this server: "+toolsetNames(empty)+".", "")
}

func (o Offer) toolCount(toolset account.Toolset) string {
	if o.ToolCounts[toolset] == 0 {
		return "no tools on this server"
	}
	return counted(o.ToolCounts[toolset], "tool", "tools")
}

// hasTools reports whether access reaches any tool.
func (o Offer) hasTools(access account.Access) bool {
	for _, toolset := range access.Toolsets {
		if o.ToolCounts[toolset] > 0 {
			return true
		}
	}
	return false
}

func toolsetOption(toolset account.Toolset) option {
	o := option{Value: string(toolset), Label: string(toolset)}
	switch toolset {
	case account.Core:
		o.Label, o.Hint = "Core", "Your history, merged from every source."
	case account.Withings:
		o.Label, o.Hint = "Withings", "Scales, sleep and heart data as Withings has them."
	case account.Tymewear:
		o.Label, o.Hint = "Tymewear", "Breathing data and ventilatory thresholds."
	case account.Strength:
		o.Label, o.Hint = "Strength", "Lifting history and routines."
	case account.Coach:
		o.Label, o.Hint = "Coach", "Training plans and a coach's notes."
	}
	return o
}

func toolsetNames(toolsets []account.Toolset) string {
	if len(toolsets) == len(account.Toolsets()) {
		return "All toolsets"
	}
	names := make([]string, len(toolsets))
	for i, toolset := range toolsets {
		names[i] = toolsetOption(toolset).Label
	}
	return strings.Join(names, ", ")
}
