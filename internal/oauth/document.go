package oauth

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/musette/musette/internal/fitness"
	"github.com/musette/musette/internal/store"
)

// How long a fetched document is used without asking again: what its headers
// say, within these bounds. While its host fails, it serves for StaleLife.
const (
	MinDocumentLife     = 5 * time.Minute
	defaultDocumentLife = time.Hour
	MaxDocumentLife     = day
	StaleLife           = 7 * day
	// refetchPause is the least time between two fetches of a known document.
	refetchPause = time.Minute
)

// metadataDocument is what a client publishes at the URL that is its id.
type metadataDocument struct {
	Metadata
	ID string `json:"client_id"`
	// Alternatives are the methods that it can use beside AuthMethod.
	Alternatives []AuthMethod `json:"token_endpoint_auth_methods_supported"`
}

func (s *Service) documentClient(ctx context.Context, peer Peer, id string) (c client, err error) {
	address := parseAddress(id)
	if address == nil || len(address.Path) < 2 || slices.ContainsFunc(strings.Split(address.Path, "/"), isDots) {
		return client{}, refusal(InvalidClient, "A client_id that is a URL needs a path, and no user, fragment or dot segment.")
	}
	err = s.load(ctx, peer, document{client: id, url: id, kind: "metadata document", member: "client_id", maxBytes: MaxMetadataBytes, read: func(body []byte) (err error) {
		c, err = readMetadataDocument(id, body)
		return err
	}})
	c.host = strings.ToLower(address.Host)
	return c, err
}

func isDots(segment string) bool { return segment == "." || segment == ".." }

func readMetadataDocument(id string, body []byte) (client, error) {
	var d metadataDocument
	if json.Unmarshal(body, &d) != nil || d.ID != id {
		return client{}, errors.New("It must be a JSON object whose client_id is its own URL.")
	}
	d.normalize()
	// One document serves every server, so it may list forms that only others take.
	d.RedirectURIs = slices.DeleteFunc(d.RedirectURIs, isRefusedRedirect)
	public := slices.Contains(d.Alternatives, AuthNone)
	if d.AuthMethod == "" && slices.Contains(d.Alternatives, AuthPrivateKeyJWT) {
		d.AuthMethod = AuthPrivateKeyJWT
	}
	d.AuthMethod = cmp.Or(d.AuthMethod, AuthNone)
	if d.AuthMethod.usesSecret() {
		return client{}, errors.New("It cannot use a shared secret.")
	}
	return client{Metadata: d.Metadata, id: id, public: public || d.AuthMethod == AuthNone}, d.check()
}

// document is something that a client publishes.
type document struct {
	// url has passed parseAddress. kind names the document to people.
	client, url, kind string
	// member is a name that every such document has, and no error page.
	member   string
	maxBytes int64
	// read takes the body, or says in a sentence why not. Only what it takes is kept.
	read func(body []byte) error
	// doubted asks for a new copy even while the kept one is fresh.
	doubted bool
}

// load reads a document from the kept copy or from its host. When the host
// fails, an old copy stands in, so that connected agents outlast the outage.
func (s *Service) load(ctx context.Context, peer Peer, d document) error {
	now := s.now()
	kept, err := s.db.OAuthDocument(ctx, d.client, d.kind, d.url)
	if err != nil && !fitness.Is(err, fitness.NotFound) {
		return err
	}
	known, age := err == nil, now.Sub(kept.FetchedAt)
	if known && now.Before(kept.FreshUntil) && (!d.doubted || age < refetchPause) {
		return d.read(kept.Body)
	}
	limits := []limit{{"look-ups of agents", peer.Client.Network(), FetchesPerHour, time.Hour}}
	if !known {
		host := strings.ToLower(parseAddress(d.url).Hostname())
		limits = append(limits, limit{"look-ups of agents", peer.Client.Site() + " at " + host, NewFetchesPerHost, time.Hour})
	}
	limited := s.spend(ctx, limits...)
	if limited == nil {
		if err := s.fetch(ctx, d, known); !errors.Is(err, errUnreachable) {
			return err
		}
	}
	switch {
	case known && age < StaleLife:
		if limited == nil && !now.Before(kept.FreshUntil) {
			kept.FreshUntil = now.Add(refetchPause)
			if err := s.db.SaveOAuthDocument(ctx, kept); err != nil {
				return err
			}
		}
		return d.read(kept.Body)
	case limited != nil:
		return limited
	case known:
		// On invalid_client, a connected client would throw its tokens away.
		return refusal(TemporarilyUnavailable, "The agent's %s cannot be fetched at present. Try again later.", d.kind)
	}
	// The cause is left out: it would tell a stranger about this server's network.
	return refusal(InvalidClient, "The agent's %s could not be fetched. It must be JSON at a public HTTPS address, without redirects, and within %d KiB.", d.kind, d.maxBytes>>10)
}

var errUnreachable = errors.New("the document's host gave no usable answer")

func hasMember(body []byte, name string) bool {
	var object map[string]*json.RawMessage
	return json.Unmarshal(body, &object) == nil && object[name] != nil
}

// fetch reads a document from its host and keeps it. known says that there is a copy already.
func (s *Service) fetch(ctx context.Context, d document, known bool) error {
	reply, err := s.config.Fetcher.Get(ctx, d.url, d.maxBytes)
	switch {
	case reply.Status == http.StatusNotFound || reply.Status == http.StatusGone:
		return cmp.Or[error](s.db.DeleteOAuthDocument(ctx, d.client, d.kind), refusal(InvalidClient, "The agent's %s is not at its address.", d.kind))
	case err != nil || reply.Status != http.StatusOK || !json.Valid(reply.Body), known && !hasMember(reply.Body, d.member):
		// A CDN's error page may come with a 200, and as JSON.
		return errUnreachable
	}
	if err := d.read(reply.Body); err != nil {
		return refusal(InvalidClient, "The agent's %s is not valid. %s", d.kind, err)
	}
	if !known {
		if err := s.db.TrimOAuthDocuments(ctx, MaxUnusedDocuments-1); err != nil {
			return err
		}
	}
	now := s.now()
	life := min(max(reply.FreshFor(now, defaultDocumentLife), MinDocumentLife), MaxDocumentLife)
	return s.db.SaveOAuthDocument(ctx, store.OAuthDocument{ClientID: d.client, Kind: d.kind, URL: d.url, Body: reply.Body, FetchedAt: now, FreshUntil: now.Add(life)})
}
