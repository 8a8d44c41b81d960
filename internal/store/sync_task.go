package store

import (
	"context"

	"github.com/musette/musette/internal/fitness"
)

// TaskName names one of a connection's two tasks.
type TaskName string

// The tasks. TaskPast is the backfill, or the erasing of a connection's data.
const (
	TaskRecent TaskName = "recent"
	TaskPast   TaskName = "past"
)

// SyncTask is when a task runs next, and how it has gone.
type SyncTask struct {
	DueAt Millis
	// Asked counts the requests to run.
	Asked int64
	// Failures counts the runs in a row that failed, and Problem words the last.
	Failures int
	Problem  string
	// EndedAt is of the last run, and SucceededAt of the last without a failure.
	EndedAt, SucceededAt Millis
	// Progress is JSON.
	Progress string
}

// Due reports whether the task is waiting for a worker, or running.
func (t SyncTask) Due(now Millis) bool { return t.DueAt != 0 && t.DueAt <= now }

const oneTask = " WHERE user_id = ? AND connection_id = ? AND name = ?"

// AskTask makes a task due by then at the latest. queuedAt is when its job was
// queued, or 0 to leave that to whoever lists DueTasks.
func (s *Store) AskTask(ctx context.Context, c Connection, name TaskName, due, queuedAt Millis) error {
	return s.write(ctx).Exec(`UPDATE sync_tasks SET asked = asked + 1, queued_at = ?,
		due_at = CASE WHEN due_at = 0 OR due_at > ? THEN ? ELSE due_at END`+oneTask, queuedAt, due, due, c.UserID, c.ID, name).Error
}

// EndTask saves how a run went. If the task has been asked for since the run
// loaded it, it is due at dueIfAsked.
func (s *Store) EndTask(ctx context.Context, c Connection, name TaskName, t SyncTask, dueIfAsked Millis) error {
	return s.write(ctx).Exec(`UPDATE sync_tasks SET failures = ?, problem = ?, ended_at = ?, succeeded_at = ?, queued_at = 0,
		due_at = CASE WHEN asked = ? THEN CAST(? AS BIGINT) ELSE CAST(? AS BIGINT) END`+oneTask,
		t.Failures, t.Problem, t.EndedAt, t.SucceededAt, t.Asked, t.DueAt, dueIfAsked, c.UserID, c.ID, name).Error
}

// SetTaskProgress saves a task's progress.
func (s *Store) SetTaskProgress(ctx context.Context, c Connection, name TaskName, progress string) error {
	return s.write(ctx).Exec("UPDATE sync_tasks SET progress = ?"+oneTask, progress, c.UserID, c.ID, name).Error
}

// DueTask names a task that is due.
type DueTask struct {
	UserID       fitness.UserID
	Provider     string
	ConnectionID string
	Name         TaskName
}

// DueTasks lists the due tasks whose job was not queued after a time, those of
// the present first. Of a user who may not get in, only erasing goes on.
func (s *Store) DueTasks(ctx context.Context, now, queuedBy Millis) (due []DueTask, err error) {
	err = s.read(ctx).Raw(`SELECT c.user_id, c.provider, t.connection_id, t.name FROM sync_tasks t JOIN connections c ON c.id = t.connection_id
		WHERE t.due_at BETWEEN 1 AND ? AND t.queued_at <= ?
			AND (c.standing = ? OR c.standing = ? AND EXISTS (SELECT 1 FROM active_users WHERE id = c.user_id))
		ORDER BY t.name DESC, t.due_at`, now, queuedBy, Erasing, Connected).Scan(&due).Error
	return due, err
}

// MarkTaskQueued notes when a task's job was queued.
func (s *Store) MarkTaskQueued(ctx context.Context, t DueTask, now Millis) error {
	return s.write(ctx).Exec("UPDATE sync_tasks SET queued_at = ?"+oneTask, now, t.UserID, t.ConnectionID, t.Name).Error
}
