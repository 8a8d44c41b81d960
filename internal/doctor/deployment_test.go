package doctor_test

import (
	"context"
	"errors"
	"io"
	"log"
	"maps"
	"net"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/musette/musette/internal/account"
	"github.com/musette/musette/internal/account/accounttest"
	"github.com/musette/musette/internal/doctor"
	"github.com/musette/musette/internal/oauth"
	"github.com/musette/musette/web"
	"github.com/musette/musette/web/webtest"
)

// publicURL has the name in httptest's certificate. Every connection goes to a
// loopback listener, whatever the name.
const publicURL = "https://example.com"

// proxy stands between the doctor and the real site.
type proxy func(w http.ResponseWriter, r *http.Request, site http.Handler)

func passOn(w http.ResponseWriter, r *http.Request, site http.Handler) { site.ServeHTTP(w, r) }

// deployed is a site behind a proxy, and a doctor with a key for it.
type deployed struct {
	doctor.Deployment
	site *webtest.Site
	user account.User
	// keyed counts the requests that reached the proxy with a key.
	keyed atomic.Int64
}

func deploy(t *testing.T, address string, through proxy, options ...func(*web.Config)) *deployed {
	d := &deployed{}
	var err error
	d.URL, err = doctor.ParseURL(address)
	check(t, err)
	d.site = webtest.Start(t, append([]func(*web.Config){func(c *web.Config) { c.PublicURL = d.URL }}, options...)...)
	d.user = accounttest.Add(t, d.site.Accounts, account.NewUser{Email: "athlete@example.com", Timezone: "Asia/Tokyo", DailyQuota: 2})
	d.Key = accounttest.Key(t, d.site.Accounts, d.user, account.PresetRead())

	front := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if hasKey(r) {
			d.keyed.Add(1)
		}
		through(w, r, d.site)
	}))
	front.Config.ErrorLog = log.New(io.Discard, "", 0)
	if d.URL.Scheme == "https" {
		front.StartTLS()
	} else {
		front.Start()
	}
	t.Cleanup(front.Close)
	d.Transport = &http.Transport{
		TLSClientConfig: front.Client().Transport.(*http.Transport).TLSClientConfig,
		DialContext: func(ctx context.Context, network, _ string) (net.Conn, error) {
			return new(net.Dialer).DialContext(ctx, network, front.Listener.Addr().String())
		},
	}
	return d
}

func hasKey(r *http.Request) bool { return r.Header.Get("Authorization") != "" }

func (d *deployed) want(t *testing.T, want verdicts, says string) {
	t.Helper()
	wantReport(t, d.Examine(t.Context()), want, says, account.KeyPrefix, "Tokyo", "athlete@example.com", "\x1b", "private-token")
}

func (d *deployed) wantKeyKept(t *testing.T) {
	t.Helper()
	if d.keyed.Load() > 0 {
		t.Error("the key was sent")
	}
}

// rewriting changes the replies of one path, or of all if it is empty.
func rewriting(path string, change func(http.Header, string) string) proxy {
	return func(w http.ResponseWriter, r *http.Request, site http.Handler) {
		reply := httptest.NewRecorder()
		site.ServeHTTP(reply, r)
		body := reply.Body.String()
		if path == "" || path == r.URL.Path {
			body = change(reply.Header(), body)
		}
		maps.Copy(w.Header(), reply.Header())
		w.WriteHeader(reply.Code)
		_, _ = io.WriteString(w, body)
	}
}

func setting(path, name, value string) proxy {
	return rewriting(path, func(header http.Header, body string) string { header.Set(name, value); return body })
}

func replacing(path, from, to string) proxy {
	return rewriting(path, func(_ http.Header, body string) string { return strings.ReplaceAll(body, from, to) })
}

func dropping(name string) proxy {
	return func(w http.ResponseWriter, r *http.Request, site http.Handler) {
		r.Header.Del(name)
		site.ServeHTTP(w, r)
	}
}

// answering takes some requests over. Its reply repeats any key.
func answering(matches func(*http.Request) bool, status int) proxy {
	return func(w http.ResponseWriter, r *http.Request, site http.Handler) {
		if !matches(r) {
			site.ServeHTTP(w, r)
			return
		}
		w.Header().Set("Location", "https://login.example.com/?state=private-token")
		w.Header().Set("Cache-Control", "no-store")
		w.WriteHeader(status)
		_, _ = io.WriteString(w, "<p>"+r.Header.Get("Authorization"))
	}
}

