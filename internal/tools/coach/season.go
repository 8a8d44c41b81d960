package coach

import (
	"cmp"
	"context"
	"slices"

	"github.com/musette/musette/internal/coach"
	"github.com/musette/musette/internal/fitness"
	"github.com/musette/musette/internal/tools"
)

func (t toolset) seasonTools() []tools.Tool {
	return []tools.Tool{
		tools.Declare(tools.Spec{
			Name: "update_phase", Title: "Change the phase", Write: true,
			Description: "Start a phase of the season today, or amend the current one, and log it as a decision.",
		}, t.updatePhase),
		tools.Declare(tools.Spec{
			Name: "training_program", Title: "Get or set the program", Write: true, Idempotent: true,
			Description: "Get or set the outline of up to 52 weeks, in one sport or several. Each sport is anchored on the longest session in the snapshot's capacity.",
		}, t.trainingProgram),
		tools.Declare(tools.Spec{
			Name: "races", Title: "List, add, change or research races", Write: true, OpenWorld: true,
			Description: "List the athlete's races, add or update one, or read its web page. Any number may share a priority.",
		}, t.manageRaces),
		tools.Declare(tools.Spec{
			Name: "remove_race", Title: "Remove a race", Write: true, Destructive: true, Idempotent: true,
			Description: "Remove one race, by its whole name or its id.",
		}, t.removeRace),
	}
}

type newPhaseInput struct {
	NewPhase coach.Phase   `json:"new_phase" enum:"base,build,peak,taper,recovery,maintenance"`
	Notes    string        `json:"notes,omitempty" jsonschema:"Its focus, and why now."`
	EndDate  *fitness.Date `json:"end_date,omitempty" jsonschema:"Default the phase's usual length."`
	Hours    float64       `json:"weekly_volume_target_hrs,omitempty"`
}

func (t toolset) updatePhase(ctx context.Context, call tools.Call, in newPhaseInput) (coach.Block, error) {
	return t.coach.SetPhase(ctx, actor(call), coach.PhaseChange{Phase: in.NewPhase, Notes: in.Notes, End: in.EndDate, Hours: in.Hours})
}

type programInput struct {
	Action  string `json:"action,omitempty" enum:"get,set" jsonschema:"Default get."`
	Program object `json:"program,omitempty" jsonschema:"{name, start_date, sport, weeks: [{focus, long_session_mins, volume_target_hrs}], capacity_anchor: {sport, demonstrated_longest_session_mins, source, rationale_if_below}, goal_event, review_checkpoints, rationale}. For several sports each week has sports: {running: {long_session_mins, volume_target_hrs}, ...} and capacity_anchor is a list."`
	overrideInput
}

type programReply struct {
	*outcome
	// Program is the one in force, and null without any. A set gives it without its weeks.
	Program     *coach.Program `json:"program"`
	End         *fitness.Date  `json:"end_date,omitempty"`
	CurrentWeek int            `json:"current_week,omitempty"`
	// Earlier names the last ten before it.
	Earlier []string `json:"earlier_programs,omitempty"`
}

func (t toolset) trainingProgram(ctx context.Context, call tools.Call, in programInput) (r programReply, err error) {
	if (in.Action == "set") != (in.Program != nil) {
		return r, fitness.FieldErrorf("program", `Give action "set" together with program, or neither.`)
	}
	if in.Action == "set" {
		out, err := t.coach.SaveProgram(ctx, actor(call), in.Program.json(), in.override())
		if err != nil {
			return r, err
		}
		r.outcome = new(outcomeOf(call, out))
	}
	err = t.coach.View(ctx, actor(call), func(tx *coach.Tx) error {
		for _, p := range slices.Backward(tx.Programs()) {
			if r.Program == nil {
				r.Program, r.End = &p, new(p.End())
			} else if len(r.Earlier) < 10 {
				r.Earlier = append(r.Earlier, p.Name+", from "+p.Start.String())
			}
		}
		if r.Program != nil && r.Program.WeekOn(tx.Today) != nil {
			r.CurrentWeek = r.Program.WeekOn(tx.Today).Week
		}
		return nil
	})
	if r.outcome != nil && r.Program != nil {
		r.Program.Weeks = nil
	}
	return r, err
}

