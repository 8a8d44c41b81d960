package identity_test

import (
	"bytes"
	"log/slog"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/musette/musette/internal/fitness"
	"github.com/musette/musette/internal/identity"
	"github.com/musette/musette/internal/identity/identitytest"
)

type (
	claims = identitytest.Claims
	quirks = identitytest.Quirks
	person = identitytest.Person
)

var (
	start   = time.Date(2026, 3, 10, 12, 0, 0, 0, time.UTC)
	athlete = person{Subject: "1001", Email: "athlete@example.com"}
)

// world is the simulator and a clock. It fails the test if an address or a secret is logged.
type world struct {
	*identitytest.Simulator
	t       *testing.T
	env     identity.Env
	log     bytes.Buffer
	elapsed atomic.Int64
}

func newWorld(t *testing.T) *world {
	w := &world{t: t}
	now := func() time.Time { return start.Add(time.Duration(w.elapsed.Load())) }
	w.Simulator = identitytest.Start(t, now)
	w.env = identity.Env{Transport: w.Simulator, Now: now, Log: slog.New(slog.NewTextHandler(&w.log, &slog.HandlerOptions{Level: slog.LevelDebug}))}
	w.SignIn(athlete)
	t.Cleanup(func() {
		for _, secret := range append(w.Secrets(), "@", identitytest.ClientSecret) {
			if strings.Contains(w.log.String(), secret) {
				t.Errorf("the log holds %q:\n%s", secret, &w.log)
			}
		}
	})
	return w
}

func (w *world) advance(d time.Duration) { w.elapsed.Add(int64(d)) }

func ok(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func refused(t *testing.T, err error, code fitness.Code) {
	t.Helper()
	if !fitness.Is(err, code) {
		t.Errorf("got %v, want %s", err, code)
	}
}
