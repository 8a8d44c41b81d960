package garmin_test

import (
	"bytes"
	"io"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/musette/musette/internal/fitness"
	"github.com/musette/musette/internal/provider"
	"github.com/musette/musette/internal/provider/garmin/garminsim"
	"github.com/musette/musette/internal/provider/simulator"
)

func TestALateUploadBringsItsDetail(t *testing.T) {
	r := connected(t, garminsim.Account{Day: days(9)}, "sleep", "days", "late")
	sync := func() {
		r.Advance(time.Hour)
		_, err := r.Syncer.WorkDue(t.Context())
		r.Must(err)
	}
	r.Sync(name)
	r.user.Change(func(a *garminsim.Account) {
		a.Day = func(day fitness.Date) *garminsim.Day {
			d := days(6, 9)(day)
			if day == today-6 {
				d.Samples = func(time.Time) garminsim.Sample { return garminsim.Sample{HeartRate: 60} }
			}
			return d
		}
	})
	sync()
	sync()
	r.equal("stages", len(r.night(today-6).Stages), 4)
	r.equal("heart rate", r.readings(today-6, fitness.HeartRateAll), "720: 60 at 00:00+02 to 60 at 23:58+02")
	r.equal("requests for one day", []int{r.sim.Requests("dailySleepData"), r.sim.Requests("dailyHeartRate")}, []int{1, 1})
}

func TestOldDaysThatFailDoNotHoldUpTodaysBreathing(t *testing.T) {
	r := connected(t, garminsim.Account{Day: days(1)})
	old := today - 500
	r.faults.Script(func(_ int, request *http.Request) simulator.Fault {
		body, _ := io.ReadAll(request.Body)
		if request.Body = io.NopCloser(bytes.NewReader(body)); strings.Contains(string(body), old.String()) {
			return simulator.Status(http.StatusInternalServerError, 0)
		}
		return nil
	})
	for range 2 {
		r.equal("the old days", provider.CauseOf(r.read("breathing", old, old+9)), provider.Outage)
	}
	r.Must(r.read("breathing", today-3, today))
	r.equal("yesterday", r.day(today-1, "spo2_pct"), values{"spo2_pct": 96})
}

func TestTheFirewallsLimitIsNoRefusal(t *testing.T) {
	r := connected(t, garminsim.Account{})
	r.answer(http.StatusForbidden, map[string]string{"hrv/daily/": `{"error":{"status-code":"429"}}`})
	r.equal("code", fitness.Is(r.read("hrv", today, today), fitness.RateLimited), true)
}

func TestALimitOnOneRenewalPausesNobodyElse(t *testing.T) {
	r := connected(t, garminsim.Account{})
	r.user.ExpireTokens()
	r.answer(http.StatusTooManyRequests, map[string]string{"/oauth/token": "<html>Cloudflare</html>"})
	r.Work()
	row, err := r.DB.Connection(t.Context(), r.User.ID, name)
	r.Must(err)
	r.equal("the pauses", []time.Time{row.PausedUntil.Time(), row.VendorPausedUntil.Time()}, []time.Time{r.Now().Add(30 * time.Minute), {}})
}

func TestTokensOutliveAnOutageThatFollowsTheirIssue(t *testing.T) {
	r := newRig(t, garminsim.Account{})
	spent := r.user.TokenFile()
	r.Advance(48 * time.Hour)
	renewed := false
	r.faults.Script(func(_ int, request *http.Request) simulator.Fault {
		if renewed {
			return simulator.Status(http.StatusBadGateway, 0)
		}
		renewed = strings.HasSuffix(request.URL.Path, "/oauth/token")
		return nil
	})
	outcome, err := r.Submit(name, "token_file", "file", spent)
	r.Must(err)
	_, err = r.Submit(name, "retry")
	r.equal("during the outage", []any{outcome.Connected, provider.CauseOf(err)}, []any{false, provider.Outage})
	r.faults.Script(nil)
	r.accepts("retry")
	r.Must(r.read("hrv", today, today))
}
