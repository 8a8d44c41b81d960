package tymewear

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/musette/musette/internal/fitness"
	tw "github.com/musette/musette/internal/provider/tymewear"
	"github.com/musette/musette/internal/tools"
)

const defaultWindowS = 15

// measured is the mean of the readings around a breakpoint.
type measured struct {
	AtSeconds  int      `json:"at_seconds"`
	PowerWatts *float64 `json:"power_watts"`
	// Samples counts the readings of power.
	Samples     int      `json:"samples"`
	SpeedMps    *float64 `json:"speed_mps,omitempty"`
	PaceSPerKm  *float64 `json:"pace_s_per_km,omitempty"`
	HeartRate   *float64 `json:"hr_bpm,omitempty"`
	Ventilation *float64 `json:"ventilation_lpm,omitempty"`
	// Sources names the recordings behind each figure.
	Sources map[string]string `json:"sources"`
	Caution string            `json:"caution,omitempty"`
}

// mergedTimeline has the merged activity's samples. Tyme Wear's own file fills
// what that lacks, as when the watch was started later.
func mergedTimeline(s subject) *timeline {
	line := newTimeline(s)
	line.addMerged(s)
	line.addOwn(s)
	return line
}

// measure reads the timeline within a window either side of each breakpoint that was found.
func (s subject) measure(line *timeline, windowS int) map[string]measured {
	all := map[string]measured{}
	for name, b := range s.breakpoints() {
		if b.Seconds == nil {
			continue
		}
		m := measured{AtSeconds: *b.Seconds, Sources: map[string]string{}}
		mean := func(figure string, channel fitness.Channel) (*float64, int) {
			seconds, values := line.between(channel, m.AtSeconds-windowS, m.AtSeconds+windowS)
			// Two meters disagree, so the file counts only where the merged activity has nothing.
			if merged := slices.DeleteFunc(slices.Clone(seconds), func(at int) bool { return line.channels[channel][at].source != fromMerged }); len(merged) > 0 {
				seconds, values = merged, nil
				for _, at := range merged {
					values = append(values, line.channels[channel][at].value)
				}
			}
			if len(values) == 0 {
				return nil, 0
			}
			var devices []string
			for _, p := range line.provenance(channel, seconds) {
				devices = append(devices, p.Device)
			}
			m.Sources[figure] = strings.Join(devices, ", ")
			return new(fitness.StatsOf(values).Mean), len(values)
		}
		power, count := mean("power_watts", fitness.Power)
		speed, _ := mean("speed_mps", fitness.Speed)
		hr, _ := mean("hr_bpm", fitness.HeartRate)
		ve, _ := mean("ventilation_lpm", fitness.Ventilation)
		m.PowerWatts, m.Samples, m.SpeedMps, m.HeartRate, m.Ventilation = rounded(power, 1), count, rounded(speed, 2), rounded(hr, 1), rounded(ve, 1)
		if speed != nil && *speed > 0 && s.Row().Sport() == tw.Running {
			m.PaceSPerKm, m.Sources["pace_s_per_km"] = new(round(1000 / *speed, 0)), m.Sources["speed_mps"]
		}
		m.Caution = line.caution(m.AtSeconds, windowS)
		all[name] = m
	}
	return all
}

// caution speaks up where the effort ends inside the window, as it does at a
// test's maximum, so that the mean is of work and recovery together.
func (l *timeline) caution(at, windowS int) string {
	const eased = 0.7
	for _, channel := range []fitness.Channel{fitness.Power, fitness.Speed} {
		_, upTo := l.between(channel, at-windowS, at)
		_, later := l.between(channel, at+1, at+windowS)
		before, after := fitness.StatsOf(upTo), fitness.StatsOf(later)
		if after.Count > 0 && after.Mean < eased*before.Mean {
			return fmt.Sprintf("The effort ends inside the window, so its means understate it. The recorded %s averaged %v up to the threshold and %v after.",
				channel, round(before.Mean, 1), round(after.Mean, 1))
		}
	}
	return ""
}

