package healthkit_test

import (
	"testing"
	"time"

	"github.com/musette/musette/internal/fitness"
	"github.com/musette/musette/internal/format/apple/healthkit"
)

func TestEveryQuantityIsInTheCatalogueWithItsUnit(t *testing.T) {
	spelt := map[string]string{"breaths/min": "count/min", "h": "count"} // stand hours are counted
	for _, q := range healthkit.Quantities() {
		info, known := q.Metric.Info()
		if spelling, differs := spelt[info.Unit]; differs {
			info.Unit = spelling
		}
		if got := q.Unit.Convert(50, info.Unit); !known || got != 50 {
			t.Errorf("%s: 50 %s of %s become %v", q.Identifier, info.Unit, q.Metric, got)
		}
	}
}

func TestParseTime(t *testing.T) {
	for text, want := range map[string]string{
		"2024-02-29 19:05:09 -0330":            "2024-02-29T19:05:09-03:30",
		"2025-03-04 7:05:00 PM +0100":          "2025-03-04T19:05:00+01:00",
		"2025-03-04 12:00:00\u202fAM +0100":    "2025-03-04T00:00:00+01:00",
		"2025-03-04 12:30:00 p.\u00a0m. +0100": "2025-03-04T12:30:00+01:00",
		"2025-03-04 午後7:05:00 +0900":           "2025-03-04T19:05:00+09:00",
		"2025-03-04 07.05.00 +0200":            "2025-03-04T07:05:00+02:00",
		"2025-03-04T07:05:00.250+05:45":        "2025-03-04T07:05:00+05:45",
		"2025-03-04T07:05:00Z":                 "2025-03-04T07:05:00Z",
		"2025-03-04 07:05:00":                  "",
		"2025-02-29 07:05:00 +0000":            "",
		"2025-03-04 24:05:00 +0000":            "",
		"2025-03-04 07:05:00 +1500":            "",
		"20x5-03-04 07:05:00 +0000":            "",
		"04/03/2025 07:05:00 +0000":            "",
	} {
		got := ""
		if at, ok := healthkit.ParseTime(text); ok {
			got = fitness.Local(at.Unix, at.OffsetS, time.UTC).Format(time.RFC3339)
		}
		if got != want {
			t.Errorf("%q gives %q, want %q", text, got, want)
		}
	}
}
