package account

import (
	"context"
	"time"

	"github.com/musette/musette/internal/fitness"
	"github.com/musette/musette/internal/store"
)

// EventKind says what was done to an account. The values are stored.
type EventKind string

// The kinds of event.
const (
	Joined                 EventKind = "joined"
	CreatedByCommand       EventKind = "created_by_command"
	PasswordChanged        EventKind = "password_changed"
	ResetLinkMade          EventKind = "reset_link_made"
	ResetLinkMadeByCommand EventKind = "reset_link_made_by_command"
	ResetLinkUsed          EventKind = "reset_link_used"
	GrantsRevokedByReset   EventKind = "grants_revoked_by_reset"
	RoleGiven              EventKind = "admin_role_given"
	RoleTaken              EventKind = "admin_role_taken"
	AccountDisabled        EventKind = "disabled"
	AccountEnabled         EventKind = "enabled"
	MemberRemoved          EventKind = "removed"
	Readmitted             EventKind = "readmitted"
	DeletionCancelled      EventKind = "deletion_cancelled"
	QuotaChanged           EventKind = "quota_changed"
	KeyCreated             EventKind = "key_created"
	KeyCreatedByCommand    EventKind = "key_created_by_command"
	KeyRevoked             EventKind = "key_revoked"
	KeyChanged             EventKind = "key_changed"
	AgentApproved          EventKind = "agent_approved"
	AgentChanged           EventKind = "agent_changed"
	AgentRevoked           EventKind = "agent_revoked"
	AgentLeft              EventKind = "agent_left"
	AgentCodeReplayed      EventKind = "agent_code_replayed"
	ImportByCommand        EventKind = "import_by_command"
	ExportByCommand        EventKind = "export_by_command"
	Exported               EventKind = "exported"
)

// Event is something that was done to an account, for its user to see.
type Event struct {
	ID   int64
	At   time.Time
	Kind EventKind
	// Text is a sentence addressed to the user.
	Text string
}

func eventText(row store.AccountEvent) string {
	admin, key := "An admin", "“"+row.Detail+"”"
	if row.Admin != "" {
		admin = "The admin " + row.Admin
	}
	switch EventKind(row.Kind) {
	case Joined:
		return "Your account was created through a link."
	case CreatedByCommand:
		return "The operator created your account by command."
	case PasswordChanged:
		return "Your password was changed."
	case ResetLinkMade:
		return admin + " made a link that resets your password."
	case ResetLinkMadeByCommand:
		return "The operator made a link that sets your password, by command."
	case ResetLinkUsed:
		return "Your password was set through a link, which ended your earlier sign-ins."
	case GrantsRevokedByReset:
		return "All of your keys and agents were revoked when a reset link was used."
	case RoleGiven:
		return admin + " made you an admin."
	case RoleTaken:
		return admin + " took away your admin role."
	case AccountDisabled:
		return admin + " disabled your account, which ended your sign-ins and keys."
	case AccountEnabled:
		return admin + " enabled your account."
	case MemberRemoved:
		return "You were removed from this server, which ended your sign-ins and keys and set a date for deleting your account."
	case Readmitted:
		return admin + " let you back in."
	case DeletionCancelled:
		return "The deletion of your account was cancelled."
	case QuotaChanged:
		return admin + " set your daily quota to " + row.Detail + "."
	case KeyCreated:
		return "The key " + key + " was created."
	case KeyCreatedByCommand:
		return "The operator created the key " + key + " by command."
	case KeyRevoked:
		return "The key " + key + " was revoked."
	case KeyChanged:
		return "What the key " + key + " may do was changed."
	case AgentApproved:
		return "The agent " + key + " was allowed to connect."
	case AgentChanged:
		return "What the agent " + key + " may do was changed."
	case AgentRevoked:
		return "The agent " + key + " was revoked."
	case AgentLeft:
		return "The agent " + key + " disconnected itself."
	case AgentCodeReplayed:
		return "The agent " + key + " was disconnected, because its one-time code was used twice."
	case ImportByCommand:
		return "The operator imported files into your account by command."
	case Exported:
		return "Your data was exported on the site."
	case ExportByCommand:
		return "The operator exported your data by command."
	}
	return identityEventText(row)
}

// note adds to a user's log and, if an admin or a command acted, to the admins'.
func (s *Service) note(ctx context.Context, db *store.Store, user fitness.UserID, admin *fitness.UserID, kind EventKind, detail string) error {
	if err := db.AddAccountEvent(ctx, user, admin, s.now(), string(kind), detail); err != nil || actionPhrase(kind) == "" {
		return err
	}
	action := store.AdminAction{At: s.now(), Actor: byCommand, Kind: string(kind), MemberID: &user}
	if admin != nil {
		// A command's detail is the name of a key, which is the user's own.
		action.Actor, action.AdminID, action.Detail = byAdmin, admin, detail
	} else if kind == MemberRemoved {
		action.Actor = byServer
	}
	return db.AddAdminAction(ctx, action)
}

// NoteByCommand tells a user, in their log, of ImportByCommand, ExportByCommand
// or Exported. Call it before the work, so that stopping halfway hides nothing.
func (s *Service) NoteByCommand(ctx context.Context, user User, kind EventKind) error {
	return s.note(ctx, s.db, user.ID, nil, kind, "")
}

// Events returns a page of a user's account events. before is 0 for the first page.
func (s *Service) Events(ctx context.Context, user User, before int64) (Page[Event], error) {
	return readPage(before, func(before int64, limit int) ([]Event, error) {
		rows, err := s.db.AccountEvents(ctx, user.ID, before, limit)
		events := make([]Event, len(rows))
		for i, row := range rows {
			events[i] = Event{ID: row.ID, At: row.At, Kind: EventKind(row.Kind), Text: eventText(row)}
		}
		return events, err
	}, func(event Event) int64 { return event.ID })
}
