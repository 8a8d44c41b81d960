package gymtimer

import (
	"cmp"
	"errors"
	"fmt"
	"time"

	"github.com/musette/musette/internal/fitness"
)

// UnknownExercise names one that was deleted before its name was copied.
const UnknownExercise = "Unknown Exercise"

// The largest believable figures.
const (
	maxReps    = 10_000
	maxWeight  = 5000
	maxSeconds = 7 * 24 * 60 * 60
)

// Session is a workout as the app logged it.
type Session struct {
	// Ref is its record name, and ID the app's own.
	Ref, ID             string
	TemplateName, Notes string
	// End is zero if it is not known.
	Start, End          time.Time
	DurationS, AvgHRBpm *float64
	// Difficulty is from 1, easy, to 5.
	Difficulty *int
	Exercises  []Performed
}

// Performed is one exercise of a Session.
type Performed struct {
	// Name is what it was called then. ExerciseRef may dangle.
	Name, ExerciseRef string
	Sets              []Set
}

// Set is one set of a Performed exercise.
type Set struct {
	Reps                           *int
	WeightKg, ResistanceLevel, RPE *float64
}

// ReadSession reads a document of SessionKind.
func ReadSession(content []byte) (Session, error) {
	d, err := decode[document](content)
	if err != nil || len(d.Records) == 0 {
		return Session{}, errors.Join(errors.New("a stored GymTimer session cannot be read"), err)
	}
	return d.session(func(string, ...any) {}), nil
}

func (d document) session(skip func(format string, args ...any)) Session {
	figure := func(r record, field string, most float64) *float64 {
		n := r.positive(field, most)
		if n == nil && r.Numbers[field] != 0 {
			skip("the field %s of a %s is out of range", field, r.Entity)
		}
		return n
	}
	root, family := d.Records[0], familyOf(d.Records)
	s := Session{
		Ref: root.Name, ID: root.id(), TemplateName: cmp.Or(root.line("templateName"), d.Names[root.Texts["template"]]), Notes: root.text("notes"),
		Start: root.instant("startDate"), DurationS: figure(root, "totalDuration", maxSeconds),
		AvgHRBpm: figure(root, "averageHeartRate", 254), Difficulty: whole(figure(root, "difficultyRating", 5)),
	}
	end := root.instant("endDate")
	for _, r := range family.of(performedEntity, root.Name) {
		performed := Performed{Name: cmp.Or(r.line("exerciseName"), d.Names[r.Texts["exercise"]], UnknownExercise), ExerciseRef: r.Texts["exercise"]}
		for _, set := range family.of(setEntity, r.Name) {
			performed.Sets = append(performed.Sets, Set{
				Reps: whole(figure(set, "repsCompleted", maxReps)), WeightKg: d.Unit.toKg(figure(set, "weightUsed", maxWeight)),
				ResistanceLevel: figure(set, "resistanceLevel", 1000), RPE: figure(set, "rpe", 10),
			})
		}
		s.Exercises = append(s.Exercises, performed)
		// A workout that was never ended lasted until its last exercise.
		if at := r.instant("completedAt"); root.instant("endDate").IsZero() && at.After(end) {
			end = at
		}
	}
	if end.After(s.Start) {
		s.End = end
	}
	return s
}

func (s Session) summary() fitness.Summary {
	return fitness.Summary{
		Provider: fitness.ProviderGymTimer, Format: fitness.Vendor, ExternalID: s.Ref, Device: fitness.Device{ID: fitness.ProviderGymTimer},
		Start: s.Start, Sport: fitness.Strength, Name: s.TemplateName, Notes: s.Notes,
		Totals: fitness.Totals{TimerS: s.DurationS, AvgHRBpm: s.AvgHRBpm},
	}
}

// Key is the natural key of the session's recording.
func (s Session) Key() string { return s.summary().Key() }

// Sets lists the sets as the recording has them. They have no start, which marks
// them as typed, so they win over those that a watch guessed.
func (s Session) Sets() (sets []fitness.Set) {
	for _, performed := range s.Exercises {
		for _, set := range performed.Sets {
			typed := fitness.Set{Exercise: performed.Name, Reps: set.Reps, WeightKg: set.WeightKg, RPE: set.RPE}
			if set.ResistanceLevel != nil {
				typed.Notes = fmt.Sprintf("Resistance level %v", *set.ResistanceLevel)
			}
			sets = append(sets, typed)
		}
	}
	return sets
}

func (s Session) recording() fitness.Recording {
	r := fitness.Recording{Summary: s.summary(), Detail: fitness.Detail{Sets: s.Sets()}}
	if !s.End.IsZero() {
		r.Totals.ElapsedS = new(s.End.Sub(s.Start).Seconds())
	}
	timed := r.Totals.TimerS != nil || r.Totals.ElapsedS != nil
	if r.Complete(); !timed {
		r.Totals.TimerS = nil // unknown, which is not zero
	}
	return r
}
