package connection

import (
	"context"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"net/netip"
	"net/url"
	"slices"
	"strings"

	"github.com/musette/musette/internal/fitness"
)

// HookPath is where a connection's secret token follows.
const HookPath = "/hooks/"

func hookToken(key []byte, id string) string {
	mac := hmac.New(sha256.New, key)
	mac.Write([]byte(id))
	return id + "-" + hex.EncodeToString(mac.Sum(nil)[:16])
}

// reachable reports whether a vendor could call an address.
func reachable(address *url.URL) bool {
	host := address.Hostname()
	_, err := netip.ParseAddr(host)
	private := func(suffix string) bool { return strings.HasSuffix(host, suffix) }
	return address.Scheme == "https" && address.Port() == "" && err != nil && strings.Contains(host, ".") &&
		!slices.ContainsFunc([]string{".localhost", ".local", ".lan", ".internal", ".home.arpa"}, private)
}

// HookURL implements provider.Link.
func (l *Link) HookURL() string {
	if !reachable(l.service.publicURL) {
		return ""
	}
	return l.service.publicURL.String() + HookPath + hookToken(l.service.hookKeys[0], l.Row().ID)
}

var errNoSuchHook = fitness.Errorf(fitness.NotFound, "There is no such address.")

// Hook takes a request to a webhook's address. A delivery says only that there
// is news, so it starts a sync and nothing in it is read. An address that is
// not that of an active user's connection is NotFound.
func (s *Service) Hook(ctx context.Context, token string, delivery bool) error {
	id, _, _ := strings.Cut(token, "-")
	if !slices.ContainsFunc(s.hookKeys, func(key []byte) bool { return hmac.Equal([]byte(hookToken(key, id)), []byte(token)) }) {
		return errNoSuchHook
	}
	row, err := s.db.ConnectionByID(ctx, id)
	if err == nil && !row.UserActive {
		return errNoSuchHook
	}
	if err != nil || !delivery {
		return err
	}
	if err := s.SyncNow(ctx, row.UserID, row.Provider); !fitness.Is(err, fitness.Conflict) {
		return err
	}
	return nil // signed out: the subscription must outlive that
}
