package fit

import (
	"cmp"
	"math"
	"slices"
	"time"

	"github.com/muktihari/fit/profile/untyped/fieldnum"

	"github.com/musette/musette/internal/fitness"
)

// beat is a heart rate that a strap stored under water and handed over later.
type beat struct {
	// at is in Unix seconds.
	at  int64
	bpm float64
}

// strapClock ties the strap's own counter, in ticks, to the watch's time.
type strapClock struct {
	anchorS     float64
	anchor, now uint32
}

const ticksPerSecond = 1024

// appendBeats reads an hr message. It has either whole counter values, the
// first of them tied to a timestamp, or only their low 12 bits.
func (c *strapClock) appendBeats(beats []beat, m message, at time.Time) []beat {
	packed := m.bytes(fieldnum.HrEventTimestamp12)
	for i := range len(m.bytes(fieldnum.HrFilteredBpm)) {
		if whole := m.element(fieldnum.HrEventTimestamp, i); known(whole) {
			c.now = uint32(int64(math.Round(whole * ticksPerSecond)))
			if i == 0 && !at.IsZero() && (m.has(fieldnum.HrTimestamp) || m.compressed()) {
				fraction := orZero(optional(m.number(fieldnum.HrFractionalTimestamp, fieldnum.HrTime256)))
				c.anchor, c.anchorS = c.now, float64(at.Unix())+min(max(fraction, 0), 1)
			}
		} else if from := i * 12 / 8; from+2 <= len(packed) {
			low := uint32(unsigned(packed[from:from+2], false)) >> (i * 12 % 8)
			c.now += (low - c.now) & 0xFFF
		} else {
			break
		}
		if bpm := m.element(fieldnum.HrFilteredBpm, i); bpm > 0 && c.anchorS > 0 {
			beats = append(beats, beat{int64(math.Round(c.anchorS + float64(c.now-c.anchor)/ticksPerSecond)), bpm})
		}
	}
	return beats
}

func compareBeat(b beat, second int64) int { return cmp.Compare(b.at, second) }

// withBeats makes sorted beats the heart rate of the samples, in place of the
// wrist's. They get rows of their own only where the watch wrote no records,
// as older ones do in a pool, and the timer ran.
func withBeats(samples fitness.Samples, beats []beat, span fitness.Span, pauses []fitness.Span) (fitness.Samples, error) {
	const holdS, sparseS = 5, 10
	first, _ := slices.BinarySearchFunc(beats, span.Start.Unix()-holdS, compareBeat)
	last, _ := slices.BinarySearchFunc(beats, span.End.Unix()+1, compareBeat)
	if first >= last {
		return samples, nil
	}
	beats = beats[first:last]

	var merged fitness.SamplesBuilder
	for i, second := range samples.Times {
		merged.At(time.Unix(second, 0))
		for _, series := range samples.Series {
			merged.Set(series.Channel, series.Values[i])
		}
		if next, _ := slices.BinarySearchFunc(beats, second+1, compareBeat); next > 0 && second-beats[next-1].at <= holdS {
			merged.Set(fitness.HeartRate, beats[next-1].bpm)
		}
	}
	for _, b := range beats {
		at := time.Unix(b.at, 0)
		for len(pauses) > 0 && !pauses[0].End.After(at) {
			pauses = pauses[1:]
		}
		before, after := span.Start.Unix(), span.End.Unix()
		next, taken := slices.BinarySearch(samples.Times, b.at)
		if next > 0 {
			before = samples.Times[next-1]
		}
		if next < len(samples.Times) {
			after = samples.Times[next]
		}
		if !taken && after-before > sparseS && span.Contains(at) && (len(pauses) == 0 || !pauses[0].Contains(at)) {
			merged.At(at)
			merged.Set(fitness.HeartRate, b.bpm)
		}
	}
	if err := merged.Err(); err != nil {
		return fitness.Samples{}, err
	}
	return merged.Samples(), nil
}
