package account

import (
	"context"
	"log/slog"
	"time"

	"github.com/musette/musette/internal/fitness"
	"github.com/musette/musette/internal/outage"
)

// Refund gives back a call that Spend took and an outage then stopped. It
// returns at once, and writes when the database can. The debt is in memory, and
// lapses with the quota's day.
func (s *Service) Refund(ctx context.Context, caller Caller) {
	today := fitness.DateOf(s.now())
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), 24*time.Hour)
	go func() {
		defer cancel()
		if err := outage.Outlast(ctx, 10*time.Second, func() error { return s.db.RefundCall(ctx, caller.User.ID, today) }); err != nil {
			slog.WarnContext(ctx, "cannot give a call back to a quota", "user", caller.User.ID, "error", err)
		}
	}()
}
