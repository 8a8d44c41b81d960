package fit_test

import (
	"bytes"
	"encoding/binary"
	"slices"
	"testing"

	"github.com/muktihari/fit/encoder"
	"github.com/muktihari/fit/profile/typedef"
	"github.com/muktihari/fit/profile/untyped/fieldnum"
	"github.com/muktihari/fit/proto"

	"github.com/musette/musette/internal/fitness"
	"github.com/musette/musette/internal/format/fit/fittest"
)

func withDataSize(file []byte, size uint32) []byte {
	file = slices.Clone(file)
	binary.LittleEndian.PutUint32(file[4:], size)
	return file
}

func withBadChecksum(file []byte) []byte {
	file = slices.Clone(file)
	file[len(file)-1] ^= 0x5A
	return file
}

func TestWholeMessagesUnderABrokenWrapping(t *testing.T) {
	plain := ride.Bytes(t)
	want := parseOne(t, plain)
	want.Recovered = true
	for name, file := range map[string][]byte{
		"bad checksum":             withBadChecksum(plain),
		"bad checksum and garbage": append(withBadChecksum(plain), "some trailing garbage"...),
		"no checksum":              plain[:len(plain)-2],
		"size 0":                   withDataSize(plain, 0),
		"size too small":           withDataSize(plain, 5000),
		"size too large":           withDataSize(plain, 0xFFFFFFFF),
		"an undefined message":     wrap(14, []byte{0x0F, 1, 2, 3}, bodyOf(plain)),
	} {
		t.Run(name, func(t *testing.T) { equal(t, "recording", parseOne(t, file), want) })
	}
}

func TestCutAnywhere(t *testing.T) {
	w := ride
	w.Seconds = 20
	// The timer starts before the first record, as it does under auto-pause.
	messages := w.Messages()
	messages = slices.DeleteFunc(messages, func(m proto.Message) bool {
		return m.Num == typedef.MesgNumRecord && m.FieldValueByNum(fieldnum.RecordTimestamp).Uint32() < stamp(3)
	})
	file := fittest.Encode(t, messages)
	whole, rows := parseOne(t, file), 0
	for size := len(file) / 3; size < len(file); size += 3 {
		got := parseOne(t, file[:size])
		if got.Key() != whole.Key() || !got.Recovered || got.Sport != fitness.Cycling || len(got.Samples.Times) < rows {
			t.Fatalf("cut at %d: %+v with %d rows", size, got.Summary, len(got.Samples.Times))
		}
		rows = len(got.Samples.Times)
	}
	equal(t, "rows", rows, 17)
}

func TestUnfinishedAndPadded(t *testing.T) {
	file := withDataSize(fittest.Encode(t, without(ride.Messages(), typedef.MesgNumSession, typedef.MesgNumLap, typedef.MesgNumActivity)), 0)
	for _, filler := range []byte{0, 0xFF} {
		got := parseOne(t, append(slices.Clone(file[:len(file)-2]), bytes.Repeat([]byte{filler}, 4096)...))
		equal(t, "totals", []any{got.Totals.ElapsedS, got.Totals.DistanceM, got.Totals.AvgPowerW}, []any{new(599.0), new(4792.0), new(200.0)})
	}
}

func TestCorruptStretch(t *testing.T) {
	unfinished := without(ride.Messages(), typedef.MesgNumSession, typedef.MesgNumLap)
	for name, file := range map[string][]byte{
		"with a session": ride.Bytes(t),
		"without":        fittest.Encode(t, unfinished, encoder.WithHeaderOption(encoder.HeaderOptionNormal, 15)),
	} {
		for seed := range uint64(12) {
			got := parseOne(t, corrupted(file, seed))
			if rows := len(got.Samples.Times); !got.Recovered || rows < 585 || rows > 600 {
				t.Errorf("%s, seed %d: Recovered = %v with %d rows", name, seed, got.Recovered, rows)
			}
			near(t, "elapsed", got.Totals.ElapsedS, 600, 1)
			near(t, "distance", got.Totals.DistanceM, 4800, 8)
			near(t, "climb", got.Totals.AscentM, 0, 30)
		}
	}
}

