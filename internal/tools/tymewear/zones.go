package tymewear

import (
	"cmp"
	"math"
	"strings"

	"github.com/musette/musette/internal/fitness"
	"github.com/musette/musette/internal/privacy"
)

type zones struct {
	Reported       any `json:"reported"`
	Reconciliation struct {
		Availability   availability `json:"availability"`
		ZoneS          *float64     `json:"zone_seconds,omitempty"`
		UncategorizedS *float64     `json:"uncategorized_seconds,omitempty"`
		DurationS      *int         `json:"duration_seconds,omitempty"`
	} `json:"reconciliation"`
}

// zones checks that the time in zones adds up to the activity's duration.
func (s subject) zones(r privacy.Rules) zones {
	z := zones{Reported: shown(r, s.Detection.Kept["zone_summary_table"])}
	sum, times := &z.Reconciliation, s.Detection.Kept.Child("zone_summary_table", "Duration [sec]")
	for label := range times {
		switch seconds, slug := times.Number(label), fitness.Slug(label); {
		case seconds == nil:
		case strings.HasPrefix(slug, "zone_"):
			sum.ZoneS = new(round(*cmp.Or(sum.ZoneS, new(0.0))+*seconds, 3))
		case slug == "uncategorized":
			sum.UncategorizedS = seconds
		}
	}
	sum.Availability = availability{State: notComputed, Reason: "zone_durations_not_reported", Source: fromDetection}
	if sum.DurationS = s.Row().Seconds(); sum.ZoneS == nil || sum.DurationS == nil {
		return z
	}
	remainder := float64(*sum.DurationS) - *sum.ZoneS
	sum.UncategorizedS = cmp.Or(sum.UncategorizedS, new(round(max(remainder, 0), 3)))
	if sum.Availability.State, sum.Availability.Reason = available, "zone_duration_reconciled"; math.Abs(remainder-*sum.UncategorizedS) > overrunS {
		sum.Availability.State, sum.Availability.Reason = partial, "zone_duration_mismatch"
	}
	return z
}