type racesInput struct {
	Action       string        `json:"action,omitempty" enum:"list,add,update,research" jsonschema:"Default list."`
	Name         string        `json:"name,omitempty" jsonschema:"For update and research, the whole name or the id."`
	RaceDate     *fitness.Date `json:"race_date,omitempty" jsonschema:"For list, the first day to show; default 30 days ago."`
	Priority     string        `json:"priority,omitempty" enum:"A,B,C,D" jsonschema:"Default C."`
	RaceType     string        `json:"race_type,omitempty" jsonschema:"Best a race template of get_methodology."`
	DistanceKm   float64       `json:"distance_km,omitempty"`
	DurationDays int           `json:"duration_days,omitempty"`
	TargetTime   string        `json:"target_time,omitempty"`
	Notes        string        `json:"notes,omitempty"`
	URL          string        `json:"url,omitempty"`
	NewDate      *fitness.Date `json:"new_date,omitempty"`
	NewPriority  string        `json:"new_priority,omitempty" enum:"A,B,C,D"`
	NewName      string        `json:"new_name,omitempty"`
}

type listedRace struct {
	coach.Race
	// DaysUntil is 0 on the day, and negative after it.
	DaysUntil int `json:"days_until"`
	MinCTL    int `json:"min_ctl"`
	IdealCTL  int `json:"ideal_ctl"`
}

func listedRaceOf(race coach.Race, m coach.Methodology, today fitness.Date) listedRace {
	template := m.Template(race.Type)
	return listedRace{race, int(race.Day - today), template.MinCTL, template.IdealCTL}
}

type raceListReply struct {
	Races []listedRace `json:"races"`
	// NextDate is the race_date that continues the list.
	NextDate *fitness.Date `json:"next_race_date,omitempty"`
}

// manageRaces has a result of its own for each action.
func (t toolset) manageRaces(ctx context.Context, call tools.Call, in racesInput) (any, error) {
	switch in.Action {
	case "add", "update":
		return t.saveRace(ctx, call, in)
	case "research":
		race := coach.Race{Name: in.Name}
		err := t.coach.View(ctx, actor(call), func(tx *coach.Tx) error {
			stored, err := tx.FindRace(in.Name, in.RaceDate)
			if err == nil {
				race = stored
			} else if fitness.Is(err, fitness.NotFound) && in.URL != "" {
				err = nil
			}
			return err
		})
		if err != nil {
			return nil, err
		}
		return t.researchRace(ctx, call, race, cmp.Or(in.URL, race.URL))
	}
	all := []listedRace{}
	err := t.coach.View(ctx, actor(call), func(tx *coach.Tx) error {
		m := tx.Methodology()
		for _, race := range coach.Races.Between(tx, *cmp.Or(in.RaceDate, new(tx.Today-30)), fitness.LastDate) {
			all = append(all, listedRaceOf(race, m, tx.Today))
		}
		return nil
	})
	return tools.Fit(tools.DefaultBytes, min(1, len(all)), len(all), func(n int) raceListReply {
		// A page ends between two days, so that the next one moves on.
		for n > 0 && n < len(all) && all[n].Day == all[n-1].Day {
			n++
		}
		if n < len(all) {
			return raceListReply{all[:n], &all[n].Day}
		}
		return raceListReply{Races: all}
	}), err
}

func (t toolset) saveRace(ctx context.Context, call tools.Call, in racesInput) (saved listedRace, err error) {
	if in.Action == "add" && in.RaceDate == nil {
		return saved, fitness.FieldErrorf("race_date", "race_date is required to add a race.")
	}
	err = t.coach.Update(ctx, actor(call), func(tx *coach.Tx) (err error) {
		var race coach.Race
		if in.Action == "add" {
			race = coach.Race{Name: in.Name, Day: *in.RaceDate, Priority: "C"}
		} else if race, err = tx.FindRace(in.Name, in.RaceDate); err != nil {
			return err
		}
		race, err = tx.SaveRace(coach.Race{
			ID: race.ID, Name: cmp.Or(in.NewName, race.Name), Day: *cmp.Or(in.NewDate, &race.Day), Priority: cmp.Or(in.NewPriority, in.Priority, race.Priority),
			Type: cmp.Or(in.RaceType, race.Type), DistanceKm: cmp.Or(in.DistanceKm, race.DistanceKm), DurationDays: cmp.Or(in.DurationDays, race.DurationDays),
			TargetTime: cmp.Or(in.TargetTime, race.TargetTime), URL: cmp.Or(in.URL, race.URL), Notes: cmp.Or(in.Notes, race.Notes),
		})
		saved = listedRaceOf(race, tx.Methodology(), tx.Today)
		return err
	})
	return saved, err
}

type removeRaceInput struct {
	Name string `json:"name"`
}

type removedRace struct {
	Removed coach.Race `json:"removed"`
}

func (t toolset) removeRace(ctx context.Context, call tools.Call, in removeRaceInput) (removedRace, error) {
	race, err := t.coach.RemoveRace(ctx, actor(call), in.Name)
	return removedRace{race}, err
}
