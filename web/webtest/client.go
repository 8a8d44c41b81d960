package webtest

import (
	"bytes"
	"io"
	"net/http"
	"net/http/cookiejar"
	"net/url"
	"strings"
	"testing"

	"github.com/PuerkitoBio/goquery"
)

// Client is a browser without script: it keeps cookies and follows redirects
// within the site. A request that gets no reply fails the test.
type Client struct {
	// Header is sent with every request. "Host" replaces the host name.
	Header http.Header

	t    testing.TB
	site *Site
	http *http.Client
}

// Visitor returns a client that is not signed in.
func (s *Site) Visitor() *Client {
	jar, _ := cookiejar.New(nil) // It cannot fail without options.
	return &Client{Header: http.Header{}, t: s.t, site: s, http: &http.Client{
		Jar:           jar,
		Transport:     s.listener.Client().Transport,
		CheckRedirect: stayOnSite,
	}}
}

// For returns the same client, cookies and all, reporting to a subtest.
func (c *Client) For(t testing.TB) *Client {
	twin := *c
	twin.t = t
	return &twin
}

// Get fetches a path, or a link whatever host it names, from this site.
func (c *Client) Get(address string) *Page {
	c.t.Helper()
	return c.Do(http.MethodGet, address, nil, nil)
}

// Post sends exactly these values, with no token added. Page.Form fills in a
// page's real form instead.
func (c *Client) Post(address string, values url.Values) *Page {
	c.t.Helper()
	header := http.Header{"Content-Type": {"application/x-www-form-urlencoded"}}
	return c.Do(http.MethodPost, address, header, strings.NewReader(values.Encode()))
}

// Do sends any request to this site.
func (c *Client) Do(method, address string, header http.Header, body io.Reader) *Page {
	c.t.Helper()
	request, err := http.NewRequestWithContext(c.t.Context(), method, onSite(c.t, c.site.URL, address), body)
	if err != nil {
		c.t.Fatal(err)
	}
	for _, source := range []http.Header{c.Header, header} {
		for name, values := range source {
			request.Header[http.CanonicalHeaderKey(name)] = values
		}
	}
	request.Host = request.Header.Get("Host")
	reply, err := c.http.Do(request)
	if err != nil {
		c.t.Fatal(err)
	}
	defer reply.Body.Close()
	content, err := io.ReadAll(reply.Body)
	if err != nil {
		c.t.Fatal(err)
	}
	document, err := goquery.NewDocumentFromReader(bytes.NewReader(content))
	if err != nil {
		c.t.Fatal(err)
	}
	return &Page{Document: document, Status: reply.StatusCode, Header: reply.Header, URL: reply.Request.URL, Body: string(content), client: c}
}

// CSRFToken is the token that this client's forms carry.
func (c *Client) CSRFToken() string {
	c.t.Helper()
	return c.Get("/settings").Form("form").Values.Get("csrf")
}

// Cookies are those that the client would send to the site.
func (c *Client) Cookies() []*http.Cookie {
	address, _ := url.Parse(c.site.URL) // The listener's own address is valid.
	return c.http.Jar.Cookies(address)
}
