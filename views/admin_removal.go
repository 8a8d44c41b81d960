package views

import (
	"context"
	"fmt"
	"time"

	"github.com/musette/musette/internal/account"
)

// whatNoticeMeans follows a sentence about the people whom an admin is about to bar.
func whatNoticeMeans() string {
	return fmt.Sprintf(" For %d days they can sign in only to export or delete their data. "+
		"Then all of it is deleted for good, unless you let them back in.", account.NoticeDays)
}

// RemoveQuestion asks before a member is removed.
func RemoveQuestion(user account.User) Confirmation {
	consequence := "Their sign-ins, keys, feeds, links and syncs end now." + whatNoticeMeans()
	switch {
	case user.DeleteAt != nil:
		consequence = "They already have a date for the deletion of their data, and it stays."
	case user.Disabled:
		consequence = "They are disabled now, and removing them ends that." + whatNoticeMeans()
	default:
		consequence += " To keep the data, disable them instead."
	}
	return Confirmation{Question: "Remove " + user.Email + "?", Consequence: consequence, Verb: "Remove"}
}

// deadline writes t in full, in the user's zone.
func deadline(ctx context.Context, t time.Time) string {
	return t.In(frameOf(ctx).Now.Location()).Format("2 January 2006 at 15:04")
}
