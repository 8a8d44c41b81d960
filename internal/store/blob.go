package store

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"slices"
	"sync"

	"github.com/klauspost/compress/zstd"

	"github.com/musette/musette/internal/fitness"
)

// The constructors fail only on bad options.
var (
	compressor = sync.OnceValue(func() *zstd.Encoder {
		encoder, _ := zstd.NewWriter(nil, zstd.WithEncoderLevel(zstd.SpeedFastest), zstd.WithEncoderConcurrency(2),
			zstd.WithWindowSize(1<<20), zstd.WithZeroFrames(true))
		return encoder
	})
	decompressor = sync.OnceValue(func() *zstd.Decoder {
		decoder, _ := zstd.NewReader(nil)
		return decoder
	})
)

func compress(content []byte) []byte { return compressor().EncodeAll(content, nil) }

func decompress(content []byte) ([]byte, error) { return decompressor().DecodeAll(content, nil) }

// blobVersion is the first byte of a blob of samples or of a part.
const blobVersion = 1

// versioned makes a blob: the version, then the compressed content.
func versioned(raw []byte) []byte { return compressor().EncodeAll(raw, []byte{blobVersion}) }

// sampleBytes writes:
//
//	row count, channel count     uvarints
//	times                        varint differences of Unix seconds
//	per channel: name length, name, decimals, then per row a uvarint: 0 for
//	no reading, else 1 + the zigzag difference of value × 10^decimals
func sampleBytes(samples fitness.Samples) []byte {
	raw := make([]byte, 0, 64+2*len(samples.Times)*(len(samples.Series)+1))
	raw = binary.AppendUvarint(raw, uint64(len(samples.Times)))
	raw = binary.AppendUvarint(raw, uint64(len(samples.Series)))
	var previous int64
	for _, t := range samples.Times {
		raw, previous = binary.AppendVarint(raw, t-previous), t
	}
	for _, series := range samples.Series {
		decimals := series.Channel.Info().Decimals
		raw = append(binary.AppendUvarint(raw, uint64(len(series.Channel))), series.Channel...)
		raw = binary.AppendUvarint(raw, uint64(decimals))
		scale, previous := math.Pow10(decimals), int64(0)
		for _, value := range series.Values {
			if math.IsNaN(value) {
				raw = append(raw, 0)
				continue
			}
			scaled := nearest(value * scale)
			step := scaled - previous
			raw, previous = binary.AppendUvarint(raw, 1+uint64(step<<1^step>>63)), scaled
		}
	}
	return raw
}

// nearest is math.Round for a number that fits, in a third of the time. It adds
// the largest float below a half, since adding a half would round that one up.
func nearest(x float64) int64 { return int64(float64(x) + math.Copysign(0.49999999999999994, x)) }

var errDamagedBlob = errors.New("a stored blob is damaged")

func unversioned(blob []byte) ([]byte, error) {
	if len(blob) == 0 || blob[0] != blobVersion {
		return nil, fmt.Errorf("%w: unknown version", errDamagedBlob)
	}
	return decompress(blob[1:])
}

// blobReader reads varints and remembers whether any was missing.
type blobReader struct {
	rest    []byte
	damaged bool
}

func (r *blobReader) next() uint64 {
	value, n := binary.Uvarint(r.rest)
	if n <= 0 {
		r.damaged = true
		return 0
	}
	r.rest = r.rest[n:]
	return value
}

// count reads a number of things that each take a byte or more.
func (r *blobReader) count() int {
	n := r.next()
	if n > uint64(len(r.rest)) {
		r.damaged = true
		return 0
	}
	return int(n)
}

// readings fills a channel. Most of its steps are one byte, which is read in place.
func (r *blobReader) readings(values []float64, scale float64) {
	rest, scaled := r.rest, int64(0)
	for i := range values {
		code, n := uint64(0), 1
		if len(rest) > 0 && rest[0] < 0x80 {
			code = uint64(rest[0])
		} else if code, n = binary.Uvarint(rest); n <= 0 {
			r.damaged = true
			return
		}
		if rest = rest[n:]; code == 0 {
			values[i] = math.NaN()
			continue
		}
		scaled += unzigzag(code - 1)
		values[i] = float64(scaled) / scale
	}
	r.rest = rest
}

func unzigzag(u uint64) int64 { return int64(u>>1) ^ -int64(u&1) }

func decodeSamples(blob []byte) (fitness.Samples, error) {
	raw, err := unversioned(blob)
	if err != nil {
		return fitness.Samples{}, err
	}
	r := blobReader{rest: raw}
	var samples fitness.Samples
	rows, channels := r.count(), r.count()
	samples.Times = slices.Grow(samples.Times, rows)
	var at int64
	for range rows {
		at += unzigzag(r.next())
		samples.Times = append(samples.Times, at)
	}
	for ; channels > 0 && !r.damaged; channels-- {
		n := r.count()
		series := fitness.Series{Channel: fitness.Channel(r.rest[:n]), Values: make([]float64, rows)}
		r.rest = r.rest[n:]
		r.readings(series.Values, math.Pow10(int(r.next())))
		samples.Series = append(samples.Series, series)
	}
	if r.damaged {
		return fitness.Samples{}, errDamagedBlob
	}
	return samples, nil
}
