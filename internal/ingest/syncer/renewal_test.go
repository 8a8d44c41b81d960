package syncer_test

import (
	"context"
	"testing"

	"github.com/musette/musette/internal/provider"
	"github.com/musette/musette/internal/store"
)

// In a long outage a renewal's lease runs out, and another holder may try the
// token that it has spent before it can save the new one.
func TestALateRenewalUndoesTheSignOutThatItCaused(t *testing.T) {
	w := newWorld(t, 1)
	late, err := w.Connections.Open(t.Context(), w.User.ID, toy)
	w.Must(err)
	w.Must(late.Update(t.Context(), func(ctx context.Context, _ provider.Credentials) (provider.Credentials, error) {
		other, err := w.Connections.Open(ctx, w.User.ID, toy)
		w.Must(err)
		return provider.Credentials{Secret: []byte("new")}, other.Observe(ctx, provider.Failf(provider.SignedOut, "The token is spent."))
	}))
	link, err := w.Connections.Open(t.Context(), w.User.ID, toy)
	if w.Must(err); string(link.Credentials().Secret) != "new" || link.Row().Standing != store.Connected || link.Row().Problem != "" {
		t.Errorf("it is %s with %q", link.Row().Standing, link.Row().Problem)
	}
}
