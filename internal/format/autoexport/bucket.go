package autoexport

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/musette/musette/internal/fitness"
)

// bucket is the time that one point sums up, in seconds.
type bucket int64

const (
	// second also stands for points that are not aggregated.
	second bucket = 1
	minute bucket = 60
	hour   bucket = 3600
	day    bucket = 86400
	// week stands for anything longer than a day.
	week     bucket = 7 * day
	unstated bucket = 1 << 40
)

func hinted(hint string) bucket {
	hint = strings.ToLower(hint)
	has := func(words ...string) bool {
		return slices.ContainsFunc(words, func(word string) bool { return strings.Contains(hint, word) })
	}
	switch {
	case has("second"):
		return second
	case has("minute"):
		return minute
	case has("hour"):
		return hour
	case has("week", "month", "quarter", "year"):
		return week
	case has("day", "daily"):
		return day
	}
	return unstated
}

// series is a metric's points, in the metric's unit.
type series struct {
	fitness.MetricInfo
	name   string
	points []point
	// fits is the longest bucket, up to a day, that all points start.
	fits bucket
}

// place adds a series whose own points settle its bucket. A few points can lie
// on the hour or at midnight by chance, so such a series waits for the others.
func (p *parser) place(s series) {
	const plenty = 500
	slices.SortStableFunc(s.points, func(a, b point) int { return cmp.Compare(a.at.Unix, b.at.Unix) })
	s.fits = s.fit()
	// These come all day long, and the app always aggregates them as it is set to.
	switch s.Metric {
	case fitness.Steps, fitness.ActiveEnergy, fitness.HeartRateAll, "basal_kcal", "distance_m":
		if s.fits < day {
			p.shown = min(p.shown, s.fits)
		} else if len(s.points) > 1 {
			p.shown = min(p.shown, s.spacing())
		}
	}
	if s.fits == second || s.fits < day && len(s.points) > plenty {
		p.add(s, s.fits)
		return
	}
	s.points = slices.Clone(s.points) // sheds the room of the refused ones
	p.waiting = append(p.waiting, s)
	if p.waitingPoints += len(s.points) + 10; p.waitingPoints > maxPoints/2 {
		p.tooLarge("metrics")
	}
}

func (s series) fit() bucket {
	// Minutes are counted from the start of the export's period, at any second.
	first := s.points[0].at.Clock()
	for _, size := range []bucket{day, hour, minute} {
		shift := int64(0)
		if size == minute && len(s.points) > 2 && s.points[len(s.points)-1].at.Clock() != first {
			shift = first % int64(minute)
		}
		if !slices.ContainsFunc(s.points, func(p point) bool { return p.at.Clock()%int64(size) != shift }) {
			return size
		}
	}
	return second
}

// spacing tells days from weeks and months, for points that are all at midnight.
// Days that merely lie far apart are not a fixed number of weeks or months apart.
func (s series) spacing() bucket {
	weekly, monthly, apart := true, true, false
	dayOfMonth := func(p point) int { return time.Unix(p.at.Clock(), 0).UTC().Day() }
	points := s.points
	if len(points) > 3 { // the first may be the rest of a week or month
		points = points[1:]
	}
	for i, p := range points[1:] {
		gap := p.at.Clock() - points[i].at.Clock()
		weekly = weekly && gap%int64(week) == 0
		monthly = monthly && dayOfMonth(p) == dayOfMonth(points[i])
		apart = apart || gap != 0
	}
	switch {
	case !apart:
		return unstated
	case weekly || monthly:
		return week
	}
	return day
}

func (p *parser) addWaiting() {
	size := min(p.hint, p.shown)
	if p.hint == week && p.shown == day { // a first or last week may be a short one
		size = week
	}
	for _, s := range p.waiting {
		switch {
		case size == week && s.fits == day:
			p.problemf("%s is summed up by week, month or year; set the app's time grouping to days or less", s.name)
		case p.shown == day && s.fits == day: // whatever the hint says
			p.add(s, day)
		default:
			p.add(s, min(s.fits, size))
		}
	}
}

// sourceOf keeps the amounts of each bucket size apart, so that they never add
// up after a change of the app's setting. Wear ranks them: only the longer
// bucket covers the idle time that the shorter ones leave out, so it must win.
func (s series) sourceOf(size bucket) fitness.Source {
	source := fitness.Source{Provider: fitness.ProviderAutoExport, Wear: fitness.OnWrist}
	switch {
	case s.Rule == fitness.WeighIn, s.Rule == fitness.Spot:
		source.Wear = fitness.Elsewhere
	case size == day:
		source.ID = "day"
	case s.Rule == fitness.Level:
		// Of two equals the later ID is believed, so the day's points win over
		// a first one at midnight that was taken for the whole day.
		source.ID = "points"
	case size == hour:
		source.ID = "hour"
	case size == minute:
		source.ID, source.Wear = "minute", fitness.InPocket
	default:
		source.ID, source.Wear = "second", fitness.Elsewhere
	}
	return source
}

func (p *parser) add(s series, size bucket) {
	if size == second && s.Rule == fitness.Amount && s.Kind == fitness.KindMovement {
		s.points = ofOneDevice(s.points)
	}
	source := s.sourceOf(size)
	stream := p.into.Stream(source, s.Metric)
	for points := s.points; len(points) > 0 && p.into.Err() == nil; {
		at, value := points[0].at, points[0].value
		// A point that comes twice has grown. Only the foods of a meal, which
		// share their time when nothing is aggregated, add up.
		for points = points[1:]; len(points) > 0 && points[0].at.Unix == at.Unix; points = points[1:] {
			switch {
			case s.Kind == fitness.KindNutrition && size < hour:
				value += points[0].value
			case s.Rule == fitness.Amount:
				value = max(value, points[0].value)
			default:
				value = points[0].value
			}
		}
		reading := fitness.Reading{Start: at.Unix, End: at.Unix, Value: value, OffsetS: at.OffsetS}
		if s.Rule == fitness.Amount {
			reading.End = reading.Start + int64(size)
		}
		var taken bool
		if size == day {
			taken = p.into.Daily(source, s.Metric, fitness.Date(at.Clock()/int64(day)), value)
		} else {
			taken = stream.Add(reading)
		}
		if !taken {
			p.problemf("%s, on %s: the value is impossible", s.name, fitness.Date(at.Clock()/int64(day)))
		}
	}
}

// ofOneDevice keeps, for each day, the watch's points or the others, whichever
// come to more. Points that are not aggregated hold both devices' steps, and
// have no length by which to tell what the two share.
func ofOneDevice(points []point) []point {
	watchLead := map[int64]float64{}
	for _, p := range points {
		if p.onWrist {
			watchLead[p.at.Clock()/int64(day)] += p.value
		} else {
			watchLead[p.at.Clock()/int64(day)] -= p.value
		}
	}
	return slices.DeleteFunc(points, func(p point) bool {
		lead := watchLead[p.at.Clock()/int64(day)]
		return p.onWrist != (lead >= 0) && p.value != 0
	})
}
