package store

import (
	"context"
	"time"
)

// AccessRequest is a verified address that asks to be put on the allowlist.
type AccessRequest struct {
	ID int64
	// Provider names who verified Email.
	Email, Provider      string
	Dismissed            bool
	CreatedAt, ExpiresAt time.Time
}

// CreateAccessRequest adds a request, in place of any other from its address.
// Call it in a transaction.
func (s *Store) CreateAccessRequest(ctx context.Context, request AccessRequest) error {
	if err := s.DeleteAccessRequest(ctx, request.Email); err != nil {
		return err
	}
	return s.write(ctx).Create(&request).Error
}

// HasAccessRequest reports whether an address has a request at now, even a dismissed one.
func (s *Store) HasAccessRequest(ctx context.Context, email string, now time.Time) (found bool, err error) {
	err = s.read(ctx).Raw("SELECT EXISTS (SELECT 1 FROM access_requests WHERE email = ? AND expires_at > ?)", email, now).Row().Scan(&found)
	return found, err
}

// OpenAccessRequests returns the requests that await an answer at now, the oldest first.
func (s *Store) OpenAccessRequests(ctx context.Context, now time.Time) (requests []AccessRequest, err error) {
	err = s.read(ctx).Where("NOT dismissed AND expires_at > ?", now).Order("id").Find(&requests).Error
	return requests, err
}

// DismissAccessRequest marks an open request as answered and returns its address.
func (s *Store) DismissAccessRequest(ctx context.Context, id int64, now time.Time) (email string, err error) {
	query := s.write(ctx).Raw("UPDATE access_requests SET dismissed = TRUE WHERE id = ? AND NOT dismissed AND expires_at > ? RETURNING email", id, now)
	err = scanFields(query, "There is no such request; it may have been answered or have expired.", &email)
	return email, err
}

// DeleteAccessRequest deletes the request from an address, if there is one.
func (s *Store) DeleteAccessRequest(ctx context.Context, email string) error {
	return s.write(ctx).Exec("DELETE FROM access_requests WHERE email = ?", email).Error
}
