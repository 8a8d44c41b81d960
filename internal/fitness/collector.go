package fitness

import (
	"cmp"
	"fmt"
	"slices"
	"time"
)

const (
	// collectorRoom readings are held before they are saved, which bounds memory.
	collectorRoom = 100_000
	// MaxProblems are worded; the rest are only counted.
	MaxProblems = 20
	maxUnread   = 500
	// maxSpanS is the longest that a reading or a sleep may last. One amount
	// may span a month, as when a phone was off; it is kept in daily pieces.
	maxSpanS       = secondsPerDay + 3600
	maxAmountSpanS = 31 * secondsPerDay
	// Health data from before 1971 or after 2100 has a wrong clock.
	earliestS, latestS = 365 * secondsPerDay, 130 * 365 * secondsPerDay
)

// Collector takes health data from a parser as it streams, groups it into
// Parts and hands those on. Each of its adding methods reports whether it took
// the record; one that no body or clock can have produced is refused, and the
// parser then reports it with Problemf.
type Collector struct {
	// AsOf is when the source made the file. A parser that can tell sets it
	// before its first record. Otherwise the newest record dates the file, so
	// that an old export corrects nothing either way.
	AsOf time.Time

	// Records counts what was taken.
	Records int
	// Problems word the first MaxProblems of ProblemCount records that were skipped.
	Problems     []string
	ProblemCount int
	// Unread counts the records of each type that Musette has no place for.
	Unread map[string]int

	arrived time.Time
	newestS int64
	save    func([]Part) error
	parts   map[partKey]*Part
	held    int
	flushes int
	err     error
}

type partKey struct {
	source  Source
	subject Subject
	form    Form
	day     Date
}

// NewCollector returns a Collector that passes batches of parts to save.
func NewCollector(now time.Time, save func([]Part) error) *Collector {
	return &Collector{AsOf: now, arrived: now, Unread: map[string]int{}, save: save, parts: map[partKey]*Part{}}
}

// Problemf notes a record that was skipped, as a clause that names its place
// and the cause: "line 12: the date is not one". It must hold no health value.
func (c *Collector) Problemf(format string, args ...any) {
	if c.ProblemCount++; len(c.Problems) < MaxProblems {
		c.Problems = append(c.Problems, CleanLine(fmt.Sprintf(format, args...), 300))
	}
}

// NotRead counts records of a type that has no place in the catalogue.
func (c *Collector) NotRead(name string, count int) {
	name = CleanLine(name, 100)
	if _, known := c.Unread[name]; !known && len(c.Unread) >= maxUnread {
		name = "other types"
	}
	c.Unread[name] += count
}

// Err is the failure to save, after which a parser should stop and return it.
func (c *Collector) Err() error { return c.err }

func (c *Collector) dated() bool { return !c.AsOf.Equal(c.arrived) }

// DateByArrival makes the file as new as its arrival, whatever it holds.
func (c *Collector) DateByArrival() { c.arrived = time.Time{} }

// Saw notes the Unix second of a record, such as a workout, that dates the file.
func (c *Collector) Saw(second int64) { c.newestS = max(c.newestS, second) }

// Stamp is the AsOf of what has been collected, in Unix microseconds.
func (c *Collector) Stamp() int64 {
	if c.dated() {
		return c.AsOf.UnixMicro()
	}
	return min(c.newestS, c.arrived.Unix()) * 1e6
}

// Flush saves what is held. Whoever made the Collector calls it last.
func (c *Collector) Flush() error {
	parts := make([]Part, 0, len(c.parts))
	for _, part := range c.parts {
		parts = append(parts, *part)
		for i := 0; i < len(part.Readings) && !c.dated(); i++ {
			c.Saw(part.Readings[i].End)
		}
		for _, sleep := range part.Sleeps {
			c.Saw(sleep.End)
		}
	}
	for i := range parts {
		if parts[i].AsOf = c.Stamp(); !c.dated() {
			parts[i].Arrived = c.arrived.UnixMicro()
		}
	}
	slices.SortFunc(parts, func(a, b Part) int { return cmp.Or(cmp.Compare(a.Subject, b.Subject), cmp.Compare(a.Day, b.Day)) })
	c.parts, c.held, c.flushes = map[partKey]*Part{}, 0, c.flushes+1
	if c.err == nil && len(parts) > 0 {
		c.err = c.save(parts)
	}
	return c.err
}

// part finds or starts a part. Saving only before a new one is started keeps a
// day in one piece for as long as its records follow one another.
func (c *Collector) part(key partKey) *Part {
	part := c.parts[key]
	if part == nil && c.held >= collectorRoom || c.held >= 4*collectorRoom {
		_ = c.Flush() // Err has it
		part = nil
	}
	if part == nil {
		const overhead = 20 // a part weighs about as much as this many readings
		part = &Part{Source: key.source, Subject: key.subject, Form: key.form, Day: key.day}
		c.parts[key], c.held = part, c.held+overhead
	}
	return part
}

func believable(start, end, longest int64) bool {
	return start >= earliestS && start <= end && end <= latestS && end-start <= longest
}

