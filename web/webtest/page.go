package webtest

import (
	"net/http"
	"net/url"
	"strings"

	"github.com/PuerkitoBio/goquery"
)

// Page is a reply, after any redirects.
type Page struct {
	*goquery.Document
	Status int
	Header http.Header
	URL    *url.URL
	Body   string

	client *Client
}

// TextOf is the text of what the selector matches, with single spaces.
func (p *Page) TextOf(selector string) string {
	texts := p.Find(selector).Map(func(_ int, s *goquery.Selection) string { return s.Text() })
	return strings.Join(strings.Fields(strings.Join(texts, " ")), " ")
}

// Want stops the test unless the reply has this status and its text holds
// each of texts.
func (p *Page) Want(status int, texts ...string) *Page {
	p.client.t.Helper()
	text := p.TextOf("body")
	if p.Status != status {
		p.client.t.Fatalf("%s: status %d, want %d: %s", p.URL.Path, p.Status, status, text)
	}
	for _, want := range texts {
		if !strings.Contains(text, want) {
			p.client.t.Fatalf("%s does not say %q: %s", p.URL.Path, want, text)
		}
	}
	return p
}

// WantNone fails the test if one of texts is anywhere in the reply's source.
func (p *Page) WantNone(texts ...string) *Page {
	p.client.t.Helper()
	for _, text := range texts {
		if strings.Contains(p.Body, text) || strings.Contains(p.Text(), text) {
			p.client.t.Errorf("%s shows %q", p.URL.Path, text)
		}
	}
	return p
}

// WantPath stops the test unless the redirects ended at path.
func (p *Page) WantPath(path string) *Page {
	p.client.t.Helper()
	if p.URL.Path != path {
		p.client.t.Fatalf("ended at %s with status %d, want %s: %s", p.URL.Path, p.Status, path, p.TextOf("main"))
	}
	return p
}

// FieldError is the message shown beside the control with this name.
func (p *Page) FieldError(name string) string {
	control := `:has([name="` + name + `"])`
	return p.TextOf(".field" + control + " .field-error, fieldset" + control + " .field-error")
}

// Follow fetches the first link in the page's content with this text or label.
func (p *Page) Follow(text string) *Page {
	p.client.t.Helper()
	for _, link := range p.Find("main a[href]").EachIter() {
		if strings.TrimSpace(link.Text()) == text || link.AttrOr("aria-label", "") == text {
			return p.client.Get(p.resolve(link.AttrOr("href", "")))
		}
	}
	p.client.t.Fatalf("%s has no link %q: %s", p.URL.Path, text, p.TextOf("main"))
	return nil
}

func (p *Page) resolve(reference string) string {
	p.client.t.Helper()
	address, err := p.URL.Parse(reference)
	if err != nil {
		p.client.t.Fatal(err)
	}
	return address.String()
}
