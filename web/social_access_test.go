package web_test

import (
	"fmt"
	"testing"

	"github.com/musette/musette/internal/account"
	"github.com/musette/musette/internal/fitness"
	"github.com/musette/musette/web/webtest"
)

func socialRules() map[string]rule {
	return map[string]rule{
		"POST /signin/provider": {class: public, form: "provider=google"},
		"POST /signin/link":     {class: public, form: "link={link}", readOnly: true},

		"GET /signin/:provider/callback":  {class: public, testedApart: true},
		"POST /signin/:provider/callback": {class: public, testedApart: true},
		"GET /welcome/:token":             {class: public, testedApart: true},
		"POST /welcome/:token":            {class: public, testedApart: true},
		"POST /welcome/:token/request":    {class: public, testedApart: true},

		"POST /settings/identities":            {class: ownData, form: "provider=github"},
		"GET /settings/identities/:id/unlink":  {class: ownData, id: "identity"},
		"POST /settings/identities/:id/unlink": {class: ownData, id: "identity"},
		"POST /settings/identities/:id/allow":  {class: ownData, id: "identity"},
		"POST /settings/claims/:id/confirm":    {class: ownData, id: "claim"},

		"POST /admin/requests/:id/approve": {class: adminOnly, id: "access request"},
		"POST /admin/requests/:id/dismiss": {class: adminOnly, id: "access request"},
	}
}

// addSocialData gives the owner an identity whose agents are revoked and a claim
// from another issuer, and the admins a request for access.
func (w *world) addSocialData(t *testing.T, owner webtest.Person) {
	t.Helper()
	ctx, accounts := t.Context(), w.site.Accounts
	claim := func(issuer, name string) int64 {
		proof := account.Proof{Issuer: issuer, Subject: "1", Provider: name, Emails: []string{ownerEmail}}
		if _, err := accounts.AuthenticateProof(ctx, proof); !fitness.Is(err, fitness.Unauthorized) {
			t.Fatalf("got %v", err)
		}
		w.markers = append(w.markers, name)
		return must(accounts.Claims(ctx, owner.User))(t)[0].ID
	}
	check(t, accounts.ConfirmClaim(ctx, owner.User, claim(w.site.Issuer.URL, "Marker ID")))
	check(t, accounts.RevokeGrant(ctx, owner.User, must(accounts.Grants(ctx, owner.User))(t)[0].ID))
	w.ids["identity"] = fmt.Sprint(must(accounts.Identities(ctx, owner.User))(t)[0].ID)
	w.ids["claim"] = fmt.Sprint(claim("https://id.example.org", "Marker issuer"))

	trip := must(accounts.StartTrip(ctx, account.NewTrip{Browser: "browser"}, account.Client{}))(t)
	arrival := must(accounts.Arrive(ctx, trip, account.Proof{Subject: "2", Provider: "GitHub", Emails: []string{"hopeful@example.net"}}, account.Client{}))(t)
	check(t, accounts.AskForAccess(ctx, "browser", arrival.NewcomerToken))
	admin := must(accounts.UserByEmail(ctx, "admin@example.com"))(t)
	w.ids["access request"] = fmt.Sprint(must(accounts.AccessRequests(ctx, admin))(t)[0].ID)
}
