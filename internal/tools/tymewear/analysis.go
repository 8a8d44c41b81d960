package tymewear

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/musette/musette/internal/fitness"
	"github.com/musette/musette/internal/tools"
)

const (
	defaultRows = 500
	maxChannels = 32
	// maxLaps keeps room for samples; tw_get_activity_intervals pages through all.
	maxLaps = 40
)

// rowsArg pages through samples.
type rowsArg struct {
	Offset int `json:"offset,omitempty" min:"0" jsonschema:"Rows to skip: the next_offset of the result before."`
	Limit  int `json:"limit,omitempty" min:"1" jsonschema:"Default 500. Fewer come if they would not fit."`
}

// sampleRow has elapsed_seconds and each channel that has a reading.
type sampleRow map[string]float64

type paging struct {
	Offset     int  `json:"offset"`
	HasMore    bool `json:"has_more"`
	NextOffset *int `json:"next_offset"`
}

// pageOf builds the result with as many items from an offset as fit.
func pageOf[Item, Result any](items []Item, offset, limit int, build func([]Item, paging) Result) Result {
	rest := items[min(offset, len(items)):]
	return tools.Fit(tools.Budget(limit), min(1, len(rest)), min(limit, len(rest)), func(n int) Result {
		p := paging{Offset: offset, HasMore: n < len(rest)}
		if p.HasMore {
			p.NextOffset = new(offset + n)
		}
		return build(append([]Item{}, rest[:n]...), p)
	})
}

type analysisInput struct {
	activityArg
	rowsArg
	Channels        []string `json:"channels,omitempty" jsonschema:"Of ventilation, breathing_rate, tidal_volume, heart_rate, power, cadence, speed, altitude, distance, temperature. Default: all there are."`
	IncludeLocation bool     `json:"include_location,omitempty" jsonschema:"Adds position_lat and position_long. It needs the location permission."`
}

type analysisResult struct {
	envelope
	ActivityID  string      `json:"activity_id"`
	MergedIDs   []string    `json:"merged_activity_ids"`
	Identity    any         `json:"identity"`
	Timestamps  timestamps  `json:"timestamps"`
	Breakpoints breakpoints `json:"breakpoints"`
	Laps        []interval  `json:"laps"`
	LapCount    int         `json:"lap_count"`
	MergePolicy string      `json:"merge_policy"`
	leftOut
	Capabilities map[string]availability `json:"capabilities"`
	Channels     map[string]channelState `json:"channels"`
	Summary      struct {
		findings
		Quality any   `json:"model_quality"`
		Zones   zones `json:"zones"`
	} `json:"summary"`
	Samples struct {
		Total    int `json:"total_records"`
		Returned int `json:"returned_records"`
		Limit    int `json:"limit"`
		paging
		Timeline struct {
			Expected  int `json:"expected_seconds"`
			Observed  int `json:"observed_seconds"`
			Missing   int `json:"missing_seconds"`
			Discarded int `json:"discarded_seconds"`
		} `json:"timeline"`
		Data []sampleRow `json:"data"`
	} `json:"raw_samples"`
}

type coverage struct {
	SourceUnit  string   `json:"source_unit,omitempty"`
	Unit        string   `json:"canonical_unit,omitempty"`
	Scale       float64  `json:"scale,omitempty"`
	Samples     int      `json:"sample_count"`
	Expected    int      `json:"expected_count"`
	CoveragePct *float64 `json:"coverage_pct"`
}

func percent(part, whole int) *float64 {
	if whole == 0 {
		return nil
	}
	return new(round(100*float64(part)/float64(whole), 2))
}

type channelState struct {
	Source string `json:"source,omitempty"`
	coverage
	Provenance   []provenance `json:"provenance,omitempty"`
	Availability availability `json:"availability"`
}

// selection returns the quantities to give, and the names asked for that are none.
func (in analysisInput) selection(call tools.Call) (chosen []quantity, unknown []string, err error) {
	switch {
	case in.IncludeLocation && !call.Grant.Access.Location:
		return nil, nil, fitness.Errorf(fitness.Forbidden, "Coordinates need a key with the location permission, which the athlete can make at %s/keys.", call.SiteURL)
	case in.Channels == nil:
		return slices.DeleteFunc(slices.Clone(quantities), func(q quantity) bool { return q.channel.IsLocation() && !in.IncludeLocation }), nil, nil
	case len(in.Channels) == 0 || len(in.Channels) > maxChannels:
		return nil, nil, fitness.FieldErrorf("channels", "channels takes 1 to %d names. Leave it out for all.", maxChannels)
	}
	for _, name := range in.Channels {
		switch q, known := quantityNamed(name); {
		case len(name) > 64 || strings.TrimSpace(name) == "":
			return nil, nil, fitness.FieldErrorf("channels", "A channel's name has 1 to 64 characters.")
		case !known:
			unknown = append(unknown, name)
		case q.channel.IsLocation() && !in.IncludeLocation:
			return nil, nil, fitness.FieldErrorf("channels", "%s needs include_location.", q.name)
		case !slices.Contains(chosen, q):
			chosen = append(chosen, q)
		}
	}
	return chosen, unknown, nil
}

