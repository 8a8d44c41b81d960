package core

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/musette/musette/internal/account"
	"github.com/musette/musette/internal/fitness"
	"github.com/musette/musette/internal/history"
	"github.com/musette/musette/internal/tools"
)

const (
	defaultSteps = 96
	// maxSteps is a step a minute on the longest day.
	maxSteps = 1500
)

var defaultIntraday = []fitness.Metric{fitness.HeartRateAll, fitness.Steps, fitness.ActiveEnergy}

type intradayInput struct {
	Date      *fitness.Date    `json:"date,omitempty" jsonschema:"The local day. Default: today."`
	Metrics   []fitness.Metric `json:"metrics,omitempty" jsonschema:"Names as for get_wellness. Default: hr_bpm, steps, active_kcal."`
	MaxPoints int              `json:"max_points,omitempty" min:"1" jsonschema:"Default 96."`
}

type intradayResult struct {
	Date fitness.Date `json:"date"`
	tools.Table
	StepMin int                          `json:"step_min"`
	Metrics map[fitness.Metric]dayFigure `json:"metrics"`
	ECGs    *tools.Table                 `json:"ecgs,omitempty"`
	Note    string                       `json:"note,omitempty"`
}

// dayFigure is exact, however long the steps.
type dayFigure struct {
	// Value is the day's, as get_wellness gives it.
	Value    float64  `json:"value"`
	Min      *float64 `json:"min,omitempty"`
	Max      *float64 `json:"max,omitempty"`
	Readings int      `json:"readings"`
	Sources  []string `json:"sources"`
}

func (t toolset) getIntraday() tools.Tool {
	return tools.Declare(tools.Spec{
		Name: "get_intraday", Title: "Through one day", Toolset: account.Core, Present: true,
		Description: "Metrics through one day, such as heart rate and steps, with that day's ECGs. " +
			"A row covers step_min minutes from its time: amounts are summed and levels averaged.",
	}, func(ctx context.Context, call tools.Call, in intradayInput) (intradayResult, error) {
		who := viewer(call)
		day := *cmp.Or(in.Date, new(t.history.Today(who)))
		metrics, has, err := t.chooseMetrics(ctx, call, in.Metrics, defaultIntraday)
		if err != nil {
			return intradayResult{}, err
		}
		found, err := t.history.MetricsOn(ctx, who, metrics, day)
		if err != nil {
			return intradayResult{}, err
		}
		ecgs, err := t.history.ECGsOn(ctx, who, day)
		if err != nil {
			return intradayResult{}, err
		}
		result := intradayResult{Date: day, Metrics: map[fitness.Metric]dayFigure{}, Note: intradayNote(metrics, found, has)}
		for _, metric := range found {
			result.Metrics[metric.Metric] = figureOf(metric)
		}
		if len(ecgs) > 0 {
			result.ECGs = new(ecgTable(ecgs, who.Zone))
		}
		return tools.Fit(tools.Budget(in.MaxPoints), 1, min(cmp.Or(in.MaxPoints, defaultSteps), maxSteps), func(points int) intradayResult {
			steps := history.Through(found, day, who.Zone, points)
			result.Table, result.StepMin = stepTable(steps, found), int(steps.Step.Minutes())
			return result
		}), nil
	})
}

func figureOf(metric history.MetricDay) dayFigure {
	figure := dayFigure{Value: fitness.Round(metric.Value, metric.Decimals), Readings: len(metric.Readings), Sources: slices.Clone(metric.ReadingSources)}
	for _, said := range metric.Said {
		if said.Counted && !slices.Contains(figure.Sources, said.Source) {
			figure.Sources = append(figure.Sources, said.Source)
		}
	}
	if metric.Rule != fitness.Amount && len(metric.Readings) > 0 && !metric.Bucketed {
		byValue := func(a, b fitness.Reading) int { return cmp.Compare(a.Value, b.Value) }
		figure.Min = tools.Round(new(slices.MinFunc(metric.Readings, byValue).Value), metric.Decimals)
		figure.Max = tools.Round(new(slices.MaxFunc(metric.Readings, byValue).Value), metric.Decimals)
	}
	return figure
}

func intradayNote(asked []fitness.MetricInfo, found []history.MetricDay, has []history.MetricCoverage) string {
	var notes []string
	for _, info := range asked {
		switch i := slices.IndexFunc(found, func(m history.MetricDay) bool { return m.Metric == info.Metric }); {
		case i < 0:
			notes = append(notes, fmt.Sprintf("No %s on this day.", info.Metric))
		case len(found[i].Readings) == 0:
			notes = append(notes, fmt.Sprintf("%s has only a value for the whole day.", info.Metric))
		case found[i].Said[0].Readings == 0:
			notes = append(notes, fmt.Sprintf("The value of %s is a source's own for the day, so the rows may not come to it.", info.Metric))
		}
	}
	if len(found) == 0 {
		notes = append(notes, "This athlete has: "+metricList(has)+".")
	}
	return strings.Join(notes, " ")
}

func stepTable(steps history.Steps, metrics []history.MetricDay) tools.Table {
	rows := make([]int, len(steps.Starts))
	for i := range rows {
		rows[i] = i
	}
	columns := []tools.Column[int]{{Name: "time", Cell: func(row int) tools.Cell { return instant(steps.Starts[row]) }}}
	for i, metric := range metrics {
		decimals := metric.Decimals
		if metric.Rule == fitness.Amount {
			decimals = max(decimals, 1) // a step's share may be well under 1
		}
		columns = append(columns, figure(string(metric.Metric), decimals, func(row int) *float64 { return &steps.Values[i][row] }))
	}
	return tools.NewTable(rows, columns...)
}

func ecgTable(ecgs []fitness.SaidECG, zone *time.Location) tools.Table {
	type row = fitness.SaidECG
	return tools.NewTable(ecgs, []tools.Column[row]{
		{Name: "time", Cell: func(e row) tools.Cell { return instant(fitness.Local(e.Start, e.OffsetS, zone)) }},
		{Name: "classification", Cell: func(e row) tools.Cell { return tools.Text(e.Classification) }},
		{Name: "symptoms", Cell: func(e row) tools.Cell { return tools.Text(e.Symptoms) }},
		{Name: "source", Cell: func(e row) tools.Cell { return e.Source }},
	}...)
}
