package account_test

import (
	"fmt"
	"testing"

	"github.com/musette/musette/internal/account"
	"github.com/musette/musette/internal/fitness"
)

func (s server) askForAccess(email string) (token string, err error) {
	token = must(s.arrive(proofOf(email, email))).NewcomerToken
	return token, s.AskForAccess(s.t.Context(), thisBrowser, token)
}

func TestAskingForAccess(t *testing.T) {
	s, admin, athlete := newClub(t)
	ctx, token := t.Context(), must(s.askForAccess("new@example.org"))
	must(s.askForAccess("new@example.org"))
	must(s.askForAccess("pest@example.org"))
	refused(t, errOf2(s.Welcome(ctx, thisBrowser, token, "", home)), fitness.Forbidden)
	newcomer := must(s.Newcomer(ctx, thisBrowser, token))
	equal(t, []bool{newcomer.Allowed, newcomer.Asked}, []bool{false, true})

	requests := must(s.AccessRequests(ctx, admin))
	equal(t, len(requests), 2)
	refused(t, errOf(s.AccessRequests(ctx, athlete)), fitness.Forbidden)
	refused(t, errOf(s.AnswerAccessRequest(ctx, athlete, requests[0].ID, true)), fitness.Forbidden)
	equal(t, must(s.AnswerAccessRequest(ctx, admin, requests[0].ID, true)), "new@example.org")
	ok(t, errOf2(s.Welcome(ctx, thisBrowser, token, "", home)))

	must(s.AnswerAccessRequest(ctx, admin, requests[1].ID, false))
	refused(t, errOf(s.AnswerAccessRequest(ctx, admin, requests[1].ID, true)), fitness.NotFound)
	refused(t, errOf2(s.Welcome(ctx, thisBrowser, must(s.askForAccess("pest@example.org")), "", home)), fitness.Forbidden)
	equal(t, len(must(s.AccessRequests(ctx, admin))), 0)
	s.advance(account.AccessRequestLifetime)
	must(s.askForAccess("pest@example.org"))
	equal(t, len(must(s.AccessRequests(ctx, admin))), 1)
}

func TestRequestsAreBoundedAndPruned(t *testing.T) {
	s := newServer(t)
	for i := range account.MaxAccessRequests {
		must(s.askForAccess(fmt.Sprintf("n%d@example.org", i)))
	}
	token, err := s.askForAccess("last@example.org")
	refused(t, err, fitness.Conflict)
	s.advance(account.NewcomerLifetime)
	refused(t, errOf(s.Newcomer(t.Context(), thisBrowser, token)), fitness.NotFound)
	ok(t, s.Prune(t.Context()))
	equal(t, []int{s.count("newcomers"), s.count("access_requests")}, []int{0, account.MaxAccessRequests})
	s.advance(account.AccessRequestLifetime)
	ok(t, s.Prune(t.Context()))
	equal(t, s.count("access_requests"), 0)
}

func TestNewcomerIsJudgedWhenJoining(t *testing.T) {
	s, admin, _ := newClub(t)
	ctx := t.Context()
	ok(t, s.Allow(ctx, admin, "example.org"))
	first, second := must(s.arrive(proofOf("1", "a@example.org"))), must(s.arrive(proofOf("2", "b@example.org")))
	s.user("a@example.org")
	refused(t, errOf2(s.Welcome(ctx, thisBrowser, first.NewcomerToken, "", home)), fitness.Conflict)
	ok(t, s.Disallow(ctx, admin, "example.org"))
	refused(t, errOf2(s.Welcome(ctx, thisBrowser, second.NewcomerToken, "", home)), fitness.Forbidden)
}
