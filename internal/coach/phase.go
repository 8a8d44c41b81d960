package coach

import (
	"cmp"
	"context"
	"fmt"

	"github.com/musette/musette/internal/fitness"
	"github.com/musette/musette/internal/workout/shape"
)

// Phase is a part of a season.
type Phase string

// The phases.
const (
	Base          Phase = "base"
	Build         Phase = "build"
	Peak          Phase = "peak"
	Taper         Phase = "taper"
	RecoveryPhase Phase = "recovery"
	Maintenance   Phase = "maintenance"
)

// UsualWeeks is how long the phase lasts unless the athlete is told otherwise.
func (p Phase) UsualWeeks() int {
	return map[Phase]int{Base: 8, Build: 6, Peak: 3, Taper: 2, RecoveryPhase: 2, Maintenance: 8}[p]
}

// Block is a stretch of one phase.
type Block struct {
	Phase Phase        `json:"phase"`
	Start fitness.Date `json:"start_date"`
	// End is the day on which it ended, or for the current one is meant to.
	End fitness.Date `json:"end_date"`
	// Hours a week are 0 where the methodology's target holds.
	Hours float64 `json:"weekly_volume_target_hrs,omitempty"`
	Focus string  `json:"focus,omitempty"`
}

// Blocks are the season so far. The last is the current one.
const Blocks Table[Block] = "block"

// Key makes it a Record. A second change of phase on one day replaces the first.
func (b Block) Key() (string, fitness.Date) { return b.Start.String(), b.Start }

// Block gives the current one, if a phase was ever set.
func (tx *Tx) Block() (Block, bool) {
	if all := Blocks.All(tx); len(all) > 0 {
		return all[len(all)-1], true
	}
	return Block{}, false
}

// PhaseChange starts a phase today, or amends the current one.
type PhaseChange struct {
	Phase Phase         `json:"new_phase" enum:"base,build,peak,taper,recovery,maintenance"`
	Notes string        `json:"notes,omitempty" max:"500"`
	End   *fitness.Date `json:"end_date,omitempty"`
	Hours float64       `json:"weekly_volume_target_hrs,omitempty" range:"0.5,50"`
}

// SetPhase makes the change and logs it as a decision.
func (s *Service) SetPhase(ctx context.Context, who Actor, change PhaseChange) (Block, error) {
	change, err := shape.Check(change, "")
	if err != nil {
		return Block{}, err
	}
	return update(ctx, s, who, func(tx *Tx) (Block, error) { return tx.setPhase(change) })
}

func (tx *Tx) setPhase(change PhaseChange) (Block, error) {
	if err := tx.Ready(); err != nil {
		return Block{}, err
	}
	if change.End != nil && (*change.End < tx.Today || *change.End > tx.Today+366) {
		return Block{}, fitness.FieldErrorf("end_date", "end_date must be within a year from today, %s.", tx.Today)
	}
	block, found := tx.Block()
	if block.Phase != change.Phase {
		if found && block.Start < tx.Today {
			block.End = tx.Today - 1
			Blocks.Put(tx, block)
		}
		block = Block{Phase: change.Phase, Start: tx.Today, End: tx.Today + fitness.Date(7*change.Phase.UsualWeeks()) - 1}
	}
	block.End, block.Hours, block.Focus = *cmp.Or(change.End, &block.End), cmp.Or(change.Hours, block.Hours), cmp.Or(change.Notes, block.Focus)
	Blocks.Put(tx, block)
	tx.AddDecision(Decision{
		Type: DecisionPhase, Decision: fmt.Sprintf("The phase is %s from %s to %s.", block.Phase, block.Start, block.End), Rationale: change.Notes,
	}, max(int(block.End-tx.Today), 1))
	return block, nil
}
