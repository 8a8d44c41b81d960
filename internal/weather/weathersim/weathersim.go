// Package weathersim simulates Open-Meteo's forecast and its search for places,
// for tests and for the demo. One handler serves both.
package weathersim

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/musette/musette/internal/fitness"
)

// Day is the weather of a day, everywhere. The sun is up from 06:07 to 20:23.
type Day struct {
	// Code is the WMO's.
	Code                                 int
	MinC, MaxC, RainMm, RainPct, WindKmh float64
	// DayGustKmh blows at 14:00, and NightGustKmh at 02:00.
	DayGustKmh, NightGustKmh float64
	// Unknown makes every figure null, as at the end of a model's range.
	Unknown bool
}

// Place is what the search can find.
type Place struct {
	Name, Region, Country string
	Lat, Lon              float64
}

// Sim is Open-Meteo. It is safe for concurrent use.
type Sim struct {
	now    func() time.Time
	places []Place

	mu    sync.Mutex
	days  map[fitness.Date]Day
	asked []url.Values
}

// New returns a world with these places, and mild weather that changes by the day.
func New(now func() time.Time, places ...Place) *Sim {
	return &Sim{now: now, places: places, days: map[fitness.Date]Day{}}
}

// Set fixes the weather of a day.
func (s *Sim) Set(date fitness.Date, day Day) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.days[date] = day
}

// Asked lists the queries so far.
func (s *Sim) Asked() []url.Values {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.asked)
}

func (s *Sim) day(date fitness.Date) Day {
	if day, set := s.days[date]; set {
		return day
	}
	n := float64(date % 5)
	day := Day{Code: int(date % 4), MinC: 8 + n, MaxC: 17 + n, RainPct: 5 * n, WindKmh: 10 + 2*n, DayGustKmh: 20 + 4*n, NightGustKmh: 15}
	if date%6 == 0 {
		day.Code, day.RainMm, day.RainPct = 61, 4.2, 80
	}
	return day
}

type object map[string]any

func (s *Sim) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.asked = append(s.asked, r.URL.Query())
	status, body := http.StatusNotFound, object{"error": true, "reason": "Not Found"}
	switch r.URL.Path {
	case "/v1/search":
		status, body = s.search(r.URL.Query())
	case "/v1/forecast":
		status, body = s.forecast(r.URL.Query())
	}
	w.Header().Set("Content-Type", "application/json; charset=utf-8")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(body)
}

func refuse(reason string) (int, object) {
	return http.StatusBadRequest, object{"error": true, "reason": reason}
}

func (s *Sim) search(query url.Values) (int, object) {
	name, area, _ := strings.Cut(query.Get("name"), ",")
	area = strings.TrimSpace(area)
	var results []object
	for _, p := range s.places {
		if strings.EqualFold(p.Name, name) && (area == "" || strings.EqualFold(area, p.Region) || strings.EqualFold(area, p.Country)) {
			results = append(results, object{"name": p.Name, "admin1": p.Region, "country": p.Country, "latitude": p.Lat, "longitude": p.Lon})
		}
	}
	if results == nil {
		return http.StatusOK, object{"generationtime_ms": 0.5}
	}
	return http.StatusOK, object{"results": results, "generationtime_ms": 0.5}
}

func (s *Sim) forecast(query url.Values) (int, object) {
	lat, errLat := strconv.ParseFloat(query.Get("latitude"), 64)
	lon, errLon := strconv.ParseFloat(query.Get("longitude"), 64)
	count, _ := strconv.Atoi(cmp.Or(query.Get("forecast_days"), "7"))
	zone, errZone := time.LoadLocation(query.Get("timezone"))
	switch {
	case errLat != nil || lat < -90 || lat > 90:
		return refuse("Latitude must be in range of -90 to 90°.")
	case errLon != nil || lon < -180 || lon > 180:
		return refuse("Longitude must be in range of -180 to 180°.")
	case count < 0 || count > 16:
		return refuse("Forecast days is invalid. Allowed range 0 to 16.")
	case errZone != nil:
		return refuse("Invalid timezone")
	}
	tables := map[string]map[string][]any{"daily": {}, "hourly": {}}
	for i := range count {
		date := fitness.DateOf(s.now().In(zone)) + fitness.Date(i)
		d := s.day(date)
		d.addTo(tables["daily"], object{
			"time": date.String(), "sunrise": date.String() + "T06:07", "sunset": date.String() + "T20:23", "weather_code": float64(d.Code),
			"temperature_2m_min": d.MinC, "temperature_2m_max": d.MaxC, "apparent_temperature_max": d.MaxC - 1,
			"precipitation_sum": d.RainMm, "precipitation_probability_max": d.RainPct, "wind_speed_10m_max": d.WindKmh,
		})
		for hour := range 24 {
			row := object{"time": fmt.Sprintf("%sT%02d:00", date, hour), "is_day": 0, "wind_gusts_10m": map[int]float64{2: d.NightGustKmh, 14: d.DayGustKmh}[hour]}
			if hour > 6 && hour <= 20 {
				row["is_day"] = 1
			}
			d.addTo(tables["hourly"], row)
		}
	}
	body := object{"latitude": lat, "longitude": lon, "timezone": zone.String()}
	for name, table := range tables {
		if !query.Has(name) {
			continue
		}
		asked := object{"time": table["time"]}
		for variable := range strings.SplitSeq(query.Get(name), ",") {
			if asked[variable] = table[variable]; table[variable] == nil {
				return refuse("Cannot initialize a variable from invalid String value " + variable)
			}
		}
		body[name] = asked
	}
	return http.StatusOK, body
}

func (d Day) addTo(table map[string][]any, row object) {
	for name, value := range row {
		if _, figure := value.(float64); figure && d.Unknown {
			value = nil
		}
		table[name] = append(table[name], value)
	}
}
