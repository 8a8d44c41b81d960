// Package jobs runs background work with River, in the same database as the
// data. It is the only package that knows River's client.
package jobs

import (
	"context"
	"database/sql"
	"log/slog"
	"time"

	"github.com/riverqueue/river"
	"github.com/riverqueue/river/riverdriver"
	"github.com/riverqueue/river/rivertype"

	"github.com/musette/musette/internal/fitness"
	"github.com/musette/musette/internal/outage"
)

const (
	maxAttempts = 5
	// upkeepQueue keeps periodic work from waiting behind long imports.
	upkeepQueue = "upkeep"
	// longestRun is when a job is put back to resume. Without such a bound River
	// would keep the row of a killed process's job as running for ever.
	longestRun = 6 * time.Hour
	// longestPause is between two tries of a job that an outage holds up.
	longestPause = 15 * time.Second
)

// Lane is a line of jobs with workers of its own, so that none waits behind another.
type Lane string

// The lanes.
const (
	Imports Lane = river.QueueDefault
	// Present is for syncing today's data, and Past for backfills.
	Present Lane = "present"
	Past    Lane = "past"
)

// Job says what to work on. It holds ids only, because the queue logs it.
type Job struct {
	User fitness.UserID `json:"user,omitempty"`
	ID   string         `json:"id,omitempty"`
	// LastTry tells a handler that a failure will not be retried.
	LastTry bool `json:"-"`
}

// Handler does one job. It may be run again after a crash or an error.
type Handler func(ctx context.Context, job Job) error

type args struct {
	Job
	kind string
}

func (a args) Kind() string { return a.kind }

// Queue adds jobs and, while Run runs, works them.
type Queue struct {
	client  *river.Client[*sql.Tx]
	workers *river.Workers
	log     *slog.Logger
}

// New makes a queue. Give it its handlers before Run.
func New(driver riverdriver.Driver[*sql.Tx], log *slog.Logger) (*Queue, error) {
	workers := river.NewWorkers()
	client, err := river.NewClient(driver, &river.Config{
		Logger:  slog.New(warningsOnly{log.Handler()}),
		Workers: workers,
		Queues: map[string]river.QueueConfig{
			river.QueueDefault: {MaxWorkers: 3, FetchCooldown: 20 * time.Millisecond, FetchPollInterval: 400 * time.Millisecond},
			string(Present):    {MaxWorkers: 6, FetchCooldown: 20 * time.Millisecond, FetchPollInterval: 400 * time.Millisecond},
			string(Past):       {MaxWorkers: 3, FetchPollInterval: time.Second},
			upkeepQueue:        {MaxWorkers: 2, FetchPollInterval: 2 * time.Second},
		},
		// Polling behaves the same on both databases and behind a pooler.
		PollOnly:    true,
		MaxAttempts: maxAttempts,
		JobTimeout:  longestRun,
	})
	return &Queue{client: client, workers: workers, log: log}, err
}

// Handle names the handler of a kind of job. A job that meets an outage keeps
// its worker and runs again, at the cost of no attempt: the queue is in the same
// database, so the job could not be put back.
func (q *Queue) Handle(kind string, handle Handler) {
	q.work(kind, func(ctx context.Context, job Job) error {
		return outage.Outlast(ctx, longestPause, func() error {
			err := handle(ctx, job)
			if outage.Is(err) {
				q.log.Warn("a job waits for the end of an outage", "kind", kind, "error", err)
			}
			return err
		})
	})
}

func (q *Queue) work(kind string, handle Handler) {
	river.AddWorkerArgs(q.workers, args{kind: kind}, river.WorkFunc(func(ctx context.Context, job *river.Job[args]) error {
		job.Args.LastTry = job.Attempt >= job.MaxAttempts
		err := handle(ctx, job.Args.Job)
		if err != nil && ctx.Err() != nil {
			// The server is stopping, or longestRun is over: the job is put back, and no attempt is used.
			return river.JobSnooze(0)
		}
		if err != nil {
			// River's own line is below the level that is logged.
			q.log.Error("a job failed", "kind", kind, "job", job.ID, "attempt", job.Attempt, "error", loggable(err))
		}
		return err
	}))
}

// Every runs work at start and then at an interval, on one replica.
func (q *Queue) Every(interval time.Duration, kind string, work func(ctx context.Context) error) {
	q.work(kind, func(ctx context.Context, _ Job) error { return work(ctx) })
	q.client.PeriodicJobs().Add(river.NewPeriodicJob(river.PeriodicInterval(interval), func() (river.JobArgs, *river.InsertOpts) {
		return args{kind: kind}, &river.InsertOpts{Queue: upkeepQueue, MaxAttempts: 1}
	}, &river.PeriodicJobOpts{RunOnStart: true}))
}

// Add queues a job among the imports in a transaction, so that it exists only if that commits.
func (q *Queue) Add(ctx context.Context, tx *sql.Tx, kind string, job Job) error {
	return q.AddTo(ctx, tx, Imports, kind, job)
}

// AddTo is Add for any lane.
func (q *Queue) AddTo(ctx context.Context, tx *sql.Tx, lane Lane, kind string, job Job) error {
	_, err := q.client.InsertTx(ctx, tx, args{Job: job, kind: kind}, &river.InsertOpts{Queue: string(lane)})
	return err
}

// Waiting reports whether a job of this kind has yet to get a worker.
func (q *Queue) Waiting(ctx context.Context, kind string) (bool, error) {
	found, err := q.client.JobList(ctx, river.NewJobListParams().Kinds(kind).First(1).
		States(rivertype.JobStateAvailable, rivertype.JobStateRetryable, rivertype.JobStateScheduled))
	return err == nil && len(found.Jobs) > 0, err
}

// Run works jobs until ctx ends. Running jobs are then cancelled and put back.
func (q *Queue) Run(ctx context.Context) error {
	if err := q.client.Start(ctx); err != nil {
		if ctx.Err() != nil {
			return nil //nolint:nilerr // stopped while starting
		}
		return err
	}
	<-q.client.Stopped()
	return nil
}

// loggable gives only the code of a fitness.Error, whose message may quote a user's input.
func loggable(err error) string {
	if code := fitness.AsError(err).Code; code != fitness.Internal {
		return string(code)
	}
	return err.Error()
}

// warningsOnly keeps River's routine chatter out of the log.
type warningsOnly struct{ slog.Handler }

func (h warningsOnly) Enabled(ctx context.Context, level slog.Level) bool {
	return level >= slog.LevelWarn && h.Handler.Enabled(ctx, level)
}
