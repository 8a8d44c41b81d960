package store

import (
	"context"

	"github.com/musette/musette/internal/fitness"
)

// RefundCall takes one call off a day's meter.
func (s *Store) RefundCall(ctx context.Context, user fitness.UserID, day fitness.Date) error {
	return s.write(ctx).Exec("UPDATE usage_days SET calls = calls - 1 WHERE user_id = ? AND day = ? AND calls > 0", user, int32(day)).Error
}
