// Package tcx reads the activities of Training Center (TCX) files.
package tcx

import (
	"cmp"
	"fmt"
	"time"

	"github.com/musette/musette/internal/fitness"
	"github.com/musette/musette/internal/format/track"
	"github.com/musette/musette/internal/format/xmltext"
)

const rootName = "trainingcenterdatabase"

// Sniff reports whether head, the start of a file, is TCX.
func Sniff(head []byte) bool { return xmltext.Root(head) == rootName }

// Parse returns one recording per activity, and per transition of a multisport
// session. A file without one gives a NoData error and an unreadable file an
// Invalid one; their messages are clauses, to follow the file's name.
func Parse(data []byte) ([]fitness.Recording, error) {
	p := parser{xml: xmltext.NewReader(data, rootName, "activities", "multisportsession", "nextsport", "activity", "lap", "track", "trackpoint")}
	found, damaged := false, false
	for root := range p.xml.Children() {
		if root.Name == rootName {
			faults := p.xml.Faults()
			if err := p.contents(); err != nil {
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
		for i := range p.file.Recordings {
			device := &p.file.Recordings[i].Device
			device.Name = cmp.Or(device.Name, p.author)
		}
		return p.file.Complete(), nil
	case p.xml.Damage() != nil:
		return nil, p.xml.Damage()
	case !found:
		return nil, fitness.Errorf(fitness.Invalid, "line 1: it has no complete <TrainingCenterDatabase> tag")
	}
	return nil, fitness.Errorf(fitness.NoData, "%s", cmp.Or(p.reason, "it holds no recorded workout"))
}

type parser struct {
	xml  *xmltext.Reader
	file track.File
	// author is the app that wrote the file.
	author string
	// reason says why what was met is no workout.
	reason string
}

// contents reads the current element, which holds activities at some depth.
func (p *parser) contents() error {
	for e := range p.xml.Children() {
		var err error
		switch e.Name {
		case "activities", "firstsport", "nextsport":
			err = p.contents()
		case "multisportsession":
			first := len(p.file.Recordings)
			err = p.contents()
			group(p.file.Recordings[first:])
		case "activity":
			err = p.activity(e)
		case "transition":
			err = p.transition(e)
		case "courses":
			p.note("it is a course, not a recorded workout")
		case "workouts":
			p.note("it is a planned workout, not a recorded one")
		case "author":
			p.author = p.device().Name
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// note gives the reason when the current list has anything in it.
func (p *parser) note(reason string) {
	for range p.xml.Children() {
		p.reason = reason
	}
}

// group links the legs of a multisport session. A watch left in multisport
// mode adds workouts of later days to the session; those are no legs of it.
func group(legs []fitness.Recording) {
	const longestRest = 6 * time.Hour
	first := 0
	for i := 1; i < len(legs); i++ {
		if legs[i].Start.Sub(legs[i-1].Span().End).Abs() > longestRest {
			first = i
			continue
		}
		legs[first].Group = fmt.Sprintf("tcx:%d", legs[first].Start.Unix())
		legs[i].Group = legs[first].Group
	}
	// A transition has no creator of its own.
	for i := 1; i < len(legs); i++ {
		if legs[i].Sport == fitness.Transition {
			legs[i].Device = cmp.Or(legs[i].Device, legs[i-1].Device)
		}
	}
}
