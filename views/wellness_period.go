package views

import (
	"fmt"
	"maps"
	"net/url"

	"github.com/musette/musette/internal/fitness"
	"github.com/musette/musette/internal/history"
)

// Span is a length of time that a trend page offers.
type Span struct {
	Name, Label string
	// Days is 0 for all that there is.
	Days int
}

// Spans lists the choices. The first is the default.
func Spans() []Span {
	return []Span{{"30d", "30 days", 30}, {"3m", "3 months", 91}, {"1y", "Year", 365}, {SpanAll, "All", 0}}
}

// SpanAll names the span of the whole history.
const SpanAll = "all"

// Period is the days that a trend page shows.
type Period struct {
	history.Range
	// Path is the page's, and Span the name of the chosen one, or empty for
	// days that the address names itself.
	Path, Span string
	// Intervals are those that give few enough points to draw.
	Intervals []fitness.Interval
	// Earlier says that the range ends with the latest data, and not today.
	Earlier bool
	// Each ends the sentence "Each week ...", where that is not an average.
	Each string
	// Also has the page's other choices, which its links keep.
	Also url.Values
}

// maxLinkedSlots is the most bars that are wide enough to point at.
const maxLinkedSlots = 100

func (p Period) spanURL(name string) string { return p.Path + "?range=" + name + p.also() }

func (p Period) also() string { return prefixed("&", p.Also.Encode()) }

func (p Period) query() url.Values {
	query := either(p.Span != "", url.Values{"range": {p.Span}}, url.Values{"from": {p.From.String()}, "to": {p.To.String()}})
	maps.Copy(query, p.Also)
	return query
}

// urlWith is the same days with one choice changed. An empty value drops it.
func (p Period) urlWith(name, value string) string {
	query := p.query()
	if query.Set(name, value); value == "" {
		query.Del(name)
	}
	return p.Path + "?" + query.Encode()
}

func (p Period) spanLinks() (links []Link) {
	for _, span := range Spans() {
		links = append(links, Link{span.Label, p.spanURL(span.Name)})
	}
	return links
}

func (p Period) intervalURL(interval fitness.Interval) string {
	return p.urlWith("interval", string(interval))
}

func (p Period) intervalLinks() (links []Link) {
	for _, interval := range p.Intervals {
		links = append(links, Link{capitalized(string(interval)) + "s", p.intervalURL(interval)})
	}
	return links
}

// starts has the first day of each interval that touches the range.
func (p Period) starts() (starts []fitness.Date) {
	for day := p.Interval.Start(p.To); ; day = p.Interval.Start(day - 1) {
		starts = append([]fitness.Date{day}, starts...)
		if day <= p.From {
			return starts
		}
	}
}

// slot names an interval, and leads to its day or to a closer look.
func (p Period) slot(start fitness.Date) Link {
	closer := func(label string, years, months, days int) Link {
		last := fitness.DateOf(start.Time().AddDate(years, months, days-1))
		return Link{label, fmt.Sprintf("%s?from=%s&to=%s", p.Path, max(start, p.From), min(last, p.To)) + p.also()}
	}
	switch p.Interval {
	case fitness.Weekly:
		return closer("Week of "+dateLabel(start), 0, 0, 7)
	case fitness.Monthly:
		return closer(start.Time().Format("Jan 2006"), 0, 1, 0)
	case fitness.Yearly:
		return closer(start.Time().Format("2006"), 1, 0, 0)
	}
	return Link{dateLabel(start), dayURL(start)}
}

// frame is a plot with the time axis, and a slot for each interval of which
// describe has something to say.
func (p Period) frame(starts []fitness.Date, describe func(start fitness.Date) string) plot {
	layout, most := "2 Jan", 4
	switch {
	case p.Interval == fitness.Yearly:
		layout = "2006"
	case p.Interval == fitness.Monthly || p.To-p.From > 200:
		layout, most = "Jan 2006", 3
	}
	var frame plot
	step := (len(starts) + most - 1) / most
	for i := step / 2; i < len(starts); i += step {
		frame.X = append(frame.X, axisTick{percentage(slotCentre(i, len(starts))), starts[i].Time().Format(layout)})
	}
	if len(starts) > maxLinkedSlots {
		return frame
	}
	frame.Slots = make([]Link, len(starts))
	for i, start := range starts {
		if text := describe(start); text != "" {
			slot := p.slot(start)
			frame.Slots[i] = Link{slot.Label + ": " + text, slot.URL}
		}
	}
	return frame
}

func (p Period) days() int { return int(p.To-p.From) + 1 }

// kindName is a kind of data as a title.
func kindName(kind fitness.Kind) string {
	return either(kind == fitness.KindECG, "ECGs", slugLabel(string(kind)))
}
