package withings

import (
	"context"
	"encoding/json"
	"net/url"
	"slices"

	"github.com/musette/musette/internal/provider"
)

// hookComment marks the subscriptions that Musette made.
const hookComment = "Musette"

// keepSubscribed asks Withings to call the link's hook when there is new data. Syncs
// go on at their usual pace either way, so a refusal only makes data arrive later.
func (c *Client) keepSubscribed(ctx context.Context, link provider.Link, sink provider.Sink, _ provider.Window) error {
	if link.HookURL() == "" {
		return nil
	}
	err := c.subscribe(ctx, link, sink)
	if refusalOf(err).status == 0 {
		return err
	}
	sink.Skip("Withings will not notify this server (code %d), so new data arrives with the regular syncs", refusalOf(err).status)
	return nil
}

func (c *Client) subscribe(ctx context.Context, link provider.Link, sink provider.Sink) error {
	notify := func(action string, appli number, address string) call {
		return call{path: "/notify", action: action}.with("appli", appli.id(), "callbackurl", address)
	}
	rows, err := c.pages(ctx, link, call{path: "/notify", action: "list"}, "profiles")
	if err != nil {
		return err
	}
	// Weight, temperature, pressure, activity, sleep, unlinking, ECG and stethoscope.
	missing := []number{1, 2, 4, 16, 44, 46, 54, 61}
	for _, row := range rows {
		var held struct {
			Appli                number
			CallbackURL, Comment string
		}
		switch {
		case json.Unmarshal(row, &held) != nil:
		case held.CallbackURL == link.HookURL():
			missing = slices.DeleteFunc(missing, func(appli number) bool { return appli == held.Appli })
		case held.Comment == hookComment && hostOf(held.CallbackURL) == hostOf(link.HookURL()):
			// That of an earlier connection. Another host may be another server on the same app.
			if err := c.ask(ctx, link, notify("revoke", held.Appli, held.CallbackURL), nil); err != nil && !refusalOf(err).lasting() {
				return err
			}
		}
	}
	for _, appli := range missing {
		err := c.ask(ctx, link, notify("subscribe", appli, link.HookURL()).with("comment", hookComment), nil)
		if refused := refusalOf(err); refused.lasting() && refused.status != statusBadCallback {
			sink.Skip("Withings refused notifications of kind %d", appli)
		} else if err != nil {
			return err
		}
	}
	return nil
}

func hostOf(address string) string {
	parsed, err := url.Parse(address)
	if err != nil {
		return ""
	}
	return parsed.Host
}
