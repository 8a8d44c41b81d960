package views

import (
	"context"
	"strconv"
	"time"

	"github.com/musette/musette/internal/fitness"
)

func either[T any](condition bool, yes, no T) T {
	if condition {
		return yes
	}
	return no
}

// grouped writes a whole number with commas between thousands.
func grouped[N ~int | ~int64](n N) string {
	digits := strconv.FormatInt(int64(n), 10)
	for i := len(digits) - 3; i > 0 && digits[i-1] != '-'; i -= 3 {
		digits = digits[:i] + "," + digits[i:]
	}
	return digits
}

// counted writes "1 key" or "2 keys".
func counted[N ~int | ~int64](n N, one, many string) string {
	return grouped(n) + " " + either(n == 1, one, many)
}

// localDay writes the day of t in the user's zone.
func localDay(ctx context.Context, t time.Time) string {
	return t.In(frameOf(ctx).Now.Location()).Format("2 Jan 2006")
}

// localMoment writes t in the user's zone, as briefly as is unambiguous:
// "today 14:05", "3 Mar 14:05" or "3 Mar 2024 14:05".
func localMoment(ctx context.Context, t time.Time) string {
	now := frameOf(ctx).Now
	t = t.In(now.Location())
	switch days := fitness.DateOf(t) - fitness.DateOf(now); {
	case days == 0:
		return t.Format("today 15:04")
	case days == -1:
		return t.Format("yesterday 15:04")
	case days == 1:
		return t.Format("tomorrow 15:04")
	case t.Year() == now.Year():
		return t.Format("2 Jan 15:04")
	}
	return t.Format("2 Jan 2006 15:04")
}
