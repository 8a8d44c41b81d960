package gymtimer

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"net/url"
	"regexp"
	"strings"

	"github.com/musette/musette/internal/fitness"
	"github.com/musette/musette/internal/provider"
)

// The steps of signing in, in order, and the field of the second. The field of
// the last is UnitOption.
const (
	StartForm    = "start"
	PasteForm    = "paste"
	UnitForm     = "unit"
	AddressField = "address"
)

// attempt is the state between two steps. Account is empty until Apple has accepted a token.
type attempt struct {
	Secret    secret   `json:"secret"`
	Account   string   `json:"account"`
	Exercises []string `json:"exercises"`
}

// Forms implements provider.Provider. Apple's link goes stale, so the first form only asks for one.
func (*Client) Forms(provider.Server) []provider.Form {
	return []provider.Form{{
		Name: StartForm, Title: "Sign in with your Apple ID", Button: "Get the sign-in link",
		Help: []string{"You sign in on Apple's own page, so Musette never sees your password."},
	}}
}

// SignIn implements provider.Provider. Apple's callback carries no state, so anyone
// could have sent the browser there: only the last form ends a sign-in.
func (c *Client) SignIn(ctx context.Context, server provider.Server, try provider.Attempt) (provider.Step, error) {
	if try.Form == StartForm {
		return c.offer(ctx, server)
	}
	var state attempt
	again := fitness.Errorf(fitness.Invalid, "This sign-in is no longer under way. Start it again.")
	if json.Unmarshal(try.State, &state) != nil {
		return provider.Step{}, again
	}
	switch accepted := state.Account != ""; {
	case try.Form == UnitForm && accepted:
		return state.finish(server, try.Values.Get(UnitOption))
	case accepted: // a second callback must not swap the account under the last form
		return state.askUnit()
	case try.Form == PasteForm:
		return c.accept(ctx, server, try.Values.Get(AddressField))
	case try.Form == provider.Callback:
		return c.accept(ctx, server, "?"+try.RawQuery)
	}
	return provider.Step{}, again
}

func (c *Client) offer(ctx context.Context, server provider.Server) (provider.Step, error) {
	address, err := c.signInAddress(ctx, server)
	if err != nil {
		return provider.Step{}, err
	}
	return provider.Step{State: []byte("{}"), Ask: &provider.Form{
		Name: PasteForm, Title: "Sign in at Apple", Button: "Continue",
		Help: []string{
			`Open Apple's page, sign in with the Apple ID of the phone that has GymTimer, and tick "Keep me signed in". The link works for about ten minutes.`,
			"Apple may send you back here. If it sends you elsewhere, even to a page that is not found, copy that page's whole address and paste it below.",
		},
		Links:  []provider.Outlink{{Label: "Open Apple's sign-in page", URL: address}},
		Fields: []provider.Field{{Name: AddressField, Label: "The address after signing in", Hint: "It has ckWebAuthToken= in it. The token alone works too.", Input: provider.Paste}},
	}}, nil
}

var tokenInAddress = regexp.MustCompile(`(?:^|[?&#])ck(?:WebAuthToken|Session)=([^&#]*)`)

// tokenOf takes the token out of an address, or takes it bare. It is decoded once,
// and a plus sign is not a space.
func tokenOf(pasted string) (token string, ok bool) {
	const shortest, longest = 20, 8000
	token = strings.Trim(strings.Join(strings.Fields(pasted), ""), `"'<>`)
	if match := tokenInAddress.FindStringSubmatch(token); match != nil {
		token = match[1]
	} else if strings.Contains(token, "://") || strings.Contains(token, "?") {
		return "", false
	}
	token, err := url.PathUnescape(token)
	return token, err == nil && len(token) >= shortest && len(token) <= longest
}

// accept tries a token, and looks whether its account has GymTimer's data.
func (c *Client) accept(ctx context.Context, server provider.Server, pasted string) (provider.Step, error) {
	token, ok := tokenOf(pasted)
	if !ok {
		return provider.Step{}, fitness.FieldErrorf(AddressField, "There is no token in this. Sign in at Apple, then paste the whole address that you end up at.")
	}
	db := database{c, server, func(ctx context.Context, endpoint string, body []byte) (provider.Reply, error) {
		return c.exchange(ctx, server, &token, endpoint, body)
	}}
	user, err := db.currentUser(ctx)
	var page recordPage
	if err == nil {
		page, err = db.queryPage(ctx, exerciseEntity, 3, "")
	}
	switch {
	case provider.CauseOf(err) == provider.SignedOut:
		return provider.Step{}, fitness.FieldErrorf(AddressField, "Apple does not accept this token: it is incomplete, used or too old. Sign in at Apple again and paste the new address.")
	case codeOf(err) == codeNoZone:
		return provider.Step{}, fitness.FieldErrorf(AddressField, "%s", err)
	case err != nil:
		return provider.Step{}, err
	}
	state := attempt{Secret: secret{token, databaseOf(server), server.Now()}, Account: databaseOf(server) + "/" + user}
	for _, wire := range page.Records {
		if name := wire.record().line("name"); name != "" {
			state.Exercises = append(state.Exercises, name)
		}
	}
	return state.askUnit()
}

func (d database) currentUser(ctx context.Context) (string, error) {
	var user struct{ UserRecordName string }
	err := d.call(ctx, "private/users/current", nil, &user)
	if code := codeOf(err); code == codeBadRequest || code == codeNotFound {
		err = d.call(ctx, "public/users/current", nil, &user)
	}
	if user.UserRecordName == "" {
		err = cmp.Or(err, provider.Failf(provider.Outage, "iCloud did not say whose account this is."))
	}
	return user.UserRecordName, err
}

func (a attempt) askUnit() (provider.Step, error) {
	found := "This account has no exercises. If the app shows some, the Apple ID or this server's CloudKit environment is the wrong one."
	if len(a.Exercises) > 0 {
		found = fmt.Sprintf("Musette found GymTimer's data, with exercises such as %s.", strings.Join(a.Exercises, ", "))
	}
	state, err := json.Marshal(a)
	return provider.Step{State: state, Ask: &provider.Form{
		Name: UnitForm, Title: "Kilograms or pounds?", Button: "Connect", Fields: []provider.Field{unitField()},
		Help: []string{found + " Go on only if you have just signed in at Apple yourself.", "GymTimer stores weights without a unit. You can correct this choice later."},
	}}, err
}

func (a attempt) finish(server provider.Server, chosen string) (provider.Step, error) {
	if unit(chosen) != kilograms && unit(chosen) != pounds {
		return provider.Step{}, fitness.FieldErrorf(UnitOption, "Choose kilograms or pounds.")
	}
	credentials, err := a.Secret.credentials(server.Now())
	return provider.Step{Account: &provider.Account{ID: a.Account, Credentials: credentials, Options: map[string]string{UnitOption: chosen}}}, err
}
