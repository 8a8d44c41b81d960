package workout

import (
	"regexp"
	"slices"
	"strings"

	"github.com/musette/musette/internal/fitness"
)

// ban is one thing that a restriction forbids: whatever has all its words.
type ban struct {
	words []string
	// where narrows a sport to a sub-sport, or to "outdoor".
	where string
}

const (
	negations = "no not non never avoid avoiding without don dont stop"
	// conditions begin the part of a restriction that only narrows it.
	conditions = "on for until till over above beyond with while when if at in after during than except but unless because due since as below past from before that which"
	fillers    = "a an the any all of to do t my your heavy deep high low loaded long exercise exercises activity activities training " +
		"sport sports work workout workouts movement movements kind complete total full"
)

var (
	clauseEnd      = regexp.MustCompile(`[,;.:!?()\n]`)
	restrictionEnd = regexp.MustCompile(`(?i)[,;.:/&+()\n]|\s-\s|\b(or|and|nor|no|avoid)\b`)
)

// bansOf reads a restriction. Where it cannot be sure it forbids more, never
// less: words that it does not know and conditions are dropped.
func bansOf(restriction string) (bans []ban) {
	text := strings.ReplaceAll(restriction, "_", " ")
	for _, clause := range restrictionEnd.Split(text, -1) {
		words := wordsOf(clause)
		isTerm := func(word string) bool { return termOf[word].name != "" }
		if i := slices.IndexFunc(words, func(w string) bool { return listed(conditions, w) }); i >= 0 && slices.ContainsFunc(words[:i], isActivity) {
			words = words[:i]
		}
		var modifiers, others []string
		acts := false
		for _, word := range words {
			switch {
			case isActivity(word):
				// Only what stands before it narrows it: "running including intervals" is all running.
				bans, acts = append(bans, banOf(word, modifiers, clause, text)), true
			case isTerm(word):
				modifiers = append(modifiers, word)
			case !listed(negations+" "+fillers+" "+conditions, word):
				others = append(others, word)
			}
		}
		switch {
		case acts:
		case len(modifiers) > 0:
			bans = append(bans, ban{words: modifiers})
		case slices.Equal(others, []string{"rest"}), slices.Equal(others, []string{"everything"}),
			len(others) == 0 && slices.ContainsFunc(words, func(w string) bool {
				return listed("all exercise exercises activity activities training sport sports workout workouts", w)
			}):
			bans = append(bans, ban{})
		case len(others) > 0:
			bans = append(bans, ban{words: others})
		}
	}
	return bans
}

func banOf(word string, modifiers []string, clause, whole string) ban {
	if !slices.Contains(fitness.Sports(), fitness.Sport(word)) || word == "strength" || word == "yoga" {
		return ban{words: append([]string{word}, modifiers...)}
	}
	// Of a whole sport, only its intensity and its place can be forbidden apart.
	b, slug := ban{words: []string{word}}, "_"+fitness.Slug(clause)+"_"
	if slices.Contains(modifiers, "hard") && !slices.ContainsFunc(wordsOf(whole), func(w string) bool { return listed("easy slow all any surface surfaces", w) }) {
		b.words = append(b.words, "hard")
	}
	for _, where := range []string{"outdoor", "open_water", "trail", "mountain"} {
		if strings.HasPrefix(strings.TrimPrefix(strings.TrimPrefix(slug, "_no"), "_avoid"), "_"+where+"_") {
			b.where = where
		}
	}
	return b
}

// Understood reports whether the taxonomy knows what a restriction forbids. One
// that it does not know is matched by its words alone.
func Understood(restriction string) bool {
	return slices.ContainsFunc(bansOf(restriction), func(b ban) bool { return len(b.words) == 0 || termOf[b.words[0]].name != "" })
}

// item is something in a session that the athlete would do.
type item struct {
	text  string
	words []string
	// kind is set for a session's type, and unknown for a type or an exercise that says nothing certain.
	kind    Kind
	unknown bool
	// prose marks a sentence, which a safe activity cannot stand for.
	prose bool
}

func (b ban) hits(it item) bool {
	switch k := it.kind; {
	case b.where == "outdoor" && k.Indoor(), b.where != "" && b.where != "outdoor" && k.Sub != "" && k.Sub != b.where:
		return false
	case len(b.words) == 0:
		return !it.prose || slices.ContainsFunc(it.words, isActivity)
	}
	return !slices.ContainsFunc(b.words, func(word string) bool {
		return !slices.ContainsFunc(it.words, func(has string) bool {
			return has == word || termOf[word].name == "" && slices.ContainsFunc(stems(has), func(s string) bool { return slices.Contains(stems(word), s) })
		})
	})
}

// Rules are one injury's restrictions, and the exceptions to them. A safe
// activity excuses only a type or an exercise of exactly that name.
type Rules struct{ Restricted, Safe []string }

// Hit is a part of a session that rules forbid.
type Hit struct {
	// What is the type, the exercise or the words at fault.
	What string `json:"what"`
	// Restrictions are those that it matches. For an Unknown type or exercise,
	// which cannot be shown to be safe, they are all.
	Restrictions []string `json:"matched_restrictions"`
	Unknown      bool     `json:"unknown,omitempty"`
}

// Check lists what the rules forbid in a session: in its type, legs, steps and
// exercises at any depth, and in the instructions that the athlete would read.
// The session need not be valid.
func (r Rules) Check(s Session) []Hit { return r.check(itemsOf(s)) }

// CheckExercises is Check for exercises outside a session.
func (r Rules) CheckExercises(exercises ...Exercise) []Hit { return r.check(exerciseItems(exercises)) }

func (r Rules) check(items []item) (hits []Hit) {
	bans := make([][]ban, len(r.Restricted))
	for i, restriction := range r.Restricted {
		bans[i] = bansOf(restriction)
	}
	for _, it := range items {
		if !it.prose && slices.ContainsFunc(r.Safe, func(safe string) bool { return sameName(safe, it.text) }) {
			continue
		}
		hit := Hit{What: it.text}
		for i, restriction := range r.Restricted {
			if slices.ContainsFunc(bans[i], func(b ban) bool { return b.hits(it) }) {
				hit.Restrictions = append(hit.Restrictions, restriction)
			}
		}
		if it.unknown && hit.Restrictions == nil {
			hit.Restrictions, hit.Unknown = r.Restricted, true
		}
		if len(hit.Restrictions) > 0 && !slices.ContainsFunc(hits, func(h Hit) bool { return strings.EqualFold(h.What, hit.What) }) {
			hits = append(hits, hit)
		}
	}
	return hits
}

func sameName(a, b string) bool {
	spaced := strings.NewReplacer("_", " ", "-", " ")
	return strings.EqualFold(spaced.Replace(a), spaced.Replace(b))
}
