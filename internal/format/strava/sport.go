package strava

import (
	"strings"

	"github.com/musette/musette/internal/fitness"
	"github.com/musette/musette/internal/format/table"
)

// translations gives, for an English type, its folded names in German, French,
// Spanish, Italian, Portuguese and Dutch.
var translations = map[string]string{
	"Run":                "lauf|laufen|course a pied|carrera|corsa|corrida|hardloopsessie|hardlopen",
	"Trail Run":          "traillauf|trail lauf|trail|carrera de montana|corrida em trilha|trailrunsessie",
	"Virtual Run":        "virtueller lauf|course a pied virtuelle|carrera virtual|corsa virtuale|corrida virtual|virtuele hardloopsessie",
	"Ride":               "radfahrt|radfahren|velo|sortie a velo|sortie velo|bicicleta|ciclismo|pedalada|fietsrit|fietsen",
	"Virtual Ride":       "virtuelle radfahrt|velo virtuel|bicicleta virtual|ciclismo virtuale|pedalata virtuale|pedalada virtual|virtuele fietsrit",
	"E-Bike Ride":        "e bike radfahrt|e bike fahrt|velo electrique|bicicleta electrica|e bike rit|elektrische fietsrit",
	"Mountain Bike Ride": "mountainbike fahrt|mountainbikefahrt|vtt|bicicleta de montana|mountainbikerit",
	"Gravel Ride":        "gravel|gravel fahrt|bicicleta de gravilla|gravelrit",
	"Swim":               "schwimmen|natation|natacion|nuoto|nuotata|natacao|zwemmen|zwemsessie",
	"Walk":               "spaziergang|gehen|marche|caminata|camminata|caminhada|wandeling|wandelen",
	"Hike":               "wandern|wanderung|randonnee|senderismo|escursione|escursionismo|trilha",
	"Weight Training":    "gewichtstraining|krafttraining|entrainement aux poids|musculation|entrenamiento con pesas|allenamento con i pesi|treinamento com peso|krachttraining",
	"Workout":            "entrainement|entrenamiento|allenamento|treino|treinamento",
	"Rowing":             "rudern|aviron|remo|canottaggio|roeien",
	"Kayaking":           "kajak|kajak fahren|kajakken",
	"Canoeing":           "kanu|canoe|canoa|kanoen",
	"Alpine Ski":         "ski alpin|esqui alpino|sci alpino|alpineskien",
	"Backcountry Ski":    "skitour|ski de randonnee|esqui de travesia|sci alpinismo|scialpinismo",
	"Nordic Ski":         "ski nordisch|langlauf|ski nordique|ski de fond|esqui nordico|sci nordico|sci di fondo|langlaufen",
	"Rock Climb":         "klettern|felsklettern|escalade|escalada|arrampicata|klimmen",
	"Elliptical":         "crosstrainer|velo elliptique|elliptique|eliptica|ellittica|eliptico",
	"Ice Skate":          "eislaufen|patinage|patinaje sobre hielo|schaatsen",
	"Soccer":             "fußball|fussball|futbol|calcio|futebol|voetbal|football soccer",
	"Yoga":               "ioga",
}

// sport reads an activity type. For one that it does not know, ok is false and
// the sub-sport keeps the word.
func sport(cell string) (_ fitness.Sport, sub string, ok bool) {
	name := table.Fold(cell)
	if name == "" {
		return fitness.Other, "", false
	}
	for english, names := range translations {
		if strings.Contains("|"+names+"|", "|"+name+"|") {
			return fitness.ParseSport(english)
		}
	}
	if found, sub, ok := fitness.ParseSport(cell); ok && fitness.Slug(cell) != "" {
		return found, sub, true
	}
	// These are Strava's types that have no sport here, not words that failed to translate.
	_, sub, _ = fitness.ParseSport(name)
	return fitness.Other, sub, name == "skateboard" || name == "wheelchair" || name == "dance"
}
