package fitness

import (
	"slices"
	"time"
)

// MetricDay is a metric's value for a day in the merged history.
type MetricDay struct {
	Metric Metric
	Day    Date
	Value  float64
	// Said has what each source said, those that counted first.
	Said []Said
}

// Said is what one source said of a metric on a day.
type Said struct {
	Source string  `json:"source"`
	Value  float64 `json:"value"`
	// Readings is how many are behind Value; 0 for the source's own daily value.
	Readings int `json:"readings,omitempty"`
	// Counted says whether it went into the day's value. For an Amount, Share
	// is how much of it did.
	Counted bool    `json:"counted,omitempty"`
	Share   float64 `json:"share,omitempty"`
}

// SaidSleep is one source's account of a night or nap.
type SaidSleep struct {
	Source string `json:"source"`
	Sleep
}

// SaidECG is an electrocardiogram and its source.
type SaidECG struct {
	Source string
	ECG
}

// Night is a day's sleep in the merged history.
type Night struct {
	Day Date `json:"day"`
	// Main is the sleep that ended on the day, and nil on a day with only naps.
	Main *SaidSleep  `json:"main,omitempty"`
	Naps []SaidSleep `json:"naps,omitempty"`
	// Others are the accounts of the same night or naps that did not count.
	Others []SaidSleep `json:"others,omitempty"`
}

// Times gives the sleep's start and end where it happened. An offset that is the
// zone's own stands for the zone, since clocks may change during a night.
func (s Sleep) Times(zone *time.Location) (start, end time.Time) {
	start, end = time.Unix(s.Start, 0).In(zone), time.Unix(s.End, 0).In(zone)
	_, atStart := start.Zone()
	if _, atEnd := end.Zone(); s.OffsetS == NoOffset || int(s.OffsetS) == atStart || int(s.OffsetS) == atEnd {
		return start, end
	}
	return Local(s.Start, s.OffsetS, zone), Local(s.End, s.OffsetS, zone)
}

// Midnight is the instant at which the day starts in a zone.
func (d Date) Midnight(zone *time.Location) time.Time {
	year, month, day := d.Time().Date()
	midnight := time.Date(year, month, day, 0, 0, 0, 0, zone)
	for DateOf(midnight) < d { // where clocks jump at midnight, there is no 00:00
		midnight = midnight.Add(15 * time.Minute)
	}
	return midnight
}

// Interval is the length of a period in a table.
type Interval string

// The intervals. Weeks start on Monday.
const (
	Daily   Interval = "day"
	Weekly  Interval = "week"
	Monthly Interval = "month"
	Yearly  Interval = "year"
)

// Start is the first day of the period that holds a day.
func (i Interval) Start(day Date) Date {
	t := day.Time()
	switch i {
	case Weekly:
		return day - Date((t.Weekday()+6)%7)
	case Monthly:
		return day - Date(t.Day()-1)
	case Yearly:
		return day - Date(t.YearDay()-1)
	}
	return day
}

// Accounts lists all that sources said of the day: the night, the naps, the others.
func (n Night) Accounts() []SaidSleep {
	all := slices.Concat(n.Naps, n.Others)
	if n.Main != nil {
		all = slices.Insert(all, 0, *n.Main)
	}
	return all
}
