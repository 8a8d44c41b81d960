package core

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/musette/musette/internal/account"
	"github.com/musette/musette/internal/connection"
	"github.com/musette/musette/internal/fitness"
	"github.com/musette/musette/internal/history"
	"github.com/musette/musette/internal/tools"
)

// recentGaps is how many gaps a row lists; gap_count has them all.
const recentGaps = 5

type coverageResult struct {
	Today    fitness.Date `json:"today"`
	Timezone string       `json:"timezone"`
	Coverage tools.Table  `json:"coverage"`
	Metrics  []string     `json:"metrics"`
	// Connections is absent when no account has been connected.
	Connections *tools.Table `json:"connections,omitempty"`
	// SourcesLeftOut counts the least recently used sources that did not fit.
	SourcesLeftOut int           `json:"sources_left_out,omitempty"`
	ImportsWaiting int           `json:"imports_waiting,omitempty"`
	Quota          quotaResult   `json:"quota"`
	Access         accessResult  `json:"access"`
	Links          coverageLinks `json:"links"`
	Note           string        `json:"note,omitempty"`
}

type quotaResult struct {
	Used      int    `json:"used"`
	Unlimited bool   `json:"unlimited,omitempty"`
	Limit     *int   `json:"limit,omitempty"`
	Left      *int   `json:"left,omitempty"`
	ResetsAt  string `json:"resets_at,omitempty"`
}

type accessResult struct {
	Toolsets []account.Toolset `json:"toolsets"`
	Write    []account.Toolset `json:"write,omitempty"`
	Location bool              `json:"location"`
	Raw      bool              `json:"raw"`
}

type coverageLinks struct {
	Connect        string `json:"connect_accounts"`
	ImportFiles    string `json:"import_files"`
	Coverage       string `json:"coverage"`
	EnableToolsets string `json:"enable_toolsets"`
}

func (t toolset) getDataCoverage() tools.Tool {
	return tools.Declare(tools.Spec{
		Name: "get_data_coverage", Title: "Data coverage", Toolset: account.Core,
		Description: fmt.Sprintf("Start here: today's date and zone, which data the athlete has per kind and source, how fresh it is, "+
			"its gaps (%d days or more without activities or weigh-ins, %d without other data), each connection's state, the metric names, the quota left, and links for adding what is missing.",
			history.ActivityGapDays, history.GapDays(fitness.KindSleep)),
	}, func(ctx context.Context, call tools.Call, _ struct{}) (tools.Encoded, error) {
		coverage, err := t.history.Outline(ctx, viewer(call))
		if err != nil {
			return nil, err
		}
		quota, err := t.accounts.QuotaUnder(ctx, call.User, call.Policy)
		if err != nil {
			return nil, err
		}
		connections, err := t.history.Connections(ctx, viewer(call))
		if err != nil {
			return nil, err
		}
		access := call.Grant.Access
		result := coverageResult{
			Today: coverage.Today, Timezone: call.User.Timezone, ImportsWaiting: coverage.ImportsWaiting, Quota: quotaOf(quota), Metrics: metricNames(coverage.Metrics),
			Access: accessResult{access.Toolsets, access.Write, access.Location, access.Raw},
			Links:  coverageLinks{call.SiteURL + "/connections", call.SiteURL + "/imports", call.SiteURL + "/coverage", call.SiteURL + "/keys"},
		}
		if len(connections) > 0 {
			result.Connections = new(connectionTable(connections, call))
		}
		switch {
		case coverage.ImportsWaiting > 0:
			result.Note = "Files are still being imported, so the history is incomplete. Ask again shortly."
		case len(coverage.Tracks) == 0:
			result.Note = "There is no dated data yet. Ask the athlete to connect an account at " + result.Links.Connect +
				" or to upload activity files or an export at " + result.Links.ImportFiles + "."
		}
		return tools.FitEncoded(tools.DefaultBytes, 0, len(coverage.Tracks), func(n int) coverageResult {
			tracks := mostRecent(coverage.Tracks, n)
			result.Coverage, result.SourcesLeftOut = coverageTable(tracks, coverage.Today), len(coverage.Tracks)-len(tracks)
			return result
		})
	})
}

// mostRecent keeps each kind's merged track and the n sources used last, in order.
func mostRecent(tracks []history.Track, n int) []history.Track {
	sources := slices.DeleteFunc(slices.Clone(tracks), func(t history.Track) bool { return t.Source == "" })
	slices.SortStableFunc(sources, func(a, b history.Track) int { return int(b.Last() - a.Last()) })
	return slices.DeleteFunc(slices.Clone(tracks), func(t history.Track) bool {
		return slices.IndexFunc(sources, func(s history.Track) bool { return s.Kind == t.Kind && s.Source == t.Source }) >= n
	})
}

func quotaOf(quota account.Quota) quotaResult {
	if quota.Unlimited {
		return quotaResult{Used: quota.Used, Unlimited: true}
	}
	return quotaResult{Used: quota.Used, Limit: &quota.Limit, Left: new(quota.Left()), ResetsAt: quota.ResetsAt.Format(time.RFC3339)}
}

func connectionTable(statuses []connection.Status, call tools.Call) tools.Table {
	type row = connection.Status
	moment := func(t time.Time) tools.Cell {
		if t.IsZero() {
			return nil
		}
		return instant(t.In(call.User.Zone()))
	}
	return tools.NewTable(statuses, []tools.Column[row]{
		{Name: "provider", Cell: func(s row) tools.Cell { return s.Provider }},
		{Name: "state", Cell: func(s row) tools.Cell { return s.State }},
		{Name: "last_sync", Cell: func(s row) tools.Cell { return moment(s.LastSync) }},
		{Name: "waiting_until", Cell: func(s row) tools.Cell { return moment(s.WaitingUntil) }},
		{Name: "problem", Cell: func(s row) tools.Cell { return tools.Text(s.Problem) }},
		{Name: "backfill_pct", Cell: func(s row) tools.Cell {
			if s.Backfill == nil {
				return nil
			}
			return s.Backfill.Percent
		}},
		{Name: "sign_in_ends", Cell: func(s row) tools.Cell { return moment(s.EndsAt) }},
		{Name: "link", Cell: func(s row) tools.Cell { return call.SiteURL + connection.Path(s.Provider) }},
	}...)
}

func coverageTable(tracks []history.Track, today fitness.Date) tools.Table {
	return tools.NewTable(tracks, []tools.Column[history.Track]{
		{Name: "kind", Cell: func(t history.Track) tools.Cell { return t.Kind }},
		{Name: "source", Cell: func(t history.Track) tools.Cell { return cmp.Or(t.Source, "all") }},
		{Name: "first_day", Cell: func(t history.Track) tools.Cell { return t.First() }},
		{Name: "last_day", Cell: func(t history.Track) tools.Cell { return t.Last() }},
		{Name: "age_days", Cell: func(t history.Track) tools.Cell { return int(today - t.Last()) }},
		{Name: "count", Cell: func(t history.Track) tools.Cell { return t.Count }},
		{Name: "days_with_data", Cell: func(t history.Track) tools.Cell { return t.DaysWithData }},
		{Name: "gap_count", Cell: func(t history.Track) tools.Cell { return len(t.Gaps) }},
		{Name: "recent_gaps", Cell: func(t history.Track) tools.Cell {
			gaps := [][2]fitness.Date{}
			for _, gap := range t.Gaps[max(0, len(t.Gaps)-recentGaps):] {
				gaps = append(gaps, [2]fitness.Date{gap.From, gap.To})
			}
			return gaps
		}},
	}...)
}
