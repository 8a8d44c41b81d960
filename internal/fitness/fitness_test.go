package fitness_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/musette/musette/internal/fitness"
)

func TestDateIsTheDayWhereItHappened(t *testing.T) {
	instant := time.Date(2025, 3, 5, 3, 0, 0, 0, time.UTC)
	for offset, want := range map[int]string{0: "2025-03-05", -8: "2025-03-04", 14: "2025-03-05"} {
		if got := fitness.DateOf(instant.In(time.FixedZone("", offset*3600))).String(); got != want {
			t.Errorf("at UTC%+d: got %s, want %s", offset, got, want)
		}
	}
	for _, text := range []string{"2025-02-30", "04.03.2025", "2025-3-4", ""} {
		if _, err := fitness.ParseDate(text); !fitness.Is(err, fitness.Invalid) {
			t.Errorf("%q: got %v", text, err)
		}
	}
}

func TestOnlyOurErrorsAreShown(t *testing.T) {
	if got := fitness.AsError(fmt.Errorf("wrapped: %w", fitness.FieldErrorf("name", "Too long."))); got.Field != "name" || got.Message != "Too long." {
		t.Errorf("got %+v", got)
	}
	if got := fitness.AsError(errors.New("password=hunter2")); got.Code != fitness.Internal || strings.Contains(got.Message, "hunter2") {
		t.Errorf("got %+v", got)
	}
}

func TestCleanText(t *testing.T) {
	for _, c := range []struct{ text, want string }{
		{" a\x00b\x1b[2J\r\nc\xff\u202ed ", "ab[2J\ncd"},
		{"<b>Läufe</b> 🚴", "<b>Läufe</b> 🚴"},
		{strings.Repeat("é", 21), strings.Repeat("é", 19) + "…"},
	} {
		if got := fitness.CleanText(c.text, 20); got != c.want {
			t.Errorf("%q: got %q, want %q", c.text, got, c.want)
		}
	}
}

func TestParseSport(t *testing.T) {
	for name, want := range map[string]string{
		"Biking": "cycling  true", "rides": "cycling  true", "TrailRun": "running trail true", "E-Bike Ride": "cycling e_bike true",
		"Tennis": "racket_sport tennis true", "Horse Riding": "other horse_riding false", "": "other  false",
	} {
		if sport, sub, ok := fitness.ParseSport(name); fmt.Sprintf("%s %s %t", sport, sub, ok) != want {
			t.Errorf("%q: got %s %s %t, want %s", name, sport, sub, ok, want)
		}
	}
}

func TestCoordinatesAreKnownUnderAnyName(t *testing.T) {
	for channel, want := range map[fitness.Channel]bool{
		fitness.Latitude:  true,
		fitness.Longitude: true,
		fitness.ExtraChannel("dev", "HomeLat", "°"):            true,
		fitness.ExtraChannel("dev", "x", "semicircles"):        true,
		fitness.ExtraChannel("ext", "gpsposition2", ""):        true,
		fitness.ExtraChannel("dev", "Form Power", "Watts"):     false,
		fitness.ExtraChannel("dev", "Lateral Oscillation", ""): false,
		fitness.Ventilation: false,
	} {
		if channel.IsLocation() != want {
			t.Errorf("%s: want IsLocation %t", channel, want)
		}
	}
}
