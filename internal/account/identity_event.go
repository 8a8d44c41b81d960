package account

import "github.com/musette/musette/internal/store"

// The kinds of event about providers and the outside issuer.
const (
	JoinedThroughProvider     EventKind = "joined_through_provider"
	ResetLinkUsedWithProvider EventKind = "reset_link_used_with_provider"
	IdentityLinked            EventKind = "identity_linked"
	IdentityUnlinked          EventKind = "identity_unlinked"
	IssuerAllowed             EventKind = "issuer_allowed"
)

func identityEventText(row store.AccountEvent) string {
	switch EventKind(row.Kind) {
	case JoinedThroughProvider:
		return "Your account was created at your first sign-in through " + row.Detail + "."
	case ResetLinkUsedWithProvider:
		return "A reset link was used to sign in through a provider, which ended your password and your earlier sign-ins."
	case IdentityLinked:
		return row.Detail + " was linked to your account."
	case IdentityUnlinked:
		return row.Detail + " was unlinked from your account."
	case IssuerAllowed:
		return "Agents that sign in as you through " + row.Detail + " were allowed to read your data."
	}
	return row.Kind
}
