package withingssim_test

import (
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/musette/musette/internal/provider/withings/withingssim"
)

const authorize = withingssim.AuthorizePath + "?response_type=code&client_id=app&state=s&scope=user.info,user.metrics&redirect_uri=http://localhost/back"

type bench struct {
	*withingssim.Simulator
	t   *testing.T
	now time.Time
}

type reply struct {
	Status int
	Error  string
	Body   struct {
		Access  string `json:"access_token"`
		Refresh string `json:"refresh_token"`
	}
}

func newBench(t *testing.T) *bench {
	b := &bench{t: t, now: time.Date(2026, 6, 15, 10, 0, 0, 0, time.UTC)}
	b.Simulator = withingssim.New(withingssim.Config{Now: func() time.Time { return b.now }, ClientID: "app", ClientSecret: "secret", PerMinute: 5},
		withingssim.Account{UserID: 7, Name: "First account"})
	return b
}

func (b *bench) serve(method, path, form, token string) *httptest.ResponseRecorder {
	request, recorder := httptest.NewRequest(method, path, strings.NewReader(form)), httptest.NewRecorder()
	request.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	request.Header.Set("Authorization", "Bearer "+token)
	b.ServeHTTP(recorder, request)
	return recorder
}

// want posts after a wait, and checks the status inside the reply.
func (b *bench) want(status int, wait time.Duration, path, form, token string) (got reply) {
	b.t.Helper()
	b.now = b.now.Add(wait)
	recorder := b.serve(http.MethodPost, path, form, token)
	if err := json.Unmarshal(recorder.Body.Bytes(), &got); err != nil || recorder.Code != http.StatusOK || got.Status != status {
		b.t.Fatalf("%s: want status %d, got HTTP %d %s", form, status, recorder.Code, recorder.Body)
	}
	return got
}

func (b *bench) exchange(status int, wait time.Duration) reply {
	b.t.Helper()
	back, err := url.Parse(b.serve(http.MethodPost, authorize, "userid=7&decision=allow", "").Header().Get("Location"))
	if err != nil || back.Query().Get("state") != "s" {
		b.t.Fatal(back, err)
	}
	return b.token(status, wait, "authorization_code&redirect_uri=http://localhost/back&code="+back.Query().Get("code"))
}

func (b *bench) token(status int, wait time.Duration, grant string) reply {
	b.t.Helper()
	return b.want(status, wait, "/v2/oauth2", "action=requesttoken&client_id=app&client_secret=secret&grant_type="+grant, "")
}

func TestThePageOffersAccountsAndRefusesScopesWithSpaces(t *testing.T) {
	b := newBench(t)
	if page := b.serve(http.MethodGet, authorize, "", "").Body.String(); !strings.Contains(page, `<option value="7">First account`) {
		t.Error(page)
	}
	if got := b.serve(http.MethodGet, strings.Replace(authorize, ",", "+", 1), "", ""); got.Code != http.StatusBadRequest {
		t.Error(got.Code)
	}
}

func TestCodesAndTokensEnd(t *testing.T) {
	b := newBench(t)
	b.exchange(503, 31*time.Second)
	first := "refresh_token&refresh_token=" + b.exchange(0, 30*time.Second).Body.Refresh
	b.token(0, time.Minute, first)
	second := b.token(0, time.Minute, first).Body
	b.want(0, 0, "/v2/user", "action=getgoals", second.Access)
	b.token(503, time.Minute, first)
	b.want(214, 0, "/v2/sleep", "action=get", second.Access)
	b.want(401, 3*time.Hour, "/v2/user", "action=getgoals", second.Access)

	b.token(0, 0, "refresh_token&refresh_token="+second.Refresh)
	third := b.token(0, 8*time.Hour-time.Second, "refresh_token&refresh_token="+second.Refresh).Body
	b.token(503, time.Minute, "refresh_token&refresh_token="+second.Refresh)
	b.token(503, 365*24*time.Hour, "refresh_token&refresh_token="+third.Refresh)
}

func TestLimits(t *testing.T) {
	b := newBench(t)
	token := b.exchange(0, 0).Body.Access
	b.want(0, 0, "/v2/user", "action=getgoals", token)
	b.want(601, 9*time.Second, "/v2/user", "action=getgoals", token)
	b.want(0, time.Second, "/v2/user", "action=getgoals", token)
	b.want(293, 0, "/notify", "action=subscribe&appli=1&callbackurl=https://musette.example/hook", token)
	b.want(601, 0, "/v2/user", "action=getdevice", token)
	b.want(0, time.Minute, "/v2/user", "action=getdevice", token)
	if got := b.Counts(); got.OverRate != 1 || got.Repeated != 1 {
		t.Errorf("%+v", got)
	}
}
