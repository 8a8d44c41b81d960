package withingscsv

import "github.com/musette/musette/internal/format/table"

// headingUnits are the words that may follow a column's name.
var headingUnits = []string{"kg", "lb", "lbs", "st", "stone", "st lb", "m", "cm", "in", "ft", "ft in", "s", "bpm", "mmhg"}

// The columns, with their headings in English, German, French, Spanish,
// Italian, Portuguese and Dutch.
//
//nolint:misspell // other languages
var (
	dateColumn    = table.Column{Label: "date", Shape: table.Moment, Names: "date|datum|fecha|data"}
	commentColumn = table.Column{Label: "comment", Names: "comments|comment|kommentare|commentaires|commentaire|comentarios|commenti|opmerkingen"}

	weightColumn = table.Column{Label: "weight", Shape: table.Small, Names: "weight|gewicht|poids|peso"}
	fatColumn    = table.Column{Label: "fat mass", Shape: table.Small, Names: "fat mass|fettmasse|gras|masse grasse|masa grasa|massa grassa|massa gorda|vetmassa"}
	boneColumn   = table.Column{Label: "bone mass", Shape: table.Small, Names: "bone mass|knochenmasse|masse osseuse|masa osea|massa ossea|botmassa"}
	muscleColumn = table.Column{Label: "muscle mass", Shape: table.Small, Names: "muscle mass|muskelmasse|masse musculaire|masa muscular|massa muscolare|massa muscular|spiermassa"}
	waterColumn  = table.Column{Label: "hydration", Shape: table.Small, Names: "hydration|wasseranteil|hydratation|hidratacion|idratazione|hidratacao|hydratatie"}
	heightColumn = table.Column{Label: "height", Shape: table.Small, Names: "height|große|grosse|korpergroße|taille|altura|estatura|altezza|lengte"}

	pulseColumn = table.Column{Label: "heart rate", Shape: table.Small, Names: "heart rate|herzfrequenz|rythme cardiaque|frequence cardiaque|" +
		"frecuencia cardiaca|ritmo cardiaco|frequenza cardiaca|frequencia cardiaca|hartslag"}
	systolicColumn  = table.Column{Label: "systolic pressure", Shape: table.Small, Names: "systolic|systole|systolisch|systolique|sistolica|sistole"}
	diastolicColumn = table.Column{Label: "diastolic pressure", Shape: table.Small, Names: "diastolic|diastole|diastolisch|diastolique|diastolica"}

	fromColumn    = table.Column{Label: "start", Shape: table.Moment, Names: "from|von|de|du|desde|da|van"}
	toColumn      = table.Column{Label: "end", Shape: table.Moment, Names: "to|bis|a|au|hasta|ate|tot"}
	lightColumn   = table.Column{Label: "light sleep", Shape: table.Count, Names: "light|leicht|leger|ligero|leggero|leve|licht"}
	deepColumn    = table.Column{Label: "deep sleep", Shape: table.Count, Names: "deep|tief|profond|profundo|profondo|diep"}
	remColumn     = table.Column{Label: "REM sleep", Shape: table.Count, Names: "rem|paradoxal"}
	awakeColumn   = table.Column{Label: "time awake", Shape: table.Count, Names: "awake|wach|eveille|eveil|despierto|sveglio|acordado|wakker"}
	nightHRColumn = table.Column{Label: "average heart rate", Shape: table.Small, Names: "average heart rate|durchschnittliche herzfrequenz|" +
		"rythme cardiaque moyen|frequence cardiaque moyenne|frecuencia cardiaca media|frequenza cardiaca media|frequencia cardiaca media|gemiddelde hartslag"}

	editedFromColumn = table.Column{Label: "corrected start", Shape: table.Moment, Names: "from manual|von manuell|de manuel|desde manual|da manuale|van handmatig"}
	editedToColumn   = table.Column{Label: "corrected end", Shape: table.Moment, Names: "to manual|bis manuell|a manuel|hasta manual|a manuale|tot handmatig"}
	zoneColumn       = table.Column{Label: "time zone", Names: "timezone|time zone|zeitzone|fuseau horaire|zona horaria|fuso orario|fuso horario|tijdzone"}
	sportColumn      = table.Column{Label: "activity type", Names: "activity type|aktivitatstyp|aktivitatsart|type d activite|tipo de actividad|tipo di attivita|tipo de atividade|activiteitstype"}
	figuresColumn    = table.Column{Label: "data", Names: "data|daten|donnees|datos|dati|dados|gegevens"}

	typeColumn     = table.Column{Label: "type", Names: "type|typ|tipo"}
	startColumn    = table.Column{Label: "start", Shape: table.Moment, Names: "start|beginn|debut|inicio|inizio"}
	durationColumn = table.Column{Label: "list of durations", Names: "duration|dauer|duree|duracion|durata|duracao|duur"}
	valueColumn    = table.Column{Label: "value", Names: "value|wert|valeur|valor|valore|waarde"}
)

// place finds a column in the file's header.
func (f *file) place(column table.Column) table.Place { return column.In(f.Header, headingUnits...) }
