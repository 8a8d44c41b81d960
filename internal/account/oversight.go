package account

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/musette/musette/internal/store"
)

// shownFailures is how many failed jobs Oversight lists.
const shownFailures = 20

// FailedJob is a job whose last try failed.
type FailedJob = store.FailedJob

// FailingConnection is a connection that is signed out, or whose last sync failed.
type FailingConnection = store.FailingConnection

// JobCounts counts the jobs of one kind that the queue still holds.
type JobCounts struct {
	Kind                                     string
	Waiting, Running, Retrying, Done, Failed int
}

// Oversight is how the background work is going. It holds no text that a user,
// a file or a vendor supplied, other than the users' addresses.
type Oversight struct {
	Jobs        []JobCounts
	FailedJobs  []FailedJob
	Connections []FailingConnection
	// Erasing counts the accounts that are closed and not yet erased.
	Erasing int
}

// Oversight reads the jobs and connections of all users.
func (s *Service) Oversight(ctx context.Context, admin User) (Oversight, error) {
	if err := s.requireAdmin(ctx, s.db, admin); err != nil {
		return Oversight{}, err
	}
	jobs, jobsErr := s.db.JobTallies(ctx)
	failed, failedErr := s.db.FailedJobs(ctx, shownFailures)
	connections, connectionsErr := s.db.FailingConnections(ctx)
	closed, closedErr := s.db.ClosedUsers(ctx)
	return Oversight{countsByKind(jobs), failed, connections, len(closed)}, errors.Join(jobsErr, failedErr, connectionsErr, closedErr)
}

func countsByKind(tallies []store.JobTally) (counts []JobCounts) {
	slices.SortFunc(tallies, func(a, b store.JobTally) int { return strings.Compare(a.Kind, b.Kind) })
	for _, tally := range tallies {
		if len(counts) == 0 || counts[len(counts)-1].Kind != tally.Kind {
			counts = append(counts, JobCounts{Kind: tally.Kind})
		}
		switch row := &counts[len(counts)-1]; tally.State {
		case "running":
			row.Running += tally.Count
		case "retryable":
			row.Retrying += tally.Count
		case "completed":
			row.Done += tally.Count
		case "discarded", "cancelled":
			row.Failed += tally.Count
		default:
			row.Waiting += tally.Count
		}
	}
	return counts
}
