package coach

import (
	"context"
	"fmt"
	"strconv"
	"strings"

	"github.com/musette/musette/internal/coach"
	"github.com/musette/musette/internal/fitness"
	"github.com/musette/musette/internal/tools"
)

type setFTPInput struct {
	FTPWatts         float64 `json:"ftp_watts,omitempty" min:"1"`
	TestAvgWatts     float64 `json:"test_avg_watts,omitempty" min:"1" jsonschema:"Mean power of an all-out test, in place of ftp_watts."`
	TestDurationMins float64 `json:"test_duration_mins,omitempty" min:"5" jsonschema:"Default 20."`
}

type setFTPReply struct {
	outcome
	FTP      float64      `json:"ftp_w"`
	Previous *float64     `json:"previous_ftp_w"`
	From     fitness.Date `json:"from"`
	Floors   []float64    `json:"zones_2_to_7_start_at_w"`
}

func (t toolset) setFTP(ctx context.Context, call tools.Call, in setFTPInput) (setFTPReply, error) {
	who := actor(call)
	r := setFTPReply{FTP: fitness.Round(in.FTPWatts, 0), From: t.coach.Today(who)}
	if (in.FTPWatts > 0) == (in.TestAvgWatts > 0) {
		return r, fitness.FieldErrorf("ftp_watts", "Give either ftp_watts or test_avg_watts.")
	}
	if in.TestDurationMins == 0 {
		in.TestDurationMins = 20
	}
	if in.TestAvgWatts > 0 {
		r.FTP = coach.FTPFromTest(in.TestAvgWatts, in.TestDurationMins)
	}
	before, out, err := t.replaceFigures(ctx, who, coach.Figures{FTP: &r.FTP})
	if r.outcome, r.Previous = outcomeOf(call, out), before.FTP; err != nil || out.Approval != nil {
		return r, err
	}
	athlete, err := t.coach.Thresholds(ctx, who)
	r.Floors = athlete.Limits(fitness.Cycling).PowerFloors
	return r, err
}

func (t toolset) replaceFigures(ctx context.Context, who coach.Actor, figures coach.Figures) (before coach.Figures, out coach.Outcome, err error) {
	if before, _, err = t.coach.Figures(ctx, who); err == nil {
		out, err = t.coach.ChangeFigures(ctx, who, figures)
	}
	return before, out, err
}

type setPaceInput struct {
	Pace                string  `json:"pace,omitempty" jsonschema:"A kilometre's time, such as 4:30."`
	TimeTrialMins       float64 `json:"time_trial_mins,omitempty" min:"10" jsonschema:"With its distance, in place of pace."`
	TimeTrialDistanceKm float64 `json:"time_trial_distance_km,omitempty" min:"1"`
}

type setPaceReply struct {
	outcome
	Pace     string       `json:"pace_per_km"`
	Seconds  float64      `json:"threshold_pace_sec_per_km"`
	Previous *float64     `json:"previous_sec_per_km"`
	From     fitness.Date `json:"from"`
	Floors   []string     `json:"zones_2_to_5_start_at_per_km"`
}

func clockPace(seconds float64) string {
	whole := int(seconds + 0.5)
	return fmt.Sprintf("%d:%02d", whole/60, whole%60)
}

// secondsPerKm is 0 for input that is neither one pace nor one whole trial.
func (in setPaceInput) secondsPerKm() float64 {
	if in.Pace == "" && in.TimeTrialMins > 0 && in.TimeTrialDistanceKm > 0 {
		return coach.PaceFromTrial(in.TimeTrialMins, in.TimeTrialDistanceKm)
	}
	first, second, isClock := strings.Cut(strings.TrimSpace(strings.TrimSuffix(strings.TrimSuffix(in.Pace, "/km"), "min")), ":")
	whole, err := strconv.ParseUint(first, 10, 16)
	seconds, errSeconds := strconv.ParseUint(second, 10, 8)
	switch {
	case err != nil || in.TimeTrialMins+in.TimeTrialDistanceKm > 0:
		return 0
	case !isClock:
		return float64(whole)
	case errSeconds != nil || len(second) != 2 || seconds > 59:
		return 0
	}
	return float64(60*whole + seconds)
}

func (t toolset) setThresholdPace(ctx context.Context, call tools.Call, in setPaceInput) (setPaceReply, error) {
	who := actor(call)
	r := setPaceReply{Seconds: in.secondsPerKm(), From: t.coach.Today(who)}
	if r.Seconds == 0 {
		return r, fitness.FieldErrorf("pace", "Give either pace, written like 4:30, or both time_trial_mins and time_trial_distance_km.")
	}
	before, out, err := t.replaceFigures(ctx, who, coach.Figures{RunPace: &r.Seconds})
	if r.outcome, r.Pace, r.Previous = outcomeOf(call, out), clockPace(r.Seconds), before.RunPace; err != nil || out.Approval != nil {
		return r, err
	}
	athlete, err := t.coach.Thresholds(ctx, who)
	for _, mps := range athlete.Limits(fitness.Running).SpeedFloors {
		r.Floors = append(r.Floors, clockPace(1000/mps))
	}
	return r, err
}
