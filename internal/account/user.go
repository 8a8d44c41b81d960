package account

import (
	"cmp"
	"context"
	"regexp"
	"strings"
	"time"
	_ "time/tzdata" // Zones must load on a host without a zone database.

	"github.com/musette/musette/internal/fitness"
	"github.com/musette/musette/internal/store"
)

// Units is the system of units that a user's pages show.
type Units string

// The systems of units.
const (
	Metric   Units = "metric"
	Imperial Units = "imperial"
)

// User is an account, as it was when it was read.
type User struct {
	ID       fitness.UserID
	Email    string
	Admin    bool
	Disabled bool
	// Allowed says whether the allowlist covers Email.
	Allowed bool
	// Removed says that an admin has removed the user, whatever the allowlist says.
	Removed bool
	// DeleteAt is when a Leaving user's account is deleted. It is nil for one who
	// was never given a date, until they sign in or an admin removes them.
	DeleteAt    *time.Time
	HasPassword bool
	// Timezone is an IANA name.
	Timezone   string
	Units      Units
	DailyQuota DailyQuota
	CreatedAt  time.Time

	zone *time.Location
}

// Active reports whether the user may get in.
func (u User) Active() bool { return u.Allowed && !u.Removed && !u.Disabled }

// Leaving reports whether the user may sign in only to export or delete their data.
func (u User) Leaving() bool { return !u.Active() && !u.Disabled }

// Zone is the user's time zone. It costs nothing on a User from the Service.
func (u User) Zone() *time.Location {
	if u.zone != nil && u.zone.String() == u.Timezone {
		return u.zone
	}
	if zone, err := loadZone(u.Timezone); err == nil {
		return zone
	}
	return time.UTC
}

// zoneForm leaves out the files of a host's zone folder that are not IANA
// names, such as "localtime" and "right/UTC".
var zoneForm = regexp.MustCompile(`^[A-Z][\w+-]{0,30}(/[A-Z][\w+-]{0,30}){0,2}$`)

func loadZone(name string) (*time.Location, error) {
	if name != "Local" && name != "Factory" && zoneForm.MatchString(name) {
		if zone, err := time.LoadLocation(name); err == nil {
			return zone, nil
		}
	}
	return nil, fitness.FieldErrorf("timezone", "%q is not a time zone. Use a name like Europe/Paris or America/New_York.", fitness.CleanLine(name, 60))
}

func (s *Service) zone(name string) (*time.Location, error) {
	if zone, ok := s.zones.Load(name); ok {
		return zone.(*time.Location), nil
	}
	zone, err := loadZone(name)
	if err == nil {
		s.zones.Store(name, zone)
	}
	return zone, err
}

func (s *Service) userOf(row store.User) User {
	zone, _ := s.zone(row.Timezone) // Zone falls back to UTC.
	return User{
		ID: row.ID, Email: row.Email, Admin: row.Admin, Disabled: row.Disabled, Allowed: row.Allowed,
		Removed: row.Removed, DeleteAt: row.DeleteAt,
		HasPassword: row.PasswordHash != "", Timezone: row.Timezone, Units: Units(row.Units),
		DailyQuota: DailyQuota(row.DailyQuota), CreatedAt: row.CreatedAt, zone: zone,
	}
}

// UserByID returns a user, active or not.
func (s *Service) UserByID(ctx context.Context, id fitness.UserID) (User, error) {
	row, err := s.db.User(ctx, id)
	if err != nil {
		return User{}, err
	}
	return s.userOf(row), nil
}

// UserByEmail returns a user, active or not. Its error tells whether an account
// exists, so it is for commands and admins.
func (s *Service) UserByEmail(ctx context.Context, email string) (User, error) {
	email, err := NormalizeEmail(email)
	if err != nil {
		return User{}, err
	}
	row, err := s.db.UserByEmail(ctx, email)
	if fitness.Is(err, fitness.NotFound) {
		return User{}, fitness.Errorf(fitness.NotFound, "%s has no account. Check the address, or create one with: musette user add %[1]s", email)
	}
	if err != nil {
		return User{}, err
	}
	return s.userOf(row), nil
}

