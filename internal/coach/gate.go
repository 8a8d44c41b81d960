package coach

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/musette/musette/internal/fitness"
)

// The codes with which the gates refuse. Agents' prompts know them.
const (
	SetupRequired        fitness.Code = "setup_required"
	SnapshotRequired     fitness.Code = "snapshot_required"
	SnapshotStale        fitness.Code = "snapshot_stale"
	OverrideUnconfirmed  fitness.Code = "override_requires_confirmation"
	ConfirmationRequired fitness.Code = "athlete_confirmation_required"
	ValidationError      fitness.Code = "validation_error"
	PlanDates            fitness.Code = "plan_dates"
	PurposeGate          fitness.Code = "purpose_gate"
	InjuryGate           fitness.Code = "injury_gate"
	LoadGate             fitness.Code = "load_gate"
	SleepGateCode        fitness.Code = "sleep_gate"
	AuthoringError       fitness.Code = "authoring_error"
	ProgramDates         fitness.Code = "program_dates"
	ProgramSport         fitness.Code = "sport"
	AnchorMismatch       fitness.Code = "capacity_anchor_mismatch"
	AnchorGate           fitness.Code = "capacity_anchor"
)

// SnapshotLife is how long a snapshot lets its grant write, within its day.
const SnapshotLife = 2 * time.Hour

// MarkSnapshot notes that the agent has just been given the snapshot. A read-only grant may too.
func (s *Service) MarkSnapshot(ctx context.Context, who Actor) error {
	if who.role != agent {
		return nil
	}
	return s.config.DB.MarkSnapshot(ctx, who.User, who.Grant, s.config.Now())
}

// Ready is the set-up gate and then the snapshot gate. Only agents are held to them.
func (tx *Tx) Ready() error {
	if tx.Who.role != agent {
		return nil
	}
	if _, found := Profiles.Get(tx); !found {
		return fitness.Errorf(SetupRequired, "The athlete has no profile yet. Follow get_onboarding_guide and save it with update_athlete, or ask them to open Coach on the site.")
	}
	taken, err := tx.db.SnapshotMark(tx.ctx, tx.Who.User, tx.Who.Grant)
	switch taken = taken.In(tx.Who.Zone); {
	case err != nil:
		return err
	case taken.IsZero():
		return fitness.Errorf(SnapshotRequired, "Call get_coaching_snapshot first, and plan from what it says.")
	case fitness.DateOf(taken) != tx.Today || tx.Now.Sub(taken) > SnapshotLife:
		return fitness.Errorf(SnapshotStale, "Your snapshot is from %s. Call get_coaching_snapshot again.", taken.Format("2006-01-02 15:04"))
	}
	return nil
}

// own refuses anyone but the athlete on the site.
func (tx *Tx) own() error {
	if tx.Who.role != athlete {
		return fitness.Errorf(fitness.Forbidden, "Only the athlete can do this, on the site.")
	}
	return nil
}

// Override asks for the athlete's approval of what a gate refuses. It opens nothing by itself.
type Override struct {
	Asked bool
	Plea
}

// Plea is an agent's case for a request. It is the agent's text, and proves nothing.
type Plea struct {
	// Statement is what the agent says that the athlete said.
	Statement string `json:"athlete_statement,omitempty" max:"1000"`
	Rationale string `json:"rationale,omitempty" max:"1000"`
}

func (p Plea) whole() bool {
	return strings.TrimSpace(p.Statement) != "" && strings.TrimSpace(p.Rationale) != ""
}

func (o Override) check() error {
	if o.Asked && !o.whole() {
		return fitness.Errorf(OverrideUnconfirmed, "An override needs athlete_statement and override_rationale. It then gives a link at which the athlete decides.")
	}
	return nil
}

// Finding is a warning, or what a gate holds against a day.
type Finding struct {
	Code string        `json:"code"`
	Day  *fitness.Date `json:"date,omitempty"`
	// Message is Musette's own sentence; an agent's words are in it only in quotes.
	Message string `json:"message"`
	// waiver is what an approval of the finding is remembered by.
	waiver string
}

func finding(code string, day *fitness.Date, format string, args ...any) Finding {
	return Finding{Code: code, Day: day, Message: fmt.Sprintf(format, args...)}
}

// Outcome is what came of a change.
type Outcome struct {
	// Approval is set when all or a part of the change waits for the athlete.
	Approval *Approval
	Warnings []Finding
}

// refusal words findings as an error with the code of the first.
func refusal(findings []Finding, advice string) error {
	const most = 12
	var text strings.Builder
	for _, f := range findings[:min(len(findings), most)] {
		text.WriteString(f.Message + "\n")
	}
	if len(findings) > most {
		fmt.Fprintf(&text, "And %d more.\n", len(findings)-most)
	}
	return fitness.Errorf(fitness.Code(findings[0].Code), "%s%s", text.String(), advice)
}

const overrideAdvice = "Nothing was saved or sent. Change it. If the athlete insists, call again with override_injury_gate, " +
	"athlete_statement and override_rationale, and give them the link that comes back."

// recode gives an Invalid error a gate's code.
func recode(err error, code fitness.Code) error {
	if !fitness.Is(err, fitness.Invalid) {
		return err
	}
	refused := *fitness.AsError(err)
	refused.Code = code
	return &refused
}

// quoted lists words that someone else wrote.
func quoted(words []string) string {
	all := make([]string, len(words))
	for i, word := range words {
		all[i] = fmt.Sprintf("%q", word)
	}
	return strings.Join(all, ", ")
}
