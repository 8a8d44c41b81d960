package strength

// Key is the same for all names of one exercise, such as "Bench Press (Barbell)" and "barbell_bench_press".
func Key(name string) string { return keyOf(name) }

// Resembles reports whether an exercise's name has the text in it, or each of its words.
func Resembles(name, text string) bool { return resembles(name, text) }
