package coach

import (
	"context"
	"crypto/rand"
	"slices"
	"strings"
	"time"

	"github.com/musette/musette/internal/fitness"
)

// Approval asks the athlete for one change that loosens safety. Approving makes
// that change, once; no agent ever presents an approval to anything.
type Approval struct {
	ID     string         `json:"id"`
	Status ApprovalStatus `json:"status"`
	// Title and Lines are Musette's own account of exactly what will change.
	Title string   `json:"title"`
	Lines []string `json:"lines"`
	// AskedBy names the grant. Plea is that agent's text: show it as such, apart from Lines.
	AskedBy string `json:"asked_by"`
	Plea    Plea   `json:"plea"`
	Change  Change `json:"change"`
	// Basis is the fingerprint of the records that Lines were worked out from.
	Basis string `json:"basis"`
	// Proposal is the id of the proposal that waits for it, if any.
	Proposal  string     `json:"proposal,omitempty"`
	CreatedAt time.Time  `json:"created_at"`
	ExpiresAt time.Time  `json:"expires_at"`
	DecidedAt *time.Time `json:"decided_at,omitempty"`
}

// Change is what an approval does. One field is set.
type Change struct {
	// Days are saved as they are, with their waivers.
	Days    []PlanDay  `json:"days,omitempty"`
	Program *Program   `json:"program,omitempty"`
	Injury  *Loosening `json:"injury,omitempty"`
	Safety  *Safety    `json:"safety,omitempty"`
	Figures *Figures   `json:"figures,omitempty"`
}

// ApprovalStatus says where an approval stands. Only a pending one can be decided.
type ApprovalStatus string

// The statuses. An approval is outdated once what it was asked about has changed.
const (
	ApprovalPending   ApprovalStatus = "pending"
	ApprovalApproved  ApprovalStatus = "approved"
	ApprovalDeclined  ApprovalStatus = "declined"
	ApprovalExpired   ApprovalStatus = "expired"
	ApprovalOutdated  ApprovalStatus = "outdated"
	ApprovalWithdrawn ApprovalStatus = "withdrawn"
)

const (
	approvals Table[Approval] = "approval"
	// ApprovalLife is how long a request can be approved.
	ApprovalLife = 72 * time.Hour
	// maxPending keeps an agent from burying one request among many.
	maxPending = 10
)

// Key makes it a Record.
func (a Approval) Key() (string, fitness.Date) { return a.ID, fitness.DateOf(a.CreatedAt) }

// Link is the page on which the athlete decides.
func (a Approval) Link(siteURL string) string { return siteURL + "/coach/approvals/" + a.ID }

// basis fingerprints the records that bear on a change.
func (c Change) basis(tx *Tx) string {
	switch {
	case c.Injury != nil:
		injury, _ := injuries.Get(tx, c.Injury.ID)
		return injury.terms()
	case c.Safety != nil, c.Figures != nil:
		return Fingerprint(tx.Safety())
	}
	parts := []any{tx.Safety()}
	for _, injury := range tx.ActiveInjuries() {
		parts = append(parts, injury.terms())
	}
	if c.Program != nil {
		current, _ := tx.Program()
		return Fingerprint(parts, current.ID)
	}
	// The whole plan, as the load of one day bears on the others.
	if len(c.Days) > 0 {
		parts = append(parts, planDays.Between(tx, c.Days[0].Day-7, fitness.LastDate), c.Days[len(c.Days)-1].Day < tx.Today)
	}
	return Fingerprint(parts)
}

// apply makes the change, and names the type of decision that records it.
func (c Change) apply(tx *Tx) string {
	switch {
	case c.Injury != nil:
		return c.Injury.apply(tx)
	case c.Safety != nil:
		safety.Put(tx, *c.Safety)
		return DecisionSafetyLoosened
	case c.Figures != nil:
		tx.saveFigures(*c.Figures)
		return DecisionSafetyLoosened
	case c.Program != nil:
		tx.saveProgram(*c.Program)
	default:
		tx.saveDays(c.Days)
	}
	return DecisionGateOverride
}

// standing gives an approval the status that it has by now.
func (tx *Tx) standing(a Approval) Approval {
	switch {
	case a.Status != ApprovalPending:
	case !tx.Now.Before(a.ExpiresAt):
		a.Status = ApprovalExpired
	case a.Basis != a.Change.basis(tx):
		a.Status = ApprovalOutdated
	}
	return a
}

