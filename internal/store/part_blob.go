package store

import (
	"crypto/sha256"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"math"
	"slices"

	"github.com/musette/musette/internal/fitness"
)

// readingScale keeps five decimals: a minute's energy is a small fraction of a
// kilocalorie, and thousands of them are added up.
const readingScale = 1e5

// readingBytes writes the count, then one column after another as varints: the
// starts as differences, the lengths, the values × readingScale, and the
// offsets (0 for none, else 1 + the zigzag of the offset).
func readingBytes(raw []byte, readings []fitness.Reading) []byte {
	raw = binary.AppendUvarint(raw, uint64(len(readings)))
	var previous int64
	for _, r := range readings {
		raw, previous = binary.AppendVarint(raw, r.Start-previous), r.Start
	}
	for _, r := range readings {
		raw = binary.AppendUvarint(raw, uint64(r.End-r.Start))
	}
	for _, r := range readings {
		raw = binary.AppendVarint(raw, int64(math.Round(r.Value*readingScale)))
	}
	for _, r := range readings {
		code := uint64(0)
		if offset := int64(r.OffsetS); r.OffsetS != fitness.NoOffset {
			code = 1 + uint64(offset<<1^offset>>63)
		}
		raw = binary.AppendUvarint(raw, code)
	}
	return raw
}

func decodeReadings(raw []byte) ([]fitness.Reading, error) {
	r := blobReader{rest: raw}
	readings := make([]fitness.Reading, r.count())
	var at int64
	for i := range readings {
		at += unzigzag(r.next())
		readings[i].Start = at
	}
	for i := range readings {
		readings[i].End = readings[i].Start + int64(r.next())
	}
	for i := range readings {
		readings[i].Value = float64(unzigzag(r.next())) / readingScale
	}
	for i := range readings {
		readings[i].OffsetS = fitness.NoOffset
		if code := r.next(); code != 0 {
			readings[i].OffsetS = int32(unzigzag(code - 1))
		}
	}
	if r.damaged {
		return nil, errDamagedBlob
	}
	return readings, nil
}

// PackedPart is a part in stored form, made before the transaction.
type PackedPart struct {
	fitness.Part
	// digest tells versions of one subject and day apart. It is of the content
	// before compression, which another zstd might pack differently.
	digest  int64
	content []byte
}

// Size is the number of bytes that saving writes.
func (p PackedPart) Size() int { return len(p.content) }

// PackPart prepares a part for SaveParts, and sorts its readings.
func PackPart(part fitness.Part) (PackedPart, error) {
	name := fmt.Appendf(make([]byte, 0, 128+8*len(part.Readings)), "%s %q %q %q %d\n", part.Form, part.Source.Provider, part.Source.Name, part.Source.ID, part.Source.Wear)
	var content []byte
	var err error
	switch part.Form {
	case fitness.FormSleep:
		content, err = json.Marshal(part.Sleeps)
	case fitness.FormECG:
		content, err = json.Marshal(part.ECGs)
	default:
		slices.SortFunc(part.Readings, fitness.CompareReadings)
		content = readingBytes(name[len(name):], part.Readings)
	}
	hash := sha256.New()
	hash.Write(name)
	hash.Write(content)
	return PackedPart{Part: part, digest: int64(binary.BigEndian.Uint64(hash.Sum(nil))), content: versioned(content)}, err
}

func unpackPart(part *fitness.Part, blob []byte) error {
	raw, err := unversioned(blob)
	switch {
	case err != nil:
		return err
	case part.Form == fitness.FormSleep:
		return json.Unmarshal(raw, &part.Sleeps)
	case part.Form == fitness.FormECG:
		return json.Unmarshal(raw, &part.ECGs)
	}
	part.Readings, err = decodeReadings(raw)
	return err
}
