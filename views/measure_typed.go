package views

import "github.com/musette/musette/internal/fitness"

// Typed turns the numbers of a form, which are in the user's units, into stored ones.
type Typed struct {
	Imperial bool
	Sport    fitness.Sport
}

func (t Typed) measures() measures { return measures{t.Imperial, t.Sport} }

// stored undoes convert.
func (u unit) stored(shown *float64) *float64 {
	if shown == nil {
		return nil
	}
	return new(either(u.pace, u.per / *shown, (*shown-u.offset)*u.per))
}

// Distance gives metres.
func (t Typed) Distance(shown *float64) *float64 { return t.measures().distance().stored(shown) }

// Height gives metres.
func (t Typed) Height(shown *float64) *float64 { return t.measures().height(0).stored(shown) }

// Threshold takes a pace in seconds.
func (t Typed) Threshold(kind fitness.ThresholdKind, shown float64) float64 {
	return *t.measures().threshold(kind).stored(&shown)
}

// ThresholdAdvice says what a value of this kind must look like.
func (t Typed) ThresholdAdvice(kind fitness.ThresholdKind) string {
	info, _ := kind.Info()
	u := t.measures().threshold(kind)
	if u.pace {
		return "Write a pace that you can hold, as m:ss " + u.Symbol + ", such as " + u.number(new(either(t.Sport == fitness.Swimming, 1, 10.0/3))) + "."
	}
	return "Write a number from " + u.number(&info.Min) + " to " + u.text(&info.Max) + either(u.decimals > 0, ", with a point for decimals.", ".")
}
