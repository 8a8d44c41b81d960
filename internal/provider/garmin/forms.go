package garmin

import (
	"net/url"

	"github.com/musette/musette/internal/provider"
)

// The names of the forms.
const (
	passwordForm = "password"
	codeForm     = "code"
	ticketForm   = "ticket"
	fileForm     = "token_file"
	retryForm    = "retry"
)

// Forms implements provider.Provider.
func (c *Client) Forms(provider.Server) []provider.Form {
	region := provider.Field{
		Name: "region", Label: "Region", Input: provider.Choice, Default: worldwide,
		Choices: []provider.Option{{Value: worldwide, Label: "Worldwide (garmin.com)"}, {Value: china, Label: "China (garmin.cn)"}},
	}
	return []provider.Form{{
		Name: passwordForm, Title: "Sign in to Garmin", Button: "Connect", Spaced: true,
		Fields: []provider.Field{
			{Name: "email", Label: "Garmin e-mail", Input: provider.Email},
			{Name: "password", Label: "Garmin password", Input: provider.Password},
			region,
		},
	}, {
		Name: ticketForm, Title: "Paste a ticket from your browser", Button: "Connect with the ticket", Fallback: true,
		Help: []string{
			"Open Garmin's page for your region and sign in there. You end on a nearly empty page.",
			"Copy its address if that has “ticket=ST-” in it, or else the page's text or source, and paste it here. A ticket works once, for about a minute.",
		},
		Links: []provider.Outlink{
			{Label: "Sign in at garmin.com", URL: c.widgetURL(worldwide)}, {Label: "Sign in at garmin.cn", URL: c.widgetURL(china)},
		},
		Fields: []provider.Field{{Name: "ticket", Label: "Address, page or ticket", Input: provider.Paste}, region},
	}, {
		Name: fileForm, Title: "Upload a token file", Button: "Connect with the file", Fallback: true,
		Help: []string{
			"Sign in on your own computer with python-garminconnect 0.3 or later, and upload the file that it writes: ~/.garminconnect/garmin_tokens.json.",
			"Only one program may keep using the file, since each renewal ends the tokens before it. Delete your copy afterwards, and sign in afresh for any other program.",
		},
		Fields: []provider.Field{{Name: "file", Label: "Token file", Input: provider.File}, region},
	}}
}

func askForCode(method string) *provider.Form {
	where := "Garmin has sent you a code, or your authenticator app shows one."
	switch method {
	case "email":
		where = "Garmin has sent you a code by e-mail."
	case "sms", "phone":
		where = "Garmin has sent a code to your phone."
	}
	return &provider.Form{
		Name: codeForm, Title: "Enter Garmin's security code", Help: []string{where}, Button: "Verify",
		Fields: []provider.Field{{Name: "code", Label: "Security code", Input: provider.Code}},
	}
}

func askToRetry(failure error) *provider.Form {
	return &provider.Form{
		Name: retryForm, Title: "Finish connecting", Button: "Try again",
		Help: []string{"Garmin accepted the sign-in, but has not said whose account it is. " + failure.Error(), "You can try again for 15 minutes without signing in anew."},
	}
}

// embedURL is the service that a browser's ticket is for. Garmin accepts none
// but its own, so the browser cannot be sent back to Musette.
func (c *Client) embedURL(domain string) string { return c.address("sso", domain, "/sso/embed") }

func (c *Client) widgetURL(domain string) string {
	query := url.Values{"id": {"gauth-widget"}, "embedWidget": {"true"}}
	for _, name := range []string{"gauthHost", "service", "source", "redirectAfterAccountLoginUrl", "redirectAfterAccountCreationUrl"} {
		query.Set(name, c.embedURL(domain))
	}
	return c.address("sso", domain, "/sso/signin?"+query.Encode())
}
