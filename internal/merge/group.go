package merge

import (
	"cmp"
	"slices"
	"time"

	"github.com/musette/musette/internal/fitness"
)

const (
	// copyDrift is how far the start of a re-exported copy may differ from
	// that of the original, for the two not to be separate workouts.
	copyDrift = 10 * time.Second
	// accountedFor is the share of a long recording's timer time that several
	// shorter ones must cover for them, and not it, to be the activities. Below it,
	// losing the rest would be a greater error than counting one of them twice.
	accountedFor = 0.65
)

// Group sorts a user's recordings into activities, in order of start. Starts
// without an offset of their own are given in the zone. The activities have no ID,
// and their totals are those of the first primary recording: Totals completes
// the ones for which NeedsSamples holds.
func (v View) Group(versions []fitness.Version, edits []fitness.Edit) []fitness.Activity {
	pieces := piecesOf(versions, edits)
	pairs, matches := findMatches(pieces)
	lenders := findLenders(pieces, matches)
	// Deleted pieces had their say in that, so that no lender takes their place.
	pieces = slices.DeleteFunc(pieces, (*piece).deleted)
	pairs = slices.DeleteFunc(pairs, func(p pair) bool { return p.a.deleted() || p.b.deleted() })

	var activities []fitness.Activity
	lent := map[*piece]bool{}
	for _, members := range cluster(pieces, pairs, lenders) {
		borrowed := lendersTo(members, matches)
		for _, p := range borrowed {
			lent[p] = true
		}
		activities = append(activities, v.describe(members, borrowed))
	}
	// A lender whose workouts all turned out to be lenders must not vanish.
	for _, p := range pieces {
		if lenders[p] && !lent[p] {
			activities = append(activities, v.describe([]*piece{p}, nil))
		}
	}
	slices.SortStableFunc(activities, func(a, b fitness.Activity) int { return a.Start.Compare(b.Start) })
	return activities
}

// overlapByHalf reports whether two spans share half of the shorter one.
func overlapByHalf(a, b fitness.Span) bool {
	return 2*a.Overlap(b) >= min(a.Duration(), b.Duration())
}

// apart reports whether two pieces can never be one workout, whatever their times.
func apart(a, b *piece) bool {
	if a.pin() != "" && b.pin() != "" {
		return a.pin() != b.pin()
	}
	// Without clocks, only the length can tell a copy from another workout.
	if a.of.ClockUnset && b.of.ClockUnset && (a.of.Span().Duration()-b.of.Span().Duration()).Abs() > copyDrift {
		return true
	}
	ours, theirs := a.sports(), b.sports()
	if len(ours) > 0 && len(theirs) > 0 && !summarises(a, b) && !summarises(b, a) && !slices.ContainsFunc(ours, func(s fitness.Sport) bool { return slices.Contains(theirs, s) }) {
		return true
	}
	if a.of.Provider != b.of.Provider || a.of.Format != b.of.Format || a.of.Device.ID != b.of.Device.ID {
		return false
	}
	legsOfOneFile := a.of.Group != "" && a.of.Group == b.of.Group
	separateWorkouts := a.of.Device.ID != "" && a.of.Start.Sub(b.of.Start).Abs() > copyDrift
	return a.ref.Key == b.ref.Key || legsOfOneFile || separateWorkouts
}

// summarises reports whether a is Garmin's summary of the FIT file b, which it
// is even if the athlete has changed its sport there since.
func summarises(a, b *piece) bool {
	const matchWithin = 2 * time.Minute
	return a.of.Provider == fitness.ProviderGarmin && a.of.Format == fitness.Vendor && b.of.Format == fitness.FIT &&
		a.span.Start.Sub(b.span.Start).Abs() <= matchWithin && covers(a.span, b.span) && covers(b.span, a.span)
}

type pair struct {
	a, b *piece
	// fit is the shared time over the longer span: 1 for perfect twins.
	fit float64
}

