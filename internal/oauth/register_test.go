package oauth_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/musette/musette/internal/oauth"
)

func TestRegistrationChecksItsMetadata(t *testing.T) {
	s := newServer(t)
	const redirects = `{"redirect_uris":["` + callback + `"]`
	for body, want := range map[string]oauth.ErrorCode{
		redirects + `,"scope":"anything","logo_uri":"x","jwks":null,"client_name":"a\u0000b","grant_types":["authorization_code","implicit"]}`: accepted,
		`{"grant_types":["` + string(oauth.GrantDevice) + `"]}`:                                                                                accepted,
		`{}`: oauth.InvalidRedirectURI,
		`[]`: oauth.InvalidClientMetadata,
		redirects + `,"grant_types":["client_credentials"]}`:                                                          oauth.InvalidClientMetadata,
		redirects + `,"token_endpoint_auth_method":"tls_client_auth"}`:                                                oauth.InvalidClientMetadata,
		redirects + `,"token_endpoint_auth_method":"private_key_jwt"}`:                                                oauth.InvalidClientMetadata,
		redirects + `,"token_endpoint_auth_method":"private_key_jwt","jwks_uri":"http://example.com/keys"}`:           oauth.InvalidClientMetadata,
		redirects + `,"token_endpoint_auth_method":"private_key_jwt","jwks":{"keys":[{"kty":"oct","k":"c2VjcmV0"}]}}`: oauth.InvalidClientMetadata,
	} {
		equal(t, outcome(s.Register(t.Context(), s.peer, []byte(body))), want, body)
	}
}

func TestAClientWithASecretMustSendIt(t *testing.T) {
	s := newServer(t)
	for _, method := range []oauth.AuthMethod{"", oauth.AuthSecretBasic, oauth.AuthSecretPost} {
		c := must(s.tryRegister(oauth.Metadata{RedirectURIs: []string{callback}, AuthMethod: method}))
		code := s.code(c.ClientID)
		equal(t, outcome(s.redeem(c.ClientID, code)), oauth.InvalidClient)
		equal(t, outcome(s.redeem(c.ClientID, code, "client_secret", c.Secret+"x")), oauth.InvalidClient)
		tokens := must(s.redeem(c.ClientID, code, "client_secret", c.Secret))
		equal(t, outcome(s.refresh(c.ClientID, tokens)), oauth.InvalidClient)
		equal(t, outcome(0, s.Revoke(t.Context(), s.request(c.ClientID, "token", tokens.Refresh))), oauth.InvalidClient)

		for formID, want := range map[string]oauth.ErrorCode{"": accepted, c.ClientID: accepted, s.register(): oauth.InvalidClient} {
			basic := s.redemption(formID, s.code(c.ClientID))
			basic.BasicID, basic.BasicSecret = c.ClientID, c.Secret
			equal(t, outcome(s.Token(t.Context(), basic)), want)
		}
	}
}

func TestRegistrationIsLimitedPerNetworkAcrossReplicas(t *testing.T) {
	s := newServer(t)
	other, body := s.replica(), []byte(`{"redirect_uris":["`+callback+`"]}`)
	s.peer.Client.IP = "2001:db8::1"
	for range oauth.RegistrationsPerHour {
		s.register()
	}
	for ip, want := range map[string]oauth.ErrorCode{"2001:db8::2": limited, "2001:db8:1::1": accepted} {
		s.peer.Client.IP = ip
		equal(t, outcome(other.Register(t.Context(), s.peer, body)), want, ip)
	}
	s.advance(time.Hour)
	s.peer.Client.IP = "2001:db8::1"
	equal(t, outcome(other.Register(t.Context(), s.peer, body)), accepted)
}

func TestOnlyUnusedClientsArePruned(t *testing.T) {
	s := newServer(t)
	used, unused := s.register(), s.register()
	tokens := s.connect(used)
	s.advance(oauth.UnusedClientLife + time.Second)
	recent := s.register()
	ok(t, s.Prune(t.Context()))
	equal(t, outcome(s.refresh(used, tokens)), accepted)
	equal(t, outcome(s.authorize(recent)), accepted)
	equal(t, outcome(s.refresh(unused, tokens)), oauth.InvalidClient)
}

func TestRegistrationIsLimitedPerSite(t *testing.T) {
	s := newServer(t)
	for i := range oauth.RegistrationsPerSite {
		s.peer.Client.IP = fmt.Sprintf("2001:db8:0:%x::1", i)
		s.register()
	}
	for ip, want := range map[string]oauth.ErrorCode{"2001:db8:0:ffff::1": limited, "2001:db8:1::1": accepted} {
		s.peer.Client.IP = ip
		equal(t, outcome(s.tryRegister(oauth.Metadata{RedirectURIs: []string{callback}})), want, ip)
	}
}

func TestTheOldestUnusedClientMakesRoom(t *testing.T) {
	s := newServer(t)
	register := func() string {
		s.advance(time.Second)
		return s.register()
	}
	used, oldest, older := register(), register(), register()
	s.connect(used)
	s.repeat(oauth.MaxUnusedClients-2, `INSERT INTO oauth_clients (id, secret_hash, metadata, created_at)
		SELECT id || n, secret_hash, metadata, created_at FROM oauth_clients, numbers WHERE id = '`+older+`'`)
	for client, want := range map[string]oauth.ErrorCode{register(): accepted, used: accepted, oldest: oauth.InvalidClient, older: accepted} {
		equal(t, outcome(s.authorize(client)), want)
	}
	equal(t, s.count("oauth_clients"), oauth.MaxUnusedClients+1)
}
