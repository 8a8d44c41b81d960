package core

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/musette/musette/internal/connection"
	"github.com/musette/musette/internal/fitness"
	"github.com/musette/musette/internal/tools"
)

// Patience is how long a question about today waits for a sync.
const Patience = 5 * time.Second

// Watcher syncs stale connections before a question about today, for as long as
// its patience lasts, and tells the agent what the answer may lack.
func Watcher(connections *connection.Service, now func() time.Time, patience time.Duration) tools.Watcher {
	return func(ctx context.Context, q tools.Question) ([]string, error) {
		zone := q.User.Zone()
		concerns := func(s connection.Status) bool { return q.Provider == "" || q.Provider == s.Provider }
		// The day of the last sync was not over when it was read.
		reaches := func(s connection.Status) bool {
			return concerns(s) && q.Through != fitness.FirstDate && q.Through >= fitness.DateOf(s.LastSync.In(zone))
		}
		statuses, err := connections.Glance(ctx, q.User.ID)
		if err == nil && slices.ContainsFunc(statuses, func(s connection.Status) bool { return reaches(s) && s.Stale(now()) }) {
			statuses, err = connections.Freshen(ctx, q.User.ID, patience, reaches)
		}
		q.Keep(&statuses)
		var urgent, others []string
		for _, s := range statuses {
			vendor, link := fitness.ProviderName(s.Provider), q.SiteURL+connection.Path(s.Provider)
			switch {
			case !concerns(s):
			case s.State == connection.NeedsSignIn:
				urgent = append(urgent, fmt.Sprintf("%s needs the athlete to sign in again at %s; %s.", vendor, link, lastSync(s, zone)))
			case reaches(s) && s.Stale(now()):
				urgent = append(urgent, behind(s, zone))
			case q.Through != fitness.FirstDate && s.Backfill != nil:
				others = append(others, arriving(s))
			case s.EndsSoon:
				others = append(others, fmt.Sprintf("The %s sign-in runs out soon. The athlete can renew it at %s.", vendor, link))
			}
		}
		return append(urgent, others...), err
	}
}

func clockTime(t time.Time, zone *time.Location) string { return t.In(zone).Format("2006-01-02 15:04") }

func lastSync(s connection.Status, zone *time.Location) string {
	if s.LastSync.IsZero() {
		return "it has not synced in full yet"
	}
	return "it last synced in full at " + clockTime(s.LastSync, zone)
}

// behind says what a stale connection has not delivered.
func behind(s connection.Status, zone *time.Location) string {
	const named = 4
	missing := "its latest data"
	if len(s.Behind) > 0 {
		missing = "its latest " + strings.Join(s.Behind[:min(named, len(s.Behind))], ", ")
	}
	if len(s.Behind) > named {
		missing += " and more"
	}
	vendor := fitness.ProviderName(s.Provider)
	if s.Delayed && s.CaughtUp {
		return fmt.Sprintf("%s's latest days are here, but its sync did not finish. %s", vendor, s.Problem)
	}
	if s.Delayed {
		return fmt.Sprintf("%s cannot be read until %s; %s. Missing: %s. Do not take a gap for rest.", vendor, clockTime(s.WaitingUntil, zone), lastSync(s, zone), missing)
	}
	return fmt.Sprintf("%s is still syncing; %s. Missing: %s. Ask again in a minute.", vendor, lastSync(s, zone), missing)
}

func arriving(s connection.Status) string {
	note := fitness.ProviderName(s.Provider) + "'s history is still arriving"
	if s.Backfill.Reached != nil {
		return fmt.Sprintf("%s: days before %s, and detail, may be missing.", note, s.Backfill.Reached)
	}
	return note + ": days before the last 30 may be missing."
}
