package coach

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/musette/musette/internal/exercise"
	"github.com/musette/musette/internal/fitness"
	"github.com/musette/musette/internal/format/fitworkout"
	"github.com/musette/musette/internal/workout"
)

// forbids reports whether an active injury rules out a session that was planned
// for a day. An approval counts only while the plan still has that very session.
func (tx *Tx) forbids(active []Injury, day fitness.Date, session workout.Session) bool {
	found := tx.conflicts(active, day, session)
	if len(found) == 0 {
		return false
	}
	stored, _ := planDays.Get(tx, day.String())
	judged := Fingerprint(tx.categorised(session))
	planned := slices.ContainsFunc(stored.Sessions, func(s workout.Session) bool { return Fingerprint(tx.categorised(s)) == judged })
	return !planned || len(stored.unwaived(found)) > 0
}

// outfitter adds to a workout what a device needs and the session left out.
type outfitter struct {
	library exercise.Library
	poolM   float64
}

func (tx *Tx) outfitter() outfitter {
	profile, _ := Profiles.Get(tx)
	return outfitter{tx.Exercises(), profile.Swimming.PoolLengthM}
}

// workouts gives one for each sport that has steps: none for rest or the athlete's own choice.
func (o outfitter) workouts(whole workout.Workout) (all []workout.Workout) {
	parts := []workout.Workout{whole}
	if len(whole.Legs) > 0 {
		parts = keep(whole.Legs, func(leg workout.Workout) bool { return leg.Sport != fitness.Transition })
	}
	for i, w := range parts {
		if len(whole.Legs) > 0 {
			w.Name = fmt.Sprintf("%s %d/%d: %s", fitness.CleanLine(whole.Name, 30), i+1, len(parts), w.Name)
			w.Description = strings.TrimSpace(w.Description + "\n" + whole.Description)
		}
		if w.Sport == fitness.Swimming && w.SubSport != "open_water" {
			w.PoolLengthM = cmp.Or(w.PoolLengthM, o.poolM)
		}
		if w.Steps = o.steps(w.Steps); len(w.Steps) > 0 {
			all = append(all, w)
		}
	}
	return all
}

// steps gives each exercise its category, and a timed one a step for each side, since a watch times only one.
func (o outfitter) steps(nodes []workout.Node) (all []workout.Node) {
	for _, node := range nodes {
		node.Steps = o.steps(node.Steps)
		if node.Exercise == nil {
			all = append(all, node)
			continue
		}
		m, sides := *node.Exercise, []string{""}
		if m.Category == "" {
			m.Category = o.library.CategoryOf(m.Name)
		}
		if m.EachSide && node.End == workout.EndTime {
			m.EachSide, sides = false, []string{"Left side. ", "Right side. "}
		}
		notes := node.Notes
		for _, side := range sides {
			node.Exercise, node.Notes = &m, strings.TrimSpace(side+notes)
			all = append(all, node)
		}
	}
	return all
}

// WorkoutFile is a planned session, or a leg of one, as a FIT file.
type WorkoutFile struct {
	Day fitness.Date
	// Index is the session's place in its day, from 0.
	Index int
	Title string
	// Name is safe in a path and in a header.
	Name, ContentType string
	Content           []byte
}

// WorkoutFiles gives the files of a range from today on. Only what is Sendable has one.
func (s *Service) WorkoutFiles(ctx context.Context, who Actor, from, to fitness.Date) (files []WorkoutFile, err error) {
	sessions, err := s.Sendable(ctx, who, max(from, s.Today(who)), to)
	if err != nil {
		return nil, err
	}
	o, err := view(ctx, s, who, func(tx *Tx) (outfitter, error) { return tx.outfitter(), nil })
	if err != nil {
		return nil, err
	}
	for _, session := range sessions {
		for leg, w := range o.workouts(session.Workout) {
			content, err := fitworkout.Encode(w, session.Day.Time().Add(time.Duration(60*session.Index+leg)*time.Second))
			if err != nil {
				return nil, err
			}
			name := fmt.Sprintf("%s_%d%c_%s.fit", session.Day, session.Index+1, 'a'+leg, w.Sport)
			files = append(files, WorkoutFile{session.Day, session.Index, w.Name, name, fitworkout.ContentType, content})
		}
	}
	return files, nil
}

// WorkoutFile gives one of WorkoutFiles by its Name, or NotFound.
func (s *Service) WorkoutFile(ctx context.Context, who Actor, name string) (WorkoutFile, error) {
	date, _, _ := strings.Cut(name, "_")
	if day, err := fitness.ParseDate(date); err == nil {
		files, err := s.WorkoutFiles(ctx, who, day, day)
		if err != nil {
			return WorkoutFile{}, err
		}
		if i := slices.IndexFunc(files, func(f WorkoutFile) bool { return f.Name == name }); i >= 0 {
			return files[i], nil
		}
	}
	return WorkoutFile{}, fitness.Errorf(fitness.NotFound, "There is no such workout: it has passed, the plan has changed, or a safety rule holds it back.")
}
