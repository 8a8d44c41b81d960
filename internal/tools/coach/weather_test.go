package coach_test

import (
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/musette/musette/internal/account"
	"github.com/musette/musette/internal/account/accounttest"
	"github.com/musette/musette/internal/coach"
	"github.com/musette/musette/internal/coach/coachtest"
	"github.com/musette/musette/internal/fitness"
	"github.com/musette/musette/internal/ingest/syncer/syncertest"
	"github.com/musette/musette/internal/provider/simulator"
	"github.com/musette/musette/internal/tools/toolstest"
	"github.com/musette/musette/internal/weather/weathersim"
)

func TestWeatherLocationStaysPrivate(t *testing.T) {
	w := coachtest.NewWorld(t, coachtest.Options{})
	expectRefusal(t, w.Try("get_weather_outlook", `{}`), "not_found", "set_location")
	for _, bad := range []string{`{}`, `{"latitude":1}`, `{"latitude":91,"longitude":0}`, `{"place":"Portland","latitude":1,"longitude":1}`, `{"place":"Atlantis"}`} {
		expectRefusal(t, w.Try("set_location", bad), "invalid_argument", "")
	}
	expectJSON(t, w.Call("set_location", `{"place":"Portland"}`).Object,
		`{"status":"saved","matched":"Portland, Oregon, United States","other_matches":["Portland, Maine, United States"]}`)
	access := account.PresetCoach()
	access.Location = true
	trusted := w.With(access)
	expectJSON(t, trusted.Call("set_location", `{"place":"Portland, Maine, USA"}`).Object["location"],
		`{"label":"Portland, Maine, United States","point":{"lat_deg":43.7,"lon_deg":-70.3}}`)

	w.Call("set_location", `{"latitude":47.37689,"longitude":0,"label":"Elm Street"}`)
	if text := w.ReadOnly().Call("get_weather_outlook", `{}`).Text; strings.Contains(text, "47.") || strings.Contains(text, "Elm") {
		t.Error(text)
	}
	expectJSON(t, trusted.Call("get_weather_outlook", `{}`).Object["location"], `{"label":"Elm Street","point":{"lat_deg":47.4,"lon_deg":0}}`)
	if asked := w.Weather.Asked(); asked[len(asked)-1].Get("latitude") != "47.4" {
		t.Error(asked)
	}
	expectRefusal(t, w.Other("other@example.com").Try("get_weather_outlook", `{}`), "not_found", "")
	w.Must(w.Coach.ForgetLocation(t.Context(), w.Athlete()))
	expectRefusal(t, w.Try("get_weather_outlook", `{}`), "not_found", "")
}

func TestWeatherOutlookCacheAndWind(t *testing.T) {
	// It is Tuesday there already.
	w := coachtest.NewWorld(t, coachtest.Options{Options: syncertest.Options{Zone: "Pacific/Kiritimati"}})
	w.Call("set_location", `{"latitude":1.9,"longitude":-157.4}`)
	windy := weathersim.Day{Code: 65, MinC: -2.4, MaxC: 7.6, RainMm: 12.34, RainPct: 90, WindKmh: 35, DayGustKmh: 62, NightGustKmh: 20}
	w.Weather.Set(w.Today(), windy)
	w.Weather.Set(w.Today()+1, weathersim.Day{Unknown: true})
	w.Weather.Set(w.Today()+2, windy)
	w.Weather.Set(w.Today()+3, weathersim.Day{DayGustKmh: 30, NightGustKmh: 90})
	expectJSON(t, w.Call("get_weather_outlook", `{"days":2}`).Object["days"], `{
		"columns":["date","sky","min_c","max_c","feels_max_c","precipitation_mm","precipitation_pct","wind_kmh","daylight_gust_kmh","sunrise","sunset"],
		"rows":[["2026-06-16","heavy rain",-2,8,7,12.3,90,35,62,"06:00","20:30"],["2026-06-17",null,null,null,null,null,null,null,null,"06:00","20:30"]]}`)
	expectRefusal(t, w.Try("get_weather_outlook", `{"days":17}`), "invalid_argument", "16")

	ride := `{"planned":` + plainSession("ride", "A") + `}`
	saved := w.Ready().Call("update_weekly_plan", `{"plan":{"days":{"2026-06-16":`+ride+`,"2026-06-17":`+ride+
		`,"2026-06-18":{"planned":`+plainSession("indoor_cycling", "B")+`},"2026-06-19":`+ride+`}}}`)
	if strings.Count(saved.Text, "wind_over_ride_limit") != 1 || !strings.Contains(saved.Text, "2026-06-16: an outdoor ride in gusts of 62 km/h") {
		t.Error(saved.Text)
	}

	fetchesAfter := func(wait time.Duration, arguments string, want int) toolstest.Result {
		t.Helper()
		w.Advance(wait)
		result := w.Try("get_weather_outlook", arguments)
		if got := len(w.WeatherFaults.Requests()); got != want {
			t.Errorf("%d fetches, want %d", got, want)
		}
		return result
	}
	if r := fetchesAfter(59*time.Minute, `{"days":16}`, 1); len(toolstest.Rows(r.Object["days"])) != 16 || !strings.Contains(r.Text, "wind_over_ride_limit") {
		t.Error(r.Text)
	}
	fetchesAfter(time.Minute, `{}`, 2)
	fetchesAfter(time.Minute, `{"force_refresh":true}`, 3)
	fetchesAfter(0, `{"force_refresh":true}`, 3)
	w.WeatherFaults.Script(func(int, *http.Request) simulator.Fault { return simulator.HTML(200) })
	if r := fetchesAfter(time.Hour, `{}`, 4); r.Object["stale"] == nil || r.Object["fetched_at"] != "2026-06-16T01:01:00+14:00" {
		t.Error(r.Text)
	}
	expectRefusal(t, fetchesAfter(24*time.Hour, `{}`, 5), "unavailable", "cannot read")
}

func TestAnAdminTurnsWeatherAndResearchOff(t *testing.T) {
	w := coachtest.NewWorld(t, coachtest.Options{})
	w.Call("set_location", `{"latitude":1,"longitude":1}`)
	if err := w.Coach.SetOutside(t.Context(), w.User, coach.Outside{}); !fitness.Is(err, fitness.Forbidden) {
		t.Errorf("a user: %v", err)
	}
	admin := accounttest.Admin(t, w.Accounts, "admin@example.com")
	w.Must(w.Coach.SetOutside(t.Context(), admin, coach.Outside{}))
	for tool, arguments := range map[string]string{
		"get_weather_outlook": `{}`, "set_location": `{"place":"Portland"}`, "research_sport": `{"sport_name":"padel"}`,
		"races": `{"action":"research","name":"Spring 10k","url":"https://example.com/"}`,
	} {
		expectRefusal(t, w.Try(tool, arguments), "forbidden", "The admin has turned")
	}
	for tool, arguments := range map[string]string{"research_injury": `{"injury_type":"shin splints"}`, "research_exercise": `{"exercise_name":"Zercher squat"}`} {
		if r := w.Call(tool, arguments); !strings.Contains(r.Text, `"no_page":"The admin has turned`) {
			t.Error(r.Text)
		}
	}
	if len(w.Weather.Asked())+len(w.Web.Dialed()) > 0 {
		t.Error("something left the server")
	}
	w.Must(w.Coach.SetOutside(t.Context(), admin, coach.Outside{Weather: true}))
	if outside, err := w.Coach.Outside(t.Context()); outside != (coach.Outside{Weather: true}) || err != nil {
		t.Error(outside, err)
	}
	w.Call("get_weather_outlook", `{}`)
}
