package coach

import (
	"cmp"
	"context"
	"encoding/json"
	"slices"
	"time"

	"github.com/musette/musette/internal/fitness"
	"github.com/musette/musette/internal/workout/shape"
)

// Proposal is a change that is put to the athlete before it is made.
type Proposal struct {
	ID        string          `json:"id"`
	Day       fitness.Date    `json:"date"`
	Type      string          `json:"action_type"`
	Proposal  string          `json:"proposal"`
	Rationale string          `json:"rationale"`
	Impact    string          `json:"impact"`
	Change    *ProposedChange `json:"proposed_change,omitempty"`
	// Expires is the last day on which it can be approved.
	Expires fitness.Date   `json:"expires"`
	Status  ProposalStatus `json:"status"`
	By      string         `json:"by"`
	// Reason is why it was rejected. Approval is the id of the request that it waits for.
	Reason   string `json:"reason,omitempty"`
	Approval string `json:"approval_id,omitempty"`
	// Decision is the id of the one that approving it made.
	Decision string `json:"decision_id,omitempty"`
}

// ProposalStatus says what became of a proposal. An expired one stays ProposalPending: ask Pending.
type ProposalStatus string

// The statuses.
const (
	ProposalPending  ProposalStatus = "pending"
	ProposalApproved ProposalStatus = "approved"
	ProposalRejected ProposalStatus = "rejected"
)

// ProposedChange is what approving does. It has one field, with the arguments
// of the tool that would make that change, and passes that tool's gates.
type ProposedChange struct {
	Phase       *PhaseChange    `json:"phase,omitempty"`
	Athlete     *Section        `json:"athlete,omitempty"`
	Methodology *Section        `json:"methodology,omitempty"`
	Injury      *InjuryChange   `json:"injury,omitempty"`
	Plan        json.RawMessage `json:"plan,omitempty"`
	Program     json.RawMessage `json:"program,omitempty"`
}

// Section is new data for a part of the profile or the methodology.
type Section struct {
	Name string          `json:"section" max:"40"`
	Data json.RawMessage `json:"data"`
}

// Proposals are listed by the day on which they were made.
const Proposals Table[Proposal] = "proposal"

const maxProposalDays = 90

// Key makes it a Record.
func (p Proposal) Key() (string, fitness.Date) { return p.ID, p.Day }

// Pending reports whether it can still be approved.
func (p Proposal) Pending(today fitness.Date) bool {
	return p.Status == ProposalPending && today <= p.Expires
}

// PendingProposals lists those that can still be approved, the oldest first.
func (tx *Tx) PendingProposals() []Proposal {
	return keep(Proposals.Between(tx, tx.Today-maxProposalDays, fitness.LastDate), func(p Proposal) bool { return p.Pending(tx.Today) })
}

// PendingProposals lists those that can still be approved, the oldest first.
func (s *Service) PendingProposals(ctx context.Context, who Actor) ([]Proposal, error) {
	return view(ctx, s, who, func(tx *Tx) ([]Proposal, error) { return tx.PendingProposals(), nil })
}

// NewProposal is a proposal to make.
type NewProposal struct {
	Type        string          `json:"action_type" max:"60"`
	Proposal    string          `json:"proposal" max:"1000"`
	Rationale   string          `json:"rationale" max:"1000"`
	Impact      string          `json:"impact,omitempty" enum:"minor,major"`
	ExpiresDays int             `json:"expires_days,omitempty" range:"1,90"`
	Change      *ProposedChange `json:"proposed_change,omitempty"`
}

func (tx *Tx) propose(in NewProposal, by string) Proposal {
	p := Proposal{
		ID: tx.NewID("p"), Day: tx.Today, Type: in.Type, Proposal: in.Proposal, Rationale: in.Rationale, Impact: cmp.Or(in.Impact, "minor"),
		Change: in.Change, Expires: tx.Today + fitness.Date(cmp.Or(in.ExpiresDays, reviewDays)), Status: ProposalPending, By: by,
	}
	Proposals.Put(tx, p)
	return p
}

// ProposeOnce files a proposal of Musette's own, once ever for a tag such as
// "season_replan:r_20260615_001". It reports whether this was the time.
func (tx *Tx) ProposeOnce(tag string, in NewProposal) bool {
	var filed string
	if tx.get("proposal_tag", tag, &filed) {
		return false
	}
	tx.put("proposal_tag", tag, tx.Today, tx.propose(in, "Musette").ID)
	return true
}

// Propose takes the JSON of a NewProposal. A change that could not be made is refused now.
func (s *Service) Propose(ctx context.Context, who Actor, raw []byte) (Proposal, error) {
	var in NewProposal
	err := shape.Decode(raw, "", &in)
	if err == nil {
		in.Type, err = decisionType("action_type", in.Type)
	}
	if err != nil {
		return Proposal{}, err
	}
	evidence, err := s.Evidence(ctx, who)
	if err != nil {
		return Proposal{}, err
	}
	return update(ctx, s, who, func(tx *Tx) (Proposal, error) {
		rehearsal := *tx
		rehearsal.mode, rehearsal.Who.role = rehearsing, server
		_, err := in.Change.apply(&rehearsal, in.Rationale, evidence)
		if err = cmp.Or(rehearsal.err, err); err != nil {
			return Proposal{}, err
		}
		return tx.propose(in, who.Name), nil
	})
}

