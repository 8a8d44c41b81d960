package coach

import (
	"context"
	"maps"
	"slices"

	"github.com/musette/musette/internal/fitness"
)

// EditProfile changes a part of the profile, and makes it if there is none. What an agent
// saves meanwhile is kept. Errors name JSON keys, such as "preferences.weekly_hours".
func (s *Service) EditProfile(ctx context.Context, who Actor, edit func(*Profile)) error {
	return s.Update(ctx, who, func(tx *Tx) error {
		profile, _ := Profiles.Get(tx)
		edit(&profile)
		return tx.saveProfile(profile)
	})
}

// InConflict lists the sessions from today on that an injury forbids.
func (s *Service) InConflict(ctx context.Context, who Actor) ([]Planned, error) {
	return view(ctx, s, who, func(tx *Tx) ([]Planned, error) {
		return keep(tx.Planned(tx.Today, fitness.LastDate), func(p Planned) bool { return len(p.Conflicts) > 0 }), nil
	})
}

// ProgramOn gives the program in force, or nil unless a day is within it.
func (s *Service) ProgramOn(ctx context.Context, who Actor, day fitness.Date) (*Program, error) {
	return view(ctx, s, who, func(tx *Tx) (*Program, error) {
		if p, found := tx.Program(); found && p.WeekOn(day) != nil {
			return &p, nil
		}
		return nil, nil
	})
}

// RaceTypes lists the types of race that have a template of their own.
func (s *Service) RaceTypes(ctx context.Context, who Actor) ([]string, error) {
	return view(ctx, s, who, func(tx *Tx) ([]string, error) {
		return without(slices.Sorted(maps.Keys(tx.Methodology().RaceTemplates)), []string{"default"}), nil
	})
}
