package autoexport

import (
	"slices"
	"strings"

	"github.com/musette/musette/internal/fitness"
	"github.com/musette/musette/internal/format/apple/healthkit"
	"github.com/musette/musette/internal/format/table"
)

// translated lists the words that show a sport in the name of a workout, in
// German, French, Spanish, Italian, Portuguese and Dutch.
var translated = []struct {
	sport fitness.Sport
	words string
}{
	{fitness.Running, "laufen lauf ausfuhren course courir correr carrera corsa corrida hardlopen"},
	{fitness.Cycling, "radfahren rad velo cyclisme ciclismo bici bicicleta fietsen"},
	{fitness.Swimming, "schwimmen beckenschwimmen freiwasserschwimmen natation nage natacion nuoto natacao zwemmen"},
	{fitness.Hiking, "wandern randonnee senderismo escursionismo"},
	{fitness.Walking, "gehen spaziergang marche caminar caminata camminata caminhada wandelen"},
	{fitness.Strength, "krafttraining musculation fuerza forza forca krachttraining"},
	{fitness.Rowing, "rudern aviron remo canottaggio roeien"},
}

// sportOf reads a workout's name, such as "Outdoor Run" or "Pool Swim", and
// the slug of its location.
func sportOf(name, place string, indoor bool) (fitness.Sport, string) {
	words := strings.Fields(table.Fold(name))
	indoor = indoor || place == "indoor" || slices.Contains(words, "indoor")
	words = slices.DeleteFunc(words, func(word string) bool { return word == "indoor" || word == "outdoor" })
	sport, sub, known := healthkit.Sport(strings.Join(words, " "))
	if !known {
		sport, sub, known = healthkit.Sport(name)
	}
	for _, row := range translated {
		if !known && slices.ContainsFunc(strings.Fields(row.words), func(word string) bool { return slices.Contains(words, word) }) {
			sport, sub, known = row.sport, "", true
		}
	}
	switch {
	case sub != "":
	case sport == fitness.Swimming && (place == "pool" || place == "open_water"):
		sub = place
	case indoor:
		sub = healthkit.Indoors(sport)
	}
	return sport, sub
}