func utcDay(second int64) Date { return Date(second / secondsPerDay) }

// Stream adds the readings of one metric from one source.
type Stream struct {
	collector *Collector
	key       partKey
	info      MetricInfo
	// part is that of the last reading, and is held until the next flush.
	part    *Part
	flushes int
}

// Stream returns the stream of a metric in the catalogue. A parser with many
// records keeps it, which saves the look-ups.
func (c *Collector) Stream(source Source, metric Metric) *Stream {
	info, known := metric.Info()
	if !known {
		panic("the catalogue has no metric " + metric)
	}
	return &Stream{collector: c, key: partKey{source: source, subject: Subject(metric), form: FormReadings}, info: info}
}

// Add takes a reading, in the metric's unit.
func (s *Stream) Add(r Reading) bool {
	longest, days := int64(maxSpanS), 1.0
	if s.info.Rule == Amount {
		longest, days = maxAmountSpanS, max(1, float64(r.End-r.Start)/secondsPerDay)
	}
	if s.info.Rule != Amount && believable(r.Start, r.End, 400*secondsPerDay) && r.End-r.Start > maxSpanS {
		r.Start = r.End // an estimate over weeks, such as VO2max, holds at its end
	}
	if !believable(r.Start, r.End, longest) || !(r.Value >= s.info.Min && r.Value <= s.info.Max*days) {
		return false
	}
	s.collector.Records++
	for r.End-r.Start > maxSpanS {
		piece := r
		piece.End, piece.Value = r.Start+secondsPerDay, r.Value*secondsPerDay/float64(r.End-r.Start)
		s.append(piece)
		r.Start, r.Value = piece.End, r.Value-piece.Value
	}
	s.append(r)
	return true
}

func (s *Stream) append(r Reading) {
	c := s.collector
	if day := utcDay(r.Start); s.part == nil || s.key.day != day || s.flushes != c.flushes || c.held >= 4*collectorRoom {
		s.key.day = day
		s.part = c.part(s.key)
		s.flushes = c.flushes
	}
	s.part.Readings = append(s.part.Readings, r)
	c.held++
}

// Daily takes a source's own value for one of its local days.
func (c *Collector) Daily(source Source, metric Metric, day Date, value float64) bool {
	info, midnight := c.Stream(source, metric).info, day.Time().Unix()
	if !believable(midnight, midnight, 0) || !(value >= info.Min && value <= info.Max) {
		return false
	}
	c.part(partKey{source, Subject(metric), FormDaily, day}).Readings = []Reading{{Start: midnight, End: midnight, Value: value}}
	c.Records++
	return true
}

// Stage takes a stretch of one stage of sleep, from one Unix second to another.
func (c *Collector) Stage(source Source, stage Stage, start, end int64, offsetS int32) bool {
	if !believable(start, end, maxSpanS) {
		return false
	}
	part := c.part(partKey{source, SubjectSleep, FormStages, utcDay(start)})
	part.Readings = append(part.Readings, Reading{Start: start, End: end, Value: float64(stage), OffsetS: offsetS})
	c.Records, c.held = c.Records+1, c.held+1
	return true
}

// Sleep takes a night or nap that the source has summed up.
func (c *Collector) Sleep(source Source, sleep Sleep) bool {
	if !believable(sleep.Start, sleep.End, maxSpanS) || sleep.Start == sleep.End || sleep.AsleepS == nil && sleep.InBedS == nil {
		return false
	}
	for _, seconds := range []*float64{sleep.AsleepS, sleep.DeepS, sleep.LightS, sleep.REMS, sleep.AwakeS, sleep.InBedS} {
		if seconds != nil && !(*seconds >= 0 && *seconds <= maxSpanS) {
			return false
		}
	}
	if sleep.Score != nil && !(*sleep.Score >= 0 && *sleep.Score <= 100) {
		sleep.Score = nil
	}
	if sleep.Day != nil && (*sleep.Day < utcDay(sleep.End)-1 || *sleep.Day > utcDay(sleep.End)+1) {
		sleep.Day = nil
	}
	part := c.part(partKey{source, SubjectSleep, FormSleep, utcDay(sleep.Start)})
	part.Sleeps = append(part.Sleeps, sleep)
	c.Records, c.held = c.Records+1, c.held+5
	return true
}

// ECG takes an electrocardiogram of up to ten minutes.
func (c *Collector) ECG(source Source, ecg ECG) bool {
	if !believable(ecg.Start, ecg.Start, 0) || !(ecg.RateHz >= 50 && ecg.RateHz <= 2000) || float64(len(ecg.Microvolts)) > 600*ecg.RateHz {
		return false
	}
	ecg.Classification, ecg.Symptoms = CleanLine(ecg.Classification, MaxName), CleanLine(ecg.Symptoms, MaxName)
	part := c.part(partKey{source, SubjectECG, FormECG, utcDay(ecg.Start)})
	part.ECGs = append(part.ECGs, ecg)
	c.Records, c.held = c.Records+1, c.held+len(ecg.Microvolts)/4
	return true
}
