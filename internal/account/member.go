package account

import (
	"context"
	"slices"
	"strings"

	"github.com/musette/musette/internal/fitness"
)

// Member returns one user as admins see them.
func (s *Service) Member(ctx context.Context, admin User, id fitness.UserID) (Member, error) {
	members, err := s.Members(ctx, admin)
	if err != nil {
		return Member{}, err
	}
	for _, member := range members {
		if member.User.ID == id {
			return member, nil
		}
	}
	return Member{}, fitness.Errorf(fitness.NotFound, "There is no such user; the account may have been deleted.")
}

// CoveredBy returns the addresses of the active users whom an allowlist entry
// covers: those whom Disallow would bar, and those whom another entry would keep in.
func (s *Service) CoveredBy(ctx context.Context, admin User, entry string) (barred, kept []string, err error) {
	entries, err := s.Allowlist(ctx, admin)
	if err != nil {
		return nil, nil, err
	}
	rows, err := s.db.Users(ctx)
	for _, row := range rows {
		covering := []string{row.Email, row.Email[strings.LastIndex(row.Email, "@"):]}
		switch {
		case !slices.Contains(covering, entry) || !s.userOf(row).Active():
		case slices.ContainsFunc(entries, func(e AllowlistEntry) bool { return e.Entry != entry && slices.Contains(covering, e.Entry) }):
			kept = append(kept, row.Email)
		default:
			barred = append(barred, row.Email)
		}
	}
	return barred, kept, err
}