func at(path string) func(*http.Request) bool {
	return func(r *http.Request) bool { return r.URL.Path == path }
}

func TestWhatAProxyCanBreak(t *testing.T) {
	t.Parallel()
	const (
		refusal, call    = "Refusal without a key", "Tool call"
		resource, server = "Resource discovery", "Authorization discovery"
		resourcePath     = oauth.ResourceMetadataPath + oauth.ResourcePath
	)
	for name, c := range map[string]struct {
		proxy proxy
		want  verdicts
		says  string
	}{
		"nothing":            {passOn, nil, "get_data_coverage answers"},
		"another program":    {answering(at("/healthz"), 200), verdicts{"Health": failure, call: warning}, "other than Musette"},
		"no upstream":        {answering(at("/healthz"), 502), verdicts{"Health": failure, call: warning}, "runs behind the proxy"},
		"sign-in wall":       {answering(at("/healthz"), 302), verdicts{"Health": failure, call: warning}, `"https://login.example.com"`},
		"open endpoint":      {answering(at("/mcp"), 200), verdicts{refusal: failure, call: warning, "Foreign origin": failure}, "has no key"},
		"blocked endpoint":   {answering(at("/mcp"), 403), verdicts{refusal: failure, call: warning, "Foreign origin": warning}, "bot check"},
		"no challenge":       {setting("/mcp", "WWW-Authenticate", "Basic"), verdicts{refusal: failure}, "WWW-Authenticate"},
		"foreign challenge":  {setting("/mcp", "WWW-Authenticate", `Bearer resource_metadata="https://example.org/"`), verdicts{refusal: failure}, "another address"},
		"no root document":   {answering(at(oauth.ResourceMetadataPath), 404), verdicts{resource: failure}, "answers 404"},
		"page as a document": {answering(at(resourcePath), 200), verdicts{resource: failure}, "not a discovery document"},
		"another resource":   {replacing(resourcePath, "/mcp", `/other\u001b[2J`), verdicts{resource: failure}, "MUSETTE_URL"},
		"another server":     {replacing(resourcePath, `["`+publicURL, `["https://example.org`), verdicts{resource: failure}, "does not name this server"},
		"another issuer":     {replacing(oauth.ServerMetadataPath, "https:", "http:"), verdicts{server: failure}, `"http://example.com"`},
		"foreign endpoint":   {replacing(oauth.ServerMetadataPath, ".com/oauth/token", ".com.example.org/token"), verdicts{server: failure}, "another host"},
		"no S256":            {replacing(oauth.ServerMetadataPath, `"S256"`, `"plain"`), verdicts{server: failure}, "S256 is not offered"},
		"cached pages":       {setting("/start", "Cache-Control", "max-age=60"), verdicts{"Caching": failure}, "/start is not"},
		"cached endpoint":    {setting("/mcp", "Cache-Control", "public"), verdicts{"Caching": failure}, "/mcp is not"},
		"weak policy":        {setting("", "Content-Security-Policy", "default-src *"), verdicts{"Content policy": failure}, "Pages lack"},
		"no pages":           {answering(at("/start"), 404), verdicts{"Content policy": failure, "Caching": warning, "HTTPS": warning}, "/start answers 404"},
		"no HSTS":            {setting("", "Strict-Transport-Security", "max-age=0"), verdicts{"HTTPS": failure}, "HSTS"},
		"origin dropped":     {dropping("Origin"), verdicts{"Foreign origin": failure}, "401, not 403"},
		"key dropped":        {dropping("Authorization"), verdicts{call: failure}, "key is refused"},
		"proxy's own limit":  {answering(hasKey, 429), verdicts{call: failure}, "status 429"},
		"key in an error":    {answering(hasKey, 500), verdicts{call: failure}, "status 500"},
		"not MCP":            {answering(hasKey, 200), verdicts{call: failure}, "no answer that an MCP client"},
		"another result":     {replacing("/mcp", `"coverage":`, `"other":`), verdicts{call: failure}, "other than coverage"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			d := deploy(t, publicURL, c.proxy)
			d.want(t, c.want, c.says)
			if c.want[call] == warning {
				d.wantKeyKept(t)
			}
		})
	}
}

