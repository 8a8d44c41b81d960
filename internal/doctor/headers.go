package doctor

import (
	"net/http"
	"regexp"
	"strings"
)

const noPage = "/start does not answer"

func keepHeaderFix(name string) string {
	return "Have the proxy pass Musette's " + name + " header on unchanged."
}

func (r reply) headerText(name string) string {
	return strings.ToLower(strings.Join(r.header.Values(name), ", "))
}

var lastingHSTS = regexp.MustCompile(`max-age="?0*[1-9]`)

func (d Deployment) checkHTTPS(page reply) Check {
	const check subject = "HTTPS"
	switch reach := ReachOf(d.URL); {
	case reach == PlainHTTP:
		return check.fail(d.URL.String()+plainHTTPFinding, httpsFix)
	case d.URL.Scheme != "https":
		return check.warn("This is plain HTTP on this computer, which serves local agents. Chat apps such as Claude and ChatGPT need a public HTTPS address.", httpsFix)
	case page.status != http.StatusOK:
		return check.skip(noPage)
	case !lastingHSTS.MatchString(page.headerText("Strict-Transport-Security")):
		return check.fail("Pages do not tell browsers to keep to HTTPS (HSTS).", "Set MUSETTE_URL to the https:// address. "+keepHeaderFix("Strict-Transport-Security"))
	}
	return check.ok("The certificate is trusted, and browsers are told to keep to HTTPS.")
}

func (d Deployment) checkCaching(page, mcp reply) Check {
	const check subject = "Caching"
	if page.status != http.StatusOK || mcp.err != nil {
		return check.skip("/start or /mcp does not answer")
	}
	for _, r := range []reply{page, mcp} {
		if !strings.Contains(r.headerText("Cache-Control"), "no-store") {
			return check.fail(r.path+" is not marked no-store, so a cache may keep private replies.", "Turn the proxy's cache off. "+keepHeaderFix("Cache-Control"))
		}
	}
	return check.ok("Pages and /mcp are marked no-store.")
}

func (d Deployment) checkContentPolicy(page reply) Check {
	const check subject = "Content policy"
	switch policy := page.headerText("Content-Security-Policy"); {
	case page.err != nil || page.status != http.StatusOK:
		return d.unexpected(check, page)
	case !strings.Contains(policy, "default-src 'none'") || !strings.Contains(policy, "frame-ancestors 'none'"):
		return check.fail("Pages lack Musette's Content-Security-Policy, which keeps other sites' scripts and frames out.", keepHeaderFix("Content-Security-Policy"))
	}
	return check.ok("Pages have a strict Content-Security-Policy.")
}
