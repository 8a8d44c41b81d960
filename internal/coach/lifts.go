package coach

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"github.com/musette/musette/internal/fitness"
	"github.com/musette/musette/internal/provider/gymtimer"
	"github.com/musette/musette/internal/strength"
)

// Performance is the working sets of an exercise at the heaviest weight of one session.
type Performance struct {
	Activity string    `json:"activity_id"`
	Start    time.Time `json:"start"`
	WeightKg *float64  `json:"weight_kg,omitempty"`
	Sets     int       `json:"sets"`
	// MeanReps is nil if a set has no count.
	MeanReps *float64 `json:"mean_reps,omitempty"`
	// Assisted says that the weight helps, so that more of it is no progress.
	Assisted bool `json:"assisted,omitempty"`
}

// liftLog has an exercise's latest performances, the oldest first.
type liftLog struct {
	Exercise     string        `json:"exercise"`
	Performances []Performance `json:"performances"`
}

func (l liftLog) Key() (string, fitness.Date) { return strength.Key(l.Exercise), 0 }

const (
	liftLogs Table[liftLog] = "lift_log"
	// keptPerformances are those of each exercise, and latestLiftDays how far back the latest session is looked for.
	keptPerformances, latestLiftDays = 8, 30
)

// LiftStanding is a baseline, with what led to it.
type LiftStanding struct {
	LiftBaseline
	// SuggestedKg is a heavier weight that waits for ApproveProgression.
	SuggestedKg *float64      `json:"suggested_weight_kg,omitempty"`
	History     []Performance `json:"history,omitempty"`
}

// liftBaselines has one for each exercise, the newest if several names stand for it.
func (tx *Tx) liftBaselines() []LiftBaseline {
	all := LiftBaselines.All(tx)
	slices.SortStableFunc(all, func(a, b LiftBaseline) int {
		return cmp.Or(cmp.Compare(strength.Key(a.Exercise), strength.Key(b.Exercise)), cmp.Compare(b.Day, a.Day))
	})
	return slices.CompactFunc(all, func(a, b LiftBaseline) bool { return strength.Key(a.Exercise) == strength.Key(b.Exercise) })
}

// earned gives the next weight if the latest performance was good enough, whether or not it has been approved.
func (l LiftStanding) earned(rules StrengthRules) *float64 {
	if len(l.History) == 0 {
		return nil
	}
	p := l.History[len(l.History)-1]
	if p.WeightKg == nil || p.Assisted || p.MeanReps == nil || p.Sets < rules.Sets || *p.MeanReps < float64(rules.Reps) {
		return nil
	}
	return new(fitness.Round(*p.WeightKg+rules.StepKg, 2))
}

func (tx *Tx) liftStanding(b LiftBaseline, rules StrengthRules) LiftStanding {
	log, _ := liftLogs.Get(tx, strength.Key(b.Exercise))
	l := LiftStanding{LiftBaseline: b, History: log.Performances}
	if next := l.earned(rules); next != nil && b.WeightKg != nil && *b.WeightKg == *l.History[len(l.History)-1].WeightKg {
		l.SuggestedKg = next
	}
	return l
}

// LiftStandings lists the baselines: all, that of a whole name, or those that have the name in theirs.
func (tx *Tx) LiftStandings(name string) (found []LiftStanding) {
	all := tx.liftBaselines()
	matches := keep(all, func(b LiftBaseline) bool { return strength.Key(b.Exercise) == strength.Key(name) })
	if len(matches) == 0 {
		matches = keep(all, func(b LiftBaseline) bool { return strength.Resembles(b.Exercise, name) })
	}
	rules := tx.Methodology().Strength
	for _, b := range matches {
		found = append(found, tx.liftStanding(b, rules))
	}
	return found
}

// LiftStandings is the Tx's.
func (s *Service) LiftStandings(ctx context.Context, who Actor, name string) ([]LiftStanding, error) {
	return view(ctx, s, who, func(tx *Tx) ([]LiftStanding, error) { return tx.LiftStandings(name), nil })
}

// ApproveProgression makes the suggested weight the baseline. Doing so again changes nothing.
func (s *Service) ApproveProgression(ctx context.Context, who Actor, name string) (LiftStanding, error) {
	return update(ctx, s, who, func(tx *Tx) (LiftStanding, error) {
		found := tx.LiftStandings(name)
		if len(found) != 1 || strings.TrimSpace(name) == "" {
			return LiftStanding{}, fitness.Errorf(fitness.NotFound, "The name fits %d baselines. Give one as get_strength_baseline has it.", len(found))
		}
		l, rules := found[0], tx.Methodology().Strength
		if l.SuggestedKg != nil {
			// The repetitions at the new weight are not known yet.
			l.WeightKg, l.Reps, l.Day, l.SuggestedKg = l.SuggestedKg, 0, tx.Today, nil
			LiftBaselines.Put(tx, l.LiftBaseline)
		} else if next := l.earned(rules); next == nil || l.WeightKg == nil || *next != *l.WeightKg {
			return l, fitness.Errorf(fitness.Conflict, "No heavier weight is suggested for %q. That takes %d sets averaging %d repetitions at its baseline.", l.Exercise, rules.Sets, rules.Reps)
		}
		return l, nil
	})
}

