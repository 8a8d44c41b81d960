package demo

import (
	"net/http"
	"net/http/httptest"
	"slices"
	"testing"
	"time"

	"github.com/musette/musette/internal/demo/athlete"
)

func TestAWorkoutIsUploadedOnceWhenItHasEnded(t *testing.T) {
	now := time.Date(2026, 12, 31, 22, 30, 0, 0, time.UTC)
	a, err := athlete.New(now, 1)
	if err != nil {
		t.Fatal(err)
	}
	v := &Vendors{athlete: a, now: func() time.Time { return now }}
	var uploaded []int64
	simulator := v.fed(http.NotFoundHandler(), v.workouts(func(w athlete.Workout) { uploaded = append(uploaded, w.ID) }))
	for range 200 {
		simulator.ServeHTTP(httptest.NewRecorder(), httptest.NewRequest(http.MethodGet, "/", nil))
		if done := each(a.Done(a.First, a.Today+5, now), func(w athlete.Workout) int64 { return w.ID }); !slices.Equal(uploaded, done) {
			t.Fatalf("at %s, %d workouts are uploaded and %d done", now, len(uploaded), len(done))
		}
		now = now.Add(25 * time.Minute)
	}
	if last := uploaded[len(uploaded)-1]; last <= a.Workouts(a.Today)[0].ID {
		t.Error("the athlete has not trained since the demo started")
	}
}

func TestALawMatchesTheStandard(t *testing.T) {
	for sample, want := range map[int]byte{0: 0xD5, -1: 0x55, 31: 0xDA, 32: 0xC5, 64: 0xF5, 4095: 0xAA, -4096: 0x2A} {
		if got := aLaw(sample); got != want {
			t.Errorf("%d gives %#x, want %#x", sample, got, want)
		}
	}
}
