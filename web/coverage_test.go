package web_test

import (
	"net/http"
	"testing"
	"time"

	"github.com/musette/musette/internal/format/fit/fittest"
	"github.com/musette/musette/internal/format/tcx/tcxtest"
)

func TestCoverageCalendar(t *testing.T) {
	t.Parallel()
	ride := func(start time.Time) []byte { return fittest.Workout{Start: start, Seconds: 30}.Bytes(t) }
	user := athleteWith(t, ride(may(4, 8, 0)), ride(may(4, 17, 0)), ride(may(6, 8, 0)),
		tcxtest.Activity{Device: "Watch & strap", Seconds: 30, HeartRate: 120}.Bytes())

	latest := user.Get("/coverage")
	wantText(t, latest, ".stats dd", "4 May 2024 4 Mar 2025 4 3")
	wantText(t, latest, "#gaps", "7 May 2024 to 3 Mar 2025 301 days")
	wantText(t, latest, "#tracks", "Garmin Edge 530 (FIT)", "3 activities · 4 May 2024 to 6 May 2024 · no gaps")
	wantCount(t, latest, "#calendar a", 1)
	wantCount(t, latest, "#calendar td.gap", 31+28+3)

	earlier := latest.Follow("2024")
	wantCount(t, earlier, "#calendar td[class]", 366)
	// 4 May 2024 was the first Saturday of its month.
	wantText(t, earlier, "#calendar table:nth-child(5) tbody tr:first-child td:nth-child(6).several", "4")
	earlier.Follow("4 May 2024: 2 activities").Want(http.StatusOK, "2 activities", "17:00").WantNone("6 May")

	watch := latest.Follow("Activities from Watch & strap (TCX)")
	wantText(t, watch, ".stats dd", "4 Mar 2025 4 Mar 2025 1 1")
	wantCount(t, watch, "#gaps, #calendar td.gap", 0)
	wantText(t, user.Get("/coverage?year=99999999&source=nothing").Want(http.StatusOK), ".years [aria-current]", "2025")
}

func TestANewZoneMovesActivitiesToTheirDay(t *testing.T) {
	t.Parallel()
	user := athleteWith(t, fittest.Workout{Start: may(4, 20, 0), Seconds: 30}.Bytes(t))
	user.Get("/coverage").Follow("4 May 2024: 1 activity")
	user.Get("/settings").Form("/settings").Set("timezone", "Asia/Tokyo").Submit()
	user.Get("/coverage").Follow("5 May 2024: 1 activity").Want(http.StatusOK, "Sun 5 May 2024, 05:00")
}