// SyncedLifts is what a session says of the baselines.
type SyncedLifts struct {
	Activity string
	Day      fitness.Date
	Lifts    []LiftStanding
	// Changed is false for a session that was synced before. Unnamed counts the sets without an exercise.
	Changed bool
	Unnamed int
}

// SyncLifts takes the sets of an activity, or of the latest with any, into the
// baselines. A session older than a baseline goes only into its history.
func (s *Service) SyncLifts(ctx context.Context, who Actor, activity string) (SyncedLifts, error) {
	w, err := s.findLifting(ctx, who, activity)
	if err != nil {
		return SyncedLifts{}, err
	}
	return update(ctx, s, who, func(tx *Tx) (SyncedLifts, error) {
		out, known, rules := SyncedLifts{Activity: w.ID, Day: w.Day()}, tx.liftBaselines(), tx.Methodology().Strength
		for _, progress := range strength.ProgressOf([]strength.Workout{w}) {
			lift := progress.Entries[0].Lift
			p := performanceOf(w, lift)
			if lift.Exercise == gymtimer.UnknownExercise {
				out.Unnamed += len(lift.Sets)
				continue
			} else if p.Sets == 0 {
				continue
			}
			b := LiftBaseline{Exercise: strings.ReplaceAll(strings.ToLower(fitness.CleanLine(lift.Exercise, 80)), " ", "_")}
			if slug := fitness.Slug(b.Exercise); strength.Key(slug) == strength.Key(b.Exercise) {
				b.Exercise = slug
			}
			if i := slices.IndexFunc(known, func(k LiftBaseline) bool { return strength.Key(k.Exercise) == strength.Key(b.Exercise) }); i >= 0 {
				b = known[i]
			}
			changed, latest := tx.logPerformance(b.Exercise, p)
			if changed && latest && w.Day() >= b.Day {
				b.WeightKg, b.Sets, b.Reps, b.Day = p.WeightKg, min(p.Sets, 20), 0, w.Day()
				if p.MeanReps != nil {
					b.Reps = min(int(*p.MeanReps), 500)
				}
				LiftBaselines.Put(tx, b)
			}
			out.Changed, out.Lifts = out.Changed || changed, append(out.Lifts, tx.liftStanding(b, rules))
		}
		return out, nil
	})
}

// logPerformance adds one, or corrects that of its session. Merging may have changed the session's id or its start.
func (tx *Tx) logPerformance(exercise string, p Performance) (changed, latest bool) {
	old, _ := liftLogs.Get(tx, strength.Key(exercise))
	all := append(keep(old.Performances, func(o Performance) bool { return o.Activity != p.Activity && !o.Start.Equal(p.Start) }), p)
	slices.SortFunc(all, func(a, b Performance) int { return a.Start.Compare(b.Start) })
	all = all[max(0, len(all)-keptPerformances):]
	if changed = Fingerprint(all) != Fingerprint(old.Performances); changed {
		liftLogs.Put(tx, liftLog{exercise, all})
	}
	return changed, all[len(all)-1].Activity == p.Activity
}

func (s *Service) findLifting(ctx context.Context, who Actor, id string) (strength.Workout, error) {
	from, to := s.Today(who)-latestLiftDays, s.Today(who)
	missing := fitness.Errorf(fitness.NotFound, "No session of the last %d days has sets. Give an activity_id from list_activities.", latestLiftDays)
	if id != "" {
		activity, err := s.config.History.Workout(ctx, who.Viewer, id)
		if err != nil {
			return strength.Workout{}, err
		}
		id, from, to = activity.ID, activity.Day(), activity.Day()
		missing = fitness.Errorf(fitness.NoData, "That activity has no sets. State the weights with update_athlete, section strength_baseline.")
	}
	workouts, err := s.lifting().Workouts(ctx, who.Viewer, from, to)
	if i := slices.IndexFunc(workouts, func(w strength.Workout) bool { return len(w.Lifts) > 0 && (id == "" || w.ID == id) }); i >= 0 {
		return workouts[i], nil
	}
	return strength.Workout{}, cmp.Or(err, missing)
}

func workingSets(lift strength.Lift) []strength.Set {
	return keep(lift.Sets, func(set strength.Set) bool { return !set.Warmup() && (set.Reps == nil || *set.Reps > 0) })
}

func performanceOf(w strength.Workout, lift strength.Lift) Performance {
	p, sets := Performance{Activity: w.ID, Start: w.Start, Assisted: lift.Assisted}, workingSets(lift)
	kg := func(set strength.Set) float64 { return fitness.Round(*cmp.Or(set.WeightKg, new(0.0)), 2) }
	top, reps, counted := 0.0, 0, true
	for _, set := range sets {
		top = max(top, kg(set))
	}
	for _, set := range keep(sets, func(set strength.Set) bool { return kg(set) == top }) {
		p.Sets, reps, counted = p.Sets+1, reps+*cmp.Or(set.Reps, new(0)), counted && set.Reps != nil
	}
	if top > 0 {
		p.WeightKg = &top
	}
	if counted && p.Sets > 0 {
		p.MeanReps = new(fitness.Round(float64(reps)/float64(p.Sets), 2))
	}
	return p
}
