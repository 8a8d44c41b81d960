package coach

import (
	"cmp"
	"context"
	"slices"

	"github.com/musette/musette/internal/coach"
	"github.com/musette/musette/internal/fitness"
	"github.com/musette/musette/internal/history"
	"github.com/musette/musette/internal/tools"
	"github.com/musette/musette/internal/workout"
)

type rangeInput struct {
	Start fitness.Date  `json:"start_date" jsonschema:"The first day."`
	End   *fitness.Date `json:"end_date,omitempty" jsonschema:"The last day. Default today."`
	Type  string        `json:"activity_type,omitempty" jsonschema:"A sport in any common spelling, or brick for the legs of multisport recordings."`
}

type rangeReply struct {
	From fitness.Date `json:"start_date"`
	To   fitness.Date `json:"end_date"`
	tools.Table
	NextStart      *fitness.Date `json:"next_start,omitempty"`
	UnverifiedFrom *fitness.Date `json:"unverified_from,omitempty"`
}

func (t toolset) getActivitiesRange(ctx context.Context, call tools.Call, in rangeInput) (rangeReply, error) {
	const pageDays = 92
	st, kind := t.coach.Study(ctx, actor(call)), workout.KindOf(in.Type)
	end := *cmp.Or(in.End, &st.Today)
	switch {
	case in.Start > end:
		return rangeReply{}, fitness.FieldErrorf("start_date", "start_date is after the last day, %s.", end)
	case in.Type != "" && !kind.Sport.Known() && !kind.Multisport:
		return rangeReply{}, fitness.FieldErrorf("activity_type", "activity_type must name a sport, such as running, cycling or strength.")
	}
	days := int(min(end-in.Start+1, pageDays))
	unverified, knownErr := st.UnverifiedFrom()
	all, err := st.Activities(in.Start, in.Start+fitness.Date(days)-1)
	all = slices.DeleteFunc(all, func(a fitness.Activity) bool {
		return in.Type != "" && !kind.Matches(a.Sport, a.SubSport, a.Name) && (!kind.Multisport || a.Group == "")
	})
	return tools.Fit(tools.MaxBytes, 1, days, func(n int) rangeReply {
		r := rangeReply{From: in.Start, To: in.Start + fitness.Date(n) - 1}
		if r.Table = activityRows(slices.DeleteFunc(slices.Clone(all), func(a fitness.Activity) bool { return a.Day() > r.To })); r.To < end {
			r.NextStart = new(r.To + 1)
		}
		if unverified != nil && *unverified <= r.To {
			r.UnverifiedFrom = unverified
		}
		return r
	}), cmp.Or(knownErr, err)
}

func activityRows(activities []fitness.Activity) tools.Table {
	type a = fitness.Activity
	return tools.NewTable(activities,
		columnOf("id", func(a a) tools.Cell { return a.ID }), columnOf("date", func(a a) tools.Cell { return a.Day() }),
		columnOf("type", func(a a) tools.Cell { return a.Sport }), columnOf("name", func(a a) tools.Cell { return tools.Text(fitness.CleanLine(a.Name, 60)) }),
		columnOf("duration_mins", func(a a) tools.Cell { return minutesOf(&a.Score.Seconds) }),
		columnOf("distance_m", func(a a) tools.Cell { return tools.Number(a.Totals.DistanceM, 0) }),
		columnOf("avg_hr_bpm", func(a a) tools.Cell { return tools.Number(a.Totals.AvgHRBpm, 0) }),
		columnOf("avg_power_w", func(a a) tools.Cell { return tools.Number(a.Totals.AvgPowerW, 0) }),
		columnOf("load", func(a a) tools.Cell { return tools.Number(a.Score.Load, 0) }), columnOf("effort", func(a a) tools.Cell { return tools.Text(string(a.Score.Effort)) }))
}

// refreshed starts the answer of a tool that asks the connections to be read.
type refreshed struct {
	Connections []coach.SourceState `json:"connections"`
	Note        string              `json:"note"`
}

