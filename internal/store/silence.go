package store

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"sync/atomic"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"golang.org/x/sync/singleflight"

	"github.com/musette/musette/internal/outage"
)

const (
	// suspectAfter is how long an answer may take before the server is probed.
	suspectAfter = 2 * time.Second
	// connectTimeout holds unless DATABASE_URL has a connect_timeout. It bounds the probe too.
	connectTimeout = 8 * time.Second
	// silentFor is how long a failed probe fails all that queued for a
	// connection meanwhile, which would else each wait for a probe of their own.
	silentFor = 2 * time.Second
)

// silenceWatch ends the wait for a PostgreSQL server that hangs. A deadline on
// statements would also end a long migration or a wait for a lock; so when an
// answer is late, it asks on a new connection whether the server is there.
type silenceWatch struct {
	// probeConfig dials unwatched.
	probeConfig *pgconn.Config
	probes      singleflight.Group
	// failedAt is when a probe last failed.
	failedAt atomic.Pointer[time.Time]
}

// watchForSilence makes the connections of config fail with outage.ErrDown when
// they break, or when the server falls silent.
func watchForSilence(config *pgx.ConnConfig) {
	config.ConnectTimeout = cmp.Or(config.ConnectTimeout, connectTimeout)
	watch := &silenceWatch{probeConfig: config.Config.Copy()}
	config.DialFunc = watch.dial
}

func (w *silenceWatch) dial(ctx context.Context, network, address string) (net.Conn, error) {
	if w.knownSilent() {
		return nil, outage.ErrDown
	}
	alarm := time.AfterFunc(suspectAfter, w.probe)
	defer alarm.Stop()
	conn, err := w.probeConfig.DialFunc(ctx, network, address)
	if err != nil {
		return nil, err
	}
	watched := &watchedConn{Conn: conn, watch: w}
	watched.alarm = time.AfterFunc(time.Hour, watched.check)
	watched.alarm.Stop()
	return watched, nil
}

func (w *silenceWatch) knownSilent() bool {
	at := w.failedAt.Load()
	return at != nil && time.Since(*at) < silentFor
}

// probe takes a refusal in PostgreSQL's own words for a sign of life.
func (w *silenceWatch) probe() {
	_, _, _ = w.probes.Do("", func() (any, error) {
		ctx, cancel := context.WithTimeout(context.Background(), w.probeConfig.ConnectTimeout*time.Duration(w.hosts()))
		defer cancel()
		conn, err := pgconn.ConnectConfig(ctx, w.probeConfig)
		if err == nil {
			// A pooler accepts connections while the server behind it hangs.
			err = conn.Ping(ctx)
			_ = conn.Close(ctx)
		}
		if _, refused := errors.AsType[*pgconn.PgError](err); err != nil && !refused {
			w.failedAt.Store(new(time.Now()))
		}
		return nil, nil
	})
}

// hosts counts those of DATABASE_URL, which are tried in turn.
func (w *silenceWatch) hosts() int {
	hosts := map[string]bool{fmt.Sprint(w.probeConfig.Host, " ", w.probeConfig.Port): true}
	for _, other := range w.probeConfig.Fallbacks {
		hosts[fmt.Sprint(other.Host, " ", other.Port)] = true
	}
	return len(hosts)
}

// watchedConn watches reads only, since pgx starts one beside any write that blocks.
type watchedConn struct {
	net.Conn
	watch   *silenceWatch
	alarm   *time.Timer
	reading atomic.Bool
}

func (c *watchedConn) Read(p []byte) (int, error) {
	if c.watch.knownSilent() {
		_ = c.Close()
	}
	c.reading.Store(true)
	c.alarm.Reset(suspectAfter)
	n, err := c.Conn.Read(p)
	c.reading.Store(false)
	c.alarm.Stop()
	return n, asDown(err)
}

func (c *watchedConn) Write(p []byte) (int, error) {
	n, err := c.Conn.Write(p)
	return n, asDown(err)
}

func (c *watchedConn) check() {
	if !c.watch.knownSilent() {
		c.watch.probe()
	}
	switch {
	case !c.reading.Load():
	case c.watch.knownSilent():
		_ = c.Close()
	default:
		c.alarm.Reset(suspectAfter)
	}
}

// asDown leaves a deadline alone, which is how pgx ends a cancelled statement.
func asDown(err error) error {
	if err == nil || errors.Is(err, os.ErrDeadlineExceeded) {
		return err
	}
	return fmt.Errorf("%w: %s", outage.ErrDown, err.Error())
}
