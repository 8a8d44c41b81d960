// Package download holds the files that tools export, each behind a link of
// its own that works for a few minutes.
package download

import (
	"context"
	"fmt"
	"time"

	"github.com/musette/musette/internal/account"
	"github.com/musette/musette/internal/fitness"
	"github.com/musette/musette/internal/secret"
	"github.com/musette/musette/internal/store"
)

const (
	// Life is how long a link works.
	Life = 10 * time.Minute
	// Path is where the site serves a token's file.
	Path = "/downloads/"
	// DefaultUserBytes is room for the largest file that a vendor may send.
	DefaultUserBytes = 64 << 20

	tokenPrefix = "msd_"
)

// File is what a link leads to.
type File struct {
	Name, ContentType string
	Content           []byte
}

// Needs is what a grant must allow, besides raw data, for as long as the link is to work.
type Needs struct {
	Toolset  account.Toolset
	Location bool
}

func (n Needs) metBy(access account.Access) bool {
	return access.Reads(n.Toolset) && access.Raw && (access.Location || !n.Location)
}

// Link is a secret: whoever has its token can fetch the file.
type Link struct {
	Token     string
	ExpiresAt time.Time
}

// Service keeps the files. It is safe for concurrent use.
type Service struct {
	db        *store.Store
	accounts  *account.Service
	userBytes int64
	now       func() time.Time
}

// New makes the service. It holds up to userBytes for each user at a time.
func New(db *store.Store, accounts *account.Service, userBytes int64, now func() time.Time) *Service {
	return &Service{db: db, accounts: accounts, userBytes: userBytes, now: now}
}

// Offer keeps a file for a caller, and returns its link.
func (s *Service) Offer(ctx context.Context, caller account.Caller, needs Needs, file File) (Link, error) {
	size, now := int64(len(file.Content)), s.now()
	if size > s.userBytes {
		return Link{}, fitness.Errorf(fitness.TooLarge, "The file has %d bytes, and a download can have %d.", size, s.userBytes)
	}
	link := Link{Token: secret.NewToken(tokenPrefix), ExpiresAt: now.Add(Life)}
	err := s.db.Transaction(ctx, func(tx *store.Store) error {
		if err := tx.Serialize(ctx, fmt.Sprint("downloads ", caller.User.ID)); err != nil {
			return err
		}
		if err := tx.PruneDownloads(ctx, now); err != nil {
			return err
		}
		held, err := tx.DownloadBytes(ctx, caller.User.ID)
		if err != nil {
			return err
		}
		if held+size > s.userBytes {
			return fitness.Errorf(fitness.RateLimited, "Earlier exports fill the room for downloads. Each leaves after %.0f minutes; try again then.", Life.Minutes())
		}
		return tx.CreateDownload(ctx, secret.Hash(link.Token), store.Download{
			User: caller.User.ID, Grant: caller.Grant.ID, Toolset: string(needs.Toolset), Location: needs.Location,
			Name: file.Name, ContentType: file.ContentType, Content: file.Content,
		}, link.ExpiresAt)
	})
	if err != nil {
		return Link{}, err
	}
	return link, nil
}

// Open returns a token's file. It is NotFound, in the same words, if the token
// is unknown or has expired, or its grant could no longer export the file.
func (s *Service) Open(ctx context.Context, token string) (File, error) {
	found, err := s.db.Download(ctx, secret.Hash(token), s.now())
	allowed := false
	if err == nil {
		allowed, err = s.allowed(ctx, found)
	}
	switch {
	case err != nil && !fitness.Is(err, fitness.NotFound):
		return File{}, err
	case err != nil || !allowed:
		return File{}, fitness.Errorf(fitness.NotFound, "This link does not work, or no longer does: one lasts %.0f minutes. Ask the agent to export the file again.", Life.Minutes())
	}
	return File{Name: found.Name, ContentType: found.ContentType, Content: found.Content}, nil
}

func (s *Service) allowed(ctx context.Context, d store.Download) (bool, error) {
	user, err := s.accounts.UserByID(ctx, d.User)
	if err != nil || !user.Active() {
		return false, err
	}
	grant, err := s.accounts.Grant(ctx, user, d.Grant)
	if err != nil || grant.RevokedAt != nil || grant.Expired(s.now()) {
		return false, err
	}
	access, err := account.AccessNow(ctx, s.db, d.User, d.Grant)
	return Needs{account.Toolset(d.Toolset), d.Location}.metBy(access), err
}

// Prune deletes the files whose links have expired.
func (s *Service) Prune(ctx context.Context) error { return s.db.PruneDownloads(ctx, s.now()) }
