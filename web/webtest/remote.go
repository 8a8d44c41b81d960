package webtest

import (
	"net/http"
	"net/http/cookiejar"
	"testing"
)

// VisitorAt returns a client, not signed in, of a site that another process serves.
func VisitorAt(t testing.TB, url string) *Client {
	jar, _ := cookiejar.New(nil) // It cannot fail without options.
	return &Client{Header: http.Header{}, t: t, site: &Site{URL: url}, http: &http.Client{Jar: jar, CheckRedirect: stayOnSite}}
}

// At returns the same client, cookies and all, of a replica on another port.
func (c *Client) At(url string) *Client {
	twin := *c
	twin.site = &Site{URL: url}
	return &twin
}

func stayOnSite(next *http.Request, via []*http.Request) error {
	if next.URL.Host != via[0].URL.Host || len(via) > 5 {
		return http.ErrUseLastResponse
	}
	return nil
}
