package store

import (
	"context"
	"time"

	"github.com/musette/musette/internal/fitness"
)

// Link is a one-time link.
type Link struct {
	ID        int64
	TokenHash string
	Kind      string
	// Email is empty for the first admin's link.
	Email string
	// UserID is whose password the link sets; MadeBy is the admin who made it.
	UserID, MadeBy       *fitness.UserID
	CreatedAt, ExpiresAt time.Time
}

// linkStands is true of a link that nothing but time can have ended.
const linkStands = `(made_by IS NULL OR made_by IN (SELECT id FROM active_users WHERE admin)) AND CASE
	WHEN user_id IS NOT NULL THEN user_id IN (SELECT id FROM active_users)
	WHEN email = '' THEN NOT EXISTS (SELECT 1 FROM users)
	ELSE EXISTS (SELECT 1 FROM allowlist WHERE entry IN (links.email, links.email_domain))
	END`

const noSuchLink = "That link has been used or revoked, or has expired."

// CreateLink adds a link and sets its ID.
func (s *Store) CreateLink(ctx context.Context, link *Link) error {
	return s.write(ctx).Create(link).Error
}

// OpenLink returns the link with this hash, if it can be used at now.
func (s *Store) OpenLink(ctx context.Context, tokenHash string, now time.Time) (link Link, err error) {
	err = s.read(ctx).Where("token_hash = ? AND expires_at > ?", tokenHash, now).Where(linkStands).Take(&link).Error
	return link, notFound(err, noSuchLink)
}

// OpenLinks returns the links of one kind that can be used at now, by address.
func (s *Store) OpenLinks(ctx context.Context, kind string, now time.Time) (links []Link, err error) {
	err = s.read(ctx).Where("kind = ? AND expires_at > ?", kind, now).Where(linkStands).Order("email").Find(&links).Error
	return links, err
}

// DeleteLink deletes a link of one kind and returns its address.
func (s *Store) DeleteLink(ctx context.Context, kind string, id int64) (email string, err error) {
	err = scanFields(s.write(ctx).Raw("DELETE FROM links WHERE kind = ? AND id = ? RETURNING email", kind, id), noSuchLink, &email)
	return email, err
}

// DeleteLinksTo deletes every link for an address and reports whether there was one.
func (s *Store) DeleteLinksTo(ctx context.Context, email string) (bool, error) {
	result := s.write(ctx).Exec("DELETE FROM links WHERE email = ?", email)
	return result.RowsAffected > 0, result.Error
}

// HasOpenLinkTo reports whether a link for an address can be used at now.
func (s *Store) HasOpenLinkTo(ctx context.Context, email string, now time.Time) (found bool, err error) {
	err = s.read(ctx).Raw("SELECT EXISTS (SELECT 1 FROM links WHERE email = ? AND expires_at > ? AND "+linkStands+")", email, now).Row().Scan(&found)
	return found, err
}
