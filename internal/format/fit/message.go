package fit

import (
	"bytes"
	"encoding/binary"
	"math"
	"time"

	"github.com/muktihari/fit/profile/basetype"
	"github.com/muktihari/fit/profile/factory"
	"github.com/muktihari/fit/profile/typedef"
	"github.com/muktihari/fit/proto"

	"github.com/musette/musette/internal/fitness"
)

const (
	// definitionHead is the size of a definition before its list of fields.
	definitionHead = 6
	fieldEntry     = 3
	// epoch is the Unix time from which FIT counts.
	epoch = 631065600
)

// layout is a parsed definition: where the fields of a message lie.
type layout struct {
	kind typedef.MesgNum
	// size includes the header byte.
	size      int
	fields    []field
	developer []developerSlot
	// index holds, by field number, one more than the position in fields.
	index [256]uint8
}

// field says how to read one value, or each value of an array.
type field struct {
	num           byte
	at, size      int
	base          basetype.BaseType
	bigEndian     bool
	scale, offset float64
}

// developerSlot is a developer field, whose type its description gives.
type developerSlot struct {
	field
	app byte
}

// localLayouts are the layouts in force, by local message number.
type localLayouts [proto.LocalMesgNumMask + 1]*layout

// layouts remembers parsed definitions, which some writers repeat before
// every message.
type layouts map[string]*layout

func (known layouts) of(definition []byte) *layout {
	const most = 512
	l := known[string(definition)]
	if l == nil {
		if len(known) == most {
			clear(known)
		}
		l = newLayout(definition)
		known[string(definition)] = l
	}
	return l
}

func newLayout(definition []byte) *layout {
	bigEndian := definition[2] != proto.LittleEndian
	l := &layout{kind: typedef.MesgNum(unsigned(definition[3:5], bigEndian)), size: 1}
	entries := definition[definitionHead:]
	l.fields = make([]field, 0, definition[5])
	for range definition[5] {
		f := field{num: entries[0], at: l.size, size: int(entries[1]), bigEndian: bigEndian}
		profile := factory.CreateField(l.kind, f.num)
		f.base, f.scale, f.offset = baseType(basetype.BaseType(entries[2]), f.size, profile), profile.Scale, profile.Offset
		if f.size > 0 {
			l.fields = append(l.fields, f)
			l.index[f.num] = uint8(len(l.fields))
		}
		l.size, entries = l.size+f.size, entries[fieldEntry:]
	}
	for entries = entries[min(1, len(entries)):]; len(entries) > 0; entries = entries[fieldEntry:] {
		slot := developerSlot{field{num: entries[0], at: l.size, size: int(entries[1]), bigEndian: bigEndian}, entries[2]}
		l.developer = append(l.developer, slot)
		l.size += slot.size
	}
	return l
}

// baseType is the declared type, unless only the profile's fits the size.
func baseType(declared basetype.BaseType, size int, profile proto.Field) basetype.BaseType {
	if !declared.Valid() {
		declared ^= basetype.EndianAbilityMask
	}
	if int(declared.Size()) != size && int(profile.BaseType.Size()) == size && profile.Name != factory.NameUnknown {
		return profile.BaseType
	}
	return declared
}

func unsigned(b []byte, bigEndian bool) uint64 {
	switch {
	case len(b) == 1:
		return uint64(b[0])
	case len(b) == 2 && !bigEndian:
		return uint64(binary.LittleEndian.Uint16(b))
	case len(b) == 4 && !bigEndian:
		return uint64(binary.LittleEndian.Uint32(b))
	}
	var value uint64
	for i := range b {
		if !bigEndian {
			i = len(b) - 1 - i
		}
		value = value<<8 | uint64(b[i])
	}
	return value
}

