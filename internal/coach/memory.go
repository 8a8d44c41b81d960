package coach

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/musette/musette/internal/fitness"
	"github.com/musette/musette/internal/history"
	"github.com/musette/musette/internal/workout"
	"github.com/musette/musette/internal/workout/shape"
)

// The tables of what happened. Each is listed by the day that it is about.
const (
	// Verdicts are apart from the plan, so that saving a plan again cannot wipe them.
	Verdicts  Table[Verdict] = "verdict"
	Anomalies Table[Anomaly] = "anomaly"
	Claims    Table[Claim]   = "claim"
	CheckIns  Table[CheckIn] = "check_in"
)

// Verdict is what came of a day.
type Verdict struct {
	Day    fitness.Date  `json:"date"`
	Status VerdictStatus `json:"status"`
	// Actual is what was recorded that day.
	Actual   []Done    `json:"actual,omitempty"`
	JudgedAt time.Time `json:"judged_at"`
}

// Done is a recorded activity, in brief.
type Done struct {
	ID    string        `json:"id"`
	Sport fitness.Sport `json:"sport"`
	Mins  float64       `json:"duration_mins"`
	Load  *float64      `json:"load,omitempty"`
}

// VerdictStatus is a word for what came of a day.
type VerdictStatus string

// The verdicts. Without data a day is VerdictUnverified, never VerdictMissed.
const (
	VerdictCompleted   VerdictStatus = "completed"
	VerdictPartial     VerdictStatus = "partial"
	VerdictSubstituted VerdictStatus = "substituted"
	VerdictMissed      VerdictStatus = "missed"
	VerdictClaimed     VerdictStatus = "claimed"
	VerdictBonus       VerdictStatus = "bonus"
	VerdictRestTaken   VerdictStatus = "rest_taken"
	VerdictUnverified  VerdictStatus = "unverified"
)

// Key makes it a Record.
func (v Verdict) Key() (string, fitness.Date) { return v.Day.String(), v.Day }

// Anomaly is a difference between plan and record that is worth a question.
type Anomaly struct {
	// ID is date:type:slug.
	ID  string       `json:"id"`
	Day fitness.Date `json:"date"`
	// Type is missing, unplanned, duration_delta, type_mismatch or unverified_claim.
	Type        string        `json:"type"`
	Summary     string        `json:"summary"`
	Status      AnomalyStatus `json:"status"`
	Explanation string        `json:"athlete_explanation,omitempty"`
}

// AnomalyStatus moves only forward: open, asked, resolved.
type AnomalyStatus string

// The statuses.
const (
	AnomalyOpen     AnomalyStatus = "open"
	AnomalyAsked    AnomalyStatus = "asked"
	AnomalyResolved AnomalyStatus = "resolved"
)

// Key makes it a Record.
func (a Anomaly) Key() (string, fitness.Date) { return a.ID, a.Day }

// RegisterAnomaly opens an anomaly unless it was ever registered, and gives it as it stands.
func (tx *Tx) RegisterAnomaly(day fitness.Date, kind, slug, summary string) Anomaly {
	id := fmt.Sprintf("%s:%s:%s", day, kind, fitness.Slug(slug))
	a, found := Anomalies.Get(tx, id)
	if !found {
		a = Anomaly{ID: id, Day: day, Type: kind, Summary: summary, Status: AnomalyOpen}
		Anomalies.Put(tx, a)
	}
	return a
}

// ResolveAnomaly keeps an explanation, and marks the anomaly asked or, by default, resolved.
func (s *Service) ResolveAnomaly(ctx context.Context, who Actor, id, explanation string, status AnomalyStatus) (Anomaly, error) {
	return update(ctx, s, who, func(tx *Tx) (Anomaly, error) {
		a, found := Anomalies.Get(tx, id)
		switch explanation, status = fitness.CleanText(explanation, maxDecision), cmp.Or(status, AnomalyResolved); {
		case !found:
			return a, fitness.Errorf(fitness.NotFound, "There is no such anomaly. The snapshot has the ids of the open ones.")
		case explanation == "":
			return a, fitness.FieldErrorf("explanation", "explanation is required: what the athlete said, or what was asked.")
		case status != AnomalyResolved && (status != AnomalyAsked || a.Status == AnomalyResolved):
			return a, fitness.Errorf(fitness.Conflict, "An anomaly goes from open to asked to resolved, and this one is %s.", a.Status)
		}
		a.Status, a.Explanation = status, explanation
		Anomalies.Put(tx, a)
		return a, nil
	})
}

