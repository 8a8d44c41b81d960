package apple

import (
	"bytes"
	"html"
	"math"
	"strings"
	"time"

	"github.com/musette/musette/internal/fitness"
	"github.com/musette/musette/internal/format/apple/healthkit"
	"github.com/musette/musette/internal/format/charset"
	"github.com/musette/musette/internal/format/xmltext"
)

// maxText bounds, in bytes, what is decoded or remembered of one attribute.
const maxText = 1024

func clipped(raw []byte) []byte { return raw[:min(len(raw), maxText)] }

// decode returns an attribute's text, without entities, control bytes or
// unusual spaces.
func decode(raw []byte) string {
	return fitness.CleanLine(html.UnescapeString(charset.Decode(clipped(raw), "")), maxText)
}

// is reports whether an attribute spells word, decoding it only if it may.
func is(raw []byte, word string) bool {
	if len(raw) <= len(word) {
		return string(raw) == word
	}
	disguised := raw[0] <= ' ' || raw[len(raw)-1] <= ' ' || bytes.IndexByte(raw, '&') >= 0
	return disguised && decode(raw) == word
}

// quoted is an attribute that holds no health value, short enough for a message.
func quoted(raw []byte) string { return `"` + fitness.CleanLine(decode(raw), 40) + `"` }

func (p *parser) text(attr attribute) string { return decode(p.raw(attr)) }

// number reads an attribute, or returns NaN. A comma is a decimal mark.
func (p *parser) number(attr attribute) float64 {
	const exactDigits = 15 // these and their power of ten are exact, so the quotient is rounded once
	raw := p.raw(attr)
	if len(raw) == 0 {
		return math.NaN()
	}
	digits, point := int64(0), -1
	for i, c := range raw {
		switch {
		case c-'0' <= 9 && i < exactDigits:
			digits = digits*10 + int64(c-'0')
		case (c == '.' || c == ',') && point < 0 && i > 0:
			point = i
		default:
			if number := xmltext.Number(string(clipped(raw))); !math.IsNaN(number) && len(raw) <= maxText {
				return number
			}
			return xmltext.Number(strings.Replace(decode(raw), "−", "-", 1))
		}
	}
	if point < 0 {
		return float64(digits)
	}
	return float64(digits) / math.Pow10(len(raw)-point-1)
}

func (p *parser) time(attr attribute) (healthkit.Time, bool) {
	if t, ok := p.clock.Exact(p.raw(attr)); ok || !p.has(attr) {
		return t, ok
	}
	return healthkit.ParseTime(p.text(attr))
}

// span reads the tag's start and end, and reports a fault in them.
func (p *parser) span(what string) (start, end healthkit.Time, ok bool) {
	attr := attrStartDate
	start, ok = p.time(attr)
	if end = start; ok && p.has(attrEndDate) {
		attr = attrEndDate
		end, ok = p.time(attr)
	}
	if !ok {
		p.problemf(p.line(), "the %s of %s is not a date like %s", attributeNames[attr], what, healthkit.TimeExample)
	}
	return start, end, ok
}

// zone looks up the value of an HKTimeZone entry. It is nil for an unknown one.
func (p *parser) zone(raw []byte) *time.Location {
	const maxZones = 2000 // there are about 600
	zone, seen := p.zones[string(clipped(raw))]
	if seen || len(p.zones) == maxZones {
		return zone
	}
	name := decode(raw)
	if t, fixed := healthkit.ParseTime("2000-01-01 00:00 " + name); fixed { // "GMT+0100"
		zone = time.FixedZone("", int(t.Clock()-t.Unix))
	} else if name != "" && name != "Local" {
		zone, _ = time.LoadLocation(name) // nil stands for the error
	}
	p.zones[string(clipped(raw))] = zone
	return zone
}

func offsetIn(zone *time.Location, second int64) int {
	_, offset := time.Unix(second, 0).In(zone).Zone()
	return offset
}

// figure is a total that may be missing.
func figure(value float64) *float64 {
	if math.IsNaN(value) || math.IsInf(value, 0) {
		return nil
	}
	return &value
}
