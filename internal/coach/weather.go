package coach

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"github.com/musette/musette/internal/fitness"
	"github.com/musette/musette/internal/weather"
	"github.com/musette/musette/internal/workout"
)

// Location is where the athlete trains, for the weather.
type Location struct {
	Label string `json:"label,omitempty"`
	// Point is rounded before it is stored.
	Point weather.Point `json:"point"`
}

// forecast is the latest answer for a location and a zone, and the latest try.
type forecast struct {
	Point     weather.Point `json:"point"`
	Zone      string        `json:"zone"`
	Days      []weather.Day `json:"days"`
	FetchedAt time.Time     `json:"fetched_at"`
	TriedAt   time.Time     `json:"tried_at"`
	Failure   string        `json:"failure,omitempty"`
}

const (
	locations One[Location] = "location"
	forecasts One[forecast] = "forecast"

	// forecastLife is how long a forecast is not fetched again, and forecastUse how long it stands in for one that fails.
	forecastLife, forecastUse = time.Hour, 24 * time.Hour
	// forecastPause follows every try, so that neither a forced refresh nor an outage makes many.
	forecastPause = time.Minute
)

// NewLocation has a Place or a Point.
type NewLocation struct {
	Place string
	Point *weather.Point
	Label string
}

// SetLocation saves the likeliest match of a place, or a point. It returns the names of the matches, that one first.
func (s *Service) SetLocation(ctx context.Context, who Actor, in NewLocation) (matches []string, err error) {
	if outside, err := s.Outside(ctx); err != nil || !outside.Weather {
		return nil, cmp.Or(err, turnedOff("weather"))
	}
	l := Location{Label: fitness.CleanLine(in.Label, 100)}
	switch place := fitness.CleanLine(in.Place, 100); {
	case (place == "") == (in.Point == nil):
		return nil, fitness.FieldErrorf("place", "Give either a place, such as \"Portland, Maine\", or a latitude and a longitude.")
	case place == "" && !in.Point.Valid():
		return nil, fitness.FieldErrorf("latitude", "A latitude is from -90 to 90, and a longitude from -180 to 180.")
	case place == "":
		l.Point = in.Point.Rounded()
	default:
		found, err := s.config.Outward.Weather.Find(ctx, place)
		if len(found) == 0 {
			return nil, cmp.Or(err, fitness.FieldErrorf("place", "No place is called %q. Try the nearest town, alone or with its country.", place))
		}
		for _, match := range found {
			matches = append(matches, match.Name)
		}
		l.Label, l.Point = cmp.Or(l.Label, found[0].Name), found[0].Point
	}
	return matches, s.Update(ctx, who, func(tx *Tx) error {
		locations.Put(tx, l)
		return nil
	})
}

// Location is nil when there is none, and for an actor who may not see places.
func (s *Service) Location(ctx context.Context, who Actor) (*Location, error) {
	return view(ctx, s, who, func(tx *Tx) (*Location, error) { return tx.location(), nil })
}

func (tx *Tx) location() *Location {
	if l, found := locations.Get(tx); found && tx.Who.Location {
		return &l
	}
	return nil
}

// ForgetLocation erases the location and its forecast.
func (s *Service) ForgetLocation(ctx context.Context, who Actor) error {
	return s.Update(ctx, who, func(tx *Tx) error {
		locations.Delete(tx)
		forecasts.Delete(tx)
		return nil
	})
}

// Outlook is the weather from today on.
type Outlook struct {
	// Location is nil for an actor who may not see places.
	Location  *Location
	Days      []weather.Day
	FetchedAt time.Time
	// Failure says why an older forecast stands in.
	Failure string
	// Warnings are the outdoor rides of the plan that are in too much wind.
	Warnings []Finding
}

// heldForecast gives the stored forecast of the present location, which may be empty.
func (tx *Tx) heldForecast() (f forecast, located bool) {
	l, located := locations.Get(tx)
	if f, _ = forecasts.Get(tx); !located || f.Point != l.Point || f.Zone != tx.Who.Zone.String() {
		f = forecast{Point: l.Point, Zone: tx.Who.Zone.String()}
	}
	if tx.Now.Sub(f.FetchedAt) > forecastUse {
		f.Days = nil
	}
	return f, located
}

// Weather gives up to days of forecast, which is fetched at most once an hour
// unless refresh is set. It is Forbidden when turned off, and NotFound without a location.
func (s *Service) Weather(ctx context.Context, who Actor, days int, refresh bool) (Outlook, error) {
	if outside, err := s.Outside(ctx); err != nil || !outside.Weather {
		return Outlook{}, cmp.Or(err, turnedOff("weather"))
	}
	f, err := view(ctx, s, who, func(tx *Tx) (forecast, error) {
		f, located := tx.heldForecast()
		if !located {
			return f, fitness.Errorf(fitness.NotFound, "There is no location for the weather. Ask where the athlete trains, and call set_location.")
		}
		return f, nil
	})
	if now := s.Now(who); err == nil && now.Sub(f.TriedAt) >= forecastPause && (refresh || now.Sub(f.FetchedAt) >= forecastLife) {
		if fetched, failure := s.config.Outward.Weather.Forecast(ctx, f.Point, who.Zone); failure != nil {
			f.TriedAt, f.Failure = now, fitness.AsError(failure).Message
		} else {
			f.TriedAt, f.Failure, f.FetchedAt, f.Days = now, "", now.Truncate(time.Second), fetched
		}
		err = s.Update(ctx, who, func(tx *Tx) error {
			if l, located := locations.Get(tx); located && l.Point == f.Point {
				forecasts.Put(tx, f)
			}
			return nil
		})
	}
	if err != nil {
		return Outlook{}, err
	}
	return view(ctx, s, who, func(tx *Tx) (Outlook, error) {
		last := tx.Today + fitness.Date(days) - 1
		o := Outlook{Location: tx.location(), FetchedAt: f.FetchedAt.In(who.Zone), Failure: f.Failure, Warnings: tx.WindWarnings(tx.PlanDays(tx.Today, last))}
		if o.Days = keep(f.Days, func(d weather.Day) bool { return d.Date >= tx.Today && d.Date <= last }); len(o.Days) == 0 {
			return o, fitness.Errorf(fitness.Unavailable, "%s", strings.TrimSpace("There is no forecast. "+f.Failure))
		}
		return o, nil
	})
}

// WindWarnings finds the outdoor rides in gusts above the athlete's limit. It
// goes by the stored forecast, so that saving a plan never waits for the weather.
func (tx *Tx) WindWarnings(days []PlanDay) (found []Finding) {
	f, _ := tx.heldForecast()
	if len(f.Days) == 0 || tx.err != nil {
		return nil
	}
	var outside Outside
	if outside, tx.err = tx.service.outside(tx.ctx, tx.db); !outside.Weather {
		return nil
	}
	limit := tx.Safety().MaxGustKmh
	ridesOutside := func(s workout.Session) bool {
		return slices.ContainsFunc(s.Parts(), func(part workout.Session) bool { return part.Kind().Sport == fitness.Cycling && !part.Kind().Indoor() })
	}
	for _, d := range f.Days {
		if day := dayOf(days, d.Date); day != nil && d.DayGustKmh != nil && *d.DayGustKmh > float64(limit) && slices.ContainsFunc(day.Sessions, ridesOutside) {
			found = append(found, finding("wind_over_ride_limit", &d.Date, "%s: an outdoor ride in gusts of %.0f km/h; the limit is %d. Move it, or ride indoors.", d.Date, *d.DayGustKmh, limit))
		}
	}
	return found
}
