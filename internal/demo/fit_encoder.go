package demo

import (
	"encoding/binary"
	"math"
	"time"

	"github.com/muktihari/fit/kit/datetime"
	"github.com/muktihari/fit/kit/hash/crc16"
	"github.com/muktihari/fit/profile"
	"github.com/muktihari/fit/profile/basetype"
	"github.com/muktihari/fit/profile/typedef"
)

// field is one value of a FIT message, already scaled.
type field struct {
	num   byte
	base  basetype.BaseType
	value int64
}

func enum[T ~uint8](num byte, value T) field { return field{num, basetype.Enum, int64(value)} }
func u8(num byte, value float64) field       { return field{num, basetype.Uint8, int64(math.Round(value))} }
func u16(num byte, value float64) field      { return field{num, basetype.Uint16, int64(math.Round(value))} }
func u32(num byte, value float64) field      { return field{num, basetype.Uint32, int64(math.Round(value))} }
func millis(num byte, seconds int) field     { return field{num, basetype.Uint32, int64(seconds) * 1000} }

func degrees(num byte, value float64) field {
	return field{num, basetype.Sint32, int64(value * (1 << 31) / 180)}
}

func instant(num byte, at time.Time) field {
	return field{num, basetype.Uint32, int64(datetime.ToUint32(at))}
}

// fitEncoder writes messages of plain numbers straight to bytes. The library's
// encoder builds and checks a value for each field, and the demo writes millions.
type fitEncoder struct {
	data []byte
	// defined is the message that was last defined. All of a run share its fields.
	defined *typedef.MesgNum
}

func (e *fitEncoder) define(kind typedef.MesgNum, fields []field) {
	const definition, littleEndian = 0x40, 0
	e.data = binary.LittleEndian.AppendUint16(append(e.data, definition, 0, littleEndian), uint16(kind))
	e.data, e.defined = append(e.data, byte(len(fields))), &kind
	for _, f := range fields {
		e.data = append(e.data, f.num, f.base.Size(), byte(f.base))
	}
}

// write adds a message, after its definition unless it continues a run of records.
func (e *fitEncoder) write(kind typedef.MesgNum, fields ...field) {
	if kind != typedef.MesgNumRecord || *e.defined != kind {
		e.define(kind, fields)
	}
	e.data = append(e.data, 0)
	for _, f := range fields {
		end := len(e.data) + int(f.base.Size())
		e.data = binary.LittleEndian.AppendUint32(e.data, uint32(f.value))[:end]
	}
}

// file puts the header before the messages and the checksum after them.
func (e *fitEncoder) file() []byte {
	const headerSize, protocol2 = 14, 0x20
	file := append(make([]byte, 0, headerSize+len(e.data)+2), headerSize, protocol2)
	file = binary.LittleEndian.AppendUint16(file, profile.Version)
	file = binary.LittleEndian.AppendUint32(file, uint32(len(e.data)))
	return withChecksum(append(withChecksum(append(file, ".FIT"...)), e.data...))
}

func withChecksum(data []byte) []byte {
	sum := crc16.New()
	_, _ = sum.Write(data) // a hash never fails
	return binary.LittleEndian.AppendUint16(data, sum.Sum16())
}
