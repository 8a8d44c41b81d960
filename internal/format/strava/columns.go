package strava

import (
	"slices"
	"strings"
)

// field is a column that is read.
type field int

const (
	fieldID field = iota
	fieldDate
	fieldName
	fieldType
	fieldDescription
	fieldFilename
	// fieldShownDistance is in kilometres, miles, metres or yards.
	fieldShownDistance
	// The fields from here on are numbers in metric units.
	fieldElapsed
	fieldMoving
	fieldDistance
	fieldMaxSpeed
	fieldAscent
	fieldDescent
	fieldCadence
	fieldMaxHR
	fieldAvgHR
	fieldMaxPower
	fieldAvgPower
	fieldEnergy
	fieldWeightedPower
	fieldCount
)

// headings holds each field's folded names, the English one first.
//
//nolint:misspell // other languages
var headings = [fieldCount]string{
	fieldID:            "activity id|aktivitats id|id de l activite|id de actividad|id de la actividad|id attivita|id da atividade|activiteits id",
	fieldDate:          "activity date|aktivitatsdatum|date de l activite|fecha de la actividad|data dell attivita|data da atividade|datum van activiteit",
	fieldName:          "activity name|name der aktivitat|nom de l activite|nombre de la actividad|nome attivita|nome da atividade|naam activiteit",
	fieldType:          "activity type|aktivitatsart|type d activite|tipo de actividad|tipo attivita|tipo de atividade|activiteitstype",
	fieldDescription:   "activity description|aktivitatsbeschreibung|description de l activite|descripcion de la actividad|descrizione dell attivita|descricao da atividade|beschrijving van activiteit",
	fieldFilename:      "filename|dateiname|nom du fichier|nombre del archivo|nome del file|nome do arquivo|bestandsnaam",
	fieldShownDistance: distanceHeadings,
	fieldElapsed:       "elapsed time|verstrichene zeit|temps ecoule|tiempo transcurrido|tempo trascorso|tempo decorrido|verstreken tijd",
	fieldMoving:        "moving time|bewegungszeit|duree de deplacement|temps de deplacement|tiempo en movimiento|tempo in movimento|tempo de movimentacao|beweegtijd",
	fieldDistance:      distanceHeadings,
	fieldMaxSpeed:      "max speed|hochstgeschw|vitesse max|velocita massima|max snelheid",
	fieldAscent:        "elevation gain|hohenzunahme|denivele positif|dislivello positivo|totale stijging",
	fieldDescent:       "elevation loss|hohenunterschied|denivele negatif|dislivello negativo",
	fieldCadence:       "average cadence|durchschnittliche trittfrequenz|cadencia media|gemiddelde cadans",
	fieldMaxHR:         "max heart rate|max herzfrequenz|frequence cardiaque max|frequenza cardiaca massima|frequencia cardiaca maxima|max hartslag",
	fieldAvgHR:         "average heart rate|durchschnittliche herzfrequenz|frequence cardiaque moyenne|frequencia cardiaca media|gemiddelde hartslag",
	fieldMaxPower:      "max watts|max watt",
	fieldAvgPower:      "average watts|durchschnittliche watt",
	fieldEnergy:        "calories|kalorien|calorieen",
	fieldWeightedPower: "weighted average power|gewichtete durchschnittliche leistung",
}

const distanceHeadings = "distance|distanz|distancia|distanza|afstand"

// label is the field's name in messages.
func (f field) label() string {
	name, _, _ := strings.Cut(headings[f], "|")
	return name
}

// columns says where each field is. A field has up to two columns, because the
// export repeats some; -1 stands for none.
type columns [fieldCount][2]int

// locate finds the fields in a folded header, if it is that of activities.csv.
func locate(header []string) (columns, bool) {
	named := byName(header)
	ok := named[fieldID][0] >= 0 && named[fieldDate][0] >= 0 && named[fieldType][0] >= 0 && named[fieldFilename][0] >= 0
	// Every English heading is known, so one that is not found is not there.
	if ok && header[named[fieldID][0]] == fieldID.label() {
		return named, true
	}
	placed, fits := byPlace(header)
	for f := range fieldCount {
		if at := named[f][0]; at >= 0 && f != fieldDistance && f != fieldShownDistance && f != fieldMaxHR && at != placed[f][0] {
			fits = false
		}
	}
	if fits {
		return placed, true
	}
	return named, ok
}

func byName(header []string) columns {
	// The export of 2018 has bare names, which other apps use too.
	if slices.Contains(header, "commute") && slices.Contains(header, "gear") && !slices.Contains(header, fieldID.label()) {
		header = slices.Clone(header)
		for i, name := range header {
			if slices.Contains([]string{"id", "date", "name", "type", "description"}, name) {
				header[i] = "activity " + name
			}
		}
	}
	var found columns
	for f := range fieldCount {
		found[f] = [2]int{-1, -1}
		names := strings.Split(headings[f], "|")
		for i, name := range header {
			if slot := slices.Index(found[f][:], -1); slot >= 0 && slices.Contains(names, name) {
				found[f][slot] = i
			}
		}
	}
	// The distance in metres is the one on the far side of the file name.
	id, file := found[fieldID][0], found[fieldFilename][0]
	both := found[fieldDistance]
	found[fieldDistance], found[fieldShownDistance] = [2]int{-1, -1}, [2]int{-1, -1}
	for _, at := range both {
		if at >= 0 && (at > file) == (file > id) {
			found[fieldDistance][0] = at
		} else if at >= 0 {
			found[fieldShownDistance][0] = at
		}
	}
	return found
}

// byPlace knows the export in any language by its shape: the sixth and seventh
// headings, elapsed time and distance, come again at the start of a block of
// figures whose order is fixed.
func byPlace(header []string) (columns, bool) {
	const elapsed, distance, shortestBlock = 5, 6, 20
	var found columns
	if len(header) <= distance || header[elapsed] == "" || header[distance] == "" || header[elapsed] == header[distance] {
		return found, false
	}
	block := distance + 1 + slices.Index(header[distance+1:], header[elapsed])
	if block < 12 || block > 18 || len(header) < block+shortestBlock || header[block+2] != header[distance] {
		return found, false
	}
	for f, at := range [fieldCount]int{
		fieldID: 0, fieldDate: 1, fieldName: 2, fieldType: 3, fieldDescription: 4,
		fieldElapsed: elapsed, fieldShownDistance: distance, fieldFilename: block - 3,
		fieldMoving: block + 1, fieldDistance: block + 2, fieldMaxSpeed: block + 3,
		fieldAscent: block + 5, fieldDescent: block + 6, fieldCadence: block + 14,
		fieldMaxHR: block + 15, fieldAvgHR: block + 16, fieldMaxPower: block + 17,
		fieldAvgPower: block + 18, fieldEnergy: block + 19, fieldWeightedPower: block + 31,
	} {
		found[f] = [2]int{at, -1}
	}
	found[fieldElapsed][1] = block
	if header[distance+1] == header[block+15] {
		found[fieldMaxHR] = [2]int{distance + 1, block + 15}
	}
	return found, true
}
