package tymewear

import (
	"cmp"
	"context"
	"fmt"

	"github.com/musette/musette/internal/privacy"
	tw "github.com/musette/musette/internal/provider/tymewear"
	"github.com/musette/musette/internal/tools"
)

// The slots of a breakpoint's figures that are understood.
const (
	slotInstantPower   = 12
	slotHR             = 13
	slotDisplayedPower = 24
)

type metric struct {
	Value  float64 `json:"value"`
	Unit   string  `json:"canonical_unit"`
	Path   string  `json:"source_path"`
	Method string  `json:"method"`
}

type metrics map[string]metric

// reported adds a figure of Tyme Wear's, if there is one.
func (m metrics) reported(name string, value *float64, unit, path string) {
	if value != nil {
		m[name] = metric{*value, unit, path, "vendor_reported"}
	}
}

type threshold struct {
	tw.Level
	Confidence   *string  `json:"confidence"`
	SteadyPowerW *float64 `json:"steady_state_power_w"`
	Metrics      metrics  `json:"metrics"`
}

func steadyPower(a tw.Activity, name string) *float64 {
	return rounded(a.Detection.Kept.Child("steady_state_intensity", name).Positive("power"), 1)
}

func (s subject) thresholds(r privacy.Rules) map[string]threshold {
	found, all := map[string]threshold{}, s.Detection.Kept.Child("thresholds_zone")
	for name := range all {
		t := threshold{Level: s.Level(name), SteadyPowerW: steadyPower(s.Activity, name), Metrics: metrics{}}
		if t.Level == (tw.Level{}) || r.Private(name) || r.Text(name) != name {
			continue
		}
		if word := r.Text(cmp.Or(all.Child(name).Text("confidence"), all.Child("_quality", "per_threshold_confidence").Text(name))); word != "" {
			t.Confidence = &word
		}
		t.Metrics.reported("ve", t.VE, "L/min", "thresholds_zone."+name+".VE")
		t.Metrics.reported("hr", t.HR, "bpm", "thresholds_zone."+name+".HR")
		t.Metrics.reported("steady_state_power", t.SteadyPowerW, "W", "steady_state_intensity."+name+".power")
		found[name] = t
	}
	return found
}

type breakpoint struct {
	Availability    availability `json:"availability"`
	Time            string       `json:"time,omitempty"`
	Seconds         *int         `json:"time_seconds,omitempty"`
	DisplayedPowerW *float64     `json:"displayed_power_w,omitempty"`
	InstantPowerW   *float64     `json:"instant_power_w,omitempty"`
	Metrics         metrics      `json:"metrics,omitempty"`
}

// breakpoints are the moments of a test at which Tyme Wear found each threshold.
type breakpoints map[string]breakpoint

func (s subject) breakpoints() breakpoints {
	row, all := s.Row(), breakpoints{}
	missing := map[tw.Kind]string{tw.Test: "threshold_not_detected", tw.Normal: "normal_activity", tw.Unknown: "activity_type_unknown"}[row.Kind()]
	for _, name := range []string{"vt1", "vt2", "vo2max", "fatmax"} {
		key := "new_zone_" + name
		b := breakpoint{Availability: availability{State: notComputed, Reason: missing, Source: fromDetail}}
		if b.Seconds = tw.ClockSeconds(row.Text(key)); b.Seconds != nil {
			b.Availability.State, b.Availability.Reason, b.Time = available, "threshold_detected", row.Text(key)
			b.DisplayedPowerW, b.InstantPowerW, b.Metrics = row.Slot(name, slotDisplayedPower), row.Slot(name, slotInstantPower), metrics{}
			path := func(slot int) string { return fmt.Sprintf("%s_metrics[%d]", key, slot) }
			b.Metrics.reported("displayed_power", b.DisplayedPowerW, "W", path(slotDisplayedPower))
			b.Metrics.reported("instant_power", b.InstantPowerW, "W", path(slotInstantPower))
			b.Metrics.reported("hr", row.Slot(name, slotHR), "bpm", path(slotHR))
		}
		all[name] = b
	}
	return all
}

// truncated reports whether a test ended before its maximum.
func (s subject) truncated() bool {
	b := s.breakpoints()
	return s.Row().Kind() == tw.Test && (b["vt1"].Seconds != nil || b["vt2"].Seconds != nil) && b["vo2max"].Seconds == nil
}

type completeness struct {
	State  string `json:"state"`
	Length *int   `json:"length"`
}

