package coach

import (
	"cmp"
	"context"
	"time"

	"github.com/musette/musette/internal/coach"
	"github.com/musette/musette/internal/fitness"
	"github.com/musette/musette/internal/tools"
	"github.com/musette/musette/internal/weather"
)

func (t toolset) weatherTools() []tools.Tool {
	return []tools.Tool{
		tools.Declare(tools.Spec{
			Name: "get_weather_outlook", Title: "Weather outlook", OpenWorld: true,
			Description: "The daily forecast where the athlete trains, and the planned rides that are in too much wind. Use it before placing outdoor sessions.",
		}, t.weatherOutlook),
		tools.Declare(tools.Spec{
			Name: "set_location", Title: "Set the location", Write: true, Idempotent: true, OpenWorld: true,
			Description: "Sets where the athlete trains, for the weather: a town, or a latitude and a longitude. It is kept to about 11 km.",
		}, t.setLocation),
	}
}

type outlookInput struct {
	Days         int  `json:"days,omitempty" min:"1" jsonschema:"From today; 7 by default, at most 16."`
	ForceRefresh bool `json:"force_refresh,omitempty" jsonschema:"Fetch anew, though the forecast is under an hour old."`
}

type outlookResult struct {
	Location  *coach.Location `json:"location,omitempty"`
	Days      tools.Table     `json:"days"`
	Warnings  []coach.Finding `json:"warnings,omitempty"`
	FetchedAt time.Time       `json:"fetched_at"`
	// Stale says why the forecast could not be fetched anew.
	Stale  string `json:"stale,omitempty"`
	Source string `json:"source"`
}

func (t toolset) weatherOutlook(ctx context.Context, call tools.Call, in outlookInput) (outlookResult, error) {
	if in.Days > weather.MaxDays {
		return outlookResult{}, fitness.FieldErrorf("days", "days must be at most %d.", weather.MaxDays)
	}
	o, err := t.coach.Weather(ctx, actor(call), cmp.Or(in.Days, 7), in.ForceRefresh)
	return outlookResult{o.Location, forecastTable(o.Days), o.Warnings, o.FetchedAt, o.Failure, weather.Credit}, err
}

func forecastTable(days []weather.Day) tools.Table {
	return tools.NewTable(days, []tools.Column[weather.Day]{
		{Name: "date", Cell: func(d weather.Day) tools.Cell { return d.Date }},
		{Name: "sky", Cell: func(d weather.Day) tools.Cell { return tools.Text(d.Sky) }},
		{Name: "min_c", Cell: func(d weather.Day) tools.Cell { return tools.Number(d.MinC, 0) }},
		{Name: "max_c", Cell: func(d weather.Day) tools.Cell { return tools.Number(d.MaxC, 0) }},
		{Name: "feels_max_c", Cell: func(d weather.Day) tools.Cell { return tools.Number(d.FeelsMaxC, 0) }},
		{Name: "precipitation_mm", Cell: func(d weather.Day) tools.Cell { return tools.Number(d.RainMm, 1) }},
		{Name: "precipitation_pct", Cell: func(d weather.Day) tools.Cell { return tools.Number(d.RainPct, 0) }},
		{Name: "wind_kmh", Cell: func(d weather.Day) tools.Cell { return tools.Number(d.WindKmh, 0) }},
		{Name: "daylight_gust_kmh", Cell: func(d weather.Day) tools.Cell { return tools.Number(d.DayGustKmh, 0) }},
		{Name: "sunrise", Cell: func(d weather.Day) tools.Cell { return tools.Text(d.Sunrise) }},
		{Name: "sunset", Cell: func(d weather.Day) tools.Cell { return tools.Text(d.Sunset) }},
	}...)
}

type locationInput struct {
	Place     string   `json:"place,omitempty" jsonschema:"A town, such as: Portland, Maine. Never a street address."`
	Latitude  *float64 `json:"latitude,omitempty"`
	Longitude *float64 `json:"longitude,omitempty"`
	Label     string   `json:"label,omitempty" jsonschema:"What to call it."`
}

type locationResult struct {
	Status string `json:"status"`
	// Matched and OtherMatches follow from the argument, so any grant may see them.
	Matched      string          `json:"matched,omitempty"`
	OtherMatches []string        `json:"other_matches,omitempty"`
	Location     *coach.Location `json:"location,omitempty"`
}

func (t toolset) setLocation(ctx context.Context, call tools.Call, in locationInput) (r locationResult, err error) {
	wanted := coach.NewLocation{Place: in.Place, Label: in.Label}
	if (in.Latitude == nil) != (in.Longitude == nil) {
		return r, fitness.FieldErrorf("latitude", "Give both latitude and longitude, or a place.")
	} else if in.Latitude != nil {
		wanted.Point = &weather.Point{Lat: *in.Latitude, Lon: *in.Longitude}
	}
	matches, err := t.coach.SetLocation(ctx, actor(call), wanted)
	if err != nil {
		return r, err
	}
	if r.Status = "saved"; len(matches) > 0 {
		r.Matched, r.OtherMatches = matches[0], matches[1:]
	}
	r.Location, err = t.coach.Location(ctx, actor(call))
	return r, err
}
