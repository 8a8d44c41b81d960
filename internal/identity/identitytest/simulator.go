// Package identitytest simulates sign-in providers on loopback: an OpenID
// provider at the simulator's own address, and Google, Apple and GitHub behind
// its Transport. It shares no wire types with the client.
package identitytest

import (
	"crypto/ecdsa"
	"crypto/x509"
	"encoding/json"
	"encoding/pem"
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/musette/musette/internal/identity"
)

// The client that every provider knows.
const (
	ClientID     = "musette-client"
	ClientSecret = "the-client-secret"

	appleTeamID, appleKeyID = "TEAM123456", "KEY1234567"
)

// Claims are those of a JWT. Where they are laid over others, nil removes one.
type Claims map[string]any

// Person is who is signed in at the providers.
type Person struct {
	// Subject must be a number for GitHub.
	Subject, Email string
	Unverified     bool
	// OtherEmails are further verified addresses, which only GitHub lists.
	OtherEmails []string
}

// Quirks make the providers depart from their usual answers.
type Quirks struct {
	// Claims are laid over those of each ID token, and UserInfo over that endpoint's.
	Claims, UserInfo Claims
	// Forged signs with a key that is not published, under the id of one that is.
	Forged bool
	// Refusal is sent back in place of a code.
	Refusal string
	// FormPost sends the browser back by a POST, as Apple does.
	FormPost bool
	// Down answers everything with 503.
	Down bool
}

// Simulator is the providers. It stops when the test ends.
type Simulator struct {
	// Issuer is the OpenID provider's address. Its host is localhost, which
	// browsers take for another site than 127.0.0.1.
	Issuer string

	t        testing.TB
	now      func() time.Time
	server   *httptest.Server
	appleKey *ecdsa.PrivateKey

	mu         sync.Mutex
	person     Person
	quirks     Quirks
	key        *ecdsa.PrivateKey
	keyID      int
	keyFetches int
	codes      map[string]approval
	tokens     map[string]Person
	secrets    []string
}

// Start starts the providers, on this clock.
func Start(t testing.TB, now func() time.Time) *Simulator {
	s := &Simulator{t: t, now: now, appleKey: newKey(t), key: newKey(t), codes: map[string]approval{}, tokens: map[string]Person{}}
	mux := http.NewServeMux()
	s.server = httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		s.mu.Lock()
		defer s.mu.Unlock()
		if s.quirks.Down {
			http.Error(w, "down for maintenance", http.StatusServiceUnavailable)
			return
		}
		mux.ServeHTTP(w, r)
	}))
	s.Issuer = "http://" + strings.Replace(s.server.Listener.Addr().String(), "127.0.0.1", "localhost", 1)
	s.route(mux)
	s.server.Start()
	t.Cleanup(s.server.Close)
	return s
}

// Settings turns on all four providers, and the OpenID one as the outside issuer too.
func (s *Simulator) Settings() identity.Settings {
	der, err := x509.MarshalPKCS8PrivateKey(s.appleKey)
	if err != nil {
		s.t.Fatal(err)
	}
	return identity.Settings{
		GoogleClientID: ClientID, GoogleClientSecret: ClientSecret,
		GitHubClientID: ClientID, GitHubClientSecret: ClientSecret,
		AppleClientID: ClientID, AppleTeamID: appleTeamID, AppleKeyID: appleKeyID,
		ApplePrivateKey: string(pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: der})),
		OIDCIssuer:      s.Issuer, OIDCClientID: ClientID, OIDCClientSecret: ClientSecret, OIDCName: "Club ID",
		JWTIssuer: s.Issuer,
	}
}

// RoundTrip takes requests for the simulated hosts to the simulator, and refuses all others.
func (s *Simulator) RoundTrip(request *http.Request) (*http.Response, error) {
	origin := request.URL.Scheme + "://" + request.URL.Host
	if !slices.Contains([]string{
		s.Issuer, "https://accounts.google.com", "https://oauth2.googleapis.com", "https://www.googleapis.com",
		"https://appleid.apple.com", "https://github.com", "https://api.github.com",
	}, origin) {
		return nil, fmt.Errorf("%s is not simulated", origin)
	}
	request = request.Clone(request.Context())
	request.Host = request.URL.Host
	request.URL.Scheme, request.URL.Host = "http", s.server.Listener.Addr().String()
	return s.server.Client().Transport.RoundTrip(request)
}

// SignIn says who approves from now on.
func (s *Simulator) SignIn(person Person) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.person = person
}

// Set replaces the quirks.
func (s *Simulator) Set(quirks Quirks) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.quirks = quirks
}

// Secrets are the codes and tokens that have been handed out.
func (s *Simulator) Secrets() []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.secrets)
}

func writeJSON(w http.ResponseWriter, status int, value any) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(value) // A client that has gone needs no answer.
}