func refreshedOf(states []coach.SourceState, note string) refreshed {
	if !slices.ContainsFunc(states, func(s coach.SourceState) bool { return s.Asked }) {
		note = "No connection was asked to be read. These figures are from what Musette holds; the athlete can connect accounts and upload files on the site."
	}
	return refreshed{states, note}
}

const syncedNote = "Musette syncs and derives by itself, so there was nothing to rebuild. A sync was asked for; while a connection is syncing, these figures may still change."

type baselineReply struct {
	refreshed
	coach.TrainingBaseline
	Records map[fitness.Sport]sportRecord `json:"personal_records"`
}

func (t toolset) refreshBaseline(ctx context.Context, call tools.Call, _ struct{}) (baselineReply, error) {
	states, err := t.coach.Refresh(ctx, actor(call))
	if err != nil {
		return baselineReply{}, err
	}
	st := t.coach.Study(ctx, actor(call))
	records, recordsErr := recordsUpTo(ctx, st, st.Today, "")
	baseline, err := st.AdoptBaseline()
	return baselineReply{refreshedOf(states, syncedNote), baseline, records}, cmp.Or(recordsErr, err)
}

type refreshInput struct {
	Days int `json:"days,omitempty" min:"1" jsonschema:"How many days to report on, up to 365. Default 180."`
}

type refreshReply struct {
	refreshed
	*fitnessTrend
}

func (t toolset) refreshFitness(ctx context.Context, call tools.Call, in refreshInput) (refreshReply, error) {
	if in.Days > coach.MaxReportDays {
		return refreshReply{}, fitness.FieldErrorf("days", "days must be from 1 to %d.", coach.MaxReportDays)
	}
	states, err := t.coach.Refresh(ctx, actor(call))
	if err != nil {
		return refreshReply{}, err
	}
	st := t.coach.Study(ctx, actor(call))
	trend, err := fitnessOf(ctx, st, st.LastDays(cmp.Or(in.Days, coach.BaselineDays)), "")
	return refreshReply{refreshedOf(states, syncedNote), trend}, err
}

type backfillInput struct {
	Since      fitness.Date  `json:"since" jsonschema:"The first day to report on."`
	Until      *fitness.Date `json:"until,omitempty" jsonschema:"The last. Default today."`
	DryRun     *bool         `json:"dry_run,omitempty" jsonschema:"Default true: only report what is there."`
	SkipGarmin bool          `json:"skip_garmin,omitempty" jsonschema:"Leave Garmin out, and read only the other connections."`
}

type backfillReply struct {
	DryRun bool `json:"dry_run"`
	refreshed
	// Months leaves out those without an activity.
	Months tools.Table `json:"months_held"`
}

func (t toolset) backfillHistory(ctx context.Context, call tools.Call, in backfillInput) (backfillReply, error) {
	st, dry := t.coach.Study(ctx, actor(call)), *cmp.Or(in.DryRun, new(true))
	r := history.Range{From: in.Since, To: *cmp.Or(in.Until, &st.Today), Interval: fitness.Monthly}
	if r.From > r.To {
		return backfillReply{}, fitness.FieldErrorf("since", "since is after the last day, %s.", r.To)
	}
	held, err := st.History.Summary(ctx, st.Who.Viewer, r, history.Selection{})
	if err != nil {
		return backfillReply{}, err
	}
	states, err := t.coach.AskSources(ctx, st.Who, true, func(provider string) bool { return !dry && (!in.SkipGarmin || provider != fitness.ProviderGarmin) })
	reply := backfillReply{dry, refreshedOf(states, "The whole history is being read again in the background, not only these days. That also takes over edits and deletions made at the vendor."), volumeRows(held.Periods)}
	if dry {
		reply.Note = "Musette reads a connection's whole history by itself. If months are missing, dry_run false has it read again."
	}
	return reply, err
}