// findMatches returns the pairs that could be one workout, the best first,
// and each piece's partners. The pieces are in order of start.
func findMatches(pieces []*piece) ([]pair, map[*piece][]*piece) {
	var pairs []pair
	matches := map[*piece][]*piece{}
	for i, a := range pieces {
		for _, b := range pieces[i+1:] {
			if b.span.Start.After(a.span.End) {
				break
			}
			if together(a, b) && !apart(a, b) {
				longer := max(a.active(), b.active(), time.Second)
				pairs = append(pairs, pair{a, b, shared(a, b).Seconds() / longer.Seconds()})
				matches[a], matches[b] = append(matches[a], b), append(matches[b], a)
			}
		}
	}
	slices.SortFunc(pairs, func(x, y pair) int { return cmp.Or(cmp.Compare(y.fit, x.fit), byRef(x.a, y.a), byRef(x.b, y.b)) })
	return pairs, matches
}

// findLenders finds the pieces that ran through several workouts and are none
// of their own: a strap left on, or one recording of a whole triathlon.
func findLenders(pieces []*piece, matches map[*piece][]*piece) map[*piece]bool {
	candidates := slices.DeleteFunc(slices.Clone(pieces), func(p *piece) bool { return len(matches[p]) < 2 || p.pin() != "" || p.deleted() })
	slices.SortFunc(candidates, func(a, b *piece) int {
		return cmp.Or(cmp.Compare(b.span.Duration(), a.span.Duration()), byRef(a, b))
	})
	lenders := map[*piece]bool{}
	for _, p := range candidates {
		// Taking the earliest end each time finds the most separate workouts.
		partners := slices.Clone(matches[p])
		slices.SortStableFunc(partners, func(a, b *piece) int { return a.span.End.Compare(b.span.End) })
		var workouts []*piece
		var covered time.Duration
		for _, partner := range partners {
			counted := slices.ContainsFunc(workouts, func(w *piece) bool { return together(w, partner) || w.pin() != "" && w.pin() == partner.pin() })
			if !lenders[partner] && !counted {
				workouts, covered = append(workouts, partner), covered+shared(p, partner)
			}
		}
		active := cmp.Or(p.share(p.of.Totals.TimerS), p.active().Seconds())
		lenders[p] = len(workouts) > 1 && (p.isSensor() || covered.Seconds() >= accountedFor*active)
	}
	return lenders
}

// cluster joins the pieces that the athlete pinned together, then the best
// pairs first, never putting two that are apart in one cluster.
func cluster(pieces []*piece, pairs []pair, lenders map[*piece]bool) [][]*piece {
	clusterOf := map[*piece]*[]*piece{}
	pinned := map[string]*[]*piece{}
	for _, p := range pieces {
		members := pinned[p.pin()]
		if members == nil {
			members = new([]*piece)
		}
		if p.pin() != "" {
			pinned[p.pin()] = members
		}
		*members = append(*members, p)
		clusterOf[p] = members
	}
	for _, pair := range pairs {
		ours, theirs := clusterOf[pair.a], clusterOf[pair.b]
		if ours == theirs || lenders[pair.a] || lenders[pair.b] ||
			slices.ContainsFunc(*theirs, func(p *piece) bool { return apartFromAny(p, *ours) }) {
			continue
		}
		*ours = append(*ours, *theirs...)
		for _, p := range *theirs {
			clusterOf[p] = ours
		}
	}
	var clusters [][]*piece
	for _, p := range pieces {
		if members := *clusterOf[p]; members[0] == p && !lenders[p] {
			clusters = append(clusters, members)
		}
	}
	return clusters
}

// apartFromAny reports whether p is apart from a member. Of the members that
// the athlete joined, only those of the same time have a say, so that a later
// copy of one half still merges.
func apartFromAny(p *piece, members []*piece) bool {
	return slices.ContainsFunc(members, func(member *piece) bool {
		onePinned := (member.pin() == "") != (p.pin() == "")
		return apart(p, member) && (!onePinned || together(member, p))
	})
}

// lendersTo lists the pieces outside a cluster that recorded its workout too.
func lendersTo(members []*piece, matches map[*piece][]*piece) []*piece {
	var lenders []*piece
	for _, member := range members {
		for _, p := range matches[member] {
			if !p.deleted() && !slices.Contains(members, p) && !slices.Contains(lenders, p) && !apartFromAny(p, members) {
				lenders = append(lenders, p)
			}
		}
	}
	slices.SortFunc(lenders, byTrust)
	return lenders
}