func (s subject) completeness() map[string]completeness {
	all := map[string]completeness{}
	for _, key := range []string{"predict_ve_v3", "predict_time_v3", "ext_hr", "ext_bike_power"} {
		switch omitted := s.Detail.Omitted[key]; {
		case omitted.Type != "list":
			all[key] = completeness{State: "unknown"}
		case omitted.Length == 0:
			all[key] = completeness{"reported_empty", new(0)}
		default:
			all[key] = completeness{"observed", &omitted.Length}
		}
	}
	return all
}

type inputBounds struct {
	Values any    `json:"values"`
	Note   string `json:"note"`
}

// findings are what insights and an analysis share.
type findings struct {
	Thresholds   map[string]threshold    `json:"thresholds"`
	Targets      targets                 `json:"ve_targets"`
	InputBounds  inputBounds             `json:"model_input_bounds"`
	Completeness map[string]completeness `json:"raw_channel_completeness"`
}

func (s subject) findings(r privacy.Rules) findings {
	return findings{
		s.thresholds(r), targetsOf(s.profile, s.Row().Sport()),
		inputBounds{shown(r, s.Detection.Kept["min_max_used"]), "What the model was calibrated with, not this activity's peaks."}, s.completeness(),
	}
}

func (s subject) quality(r privacy.Rules) any {
	return shown(r, s.Detection.Kept.Child("thresholds_zone")["_quality"])
}

type insightsResult struct {
	ActivityID    string     `json:"activity_id"`
	MergedIDs     []string   `json:"merged_activity_ids"`
	Name          string     `json:"name"`
	Sport         string     `json:"sport"`
	Kind          tw.Kind    `json:"kind"`
	DataType      string     `json:"data_type"`
	Duration      string     `json:"duration"`
	StartedAt     string     `json:"started_at"`
	UnixTimestamp int64      `json:"unix_timestamp"`
	Timestamps    timestamps `json:"timestamps"`
	findings
	Breakpoints breakpoints `json:"breakpoints"`
	// Detected has what the samples say at each breakpoint that was found.
	Detected      map[string]measured `json:"detected_breakpoints"`
	TruncatedTest bool                `json:"truncated_test"`
	leftOut
	Detection    availability `json:"workout_zone_detection"`
	FitnessLevel any          `json:"fitness_level"`
	ZoneSummary  any          `json:"zone_summary"`
	ZoneTimeKcal any          `json:"zone_time_kcal"`
	Metrics      metrics      `json:"metrics"`
	Quality      any          `json:"quality"`
	CurveThere   bool         `json:"ve_curve_available"`
	Note         string       `json:"note"`
}

func (t toolset) getInsights() tools.Tool {
	return tools.Declare(spec("tw_get_activity_insights", "Threshold insights",
		"What a test or workout says: thresholds with Tyme Wear's confidence, the power and pace measured at each, time in zones, and whether a test was cut short."),
		func(ctx context.Context, call tools.Call, in activityArg) (insightsResult, error) {
			s, err := t.recorded(ctx, call, in)
			if err != nil {
				return insightsResult{}, err
			}
			r, row, line := rules(call), s.Row(), mergedTimeline(s)
			result := insightsResult{
				ActivityID: s.id, MergedIDs: s.mergedIDs(), Name: r.Text(row.Text("name")), Sport: r.Text(row.Text("sport_display")), Kind: row.Kind(),
				DataType: r.Text(row.Text("data_type")), Duration: r.Text(row.Text("duration")),
				UnixTimestamp: row.Timing(call.User.Zone()).Start.Unix(), Timestamps: timestampsOf(call, row),
				findings: s.findings(r), Breakpoints: s.breakpoints(), Detected: s.measure(line, defaultWindowS), TruncatedTest: s.truncated(),
				leftOut: line.leftOut(), Detection: s.detectionState(), FitnessLevel: shown(r, row.Object["new_zone_fitness_level"]),
				ZoneSummary: shown(r, s.Detection.Kept["zone_summary_table"]), ZoneTimeKcal: shown(r, row.Object["new_zone_thresholds_kcal_hrs"]),
				Metrics: metrics{}, Quality: s.quality(r), CurveThere: s.Detail.Omitted["predict_ve_v3"].Length > 0,
				Note: "detected_breakpoints are means of the recorded samples within 15 s. The powers under thresholds and breakpoints are " +
					"Tyme Wear's own, may be estimates, and can differ by over 100 W.",
			}
			result.StartedAt = result.Timestamps.UTC
			if seconds := row.Seconds(); seconds != nil {
				result.Metrics.reported("elapsed", new(float64(*seconds)), "s", "duration_seconds")
			}
			result.Metrics.reported("energy", row.Positive("kcal_expenditure"), "kcal", "kcal_expenditure")
			return result, nil
		})
}
