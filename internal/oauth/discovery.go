package oauth

import (
	"cmp"
	"net/url"
	"slices"
	"strings"

	"github.com/musette/musette/internal/account"
)

// Scope is the one scope that clients are told to ask for. Whatever they ask
// for, the user decides what is granted.
const Scope = "mcp"

// The paths of the server's parts.
const (
	ResourcePath         = "/mcp"
	ResourceMetadataPath = "/.well-known/oauth-protected-resource"
	ServerMetadataPath   = "/.well-known/oauth-authorization-server"
	AuthorizePath        = "/oauth/authorize"
	TokenPath            = "/oauth/token"
	RegisterPath         = "/oauth/register"
	RevokePath           = "/oauth/revoke"
	DeviceStartPath      = "/oauth/device"
	// DevicePagePath is short, because people type it.
	DevicePagePath = "/device"
)

// Peer is where a request came from, and what it calls this server.
type Peer struct {
	// Issuer is the server's address as the request spelled it, without a final slash.
	Issuer string
	Client account.Client
}

// ResourceMetadata describes /mcp (RFC 9728).
type ResourceMetadata struct {
	Resource             string   `json:"resource"`
	Name                 string   `json:"resource_name"`
	AuthorizationServers []string `json:"authorization_servers"`
	Scopes               []string `json:"scopes_supported"`
	BearerMethods        []string `json:"bearer_methods_supported"`
}

// ResourceMetadata lists this server first, which is the one that clients pick.
func (s *Service) ResourceMetadata(issuer string) ResourceMetadata {
	return ResourceMetadata{
		Resource: issuer + ResourcePath, Name: "Musette", AuthorizationServers: append([]string{issuer}, s.config.OtherIssuers...),
		Scopes: []string{Scope}, BearerMethods: []string{"header"},
	}
}

// ServerMetadata describes the authorization server (RFC 8414).
type ServerMetadata struct {
	Issuer                string       `json:"issuer"`
	AuthorizationEndpoint string       `json:"authorization_endpoint"`
	TokenEndpoint         string       `json:"token_endpoint"`
	RegistrationEndpoint  string       `json:"registration_endpoint"`
	RevocationEndpoint    string       `json:"revocation_endpoint"`
	DeviceEndpoint        string       `json:"device_authorization_endpoint"`
	Scopes                []string     `json:"scopes_supported"`
	ResponseTypes         []string     `json:"response_types_supported"`
	ResponseModes         []string     `json:"response_modes_supported"`
	GrantTypes            []GrantType  `json:"grant_types_supported"`
	ChallengeMethods      []string     `json:"code_challenge_methods_supported"`
	TokenAuthMethods      []AuthMethod `json:"token_endpoint_auth_methods_supported"`
	TokenAlgorithms       []string     `json:"token_endpoint_auth_signing_alg_values_supported"`
	RevocationAuthMethods []AuthMethod `json:"revocation_endpoint_auth_methods_supported"`
	RevocationAlgorithms  []string     `json:"revocation_endpoint_auth_signing_alg_values_supported"`
	MetadataDocuments     bool         `json:"client_id_metadata_document_supported"`
	Iss                   bool         `json:"authorization_response_iss_parameter_supported,omitempty"`
}

// ServerMetadata describes the server under one spelling of its address.
func (s *Service) ServerMetadata(issuer string) ServerMetadata {
	var algorithms []string
	for _, algorithm := range signatureAlgorithms() {
		algorithms = append(algorithms, string(algorithm))
	}
	return ServerMetadata{
		Issuer: issuer, AuthorizationEndpoint: issuer + AuthorizePath, TokenEndpoint: issuer + TokenPath,
		RegistrationEndpoint: issuer + RegisterPath, RevocationEndpoint: issuer + RevokePath, DeviceEndpoint: issuer + DeviceStartPath,
		Scopes: []string{Scope}, ResponseTypes: []string{"code"}, ResponseModes: []string{"query"},
		GrantTypes: grantTypes(), ChallengeMethods: []string{"S256"},
		TokenAuthMethods: authMethods(), TokenAlgorithms: algorithms, RevocationAuthMethods: authMethods(), RevocationAlgorithms: algorithms,
		MetadataDocuments: true, Iss: !s.config.HideIss,
	}
}

// checkResource refuses a request for any resource but /mcp (RFC 8707). Since
// no token is issued for another, and tokens mean nothing elsewhere, a token
// need not record its own.
func checkResource(issuer string, values url.Values) *Error {
	for _, resource := range values["resource"] {
		if resource != "" && !isOwnAddress(issuer, resource, "", ResourcePath) {
			return refusal(InvalidTarget, "This server gives access to %s only. Use that as the address of the MCP server.", issuer+ResourcePath)
		}
	}
	return nil
}

// isOwnAddress reports whether address is one of these paths on this server. It
// overlooks case, a final slash, a default port, and which name loopback has.
func isOwnAddress(issuer, address string, paths ...string) bool {
	own, ownErr := url.Parse(strings.ToLower(issuer))
	other, err := url.Parse(strings.ToLower(address))
	if ownErr != nil || err != nil || other.User != nil || strings.ContainsAny(address, "?#") {
		return false
	}
	port := map[string]string{"http": "80", "https": "443"}[own.Scheme]
	return other.Scheme == own.Scheme && cmp.Or(other.Port(), port) == cmp.Or(own.Port(), port) &&
		(other.Hostname() == own.Hostname() || isLoopback(own) && isLoopback(other)) &&
		slices.Contains(paths, strings.TrimSuffix(other.EscapedPath(), "/"))
}

// scopeOf spells out a grant, such as "mcp core core:write location".
func scopeOf(access account.Access) string {
	words := []string{Scope}
	add := func(granted bool, word string) {
		if granted {
			words = append(words, word)
		}
	}
	for _, toolset := range access.Toolsets {
		words = append(words, string(toolset))
		add(access.Writes(toolset), string(toolset)+":write")
	}
	add(access.Location, "location")
	add(access.Raw, "raw")
	add(access.Upload, "upload")
	add(access.Compact, "compact")
	return strings.Join(words, " ")
}
