package coach

import (
	"context"
	"fmt"
	"strings"

	"github.com/musette/musette/internal/fitness"
	"github.com/musette/musette/internal/workout/shape"
)

// Race is an event. Any number of races may share a priority, and editions may share a name.
type Race struct {
	// ID is empty for a race to add.
	ID       string       `json:"id,omitempty"`
	Name     string       `json:"name" max:"80"`
	Day      fitness.Date `json:"date"`
	Priority string       `json:"priority" enum:"A,B,C,D"`
	// Type may name a race template, such as running_marathon.
	Type         string  `json:"type,omitempty" max:"40"`
	DistanceKm   float64 `json:"distance_km,omitempty" range:"0.05,10000"`
	DurationDays int     `json:"duration_days,omitempty" range:"1,30"`
	TargetTime   string  `json:"target_time,omitempty" max:"40"`
	URL          string  `json:"url,omitempty" max:"500"`
	Notes        string  `json:"notes,omitempty" max:"1000"`
}

// Races are listed by their date.
const Races Table[Race] = "race"

// Key makes it a Record.
func (r Race) Key() (string, fitness.Date) { return r.ID, r.Day }

// LastDay is the day on which it ends.
func (r Race) LastDay() fitness.Date { return r.Day + fitness.Date(max(r.DurationDays, 1)-1) }

// Races lists all races, by date.
func (s *Service) Races(ctx context.Context, who Actor) ([]Race, error) {
	return view(ctx, s, who, func(tx *Tx) ([]Race, error) { return Races.All(tx), nil })
}

// FindRace takes an id or a whole name. day, if not nil, tells editions apart.
func (tx *Tx) FindRace(key string, day *fitness.Date) (Race, error) {
	key = fitness.CleanLine(key, fitness.MaxName)
	found := keep(Races.All(tx), func(r Race) bool {
		return (r.ID == key || strings.EqualFold(r.Name, key)) && (day == nil || r.Day == *day)
	})
	switch len(found) {
	case 0:
		return Race{}, fitness.Errorf(fitness.NotFound, "There is no race called %q. Give its whole name as the list of races has it.", key)
	case 1:
		return found[0], nil
	}
	var editions []string
	for _, r := range found {
		editions = append(editions, fmt.Sprintf("%s (%s)", r.ID, r.Day))
	}
	return Race{}, fitness.Errorf(fitness.Invalid, "Several races have that name. Give an id in its place: %s.", strings.Join(editions, ", "))
}

// SaveRace adds a race, or replaces the one with its ID. Errors name its JSON keys.
func (s *Service) SaveRace(ctx context.Context, who Actor, race Race) (Race, error) {
	return update(ctx, s, who, func(tx *Tx) (Race, error) { return tx.SaveRace(race) })
}

// SaveRace is the Service's, in a transaction.
func (tx *Tx) SaveRace(race Race) (Race, error) {
	race, err := shape.Check(race, "")
	if err != nil {
		return race, err
	}
	twin, err := tx.FindRace(race.Name, &race.Day)
	switch _, known := Races.Get(tx, race.ID); {
	case race.ID != "" && !known:
		return race, fitness.Errorf(fitness.NotFound, "There is no such race.")
	case err == nil && twin.ID != race.ID:
		return race, &fitness.Error{Code: fitness.Conflict, Field: "name", Message: "That race is already there on that date. Change it instead."}
	case race.Day < tx.Today-3650 || race.Day > tx.Today+1825:
		return race, fitness.FieldErrorf("date", "A race lies within the last ten years or the next five. Today is %s.", tx.Today)
	case race.URL != "" && !strings.HasPrefix(race.URL, "https://") && !strings.HasPrefix(race.URL, "http://"):
		return race, fitness.FieldErrorf("url", "The address must start with https://.")
	case !known:
		race.ID = tx.NewID("r")
	}
	Races.Put(tx, race)
	return race, nil
}

// RemoveRace removes the one race that has an id or a whole name, and returns it.
func (s *Service) RemoveRace(ctx context.Context, who Actor, key string) (Race, error) {
	return update(ctx, s, who, func(tx *Tx) (Race, error) {
		race, err := tx.FindRace(key, nil)
		if err == nil {
			Races.Delete(tx, race.ID)
		}
		return race, err
	})
}
