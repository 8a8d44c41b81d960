package workout

import (
	"regexp"
	"slices"
	"strings"

	"github.com/musette/musette/internal/fitness"
)

var (
	// runningPace is one faster than briskMps.
	runningPace = regexp.MustCompile(`(?i)\b(?:[2-6]:\d\d\s*(?:min)?\s*(?:/|per)\s*k|(?:[4-9]|10):\d\d\s*(?:min)?\s*(?:/|per)\s*mi)\w*`)
	setsAndReps = regexp.MustCompile(`(?i)\d\s*[x×]\s*\d`)
	amount      = regexp.MustCompile(`(?i)\d\s*(km|k|m|mi|miles?|mins?|minutes?|h|hours?|reps|x)(\b|\d)`)
)

// instructions are the texts of a session that the athlete would follow. A purpose
// says why, and often names what is being avoided, so it counts only where it has an amount.
func (s Session) instructions() []string {
	texts := append([]string{s.Name, s.Description}, s.Constraints...)
	eachStep(s.Structure, func(step Step) { texts = append(texts, step.Notes) })
	return append(texts, slices.DeleteFunc(clauseEnd.Split(s.Purpose, -1), func(clause string) bool { return !amount.MatchString(clause) })...)
}

// proseItems finds what sentences tell the athlete to do besides their own
// sport. sprints says that a sprint here would be on foot.
func proseItems(texts []string, own fitness.Sport, sprints bool) (items []item) {
	inGym := own == "" || listed("strength cardio yoga other", string(own))
	for _, clause := range clauses(texts...) {
		words := slices.DeleteFunc(affirmed(clause), func(word string) bool {
			meant := word == "sprint" && sprints || inGym && namesExercise(clause, word)
			return word == string(own) || termOf[word].role == activity && !meant
		})
		if slices.ContainsFunc(words, isActivity) {
			items = append(items, item{text: fitness.CleanLine(clause, 60), words: withImplied(words), prose: true})
		}
	}
	pace := runningPace.FindString(strings.Join(texts, "\n"))
	if pace != "" && !listed("running rowing paddling skating cross_country_skiing", string(own)) {
		items = append(items, item{text: pace, words: withImplied([]string{"running"}), prose: true})
	}
	return items
}

// namesExercise tells "dips", "skipping" and "clean 5x3" from "skip it" and "clean form".
func namesExercise(clause, term string) bool {
	if listed("impact contact strength", term) {
		return false
	}
	return setsAndReps.MatchString(clause) || slices.ContainsFunc(letters.FindAllString(strings.ToLower(clause), -1), func(word string) bool {
		return nameOf(word) == term && (strings.HasSuffix(word, "s") || strings.HasSuffix(word, "ing"))
	})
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
// "instead of the run" and "no running or jumping". A negation is doubted, and
// governs nothing, in "why not run", "no run shorter than" and "never go without a run".
func affirmed(clause string) (terms []string) {
	words := wordsOf(clause)
	doubted, negated, governs := slices.Contains(words, "why"), false, false
	for i, word := range words {
		next := ""
		if i+1 < len(words) {
			next = words[i+1]
		}
		switch isTerm := termOf[word].name != ""; {
		case listed("no not never cannot dont avoid avoiding without replace replaces replacing", word), word == "instead" && next == "of",
			next == "t" && listed("don can won shouldn mustn", word):
			narrowed := slices.ContainsFunc(words[i:], func(w string) bool { return listed("than unless except", w) })
			negated, governs = !negated && !doubted && !narrowed, false
		case isTerm && !negated:
			terms = append(terms, word)
		case isActivity(word):
			negated, governs = next == "or" || next == "nor", true
		case isTerm:
			governs = true
		case !listed("a an the any of or nor your today s t long easy planned min mins minute hour km k mile", word):
			negated, doubted = false, doubted || negated && !governs
		}
	}
	return terms
}
