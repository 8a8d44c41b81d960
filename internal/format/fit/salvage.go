package fit

import (
	"bytes"
	"math"

	"github.com/muktihari/fit/profile/basetype"
	"github.com/muktihari/fit/profile/typedef"
	"github.com/muktihari/fit/proto"
)

const (
	// steadyS is the largest step between timestamps that raises no doubt.
	steadyS = 120
	// resumeS is how far the clock may have moved during a corrupt stretch.
	resumeS = 24 * 60 * 60
	// proofFrames is how many sound frames in a row show that the framing has
	// been found again.
	proofFrames = 5
	// reservedBit is never set in the header of a normal message.
	reservedBit = 0x10
)

// salvager walks a body that cannot be trusted. A copy of it looks ahead.
type salvager struct {
	body []byte
	// declared is where the header says that the messages end.
	declared int
	known    layouts
	// effort is how many more bytes of definitions may be parsed. Noise that
	// looks like one at every turn would otherwise take minutes.
	effort *int

	at     int
	locals localLayouts
	// latest is the last record's timestamp, or 0.
	latest int64
}

type frameState int

const (
	sound frameState = iota
	corrupt
	// ended means that the body ends at or inside the frame.
	ended
)

// salvage returns the messages of a damaged body that are whole and sound.
// After a corrupt stretch it goes on where sound messages begin again.
func salvage(body []byte, declared int, known layouts) []byte {
	s := salvager{body: body, declared: declared, known: known, effort: new(8*len(body) + 1<<16)}
	kept := make([]byte, 0, len(body))
	// A compressed timestamp means nothing after a gap, until a full one comes.
	clockLost := false
	for s.at < len(body) {
		if s.at == declared && declared > 0 && !s.proven() {
			break
		}
		next := s
		m, state := next.step()
		if state == ended && len(body)-s.at <= crcSize {
			break
		}
		if state != sound {
			s.resume()
			clockLost = true
			continue
		}
		switch {
		case m.layout == nil:
		case m.compressed() && clockLost:
			s.at = next.at
			continue
		case next.brokenAhead() || s.stray(next):
			s.at = next.at
			clockLost = true
			continue
		case timestamp(m) != 0:
			clockLost = false
		}
		kept = append(kept, body[s.at:next.at]...)
		s = next
	}
	return kept
}

func timestamp(m message) int64 {
	if stamp := m.code(proto.FieldNumTimestamp); stamp != math.MaxUint32 {
		return int64(stamp)
	}
	return 0
}

func apart(a, b int64) int64 { return max(a-b, b-a) }

// step moves over one frame. The message has no layout for a definition.
func (s *salvager) step() (message, frameState) {
	rest := s.body[s.at:]
	if len(rest) == 0 || *s.effort < 0 {
		return message{}, ended
	}
	header := rest[0]
	compressed := header&proto.MesgCompressedHeaderMask != 0
	if !compressed && header&proto.MesgDefinitionMask != 0 {
		size, state := definitionSize(rest)
		if state == sound {
			s.locals[header&proto.LocalMesgNumMask] = s.known.of(rest[:size])
			s.at += size
			*s.effort -= size
		}
		return message{}, state
	}

	l := s.locals[proto.LocalMesgNum(header)]
	if l == nil || !compressed && header&reservedBit != 0 {
		return message{}, corrupt
	}
	if l.size > len(rest) {
		return message{}, ended
	}
	m := message{l, rest[:l.size]}
	if compressed && m.has(proto.FieldNumTimestamp) || blank(m.frame) {
		return message{}, corrupt
	}
	if stamp := timestamp(m); stamp != 0 && m.kind == typedef.MesgNumRecord {
		s.latest = stamp
	}
	s.at += l.size
	return m, sound
}

// blank reports whether a frame is erased storage: all 0x00 or all 0xFF.
func blank(frame []byte) bool {
	const shortest, enough = 5, 64
	frame = frame[:min(len(frame), enough)]
	return len(frame) >= shortest && (frame[0] == 0 || frame[0] == 0xFF) && bytes.Equal(frame[1:], frame[:len(frame)-1])
}

// definitionSize measures the definition that data begins with. One odd field
// in a long list is a writer's slip; more, or one in a short list, is noise.
func definitionSize(data []byte) (int, frameState) {
	if len(data) < definitionHead {
		return 0, ended
	}
	if data[0]&reservedBit != 0 || data[2] > proto.BigEndian {
		return 0, corrupt
	}
	fields := int(data[5])
	size, slips := definitionHead+fields*fieldEntry, 0
	for at := definitionHead; at+fieldEntry <= min(size, len(data)); at += fieldEntry {
		if data[at+1] == 0 || !basetype.BaseType(data[at+2]).Valid() {
			if slips++; slips > 1 || fields < 4 {
				return 0, corrupt
			}
		}
	}
	if data[0]&proto.DevDataMask != 0 {
		if size >= len(data) {
			return 0, ended
		}
		size += 1 + int(data[size])*fieldEntry
	}
	if size > len(data) {
		return 0, ended
	}
	if size == definitionHead {
		return 0, corrupt
	}
	return size, sound
}

// brokenAhead reports whether the next frame is corrupt. Damage seldom starts
// on a boundary, so the message before it is suspect too.
func (s salvager) brokenAhead() bool {
	if s.at == s.declared || len(s.body)-s.at <= crcSize {
		return false
	}
	_, state := s.step()
	return state == corrupt
}

// stray reports whether the record that moved s on to next has a timestamp
// that the records after it do not bear out, as they would after a pause.
func (s *salvager) stray(next salvager) bool {
	const searchFrames = 32
	stamp := next.latest
	if s.latest == 0 || apart(stamp, s.latest) <= steadyS {
		return false
	}
	for range searchFrames {
		m, state := next.step()
		if state == corrupt {
			return true
		}
		if next.latest != stamp {
			return apart(next.latest, stamp) > apart(next.latest, s.latest) || apart(next.latest, stamp) > resumeS
		}
		if state == ended || m.layout != nil && m.compressed() {
			break
		}
	}
	return stamp < s.latest || stamp > s.latest+resumeS
}

// resume moves to the next place where the framing is sound, or to the end.
func (s *salvager) resume() {
	for s.at++; s.at < len(s.body) && !s.proven(); {
		s.at++
	}
}

// proven reports whether a run of sound frames starts here, with a definition
// or with a message whose timestamp follows on from the last record's.
func (s salvager) proven() bool {
	timed := false
	for i := range proofFrames {
		before := s.latest
		m, state := s.step()
		if state != sound {
			return state == ended && timed
		}
		if m.layout != nil {
			stamp := timestamp(m)
			follows := stamp != 0 && (before == 0 || stamp >= before-steadyS && stamp <= before+resumeS)
			if !follows && (i == 0 || stamp != 0 && m.kind == typedef.MesgNumRecord) {
				return false
			}
			timed = timed || follows
		}
		if left := len(s.body) - s.at; s.at == s.declared || left == 0 || left == crcSize {
			return timed || i > 0
		}
	}
	return true
}
