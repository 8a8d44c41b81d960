package main

import (
	"archive/zip"
	"bytes"
	"io"
	"net/http"
	"net/http/cookiejar"
	"net/url"
	"strings"
	"time"

	"github.com/PuerkitoBio/goquery"

	"github.com/musette/musette/internal/format/fit/fittest"
	"github.com/musette/musette/internal/tools/toolstest"
)

// guest is a browser without script, which follows no redirect.
type guest struct {
	install install
	site    string
	client  *http.Client
}

func (i install) guest(site string, transport http.RoundTripper) guest {
	jar, err := cookiejar.New(nil)
	i.must(err)
	stay := func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	return guest{i, site, &http.Client{Jar: jar, Transport: transport, CheckRedirect: stay}}
}

// want makes a request that must get this status. Each pair of extra strings is a header.
func (g guest) want(status int, method, path, body string, headers ...string) toolstest.Reply {
	g.install.Helper()
	request, err := http.NewRequestWithContext(g.install.Context(), method, g.site+path, strings.NewReader(body))
	g.install.must(err)
	for ; len(headers) > 1; headers = headers[2:] {
		request.Header.Set(headers[0], headers[1])
	}
	response, err := g.client.Do(request)
	g.install.must(err)
	defer response.Body.Close()
	content, err := io.ReadAll(response.Body)
	if err != nil || response.StatusCode != status {
		g.install.Fatalf("%s %s: HTTP %d, want %d; %v: %.2000s", method, path, response.StatusCode, status, err, content)
	}
	return toolstest.Reply{Status: status, Header: response.Header, Body: string(content)}
}

// submit posts a form with the token of the page at the same path.
func (g guest) submit(status int, path string, form url.Values, headers ...string) toolstest.Reply {
	g.install.Helper()
	page, err := goquery.NewDocumentFromReader(strings.NewReader(g.want(http.StatusOK, http.MethodGet, path, "").Body))
	g.install.must(err)
	form.Set("csrf", page.Find("[name=csrf]").AttrOr("value", ""))
	return g.want(status, http.MethodPost, path, form.Encode(), append(headers, "Content-Type", "application/x-www-form-urlencoded", "Origin", g.site)...)
}

func (g guest) signIn(status int, password string, headers ...string) toolstest.Reply {
	g.install.Helper()
	return g.submit(status, "/signin", url.Values{"email": {userEmail}, "password": {password}}, headers...)
}

// uploadsAndAsks sends a ride in a ZIP in a ZIP, beside a photo of this many
// bytes, and waits until a tool lists it.
func (g guest) uploadsAndAsks(key string, photoBytes int) {
	g.install.Helper()
	zipped := func(files map[string][]byte) []byte {
		var content bytes.Buffer
		archive := zip.NewWriter(&content)
		for name, data := range files {
			file, err := archive.CreateHeader(&zip.FileHeader{Name: name})
			g.install.must(err)
			_, err = file.Write(data)
			g.install.must(err)
		}
		g.install.must(archive.Close())
		return content.Bytes()
	}
	rides := zipped(map[string][]byte{"ride.fit": fittest.Workout{Seconds: 30}.Bytes(g.install.TB)})
	photo := append([]byte("\xff\xd8\xff\xe0"), make([]byte, photoBytes)...)
	g.want(http.StatusAccepted, http.MethodPost, "/api/imports", string(zipped(map[string][]byte{"rides.zip": rides, "photo.jpg": photo})), "Authorization", "Bearer "+key)
	g.install.eventually("the ride is listed", func() bool {
		time.Sleep(time.Second) // within the limit of calls per minute
		return strings.Contains(g.want(http.StatusOK, http.MethodPost, "/mcp", toolstest.Request("list_activities", `{}`),
			"Authorization", "Bearer "+key, "Content-Type", "application/json").Body, "cycling")
	})
}
