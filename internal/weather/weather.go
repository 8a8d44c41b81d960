// Package weather is the client of Open-Meteo's forecast and its search for
// places. No point leaves the server before it is rounded.
package weather

import (
	"context"
	"encoding/json"
	"io"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/musette/musette/internal/fitness"
)

const (
	// MaxDays is how far the forecast reaches, today included.
	MaxDays = 16
	// Credit is what the data's licence asks to be shown with it.
	Credit = "Weather data by Open-Meteo.com (CC BY 4.0)"

	timeout  = 5 * time.Second
	maxBytes = 1 << 20
)

// Config says where Open-Meteo's two services are.
type Config struct{ ForecastURL, GeocodingURL string }

// Live is the real Open-Meteo, which is free for use that is not commercial.
func Live() Config {
	return Config{ForecastURL: "https://api.open-meteo.com", GeocodingURL: "https://geocoding-api.open-meteo.com"}
}

// Client is safe for concurrent use. Its errors never hold an address, which has the point in it.
type Client struct {
	config Config
	http   *http.Client
}

// New returns a Client.
func New(config Config) *Client {
	return &Client{config, &http.Client{Timeout: timeout, CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}}
}

// Point is a place on the earth, in degrees.
type Point struct {
	Lat float64 `json:"lat_deg"`
	Lon float64 `json:"lon_deg"`
}

// Rounded is the point to a tenth of a degree, or about 11 km: a town, not a home.
func (p Point) Rounded() Point { return Point{fitness.Round(p.Lat, 1), fitness.Round(p.Lon, 1)} }

// Valid reports whether the point is on the earth.
func (p Point) Valid() bool { return p.Lat >= -90 && p.Lat <= 90 && p.Lon >= -180 && p.Lon <= 180 }

func (c *Client) get(ctx context.Context, address string, query url.Values, into any) error {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address+"?"+query.Encode(), nil)
	if err != nil {
		return unreadable()
	}
	request.Header.Set("User-Agent", "Musette")
	response, err := c.http.Do(request)
	if err != nil {
		return fitness.Errorf(fitness.Unavailable, "Open-Meteo did not answer. Try again later.")
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return fitness.Errorf(fitness.Unavailable, "Open-Meteo answered with status %d. Try again later.", response.StatusCode)
	}
	if json.NewDecoder(io.LimitReader(response.Body, maxBytes)).Decode(into) != nil {
		return unreadable()
	}
	return nil
}

func unreadable() error {
	return fitness.Errorf(fitness.Unavailable, "Open-Meteo sent a reply that Musette cannot read. Try again later.")
}

// Place is a town, with its region and country in its name.
type Place struct {
	Name  string
	Point Point
}

// Find lists the places that a name such as "Portland, Maine" may mean, the
// likeliest first and rounded. Only the first two parts of the name are sent.
func (c *Client) Find(ctx context.Context, name string) (places []Place, err error) {
	parts := strings.Split(name, ",")
	var reply struct {
		// Results is left out when there are none.
		Results []struct {
			Name, Admin1, Country string
			Latitude, Longitude   *float64
		}
	}
	query := url.Values{"name": {strings.Join(parts[:min(len(parts), 2)], ",")}, "count": {"5"}, "language": {"en"}}
	if err := c.get(ctx, c.config.GeocodingURL+"/v1/search", query, &reply); err != nil {
		return nil, err
	}
	for _, r := range reply.Results {
		if r.Latitude == nil || r.Longitude == nil || !(Point{*r.Latitude, *r.Longitude}).Valid() {
			continue
		}
		for _, part := range []string{r.Admin1, r.Country} {
			if part != "" && part != r.Name {
				r.Name += ", " + part
			}
		}
		places = append(places, Place{fitness.CleanLine(r.Name, 100), Point{*r.Latitude, *r.Longitude}.Rounded()})
	}
	return places, nil
}

