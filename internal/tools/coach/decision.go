package coach

import (
	"cmp"
	"context"
	"encoding/json"

	"github.com/musette/musette/internal/coach"
	"github.com/musette/musette/internal/fitness"
	"github.com/musette/musette/internal/tools"
)

func (t toolset) decisionTools() []tools.Tool {
	return []tools.Tool{
		tools.Declare(tools.Spec{
			Name: "log_coaching_decision", Title: "Log a decision", Write: true,
			Description: "Remember a decision and why, for every agent of this athlete, with a day to review it. It changes no plan or rule.",
		}, t.logDecision),
		tools.Declare(tools.Spec{
			Name: "get_active_decisions", Title: "Get active decisions",
			Description: "The decisions that still hold, the newest first. Overdue ones are needs_review.",
		}, t.getActiveDecisions),
		tools.Declare(tools.Spec{
			Name: "update_decision_status", Title: "Update a decision", Write: true, Idempotent: true,
			Description: "Close a decision with its outcome, or make it active for another week.",
		}, t.updateDecisionStatus),
		tools.Declare(tools.Spec{
			Name: "propose_coaching_action", Title: "Propose an action", Write: true,
			Description: "Put a change to the athlete before making it. Approving it makes proposed_change and logs a decision.",
		}, t.proposeAction),
		tools.Declare(tools.Spec{
			Name: "list_pending_approvals", Title: "List pending approvals",
			Description: "Proposals that have not expired, the safety requests that wait for the athlete on the site, and what became of the latest.",
		}, t.listPendingApprovals),
		tools.Declare(tools.Spec{
			Name: "approve_proposal", Title: "Approve a proposal", Write: true, Idempotent: true,
			Description: "Apply a proposal that the athlete has agreed to. One that loosens safety gives a link at which they decide.",
		}, t.approveProposal),
		tools.Declare(tools.Spec{
			Name: "reject_proposal", Title: "Reject a proposal", Write: true, Idempotent: true,
			Description: "Close a proposal that the athlete does not want.",
		}, t.rejectProposal),
	}
}

type logDecisionInput struct {
	Type       string `json:"decision_type" jsonschema:"Such as load_adjustment or race_review."`
	Decision   string `json:"decision"`
	Rationale  string `json:"rationale"`
	ReviewDays int    `json:"review_days,omitempty" min:"1" jsonschema:"Default 7."`
}

func (t toolset) logDecision(ctx context.Context, call tools.Call, in logDecisionInput) (coach.Decision, error) {
	return t.coach.LogDecision(ctx, actor(call), coach.NewDecision(in))
}

type cursorInput struct {
	Cursor string `json:"cursor,omitempty" jsonschema:"The next_cursor of the answer before."`
}

// fromCursor drops the records before the one whose id is the cursor.
func fromCursor[T coach.Record](records []T, cursor string) ([]T, error) {
	if cursor == "" {
		return records, nil
	}
	for i, record := range records {
		if id, _ := record.Key(); id == cursor {
			return records[i:], nil
		}
	}
	return nil, fitness.FieldErrorf("cursor", "The list has changed. Start again without a cursor.")
}

type activeDecisionsReply struct {
	Decisions   []coach.Decision `json:"decisions"`
	Total       int              `json:"total"`
	NeedsReview int              `json:"needs_review"`
	NextCursor  string           `json:"next_cursor,omitempty"`
}

func (t toolset) getActiveDecisions(ctx context.Context, call tools.Call, in cursorInput) (r activeDecisionsReply, err error) {
	all, err := t.coach.Decisions(ctx, actor(call))
	if err != nil {
		return r, err
	}
	open := []coach.Decision{}
	for _, d := range all {
		if d.Open() {
			open = append(open, d)
		}
		if d.Status == coach.DecisionNeedsReview {
			r.NeedsReview++
		}
	}
	r.Total = len(open)
	open, err = fromCursor(open, in.Cursor)
	return tools.Fit(tools.DefaultBytes, min(1, len(open)), len(open), func(n int) activeDecisionsReply {
		if r.Decisions, r.NextCursor = open[:n], ""; n < len(open) {
			r.NextCursor = open[n].ID
		}
		return r
	}), err
}

type decisionStatusInput struct {
	DecisionID string               `json:"decision_id"`
	NewStatus  coach.DecisionStatus `json:"new_status" enum:"active,needs_review,completed,superseded,cancelled"`
	Outcome    *string              `json:"outcome,omitempty"`
}