func TestWildValuesInADamagedFile(t *testing.T) {
	messages := without(ride.Messages(), typedef.MesgNumSession, typedef.MesgNumLap)
	records := all(messages, typedef.MesgNumRecord)
	set(records[100], fieldnum.RecordDistance, uint32(900_000_000))
	set(records[200], fieldnum.RecordEnhancedAltitude, uint32(40000))
	set(records[300], fieldnum.RecordPower, uint16(9000))
	set(records[400], fieldnum.RecordTimestamp, stamp(4496))
	set(records[599], fieldnum.RecordEnhancedSpeed, uint32(300_000))
	got := parseOne(t, withBadChecksum(fittest.Encode(t, messages))).Totals
	equal(t, "totals", []*float64{got.ElapsedS, got.DistanceM, got.AscentM, got.MaxPowerW, got.MaxSpeedMps},
		[]*float64{new(599.0), new(4792.0), new(0.0), new(200.0), new(8.0)})
}

func TestWildSessionInADamagedFile(t *testing.T) {
	for field, value := range map[byte]uint32{
		fieldnum.SessionTotalElapsedTime: 17_000_000, fieldnum.SessionTotalTimerTime: 17_000_000,
		fieldnum.SessionTotalDistance: 2_000_000, fieldnum.SessionStartTime: stamp(1 << 24),
	} {
		messages := ride.Messages()
		set(session(messages), field, value)
		got := parseOne(t, withBadChecksum(fittest.Encode(t, messages)))
		equal(t, "start", got.Start, start)
		near(t, "elapsed", got.Totals.ElapsedS, 600, 1)
		near(t, "timer", got.Totals.TimerS, 600, 1)
		near(t, "distance", got.Totals.DistanceM, 4800, 8)
	}
}

func TestLongPauseSurvivesDamage(t *testing.T) {
	messages := without(ride.Messages(), typedef.MesgNumSession, typedef.MesgNumLap, typedef.MesgNumEvent)
	for i, record := range all(messages, typedef.MesgNumRecord)[300:] {
		set(record, fieldnum.RecordTimestamp, stamp(2*86400+i))
	}
	got := parseOne(t, withBadChecksum(fittest.Encode(t, messages)))
	equal(t, "rows and timer", []any{len(got.Samples.Times), got.Totals.TimerS}, []any{600, new(598.0)})
}

func TestLostTimerStart(t *testing.T) {
	messages := append(without(ride.Messages(), typedef.MesgNumSession, typedef.MesgNumLap),
		fittest.Timer(at(100), typedef.EventTypeStop), fittest.Timer(at(400), typedef.EventTypeStop), fittest.Timer(at(410), typedef.EventTypeStart))
	equal(t, "pauses", parseOne(t, withBadChecksum(fittest.Encode(t, messages))).Pauses, []fitness.Span{{Start: at(400), End: at(410)}})
}

func TestFarOffRecords(t *testing.T) {
	for name, messages := range map[string][]proto.Message{
		"with a session": ride.Messages(),
		"without":        without(ride.Messages(), typedef.MesgNumSession, typedef.MesgNumLap),
	} {
		records := all(messages, typedef.MesgNumRecord)
		set(records[1], fieldnum.RecordTimestamp, uint32(12))
		set(records[2], fieldnum.RecordTimestamp, stamp(-3*86400))
		set(records[300], fieldnum.RecordTimestamp, stamp(400*86400))
		got := parseMessages(t, messages)
		equal(t, name, []any{got.Start, len(got.Samples.Times)}, []any{start, 597})
		near(t, "elapsed", got.Totals.ElapsedS, 600, 1)
	}
}

func TestWrongSessionStart(t *testing.T) {
	for name, value := range map[string]uint32{
		"missing": 0xFFFFFFFF, "zero": 0, "power-on": 40, "the end": stamp(600), "local, east": stamp(7200), "local, west": stamp(-18000),
	} {
		messages := ride.Messages()
		set(session(messages), fieldnum.SessionStartTime, value)
		got := parseMessages(t, messages)
		equal(t, name, []any{got.Start, got.ClockUnset, len(got.Samples.Times), len(got.Laps)}, []any{start, false, 600, 2})
	}
}
