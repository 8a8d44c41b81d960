package fitness

import "time"

const secondsPerDay = 24 * 60 * 60

// Date is a calendar day without a zone, counted from 1970-01-01, so that
// subtracting two dates gives days.
type Date int32

// DateOf returns the day that t falls on in t's own location.
func DateOf(t time.Time) Date {
	year, month, day := t.Date()
	return Date(time.Date(year, month, day, 0, 0, 0, 0, time.UTC).Unix() / secondsPerDay)
}

// ParseDate reads YYYY-MM-DD.
func ParseDate(text string) (Date, error) {
	t, err := time.Parse(time.DateOnly, text)
	if err != nil {
		return 0, Errorf(Invalid, "%q is not a date. Write it as YYYY-MM-DD.", CleanLine(text, 40))
	}
	return DateOf(t), nil
}

// Time returns midnight UTC of the day, for formatting and calendar arithmetic.
func (d Date) Time() time.Time { return time.Unix(int64(d)*secondsPerDay, 0).UTC() }

func (d Date) String() string { return d.Time().Format(time.DateOnly) }

// MarshalText writes YYYY-MM-DD.
func (d Date) MarshalText() ([]byte, error) { return []byte(d.String()), nil }

// UnmarshalText reads YYYY-MM-DD.
func (d *Date) UnmarshalText(text []byte) (err error) {
	*d, err = ParseDate(string(text))
	return err
}

// Span is the time from Start to End.
type Span struct {
	Start time.Time `json:"start"`
	End   time.Time `json:"end"`
}

// Duration is how long the span lasts.
func (s Span) Duration() time.Duration { return s.End.Sub(s.Start) }

// Overlap is how much time two spans share. It is negative when they are apart.
func (s Span) Overlap(other Span) time.Duration { return s.Clip(other).Duration() }

// Clip returns the part of s that lies inside bounds.
func (s Span) Clip(bounds Span) Span {
	if s.Start.Before(bounds.Start) {
		s.Start = bounds.Start
	}
	if s.End.After(bounds.End) {
		s.End = bounds.End
	}
	return s
}

// Contains reports whether t is at or after Start and before End.
func (s Span) Contains(t time.Time) bool { return !t.Before(s.Start) && t.Before(s.End) }

// Seconds converts fractional seconds to a Duration.
func Seconds(s float64) time.Duration { return time.Duration(s * float64(time.Second)) }