func (t toolset) updateDecisionStatus(ctx context.Context, call tools.Call, in decisionStatusInput) (coach.Decision, error) {
	return t.coach.EditDecision(ctx, actor(call), in.DecisionID, coach.DecisionEdit{Status: in.NewStatus, Outcome: in.Outcome})
}

type proposeInput struct {
	ActionType     string `json:"action_type" jsonschema:"Such as phase_transition or volume_change."`
	Proposal       string `json:"proposal"`
	Rationale      string `json:"rationale"`
	Impact         string `json:"impact,omitempty" enum:"minor,major"`
	ExpiresDays    int    `json:"expires_days,omitempty" min:"1" jsonschema:"Default 7."`
	ProposedChange object `json:"proposed_change,omitempty" jsonschema:"One of phase, athlete, methodology or injury, holding the arguments of that update tool; or plan or program, holding one."`
}

// shownProposal leaves out a change too long to list, such as a plan.
type shownProposal struct {
	coach.Proposal
	ChangeBytes int `json:"proposed_change_bytes,omitempty"`
}

func shownProposalOf(p coach.Proposal) shownProposal {
	shown := shownProposal{Proposal: p}
	if text, _ := json.Marshal(p.Change); len(text) > 2000 {
		shown.Change, shown.ChangeBytes = nil, len(text)
	}
	return shown
}

func (t toolset) proposeAction(ctx context.Context, call tools.Call, in proposeInput) (shownProposal, error) {
	raw, err := json.Marshal(in)
	if err != nil {
		return shownProposal{}, err
	}
	p, err := t.coach.Propose(ctx, actor(call), raw)
	return shownProposalOf(p), err
}

type pendingReply struct {
	Proposals  []shownProposal `json:"proposals"`
	NextCursor string          `json:"next_cursor,omitempty"`
	// Waiting can be decided only by the athlete, at their links.
	Waiting []approval       `json:"waiting_for_athlete"`
	Settled []settledRequest `json:"lately_settled,omitempty"`
}

type settledRequest struct {
	ID     string               `json:"id"`
	Title  string               `json:"title"`
	Status coach.ApprovalStatus `json:"status"`
}

func (t toolset) listPendingApprovals(ctx context.Context, call tools.Call, in cursorInput) (pendingReply, error) {
	r := pendingReply{Waiting: []approval{}}
	requests, err := t.coach.Approvals(ctx, actor(call))
	for _, a := range requests {
		if a.Status == coach.ApprovalPending {
			r.Waiting = append(r.Waiting, approvalOf(call, a))
		} else if len(r.Settled) < 5 {
			r.Settled = append(r.Settled, settledRequest{a.ID, a.Title, a.Status})
		}
	}
	pending, listing := t.coach.PendingProposals(ctx, actor(call))
	pending, paging := fromCursor(pending, in.Cursor)
	return tools.Fit(tools.DefaultBytes, min(1, len(pending)), len(pending), func(n int) pendingReply {
		r.Proposals, r.NextCursor = []shownProposal{}, ""
		for _, p := range pending[:n] {
			r.Proposals = append(r.Proposals, shownProposalOf(p))
		}
		if n < len(pending) {
			r.NextCursor = pending[n].ID
		}
		return r
	}), cmp.Or(err, listing, paging)
}

type approveProposalInput struct {
	ProposalID string `json:"proposal_id"`
}

type approveProposalReply struct {
	outcome
	Proposal shownProposal `json:"proposal"`
}

func (t toolset) approveProposal(ctx context.Context, call tools.Call, in approveProposalInput) (approveProposalReply, error) {
	out, err := t.coach.ApproveProposal(ctx, actor(call), in.ProposalID)
	return approveProposalReply{outcomeOf(call, out.Outcome), shownProposalOf(out.Proposal)}, err
}

type rejectProposalInput struct {
	ProposalID string `json:"proposal_id"`
	Reason     string `json:"reason,omitempty"`
}

func (t toolset) rejectProposal(ctx context.Context, call tools.Call, in rejectProposalInput) (shownProposal, error) {
	p, err := t.coach.RejectProposal(ctx, actor(call), in.ProposalID, in.Reason)
	return shownProposalOf(p), err
}
