package strength

import (
	"slices"
	"strings"
	"unicode"
)

// words reduces an exercise's name to singular words in lower case, spelled one way.
func words(name string) (all []string) {
	for _, word := range strings.FieldsFunc(strings.ToLower(name), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }) {
		switch {
		case strings.HasSuffix(word, "sses"), strings.HasSuffix(word, "ches"):
			word = strings.TrimSuffix(word, "es")
		case !strings.HasSuffix(word, "ss"):
			word = strings.TrimSuffix(word, "s")
		}
		switch word {
		case "":
		case "pullup", "pushup", "chinup", "situp", "stepup", "getup", "warmup":
			all = append(all, strings.TrimSuffix(word, "up"), "up")
		case "pulldown", "pushdown", "pressdown":
			all = append(all, strings.TrimSuffix(word, "down"), "down")
		case "flye", "flie":
			all = append(all, "fly")
		case "db":
			all = append(all, "dumbbell")
		case "bb":
			all = append(all, "barbell")
		default:
			all = append(all, word)
		}
	}
	return all
}

// keyOf is the same for the names that sources give to one exercise, such as
// "Bench Press (Barbell)" and "barbell_bench_press". Only equipment may change
// places, since "high to low" is not "low to high".
func keyOf(name string) string {
	var equipment, rest []string
	for _, word := range words(name) {
		switch word {
		case "barbell", "dumbbell", "kettlebell", "cable", "machine", "smith", "band", "bodyweight", "weighted", "assisted":
			equipment = append(equipment, word)
		default:
			rest = append(rest, word)
		}
	}
	slices.Sort(equipment)
	if len(equipment)+len(rest) == 0 {
		return name
	}
	return strings.Join(append(equipment, rest...), " ")
}

// resembles reports whether a name has the text in it, or each of its words.
func resembles(name, text string) bool {
	has, wanted := words(name), words(text)
	return strings.Contains(strings.ToLower(name), strings.ToLower(text)) ||
		len(wanted) > 0 && !slices.ContainsFunc(wanted, func(word string) bool { return !slices.Contains(has, word) })
}

// readable turns a watch's "barbell_bench_press" into "Barbell bench press".
func readable(name string) string {
	if name == "" || strings.ContainsFunc(name, func(r rune) bool { return r != '_' && (r < 'a' || r > 'z') && !unicode.IsDigit(r) }) {
		return name
	}
	return strings.ToUpper(name[:1]) + strings.ReplaceAll(name[1:], "_", " ")
}
