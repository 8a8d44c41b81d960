package views

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/musette/musette/internal/connection"
	"github.com/musette/musette/internal/provider"
)

// Account is how a user stands with one provider.
type Account struct {
	Info   provider.Info
	Status connection.Status
}

// Accounts has one Account for each provider.
type Accounts []Account

// RenewParameter asks for the sign-in forms on the page of a connection that needs none.
const RenewParameter = "renew"

// Path is that of the account's page.
func (a Account) Path() string { return connection.Path(a.Info.Name) }

func (a Account) renewURL() string { return a.Path() + "?" + RenewParameter }

func (a Account) is(states ...connection.State) bool { return slices.Contains(states, a.Status.State) }

func (a Account) known() bool { return !a.is(connection.NotConnected) }

func (a Account) syncing() bool { return a.is(connection.Syncing) }

// changing reports whether the state will change with no help from the user.
func (a Account) changing() bool {
	return a.is(connection.Syncing, connection.Waiting, connection.Erasing)
}

// syncs reports whether the connection can be read.
func (a Account) syncs() bool {
	return a.is(connection.Healthy, connection.Syncing, connection.Waiting)
}

func (a Account) needsUser() bool { return a.is(connection.NeedsSignIn) || a.Status.EndsSoon }

func (all Accounts) that(test func(Account) bool) Accounts {
	return slices.DeleteFunc(slices.Clone(all), func(a Account) bool { return !test(a) })
}

func (a Account) badge() (tone, string) {
	switch a.Status.State {
	case connection.Healthy:
		return either(a.Status.EndsSoon, warn, good), either(a.Status.EndsSoon, "Runs out soon", "Healthy")
	case connection.Syncing:
		return good, "Syncing"
	case connection.Waiting:
		return warn, "Waiting"
	case connection.NeedsSignIn:
		return bad, "Needs sign-in"
	case connection.Disconnected:
		return plain, "Disconnected"
	case connection.Erasing:
		return plain, "Erasing"
	}
	return plain, "Not connected"
}

func sentences(parts ...string) string {
	return strings.Join(strings.Fields(strings.Join(parts, " ")), " ")
}

// state says in words what the badge means.
func (a Account) state(ctx context.Context) string {
	s := a.Status
	last := either(s.LastSync.IsZero(), "", "Last synced "+localMoment(ctx, s.LastSync)+".")
	switch s.State {
	case connection.Healthy:
		return sentences(last, either(s.NextSync.After(frameOf(ctx).Now), "The next sync is due "+localMoment(ctx, s.NextSync)+".", ""))
	case connection.Syncing:
		return sentences(either(s.Reading, "Reading your latest data.", "Reading your history."), last)
	case connection.Waiting:
		return sentences(s.Problem, "Musette tries again "+localMoment(ctx, s.WaitingUntil)+".", last)
	case connection.NeedsSignIn:
		return sentences(s.Problem, "Nothing new arrives until you sign in again. Your history is still here.", last)
	case connection.Disconnected:
		return sentences("Its data is kept, and nothing new arrives.", last)
	case connection.Erasing:
		return "Its data is being erased. This carries on if you close the tab."
	}
	return ""
}

// runsOut says when the sign-in is likely to end, for one that does.
func (a Account) runsOut(ctx context.Context) string {
	if a.Status.EndsAt.Before(frameOf(ctx).Now) {
		return "The sign-in may run out at any moment."
	}
	return "The sign-in is likely to run out " + localMoment(ctx, a.Status.EndsAt) + "."
}

// backfill is nil unless the history is being read.
func (a Account) backfill() *connection.Backfill { return either(a.syncs(), a.Status.Backfill, nil) }

func backfillText(b connection.Backfill, moving bool) string {
	text := fmt.Sprintf("%d%% of your history", b.Percent)
	if b.Reached != nil {
		text += ", back to " + dateLabel(*b.Reached)
	}
	switch {
	case !moving || b.Left <= 0:
		return text + "."
	case b.Left < time.Minute:
		return text + ". Under a minute left."
	}
	return text + ". About " + hoursAndMinutes(new(b.Left.Seconds())) + " left."
}
