package tymewear

import (
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/musette/musette/internal/analysis"
	"github.com/musette/musette/internal/fitness"
)

// timeline holds an activity's readings by the second from its start. For each
// channel and second, the source that was added first counts.
type timeline struct {
	origin int64
	// seconds is the activity's length, or 0 if that is unknown.
	seconds  int
	channels map[fitness.Channel]map[int]reading
	// frozen lists the stretches whose readings were left out.
	frozen    []frozenStretch
	discarded map[int]bool
	// excluded are the channels that the athlete has marked as bad in the merged activity.
	excluded []fitness.Channel
}

type reading struct {
	value float64
	// source is one of the from constants, and device names the recording.
	source, device string
}

type frozenStretch struct {
	Channel string `json:"channel"`
	Start   int    `json:"start_seconds"`
	End     int    `json:"end_seconds"`
}

// overrunS is how far readings may run past an activity's end.
const overrunS = 2

func newTimeline(s subject) *timeline {
	line := &timeline{origin: s.Origin, channels: map[fitness.Channel]map[int]reading{}, discarded: map[int]bool{}}
	if seconds := s.Row().Seconds(); seconds != nil {
		line.seconds = *seconds
	}
	// A duration may leave out pauses, which the clock of the readings does not.
	line.seconds = max(line.seconds, int(s.Span.End.Unix()-s.Origin))
	for _, workout := range s.Workouts {
		line.excluded = append(line.excluded, workout.Excluded...)
	}
	return line
}

// add takes a source's samples, but for those of a frozen sensor or an excluded channel.
func (l *timeline) add(samples fitness.Samples, source string, device func(fitness.Channel) string) {
	frozen := analysis.Frozen(samples)
	for _, q := range quantities {
		values, readings := samples.Values(q.channel), l.channels[q.channel]
		// Two odometers do not agree, so one cannot fill the gaps of another.
		if values == nil || slices.Contains(l.excluded, q.channel) || q.channel == fitness.Distance && l.otherThan(q.channel, source) {
			continue
		}
		if readings == nil {
			readings = map[int]reading{}
			l.channels[q.channel] = readings
		}
		own := slices.DeleteFunc(slices.Clone(frozen), func(f analysis.FrozenStretch) bool { return f.Channel != q.channel })
		for _, f := range own {
			l.noteFrozen(frozenStretch{q.name, int(f.From - l.origin), int(f.To - l.origin)})
		}
		from := device(q.channel)
		for i, value := range values {
			at := samples.Times[i]
			second := int(at - l.origin)
			switch _, taken := readings[second]; {
			case taken || math.IsNaN(value) || slices.ContainsFunc(own, func(f analysis.FrozenStretch) bool { return f.From <= at && at <= f.To }):
			case second >= 0 && (l.seconds == 0 || second <= l.seconds+overrunS):
				readings[second] = reading{value, source, from}
			case source != fromMerged: // another device may well run longer
				l.discarded[second] = true
			}
		}
	}
}

func (l *timeline) otherThan(channel fitness.Channel, source string) bool {
	for _, r := range l.channels[channel] {
		return r.source != source
	}
	return false
}

// noteFrozen joins the stretches in which several sources repeat one sensor.
func (l *timeline) noteFrozen(stretch frozenStretch) {
	if stretch.Start = max(stretch.Start, 0); l.seconds > 0 {
		stretch.End = min(stretch.End, l.seconds)
	}
	for i, f := range l.frozen {
		if f.Channel == stretch.Channel && f.Start <= stretch.End && stretch.Start <= f.End {
			l.frozen[i].Start, l.frozen[i].End = min(f.Start, stretch.Start), max(f.End, stretch.End)
			return
		}
	}
	if stretch.Start <= stretch.End {
		l.frozen = append(l.frozen, stretch)
	}
}

func (l *timeline) addOwn(s subject) {
	for _, recording := range s.Own {
		l.add(recording.Samples, fromFile, func(fitness.Channel) string { return recording.Source() })
	}
}

func (l *timeline) addMerged(s subject) {
	for _, workout := range s.Workouts {
		l.add(workout.Samples, fromMerged, func(c fitness.Channel) string { return strings.Join(workout.ChannelSources[c], ", ") })
	}
}

// between returns a channel's readings from one second to another, both
// included, with their seconds in order.
func (l *timeline) between(channel fitness.Channel, from, to int) (seconds []int, values []float64) {
	readings := l.channels[channel]
	if to-from < len(readings) {
		for second := from; second <= to; second++ {
			seconds = append(seconds, second)
		}
	} else {
		seconds = slices.Sorted(maps.Keys(readings))
	}
	seconds = slices.DeleteFunc(seconds, func(second int) bool { _, has := readings[second]; return !has || second < from || second > to })
	for _, second := range seconds {
		values = append(values, readings[second].value)
	}
	return seconds, values
}

// observed lists the seconds at which any of the quantities has a reading.
func (l *timeline) observed(list []quantity) []int {
	seen := map[int]bool{}
	for _, q := range list {
		for second := range l.channels[q.channel] {
			seen[second] = true
		}
	}
	return slices.Sorted(maps.Keys(seen))
}

// provenance counts the readings that one source gave.
type provenance struct {
	Source  string `json:"source"`
	Device  string `json:"device,omitempty"`
	Samples int    `json:"sample_count"`
}

func (l *timeline) provenance(channel fitness.Channel, seconds []int) []provenance {
	list := []provenance{}
	for _, second := range seconds {
		r := l.channels[channel][second]
		i := slices.IndexFunc(list, func(p provenance) bool { return p.Source == r.source && p.Device == r.device })
		if i < 0 {
			i, list = len(list), append(list, provenance{Source: r.source, Device: r.device})
		}
		list[i].Samples++
	}
	return list
}

// leftOut is the part of a result that says which readings do not count.
type leftOut struct {
	Frozen       []frozenStretch `json:"frozen,omitempty"`
	FrozenNote   string          `json:"frozen_note,omitempty"`
	Excluded     []string        `json:"excluded_channels,omitempty"`
	ExcludedNote string          `json:"excluded_note,omitempty"`
}

func (l *timeline) leftOut() (out leftOut) {
	if out.Frozen = l.frozen; len(l.frozen) > 0 {
		out.FrozenNote = "A sensor repeated one value in these stretches. Those readings are left out here, but Tyme Wear's own thresholds and zones may rest on them."
	}
	for _, q := range quantities {
		if slices.Contains(l.excluded, q.channel) {
			out.Excluded = append(out.Excluded, q.name)
			out.ExcludedNote = "The athlete has marked these channels as bad in this activity, so they are left out here. Tyme Wear's own figures may rest on them."
		}
	}
	return out
}
