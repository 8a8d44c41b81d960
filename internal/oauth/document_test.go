package oauth_test

import (
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/go-jose/go-jose/v4"

	"github.com/musette/musette/internal/oauth"
	"github.com/musette/musette/internal/safehttp/safehttptest"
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
	for _, body := range []string{"<html>Back soon</html>", `{"error":"Back soon"}`, `{"client_id":null}`, "null", "[]"} {
		s.internet.Serve(documentURL, body)
		s.advance(time.Hour)
		tokens = must(s.refresh(documentURL, tokens))
	}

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

func TestASiteUsesUpOnlyItsOwnFetchesOfNewDocuments(t *testing.T) {
	s := newServer(t)
	s.internet.Serve(documentURL, documentOf(documentURL, ""))
	must(s.authorize(documentURL))
	s.advance(oauth.MaxDocumentLife)
	s.internet.Point("agent.example.com")
	for i := range oauth.NewFetchesPerHost {
		s.peer.Client.IP = fmt.Sprintf("2001:db8:0:%x::1", i)
		equal(t, outcome(s.authorize(fmt.Sprint(documentURL, i))), oauth.InvalidClient)
	}
	s.internet.Point("agent.example.com", safehttptest.PublicAddress)
	const other = documentURL + "/new"
	s.internet.Serve(other, documentOf(other, ""))
	s.internet.Serve(documentURL, documentOf(documentURL, `,"client_name":"Renamed"`))
	equal(t, outcome(s.authorize(other)), limited)
	equal(t, must(s.authorize(documentURL)).Agent.Name, "Renamed")
	s.peer.Client.IP = "2001:db8:1::1"
	equal(t, outcome(s.authorize(other)), accepted)
}

func TestTheOldestUnusedDocumentMakesRoom(t *testing.T) {
	s, key := newServer(t), newKey()
	s.internet.Serve(keysURL, string(keySet(key)))
	s.internet.Serve(documentURL, documentOf(documentURL, `,"token_endpoint_auth_method":"private_key_jwt","jwks_uri":"`+keysURL+`"`))
	equal(t, s.redeemWith(documentURL, sign(jose.ES256, key, s.claims(documentURL))), accepted)
	fetch := func(name string) {
		s.advance(time.Second)
		s.internet.Serve(documentURL+name, documentOf(documentURL+name, ""))
		must(s.authorize(documentURL + name))
	}
	fetch("/oldest")
	fetch("/many")
	s.repeat(oauth.MaxUnusedDocuments-2, `INSERT INTO oauth_documents (client_id, kind, url, body, fetched_at, fresh_until)
		SELECT client_id || n, kind, url, body, fetched_at, fresh_until FROM oauth_documents, numbers WHERE url LIKE '%/many'`)
	fetch("/newest")
	equal(t, []int{s.count("oauth_documents"), s.count("oauth_documents WHERE url LIKE '%/oldest'")}, []int{oauth.MaxUnusedDocuments + 2, 0})
}
