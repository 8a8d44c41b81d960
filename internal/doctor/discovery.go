package doctor

import (
	"context"
	"encoding/json"
	"net/http"
	"slices"
	"strings"

	"github.com/musette/musette/internal/oauth"
)

const staleFix = "Remove any copy of this document that the proxy serves, so that Musette's own gets through."

// fetchDocument returns the failure of check if there is no such JSON document.
func fetchDocument[T any](ctx context.Context, d Deployment, check subject, path string) (document T, failure *Check) {
	r := d.get(ctx, path)
	if r.err != nil || r.status != http.StatusOK {
		return document, new(d.unexpected(check, r))
	}
	if json.Unmarshal(r.body, &document) != nil {
		return document, new(check.fail(path+" is not a discovery document.", passThroughFix))
	}
	return document, nil
}

// checkResourceDiscovery reads both forms, since clients differ in which they ask for.
func (d Deployment) checkResourceDiscovery(ctx context.Context) Check {
	const check subject = "Resource discovery"
	for _, path := range []string{oauth.ResourceMetadataPath + oauth.ResourcePath, oauth.ResourceMetadataPath} {
		switch document, failure := fetchDocument[oauth.ResourceMetadata](ctx, d, check, path); {
		case failure != nil:
			return *failure
		case document.Resource != d.at(oauth.ResourcePath):
			return check.fail(path+" describes "+quote(document.Resource)+", so agents will refuse it.", d.addressFix())
		case !slices.Contains(document.AuthorizationServers, d.URL.String()):
			return check.fail(path+" does not name this server as one to sign in at.", staleFix)
		}
	}
	return check.ok("It describes %s.", d.at(oauth.ResourcePath))
}

func (d Deployment) checkServerDiscovery(ctx context.Context) Check {
	const check subject = "Authorization discovery"
	document, failure := fetchDocument[oauth.ServerMetadata](ctx, d, check, oauth.ServerMetadataPath)
	isElsewhere := func(endpoint string) bool { return !strings.HasPrefix(endpoint, d.at("/")) }
	switch {
	case failure != nil:
		return *failure
	case document.Issuer != d.URL.String():
		return check.fail("The issuer is "+quote(document.Issuer)+", so agents will refuse it.", d.addressFix())
	case slices.ContainsFunc([]string{document.AuthorizationEndpoint, document.TokenEndpoint, document.RegistrationEndpoint}, isElsewhere):
		return check.fail("The endpoint for authorization, tokens or registration is missing or on another host.", staleFix)
	case !slices.Contains(document.ChallengeMethods, "S256"):
		return check.fail("PKCE with S256 is not offered, so agents will not sign in.", staleFix)
	}
	return check.ok("The issuer and its endpoints are at this address, and it offers PKCE with S256.")
}