// Claim is training that the athlete speaks of. It never counts as training.
type Claim struct {
	// ID is claim:date:sport, with the type's slug for a type of no known sport.
	ID           string       `json:"id,omitempty"`
	Day          fitness.Date `json:"activity_date"`
	Type         string       `json:"activity_type" max:"60"`
	DurationMins float64      `json:"duration_mins,omitempty" range:"1,1440"`
	Note         string       `json:"note,omitempty" max:"500"`
	Status       ClaimStatus  `json:"status,omitempty"`
	// Recorded is the day on which it was first made; ClaimDays count from it.
	Recorded fitness.Date `json:"recorded,omitempty"`
	// ActivityID is that of the activity that verified it.
	ActivityID string `json:"activity_id,omitempty"`
}

// ClaimStatus says whether a recording bears a claim out.
type ClaimStatus string

// The statuses.
const (
	ClaimPending  ClaimStatus = "pending"
	ClaimVerified ClaimStatus = "verified"
	ClaimExpired  ClaimStatus = "expired"
)

// ClaimDays is how long a claim waits for its recording.
const ClaimDays = 14

// Key makes it a Record.
func (c Claim) Key() (string, fitness.Date) { return c.ID, c.Day }

// BorneOutBy reports whether an activity is the one claimed.
func (c Claim) BorneOutBy(a fitness.Activity) bool {
	kind := workout.KindOf(c.Type)
	return a.Day() == c.Day && (kind.Matches(a.Sport, a.SubSport, a.Name) || kind.Multisport && a.Group != "" || a.SubSport != "" && a.SubSport == fitness.Slug(c.Type))
}

// RecordClaim keeps a claim's Day, Type, DurationMins and Note, and verifies it if the activity is there.
func (s *Service) RecordClaim(ctx context.Context, who Actor, in Claim) (Claim, error) {
	in, err := shape.Check(in, "")
	kind, today := workout.KindOf(in.Type), s.Today(who)
	switch {
	case err != nil:
		return in, err
	case in.Day > today || in.Day < today-capacityDays:
		return in, fitness.FieldErrorf("activity_date", "activity_date must be within the %d days up to today, %s.", capacityDays, today)
	case kind.Rest || fitness.Slug(in.Type) == "":
		return in, fitness.FieldErrorf("activity_type", "activity_type must name a sport.")
	}
	if in.ID = fmt.Sprintf("claim:%s:%s", in.Day, kind.Sport); !kind.Sport.Known() {
		in.ID = fmt.Sprintf("claim:%s:%s", in.Day, fitness.Slug(in.Type))
	}
	page, err := s.config.History.Activities(ctx, who.Viewer, history.Query{Filter: history.Filter{From: &in.Day, To: &in.Day}, Limit: 100})
	if err != nil {
		return in, err
	}
	return update(ctx, s, who, func(tx *Tx) (Claim, error) {
		known, _ := Claims.Get(tx, in.ID)
		in.Status, in.Recorded, in.ActivityID = cmp.Or(known.Status, ClaimPending), cmp.Or(known.Recorded, today), known.ActivityID
		if i := slices.IndexFunc(page.Activities, in.BorneOutBy); i >= 0 {
			in.Status, in.ActivityID = ClaimVerified, page.Activities[i].ID
		}
		Claims.Put(tx, in)
		return in, nil
	})
}

// CheckIn is the athlete's answers on one day.
type CheckIn struct {
	// Day is today when left out.
	Day     fitness.Date `json:"date,omitempty"`
	Feeling string       `json:"feeling,omitempty" max:"300"`
	Sleep   string       `json:"sleep,omitempty" max:"300"`
	Niggles string       `json:"niggles,omitempty" max:"300"`
}

// Key makes it a Record.
func (c CheckIn) Key() (string, fitness.Date) { return c.Day.String(), c.Day }

// SaveCheckIn adds answers to those of their day. An empty one leaves the earlier in place.
func (s *Service) SaveCheckIn(ctx context.Context, who Actor, in CheckIn) (CheckIn, error) {
	in, err := shape.Check(in, "")
	if err != nil {
		return in, err
	}
	return update(ctx, s, who, func(tx *Tx) (CheckIn, error) {
		switch in.Day = cmp.Or(in.Day, tx.Today); {
		case in.Day > tx.Today || in.Day < tx.Today-7:
			return in, fitness.FieldErrorf("date", "A check-in is for today, %s, or the week before.", tx.Today)
		case in == CheckIn{Day: in.Day}:
			return in, fitness.FieldErrorf("feeling", "Answer at least one of the questions.")
		}
		old, _ := CheckIns.Get(tx, in.Day.String())
		in = CheckIn{in.Day, cmp.Or(in.Feeling, old.Feeling), cmp.Or(in.Sleep, old.Sleep), cmp.Or(in.Niggles, old.Niggles)}
		CheckIns.Put(tx, in)
		return in, nil
	})
}

// CheckIns lists the answers of some days, the oldest first.
func (s *Service) CheckIns(ctx context.Context, who Actor, from, to fitness.Date) ([]CheckIn, error) {
	return view(ctx, s, who, func(tx *Tx) ([]CheckIn, error) { return CheckIns.Between(tx, from, to), nil })
}