// HasUsers reports whether the server has been set up.
func (s *Service) HasUsers(ctx context.Context) (bool, error) { return s.db.HasUsers(ctx) }

// activeUser reads a user again, and refuses one who may not get in.
func (s *Service) activeUser(ctx context.Context, tx *store.Store, id fitness.UserID) (store.User, error) {
	row, err := tx.User(ctx, id)
	if err == nil && !s.userOf(row).Active() {
		err = fitness.Errorf(fitness.Forbidden, "%s is disabled, removed or not on the allowlist. An admin must let them back in first.", row.Email)
	}
	return row, err
}

// NewUser describes a user to add by command.
type NewUser struct {
	Email string
	// Timezone is UTC when empty.
	Timezone   string
	Admin      bool
	DailyQuota DailyQuota
	// Password is empty for a user who will choose one through a link.
	Password string
}

// AddUser creates and allowlists a user, for commands. Without a password, it
// also returns the token of a link that sets one.
func (s *Service) AddUser(ctx context.Context, n NewUser) (user User, linkToken string, err error) {
	row, err := s.newUserRow(n)
	if err == nil && n.Password != "" {
		row.PasswordHash, err = s.passwords.hash(ctx, n.Password, row.Email)
	}
	if err != nil {
		return User{}, "", err
	}
	err = s.change(ctx, func(tx *store.Store) error {
		if err := s.createUser(ctx, tx, &row); err != nil {
			return err
		}
		if err := s.note(ctx, tx, row.ID, nil, CreatedByCommand, ""); err != nil || n.Password != "" {
			return err
		}
		linkToken, err = s.createResetLink(ctx, tx, row.ID, nil)
		return err
	})
	if err != nil {
		return User{}, "", err
	}
	return s.userOf(row), linkToken, nil
}

// newUserRow checks all of n but its password.
func (s *Service) newUserRow(n NewUser) (store.User, error) {
	email, emailErr := NormalizeEmail(n.Email)
	timezone := cmp.Or(strings.TrimSpace(n.Timezone), "UTC")
	_, zoneErr := s.zone(timezone)
	row := store.User{Email: email, Admin: n.Admin, Timezone: timezone, Units: string(Metric), DailyQuota: int(n.DailyQuota), CreatedAt: s.now()}
	return row, cmp.Or(emailErr, zoneErr, n.DailyQuota.validate())
}

// createUser adds and allowlists a user, which ends their invitation, their
// request for access and every link for a first admin.
func (s *Service) createUser(ctx context.Context, tx *store.Store, row *store.User) error {
	if err := tx.CreateUser(ctx, row); err != nil {
		return err
	}
	for _, email := range []string{row.Email, ""} {
		if _, err := tx.DeleteLinksTo(ctx, email); err != nil {
			return err
		}
	}
	if err := tx.DeleteAccessRequest(ctx, row.Email); err != nil {
		return err
	}
	row.Allowed = true
	return s.cover(ctx, tx, row.Email, false)
}

// cover gives an address an allowlist entry of its own only if none covers it,
// so that taking a domain off bars those who came in under it.
func (s *Service) cover(ctx context.Context, tx *store.Store, email string, invited bool) error {
	if covered, err := tx.Allows(ctx, email); covered || err != nil {
		return err
	}
	return tx.Allow(ctx, email, invited, s.now())
}

// Settings is what users choose for themselves.
type Settings struct {
	Timezone string
	Units    Units
}

// SaveSettings saves a user's settings and returns the user with them.
func (s *Service) SaveSettings(ctx context.Context, user User, settings Settings) (User, error) {
	timezone := strings.TrimSpace(settings.Timezone)
	if _, err := s.zone(timezone); err != nil {
		return User{}, err
	}
	if settings.Units != Metric && settings.Units != Imperial {
		return User{}, fitness.FieldErrorf("units", "Choose metric or imperial units.")
	}
	if err := s.db.SetUserSettings(ctx, user.ID, timezone, string(settings.Units)); err != nil {
		return User{}, err
	}
	return s.UserByID(ctx, user.ID)
}
