package store

import (
	"database/sql"
	"sync"
	"sync/atomic"
	"time"
)

const (
	// checkpointDelay lets the commits of that time share one wait for the disk.
	checkpointDelay = 50 * time.Millisecond
	// writerCheckpoint has the writer itself finish the work when the log has 8 MB.
	// Only then can a log that is written without pause start over.
	writerCheckpoint = "wal_autocheckpoint(2000)"
)

// checkpointer moves SQLite's write-ahead log into the file on a reader's
// connection. Left to the writer, each wait for the disk would hold up all calls.
type checkpointer struct {
	pool    *sql.DB
	planned atomic.Bool
	running sync.Mutex
}

// plan has a checkpoint follow soon. On PostgreSQL c is nil.
func (c *checkpointer) plan() {
	if c == nil || c.planned.Swap(true) {
		return
	}
	time.AfterFunc(checkpointDelay, func() {
		c.running.Lock()
		defer c.running.Unlock()
		_, _ = c.pool.Exec("PRAGMA wal_checkpoint(PASSIVE)") // what it fails to move stays safe in the log
		c.planned.Store(false)
	})
}

// closePool closes the readers' pool, which would not wait for a checkpoint under way.
func (c *checkpointer) closePool() error {
	c.running.Lock()
	defer c.running.Unlock()
	return c.pool.Close()
}
