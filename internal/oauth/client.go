package oauth

import (
	"cmp"
	"context"
	"encoding/json"
	"regexp"
	"slices"
	"strings"

	"github.com/musette/musette/internal/account"
	"github.com/musette/musette/internal/fitness"
)

// AuthMethod is how a client proves who it is.
type AuthMethod string

// The ways in which a client can prove who it is.
const (
	AuthNone          AuthMethod = "none"
	AuthSecretBasic   AuthMethod = "client_secret_basic"
	AuthSecretPost    AuthMethod = "client_secret_post"
	AuthPrivateKeyJWT AuthMethod = "private_key_jwt"
)

func authMethods() []AuthMethod {
	return []AuthMethod{AuthNone, AuthSecretBasic, AuthSecretPost, AuthPrivateKeyJWT}
}

func (m AuthMethod) usesSecret() bool { return m == AuthSecretBasic || m == AuthSecretPost }

// GrantType is a way to get tokens.
type GrantType string

// The ways to get tokens.
const (
	GrantCode    GrantType = "authorization_code"
	GrantRefresh GrantType = "refresh_token"
	GrantDevice  GrantType = "urn:ietf:params:oauth:grant-type:device_code"
)

func grantTypes() []GrantType { return []GrantType{GrantCode, GrantRefresh, GrantDevice} }

// Metadata is the part of a client's description (RFC 7591) that this server
// acts on. The rest, such as a logo, is ignored.
type Metadata struct {
	Name         string          `json:"client_name,omitempty"`
	RedirectURIs []string        `json:"redirect_uris"`
	GrantTypes   []GrantType     `json:"grant_types"`
	AuthMethod   AuthMethod      `json:"token_endpoint_auth_method"`
	JWKS         json.RawMessage `json:"jwks,omitempty"`
	JWKSURI      string          `json:"jwks_uri,omitempty"`
}

// normalize drops the grant types that this server lacks, and adds refresh,
// which every client is given.
func (m *Metadata) normalize() {
	m.Name = fitness.CleanLine(m.Name, account.MaxKeyName)
	asked := m.GrantTypes
	if len(asked) == 0 {
		asked = []GrantType{GrantCode}
	}
	m.GrantTypes = slices.DeleteFunc(grantTypes(), func(t GrantType) bool { return t != GrantRefresh && !slices.Contains(asked, t) })
	if m.RedirectURIs == nil {
		m.RedirectURIs = []string{}
	}
	if string(m.JWKS) == "null" {
		m.JWKS = nil
	}
}

func (m Metadata) may(t GrantType) bool { return slices.Contains(m.GrantTypes, t) }

func (m Metadata) check() error {
	switch {
	case !m.may(GrantCode) && !m.may(GrantDevice):
		return refusal(InvalidClientMetadata, "grant_types must include %s or %s.", GrantCode, GrantDevice)
	case m.may(GrantCode) && len(m.RedirectURIs) == 0, slices.ContainsFunc(m.RedirectURIs, isRefusedRedirect):
		return refusal(InvalidRedirectURI, "redirect_uris must list https:// addresses, or http:// ones on localhost, 127.0.0.1 or [::1], without a user, a fragment, a number for a host, or code, state, iss or error in the query.")
	case !slices.Contains(authMethods(), m.AuthMethod):
		return refusal(InvalidClientMetadata, "token_endpoint_auth_method must be one of %v.", authMethods())
	case m.AuthMethod != AuthPrivateKeyJWT:
		return nil
	case m.JWKS == nil && isHTTPS(m.JWKSURI), m.JWKSURI == "" && len(signingKeys(m.JWKS)) > 0:
		return nil
	}
	return refusal(InvalidClientMetadata, "private_key_jwt needs either jwks with a public signing key, or an https:// jwks_uri.")
}

func isRefusedRedirect(text string) bool { return !isAllowedRedirect(text) }

// client is a registered client, or one that publishes a metadata document.
type client struct {
	Metadata
	id, secretHash string
	// host is where its document is, and empty for a registered client.
	host string
	// public says that it need not prove who it is.
	public bool
}

// Agent is what a user is told of a client that asks for access.
type Agent struct {
	// Name is the client's own choice, and proves nothing.
	Name string
	// Host publishes the client's description. It is empty for a client that
	// registered itself, of which nothing is known.
	Host string
}

func (c client) agent() Agent {
	return Agent{Name: cmp.Or(c.Name, c.host, "Unnamed agent"), Host: c.host}
}

const clientPrefix = "msc_"

var registeredID = regexp.MustCompile(`^` + clientPrefix + `[a-z0-9]{1,64}$`)

func (s *Service) findClient(ctx context.Context, peer Peer, id string) (client, error) {
	if strings.HasPrefix(id, "https://") {
		return s.documentClient(ctx, peer, id)
	}
	unknown := refusal(InvalidClient, "This server does not know the agent, whose registration may have lapsed. Remove Musette from the agent and add it again.")
	if !registeredID.MatchString(id) {
		return client{}, unknown
	}
	row, err := s.db.OAuthClient(ctx, id)
	if err != nil {
		return client{}, missingAs(err, unknown)
	}
	c := client{id: id, secretHash: row.SecretHash}
	err = json.Unmarshal(row.Metadata, &c.Metadata)
	c.public = c.AuthMethod == AuthNone
	return c, err
}
