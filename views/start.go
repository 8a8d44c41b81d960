package views

import (
	"net/url"
	"slices"
	"strconv"
	"time"

	"github.com/musette/musette/internal/account"
	"github.com/musette/musette/internal/doctor"
)

// ServerAddress is the site's address, without a final slash, and who can use it.
type ServerAddress struct {
	BaseURL string
	Reach   doctor.Reach
	// Port is where the server listens, which BaseURL need not show.
	Port string
}

func (a ServerAddress) guides() []agentGuide { return agentGuides(a.BaseURL+"/mcp", "YOUR_KEY") }

func (a ServerAddress) servesChatApps() bool { return a.Reach == doctor.PublicHTTPS }

// verdict says whether chat apps can use the address.
func (a ServerAddress) verdict() string {
	switch a.Reach {
	case doctor.Loopback:
		return "This server's address is not one: only agents on the same computer can use it."
	case doctor.PlainHTTP:
		return "This server's address is not one: it is plain HTTP, which is unencrypted, and which other agents may refuse too."
	case doctor.PrivateHTTPS:
		return "This server's address is not one: only agents on the same private network can use it."
	default:
		return "This server's address has that form, so they can use it unless a firewall or a private network is in the way."
	}
}

const chatAppsNeed = "Chat apps such as Claude and ChatGPT call from their makers' servers, so they need a public HTTPS address."

// Start is what StartPage shows.
type Start struct {
	ServerAddress
	// Agent is the id of the chosen tab. Any other text chooses the first.
	Agent string
	// Since is when this set-up began.
	Since time.Time

	// The rest is for a signed-in user. Connected made its first call at Since or
	// later, and Earlier made theirs before.
	Connected *account.Grant
	Earlier   []account.Grant
	NoData    bool
}

func (s Start) guide() agentGuide {
	guides := s.guides()
	for _, guide := range guides {
		if guide.ID == s.Agent {
			return guide
		}
	}
	// Without a choice, the first that can reach this server.
	return guides[max(0, slices.IndexFunc(guides, func(g agentGuide) bool { return !g.Cloud || s.servesChatApps() }))]
}

func (s Start) tabs() (links []Link) {
	for _, guide := range s.guides() {
		links = append(links, Link{guide.Name, guide.path()})
	}
	return links
}

func (g agentGuide) path() string { return "/start?agent=" + g.ID }

// again is this page's address with the beginning of this set-up in it.
func (s Start) again() string {
	return s.guide().path() + "&since=" + strconv.FormatInt(s.Since.UnixMicro(), 10)
}

func (s Start) signIn() string { return "/signin?next=" + url.QueryEscape(s.again()) }
