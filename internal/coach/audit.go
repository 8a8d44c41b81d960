package coach

import (
	"context"
	"time"

	"github.com/musette/musette/internal/connection"
	"github.com/musette/musette/internal/fitness"
)

const (
	auditEvery = 5 * time.Minute
	// auditMinute is 06:30 by the athlete's own clock.
	auditMinute = 6*60 + 30
	// latestBrief also marks the last day that was audited.
	latestBrief One[Brief] = "brief"
)

// AuditDue audits each active athlete with a profile whose morning has come and
// who has no brief of today, and counts them. One failure does not stop the others,
// and is tried again the next time.
func (s *Service) AuditDue(ctx context.Context) (audited int, err error) {
	users, err := Profiles.Owners(ctx, s)
	for _, user := range users {
		switch done, err := s.audit(ctx, user); {
		case ctx.Err() != nil:
			return audited, ctx.Err()
		case err != nil:
			s.config.Log.Error("the daily audit failed", "user", user, "error", connection.Loggable(err))
		case done:
			audited++
		}
	}
	return audited, err
}

func (s *Service) audit(ctx context.Context, id fitness.UserID) (bool, error) {
	user, err := s.config.Accounts.UserByID(ctx, id)
	if err != nil || !user.Active() {
		return false, err
	}
	st := s.Study(ctx, Server(user))
	if 60*st.Now.Hour()+st.Now.Minute() < auditMinute {
		return false, nil
	}
	if last, err := s.LatestBrief(ctx, st.Who); err != nil || last != nil && last.Day >= st.Today {
		return false, err
	}
	// After downtime the syncs catch up first. One that fails is no longer arriving.
	if known, err := st.currency(); err != nil || known.arriving {
		return false, err
	}
	if err := st.Reconcile(); err != nil {
		return false, err
	}
	brief, err := st.Brief()
	if err != nil {
		return false, err
	}
	return update(ctx, s, st.Who, func(tx *Tx) (bool, error) {
		last, found := latestBrief.Get(tx)
		if found && last.Day >= brief.Day { // another replica was first
			return false, nil
		}
		latestBrief.Put(tx, brief)
		return true, nil
	})
}

// LatestBrief is that of the last audit, or nil. Study's Brief gives one as of now.
func (s *Service) LatestBrief(ctx context.Context, who Actor) (*Brief, error) {
	return view(ctx, s, who, func(tx *Tx) (*Brief, error) {
		if brief, found := latestBrief.Get(tx); found {
			return &brief, nil
		}
		return nil, nil
	})
}
