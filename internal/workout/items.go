package workout

import (
	"slices"
	"strings"

	"github.com/musette/musette/internal/fitness"
)

// itemsOf lists all that a session asks of the athlete.
func itemsOf(s Session) (items []item) {
	kind := s.Kind()
	if !kind.Rest {
		items = append(items, item{text: s.Type, words: s.typeWords(kind), kind: kind, unknown: !kind.Known})
	}
	whole := Step{DistanceM: Amount(s.DistanceM)}
	if s.DistanceM > 0 && s.DurationMins > 0 && kind.onFoot() {
		whole.Pace = Band{s.DistanceM / (60 * s.DurationMins)}
	}
	eachStep(append([]Step{whole}, s.Structure...), func(step Step) { items = append(items, step.items(kind)...) })
	if kind.Rest && len(s.Structure) > 0 {
		items = append(items, item{text: "steps inside rest", unknown: true, prose: true})
	}
	for _, it := range proseItems(s.instructions(), kind.Sport, !listed("cycling swimming rowing paddling", string(kind.Sport))) {
		if !s.plainlyEasy() {
			it.words = append(it.words, "hard")
		}
		items = append(items, it)
	}
	for _, leg := range s.Legs {
		if leg.Intensity == "" {
			leg.Intensity = s.Intensity
		}
		items = append(items, itemsOf(leg)...)
	}
	return append(items, exerciseItems(s.Exercises)...)
}

const (
	// briskMps and briskCadence are the fastest that anybody walks: 7 minutes a kilometre.
	briskMps, briskCadence = 2.4, 150
	// transitionM is as far as anybody goes in a gym or a transition.
	transitionM = 1000
)

// items finds the numbers of a step that belong to another sport than its session's.
func (s Step) items(kind Kind) (items []item) {
	above := func(band Band, limit float64) bool {
		return slices.ContainsFunc(band, func(value float64) bool { return value > limit })
	}
	fast := above(s.Pace, briskMps) || above(s.Cadence, briskCadence) || len(s.PaceSecPerKm) > 0 && slices.Min(s.PaceSecPerKm) < 1000/briskMps
	if kind.Sport != fitness.Running && (kind.onFoot() && fast || !kind.onFoot() && len(s.PaceSecPerKm) > 0) {
		items = append(items, item{text: "a step at running pace", words: withImplied([]string{"running", "hard"}), prose: true})
	}
	if (len(s.PaceSecPer100m) > 0 || s.Stroke != "") && kind.Sport != fitness.Swimming {
		items = append(items, item{text: "a swim step", words: withImplied([]string{"swimming", "hard"}), prose: true})
	}
	stays := kind.Rest || listed("strength yoga transition cardio", string(kind.Sport)) && kind.Sub != "elliptical"
	if stays && (len(s.Pace) > 0 || s.DistanceM > transitionM) {
		items = append(items, item{text: "a distance or pace without a sport", unknown: true, prose: true})
	}
	return items
}

func (s Session) typeWords(kind Kind) []string {
	// In a type, these say how long or how hard, and name no movement.
	words := slices.DeleteFunc(wordsOf(s.Type), func(w string) bool { return w == "sprint" || w == "row" })
	for _, sport := range append([]fitness.Sport{kind.Sport}, kind.Implied...) {
		if sport.Known() {
			words = append(words, string(sport))
		}
	}
	if kind.Sub == "hiit" {
		words = append(words, "hiit")
	}
	if kind.Multisport && len(s.Legs) == 0 && len(kind.Implied) < 2 {
		words = append(words, "cycling", "running")
	}
	if !s.plainlyEasy() {
		words = append(words, "hard")
	}
	return withImplied(words)
}

func eachStep(steps []Step, visit func(Step)) {
	for _, step := range steps {
		visit(step)
		eachStep(step.Steps, visit)
	}
}

// plainlyEasy reports whether a session is easy whatever the athlete's thresholds.
func (s Session) plainlyEasy() bool {
	gentle := func(i Intensity) bool { return i == Easy || i == Recovery }
	kind := s.Kind()
	easy := gentle(s.intensity()) || s.Intensity == "" && (kind.Sport == fitness.Yoga || kind.Sport == fitness.Walking || kind.Rest || len(s.Legs) > 0)
	eachStep(s.Structure, func(step Step) {
		easy = easy && (step.targets() == 0 || step.targets() == 1 &&
			(gentle(step.Intensity) || len(step.Cadence) > 0 || len(step.PowerPct) > 0 && slices.Max(step.PowerPct) <= 75))
	})
	return easy && !s.saysHard() && !slices.ContainsFunc(s.instructions(), runningPace.MatchString)
}

// saysHard reports whether a session's type or instructions ask for hard work in words.
func (s Session) saysHard() bool {
	return slices.ContainsFunc(clauses(append(s.instructions(), s.Type)...), func(clause string) bool {
		return slices.ContainsFunc(affirmed(clause), func(w string) bool { return w == "hard" || w == "sprint" })
	})
}

func exerciseItems(exercises []Exercise) (items []item) {
	for _, e := range exercises {
		if e.Name != "" || e.Category != "" {
			named := slices.Concat(wordsOf(e.Name), wordsOf(strings.ToLower(e.Name)))
			words := slices.Concat(named, wordsOf(e.Category))
			known := slices.ContainsFunc(words, func(w string) bool { return isActivity(w) && w != "strength" && w != "cardio" })
			if valueOf(e.WeightKg) > 0 {
				words = append(words, "strength")
			}
			// A category adds to what the name implies, and takes nothing from it.
			items = append(items, item{text: strings.TrimSpace(e.Name), words: append(withImplied(words), withImplied(named)...), unknown: !known})
		}
		items = append(items, proseItems([]string{e.Notes, e.Station}, "", true)...)
		if e.Circuit != nil {
			items = append(items, exerciseItems(e.Circuit.Exercises)...)
		}
	}
	return items
}