// Day is the forecast of one day. What the model does not give is nil or empty.
type Day struct {
	Date fitness.Date `json:"date"`
	Sky  string       `json:"sky,omitempty"`

	MinC       *float64 `json:"min_c,omitempty"`
	MaxC       *float64 `json:"max_c,omitempty"`
	FeelsMaxC  *float64 `json:"feels_max_c,omitempty"`
	RainMm     *float64 `json:"precipitation_mm,omitempty"`
	RainPct    *float64 `json:"precipitation_pct,omitempty"`
	WindKmh    *float64 `json:"wind_kmh,omitempty"`
	DayGustKmh *float64 `json:"daylight_gust_kmh,omitempty"`
	// Sunrise and Sunset are to the quarter of an hour, since the minute would tell the place.
	Sunrise string `json:"sunrise,omitempty"`
	Sunset  string `json:"sunset,omitempty"`
}

type forecast struct {
	Daily struct {
		Time            []fitness.Date
		Sunrise, Sunset []string
		Code            []*float64 `json:"weather_code"`
		Min             []*float64 `json:"temperature_2m_min"`
		Max             []*float64 `json:"temperature_2m_max"`
		Feels           []*float64 `json:"apparent_temperature_max"`
		Rain            []*float64 `json:"precipitation_sum"`
		Chance          []*float64 `json:"precipitation_probability_max"`
		Wind            []*float64 `json:"wind_speed_10m_max"`
	}
	Hourly struct {
		Time  []string
		Gusts []*float64 `json:"wind_gusts_10m"`
		IsDay []float64  `json:"is_day"`
	}
}

// Forecast returns MaxDays from today, as days of a zone.
func (c *Client) Forecast(ctx context.Context, at Point, zone *time.Location) ([]Day, error) {
	at = at.Rounded()
	var f forecast
	err := c.get(ctx, c.config.ForecastURL+"/v1/forecast", url.Values{
		"latitude": {strconv.FormatFloat(at.Lat, 'f', 1, 64)}, "longitude": {strconv.FormatFloat(at.Lon, 'f', 1, 64)},
		"timezone": {zone.String()}, "forecast_days": {strconv.Itoa(MaxDays)}, "hourly": {"wind_gusts_10m,is_day"},
		"daily": {"weather_code,temperature_2m_min,temperature_2m_max,apparent_temperature_max,precipitation_sum," +
			"precipitation_probability_max,wind_speed_10m_max,sunrise,sunset"},
	}, &f)
	if err != nil {
		return nil, err
	}
	if len(f.Daily.Time) == 0 {
		return nil, unreadable()
	}
	gusts := map[string]*float64{}
	for i, hour := range f.Hourly.Time {
		day, _, _ := strings.Cut(hour, "T")
		if gust := nth(f.Hourly.Gusts, i); gust != nil && nth(f.Hourly.IsDay, i) == 1 && (gusts[day] == nil || *gust > *gusts[day]) {
			gusts[day] = gust
		}
	}
	var days []Day
	for i, date := range f.Daily.Time[:min(len(f.Daily.Time), MaxDays)] {
		d := f.Daily
		day := Day{
			Date: date, Sky: skyOf(nth(d.Code, i)), MinC: nth(d.Min, i), MaxC: nth(d.Max, i), FeelsMaxC: nth(d.Feels, i),
			RainMm: nth(d.Rain, i), RainPct: nth(d.Chance, i), WindKmh: nth(d.Wind, i), DayGustKmh: gusts[date.String()],
		}
		// In a polar day or night, both are given as midnight.
		if rise, set := quarter(nth(d.Sunrise, i)), quarter(nth(d.Sunset, i)); rise != set {
			day.Sunrise, day.Sunset = rise, set
		}
		days = append(days, day)
	}
	return days, nil
}

func nth[T any](column []T, i int) (value T) {
	if i < len(column) {
		return column[i]
	}
	return value
}

func quarter(clock string) string {
	at, err := time.Parse("2006-01-02T15:04", clock)
	if err != nil {
		return ""
	}
	return at.Round(15 * time.Minute).Format("15:04")
}

// skyOf words a WMO weather code.
func skyOf(code *float64) string {
	if code == nil {
		return ""
	}
	for _, row := range []struct {
		upTo float64
		sky  string
	}{
		{1, "clear"}, {2, "partly cloudy"}, {3, "overcast"}, {48, "fog"}, {55, "drizzle"}, {57, "freezing drizzle"}, {63, "rain"}, {65, "heavy rain"},
		{67, "freezing rain"}, {77, "snow"}, {82, "showers"}, {86, "snow showers"}, {99, "thunderstorm"},
	} {
		if *code <= row.upTo {
			return row.sky
		}
	}
	return ""
}
