package coach

import "context"

// Waiting is what only the athlete can settle.
type Waiting struct {
	// Approvals and Proposals are the pending ones, the oldest first. A proposal
	// that waits for one of Approvals is left out.
	Approvals []Approval
	Proposals []Proposal
	// Setup says that there is no profile yet.
	Setup bool
}

// Waiting gives it.
func (s *Service) Waiting(ctx context.Context, who Actor) (Waiting, error) {
	return view(ctx, s, who, func(tx *Tx) (Waiting, error) {
		_, found := Profiles.Get(tx)
		return Waiting{Setup: !found, Approvals: tx.PendingApprovals(), Proposals: keep(tx.PendingProposals(), func(p Proposal) bool {
			a, err := tx.approval(p.Approval)
			return err != nil || a.Status != ApprovalPending
		})}, nil
	})
}
