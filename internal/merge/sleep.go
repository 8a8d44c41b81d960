package merge

import (
	"cmp"
	"slices"
	"time"

	"github.com/musette/musette/internal/fitness"
)

const (
	hourS = 3600
	// A break of up to shortBreakS never ends a sleep, and one of up to
	// nightBreakS does not when it starts between 22:00 and 05:00.
	shortBreakS = hourS
	nightBreakS = 4 * hourS
	// A sleep under napS that starts from 09:00 and ends before midnight is a nap.
	napS = 3 * hourS
)

// Night is a day's sleep with the stages of the night that counted, if its
// source gave them.
type Night struct {
	fitness.Night
	Stages []fitness.Reading
}

// session is one source's account of one sleep.
type session struct {
	fitness.Sleep
	source fitness.Source
	stages []fitness.Reading
}

func (s session) said() fitness.SaidSleep {
	return fitness.SaidSleep{Source: s.source.Label(), Sleep: s.Sleep}
}

func staged(s fitness.Sleep) bool { return s.DeepS != nil || s.REMS != nil }

func length(s fitness.Sleep) float64 { return *cmp.Or(s.AsleepS, s.InBedS, new(0.0)) }

func overlaps(a, b fitness.Sleep) bool { return a.Start < b.End && b.Start < a.End }

// Nights merges sleep parts into the days from one to another. The parts must
// include all those within Reach of them.
func (v View) Nights(parts []fitness.Part, from, to fitness.Date) []Night {
	var slept, inBed []session
	for _, voice := range v.voices(parts, false) {
		for _, s := range v.sessions(voice) {
			if s.AsleepS != nil && *s.AsleepS > 0 {
				slept = append(slept, s)
			} else if s.InBedS != nil {
				s.AsleepS, s.DeepS, s.LightS, s.REMS, s.AwakeS = nil, nil, nil, nil, nil
				inBed = append(inBed, s)
			}
		}
	}
	byDay := map[fitness.Date][][]session{}
	for _, accounts := range v.sameSleeps(slept, inBed) {
		_, woke := accounts[0].Times(v.Zone)
		day := *cmp.Or(accounts[0].Day, new(fitness.DateOf(woke)))
		byDay[day] = append(byDay[day], accounts)
	}
	var nights []Night
	for day := from; day <= to; day++ {
		if night := v.night(day, byDay[day]); night.Main != nil || night.Naps != nil {
			nights = append(nights, night)
		}
	}
	return nights
}

// sessions gives a source's sleeps: those that it summed up, and those that
// its stages make.
func (v View) sessions(voice *voice) []session {
	var summed, bouts, beds []session
	for _, sleep := range voice.sleeps {
		summed = append(summed, session{Sleep: sleep, source: voice.Source})
	}
	for _, r := range flatten(voice.readings) {
		seconds := new(float64(r.End - r.Start))
		bout := session{fitness.Sleep{Start: r.Start, End: r.End, OffsetS: r.OffsetS, AsleepS: seconds}, voice.Source, []fitness.Reading{r}}
		switch fitness.Stage(r.Value) {
		case fitness.InBed:
			bout.AsleepS, bout.InBedS, bout.stages = nil, seconds, nil
			beds = append(beds, bout)
			continue
		case fitness.Awake:
			bout.AsleepS, bout.AwakeS = nil, seconds
		case fitness.Light:
			bout.LightS = seconds
		case fitness.REM:
			bout.REMS = seconds
		case fitness.Deep:
			bout.DeepS = seconds
		}
		bouts = append(bouts, bout)
	}
	bouts = v.joinBouts(bouts)
	for i := range bouts {
		// A device that tells stages apart and names none of a kind saw none.
		if s := &bouts[i]; staged(s.Sleep) || s.LightS != nil {
			none := new(0.0)
			s.DeepS, s.LightS, s.REMS, s.AwakeS = cmp.Or(s.DeepS, none), cmp.Or(s.LightS, none), cmp.Or(s.REMS, none), cmp.Or(s.AwakeS, none)
		}
	}
	return slices.Concat(v.joinBouts(summed), bouts, v.joinBouts(beds))
}

// flatten makes a source's overlapping stages count once, the higher winning.
// Time in bed lies under the others and is flattened by itself.
func flatten(readings []fitness.Reading) []fitness.Reading {
	var flat, beds []fitness.Reading
	for stage := fitness.Deep; stage >= fitness.InBed; stage-- {
		ofStage := slices.DeleteFunc(slices.Clone(readings), func(r fitness.Reading) bool { return r.Value != float64(stage) || r.Start == r.End })
		var whole []fitness.Reading
		for _, r := range ofStage {
			if last := len(whole) - 1; last >= 0 && r.Start <= whole[last].End {
				whole[last].End = max(whole[last].End, r.End)
			} else {
				whole = append(whole, r)
			}
		}
		if stage == fitness.InBed {
			beds = whole
			break
		}
		rest := coverOf(flat).rest(whole, true)
		for i := range rest {
			rest[i].Value = float64(stage)
		}
		flat = sorted(append(flat, rest...))
	}
	return append(flat, beds...)
}

// joinBouts makes one sleep of the bouts of one source that a break does not part.
func (v View) joinBouts(bouts []session) []session {
	slices.SortFunc(bouts, func(a, b session) int { return cmp.Compare(a.Start, b.Start) })
	var joined []session
	for _, next := range bouts {
		if len(joined) == 0 || v.parted(joined[len(joined)-1].Sleep, next.Sleep) {
			joined = append(joined, next)
			continue
		}
		joined[len(joined)-1].extend(next)
	}
	return joined
}

