package views

import (
	"cmp"
	"fmt"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/musette/musette/internal/fitness"
	"github.com/musette/musette/internal/history"
)

// Coverage is what CoveragePage shows.
type Coverage struct {
	history.Coverage
	// Shown is the one of Tracks that the calendar draws, for Year.
	Shown    history.Track
	Year     int
	Accounts Accounts
}

func trackTitle(t history.Track) string {
	return kindName(t.Kind) + " from " + cmp.Or(t.Source, "all sources")
}

func (c Coverage) hasSleepMat() bool {
	mat := fitness.Source{Provider: fitness.ProviderWithings, Name: "Sleep mat"}.Label()
	return slices.ContainsFunc(c.Tracks, func(t history.Track) bool { return t.Source == mat })
}

// trackURL leads to a track's calendar; year 0 is its latest.
func trackURL(t history.Track, year int) string {
	query := url.Values{"kind": {string(t.Kind)}}
	if t.Source != "" {
		query.Set("source", t.Source)
	}
	if year != 0 {
		query.Set("year", strconv.Itoa(year))
	}
	return "/coverage?" + query.Encode()
}

func dateLabel(day fitness.Date) string { return day.Time().Format("2 Jan 2006") }

func dateRange(from, to fitness.Date) string {
	return dateLabel(from) + either(from == to, "", " to "+dateLabel(to))
}

func isActivities(t history.Track) bool { return t.Kind == history.KindActivities }

func dayLabel(t history.Track, day history.DayCount) string {
	return dateLabel(day.Day) + ": " + either(isActivities(t), counted(day.Count, "activity", "activities"), kindName(t.Kind))
}

func trackSummary(t history.Track) string {
	summary := either(isActivities(t), counted(t.Count, "activity", "activities"), counted(t.Count, "day", "days")) + " · " + dateRange(t.First(), t.Last())
	if history.GapDays(t.Kind) == 0 {
		return summary
	}
	return summary + " · " + either(len(t.Gaps) == 0, "no gaps", counted(len(t.Gaps), "gap", "gaps"))
}

func gapsLead(t history.Track) string {
	return fmt.Sprintf("%d days or more without %s from %s. %s", history.GapDays(t.Kind), string(t.Kind)+either(isActivities(t), "", " data"), cmp.Or(t.Source, "any source"),
		either(isActivities(t), "If you trained then, import those files.", "If a device recorded then, import its export."))
}

// yearLinks has the years with data and the one shown, the latest first.
func (c Coverage) yearLinks() (links []Link) {
	years := []int{c.Year}
	for _, day := range c.Shown.Days {
		years = append(years, day.Day.Time().Year())
	}
	slices.Sort(years)
	for _, year := range slices.Backward(slices.Compact(years)) {
		links = append(links, Link{strconv.Itoa(year), trackURL(c.Shown, year)})
	}
	return links
}

func countOn(t history.Track, day fitness.Date) history.DayCount {
	if i, ok := slices.BinarySearchFunc(t.Days, day, func(d history.DayCount, day fitness.Date) int { return cmp.Compare(d.Day, day) }); ok {
		return t.Days[i]
	}
	return history.DayCount{Day: day}
}

// dayClass says how a day is coloured.
func dayClass(t history.Track, day, today fitness.Date) string {
	switch count := countOn(t, day).Count; {
	case count > 1:
		return "several"
	case count == 1:
		return "one"
	case day > today:
		return "future"
	case slices.ContainsFunc(t.Gaps, func(g history.Gap) bool { return g.From <= day && day <= g.To }):
		return "gap"
	}
	return "none"
}

func mondayOf(day fitness.Date) fitness.Date { return day - fitness.Date(day.Time().Weekday()+6)%7 }

// mondaysOf lists the first day of each week that touches a month.
func mondaysOf(year int, month time.Month) (mondays []fitness.Date) {
	first := time.Date(year, month, 1, 0, 0, 0, 0, time.UTC)
	for day := mondayOf(fitness.DateOf(first)); day < fitness.DateOf(first.AddDate(0, 1, 0)); day += 7 {
		mondays = append(mondays, day)
	}
	return mondays
}

// span is the first and last day of all tracks together.
func (c Coverage) span() (first, last fitness.Date) {
	first, last = c.Shown.First(), c.Shown.Last()
	for _, t := range c.Tracks {
		first, last = min(first, t.First()), max(last, t.Last())
	}
	return first, last
}

// strip is a path with a mark where a track has data, on the chart grid laid
// over the span of all tracks.
func (c Coverage) strip(t history.Track) string {
	first, last := c.span()
	var path strings.Builder
	previous := -1
	for _, day := range t.Days {
		if x := chartGrid * int(day.Day-first) / max(int(last-first), 1); x != previous {
			fmt.Fprintf(&path, "M%d 0v1", x)
			previous = x
		}
	}
	return path.String()
}

// recentWeeks is how many weeks the overview draws.
const recentWeeks = 26

// recentDays is the stretch that the overview draws. It ends today, or with the
// last activity if that would leave it empty.
func recentDays(t history.Track, today fitness.Date) (first, last fitness.Date) {
	start := func(last fitness.Date) fitness.Date { return mondayOf(last) - 7*(recentWeeks-1) }
	last = either(t.Last() < start(today), t.Last(), today)
	return start(last), last
}

func activeDays(t history.Track, first, last fitness.Date) (days int) {
	for _, day := range t.Days {
		if first <= day.Day && day.Day <= last {
			days++
		}
	}
	return days
}
