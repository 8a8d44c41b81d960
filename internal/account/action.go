package account

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/musette/musette/internal/store"
)

// Who took an action. The values are stored.
const (
	byAdmin   = "admin"
	byCommand = "command"
	byServer  = "server"
)

// The kinds that only the admins' log has.
const (
	accountDeleted      EventKind = "account_deleted"
	entryAllowed        EventKind = "entry_allowed"
	entryDisallowed     EventKind = "entry_disallowed"
	addressInvited      EventKind = "address_invited"
	invitationWithdrawn EventKind = "invitation_withdrawn"
	requestApproved     EventKind = "request_approved"
	requestDismissed    EventKind = "request_dismissed"
	settingsChanged     EventKind = "settings_changed"
)

// actionPhrase says what was done, to {whom} and with which {detail}. It is
// empty for an event that is the user's own business.
func actionPhrase(kind EventKind) string {
	return map[EventKind]string{
		CreatedByCommand:       "created the account of {whom}",
		ResetLinkMade:          "made a reset link for {whom}",
		ResetLinkMadeByCommand: "made a reset link for {whom}",
		KeyCreatedByCommand:    "created a key for {whom}",
		ImportByCommand:        "imported files for {whom}",
		ExportByCommand:        "exported the data of {whom}",
		RoleGiven:              "made {whom} an admin",
		RoleTaken:              "took the admin role from {whom}",
		AccountDisabled:        "disabled {whom}",
		AccountEnabled:         "enabled {whom}",
		QuotaChanged:           "set the daily quota of {whom} to {detail}",
		MemberRemoved:          "removed {whom}",
		Readmitted:             "let {whom} back in",
		accountDeleted:         "deleted an account",
		entryAllowed:           "put {whom} on the allowlist",
		entryDisallowed:        "took {whom} off the allowlist",
		addressInvited:         "invited {whom}",
		invitationWithdrawn:    "withdrew the invitation of {whom}",
		requestApproved:        "approved the request of {whom}",
		requestDismissed:       "dismissed the request of {whom}",
		settingsChanged:        "saved {detail}",
	}[kind]
}

// noteAction adds an admin's action on an address, or on none, to the admins' log.
func (s *Service) noteAction(ctx context.Context, db *store.Store, admin User, kind EventKind, address, detail string) error {
	return db.AddAdminAction(ctx, store.AdminAction{At: s.now(), Actor: byAdmin, AdminID: &admin.ID, Kind: string(kind), Address: address, Detail: detail})
}

// NoteSettings logs that an admin saved settings that another service keeps.
// what follows "saved", and must hold no secret.
func (s *Service) NoteSettings(ctx context.Context, admin User, what string) error {
	if err := s.requireAdmin(ctx, s.db, admin); err != nil {
		return err
	}
	return s.noteAction(ctx, s.db, admin, settingsChanged, "", what)
}

func describePolicy(p Policy) string {
	on := map[bool]string{false: "on", true: "off"}
	return fmt.Sprintf("the server's limits: %d calls a day and %d a minute, changes %s, raw data %s", p.DefaultQuota, p.CallsPerMinute, on[p.WriteOff], on[p.RawOff])
}

// Action is a line of the admins' log.
type Action struct {
	ID   int64
	At   time.Time
	Text string
}

// Actions returns a page of what admins and the operator did. before is 0 for the first page.
func (s *Service) Actions(ctx context.Context, admin User, before int64) (Page[Action], error) {
	if err := s.requireAdmin(ctx, s.db, admin); err != nil {
		return Page[Action]{}, err
	}
	return readPage(before, func(before int64, limit int) ([]Action, error) {
		rows, err := s.db.AdminActions(ctx, before, limit)
		actions := make([]Action, len(rows))
		for i, row := range rows {
			actions[i] = Action{ID: row.ID, At: row.At, Text: actionText(row)}
		}
		return actions, err
	}, func(action Action) int64 { return action.ID })
}

func actionText(row store.AdminAction) string {
	phrase := strings.NewReplacer("{whom}", cmp.Or(row.Address, "a deleted account"), "{detail}", row.Detail).
		Replace(cmp.Or(actionPhrase(EventKind(row.Kind)), row.Kind))
	switch {
	case row.Actor == byCommand:
		return "The operator " + phrase + ", by command."
	case row.Actor == byServer && EventKind(row.Kind) == MemberRemoved:
		return fmt.Sprintf("%s signed in while off the allowlist, which started their %d days.", cmp.Or(row.Address, "A deleted account"), NoticeDays)
	case row.Actor == byServer:
		return fmt.Sprintf("Musette %s at the end of its %d days.", phrase, NoticeDays)
	}
	return cmp.Or(row.Admin, "A former admin") + " " + phrase + "."
}
