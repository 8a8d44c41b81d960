package merge

import (
	"cmp"
	"slices"

	"github.com/musette/musette/internal/fitness"
)

// voice is all that one source has said of a subject, corrections applied.
type voice struct {
	fitness.Source
	readings []fitness.Reading
	daily    map[fitness.Date]float64
	sleeps   []fitness.Sleep

	// claimed is the time that the deliveries heard so far spoke of, per layer.
	claimed [layers]cover
	// replaced are the UTC days that a full export has had the last word on.
	replaced map[fitness.Date]bool
}

// Time in bed is a layer of its own: it lies under the stages, and corrects none.
const layers = 2

func layerOf(part fitness.Part, layer int) []fitness.Reading {
	if part.Form == fitness.FormStages {
		return slices.DeleteFunc(slices.Clone(part.Readings), func(r fitness.Reading) bool { return (r.Value == float64(fitness.InBed)) != (layer == 1) })
	}
	if part.Form == fitness.FormDaily || layer == 1 {
		return nil
	}
	return part.Readings
}

// claim is the time that a part speaks of. A push of movement speaks of its
// idle minutes too, since the app cuts its minutes anew each time.
func claim(part fitness.Part, layer int) cover {
	c := coverOf(sorted(slices.Clone(layerOf(part, layer))))
	if len(c) > 1 && part.Source.Provider == fitness.ProviderAutoExport && part.Subject.Kind() == fitness.KindMovement {
		return cover{{c[0].from, c[len(c)-1].to}}
	}
	return c
}

// voices sorts parts by source, the most believed first. A later delivery wins
// the time that it covers, because services correct and re-cut old readings.
// If divisible, what is left of an earlier reading counts pro rata.
func (v View) voices(parts []fitness.Part, divisible bool) []*voice {
	parts = slices.Clone(parts)
	slices.SortStableFunc(parts, func(a, b fitness.Part) int {
		if a.Source != b.Source {
			return v.compare(a.Source, b.Source)
		}
		return cmp.Or(cmp.Compare(b.AsOf, a.AsOf), cmp.Compare(b.Arrived, a.Arrived), cmp.Compare(a.Day, b.Day))
	})
	var all []*voice
	for _, ofSource := range runs(parts, func(p fitness.Part) fitness.Source { return p.Source }) {
		said := &voice{Source: ofSource[0].Source, daily: map[fitness.Date]float64{}, replaced: map[fitness.Date]bool{}}
		deliveries := runs(ofSource, func(p fitness.Part) [2]int64 { return [2]int64{p.AsOf, p.Arrived} })
		for i, delivery := range deliveries {
			said.hear(delivery, divisible)
			if i+1 < len(deliveries) {
				said.remember(delivery)
			}
		}
		said.readings = sorted(said.readings)
		all = append(all, said)
	}
	return all
}

// hear adds a delivery that is older than those heard so far.
func (v *voice) hear(delivery []fitness.Part, divisible bool) {
	var readings [layers][][]fitness.Reading
	var sleeps []fitness.Sleep
	daily := map[fitness.Date]float64{}
	for _, part := range delivery {
		if part.Form == fitness.FormDaily {
			daily[part.Day] = max(daily[part.Day], part.Readings[0].Value)
		}
		if !v.replaced[part.Day] {
			sleeps = append(sleeps, part.Sleeps...)
			readings[0], readings[1] = append(readings[0], layerOf(part, 0)), append(readings[1], layerOf(part, 1))
		}
	}
	for day, value := range daily {
		if _, corrected := v.daily[day]; !corrected {
			v.daily[day] = value
		}
	}
	for layer, claimed := range v.claimed {
		fresh := slices.CompactFunc(sorted(slices.Concat(readings[layer]...)), sameReading)
		if claimed != nil {
			fresh = claimed.rest(fresh, divisible)
		}
		v.readings = join(v.readings, fresh)
	}
	v.hearSleeps(sleeps)
}

func sameReading(a, b fitness.Reading) bool {
	return a.Start == b.Start && a.End == b.End && a.Value == b.Value
}

func (v *voice) hearSleeps(sleeps []fitness.Sleep) {
	slices.SortFunc(sleeps, func(a, b fitness.Sleep) int {
		return cmp.Or(cmp.Compare(b.End-b.Start, a.End-a.Start), cmp.Compare(a.Start, b.Start), cmp.Compare(length(b), length(a)))
	})
	for _, sleep := range sleeps {
		// A push can begin in the middle of a night that an earlier one had whole.
		if v.Provider == fitness.ProviderAutoExport {
			v.sleeps = slices.DeleteFunc(v.sleeps, func(later fitness.Sleep) bool { return within(later, sleep) && !within(sleep, later) })
		}
		if !slices.ContainsFunc(v.sleeps, func(kept fitness.Sleep) bool { return overlaps(kept, sleep) }) {
			v.sleeps = append(v.sleeps, sleep)
		}
	}
}

func within(inner, outer fitness.Sleep) bool {
	return outer.Start <= inner.Start && inner.End <= outer.End
}

// remember notes what a delivery spoke of, which older ones then cannot.
func (v *voice) remember(delivery []fitness.Part) {
	for _, part := range delivery {
		for layer := range v.claimed {
			v.claimed[layer] = v.claimed[layer].with(claim(part, layer))
		}
		// Apple's export is the whole history, so what it lacks has been deleted.
		if part.Source.Provider == fitness.ProviderApple && part.Arrived == 0 && part.Form != fitness.FormDaily {
			v.replaced[part.Day] = true
		}
	}
}

// Supersedes reports whether a later part corrects all that an earlier one
// said, so that nothing is lost without the earlier.
func Supersedes(later, earlier fitness.Part) bool {
	if later.Source != earlier.Source || later.Form != earlier.Form || later.Day != earlier.Day || later.AsOf <= earlier.AsOf || later.Form == fitness.FormECG {
		return false
	}
	for layer := range layers {
		if len(claim(later, layer).rest(layerOf(earlier, layer), true)) > 0 {
			return false
		}
	}
	return !slices.ContainsFunc(earlier.Sleeps, func(old fitness.Sleep) bool {
		return !slices.ContainsFunc(later.Sleeps, func(s fitness.Sleep) bool { return within(old, s) })
	})
}
