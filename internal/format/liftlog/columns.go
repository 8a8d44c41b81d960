package liftlog

import (
	"maps"
	"slices"

	"github.com/musette/musette/internal/fitness"
	"github.com/musette/musette/internal/format/table"
)

const poundKg = 0.45359237

// The units of headings and unit columns, folded, in kilograms and metres.
var (
	kilograms = map[string]float64{"kg": 1, "kgs": 1, "lb": poundKg, "lbs": poundKg}
	metres    = map[string]float64{
		"m": 1, "meters": 1, "metres": 1, "meter": 1, "metros": 1, "metri": 1, "km": 1000,
		"mi": 1609.344, "mile": 1609.344, "miles": 1609.344, "yd": 0.9144, "yards": 0.9144, "ft": 0.3048, "feet": 0.3048,
	}
)

// columns is where one file has each column.
type columns struct {
	provider string

	start, end, duration, title, workoutNotes table.Place
	exercise, kind, notes                     table.Place
	weight, weightUnit, reps, rpe             table.Place
	distance, distanceUnit, seconds           table.Place
	// numbering only counts rows, which their order does too.
	numbering table.Place
}

func (c columns) all() []table.Place {
	return []table.Place{
		c.start, c.end, c.duration, c.title, c.workoutNotes, c.exercise, c.kind, c.notes,
		c.weight, c.weightUnit, c.reps, c.rpe, c.distance, c.distanceUnit, c.seconds, c.numbering,
	}
}

func isHeader(names []string) bool {
	c := locate(names)
	return c.start.Found() && c.title.Found() && c.exercise.Found() && (c.kind.Found() || c.numbering.Found() && c.provider == fitness.ProviderHevy)
}

// locate knows Strong's headings in English, German, French, Spanish, Italian,
// Portuguese and Dutch. Hevy's are not translated.
//
//nolint:misspell // other languages
func locate(header []string) columns {
	find := func(label string, shape table.Shape, names string, units ...string) table.Place {
		return table.Column{Label: label, Shape: shape, Names: names}.In(header, units...)
	}
	c := columns{
		provider: fitness.ProviderStrong,
		start:    find("start", table.Moment, "date|start time|datum|fecha|data"),
		end:      find("end", table.Moment, "end time"),
		duration: find("duration", table.Text, "duration|workout duration|dauer|duree|duracion|durata|duracao|duur", "s", "sec", "sek", "seconds"),
		title: find("workout", table.Text, "workout name|title|name des workouts|trainingsname|nom de l entrainement|nombre del entrenamiento|"+
			"nombre de entrenamiento|nome allenamento|nome dell allenamento|nome do treino|naam training|trainingsnaam|workout naam"),
		workoutNotes: find("workout's note", table.Text, "workout notes|description|workout notizen|trainingsnotizen|notes d entrainement|notes de l entrainement|"+
			"notas del entrenamiento|notas de entrenamiento|note allenamento|note dell allenamento|notas do treino|trainingsnotities"),
		exercise: find("exercise", table.Text, "exercise name|exercise title|name der ubung|ubungsname|nom de l exercice|nombre del ejercicio|"+
			"nombre de ejercicio|nome esercizio|nome dell esercizio|nome do exercicio|naam oefening|oefeningsnaam"),
		kind: find("set", table.Text, "set order|set type|reihenfolge festlegen|satzreihenfolge|ordre de la serie|ordre des series|orden de la serie|"+
			"orden de las series|orden de serie|ordine serie|ordine delle serie|ordem da serie|ordem das series|setvolgorde|volgorde instellen"),
		notes:        find("note", table.Text, "notes|exercise notes|notizen|notas|note|notities"),
		weight:       find("weight", table.Number, "weight|gewicht|poids|peso", slices.Collect(maps.Keys(kilograms))...),
		weightUnit:   find("weight unit", table.Text, "weight unit|gewichtseinheit|unite de poids|unidad de peso"),
		reps:         find("number of reps", table.Count, "reps|wiederh|wiederholungen|wdh|repetitions|repeticiones|ripetizioni|repeticoes|herhalingen"),
		rpe:          find("RPE", table.Small, "rpe"),
		distance:     find("distance", table.Number, "distance|entfernung|distanz|distancia|distanza|afstand", slices.Collect(maps.Keys(metres))...),
		distanceUnit: find("distance unit", table.Text, "distance unit|entfernungseinheit|unite de distance|unidad de distancia"),
		seconds:      find("set's time", table.Number, "seconds|sekunden|secondes|segundos|secondi|seconden"),
		numbering:    find("numbering", table.Text, "workout|set index"),
	}
	if slices.Contains(header, "exercise title") {
		// Hevy's duration is that of a set.
		c.provider, c.duration.Index = fitness.ProviderHevy, -1
		c.seconds = find("set's time", table.Number, "duration seconds")
	} else if c.duration.Unit != "" {
		c.duration.Shape = table.Number
	}
	return c
}
