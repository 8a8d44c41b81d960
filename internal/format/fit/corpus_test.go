package fit_test

import (
	"bytes"
	"math"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/muktihari/fit/decoder"

	"github.com/musette/musette/internal/corpustest"
	"github.com/musette/musette/internal/fitness"
	"github.com/musette/musette/internal/format/fit"
)

func read(t testing.TB, file corpustest.File) []byte {
	t.Helper()
	data, err := os.ReadFile(file.Path)
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func near(t *testing.T, what string, got *float64, want, tolerance float64) {
	t.Helper()
	if got == nil {
		t.Errorf("%s is missing, want %v", what, want)
	} else if math.Abs(*got-want) > tolerance {
		t.Errorf("%s = %v, want %v ± %v", what, *got, want, tolerance)
	}
}

func TestCorpus(t *testing.T) {
	for _, file := range corpustest.Files(t, "fit/") {
		t.Run(file.Name, func(t *testing.T) {
			got, err := fit.Parse(read(t, file))
			if file.Outcome == "not_activity" {
				if !fitness.Is(err, fitness.NoData) {
					t.Fatalf("error = %v, want no data", err)
				}
				return
			}
			if err != nil || len(got) != len(file.Activities) {
				t.Fatalf("%d recordings and error %v, want %d", len(got), err, len(file.Activities))
			}
			for i, want := range file.Activities {
				compareWithCorpus(t, got[i], want, file)
			}
		})
	}
}

func compareWithCorpus(t *testing.T, got fitness.Recording, want corpustest.Activity, file corpustest.File) {
	t.Helper()
	recovered, multisport := file.Outcome == "recovered", len(file.Activities) > 1
	if got.Recovered != recovered || (got.Group != "") != multisport || got.ClockUnset != (want.Start.Year() < 1998) {
		t.Errorf("Recovered = %v, Group = %q, ClockUnset = %v", got.Recovered, got.Group, got.ClockUnset)
	}
	sport := map[string]string{"": "other", "training": "strength"}[want.Sport]
	if string(got.Sport) != want.Sport && string(got.Sport) != sport {
		t.Errorf("sport = %s, want %q", got.Sport, want.Sport)
	}
	// Without a session, the expected figures count from the first record.
	slackS, slackM, slackRows := 0.0, 0.001, 0.0
	if recovered {
		slackS, slackM = 1, 10
	}
	if multisport {
		slackRows = 2
	}
	near(t, "start", new(got.Start.Sub(want.Start).Seconds()), 0, slackS)
	near(t, "elapsed", got.Totals.ElapsedS, max(want.ElapsedS, want.TimerS), slackS+0.001)
	for what, figure := range map[string]struct {
		got  *float64
		want float64
	}{
		"timer": {got.Totals.TimerS, want.TimerS}, "distance": {got.Totals.DistanceM, want.DistanceM},
		"heart rate": {got.Totals.AvgHRBpm, want.AvgHR}, "power": {got.Totals.AvgPowerW, want.AvgPower},
		"threshold": {got.ThresholdPowerW, want.FTP},
	} {
		if figure.want != 0 {
			near(t, what, figure.got, figure.want, slackM)
		} else if figure.got != nil && *figure.got == 0 {
			t.Errorf("%s is 0, want nil", what)
		}
	}
	near(t, "laps", new(float64(len(got.Laps))), float64(want.Laps), slackRows/2)
	// Records of one second become one row.
	repeats := math.Floor(float64(want.Records) / 1000)
	if rows := len(got.Samples.Times); float64(rows) > float64(want.Records)+slackRows || float64(rows) < float64(want.Records)-slackRows-repeats {
		t.Errorf("%d rows, want %d", rows, want.Records)
	}

	sets, reps := 0, 0
	for _, set := range got.Sets {
		if !set.Rest {
			sets++
		}
		if set.Reps != nil {
			reps += *set.Reps
		}
	}
	if sets != want.ActiveSets || reps != want.Reps {
		t.Errorf("%d sets and %d reps, want %d and %d", sets, reps, want.ActiveSets, want.Reps)
	}
}

// eachWorkout runs check on the corpus's smaller workouts, which keeps the
// tests quick under the race detector.
func eachWorkout(t *testing.T, check func(t *testing.T, data []byte, whole []fitness.Recording)) {
	for _, file := range corpustest.Files(t, "fit/") {
		if data := read(t, file); file.Outcome != "not_activity" && len(data) < 100_000 {
			t.Run(file.Name, func(t *testing.T) { check(t, data, parse(t, data)) })
		}
	}
}

func TestCorpusCutShort(t *testing.T) {
	eachWorkout(t, func(t *testing.T, data []byte, whole []fitness.Recording) {
		got := parse(t, data[:len(data)*6/10])
		checkSound(t, got)
		if got[0].Key() != whole[0].Key() || !got[0].Recovered || len(got[0].Samples.Times) == 0 {
			t.Errorf("key %s, want %s; Recovered = %v; %d rows", got[0].Key(), whole[0].Key(), got[0].Recovered, len(got[0].Samples.Times))
		}
	})
}

func TestCorpusWithCorruptStretch(t *testing.T) {
	eachWorkout(t, func(t *testing.T, data []byte, whole []fitness.Recording) {
		for seed := range uint64(3) {
			got := parse(t, corrupted(data, seed))
			checkSound(t, got)
			// Compressed timestamps cannot be placed again until a full one comes.
			least := rowsOf(whole) * 8 / 10
			if strings.Contains(t.Name(), "compressed-timestamps") {
				least = rowsOf(whole) * 3 / 10
			}
			if rows := rowsOf(got); len(got) != len(whole) || rows > rowsOf(whole)+2 || rows < least {
				t.Errorf("seed %d: %d recordings with %d rows, want %d with about %d", seed, len(got), rows, len(whole), rowsOf(whole))
			}
			if metres, want := metresOf(got), metresOf(whole); math.Abs(metres-want) > want/20 {
				t.Errorf("seed %d: %v m, want about %v", seed, metres, want)
			}
		}
	})
}

// corrupted overwrites a stretch in the middle with noise, zeros or 0xFF.
func corrupted(data []byte, seed uint64) []byte {
	random := rand.New(rand.NewPCG(seed, 1))
	data = slices.Clone(data)
	stretch := data[len(data)*4/10+random.IntN(len(data)/5):][:1+random.IntN(200)]
	for i := range stretch {
		stretch[i] = []byte{byte(random.Uint32()), 0, 0xFF}[seed%3]
	}
	return data
}

func rowsOf(recordings []fitness.Recording) (rows int) {
	for _, r := range recordings {
		rows += len(r.Samples.Times)
	}
	return rows
}

func metresOf(recordings []fitness.Recording) (metres float64) {
	for _, r := range recordings {
		if r.Totals.DistanceM != nil {
			metres += *r.Totals.DistanceM
		}
	}
	return metres
}

// BenchmarkCorpus compares Parse with the library's decoding alone.
func BenchmarkCorpus(b *testing.B) {
	var files [][]byte
	size := 0
	for _, file := range corpustest.Files(b, "fit/") {
		if file.Outcome == "activity" {
			files = append(files, read(b, file))
			size += len(files[len(files)-1])
		}
	}
	for name, run := range map[string]func([]byte) error{
		"parse": func(data []byte) error { _, err := fit.Parse(data); return err },
		"decode": func(data []byte) error {
			_, err := decoder.New(bytes.NewReader(data), decoder.WithIgnoreChecksum()).Decode()
			return err
		},
	} {
		b.Run(name, func(b *testing.B) {
			b.SetBytes(int64(size))
			b.ReportAllocs()
			for b.Loop() {
				for _, data := range files {
					if err := run(data); err != nil {
						b.Fatal(err)
					}
				}
			}
		})
	}
}
