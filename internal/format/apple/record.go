package apple

import (
	"hash/maphash"
	"math"
	"strings"

	"github.com/musette/musette/internal/fitness"
	"github.com/musette/musette/internal/format/apple/healthkit"
)

// maxTwins bounds the memory for telling repeats. Beyond it both are passed
// on, and count once all the same because they are identical.
const maxTwins = 1 << 18

// recordType is one spelling of a record's type attribute.
type recordType struct {
	raw string
	// name is the identifier without its prefix, and about names a record of it.
	name, about string
	healthkit.Quantity
	sleep bool
	// grouped types also appear inside a Correlation.
	grouped bool
	unread  int

	// unit is the last record's, as written.
	unit       string
	conversion healthkit.Conversion
	unitKnown  bool
}

// record waits for its metadata. There is none while writer is nil.
type record struct {
	writer *writer
	of     *recordType
	line   int
	fitness.Reading
}

// identifier cuts "HKQuantityTypeIdentifier" and the like off a type.
func identifier(text string) string {
	if _, name, found := strings.Cut(text, "TypeIdentifier"); found {
		return name
	}
	return text
}

func (p *parser) typeOf(raw []byte) *recordType {
	if p.lastType != nil && p.lastType.raw == string(raw) {
		return p.lastType
	}
	t := p.types[string(raw)]
	if t == nil {
		if len(p.types) == maxCached {
			p.reportUnread()
		}
		t = &recordType{raw: string(raw), name: fitness.CleanLine(identifier(decode(raw)), 100)}
		t.about = "a " + t.name + " record"
		t.Quantity, _ = healthkit.Identified(t.name)
		t.sleep = strings.EqualFold(t.name, "SleepAnalysis")
		t.grouped = strings.HasPrefix(t.name, "Dietary") || strings.HasPrefix(t.name, "BloodPressure")
		t.conversion, t.unitKnown = t.Unit.From("")
		p.types[t.raw] = t
	}
	p.lastType = t
	return t
}

func (p *parser) reportUnread() {
	for _, t := range p.types {
		if t.unread > 0 {
			p.into.NotRead(t.name, t.unread)
		}
	}
	clear(p.types)
}

func (p *parser) beginRecord() {
	t := p.typeOf(clipped(p.raw(attrType)))
	switch {
	case t.name == "":
		p.problemf(p.line(), "a record has no type")
		return
	case t.grouped && p.isTwin():
		return
	case t.Metric == "" && !t.sleep:
		t.unread++
		return
	}
	start, end, ok := p.span(t.about)
	if !ok {
		return
	}
	if value, ok := p.value(t); ok {
		p.record = record{p.writer(), t, p.line(), fitness.Reading{Start: start.Unix, End: end.Unix, Value: value, OffsetS: fitness.NoOffset}}
	}
}

func (p *parser) writer() *writer {
	return p.sources.of(p.raw(attrSourceName), p.raw(attrSourceVersion), p.raw(attrDevice))
}

// isTwin reports whether the record has been met on the other side of a
// Correlation's tags.
func (p *parser) isTwin() bool {
	var hash maphash.Hash
	hash.SetSeed(p.seed)
	for _, attr := range [...]attribute{attrType, attrSourceName, attrStartDate, attrEndDate, attrUnit, attrValue} {
		_, _ = hash.Write(p.raw(attr)) // cannot fail
		_ = hash.WriteByte(0)
	}
	inCorrelation, met := p.twins[hash.Sum64()]
	if !met && len(p.twins) < maxTwins {
		p.twins[hash.Sum64()] = p.inCorrelation
	}
	return met && inCorrelation != p.inCorrelation
}

// value reads the record's value in its metric's unit, or its stage of sleep.
func (p *parser) value(t *recordType) (float64, bool) {
	raw := clipped(p.raw(attrValue))
	switch {
	case t.sleep:
		stage, known := p.stages[string(raw)]
		if !known {
			if stage, known = healthkit.Stage(strings.TrimPrefix(decode(raw), "HKCategoryValueSleepAnalysis")); !known {
				p.problemf(p.line(), "%s has an unknown stage", t.about)
			} else if len(p.stages) < maxCached {
				p.stages[string(raw)] = stage
			}
		}
		return float64(stage), known
	case t.Identifier == healthkit.StandHour:
		switch {
		case is(raw, "HKCategoryValueAppleStandHourStood"):
			return 1, true
		case is(raw, "HKCategoryValueAppleStandHourIdle"):
			return 0, true
		}
		p.problemf(p.line(), "%s is neither stood nor idle", t.about)
		return 0, false
	}

	if unit := clipped(p.raw(attrUnit)); t.unit != string(unit) {
		t.unit = string(unit)
		t.conversion, t.unitKnown = t.Unit.From(decode(unit))
	}
	switch number := p.number(attrValue); {
	case !t.unitKnown:
		p.problemf(p.line(), "%s has the unknown unit %s", t.about, quoted(p.raw(attrUnit)))
	case math.IsNaN(number):
		p.problemf(p.line(), "the value of %s is not a number", t.about)
	default:
		return t.conversion.Of(number), true
	}
	return 0, false
}

func (p *parser) recordMetadata() {
	if !is(p.raw(attrKey), "HKTimeZone") {
		return
	}
	if zone := p.zone(p.raw(attrValue)); zone != nil {
		p.record.OffsetS = int32(offsetIn(zone, p.record.Start))
	}
}

func (p *parser) finishRecord() {
	r, taken := &p.record, false
	if r.of.sleep {
		taken = p.into.Stage(r.writer.Source, fitness.Stage(r.Value), r.Start, r.End, r.OffsetS)
	} else {
		taken = r.writer.stream(p.into, r.of.Metric).Add(r.Reading)
	}
	if r.writer = nil; !taken {
		p.problemf(r.line, "%s has an impossible value or time", r.of.about)
	}
}

// summary reads a day's activity rings.
func (p *parser) summary() {
	source := fitness.Source{Provider: fitness.ProviderApple, Name: "Activity rings", Wear: fitness.OnWrist}
	energy, exercise, stand := p.number(attrActiveEnergy), p.number(attrExerciseTime), p.number(attrStandHours)
	counts := func(attr attribute, value float64) bool { return p.has(attr) && value != 0 }
	// Without a watch on the wrist, the last two rings are not measured.
	moved, worn := counts(attrActiveEnergy, energy), counts(attrExerciseTime, exercise) || counts(attrStandHours, stand)
	if !moved && !worn {
		return
	}
	day, err := fitness.ParseDate(p.text(attrDay))
	if err != nil {
		p.problemf(p.line(), "the day of an activity summary is not a date like 2025-03-04")
		return
	}
	add := func(attr attribute, metric fitness.Metric, value float64) {
		if p.has(attr) && !p.into.Daily(source, metric, day, value) {
			p.problemf(p.line(), "an activity summary has an impossible day or %s", attributeNames[attr])
		}
	}
	if conversion, known := healthkit.Kilocalories.From(p.text(attrActiveEnergyUnit)); moved && known {
		add(attrActiveEnergy, fitness.ActiveEnergy, conversion.Of(energy))
	} else if moved {
		p.problemf(p.line(), "an activity summary has the unknown unit %s", quoted(p.raw(attrActiveEnergyUnit)))
	}
	if worn {
		add(attrExerciseTime, "exercise_min", exercise)
		add(attrStandHours, "stand_hours", stand)
	}
}
