package coach

import (
	"context"
	"fmt"

	"github.com/musette/musette/internal/workout/shape"
)

// Safety is the athlete's limits on plans. An agent can tighten them, and can only ask to loosen them.
type Safety struct {
	// BlockOverload and BlockPoorSleep turn those two warnings into refusals.
	BlockOverload  bool `json:"block_overload"`
	BlockPoorSleep bool `json:"block_poor_sleep"`
	// DangerACWR is the acute to chronic ratio above which a plan is an overload.
	DangerACWR        float64 `json:"danger_acwr" range:"1.1,2"`
	MaxHardDays       int     `json:"max_consecutive_hard_days" range:"1,7"`
	EasyDaysAfterRace int     `json:"easy_days_after_race" range:"0,21"`
	// MaxIncreasePct bounds a program's growth a week, and SpikePct a session against the longest of late.
	MaxIncreasePct int `json:"max_weekly_increase_pct" range:"5,50"`
	SpikePct       int `json:"session_spike_pct" range:"105,200"`
	MaxGustKmh     int `json:"max_ride_gust_kmh" range:"20,100"`
}

const safety One[Safety] = "safety"

// Safety gives the settings in force.
func (tx *Tx) Safety() Safety { return safety.Or(tx, defaultSafety()) }

func defaultSafety() Safety {
	return Safety{DangerACWR: 1.5, MaxHardDays: 1, EasyDaysAfterRace: 1, MaxIncreasePct: 25, SpikePct: 130, MaxGustKmh: 50}
}

func (now Safety) blocks() bool { return now.BlockOverload || now.BlockPoorSleep }

// towards takes from wanted all that is as strict as now, and words the rest.
func (now Safety) towards(wanted Safety) (strictest Safety, loosened []string) {
	note := func(looser bool, format string, args ...any) {
		if looser {
			loosened = append(loosened, fmt.Sprintf(format, args...))
		}
	}
	note(now.BlockOverload && !wanted.BlockOverload, "A plan that overloads you will be saved with a warning, and no longer refused.")
	note(now.BlockPoorSleep && !wanted.BlockPoorSleep, "A hard session after poor sleep will be saved with a warning, and no longer refused.")
	note(wanted.DangerACWR > now.DangerACWR, "A week counts as an overload above %g times your usual load, instead of %g.", wanted.DangerACWR, now.DangerACWR)
	note(wanted.MaxHardDays > now.MaxHardDays, "%d hard days in a row pass without a warning, instead of %d.", wanted.MaxHardDays, now.MaxHardDays)
	note(wanted.EasyDaysAfterRace < now.EasyDaysAfterRace, "%d days after a race are kept easy, instead of %d.", wanted.EasyDaysAfterRace, now.EasyDaysAfterRace)
	note(wanted.MaxIncreasePct > now.MaxIncreasePct, "A program may grow by %d%% a week without a warning, instead of %d%%.", wanted.MaxIncreasePct, now.MaxIncreasePct)
	note(wanted.SpikePct > now.SpikePct, "A session may be %d%% of your longest recent one without a warning, instead of %d%%.", wanted.SpikePct, now.SpikePct)
	note(wanted.MaxGustKmh > now.MaxGustKmh, "An outdoor ride passes without a warning in gusts up to %d km/h, instead of %d.", wanted.MaxGustKmh, now.MaxGustKmh)
	return Safety{
		BlockOverload: now.BlockOverload || wanted.BlockOverload, BlockPoorSleep: now.BlockPoorSleep || wanted.BlockPoorSleep,
		DangerACWR: min(now.DangerACWR, wanted.DangerACWR), MaxHardDays: min(now.MaxHardDays, wanted.MaxHardDays),
		EasyDaysAfterRace: max(now.EasyDaysAfterRace, wanted.EasyDaysAfterRace), MaxIncreasePct: min(now.MaxIncreasePct, wanted.MaxIncreasePct),
		SpikePct: min(now.SpikePct, wanted.SpikePct), MaxGustKmh: min(now.MaxGustKmh, wanted.MaxGustKmh),
	}, loosened
}

func (tx *Tx) setSafety(wanted Safety) (out Outcome, err error) {
	now := tx.Safety()
	strictest, loosened := now.towards(wanted)
	if strictest != now {
		safety.Put(tx, strictest)
	}
	if len(loosened) > 0 {
		out.Approval, err = tx.ask(Change{Safety: &wanted}, Plea{}, "Loosen your safety settings", loosened)
	}
	return out, err
}

// Safety gives the settings in force.
func (s *Service) Safety(ctx context.Context, who Actor) (Safety, error) {
	return view(ctx, s, who, func(tx *Tx) (Safety, error) { return tx.Safety(), nil })
}

// SetSafety saves the settings; an agent's loosening waits for approval. Errors name the JSON keys.
func (s *Service) SetSafety(ctx context.Context, who Actor, wanted Safety) (Outcome, error) {
	wanted, err := shape.Check(wanted, "")
	if err != nil {
		return Outcome{}, err
	}
	return update(ctx, s, who, func(tx *Tx) (Outcome, error) { return tx.setSafety(wanted) })
}
