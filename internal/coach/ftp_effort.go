package coach

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/musette/musette/internal/fitness"
	"github.com/musette/musette/internal/history"
)

// FTPTest is what a ride says of threshold power.
type FTPTest struct {
	ActivityID string       `json:"activity_id"`
	Day        fitness.Date `json:"date"`
	Name       string       `json:"name,omitempty"`
	// The effort is the best of its length in the ride.
	EffortMins   float64  `json:"effort_mins"`
	EffortStartS int      `json:"effort_start_s"`
	EffortW      float64  `json:"effort_avg_w"`
	EffortHRBpm  *float64 `json:"effort_avg_hr_bpm"`
	// QuartersW are the means of its quarters, and FadePct the fall from its first half to its second.
	QuartersW [4]float64 `json:"quarters_w"`
	FadePct   float64    `json:"fade_pct"`
	// Pacing is even, faded or finished_stronger.
	Pacing    string   `json:"pacing"`
	EstimateW float64  `json:"ftp_estimate_w"`
	CurrentW  *float64 `json:"current_ftp_w"`
	// Confidence is high, medium or low, for the Doubts.
	Confidence string   `json:"confidence"`
	Doubts     []string `json:"doubts,omitempty"`
}

// AnalyseFTPTest judges a ride; without an id, the latest whose name calls it a test.
func (st *Study) AnalyseFTPTest(id string) (t FTPTest, err error) {
	if id == "" {
		if id, err = st.latestTest(); err != nil {
			return t, err
		}
	}
	w, err := st.History.Workout(st.ctx, st.Who.Viewer, id)
	if err != nil {
		return t, err
	}
	report := w.Analyse()
	best := func(seconds float64) float64 {
		if i := slices.IndexFunc(report.Efforts.Power, func(b fitness.Best) bool { return b.Over == seconds }); i >= 0 {
			return report.Efforts.Power[i].Value
		}
		return 0
	}
	// The history's own estimate, from 20 or 60 minutes, holds wherever there is one.
	seconds, estimate := 480.0, 0.9*best(480)
	if shown := report.ShownPowerW; shown != nil {
		if seconds, estimate = 1200, *shown; *shown == best(3600) {
			seconds = 3600
		}
	}
	if w.Sport != fitness.Cycling || estimate == 0 {
		return t, fitness.FieldErrorf("activity_id", "That is not a ride with 8 minutes of unbroken power samples. If the athlete knows the test's average, give it to set_ftp.")
	}
	t = FTPTest{ActivityID: w.ID, Day: w.Day(), Name: w.Name, EffortMins: seconds / 60, EffortW: fitness.Round(best(seconds), 0), EstimateW: fitness.Round(estimate, 0)}
	t.readPacing(w, int(seconds))
	athlete, err := st.service.Thresholds(st.ctx, st.Who)
	if err != nil {
		return t, err
	}
	limits := athlete.Limits(fitness.Cycling)
	if limits.PowerW > 0 {
		t.CurrentW = &limits.PowerW
	}
	t.Confidence = "high"
	doubt := func(holds bool, confidence, reason string) {
		if holds {
			t.Confidence, t.Doubts = confidence, append(t.Doubts, reason)
		}
	}
	doubt(t.Pacing != "even", "medium", "The effort was uneven, so an even one might give more.")
	doubt(t.EffortHRBpm == nil || limits.HRBpm == 0, "medium", "Without heart rate and its threshold, nothing shows that the effort was all-out.")
	doubt(t.EffortHRBpm != nil && *t.EffortHRBpm < 0.95*limits.HRBpm, "low", "Heart rate stayed well under threshold, so the effort was probably not all-out.")
	doubt(t.EstimateW < 0.9*limits.PowerW, "low", "The estimate is over 10% below the current FTP. Ask whether this was a test.")
	doubt(seconds < 1200, "low", "An effort under 20 minutes leans on anaerobic power.")
	return t, nil
}

func (st *Study) latestTest() (string, error) {
	recent, err := st.recent()
	for _, a := range slices.Backward(recent) {
		words := strings.Split(fitness.Slug(a.Name), "_")
		if a.Sport == fitness.Cycling && (slices.Contains(words, "ftp") || slices.Contains(words, "test")) {
			return a.ID, nil
		}
	}
	return "", cmp.Or(err, fitness.Errorf(fitness.NotFound, `No recent ride has "FTP" or "test" in its name. Give activity_id, from get_activities_range.`))
}

// readPacing finds the strongest stretch of so many seconds, and splits it.
func (t *FTPTest) readPacing(w history.Workout, seconds int) {
	times, watts := w.Samples.Times, w.Samples.Values(fitness.Power)
	// A sample stands for the time up to the next, but not across a pause.
	const longestStepS = 10
	joules := func(i int) float64 {
		if math.IsNaN(watts[i]) {
			return 0
		}
		if i+1 == len(times) || times[i+1]-times[i] > longestStepS {
			return watts[i]
		}
		return watts[i] * float64(times[i+1]-times[i])
	}
	var start int64
	var sum, most float64
	for from, to := 0, 0; from < len(times); from++ {
		for ; to < len(times) && times[to] < times[from]+int64(seconds); to++ {
			sum += joules(to)
		}
		if sum > most+0.001 {
			start, most = times[from], sum
		}
		sum -= joules(from)
	}
	mean := func(channel fitness.Channel, from, length int) fitness.Stats {
		return fitness.StatsOf(w.Samples.Between(start+int64(from), start+int64(from+length)-1).Values(channel))
	}
	for i := range t.QuartersW {
		if quarter := mean(fitness.Power, i*seconds/4, seconds/4); quarter.Count > 0 {
			t.QuartersW[i] = fitness.Round(quarter.Mean, 0)
		}
	}
	if heart := mean(fitness.HeartRate, 0, seconds); heart.Count > 0 {
		t.EffortHRBpm = roundedOrNil(&heart.Mean, 0)
	}
	const evenPct = 5
	t.EffortStartS, t.Pacing = int(start-w.Start.Unix()), "even"
	if t.FadePct = fitness.Round(100*(1-(t.QuartersW[2]+t.QuartersW[3])/max(t.QuartersW[0]+t.QuartersW[1], 1)), 1); t.FadePct > evenPct {
		t.Pacing = "faded"
	} else if t.FadePct < -evenPct {
		t.Pacing = "finished_stronger"
	}
}
