package fitness

import (
	"math"
	"slices"
	"time"
)

// Samples are a workout's readings, as columns on one clock.
type Samples struct {
	// Times are Unix seconds, rising, without repeats.
	Times []int64
	// Series are in channel order. Each has at least one reading.
	Series []Series
}

// Series is one channel's readings, one per time. NaN means no reading.
type Series struct {
	Channel Channel
	Values  []float64
}

// Values returns a channel's readings, or nil when there are none.
func (s Samples) Values(c Channel) []float64 {
	for _, series := range s.Series {
		if series.Channel == c {
			return series.Values
		}
	}
	return nil
}

// Channels lists the channels that have readings.
func (s Samples) Channels() []Channel {
	found := make([]Channel, len(s.Series))
	for i, series := range s.Series {
		found[i] = series.Channel
	}
	return found
}

// Between returns the samples from one Unix second to another, both included.
// The result shares memory with s.
func (s Samples) Between(from, to int64) Samples {
	first, _ := slices.BinarySearch(s.Times, from)
	last, found := slices.BinarySearch(s.Times, to)
	if found {
		last++
	}
	if first >= last {
		return Samples{}
	}
	part := Samples{Times: s.Times[first:last]}
	for _, series := range s.Series {
		if values := series.Values[first:last]; slices.ContainsFunc(values, isReading) {
			part.Series = append(part.Series, Series{series.Channel, values})
		}
	}
	return part
}

// During returns the samples inside a span, both ends included.
func (s Samples) During(span Span) Samples { return s.Between(span.Start.Unix(), span.End.Unix()) }

func isReading(value float64) bool { return !math.IsNaN(value) }

// Limits on one SamplesBuilder, which bound the memory that a file can claim.
const (
	// MaxChannels is how many channels outside the catalogue are kept.
	MaxChannels = 128
	// MaxReadings is the most rows times channels: a week at 1 Hz with 50 channels.
	MaxReadings = 32 << 20
)

// SamplesBuilder collects readings in any order. The zero value is ready.
type SamplesBuilder struct {
	times   []int64
	columns map[Channel]*column
	extras  int
	rows    int
	// last is the column set last. Rows repeat their order, so its next is
	// nearly always the one wanted, which saves a look-up per reading.
	last *column
}

type column struct {
	channel  Channel
	next     *column
	min, max float64
	values   []float64
}

// At starts a row; Set then writes to it. Rows of one second become one row,
// in which the later reading of a channel wins.
func (b *SamplesBuilder) At(t time.Time) {
	if second := t.Unix(); len(b.times) == 0 || b.times[len(b.times)-1] != second {
		b.rows++
		if b.Err() == nil {
			if len(b.times) == cap(b.times) { // the columns grow with it, so in few steps
				b.times = slices.Grow(b.times, max(256, min(3*len(b.times), 1<<16)))
			}
			b.times = append(b.times, second)
		}
	}
}

// Set records a reading in the current row. NaN, and a value outside the
// channel's bounds, are dropped.
func (b *SamplesBuilder) Set(c Channel, value float64) {
	col := b.column(c, value)
	if col == nil {
		return
	}
	if !(value >= col.min && value <= col.max) || len(b.times) == 0 || b.rows*len(b.columns) > MaxReadings {
		return
	}
	if cap(col.values) < len(b.times) {
		col.values = slices.Grow(col.values, cap(b.times)-len(col.values))
	}
	if len(col.values) < len(b.times) {
		col.values = padded(col.values, len(b.times)-1)[:len(b.times)]
	}
	col.values[len(b.times)-1] = value
}

func (b *SamplesBuilder) column(c Channel, value float64) *column {
	if b.last != nil && b.last.next != nil && b.last.next.channel == c {
		b.last = b.last.next
		return b.last
	}
	col := b.columns[c]
	if col == nil {
		col = b.addColumn(c, value)
	}
	if col != nil {
		if b.last != nil {
			b.last.next = col
		}
		b.last = col
	}
	return col
}

func (b *SamplesBuilder) addColumn(c Channel, first float64) *column {
	if !isReading(first) {
		return nil
	}
	if !c.Catalogued() {
		if b.extras == MaxChannels {
			return nil
		}
		b.extras++
	}
	if b.columns == nil {
		b.columns = map[Channel]*column{}
	}
	info := c.Info()
	b.columns[c] = &column{channel: c, min: info.Min, max: info.Max}
	return b.columns[c]
}

// Err is a TooLarge error once the readings pass MaxReadings. A parser checks
// it before it uses Samples.
func (b *SamplesBuilder) Err() error {
	if b.rows*max(len(b.columns), 4) > MaxReadings {
		return Errorf(TooLarge, "it holds more than %d million readings", MaxReadings>>20)
	}
	return nil
}

// Samples returns what was collected, sorted by time, and uses the builder up.
func (b *SamplesBuilder) Samples() Samples {
	out := Samples{Times: b.times}
	for channel, col := range b.columns {
		if len(col.values) > 0 {
			out.Series = append(out.Series, Series{channel, padded(col.values, len(b.times))})
		}
	}
	slices.SortFunc(out.Series, func(a, b Series) int { return a.Channel.Compare(b.Channel) })
	if !slices.IsSorted(out.Times) { // At has already joined neighbours of one second
		out.sort()
	}
	return out
}

func padded(values []float64, length int) []float64 {
	for len(values) < length {
		values = append(values, math.NaN())
	}
	return values
}

// sort orders the rows by time. Of those of one second, the later reading wins.
func (s *Samples) sort() {
	times := s.Times
	s.Times = slices.Compact(slices.Sorted(slices.Values(times)))
	rowOf := make([]int, len(times))
	for i, t := range times {
		rowOf[i], _ = slices.BinarySearch(s.Times, t)
	}
	for n, series := range s.Series {
		values := slices.Repeat([]float64{math.NaN()}, len(s.Times))
		for i, value := range series.Values {
			if isReading(value) {
				values[rowOf[i]] = value
			}
		}
		s.Series[n].Values = values
	}
}

// Stats are the exact figures of a channel's readings.
type Stats struct {
	Count          int
	Min, Mean, Max float64
}

// StatsOf summarises readings, leaving out the missing ones. The mean is that
// of the readings. With none, Count is 0 and the other fields mean nothing.
func StatsOf(values []float64) Stats {
	stats := Stats{Min: math.Inf(1), Max: math.Inf(-1)}
	sum := 0.0
	for _, value := range values {
		if isReading(value) {
			stats.Count++
			stats.Min, stats.Max = min(stats.Min, value), max(stats.Max, value)
			sum += value
		}
	}
	stats.Mean = sum / float64(max(stats.Count, 1))
	return stats
}
