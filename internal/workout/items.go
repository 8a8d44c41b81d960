package workout

import (
	"slices"
	"strings"

	"github.com/musette/musette/internal/fitness"
)

// itemsOf lists all that a session asks of the athlete. Its purpose is left
// out: that says why, and often names what is being avoided.
func itemsOf(s Session) (items []item) {
	kind := s.Kind()
	if !kind.Rest {
		items = append(items, item{text: s.Type, words: s.typeWords(kind), kind: kind, unknown: !kind.Known})
	}
	eachStep(s.Structure, func(step Step) {
		if len(step.PaceSecPerKm) > 0 && kind.Sport != fitness.Running && (!kind.onFoot() || slices.Min(step.PaceSecPerKm) < 1000/briskMps) ||
			len(step.Pace) > 0 && kind.onFoot() && kind.Sport != fitness.Running && slices.Max(step.Pace) > briskMps {
			items = append(items, item{text: "a step at running pace", words: withImplied([]string{"running", "hard"}), prose: true})
		}
		if (len(step.PaceSecPer100m) > 0 || step.Stroke != "") && kind.Sport != fitness.Swimming {
			items = append(items, item{text: "a swim step", words: withImplied([]string{"swimming", "hard"}), prose: true})
		}
	})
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

// briskMps is the fastest that anybody walks: 7 minutes a kilometre.
const briskMps = 2.4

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
	for _, clause := range clauses(append(s.instructions(), s.Type)...) {
		easy = easy && !slices.ContainsFunc(affirmed(clause), func(w string) bool { return w == "hard" || w == "sprint" })
	}
	return easy
}

func exerciseItems(exercises []Exercise) (items []item) {
	for _, e := range exercises {
		if e.Name != "" || e.Category != "" {
			words := slices.Concat(wordsOf(e.Name), wordsOf(strings.ToLower(e.Name)), wordsOf(e.Category))
			known := slices.ContainsFunc(words, func(w string) bool { return isActivity(w) && w != "strength" && w != "cardio" })
			if valueOf(e.WeightKg) > 0 {
				words = append(words, "strength")
			}
			items = append(items, item{text: strings.TrimSpace(e.Name), words: withImplied(words), unknown: !known})
		}
		items = append(items, proseItems([]string{e.Notes, e.Station}, "", true)...)
		if e.Circuit != nil {
			items = append(items, exerciseItems(e.Circuit.Exercises)...)
		}
	}
	return items
}

// proseItems finds what sentences tell the athlete to do besides their own
// sport. sprints says that a sprint here would be on foot.
func proseItems(texts []string, own fitness.Sport, sprints bool) (items []item) {
	for _, clause := range clauses(texts...) {
		words := slices.DeleteFunc(affirmed(clause), func(word string) bool {
			return word == string(own) || termOf[word].role == activity && (word != "sprint" || !sprints)
		})
		if slices.ContainsFunc(words, isActivity) {
			items = append(items, item{text: fitness.CleanLine(clause, 60), words: withImplied(words), prose: true})
		}
	}
	return items
}

// clauses has each also in lower case, as a capital within a word splits it.
func clauses(texts ...string) []string {
	text := strings.Join(texts, "\n")
	if lower := strings.ToLower(text); lower != text {
		text += "\n" + lower
	}
	return clauseEnd.Split(text, -1)
}

// affirmed gives a clause's terms, less those that a negation governs, as in
// "instead of the run" and "no running or jumping".
func affirmed(clause string) (terms []string) {
	words, negated := wordsOf(clause), false
	for i, word := range words {
		next := ""
		if i+1 < len(words) {
			next = words[i+1]
		}
		switch isTerm := termOf[word].name != ""; {
		case listed("no not never avoid avoiding without replace replaces replacing", word), word == "instead" && next == "of":
			negated = !negated
		case isTerm && !negated:
			terms = append(terms, word)
		case isActivity(word):
			negated = next == "or" || next == "nor"
		case !isTerm && !listed("a an the any of or nor your today s long easy planned", word):
			negated = false
		}
	}
	return terms
}

// instructions are the texts of a session that the athlete would follow.
func (s Session) instructions() []string {
	texts := append([]string{s.Name, s.Description}, s.Constraints...)
	eachStep(s.Structure, func(step Step) { texts = append(texts, step.Notes) })
	return texts
}
