package views

import (
	"fmt"
	"math"

	"github.com/musette/musette/internal/fitness"
	"github.com/musette/musette/internal/history"
)

func trainingLinks() []Link {
	return []Link{{"Today", "/readiness"}, {"Fitness", "/fitness"}, {"Volume", "/volume"}, {"Bests", "/bests"}, {"Thresholds", "/thresholds"}}
}

// Training is what the pages about a range of training have in common.
type Training struct {
	Period    Period
	Freshness history.Freshness
	// Sport is the one shown, or empty for all. Sports are those that can be chosen.
	Sport  fitness.Sport
	Sports []fitness.Sport
}

func (t Training) sportLinks() []Link {
	links := []Link{{"All sports", t.Period.urlWith("sport", "")}}
	for _, sport := range t.Sports {
		links = append(links, Link{sport.Label(), t.Period.urlWith("sport", string(sport))})
	}
	return links
}

// unknownDays warns when the days up to one are not all known to be rest days.
func unknownDays(f history.Freshness, upTo, today fitness.Date) (text string) {
	switch upTo = min(upTo, today); {
	case f.LastActivity == nil:
	case f.UnsyncedFrom != nil && *f.UnsyncedFrom <= upTo:
		text = "A connection is behind. From " + dateLabel(*f.UnsyncedFrom) + " on, days without an activity count as rest here, but are not known to be."
	case len(f.Syncs) == 0 && *f.LastActivity < min(upTo, today-1):
		text = "Your last activity is from " + dateLabel(*f.LastActivity) + ", and no account is connected. Later days count as rest here."
	}
	if last := f.LastImported; last != nil && len(f.Syncs) > 0 && *last < min(upTo, today-1) {
		text += " Much of your training comes by file or by hand, last on " + dateLabel(*last) + ", so later days may lack sessions."
	}
	if f.Backfilling {
		text += " Older history is still being synced."
	}
	return text
}

// numberOf is a figure that has no unit.
func numberOf(label string, value *float64, decimals int) reading {
	return storedUnit("", decimals).reading(label, value)
}

func signed(value float64, decimals int) string {
	return either(fitness.Round(value, decimals) > 0, "+", "") + decimal(value, decimals)
}

func sharePct(part, whole float64) *float64 {
	if whole <= 0 {
		return nil
	}
	return new(100 * part / whole)
}

func methodName(method fitness.LoadMethod) string {
	return either(method == fitness.ByRPE, "RPE", slugWords(string(method)))
}

// zoneList is the zones of one channel, with the time in each if that is known.
type zoneList struct {
	Title, Lead string
	Rows        []zoneRow
}

type zoneRow struct {
	Name, Range, Time string
	// Permille is its share of the list's time.
	Permille int64
}

// zonesOf takes the floors of the zones from the second on, the seconds in each zone, or both.
func (m measures) zonesOf(channel fitness.Channel, floors, seconds []float64) zoneList {
	label, u := m.channel(channel)
	list := zoneList{Title: label, Lead: either(floors != nil, u.Symbol, ""), Rows: make([]zoneRow, max(len(floors)+1, len(seconds)))}
	if channel == fitness.Speed && m.sport == fitness.Running {
		list.Lead = joined(list.Lead, "grade-adjusted")
	}
	total := 0.0
	for _, s := range seconds {
		total += s
	}
	for i := range list.Rows {
		row := &list.Rows[i]
		switch row.Name = fmt.Sprint("Z", i+1); {
		case len(floors) == 0:
		case i == 0:
			row.Range = either(u.pace, "over ", "under ") + u.number(&floors[0])
		case i == len(floors):
			row.Range = either(u.pace, "under ", "from ") + u.number(&floors[i-1])
		default:
			row.Range = u.number(&floors[i-1]) + "–" + u.number(&floors[i])
		}
		if i < len(seconds) && total > 0 {
			row.Time, row.Permille = either(floors != nil, stopwatch(seconds[i]), hoursAndMinutes(&seconds[i])), int64(math.Round(1000*seconds[i]/total))
		}
	}
	return list
}

// durationName names the length of a best effort: "5 s", "20 min" or "1.5 h".
func durationName(seconds float64) string {
	switch {
	case seconds < 60:
		return decimal(seconds, 0) + " s"
	case seconds < 3600:
		return decimal(seconds/60, 1) + " min"
	}
	return decimal(seconds/3600, 1) + " h"
}

// distanceName names the distance of a best effort as races do, whatever the user's units.
func (m measures) distanceName(metres float64) string {
	near := func(other float64) bool { return math.Abs(metres-other) < 1 }
	switch {
	case near(metresPerMile):
		return "Mile"
	case near(21097.5):
		return "Half marathon"
	case near(42195):
		return "Marathon"
	case metres < 1000 || m.sport == fitness.Swimming:
		return decimal(metres, 0) + " m"
	}
	return decimal(metres/1000, 1) + " km"
}