// apply makes the change, or asks for it where it loosens safety.
func (c *ProposedChange) apply(tx *Tx, rationale string, evidence Evidence) (Outcome, error) {
	if c == nil {
		return Outcome{}, nil
	}
	set := []bool{c.Phase != nil, c.Athlete != nil, c.Methodology != nil, c.Injury != nil, c.Plan != nil, c.Program != nil}
	override := Override{true, Plea{Statement: "(none: this comes from a proposal)", Rationale: rationale}}
	switch {
	case len(slices.DeleteFunc(set, func(is bool) bool { return !is })) != 1:
		return Outcome{}, fitness.FieldErrorf("proposed_change", "proposed_change takes exactly one of phase, athlete, methodology, injury, plan and program.")
	case c.Phase != nil:
		_, err := tx.setPhase(*c.Phase)
		return Outcome{}, err
	case c.Athlete != nil:
		out, err := tx.updateAthlete(*c.Athlete)
		return out.Outcome, err
	case c.Methodology != nil:
		return tx.updateMethodology(*c.Methodology)
	case c.Injury != nil:
		change := *c.Injury
		change.Plea = Plea{cmp.Or(change.Statement, override.Statement), cmp.Or(change.Rationale, rationale)}
		out, err := tx.updateInjury(change)
		return out.Outcome, err
	case c.Plan != nil:
		out, err := tx.savePlan(c.Plan, override, evidence)
		return out.Outcome, err
	}
	return tx.setProgram(c.Program, override, evidence)
}

// ProposalOutcome is a proposal after an attempt to approve it. With an Approval it is still pending.
type ProposalOutcome struct {
	Outcome
	Proposal Proposal
}

// ApproveProposal makes a proposal's change and logs it. One that loosens safety
// gets an Approval even from the Athlete, who has so far seen only the agent's words.
func (s *Service) ApproveProposal(ctx context.Context, who Actor, id string) (ProposalOutcome, error) {
	evidence, err := s.Evidence(ctx, who)
	if err != nil {
		return ProposalOutcome{}, err
	}
	who.role = min(who.role, server)
	return update(ctx, s, who, func(tx *Tx) (out ProposalOutcome, err error) {
		p, err := tx.proposal(id, ProposalApproved)
		if out.Proposal = p; err != nil || p.Status == ProposalApproved {
			return out, err
		}
		if waiting, err := tx.approval(p.Approval); err == nil && waiting.Status == ApprovalPending {
			out.Approval = &waiting
			return out, nil
		}
		if out.Outcome, err = p.Change.apply(tx, p.Rationale, evidence); err != nil {
			return out, err
		}
		if out.Approval == nil {
			out.Proposal = tx.adopt(p)
			return out, nil
		}
		year, month, day := (p.Expires + 1).Time().Date()
		if end := time.Date(year, month, day, 0, 0, 0, 0, who.Zone); end.Before(out.Approval.ExpiresAt) {
			out.Approval.ExpiresAt = end
		}
		out.Approval.Proposal, out.Approval.AskedBy, out.Proposal.Approval = p.ID, p.By, out.Approval.ID
		approvals.Put(tx, *out.Approval)
		Proposals.Put(tx, out.Proposal)
		return out, nil
	})
}

// proposal gives one that is pending, or that has the wanted status already.
func (tx *Tx) proposal(id string, wanted ProposalStatus) (Proposal, error) {
	p, found := Proposals.Get(tx, id)
	switch {
	case !found:
		return p, fitness.Errorf(fitness.NotFound, "There is no such proposal. The list of pending approvals has their ids.")
	case p.Status == wanted:
	case p.Status != ProposalPending:
		return p, fitness.Errorf(fitness.Conflict, "That proposal was %s already.", p.Status)
	case !p.Pending(tx.Today):
		return p, fitness.Errorf(fitness.Conflict, "That proposal expired on %s. If it still fits, propose it anew.", p.Expires)
	}
	return p, nil
}

func (tx *Tx) adopt(p Proposal) Proposal {
	p.Status, p.Decision = ProposalApproved, tx.AddDecision(Decision{Type: p.Type, Decision: p.Proposal, Rationale: p.Rationale}, 14).ID
	Proposals.Put(tx, p)
	return p
}

// RejectProposal closes a proposal, and withdraws the request that it waits for.
func (s *Service) RejectProposal(ctx context.Context, who Actor, id, reason string) (Proposal, error) {
	return update(ctx, s, who, func(tx *Tx) (Proposal, error) {
		p, err := tx.proposal(id, ProposalRejected)
		if err != nil || p.Status == ProposalRejected {
			return p, err
		}
		p.Status, p.Reason = ProposalRejected, fitness.CleanText(reason, maxDecision)
		Proposals.Put(tx, p)
		if a, found := approvals.Get(tx, p.Approval); found && a.Status == ApprovalPending {
			a.Status = ApprovalWithdrawn
			approvals.Put(tx, a)
		}
		return p, nil
	})
}