type powerInput struct {
	activityArg
	PowerSamples mixedList `json:"power_samples,omitempty" announce:"array,array,number" jsonschema:"Only for power that Musette lacks: a list of [seconds from the start, watts], such as [[0,200],[2,210]]. Leave out seconds without a reading."`
	WindowS      *int      `json:"window_seconds,omitempty" min:"0" jsonschema:"Seconds either side of a threshold. Default 15, at most 120."`
}

type powerResult struct {
	ActivityID    string              `json:"activity_id"`
	MergedIDs     []string            `json:"merged_activity_ids"`
	StartedAt     string              `json:"started_at"`
	WindowS       int                 `json:"window_seconds"`
	Power         map[string]measured `json:"power_at_threshold"`
	Targets       targets             `json:"ve_targets"`
	TruncatedTest bool                `json:"truncated_test"`
	leftOut
	Note string `json:"note,omitempty"`
}

type powerSample struct{ second, watts float64 }

func (in powerInput) samples() (samples []powerSample, err error) {
	pairs, isList := in.PowerSamples.([]any)
	if !isList && in.PowerSamples != nil {
		return nil, fitness.FieldErrorf("power_samples", "power_samples must be a list, such as [[0,200],[1,null]].")
	}
	for i, item := range pairs {
		pair, _ := item.([]any)
		valid := len(pair) == 2
		if valid {
			second, timed := pair[0].(float64)
			watts, given := pair[1].(float64)
			if valid = timed && (pair[1] == nil || given && watts >= 0 && watts <= fitness.Power.Info().Max); given {
				samples = append(samples, powerSample{second, watts})
			}
		}
		if !valid {
			return nil, fitness.FieldErrorf("power_samples", "Item %d of power_samples must be [seconds, watts] or [seconds, null], with watts from 0 to 10000.", i+1)
		}
	}
	return samples, nil
}

func (m measured) withPower(samples []powerSample, windowS int) measured {
	var watts []float64
	for _, sample := range samples {
		if math.Abs(sample.second-float64(m.AtSeconds)) <= float64(windowS) {
			watts = append(watts, sample.watts)
		}
	}
	if m.PowerWatts, m.Samples, m.Sources["power_watts"] = nil, len(watts), "power_samples"; len(watts) > 0 {
		m.PowerWatts = new(round(fitness.StatsOf(watts).Mean, 1))
	}
	return m
}

func (t toolset) computePower() tools.Tool {
	return tools.Declare(spec("tw_compute_power_at_threshold", "Power and pace at thresholds",
		"The power, pace and heart rate at VT1, VT2 and the other thresholds of a test, measured in the samples of every device that recorded it."),
		func(ctx context.Context, call tools.Call, in powerInput) (powerResult, error) {
			windowS := *cmp.Or(in.WindowS, new(defaultWindowS))
			given, err := in.samples()
			if err = cmp.Or(err, atMost("window_seconds", windowS, 120)); err != nil {
				return powerResult{}, err
			}
			s, err := t.recorded(ctx, call, in.activityArg)
			if err != nil {
				return powerResult{}, err
			}
			line := mergedTimeline(s)
			result := powerResult{
				ActivityID: s.id, MergedIDs: s.mergedIDs(), StartedAt: timestampsOf(call, s.Row()).Local, WindowS: windowS, Power: s.measure(line, windowS),
				Targets: targetsOf(s.profile, s.Row().Sport()), TruncatedTest: s.truncated(), leftOut: line.leftOut(),
			}
			lacking := false
			for name, m := range result.Power {
				if len(given) > 0 {
					m = m.withPower(given, windowS)
				}
				result.Power[name], lacking = m, lacking || m.PowerWatts == nil && m.PaceSPerKm == nil
			}
			switch {
			case len(result.Power) == 0:
				result.Note = "Tyme Wear has marked no threshold in time in this activity. It does so only in a test that it has finished processing."
			case lacking && slices.Contains(line.excluded, fitness.Power):
				result.Note = "There is no power at a threshold, since this activity's power is marked as bad. power_samples can stand in for it."
			case lacking && !s.synced:
				result.Note = "This activity has not been synced, so only Tyme Wear's own file was read, and it has no power at a threshold."
			case lacking:
				result.Note = "There is no power at a threshold. Import or sync the power meter's recording, or pass power_samples. " +
					"tw_get_activity_insights has Tyme Wear's own figures."
			}
			return result, nil
		})
}