func (t toolset) getAnalysis() tools.Tool {
	return tools.Declare(spec("tw_get_activity_analysis", "Activity analysis",
		"Everything about an activity: its readings second by second in metric units, where each channel came from and how complete it is, thresholds and zones. "+
			"limit is at most 1000. For a shape or averages, use tw_get_activity_stream or tw_get_activity_intervals."),
		func(ctx context.Context, call tools.Call, in analysisInput) (analysisResult, error) {
			chosen, unknown, err := in.selection(call)
			if err = cmp.Or(err, atMost("limit", in.Limit, 1000)); err != nil {
				return analysisResult{}, err
			}
			s, err := t.sourced(ctx, call, in.activityArg)
			if err != nil {
				return analysisResult{}, err
			}
			result := s.analysis(call)
			result.Channels = s.channelStates(chosen, unknown, in.Channels != nil)
			seconds, samples := s.observed(chosen), &result.Samples
			inside, _ := slices.BinarySearch(seconds, s.seconds)
			samples.Total, samples.Limit = len(seconds), cmp.Or(in.Limit, defaultRows)
			samples.Timeline.Expected, samples.Timeline.Observed = s.seconds, len(seconds)
			samples.Timeline.Missing, samples.Timeline.Discarded = s.seconds-inside, len(s.discarded)
			return pageOf(seconds, in.Offset, samples.Limit, func(seconds []int, p paging) analysisResult {
				page := result
				page.Samples.Returned, page.Samples.paging, page.Samples.Data = len(seconds), p, make([]sampleRow, len(seconds))
				for i, second := range seconds {
					page.Samples.Data[i] = sampleRow{"elapsed_seconds": float64(second)}
					for _, q := range chosen {
						if r, has := s.channels[q.channel][second]; has {
							page.Samples.Data[i][q.name] = q.shown(r.value)
						}
					}
				}
				return page
			}), nil
		})
}

// analysis is the result without its channels and samples.
func (s sourced) analysis(call tools.Call) analysisResult {
	r, laps := rules(call), s.laps()
	result := analysisResult{
		ActivityID: s.id, MergedIDs: s.mergedIDs(), Identity: shown(r, s.Row().Only("name sport sport_display type type_display duration duration_seconds").JSON()),
		Timestamps: timestampsOf(call, s.Row()), Breakpoints: s.breakpoints(), Laps: laps[:min(len(laps), maxLaps)], LapCount: len(laps),
		MergePolicy: "For each channel and second: processed_data, else new_processed_data, else fit_export, else merged_activity. Nothing is interpolated.",
		leftOut:     s.leftOut(), Capabilities: s.capabilities,
	}
	result.Summary.findings, result.Summary.Quality, result.Summary.Zones = s.findings(r), s.quality(r), s.zones(r)

	able := result.Capabilities
	able[fromDetail], able[fromProfile], able[fromDetection], able["activity_insights"] = present(fromDetail), present(fromProfile), s.detectionState(), present(fromDetail)
	if s.profile.Fields == nil {
		able[fromProfile] = availability{State: syncPending, Reason: "profile_not_synced", Source: fromProfile}
	}
	overall := availability{State: available, Reason: "analysis_available", Source: "activity_analysis"}
	for _, capability := range able {
		if capability.State != available {
			overall.State, overall.Reason = partial, "partial_analysis_available"
		}
	}
	able["raw_zone_labels"] = availability{State: unavailable, Reason: "zone_labels_not_reported", Source: fromDetection}
	result.envelope = overall.envelope()
	return result
}

func (s sourced) channelStates(chosen []quantity, unknown []string, asked bool) map[string]channelState {
	missing := channelState{Availability: availability{State: unavailable, Reason: "channel_not_available", Source: "none"}}
	if missing.Expected = s.seconds; asked {
		missing.Availability.Reason = "requested_channel_not_available"
	}
	states := map[string]channelState{}
	for _, name := range unknown {
		states[name] = missing
	}
	for name, source := range s.unknown {
		if !asked || slices.Contains(unknown, name) {
			states[name] = channelState{Source: source, Availability: availability{State: partial, Reason: "unit_conflict", Source: source}}
		}
	}
	for _, q := range chosen {
		seconds := s.observed([]quantity{q})
		if states[q.name] = missing; len(seconds) == 0 {
			continue
		}
		inside, _ := slices.BinarySearch(seconds, s.seconds)
		c := channelState{coverage: coverage{q.unit, q.unit, 1, len(seconds), s.seconds, percent(inside, s.seconds)}, Provenance: s.provenance(q.channel, seconds)}
		c.Source = sourceOf(c.Provenance)
		if c.Availability = (availability{State: available, Reason: "channel_data_available", Source: c.Source}); inside < s.seconds {
			c.Availability.State, c.Availability.Reason = partial, "channel_samples_have_gaps"
		}
		states[q.name] = c
	}
	return states
}

// sourceOf names the one source of some readings, or is "mixed".
func sourceOf(list []provenance) string {
	if slices.ContainsFunc(list, func(p provenance) bool { return p.Source != list[0].Source }) {
		return "mixed"
	}
	return list[0].Source
}
