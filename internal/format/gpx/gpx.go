// Package gpx reads the timed tracks of GPX 1.0 and 1.1 files.
package gpx

import (
	"cmp"
	"slices"

	"github.com/musette/musette/internal/fitness"
	"github.com/musette/musette/internal/format/track"
	"github.com/musette/musette/internal/format/xmltext"
)

// Sniff reports whether head, the start of a file, is GPX.
func Sniff(head []byte) bool { return xmltext.Root(head) == "gpx" }

// Parse returns one recording per timed track. A file without one gives a
// NoData error and an unreadable file an Invalid one; their messages are
// clauses, to follow the file's name.
func Parse(data []byte) ([]fitness.Recording, error) {
	p := parser{xml: xmltext.NewReader(data, "gpx", "trk", "trkseg", "trkpt"), extras: map[string]fitness.Channel{}}
	found, damaged := false, false
	for root := range p.xml.Children() {
		if root.Name == "gpx" {
			faults := p.xml.Faults()
			if err := p.document(); err != nil {
				return nil, err
			}
			found, damaged = true, damaged || p.xml.Faults() > faults
		}
	}
	if damaged {
		p.file.Damaged()
	}
	switch {
	case len(p.file.Recordings) > 0:
		return p.file.Complete(), nil
	case p.xml.Damage() != nil:
		return nil, p.xml.Damage()
	case !found:
		return nil, fitness.Errorf(fitness.Invalid, "line 1: it has no complete <gpx> tag")
	}
	return nil, fitness.Errorf(fitness.NoData, "%s", cmp.Or(p.trackReason, p.otherReason, "it holds no track"))
}

type parser struct {
	xml  *xmltext.Reader
	file track.File
	// extras holds the channel for each extension's name.
	extras map[string]fitness.Channel
	// The reasons say why what was met is no workout.
	trackReason, otherReason string
}

// label is what a file or a track says about itself.
type label struct{ name, notes, kind string }

func (p *parser) document() error {
	creator, first := p.xml.Attr("creator"), len(p.file.Recordings)
	var whole label
	for e := range p.xml.Children() {
		switch e.Name {
		case "trk":
			if err := p.track(creator, whole); err != nil {
				return err
			}
		case "rte":
			p.otherReason = "it is a route, not a recorded workout"
		case "wpt":
			p.otherReason = cmp.Or(p.otherReason, "it holds only waypoints, not a recorded workout")
		case "metadata":
			for e := range p.xml.Children() {
				p.label(e, &whole)
			}
		default:
			p.label(e, &whole)
		}
	}
	if own := p.file.Recordings[first:]; len(own) == 1 {
		own[0].Name, own[0].Notes = cmp.Or(own[0].Name, whole.name), cmp.Or(own[0].Notes, whole.notes)
	}
	return nil
}

func (p *parser) label(e xmltext.Element, into *label) {
	switch e.Name {
	case "name":
		into.name = p.xml.Text()
	case "desc":
		into.notes = cmp.Or(p.xml.Text(), into.notes)
	case "cmt":
		into.notes = cmp.Or(into.notes, p.xml.Text())
	case "type":
		into.kind = cmp.Or(p.xml.Text(), into.kind)
	case "extensions":
		for leaf, value := range p.xml.Leaves() {
			if leaf.Name == "activity" {
				into.kind = cmp.Or(into.kind, value)
			}
		}
	}
}

func (p *parser) track(creator string, whole label) error {
	var points track.Track
	var own label
	faults := p.xml.Faults()
	for e := range p.xml.Children() {
		switch e.Name {
		case "trkseg":
			points.Break()
			for e := range p.xml.Children() {
				if e.Name == "trkpt" {
					points.Add(p.point(e))
				}
			}
		case "trkpt":
			points.Add(p.point(e))
		default:
			p.label(e, &own)
		}
	}
	if err := points.Err(); err != nil {
		return err
	}
	if !points.Timed() {
		if points.Len() > 0 {
			p.trackReason = "its track has no times from 1970 to 2099, so it is a route, not a recorded workout"
		}
		return nil
	}

	rec := fitness.Recording{Summary: fitness.Summary{
		Provider: fitness.ProviderFile, Format: fitness.GPX, Device: fitness.Device{Name: appName(creator)},
		Name: own.name, Notes: own.notes, Recovered: p.xml.Faults() > faults,
	}}
	rec.Sport, rec.SubSport = sport(cmp.Or(own.kind, whole.kind), own.name, creator)
	trace, err := points.Finish(rec.Sport)
	if err != nil {
		return err
	}
	rec.Samples, rec.OffsetS = trace.Samples, trace.OffsetS
	rec.Start = trace.Span().Start
	rec.ClockUnset = track.ClockUnset(rec.Start)
	rec.Pauses = append(trace.Breaks, stops(rec.Samples)...)

	switch {
	case points.Len() == 1:
		p.trackReason = "its track has only one point"
	case len(rec.Samples.Times) == 1, rec.ClockUnset && !hasSensor(rec.Samples):
		p.trackReason = "its track has made-up times, so it is a route, not a recorded workout"
	default:
		return p.file.Add(rec)
	}
	return nil
}

func hasSensor(samples fitness.Samples) bool {
	return slices.ContainsFunc(samples.Channels(), func(c fitness.Channel) bool {
		return c == fitness.HeartRate || c == fitness.Power || c == fitness.Cadence
	})
}

// stops returns the long gaps in which the athlete stood still. A gap crossed
// at a good part of the usual speed is lost reception, and its time counts.
func stops(samples fitness.Samples) []fitness.Span {
	const movingShare = 0.25
	gaps := fitness.GapPauses(samples.Times)
	metres := func(part fitness.Samples) float64 {
		if odometer := fitness.StatsOf(part.Values(fitness.Distance)); odometer.Count > 0 {
			return odometer.Max - odometer.Min
		}
		return 0
	}
	movingM, movingS := metres(samples), float64(samples.Times[len(samples.Times)-1]-samples.Times[0])
	for _, gap := range gaps {
		movingM -= metres(samples.During(gap))
		movingS -= gap.Duration().Seconds()
	}
	return slices.DeleteFunc(gaps, func(gap fitness.Span) bool {
		return metres(samples.During(gap))/gap.Duration().Seconds() > movingShare*movingM/movingS
	})
}