// extend adds a later bout to a sleep.
func (s *session) extend(next session) {
	if length(next.Sleep) > length(s.Sleep) {
		s.Score = next.Score
	}
	s.End, s.Day, s.stages = next.End, next.Day, append(s.stages, next.stages...)
	if next.OffsetS != fitness.NoOffset {
		s.OffsetS = next.OffsetS
	}
	s.AsleepS, s.AwakeS, s.InBedS = plus(s.AsleepS, next.AsleepS), plus(s.AwakeS, next.AwakeS), plus(s.InBedS, next.InBedS)
	s.DeepS, s.LightS, s.REMS = plus(s.DeepS, next.DeepS), plus(s.LightS, next.LightS), plus(s.REMS, next.REMS)
}

func plus(a, b *float64) *float64 {
	if a == nil || b == nil {
		return cmp.Or(a, b)
	}
	return new(*a + *b)
}

func (v View) parted(a, b fitness.Sleep) bool {
	gap := b.Start - a.End
	switch {
	case a.Nap || b.Nap || gap > nightBreakS || b.End-a.Start > 24*hourS:
		return true
	case gap <= shortBreakS:
		return false
	}
	_, woke := a.Times(v.Zone)
	return woke.Hour() >= 5 && woke.Hour() < 22
}

// sameSleeps groups the accounts of each sleep, the one that counts first.
func (v View) sameSleeps(slept, inBed []session) [][]session {
	groups := groupOverlapping(slept)
	var unslept []session
	for _, bed := range inBed {
		// Time in bed goes to one sleep, so that it cannot join a night and a nap.
		best, most := -1, int64(0)
		for i, group := range groups {
			for _, s := range group {
				if shared := min(s.End, bed.End) - max(s.Start, bed.Start); shared > most && s.AsleepS != nil {
					best, most = i, shared
				}
			}
		}
		if best < 0 {
			unslept = append(unslept, bed)
		} else {
			groups[best] = append(groups[best], bed)
		}
	}
	groups = append(groups, groupOverlapping(unslept)...)
	for i, group := range groups {
		groups[i] = v.rankSleeps(group)
	}
	return groups
}

func groupOverlapping(sessions []session) (groups [][]session) {
	slices.SortStableFunc(sessions, func(a, b session) int { return cmp.Compare(a.Start, b.Start) })
	var end int64
	for _, s := range sessions {
		if len(groups) == 0 || s.Start >= end {
			groups = append(groups, nil)
		}
		// Two sleeps of one source that another saw as one are one.
		group := &groups[len(groups)-1]
		if i := slices.IndexFunc(*group, func(o session) bool {
			return o.source == s.source && (o.stages == nil) == (s.stages == nil) && o.End <= s.Start
		}); i >= 0 {
			(*group)[i].extend(s)
		} else {
			*group = append(*group, s)
		}
		end = max(end, s.End)
	}
	return groups
}

// rankSleeps puts staged before unstaged, then the sources in order of belief.
// An account of under half of the longest, from a watch that ran flat, is last.
func (v View) rankSleeps(accounts []session) []session {
	longest := 0.0
	for _, s := range accounts {
		longest = max(longest, *cmp.Or(s.AsleepS, new(0.0)))
	}
	slices.SortStableFunc(accounts, func(a, b session) int {
		return cmp.Or(
			falseFirst(a.AsleepS == nil, b.AsleepS == nil), falseFirst(2*length(a.Sleep) < longest, 2*length(b.Sleep) < longest),
			falseFirst(!staged(a.Sleep), !staged(b.Sleep)), v.compare(a.source, b.source),
			falseFirst(a.stages != nil, b.stages != nil), cmp.Compare(length(b.Sleep), length(a.Sleep)),
		)
	})
	// What the counted account lacks, the others supply: the phone knows the
	// time in bed, and a summary's stages come from the same source.
	counted, rest := accounts[0], accounts[1:]
	for _, other := range rest {
		if counted.InBedS == nil && other.InBedS != nil && *other.InBedS >= length(counted.Sleep) {
			counted.InBedS = other.InBedS
		}
		if counted.stages == nil && other.source.Provider == counted.source.Provider {
			counted.stages = other.stages
		}
	}
	// A source's own stages and time in bed are no second account of its summary.
	summed := accounts[0].stages == nil
	return append([]session{counted}, slices.DeleteFunc(rest, func(s session) bool {
		return s.source == counted.source && (s.AsleepS == nil || summed && s.stages != nil)
	})...)
}

func (v View) isNap(s fitness.Sleep) bool {
	start, end := s.Times(v.Zone)
	return s.Nap || length(s) < napS && start.Hour() >= 9 && fitness.DateOf(start) == fitness.DateOf(end.Add(-time.Second))
}

// night makes the longest of a day's sleeps its night, and the others naps.
func (v View) night(day fitness.Date, sleeps [][]session) Night {
	slices.SortStableFunc(sleeps, func(a, b []session) int {
		return cmp.Or(falseFirst(a[0].AsleepS == nil, b[0].AsleepS == nil), cmp.Compare(length(b[0].Sleep), length(a[0].Sleep)))
	})
	night := Night{Night: fitness.Night{Day: day}}
	for _, accounts := range sleeps {
		switch counted := accounts[0]; {
		case night.Main == nil && !v.isNap(counted.Sleep):
			night.Main, night.Stages, accounts = new(counted.said()), counted.stages, accounts[1:]
		case counted.AsleepS != nil:
			night.Naps, accounts = append(night.Naps, counted.said()), accounts[1:]
		}
		for _, other := range accounts {
			night.Others = append(night.Others, other.said())
		}
	}
	slices.SortFunc(night.Naps, func(a, b fitness.SaidSleep) int { return cmp.Compare(a.Start, b.Start) })
	return night
}
