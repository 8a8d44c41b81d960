package fit

import (
	"bytes"
	"encoding/binary"
	"io"
	"slices"

	"github.com/muktihari/fit/decoder"
	"github.com/muktihari/fit/proto"

	"github.com/musette/musette/internal/fitness"
)

const (
	shortHeader = 12
	longHeader  = 14
	signatureAt = 8
	crcSize     = 2
)

// reader walks the sequences that a file chains together. It takes messages
// from the library's raw decoder, because the full one gives up at a field of
// unknown type and pads a short field's "no value" into a number.
type reader struct {
	frames  *decoder.RawDecoder
	layouts layouts
	budget  budget
	// strap outlives a sequence: stored heart rate may run on in the next.
	strap strapClock
}

// headerSize is the size of the header that data begins with, or 0.
func headerSize(data []byte) int {
	if len(data) < shortHeader || data[0] != shortHeader && data[0] != longHeader || string(data[signatureAt:shortHeader]) != proto.DataTypeFIT {
		return 0
	}
	return int(data[0])
}

// nextHeader is the position of the first header in data, or its length.
func nextHeader(data []byte) int {
	for at := 0; at+shortHeader <= len(data); at++ {
		skip := bytes.Index(data[at+signatureAt:], []byte(proto.DataTypeFIT))
		if skip < 0 {
			break
		}
		if at += skip; headerSize(data[at:]) > 0 {
			return at
		}
	}
	return len(data)
}

// intact reports whether a sequence ends in its checksum. That covers the
// header too, but some writers leave the header out.
func intact(sequence []byte, header int) bool {
	return checksum(sequence) == 0 || checksum(sequence[header:]) == 0
}

// readFile returns at least one activity. A later sequence without a workout
// of its own gives its heartbeats to the one before it.
func (r *reader) readFile(data []byte) ([]*activity, error) {
	var activities []*activity
	// Headers that each claim the rest of the file must not each have it checked.
	checkable := 4 * int64(len(data))
	for len(data) > 0 {
		header := min(headerSize(data), len(data))
		declared := int64(binary.LittleEndian.Uint32(data[4:]))
		size := int64(header) + declared + crcSize

		var a *activity
		var err error
		if size <= min(int64(len(data)), checkable) {
			checkable -= size
			if (declared > 0 || size == int64(len(data))) && intact(data[:size], header) {
				a, err = r.readIntact(data[header : size-crcSize])
			}
		}
		if a == nil && err == nil {
			size = int64(header + nextHeader(data[header:]))
			a, err = r.read(salvage(data[header:size], int(min(declared, size)), r.layouts), true)
		}
		r.budget.sequences++
		if err == nil {
			err = r.budget.err()
		}
		if err != nil {
			return nil, err
		}

		if last := len(activities) - 1; last >= 0 && a.records+len(a.sessions)+len(a.laps) == 0 {
			activities[last].beats = append(activities[last].beats, a.beats...)
			activities[last].lostBeats = activities[last].lostBeats || a.damaged && len(a.beats) > 0
		} else {
			activities = append(activities, a)
		}
		data = data[size:]
		data = data[nextHeader(data):]
	}
	return activities, nil
}

// readIntact reads a body whose checksum holds. Its writer may still have
// broken the framing.
func (r *reader) readIntact(body []byte) (*activity, error) {
	budget, strap := r.budget, r.strap
	a, err := r.read(body, false)
	if err == nil || fitness.Is(err, fitness.TooLarge) {
		return a, err
	}
	r.budget, r.strap = budget, strap
	return r.read(salvage(body, len(body), r.layouts), true)
}

// read streams a run of whole messages into an activity.
func (r *reader) read(body []byte, damaged bool) (*activity, error) {
	header := slices.Concat([]byte{shortHeader, 0, 0, 0}, binary.LittleEndian.AppendUint32(nil, uint32(len(body))), []byte(proto.DataTypeFIT))
	stream := io.MultiReader(bytes.NewReader(header), bytes.NewReader(body), bytes.NewReader(make([]byte, crcSize)))

	a := newActivity(damaged)
	var locals localLayouts
	var clock clock
	_, err := r.frames.Decode(stream, func(flag decoder.RawFlag, frame []byte) error {
		switch flag {
		case decoder.RawFlagMesgDef:
			locals[frame[0]&proto.LocalMesgNumMask] = r.layouts.of(frame)
		case decoder.RawFlagMesgData:
			m := message{locals[proto.LocalMesgNum(frame[0])], frame}
			return a.add(m, clock.tick(m), r)
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	a.samples = a.builder.Samples()
	a.builder = nil
	r.budget.readings += readings(a.samples)
	return a, nil
}
