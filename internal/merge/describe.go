package merge

import (
	"cmp"
	"slices"
	"time"

	"github.com/musette/musette/internal/fitness"
)

// fragmentShare is the share of the fullest recording's time and distance
// below which another is a fragment: its battery died, say.
const fragmentShare = 0.75

// byTrust orders pieces by whose totals are believed first.
func byTrust(a, b *piece) int {
	formats := []fitness.Format{fitness.FIT, fitness.TCX, fitness.GPX, fitness.Vendor, fitness.Relayed}
	return cmp.Or(
		falseFirst(a.of.Format == fitness.Relayed, b.of.Format == fitness.Relayed),
		falseFirst(a.of.Recovered, b.of.Recovered),
		cmp.Compare(slices.Index(formats, a.of.Format), slices.Index(formats, b.of.Format)),
		falseFirst(a.of.Group == "", b.of.Group == ""),
		falseFirst(a.of.Totals.DistanceM == nil, b.of.Totals.DistanceM == nil),
		falseFirst(a.of.Totals.AvgPowerW == nil, b.of.Totals.AvgPowerW == nil),
		cmp.Compare(b.span.Duration(), a.span.Duration()),
		byRef(a, b),
	)
}

// ranOn reports whether p's length is not the workout's: it is a bare strap, or
// of no known sport and much longer, at another pace, than a member that has one.
func ranOn(p *piece, members []*piece) bool {
	pace := func(p *piece) float64 { return p.share(p.of.Totals.DistanceM) / max(p.active().Seconds(), 1) }
	return slices.ContainsFunc(members, func(other *piece) bool {
		if other.isSensor() || len(other.sports()) == 0 && !p.isSensor() {
			return false
		}
		longer := other.active().Seconds() < fragmentShare*p.active().Seconds()
		if p.isSensor() {
			return longer || p.of.Totals.DistanceM == nil
		}
		return longer && len(p.sports()) == 0 && min(pace(p), pace(other)) < 0.6*max(pace(p), pace(other))
	})
}

// rank sorts a cluster by preference and trust, with fragments and then those
// that ran on last.
func (v View) rank(members []*piece) {
	var longestS, furthestM float64
	tooLong := map[*piece]bool{}
	for _, p := range members {
		if tooLong[p] = ranOn(p, members); !tooLong[p] {
			longestS, furthestM = max(longestS, p.active().Seconds()), max(furthestM, p.share(p.of.Totals.DistanceM))
		}
	}
	fragment := func(p *piece) bool {
		farEnough := furthestM > 0 && p.share(p.of.Totals.DistanceM) >= fragmentShare*furthestM
		return p.of.Group == "" && !farEnough && p.active().Seconds() < fragmentShare*longestS
	}
	slices.SortFunc(members, func(a, b *piece) int {
		return cmp.Or(
			falseFirst(tooLong[a], tooLong[b]), falseFirst(fragment(a), fragment(b)),
			falseFirst(a.of.Source() != v.Preferred, b.of.Source() != v.Preferred), byTrust(a, b),
		)
	})
}

// describe makes the activity of a cluster.
func (v View) describe(members, lenders []*piece) fitness.Activity {
	v.rank(members)
	activity := fitness.Activity{Totals: members[0].of.Totals}
	var duplicates []fitness.Member
	for _, p := range members {
		if member := p.as(fitness.Primary); claimTime(&member, activity.Members) {
			activity.Members = append(activity.Members, member)
			activity.Recovered = activity.Recovered || p.of.Recovered
			activity.ClockUnset = activity.ClockUnset || p.of.ClockUnset
		} else {
			duplicates = append(duplicates, p.as(fitness.Duplicate))
		}
	}
	activity.Members = append(activity.Members, duplicates...)
	for _, p := range lenders {
		activity.Members = append(activity.Members, p.as(fitness.Lender))
	}
	label(&activity, members)

	activity.Start = activity.Span().Start.In(v.Zone)
	if i := slices.IndexFunc(members, func(p *piece) bool { return p.of.OffsetS != nil }); i >= 0 {
		activity.Start = activity.Start.In(time.FixedZone("", *members[i].of.OffsetS))
	}
	return activity
}

func (p *piece) as(role fitness.Role) fitness.Member {
	return fitness.Member{Ref: p.ref, RecordingID: p.of.ID, Role: role, Source: p.of.Source(), Span: p.span, Partial: p.partial}
}

// claimTime reports whether a member adds time of its own to the primaries. If
// it does, it gives up the time that they already count.
func claimTime(member *fitness.Member, primaries []fitness.Member) bool {
	const clockSkew = 5 * time.Second
	for _, primary := range primaries {
		switch {
		case overlapByHalf(member.Span, primary.Span):
			return false
		case member.Span.Overlap(primary.Span) <= clockSkew:
		case member.Span.Start.Before(primary.Span.Start):
			member.Span.End, member.Partial = primary.Span.Start, true
		default:
			member.Span.Start, member.Partial = primary.Span.End, true
		}
	}
	return true
}

// label takes each label from the most trusted member that has it, and lets
// the athlete's edits win.
func label(activity *fitness.Activity, members []*piece) {
	var name, sport string
	for _, p := range members {
		name, sport = cmp.Or(name, p.edits[fitness.EditName]), cmp.Or(sport, p.edits[fitness.EditSport])
		activity.Group, activity.PoolLengthM = cmp.Or(activity.Group, p.of.Group), cmp.Or(activity.PoolLengthM, p.of.PoolLengthM)
	}
	for _, p := range summariesFirst(members) {
		activity.Name, activity.Notes = cmp.Or(activity.Name, p.of.Name), cmp.Or(activity.Notes, p.of.Notes)
		if activity.Sport == "" || !activity.Sport.Known() && p.of.Sport.Known() {
			activity.Sport, activity.SubSport = p.of.Sport, ""
		}
		if p.of.Sport == activity.Sport {
			activity.SubSport = cmp.Or(activity.SubSport, p.of.SubSport)
		}
	}
	activity.Name = cmp.Or(name, activity.Name)
	if sport != "" && fitness.Sport(sport) != activity.Sport {
		activity.Sport, activity.SubSport = fitness.Sport(sport), ""
	}
}

// summariesFirst puts Garmin's summary of a file before that file, since the
// athlete renames a workout and corrects its sport there and the file stays as
// it was. A file that has been relabelled elsewhere keeps its place.
func summariesFirst(members []*piece) (ordered []*piece) {
	for _, file := range members {
		for _, p := range members {
			ofFile := p.of.Provider == fitness.ProviderGarmin && p.of.Format == fitness.Vendor && file.of.Provider == fitness.ProviderFile
			if ofFile && !file.of.Relabelled && covers(file.span, p.span) {
				ordered = append(ordered, p)
			}
		}
		ordered = append(ordered, file)
	}
	return ordered
}