// element reads the field's nth value, scaled; NaN when there is none. An
// integer in fewer bytes than its type is read at the width it has.
func (f *field) element(frame []byte, n int) float64 {
	width := min(int(f.base.Size()), f.size)
	if width == 0 || (n+1)*width > f.size {
		return math.NaN()
	}
	raw := unsigned(frame[f.at+n*width:][:width], f.bigEndian)
	spare := 64 - 8*width
	ones := uint64(math.MaxUint64) >> spare
	value := math.NaN()
	switch f.base {
	case basetype.String:
	case basetype.Float32, basetype.Float64:
		if width == 8 {
			value = math.Float64frombits(raw)
		} else if width == 4 && f.base == basetype.Float32 {
			value = float64(math.Float32frombits(uint32(raw)))
		}
		if math.IsInf(value, 0) {
			return math.NaN()
		}
	case basetype.Sint8, basetype.Sint16, basetype.Sint32, basetype.Sint64:
		if raw != ones>>1 {
			value = float64(int64(raw<<spare) >> spare)
		}
	case basetype.Uint8z, basetype.Uint16z, basetype.Uint32z, basetype.Uint64z:
		if raw != 0 {
			value = float64(raw)
		}
	default:
		if raw != ones {
			value = float64(raw)
		}
	}
	return value/f.scale - f.offset
}

func (f *field) text(frame []byte) string {
	text, _, _ := bytes.Cut(frame[f.at:][:f.size], []byte{0})
	return fitness.CleanLine(string(text), fitness.MaxName)
}

// message is a data message. Its frame is only good until the next is read.
type message struct {
	*layout
	frame []byte
}

func (m message) has(num byte) bool { return m.index[num] > 0 }

func (m message) element(num byte, n int) float64 {
	if !m.has(num) {
		return math.NaN()
	}
	return m.fields[m.index[num]-1].element(m.frame, n)
}

// number is the first of the fields that has a value, in the profile's unit,
// or NaN.
func (m message) number(nums ...byte) float64 {
	for _, num := range nums {
		if value := m.element(num, 0); known(value) {
			return value
		}
	}
	return math.NaN()
}

// code reads an enumeration or an id. A missing one has every bit set, which
// converts to the "invalid" of the library's types.
func (m message) code(num byte) uint32 {
	if value := m.element(num, 0); value >= 0 && value < math.MaxUint32 {
		return uint32(value)
	}
	return math.MaxUint32
}

// instant is the zero time when the field is missing or 0.
func (m message) instant(num byte) time.Time { return instant(m.code(num)) }

func (m message) bytes(num byte) []byte {
	if !m.has(num) {
		return nil
	}
	f := m.fields[m.index[num]-1]
	return m.frame[f.at:][:f.size]
}

func (m message) text(num byte) string {
	if !m.has(num) {
		return ""
	}
	return m.fields[m.index[num]-1].text(m.frame)
}

func (m message) compressed() bool { return m.frame[0]&proto.MesgCompressedHeaderMask != 0 }

func instant(timestamp uint32) time.Time {
	if timestamp == 0 || timestamp == math.MaxUint32 {
		return time.Time{}
	}
	return time.Unix(int64(timestamp)+epoch, 0).UTC()
}

// clock is the latest timestamp, which compressed headers count on from.
type clock uint32

// tick returns the time of a message: the latest one for a message that has
// no timestamp field, and the zero time for one whose timestamp is invalid.
func (c *clock) tick(m message) time.Time {
	stamp := m.code(proto.FieldNumTimestamp)
	switch {
	case !instant(stamp).IsZero():
		*c = clock(stamp)
	case m.compressed() && *c != 0:
		*c += clock((m.frame[0] - byte(*c)) & proto.CompressedTimeMask)
	case m.has(proto.FieldNumTimestamp):
		return time.Time{}
	}
	return instant(uint32(*c))
}

func known(value float64) bool { return !math.IsNaN(value) }

func optional(value float64) *float64 {
	if !known(value) {
		return nil
	}
	return new(value)
}

func positive(value float64) *float64 {
	if !(value > 0) {
		return nil
	}
	return new(value)
}

func count(value float64) *int {
	if !(value >= 0 && value < math.MaxUint16) {
		return nil
	}
	return new(int(value))
}

func orZero(value *float64) float64 {
	if value == nil {
		return 0
	}
	return *value
}
