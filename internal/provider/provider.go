// Package provider says what a vendor's client must do to be connected and
// synced. A client knows its vendor's wire format and nothing of storage, jobs
// or pages: it is handed a Server or a Link, and fills a Sink.
package provider

import (
	"context"
	"time"

	"github.com/musette/musette/internal/fitness"
)

// Provider is one vendor's client. It keeps no state of any user.
type Provider interface {
	Info() Info
	// Forms lists the ways to start signing in, the usual one first.
	Forms(server Server) []Form
	// SignIn takes one step. An error with a Field is shown beside that field,
	// and the same step can be tried again.
	SignIn(ctx context.Context, server Server, attempt Attempt) (Step, error)
	// Feeds lists what there is to read, what an athlete wants soonest first.
	Feeds() []Feed
	// Oldest is a day on which the account is known to have data, as early as a
	// request or two can tell, or today. A backfill reads to a year before the
	// earliest day that is known to have any.
	Oldest(ctx context.Context, link Link) (fitness.Date, error)
	// Revoke ends Musette's access at the vendor, or returns errors.ErrUnsupported.
	Revoke(ctx context.Context, link Link) error
	// Check tells whether the vendor answers this server and accepts its app
	// settings, with no user's credentials and no change at the vendor.
	Check(ctx context.Context, server Server) error
}

// Info describes a provider to the pages and to the engine.
type Info struct {
	// Name is one of fitness's providers. It is in routes and in the store.
	Name string
	// Title heads its card, and Summary says in a sentence what it brings.
	Title, Summary string
	// Notes are paragraphs to read before connecting.
	Notes []string
	// ByHand says how to end Musette's access where Revoke cannot.
	ByHand string
	// App is what an admin must set before anyone can connect; nil if nothing.
	App *App
	// Options are a user's choices for one connection. Changing one reads the
	// whole account again.
	Options []Field

	// Gap is the time between two requests, of all users and replicas together.
	Gap time.Duration
	// SignInGap is the same for forms that are Spaced.
	SignInGap time.Duration
}

// App is a server's registration with a vendor.
type App struct {
	// Steps explain how to register. "{callback}" stands for Server.CallbackURL.
	Steps  []string
	Fields []Field
	// Missing is what a user is told until the fields are set: whom to ask, and
	// what other way in there is. Full is the same for when no slot is left.
	Missing, Full string
}

// SlotsField names the App field that limits how many users may connect.
const SlotsField = "slots"

// Server is this installation, as a client needs it. It is safe for concurrent use.
type Server interface {
	// Do sends a request at the vendor's pace and returns a reply of any status.
	// Its error is a Failure or the context's, and never holds an address.
	Do(ctx context.Context, request Request) (Reply, error)
	Now() time.Time
	// App returns the value of an App field, or its default.
	App(field string) string
	// CallbackURL is where a vendor may send the browser back to.
	CallbackURL() string
}

// Link is one user's connection.
type Link interface {
	Server
	// Account is the ID that signing in gave.
	Account() string
	// Zone is the user's time zone.
	Zone() *time.Location
	// Option returns the value of one of Info.Options, or its default.
	Option(field string) string
	// HookURL is a secret address that answers HEAD, and starts a sync on a POST.
	// It is empty unless the server's address is public HTTPS.
	HookURL() string

	// Credentials returns the newest that this link has seen.
	Credentials() Credentials
	// Update runs change on the stored credentials, alone among all replicas,
	// and saves what it returns before anyone can use it, also along with an
	// error, unless its Secret is nil. Once begun, change is not cancelled.
	Update(ctx context.Context, change func(ctx context.Context, current Credentials) (Credentials, error)) error
}
