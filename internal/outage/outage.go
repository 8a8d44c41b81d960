// Package outage tells the failures of the database and the disk that pass by
// themselves, or once an admin makes room, from all others. They are nobody's
// fault: a request is told to come back, and work waits and goes on.
//
// To fitness.AsError they stay internal, so that no code takes one for a fault
// of the file, form or vendor at hand. Only the edges put them into words.
package outage

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"errors"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/jackc/pgx/v5/pgconn"
	"modernc.org/sqlite"
	sqlitelib "modernc.org/sqlite/lib"

	"github.com/musette/musette/internal/fitness"
)

// ErrDown is the failure of a database that has hung up or fallen silent.
var ErrDown = errors.New("the database does not answer")

// Kind is what is out. The zero Kind is no outage.
type Kind int

// The kinds.
const (
	// Down is a database that cannot be reached, or is restarting or locked.
	Down Kind = iota + 1
	// Full is a disk that takes no more.
	Full
)

// Of returns the kind of outage that err tells of, or 0.
func Of(err error) Kind {
	if err == nil {
		return 0
	}
	if failure, ok := errors.AsType[*sqlite.Error](err); ok {
		return ofSQLite(failure.Code())
	}
	if _, ok := errors.AsType[*pgconn.ConnectError](err); ok {
		return Down
	}
	if failure, ok := errors.AsType[*pgconn.PgError](err); ok {
		return ofPostgreSQL(failure)
	}
	is := func(target error) bool { return errors.Is(err, target) }
	switch {
	case is(ErrDown), is(driver.ErrBadConn), is(sql.ErrConnDone), is(pgconn.ErrConnClosed):
		return Down
	case is(syscall.ENOSPC), is(syscall.EDQUOT), is(syscall.EFBIG):
		return Full
	}
	return 0
}

// Is reports whether err tells of an outage.
func Is(err error) bool { return Of(err) != 0 }

func ofSQLite(code int) Kind {
	// A user's quota and a limit on the size of files show as a failed write.
	if slices.Contains([]int{sqlitelib.SQLITE_FULL, sqlitelib.SQLITE_IOERR_WRITE, sqlitelib.SQLITE_IOERR_SHMSIZE}, code) {
		return Full
	}
	if primary := code & 0xff; primary == sqlitelib.SQLITE_BUSY || primary == sqlitelib.SQLITE_IOERR {
		return Down
	}
	return 0
}

func ofPostgreSQL(failure *pgconn.PgError) Kind {
	switch failure.Code {
	case "53100":
		return Full
	// Shut down, crashed, starting, out of connections, and a standby after a failover.
	case "57P01", "57P02", "57P03", "53300", "25006":
		return Down
	}
	// A connection's fault that ends the session, as from a pooler without its server.
	if failure.Severity == "FATAL" && strings.HasPrefix(failure.Code, "08") {
		return Down
	}
	return 0
}

// Failure words the outage for a user or an agent.
func (k Kind) Failure() *fitness.Error {
	// A commit may have taken effect although its answer was lost.
	message := "The server cannot reach its database just now. Try again in a moment; if you were changing something, first look whether it was saved."
	if k == Full {
		message = "The server's disk is full, so nothing more can be saved. What was saved before is safe. Tell the admin, and try again once there is room."
	}
	return &fitness.Error{Code: fitness.Unavailable, Message: message}
}

// RetryAfter is how long a client should stay away.
func (k Kind) RetryAfter() time.Duration {
	if k == Full {
		return time.Minute
	}
	return 5 * time.Second
}

// Outlast runs work, and again for as long as an outage is why it fails, with
// pauses that grow to longestPause. When ctx ends it returns the last failure.
func Outlast(ctx context.Context, longestPause time.Duration, work func() error) error {
	for pause := 100 * time.Millisecond; ; pause = min(2*pause, longestPause) {
		err := work()
		if !Is(err) {
			return err
		}
		select {
		case <-ctx.Done():
			return err
		case <-time.After(pause):
		}
	}
}
