package views

import (
	"cmp"
	"context"
	"net/url"
	"slices"
	"strings"

	"github.com/musette/musette/internal/analysis"
	"github.com/musette/musette/internal/fitness"
	"github.com/musette/musette/internal/history"
)

// Thresholds is what ThresholdsPage shows.
type Thresholds struct {
	history.Thresholds
	Form Form
}

func (m measures) threshold(kind fitness.ThresholdKind) unit {
	info, _ := kind.Info()
	if kind == fitness.ThresholdSpeed {
		return m.speed()
	}
	return either(kind == fitness.BodyWeight && m.imperial, m.weight(), storedUnit(info.Unit, info.Decimals))
}

func thresholdName(kind fitness.ThresholdKind, sport fitness.Sport) string {
	info, _ := kind.Info()
	return either(kind == fitness.ThresholdSpeed && sport == fitness.Swimming, "Critical swim speed", info.Label)
}

// thresholdTitle names a threshold where no heading gives its sport.
func thresholdTitle(kind fitness.ThresholdKind, sport fitness.Sport) string {
	return thresholdName(kind, sport) + either(sport == "", "", ", "+strings.ToLower(sport.Label()))
}

func thresholdText(ctx context.Context, t fitness.Threshold) string {
	return measuresOf(ctx, t.Sport).threshold(t.Kind).text(&t.Value)
}

// thresholdSource words a fitness.StatedThreshold's Source.
func thresholdSource(source string) string {
	return cmp.Or(map[fitness.ThresholdOrigin]string{
		fitness.FromAthlete: "set by you", fitness.FromFile: "from an activity file", fitness.FromReadings: "from your readings", fitness.FromEstimate: "estimated from your activities",
	}[fitness.ThresholdOrigin(source)], "from "+source)
}

func statedText(s fitness.StatedThreshold) string {
	return thresholdSource(s.Source()) + ", " + dateLabel(s.Day)
}

// thresholdFormURL fills the form in, with a value if there is one.
func thresholdFormURL(ctx context.Context, kind fitness.ThresholdKind, sport fitness.Sport, value *float64) string {
	return "/thresholds?" + url.Values{"kind": {string(kind)}, "sport": {string(sport)}, "value": {measuresOf(ctx, sport).threshold(kind).number(value)}}.Encode() + "#set"
}

func thresholdRemovalURL(t fitness.Threshold) string {
	return "/thresholds/remove?" + url.Values{"kind": {string(t.Kind)}, "sport": {string(t.Sport)}, "day": {t.Day.String()}}.Encode()
}

func thresholdOptions(ctx context.Context) (options []option) {
	for _, info := range fitness.Thresholds() {
		symbol := measuresOf(ctx, info.Home).threshold(info.Kind).Symbol
		options = append(options, option{Value: string(info.Kind), Label: info.Label + ", " + either(info.Kind == fitness.ThresholdSpeed, "m:ss", symbol)})
	}
	return options
}

func thresholdValueHint(ctx context.Context) string {
	return "A number, or a pace as m:ss: running " + measuresOf(ctx, fitness.Running).speed().Symbol + ", and swimming " + measuresOf(ctx, fitness.Swimming).speed().Symbol + "."
}

// zones leaves out a sport's zones where they are those of all sports.
func (t Thresholds) zones(ctx context.Context, of history.SportThresholds) (lists []zoneList) {
	for _, zones := range of.Zones {
		same := func(z analysis.Zones) bool { return z.Channel == zones.Channel && slices.Equal(z.Floors, zones.Floors) }
		if of.Sport != "" && slices.ContainsFunc(t.Sports[0].Zones, same) {
			continue
		}
		list := measuresOf(ctx, of.Sport).zonesOf(zones.Channel, zones.Floors, nil)
		list.Title, list.Lead = list.Title+" zones", joined(list.Lead, either(zones.Basis == "", zones.Source+"'s own", "by a threshold "+thresholdSource(zones.Source)))
		lists = append(lists, list)
	}
	return lists
}

func (t Thresholds) anyHeld() bool {
	return slices.ContainsFunc(t.Sports, func(s history.SportThresholds) bool { return len(s.Held)+len(s.Zones) > 0 })
}

func fitVerdict(fit analysis.Fit) (tone, string) {
	return map[analysis.Fit]tone{analysis.TooLow: warn, analysis.Fits: good}[fit], either(fit == analysis.Unchecked, "Too few efforts", slugLabel(string(fit)))
}

func fitText(ctx context.Context, c analysis.Check) string {
	u := measuresOf(ctx, c.Sport).threshold(c.Kind)
	text := either(c.Held != nil, either(c.Fit == analysis.Unstated, "Estimate in force: ", "In force: ")+u.text(c.Held)+". ", "")
	if c.Shown == nil {
		return text + counted(c.Efforts, "activity has", "activities have") + " such an effort, and it takes " + grouped(analysis.LeastEfforts) + "."
	}
	return text + "Your recent efforts show " + u.text(c.Shown) + "."
}
