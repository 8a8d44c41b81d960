package oauth_test

import (
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/musette/musette/internal/oauth"
)

const documentURL = "https://agent.example.com/client.json"

// documentOf is a metadata document. more starts with a comma.
func documentOf(id, more string) string {
	return fmt.Sprintf(`{"client_id":%q,"client_name":"Published agent","redirect_uris":[%q,"other-app://callback"]%s}`, id, callback, more)
}

func (s *server) answerWith(url string, status int) {
	s.internet.Handle(url, func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(status) })
}

func TestAClientWithAMetadataDocumentConnects(t *testing.T) {
	s := newServer(t)
	s.internet.Serve(documentURL, documentOf(documentURL, ""))
	equal(t, must(s.authorize(documentURL)).Agent, oauth.Agent{Name: "Published agent", Host: "agent.example.com"})
	equal(t, outcome(s.authorize(documentURL, "redirect_uri", "other-app://callback")), oauth.InvalidRedirectURI)
	equal(t, s.works(must(s.replica().Token(t.Context(), s.redemption(documentURL, s.code(documentURL))))), true)
	equal(t, len(s.internet.Dialed()), 1, "replicas share the copy")
	equal(t, outcome(s.StartDevice(t.Context(), s.request(documentURL))), oauth.UnauthorizedClient)
}

func TestABadDocumentIsRefusedAndNotKept(t *testing.T) {
	s := newServer(t)
	for _, body := range []string{
		"<html>", documentOf(documentURL+"?", ""), documentOf(documentURL, `,"redirect_uris":[]`),
		documentOf(documentURL, `,"token_endpoint_auth_method":"client_secret_post"`), documentOf(documentURL, `,"token_endpoint_auth_method":"private_key_jwt"`),
		documentOf(documentURL, strings.Repeat(" ", oauth.MaxMetadataBytes)),
	} {
		s.internet.Serve(documentURL, body)
		equal(t, outcome(s.authorize(documentURL)), oauth.InvalidClient, body)
	}
	s.internet.Serve(documentURL+"/moved", documentOf(documentURL, ""))
	s.internet.Handle(documentURL, http.RedirectHandler(documentURL+"/moved", http.StatusFound).ServeHTTP)
	equal(t, outcome(s.authorize(documentURL)), oauth.InvalidClient)
	equal(t, s.count("oauth_documents"), 0)
}

func TestABadDocumentAddressIsRefusedWithoutConnecting(t *testing.T) {
	s := newServer(t)
	s.internet.Point("inside.example.com", "10.0.0.7")
	for _, id := range []string{
		"https://inside.example.com/c", "https://127.0.0.1/c", "https://[::ffff:10.0.0.7]/c", "http://example.com/c", "https://example.com",
		"https://example.com/", "https://example.com/a/../c", "https://example.com/a/%2e%2e/c", "https://example.com/c#x", "https://user@example.com/c",
	} {
		s.internet.Serve(id, documentOf(id, ""))
		equal(t, outcome(s.authorize(id)), oauth.InvalidClient, id)
	}
	equal(t, len(s.internet.Dialed()), 0)
}

func TestDocumentsAreKeptByTheirHeadersWithinBounds(t *testing.T) {
	s := newServer(t)
	for header, life := range map[string]time.Duration{"max-age=1200": 20 * time.Minute, "no-store": oauth.MinDocumentLife, "max-age=99999999": oauth.MaxDocumentLife} {
		id := documentURL + "/" + header
		s.internet.Handle(id, func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Cache-Control", header)
			_, _ = io.WriteString(w, documentOf(id, ""))
		})
		must(s.authorize(id))
		s.internet.Serve(id, documentOf(id, `,"client_name":"Renamed"`))
		s.advance(life - time.Second)
		equal(t, must(s.authorize(id)).Agent.Name, "Published agent", header)
		s.advance(time.Second)
		equal(t, must(s.authorize(id)).Agent.Name, "Renamed", header)
	}
}

func TestAnOutageOfTheDocumentsHostLogsNobodyOut(t *testing.T) {
	s := newServer(t)
	s.internet.Serve(documentURL, documentOf(documentURL, ""))
	tokens := s.connect(documentURL)
	s.answerWith(documentURL, http.StatusBadGateway)
	s.advance(oauth.MaxDocumentLife)
	tokens = must(s.refresh(documentURL, must(s.refresh(documentURL, tokens))))
	equal(t, len(s.internet.Dialed()), 2, "a failing host is not asked at every request")
	s.internet.Serve(documentURL, "<html>Back soon</html>")
	s.advance(time.Hour)
	tokens = must(s.refresh(documentURL, tokens))

	s.advance(oauth.StaleLife)
	ok(t, s.Prune(t.Context()))
	equal(t, outcome(s.refresh(documentURL, tokens)), oauth.TemporarilyUnavailable)
	s.internet.Serve(documentURL, documentOf(documentURL, ""))
	tokens = must(s.refresh(documentURL, tokens))

	s.answerWith(documentURL, http.StatusGone)
	s.advance(oauth.MaxDocumentLife)
	equal(t, outcome(s.refresh(documentURL, tokens)), oauth.InvalidClient, "a withdrawn document is no outage")
}

func TestFetchesAreLimited(t *testing.T) {
	s := newServer(t)
	s.internet.Serve(documentURL, documentOf(documentURL, ""))
	s.internet.Point("nowhere.example.com")
	must(s.authorize(documentURL))
	s.advance(oauth.MaxDocumentLife)
	for i := range oauth.FetchesPerHour {
		equal(t, outcome(s.authorize(fmt.Sprint("https://nowhere.example.com/", i))), oauth.InvalidClient)
	}
	equal(t, outcome(s.authorize(documentURL+"/new")), limited)
	equal(t, outcome(s.authorize(documentURL)), accepted, "a known client is not shut out")
	equal(t, len(s.internet.Dialed()), 1)
}