func TestKeysAndLimitsAreToldApart(t *testing.T) {
	t.Parallel()
	d := deploy(t, publicURL+"/mcp", passOn)
	working := d.Key
	for _, c := range []struct {
		key  string
		want verdicts
		says string
	}{
		{"", verdicts{"Tool call": warning}, "MUSETTE_MCP_KEY is not set"},
		{"Bearer " + working, verdicts{"Tool call": failure}, "has spaces"},
		{working + "x", verdicts{"Tool call": failure}, "key is refused"},
		{accounttest.Key(t, d.site.Accounts, d.user, account.Access{Upload: true}), verdicts{"Tool call": failure}, "may not call"},
		{accounttest.Key(t, d.site.Accounts, d.user, account.Access{Toolsets: []account.Toolset{account.Core}, Compact: true}), nil, ""},
		{working + "\n", nil, ""},
		{working, verdicts{"Tool call": warning}, "daily quota is used up"},
	} {
		d.Key = c.key
		d.want(t, c.want, c.says)
	}

	admin := accounttest.Admin(t, d.site.Accounts, "admin@example.com")
	check(t, d.site.Accounts.SetPolicy(t.Context(), admin, account.Policy{DefaultQuota: 100, CallsPerMinute: 1}))
	d.Key = accounttest.Key(t, d.site.Accounts, admin, account.PresetRead())
	d.want(t, nil, "")
	d.want(t, verdicts{"Tool call": warning}, "this minute")
}

func TestTheKeyFollowsNoRedirect(t *testing.T) {
	t.Parallel()
	for _, status := range []int{http.StatusFound, http.StatusTemporaryRedirect, http.StatusPermanentRedirect} {
		d := deploy(t, publicURL, func(w http.ResponseWriter, r *http.Request, site http.Handler) {
			switch {
			case r.URL.Path == "/moved":
				t.Error("the redirect was followed")
			case hasKey(r):
				http.Redirect(w, r, "/moved", status)
			default:
				site.ServeHTTP(w, r)
			}
		})
		d.want(t, verdicts{"Tool call": failure}, "was not sent on")
	}
}

func TestOverPlainHTTPTheKeyGoesToLoopbackOnly(t *testing.T) {
	t.Parallel()
	deploy(t, "http://localhost:8080", passOn).want(t, verdicts{"HTTPS": warning}, "get_data_coverage answers")
	d := deploy(t, "http://localhost.example.com", passOn)
	d.want(t, verdicts{"HTTPS": failure, "Tool call": warning}, "the key would cross")
	d.wantKeyKept(t)
}

func TestWhatTheServerItselfCanGetWrong(t *testing.T) {
	t.Parallel()
	deploy(t, publicURL, passOn, func(c *web.Config) { c.Ping = func(context.Context) error { return errors.New("down") } }).
		want(t, verdicts{"Health": failure, "Tool call": warning}, "its database does not answer")

	deploy(t, publicURL, passOn, func(c *web.Config) { c.PublicURL = &url.URL{Scheme: "http", Host: "localhost:8080"} }).want(t, verdicts{
		"Refusal without a key": failure, "Resource discovery": failure, "Authorization discovery": failure, "Content policy": failure,
		"HTTPS": warning, "Tool call": warning, "Caching": warning, "Foreign origin": warning,
	}, "Set MUSETTE_URL to "+publicURL)

	deploy(t, "https://example.org", passOn).want(t, verdicts{"Health": failure}, "a current certificate")

	silent := doctor.Deployment{URL: &url.URL{Scheme: "http", Host: hangingUp(t)}, Transport: &http.Transport{}}
	wantReport(t, silent.Examine(t.Context()), verdicts{"Health": failure}, "Start the server")
}

func TestParseURL(t *testing.T) {
	t.Parallel()
	for _, text := range []string{publicURL, " HTTPS://Example.com:443/ ", publicURL + "/mcp/"} {
		if got, err := doctor.ParseURL(text); err != nil || got.String() != publicURL {
			t.Errorf("%q gives %v, %v", text, got, err)
		}
	}
	for _, text := range []string{"msk_hidden", "https://", "ftp://example.com", "https://me:hidden@example.com", publicURL + "/mcp?key=hidden", publicURL + "/join/hidden"} {
		if _, err := doctor.ParseURL(text); err == nil || strings.Contains(err.Error(), "hidden") {
			t.Errorf("%q gives %v", text, err)
		}
	}
}
