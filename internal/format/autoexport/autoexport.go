// Package autoexport reads the JSON of the iOS app Health Auto Export, in both
// of its export versions.
package autoexport

import (
	"fmt"
	"io"
	"math"
	"regexp"

	"github.com/musette/musette/internal/fitness"
	"github.com/musette/musette/internal/format/apple/healthkit"
	"github.com/musette/musette/internal/format/apple/recode"
	"github.com/musette/musette/internal/format/charset"
)

var opening = regexp.MustCompile(`(?s)^\s*(?:\[\s*)?\{(?:.*"data"\s*:\s*\{(?:.*,)?\s*"(?:metrics|workouts|ecg|symptoms|stateOfMind|` +
	`medications|cycleTracking|heartRateNotifications)"\s*:\s*[\[n]|\s*"data"\s*:\s*\{\s*\}\s*\})`)

// Sniff reports whether head, the start of a file, is the app's JSON.
func Sniff(head []byte) bool { return opening.MatchString(charset.Decode(head, "")) }

// Read streams a push or a saved export into a Collector and returns its
// workouts, completed. Hint is the push's automation-aggregation header, or "".
//
// A body with nothing to import gives a NoData error and an unreadable one an
// Invalid error; their messages are clauses, to follow the file's name. An
// error of r or of the Collector is returned as it is.
func Read(r io.Reader, hint string, into *fitness.Collector) ([]fitness.Recording, error) {
	r, err := recode.UTF8(r)
	if err != nil {
		return nil, err
	}
	p := &parser{walker: newWalker(r), into: into, hint: hinted(hint), shown: unstated, workoutAt: map[string]int{}}
	before := into.Records
	for p.more() {
		for range p.items() {
			p.document(true)
		}
	}
	if p.err == nil {
		p.addWaiting()
	}
	switch {
	case into.Err() != nil:
		return nil, into.Err()
	case p.err != nil:
		return nil, p.err
	case into.Records > before || len(p.workouts) > 0:
		return p.workouts, nil
	case !p.recognised:
		return nil, fitness.Errorf(fitness.Invalid, `it has no "data" object, so it is not from Health Auto Export`)
	case p.firstProblem != "":
		return nil, fitness.Errorf(fitness.Invalid, "%s", p.firstProblem)
	}
	return nil, fitness.Errorf(fitness.NoData, "it holds no health data that Musette reads")
}

type parser struct {
	*walker
	into         *fitness.Collector
	recognised   bool
	firstProblem string

	// hint is the bucket that the app claims, and shown the one that its points show.
	hint, shown bucket
	// waiting are the series whose own points leave their bucket in doubt.
	waiting       []series
	waitingPoints int

	workouts  []fitness.Recording
	workoutAt map[string]int
	readings  int
}

func (p *parser) problemf(format string, args ...any) {
	if p.err != nil {
		return // the value was cut short, and is not at fault
	}
	if p.firstProblem == "" {
		p.firstProblem = fitness.CleanLine(fmt.Sprintf(format, args...), 300)
	}
	p.into.Problemf(format, args...)
}

func (p *parser) tooLarge(what string) {
	p.fail(fitness.Errorf(fitness.TooLarge, "it holds too many %s at once; turn on Batch Requests in the app, or export a shorter time", what))
}

// document reads the body, or the "data" object inside it.
func (p *parser) document(outer bool) {
	each := func(read func(number int)) {
		p.recognised = true
		for number := range p.items() {
			read(number)
			p.fail(p.into.Err())
		}
	}
	for key := range p.members() {
		switch {
		case key == "data" && outer:
			p.recognised = p.recognised || p.kind() == '{' || p.kind() == 'n'
			p.document(false)
		case key == "metrics":
			each(p.metric)
		case key == "workouts":
			each(p.workout)
		case key == "ecg":
			each(p.ecg)
		case !outer && p.kind() == '[':
			count := 0
			if each(func(int) { count++ }); count > 0 {
				p.into.NotRead(key, count)
			}
		}
	}
}

func (p *parser) ecg(number int) {
	const maxSamples, maxMicrovolts = 600 * 2000, 1e6
	var ecg fitness.ECG
	var start healthkit.Time
	var unit string
	conversion, known, readable := healthkit.Conversion{}, false, true
	for key := range p.members() {
		switch key {
		case "start", "startdate":
			start = p.time()
		case "classification":
			ecg.Classification = p.text()
		case "symptoms":
			ecg.Symptoms = p.text()
		case "samplingfrequency":
			ecg.RateHz = p.quantity().value
		case "voltagemeasurements":
			for range p.items() {
				q := p.quantity()
				if q.unit != unit {
					unit = q.unit
					conversion, known = healthkit.Microvolts.From(unit)
				}
				microvolts := conversion.Of(q.value)
				if readable = readable && known && math.Abs(microvolts) <= maxMicrovolts && len(ecg.Microvolts) < maxSamples; readable {
					ecg.Microvolts = append(ecg.Microvolts, int32(math.Round(microvolts)))
				}
			}
		}
	}
	ecg.Start, ecg.OffsetS = start.Unix, start.OffsetS
	switch source := (fitness.Source{Provider: fitness.ProviderAutoExport, Name: healthkit.Watch, Wear: fitness.OnWrist}); {
	case p.err != nil:
	case !readable:
		p.problemf("ECG %d: a voltage is not a number in µV, mV or V", number)
	case !p.into.ECG(source, ecg):
		p.problemf("ECG %d: its start, sample rate or length is missing or impossible", number)
	}
}

// quantity is a number and its unit. The value is NaN when there is none.
type quantity struct {
	value float64
	unit  string
}

// quantity reads {"qty": 1, "units": "km"}, or a bare number.
func (p *parser) quantity() quantity {
	if p.kind() != '{' {
		return quantity{value: p.number()}
	}
	q := quantity{value: math.NaN()}
	for key := range p.members() {
		switch key {
		case "qty", "voltage":
			q.value = p.number()
		case "units":
			q.unit = p.text()
		}
	}
	return q
}
