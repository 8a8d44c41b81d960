package withings_test

import (
	"bytes"
	"io"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/musette/musette/internal/provider/simulator"
	"github.com/musette/musette/internal/provider/withings/withingssim"
	"github.com/musette/musette/internal/tools/withings/withingstest"
)

func TestStagesWaitForTheSummariesThatFailed(t *testing.T) {
	b := connected(t, withingssim.Account{UserID: withingstest.UserID, Nights: []withingssim.Night{withingstest.Night(1, withingstest.At(4, 30, 23, 0))}})
	_, err := b.Syncer.WorkDue(t.Context())
	b.Must(err)
	b.Faults.Script(func(_ int, r *http.Request) simulator.Fault {
		body, _ := io.ReadAll(r.Body)
		if r.Body = io.NopCloser(bytes.NewReader(body)); strings.Contains(string(body), "getsummary") {
			return simulator.Status(http.StatusInternalServerError, 0)
		}
		return nil
	})
	b.Work()
	b.Faults.Script(nil)
	b.Advance(2 * time.Minute)
	b.Work()
	b.want("the night", b.night("2026-05-01"), wholeNight+"0 naps")
}
