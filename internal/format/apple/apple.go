// Package apple reads what the Health app exports: the XML file, as a stream,
// and the electrocardiograms beside it.
package apple

import (
	"fmt"
	"hash/maphash"
	"io"
	"regexp"
	"strings"
	"time"

	"github.com/musette/musette/internal/fitness"
	"github.com/musette/musette/internal/format/apple/healthkit"
	"github.com/musette/musette/internal/format/apple/recode"
	"github.com/musette/musette/internal/format/charset"
	"github.com/musette/musette/internal/format/xmltext"
)

var declared = regexp.MustCompile(`<!(?:DOCTYPE|ELEMENT|ATTLIST)\s+(?:\w+:)?HealthData\b`)

// Sniff reports whether head, the start of a file, is the export's XML.
func Sniff(head []byte) bool {
	text := strings.TrimSpace(charset.Decode(head, ""))
	return strings.HasPrefix(text, "<") && strings.Contains(text, "HealthData") &&
		(declared.MatchString(text) || xmltext.Root(head) == "healthdata")
}

// SniffClinical reports whether head is export_cda.xml, which only repeats
// some of the export's records.
func SniffClinical(head []byte) bool { return xmltext.Root(head) == "clinicaldocument" }

// Export is what an export holds beside the data that went to the Collector.
type Export struct {
	Workouts []Workout
	// CutOff is set when the file ends early. What came before is kept.
	CutOff bool
}

// Read streams the export's XML into a Collector, and sets its AsOf to the
// export's date. A file with nothing to import gives a NoData error and an
// unreadable one an Invalid error; their messages are clauses, to follow the
// file's name. An error of r or of the Collector is returned as it is.
func Read(r io.Reader, into *fitness.Collector) (Export, error) {
	r, err := recode.UTF8(r)
	if err != nil {
		return Export{}, err
	}
	p := &parser{
		scanner: newScanner(r), into: into,
		sources: sources{known: map[string]*writer{}, renamed: map[string]string{}},
		types:   map[string]*recordType{}, stages: map[string]fitness.Stage{}, zones: map[string]*time.Location{},
		twins: map[uint64]bool{}, seed: maphash.MakeSeed(), workoutAt: map[string]int{},
	}
	before := into.Records
	for into.Err() == nil && p.next() {
		p.take()
	}
	p.cutOff = p.open
	p.finish()
	p.reportUnread()

	export := Export{Workouts: p.workouts, CutOff: p.cutOff}
	switch {
	case into.Err() != nil:
		return export, into.Err()
	case p.failure() != nil:
		return export, p.failure()
	case into.Records > before || len(p.workouts) > 0:
		return export, nil
	case !p.rooted:
		return export, fitness.Errorf(fitness.Invalid, "it has no complete <HealthData> tag")
	case p.firstProblem != "":
		return export, fitness.Errorf(fitness.Invalid, "%s", p.firstProblem)
	case p.cutOff:
		return export, fitness.Errorf(fitness.Invalid, "it ends before its first record")
	}
	return export, fitness.Errorf(fitness.NoData, "it holds no health data that Musette reads")
}

type parser struct {
	*scanner
	into         *fitness.Collector
	firstProblem string
	// rooted is set once the root element has started, and open until it ends.
	rooted, open, cutOff bool
	// inside is the element whose children are being read or skipped.
	inside        element
	skipping      string
	inCorrelation bool

	clock    healthkit.Clock
	sources  sources
	types    map[string]*recordType
	lastType *recordType
	stages   map[string]fitness.Stage
	zones    map[string]*time.Location
	twins    map[uint64]bool
	seed     maphash.Seed
	record   record

	draft     *draft
	workouts  []Workout
	workoutAt map[string]int
	// heldBytes estimates the memory of workouts.
	heldBytes int
}

func (p *parser) problemf(line int, format string, args ...any) {
	if p.firstProblem == "" {
		p.firstProblem = fitness.CleanLine(fmt.Sprintf("line %d: %s", line, fmt.Sprintf(format, args...)), 300)
	}
	p.into.Problemf("line %d: "+format, append([]any{line}, args...)...)
}

// take acts on the current tag.
func (p *parser) take() {
	if p.element >= elemRoot {
		// Such a tag also ends a record or a workout whose end tag is missing.
		p.finish()
	}
	switch {
	case p.element == elemRoot:
		p.rooted, p.open = true, p.shape == opening || p.shape == broken
	case !p.rooted:
	case p.shape == broken:
		p.problemf(p.line(), "the tag <%s> is broken", fitness.CleanLine(string(clipped(p.tagName())), 40))
		if p.element >= elemRoot {
			p.inside = p.element
		}
	case p.element == elemCorrelation:
		p.inCorrelation = p.shape == opening
	case p.element > elemRoot:
		if p.shape != closing {
			p.begin()
		}
	case p.inside == elemRecord:
		if p.element == elemMetadata && p.record.writer != nil && p.shape != closing {
			p.recordMetadata()
		}
	case p.inside == elemWorkout:
		if p.draft != nil {
			p.workoutChild()
		}
	default:
		p.other()
	}
}

func (p *parser) tagName() []byte { return p.buf[p.name.from:p.name.to] }

func (p *parser) begin() {
	switch p.inside = p.element; p.element {
	case elemRecord:
		p.beginRecord()
	case elemWorkout:
		p.beginWorkout()
	default:
		p.summary()
	}
	if p.shape == empty {
		p.finish()
	}
}

// finish ends the record or workout that is open, if one is.
func (p *parser) finish() {
	if p.record.writer != nil {
		p.finishRecord()
	}
	if p.draft != nil {
		p.finishWorkout()
	}
	p.inside, p.skipping = otherElement, ""
}

// other takes a tag outside records and workouts.
func (p *parser) other() {
	switch {
	case p.skipping != "":
		if p.shape == closing && p.skipping == string(p.tagName()) {
			p.skipping = ""
		}
	case p.shape == closing:
	case p.element == elemExportDate:
		if t, ok := p.time(attrValue); ok && healthkit.Believable(t, t) {
			p.into.AsOf = t.UTC()
		}
	case p.element == otherElement:
		if p.into.NotRead(string(clipped(p.tagName())), 1); p.shape == opening {
			p.skipping = string(p.tagName())
		}
	}
}
