package track

import (
	"slices"
	"time"

	"github.com/musette/musette/internal/fitness"
)

// dropMisplaced removes a point whose time lies far outside that of its two
// neighbours in the file, when those follow each other closely.
func dropMisplaced(points []point) []point {
	const closeMs, farMs = 60_000, 600_000
	kept := points[:0]
	for i, p := range points {
		if n := len(kept); n > 0 && i+1 < len(points) {
			before, after := kept[n-1].ms, points[i+1].ms
			if before <= after && after-before <= closeMs && (p.ms < before-farMs || p.ms > after+farMs) {
				continue
			}
		}
		kept = append(kept, p)
	}
	return kept
}

// dropStrays removes, from sorted points, the few at either end that are far
// in time from all the others: a receiver reports a stale clock until its first
// fix. A clock that was never set may go on for longer.
func dropStrays(points []point) []point {
	const few, apartMs = 5, 12 * 3600_000
	if set := slices.IndexFunc(points, func(p point) bool { return !ClockUnset(p.time()) }); set > 0 && set <= len(points)/2 {
		points = points[set:]
	}
	// far asks for a gap that dwarfs the rest, so that a sparse tour keeps its ends.
	far := func(gap int64, rest []point) bool { return gap > apartMs && gap > rest[len(rest)-1].ms-rest[0].ms }
	for n := min(few, len(points)/5); n > 0; n-- {
		if far(points[n].ms-points[n-1].ms, points[n:len(points)-n]) {
			points = points[n:]
			break
		}
	}
	for n := min(few, len(points)/5); n > 0; n-- {
		if end := len(points) - n; far(points[end].ms-points[end-1].ms, points[:end]) {
			return points[:end]
		}
	}
	return points
}

// markBreaks finds the times that no run of sorted points covers. A file that
// breaks after nearly every point means nothing by it.
func markBreaks(points []point) []fitness.Span {
	last := map[int32]int{}
	for i, p := range points {
		last[p.run] = i
	}
	if 3*len(last) > 2*len(points) {
		return nil
	}
	var breaks []fitness.Span
	reach := 0
	for i, p := range points {
		if i > reach {
			points[i].resumes = true
			breaks = append(breaks, fitness.Span{Start: points[i-1].time().Truncate(time.Second), End: p.time().Truncate(time.Second)})
		}
		reach = max(reach, last[p.run])
	}
	return breaks
}
