package history

import (
	"cmp"
	"iter"
	"math/big"
	"math/bits"
	"slices"

	"github.com/musette/musette/internal/fitness"
	"github.com/musette/musette/internal/store"
)

// tracker builds a Track.
type tracker struct {
	Track
	gapDays  int
	withDays bool
}

func newTracker(kind Kind, source string, withDays bool) *tracker {
	return &tracker{Track{Kind: kind, Source: source}, GapDays(kind), withDays}
}

// add appends later days, each with so many records.
func (t *tracker) add(from, to fitness.Date, count int) {
	if t.DaysWithData == 0 {
		t.first = from
	} else if t.gapDays > 0 && int(from-t.last) > t.gapDays {
		t.Gaps = append(t.Gaps, Gap{t.last + 1, from - 1})
	}
	days := int(to-from) + 1
	t.last, t.DaysWithData, t.Count = to, t.DaysWithData+days, t.Count+days*count
	for day := from; t.withDays && day <= to; day++ {
		t.Days = append(t.Days, DayCount{day, count})
	}
}

func healthTracks(covered []store.Covered, withDays bool) (tracks []Track) {
	if len(covered) == 0 {
		return nil
	}
	type key struct {
		kind   Kind
		source string
	}
	// Bit n of a set stands for first + n.
	first := slices.MinFunc(covered, func(a, b store.Covered) int { return cmp.Compare(a.First, b.First) }).First
	sets, days := map[key]*big.Int{}, new(big.Int)
	for _, c := range covered {
		kind := c.Subject.Kind()
		if kind == "" {
			continue
		}
		days.Lsh(c.Days, uint(c.First-first))
		for _, k := range []key{{kind, ""}, {kind, c.Source}} {
			if sets[k] == nil {
				sets[k] = new(big.Int)
			}
			sets[k].Or(sets[k], days)
		}
	}
	for k, set := range sets {
		track := newTracker(k.kind, k.source, withDays)
		for from, to := range runs(set) {
			track.add(first+fitness.Date(from), first+fitness.Date(to), 1)
		}
		tracks = append(tracks, track.Track)
	}
	return tracks
}

// runs yields, in order, the first and last of set bits in a row. A long row comes in parts.
func runs(set *big.Int) iter.Seq2[int, int] {
	return func(yield func(int, int) bool) {
		for i, word := range set.Bits() {
			for rest, at := uint(word), i*bits.UintSize; rest != 0; {
				zeros := bits.TrailingZeros(rest)
				ones := bits.TrailingZeros(^(rest >> zeros))
				if !yield(at+zeros, at+zeros+ones-1) {
					return
				}
				rest, at = rest>>(zeros+ones), at+zeros+ones
			}
		}
	}
}
