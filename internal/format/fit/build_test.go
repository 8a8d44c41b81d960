package fit_test

import (
	"encoding/binary"
	"encoding/json"
	"math"
	"slices"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"github.com/muktihari/fit/kit/hash/crc16"
	"github.com/muktihari/fit/profile/factory"
	"github.com/muktihari/fit/profile/typedef"
	"github.com/muktihari/fit/proto"

	"github.com/musette/musette/internal/fitness"
	"github.com/musette/musette/internal/format/fit"
	"github.com/musette/musette/internal/format/fit/fittest"
)

// start is when a fittest.Workout starts by default.
var start = time.Date(2024, 5, 4, 8, 0, 0, 0, time.UTC)

var ride = fittest.Workout{HeartRate: 140, Power: 200, Cadence: 90, Speed: 8, Track: true, Laps: 2}

func at(second int) time.Time { return start.Add(time.Duration(second) * time.Second) }

// stamp is the FIT timestamp of a second of the workout.
func stamp(second int) uint32 { return uint32(at(second).Unix() - 631065600) }

func parse(t testing.TB, data []byte) []fitness.Recording {
	t.Helper()
	recordings, err := fit.Parse(data)
	if err != nil {
		t.Fatal(err)
	}
	return recordings
}

func parseOne(t testing.TB, data []byte) fitness.Recording {
	t.Helper()
	recordings := parse(t, data)
	checkSound(t, recordings)
	if len(recordings) != 1 {
		t.Fatalf("%d recordings, want 1", len(recordings))
	}
	return recordings[0]
}

func parseMessages(t testing.TB, messages []proto.Message) fitness.Recording {
	t.Helper()
	return parseOne(t, fittest.Encode(t, messages))
}

func equal[T any](t testing.TB, what string, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got, cmpopts.EquateApprox(0, 1e-6), cmpopts.EquateNaNs(), cmpopts.EquateEmpty()); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

// checkSound checks what holds for the recordings of any file.
func checkSound(t testing.TB, recordings []fitness.Recording) {
	t.Helper()
	keys := map[string]bool{}
	for _, r := range recordings {
		if keys[r.Key()] || r.Start.Year() < 1980 || r.Totals.ElapsedS == nil || !slices.Contains(fitness.Sports(), r.Sport) {
			t.Errorf("repeated key or bad summary: %+v", r.Summary)
		}
		keys[r.Key()] = true
		if _, err := json.Marshal([]any{r.Summary, r.Detail}); err != nil {
			t.Error(err)
		}
		if times := r.Samples.Times; !slices.IsSorted(times) || len(times) > 0 && times[0] < r.Start.Unix() {
			t.Error("samples are out of order or before the start")
		}
		for i, series := range r.Samples.Series {
			stats := fitness.StatsOf(series.Values)
			if len(series.Values) != len(r.Samples.Times) || stats.Count == 0 || math.IsInf(stats.Mean, 0) ||
				i > 0 && r.Samples.Series[i-1].Channel.Compare(series.Channel) >= 0 {
				t.Errorf("channel %s is empty, misplaced or of the wrong length", series.Channel)
			}
		}
	}
}

// without drops every message of the given kinds.
func without(messages []proto.Message, kinds ...typedef.MesgNum) []proto.Message {
	return slices.DeleteFunc(slices.Clone(messages), func(m proto.Message) bool { return slices.Contains(kinds, m.Num) })
}

// all returns the messages of one kind, to be altered in place.
func all(messages []proto.Message, kind typedef.MesgNum) []*proto.Message {
	var found []*proto.Message
	for i := range messages {
		if messages[i].Num == kind {
			found = append(found, &messages[i])
		}
	}
	return found
}

func session(messages []proto.Message) *proto.Message {
	return all(messages, typedef.MesgNumSession)[0]
}

// set gives a field a raw value, adding the field if need be.
func set[T any](m *proto.Message, num byte, value T) {
	m.RemoveFieldByNum(num)
	m.Fields = append(m.Fields, factory.CreateField(m.Num, num).WithValue(value))
}

// wrap puts a header of 12 or 14 bytes and a checksum around a body.
func wrap(headerSize int, body ...[]byte) []byte {
	messages := slices.Concat(body...)
	file := binary.LittleEndian.AppendUint32([]byte{byte(headerSize), 0x20, 0, 0}, uint32(len(messages)))
	file = slices.Concat(file, []byte(".FIT"), make([]byte, headerSize-12), messages)
	sum := crc16.New()
	_, _ = sum.Write(file)
	return binary.LittleEndian.AppendUint16(file, sum.Sum16())
}

func bodyOf(file []byte) []byte { return file[file[0] : len(file)-2] }

// define writes a definition from triples of field number, size and base type.
func define(local byte, kind typedef.MesgNum, fields ...byte) []byte {
	return append([]byte{0x40 | local, 0, 0, byte(kind), byte(kind >> 8), byte(len(fields) / 3)}, fields...)
}

// timedData writes a message whose first field is a timestamp.
func timedData(local byte, second int, rest ...byte) []byte {
	return append(binary.LittleEndian.AppendUint32([]byte{local}, stamp(second)), rest...)
}
