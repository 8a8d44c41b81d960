package apple

import (
	"cmp"
	"math"
	"regexp"
	"slices"
	"strings"

	"github.com/musette/musette/internal/fitness"
	"github.com/musette/musette/internal/format/apple/healthkit"
	"github.com/musette/musette/internal/format/charset"
	"github.com/musette/musette/internal/format/table"
	"github.com/musette/musette/internal/format/xmltext"
)

const (
	maxECGHeader = 60
	// maxECGSamples is ten minutes at the highest rate that is stored.
	maxECGSamples = 600 * 2000
	// maxMicrovolts is far beyond a heart, and beyond what the sensor can read.
	maxMicrovolts = 1e6
)

var (
	ecgRate   = regexp.MustCompile(`^(\d{2,4}(?:[.,;]\d+)?) ?(?i:hz|her[tz]|герц|гц|赫|ヘルツ|헤르츠|هرتز|הרץ|เฮิรตซ์)`)
	ecgWatch  = regexp.MustCompile(`^Watch(\d{1,3})[,; ] ?(\d{1,3})$`)
	ecgSample = regexp.MustCompile(`^[+-]?(?:\d+(?:[.,;\t|] ?\d*)?|\.\d+)(?:[eE][+-]?\d+)?$`)
)

// ecgHeader is what the lines above the samples say. Their keys are
// translated, so most are known by the look of their value.
type ecgHeader struct {
	fitness.ECG
	dated    bool
	hardware string
	unit     string
	// afterDate counts the rows since the date: the verdict, then the symptoms.
	afterDate int
}

// trimCells drops the quotes and empty cells that a spreadsheet adds.
func trimCells(line string) string {
	return strings.TrimRight(strings.TrimSpace(strings.ReplaceAll(line, `"`, "")), ",;|\t ")
}

func (h *ecgHeader) read(line string) {
	key, value := line, ""
	if i := strings.IndexAny(line, ",;\t|"); i >= 0 {
		key, value = line[:i], fitness.CleanLine(line[i+1:], maxText)
	}
	key = table.Fold(fitness.CleanLine(key, 100))
	among := func(keys ...string) bool { return slices.Contains(keys, key) }
	if h.dated {
		h.afterDate++
	}
	at, isTime := healthkit.ParseTime(value)
	_, isUnit := healthkit.Microvolts.From(value)
	rate, watch := ecgRate.FindStringSubmatch(value), ecgWatch.FindStringSubmatch(value)
	switch {
	case among("name", "nom", "nombre", "nome", "naam", "date of birth", "geburtsdatum", "software version"):
	case isTime:
		h.Start, h.dated, h.afterDate = at.Unix, true, 0
	case rate != nil:
		h.RateHz = xmltext.Number(strings.Replace(rate[1], ";", ".", 1))
	case watch != nil:
		h.hardware = "Watch" + watch[1] + "," + watch[2]
	case among("unit", "einheit", "unite", "unidad", "unita", "unidade", "eenheid"), isUnit && len(value) > 1:
		h.unit = value
	case among("classification", "klassifizierung"):
		h.Classification = value
	case among("symptoms", "symptome"):
		h.Symptoms = value
	case among("device", "lead"), ecgSample.MatchString(value):
	case h.afterDate == 1:
		h.Classification = cmp.Or(h.Classification, value)
	case h.afterDate == 2:
		h.Symptoms = cmp.Or(h.Symptoms, value)
	}
}

// readECGHeader returns the header, the text below it and the number of its lines.
func readECGHeader(data []byte) (h ecgHeader, rest string, lines int) {
	rest = strings.ReplaceAll(charset.Decode(data, ""), "−", "-")
	for rows := 0; rest != "" && rows < maxECGHeader; lines++ {
		line, after, _ := strings.Cut(rest, "\n")
		if line = trimCells(line); h.RateHz > 0 && ecgSample.MatchString(line) {
			break
		}
		if rest = after; line != "" {
			h.read(line)
			rows++
		}
	}
	return h, rest, lines
}

// SniffECG reports whether head, the start of a file, is one of the export's
// electrocardiograms.
func SniffECG(head []byte) bool {
	h, _, _ := readECGHeader(head)
	return h.RateHz > 0 && (h.dated || h.hardware != "") && h.unit != ""
}

// ReadECG reads an electrocardiogram into a Collector, without its owner's
// name and date of birth. Its errors are as those of Read.
func ReadECG(data []byte, into *fitness.Collector) error {
	h, rest, number := readECGHeader(data)
	conversion, known := healthkit.Microvolts.From(h.unit)
	switch {
	case !h.dated:
		return fitness.Errorf(fitness.Invalid, "it has no recording date like %s", healthkit.TimeExample)
	case h.RateHz == 0:
		return fitness.Errorf(fitness.Invalid, "it has no sample rate like 512 hertz")
	case !known:
		return fitness.Errorf(fitness.Invalid, "its unit %q is not µV or mV", fitness.CleanLine(h.unit, 20))
	}
	for line := range strings.Lines(rest) {
		number++
		if line = trimCells(line); line == "" {
			continue
		}
		// A spreadsheet takes a decimal comma for the end of a cell.
		microvolts := conversion.Of(xmltext.Number(strings.Map(func(r rune) rune {
			switch r {
			case ';', '\t', '|':
				return '.'
			case ' ':
				return -1
			}
			return r
		}, line)))
		switch {
		case !ecgSample.MatchString(line), !(math.Abs(microvolts) <= maxMicrovolts):
			into.Problemf("line %d: the sample is not a voltage", number)
		case len(h.Microvolts) == maxECGSamples:
			return fitness.Errorf(fitness.Invalid, "it is longer than ten minutes")
		default:
			h.Microvolts = append(h.Microvolts, int32(math.Round(microvolts)))
		}
	}
	if len(h.Microvolts) == 0 {
		return fitness.Errorf(fitness.NoData, "it holds no samples")
	}
	h.OffsetS = fitness.NoOffset // the written one is the phone's on the day of the export
	source := fitness.Source{Provider: fitness.ProviderApple, Name: healthkit.Watch, ID: h.hardware, Wear: fitness.OnWrist}
	if !into.ECG(source, h.ECG) {
		return fitness.Errorf(fitness.Invalid, "its date, sample rate or length is impossible")
	}
	return into.Err()
}
