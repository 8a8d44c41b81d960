// Package merge makes one history of what many sources said: which recordings
// are one activity, and which readings and nights count. It does no I/O, and its result does not
// depend on the order of its input. docs/merging.md gives the rules in words.
package merge

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/musette/musette/internal/fitness"
)

// piece is the current version of a recording, or the stretch of it between
// two cuts, with the athlete's edits.
type piece struct {
	ref     fitness.Ref
	of      fitness.Version
	span    fitness.Span
	partial bool
	edits   map[fitness.EditKind]string
}

func (p *piece) pin() string { return p.edits[fitness.EditPin] }

// sports lists what the source and the athlete call the workout, if they know.
func (p *piece) sports() []fitness.Sport {
	named := []fitness.Sport{fitness.Sport(p.edits[fitness.EditSport]), p.of.Sport}
	return slices.DeleteFunc(named, func(s fitness.Sport) bool { return !s.Known() })
}

// isSensor reports whether the piece's length says nothing of a workout's: it
// has no sport and no positions, as a bare strap, or ran on for over 12 hours
// without distance, as the timer of a log that was never stopped.
func (p *piece) isSensor() bool {
	return len(p.sports()) == 0 && !p.of.Located || p.of.Totals.DistanceM == nil && p.span.Duration() > 12*time.Hour
}

func (p *piece) deleted() bool {
	_, deleted := p.edits[fitness.EditDelete]
	return deleted
}

// during is how much of a span the piece was recording, breaks left out.
func (p *piece) during(span fitness.Span) time.Duration {
	span = span.Clip(p.span)
	active := span.Duration()
	for _, pause := range p.of.Breaks {
		active -= max(0, span.Overlap(pause))
	}
	return active
}

func (p *piece) active() time.Duration { return p.during(p.span) }

// shared is how long two pieces were both recording; negative when they are apart.
func shared(a, b *piece) time.Duration {
	both := a.during(b.span)
	for _, pause := range b.of.Breaks {
		both -= max(0, a.during(pause.Clip(b.span)))
	}
	return both
}

// together reports whether two pieces share half of the shorter one's time.
func together(a, b *piece) bool { return 2*shared(a, b) >= min(a.active(), b.active()) }

// share scales one of the recording's totals to the piece, for comparing only.
func (p *piece) share(total *float64) float64 {
	switch {
	case total == nil:
		return 0
	case p.partial:
		return *total * p.span.Duration().Seconds() / p.of.Span().Duration().Seconds()
	}
	return *total
}

func byRef(a, b *piece) int {
	return cmp.Or(cmp.Compare(a.ref.Key, b.ref.Key), cmp.Compare(a.ref.Piece, b.ref.Piece))
}

// piecesOf applies the edits to the current version of each recording, and
// returns the pieces by start, the deleted ones too.
func piecesOf(versions []fitness.Version, edits []fitness.Edit) []*piece {
	editsOf := map[fitness.Ref]map[fitness.EditKind]string{}
	cuts := map[string][]int64{}
	for _, edit := range edits {
		if editsOf[edit.Ref] == nil {
			editsOf[edit.Ref] = map[fitness.EditKind]string{}
		}
		editsOf[edit.Ref][edit.Kind] = edit.Value
		if edit.Kind == fitness.EditCut {
			cuts[edit.Key] = append(cuts[edit.Key], edit.Piece)
		}
	}
	byKey := map[string][]fitness.Version{}
	for _, version := range versions {
		key := version.Key()
		byKey[key] = append(byKey[key], version)
	}

	var pieces []*piece
	for key, versions := range byKey {
		for _, p := range cut(key, secondHand(current(versions)), cuts[key]) {
			p.edits = editsOf[p.ref]
			pieces = append(pieces, p)
		}
	}
	for _, edit := range edits {
		var from, to int64
		if edit.Kind != fitness.EditDelete || byKey[edit.Key] != nil {
			continue
		}
		if _, err := fmt.Sscan(edit.Value, &from, &to); err == nil {
			pieces = append(pieces, &piece{ref: edit.Ref, span: fitness.Span{Start: time.Unix(from, 0), End: time.Unix(to, 0)}, edits: editsOf[edit.Ref]})
		}
	}
	slices.SortFunc(pieces, func(a, b *piece) int { return cmp.Or(a.span.Start.Compare(b.span.Start), byRef(a, b)) })
	return pieces
}

// current picks the version of a recording that counts: the newest, unless it
// is a damaged or incomplete copy of a better one. Labels that it lacks come from the others.
func current(versions []fitness.Version) fitness.Version {
	slices.SortFunc(versions, func(a, b fitness.Version) int { return cmp.Or(cmp.Compare(b.AsOf, a.AsOf), cmp.Compare(b.ID, a.ID)) })
	best := slices.MinFunc(versions, func(a, b fitness.Version) int {
		if a.Recovered && b.Recovered {
			return cmp.Compare(b.Span().Duration(), a.Span().Duration())
		}
		return cmp.Or(falseFirst(a.Recovered, b.Recovered), falseFirst(a.Incomplete, b.Incomplete))
	})
	if i := slices.IndexFunc(versions, func(v fitness.Version) bool { return v.Relabelled }); i >= 0 {
		labels := versions[i]
		best.Name, best.Notes = cmp.Or(labels.Name, best.Name), cmp.Or(labels.Notes, best.Notes)
		if labels.Sport.Known() {
			best.Sport, best.SubSport = labels.Sport, labels.SubSport
		}
	}
	for _, other := range versions {
		best.Name, best.Notes = cmp.Or(best.Name, other.Name), cmp.Or(best.Notes, other.Notes)
	}
	return best
}

// secondHand ranks a Tyme Wear recording with the relayed copies. Only its
// breathing is its own: the rest is a phone's, or a copy of another device's file.
func secondHand(version fitness.Version) fitness.Version {
	if version.Provider == fitness.ProviderTymeWear {
		version.Format = fitness.Relayed
	}
	return version
}

func cut(key string, version fitness.Version, seconds []int64) []*piece {
	pieces := []*piece{{ref: fitness.Ref{Key: key}, of: version, span: version.Span()}}
	slices.Sort(seconds)
	for _, second := range seconds {
		last, at := pieces[len(pieces)-1], time.Unix(second, 0).UTC()
		if at.After(last.span.Start) && at.Before(last.span.End) {
			pieces = append(pieces, &piece{
				ref: fitness.Ref{Key: key, Piece: second}, of: version,
				span: fitness.Span{Start: at, End: last.span.End}, partial: true,
			})
			last.span.End, last.partial = at, true
		}
	}
	return pieces
}

func falseFirst(a, b bool) int {
	switch {
	case a == b:
		return 0
	case b:
		return -1
	}
	return 1
}
