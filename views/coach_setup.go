package views

import (
	"slices"
	"strconv"

	"github.com/musette/musette/internal/coach"
	"github.com/musette/musette/internal/fitness"
)

// The steps of the coach's set-up, in order.
const (
	StepAims = iota + 1
	StepFigures
	StepLife
)

// WizardURL is a step's page.
func WizardURL(step int) string { return "/coach/setup?step=" + strconv.Itoa(step) }

// withHeld adds the values that options lack, such as an agent's, so that saving a form does not drop them.
func withHeld(options []option, held []string, label func(string) string) []option {
	for _, value := range held {
		if !slices.ContainsFunc(options, func(o option) bool { return o.Value == value }) {
			options = append(options, option{Value: value, Label: label(value)})
		}
	}
	return options
}

func coachedSports(held []string) []option {
	usual := []string{
		string(fitness.Running), string(fitness.Cycling), string(fitness.Swimming), string(fitness.Strength), string(fitness.Walking),
		string(fitness.Hiking), string(fitness.Rowing), string(fitness.Climbing), string(fitness.Yoga), string(fitness.CrossCountrySkiing),
	}
	return withHeld(nil, append(usual, held...), slugLabel)
}

func personaOptions() []option {
	return []option{
		{Label: "Not chosen"}, {Value: "endurance_athlete", Label: "Endurance"}, {Value: "multi_sport", Label: "Several sports"},
		{Value: "strength_athlete", Label: "Strength"}, {Value: "recreational", Label: "Health and fun"}, {Value: "return_from_injury", Label: "Back from an injury"},
	}
}

func weekdayOptions() []option {
	return withHeld(nil, []string{"monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"}, capitalized)
}

func poolOptions(held []string) []option {
	usual := []option{{Label: "Not chosen"}, {Value: "25", Label: "25 m"}, {Value: "50", Label: "50 m"}, {Value: "22.86", Label: "25 yd"}}
	return withHeld(usual, held, func(metres string) string { return metres + " m" })
}

func figureSource(setup coach.Setup, name string) string {
	switch fitness.ThresholdOrigin(setup.Sources[name]) {
	case "":
		return "Not known yet. You can leave it empty."
	case fitness.FromAthlete:
		return "Set by you or your agent."
	case fitness.FromFile:
		return "From your device's files."
	case fitness.FromReadings:
		return "From your measurements."
	case fitness.FromEstimate:
		return "An estimate."
	}
	return "From " + setup.Sources[name] + "."
}
