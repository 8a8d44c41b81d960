package garmin

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"regexp"
	"strings"

	"github.com/musette/musette/internal/fitness"
	"github.com/musette/musette/internal/format/charset"
	"github.com/musette/musette/internal/provider"
)

var (
	// ticketPattern finds a ticket by itself, in an address or in a page.
	ticketPattern = regexp.MustCompile(`(?:\b|%3[Dd])(ST-[\w-]{10,})`)
	// tokenPattern is what a header can carry.
	tokenPattern = regexp.MustCompile(`^[!-~]*$`)
)

func (c *Client) withTicket(ctx context.Context, server provider.Server, domain, pasted string) (provider.Step, error) {
	found := ticketPattern.FindStringSubmatch(pasted)
	if found == nil {
		return provider.Step{}, fitness.FieldErrorf("ticket", "There is no ticket in this text. After signing in at Garmin, look for “ST-” in the page's address or source, and copy that.")
	}
	refused := fitness.FieldErrorf("ticket", "Garmin refused this ticket at %s. It works once, for about a minute: check the region, and open Garmin's page again for a new one.", domain)
	return c.exchange(ctx, server, domain, found[1], c.embedURL(domain), refused)
}

func (c *Client) withFile(ctx context.Context, server provider.Server, domain, content string) (provider.Step, error) {
	held, err := readTokenFile(content)
	if err != nil {
		return provider.Step{}, err
	}
	held.Domain, held.ClientID = domain, cmp.Or(held.ClientID, server.App(clientIDField))
	// A refresh spends the file, so it waits until the access token is of no use.
	step, err := c.identify(ctx, server, held)
	if errors.Is(err, provider.ErrStale) {
		if err = c.refresh(ctx, server, &held); err == nil {
			step, err = c.identifyNew(ctx, server, held)
		}
	}
	if errors.Is(err, provider.ErrStale) || provider.CauseOf(err) == provider.SignedOut {
		err = fitness.FieldErrorf("file", "Garmin refused these tokens at %s. Check the region. If they are over 30 days old, or a program has used them since, sign in again on your computer for a new file.", domain)
	}
	return step, err
}

// readTokenFile reads python-garminconnect's garmin_tokens.json.
func readTokenFile(content string) (tokens, error) {
	wrong := func(problem string) (tokens, error) { return tokens{}, fitness.FieldErrorf("file", "%s", problem) }
	var file struct {
		Access   string          `json:"di_token"`
		Refresh  string          `json:"di_refresh_token"`
		ClientID string          `json:"di_client_id"`
		OAuth1   json.RawMessage `json:"oauth_token"`
		OAuth2   json.RawMessage `json:"access_token"`
	}
	text := charset.Decode([]byte(content), "")
	err := json.Unmarshal([]byte(text), &file)
	held := tokens{Access: strings.TrimSpace(file.Access), Refresh: strings.TrimSpace(file.Refresh)}
	held.ClientID = cmp.Or(claimsOf(held.Access).ClientID, strings.TrimSpace(file.ClientID))
	switch ours := strings.Contains(text, "di_token") || strings.Contains(text, "di_refresh_token"); {
	case !ours && (file.OAuth1 != nil || file.OAuth2 != nil):
		return wrong("This file is from Garmin's older OAuth1 sign-in, which no longer works reliably. Sign in with python-garminconnect 0.3 or later, and upload its garmin_tokens.json.")
	case !ours:
		return wrong("This is not a token file: it has no di_token. Upload ~/.garminconnect/garmin_tokens.json as python-garminconnect wrote it.")
	case err != nil || !tokenPattern.MatchString(held.Access+held.Refresh+held.ClientID):
		return wrong("This token file has been changed or cut short: it is not one JSON object with the tokens as text. Upload it as python-garminconnect wrote it.")
	case held.Access == "" || held.Refresh == "":
		return wrong("This file's di_token or di_refresh_token is null or missing: the program signed in with cookies, which Musette cannot use. Sign in with it again later, or paste a ticket from your browser.")
	}
	return held, nil
}