// PendingApprovals lists those that wait for the athlete, the oldest first.
func (tx *Tx) PendingApprovals() []Approval {
	recent := approvals.Between(tx, tx.Today-fitness.Date(ApprovalLife.Hours()/24)-2, fitness.LastDate)
	pending := keep(recent, func(a Approval) bool { return tx.standing(a).Status == ApprovalPending })
	slices.SortStableFunc(pending, func(a, b Approval) int { return a.CreatedAt.Compare(b.CreatedAt) })
	return pending
}

// ask files a request, unless the same one is pending. The athlete's own change is made at once.
func (tx *Tx) ask(change Change, plea Plea, title string, lines []string) (*Approval, error) {
	if tx.Who.role == athlete {
		change.apply(tx)
		return nil, nil
	}
	pending := tx.PendingApprovals()
	if i := slices.IndexFunc(pending, func(a Approval) bool { return Fingerprint(a.Change) == Fingerprint(change) }); i >= 0 {
		return &pending[i], nil
	}
	if len(pending) >= maxPending {
		return nil, fitness.Errorf(fitness.Conflict, "%d requests are waiting already. Ask the athlete to decide them under Coach on the site.", len(pending))
	}
	a := Approval{
		ID: "a_" + strings.ToLower(rand.Text()[:16]), Status: ApprovalPending, Title: title, Lines: lines, AskedBy: tx.Who.Name,
		Plea:   Plea{fitness.CleanText(plea.Statement, 1000), fitness.CleanText(plea.Rationale, 1000)},
		Change: change, Basis: change.basis(tx), CreatedAt: tx.Now, ExpiresAt: tx.Now.Add(ApprovalLife),
	}
	approvals.Put(tx, a)
	return &a, nil
}

// Approvals lists the requests of the last 90 days, the newest first.
func (s *Service) Approvals(ctx context.Context, who Actor) ([]Approval, error) {
	return view(ctx, s, who, func(tx *Tx) ([]Approval, error) {
		all := approvals.Between(tx, tx.Today-90, fitness.LastDate)
		for i, a := range all {
			all[i] = tx.standing(a)
		}
		slices.SortStableFunc(all, func(a, b Approval) int { return b.CreatedAt.Compare(a.CreatedAt) })
		return all, nil
	})
}

// Approval gives one request. Another user's is NotFound.
func (s *Service) Approval(ctx context.Context, who Actor, id string) (Approval, error) {
	return view(ctx, s, who, func(tx *Tx) (Approval, error) { return tx.approval(id) })
}

func (tx *Tx) approval(id string) (Approval, error) {
	a, found := approvals.Get(tx, id)
	if !found {
		return a, fitness.Errorf(fitness.NotFound, "There is no such request.")
	}
	return tx.standing(a), nil
}

// Approve makes the change of a pending request, and logs it. Only the Athlete
// may; a request that is not pending is a Conflict.
func (s *Service) Approve(ctx context.Context, who Actor, id string) (Approval, error) {
	return s.decide(ctx, who, id, ApprovalApproved)
}

// Decline is Approve's opposite.
func (s *Service) Decline(ctx context.Context, who Actor, id string) (Approval, error) {
	return s.decide(ctx, who, id, ApprovalDeclined)
}

func (s *Service) decide(ctx context.Context, who Actor, id string, status ApprovalStatus) (Approval, error) {
	return update(ctx, s, who, func(tx *Tx) (Approval, error) {
		if err := tx.own(); err != nil {
			return Approval{}, err
		}
		a, err := tx.approval(id)
		if err != nil {
			return a, err
		}
		if a.Status != ApprovalPending {
			return a, fitness.Errorf(fitness.Conflict, "This request is %s, so nothing was changed. Your agent can ask again.", a.Status)
		}
		a.Status, a.DecidedAt = status, &tx.Now
		approvals.Put(tx, a)
		if status == ApprovalApproved {
			tx.AddDecision(Decision{
				Type: a.Change.apply(tx), Decision: fitness.CleanText(a.Title+". "+strings.Join(a.Lines, " "), maxDecision),
				Rationale: "Approved by the athlete on the site.",
			}, 14)
		}
		if p, found := Proposals.Get(tx, a.Proposal); found && p.Status == ProposalPending {
			if status == ApprovalApproved {
				tx.adopt(p)
			} else {
				p.Status, p.Reason = ProposalRejected, "Declined by the athlete on the site."
				Proposals.Put(tx, p)
			}
		}
		return a, nil
	})
}
