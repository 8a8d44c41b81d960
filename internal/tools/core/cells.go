package core

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/musette/musette/internal/fitness"
	"github.com/musette/musette/internal/tools"
)

// clockText writes seconds as 4:15 or 1:02:03.
func clockText(seconds float64) string {
	s := int(math.Round(seconds))
	if s < 3600 {
		return fmt.Sprintf("%d:%02d", s/60, s%60)
	}
	return fmt.Sprintf("%d:%02d:%02d", s/3600, s/60%60, s%60)
}

// paceText is empty without a speed, or for a sport that is not told by pace.
func paceText(sport fitness.Sport, mps *float64) string {
	switch {
	case mps == nil || *mps < 0.1:
	case sport == fitness.Running:
		return clockText(1000 / *mps) + "/km"
	case sport == fitness.Swimming:
		return clockText(100 / *mps) + "/100m"
	}
	return ""
}

// text is a column that is null where it is empty.
func text[Item any, Text ~string](name string, value func(Item) Text) tools.Column[Item] {
	return tools.Column[Item]{Name: name, Cell: func(item Item) tools.Cell { return tools.Text(string(value(item))) }}
}

func count[Item any](name string, value func(Item) int) tools.Column[Item] {
	return tools.Column[Item]{Name: name, Cell: func(item Item) tools.Cell { return value(item) }}
}

// tableOf is nil without items.
func tableOf[Item any](items []Item, columns ...tools.Column[Item]) *tools.Table {
	if len(items) == 0 {
		return nil
	}
	return new(tools.NewTable(items, columns...))
}

func joinNotes(notes ...string) string {
	return strings.Join(slices.DeleteFunc(slices.Clone(notes), func(note string) bool { return note == "" }), " ")
}

// changePct is how much a value is above another, in percent; nil if that cannot be said.
func changePct(value, other *float64) *float64 {
	if value == nil || other == nil || *other == 0 {
		return nil
	}
	return new(100 * (*value / *other - 1))
}
