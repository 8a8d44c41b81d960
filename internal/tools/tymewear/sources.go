package tymewear

import (
	"cmp"
	"context"
	"maps"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/musette/musette/internal/fitness"
	"github.com/musette/musette/internal/privacy"
	tw "github.com/musette/musette/internal/provider/tymewear"
	"github.com/musette/musette/internal/tools"
)

// liveWait bounds the requests that only add to what the store has.
const liveWait = 10 * time.Second

// sourced is an activity with the readings of every source.
type sourced struct {
	subject
	*timeline
	capabilities map[string]availability
	// unknown names the processed fields whose unit nobody knows, with their source.
	unknown map[string]string
}

// sourced takes for each channel and second Tyme Wear's processed data, then its
// newer processed data, then its file, then the other devices. Each source fails on its own.
func (t toolset) sourced(ctx context.Context, call tools.Call, in activityArg) (sourced, error) {
	subject, err := t.recorded(ctx, call, in)
	if err != nil {
		return sourced{}, err
	}
	s := sourced{subject, newTimeline(subject), map[string]availability{}, map[string]string{}}
	live, cancel := context.WithTimeout(ctx, liveWait)
	defer cancel()
	for _, from := range processedSources {
		rows, state := []tw.Processed(nil), availability{State: permissionDenied, Reason: "raw_data_access_disabled", Source: from.name}
		if allowed := s.profile.Fields.Flag("raw_data_access"); allowed == nil || *allowed {
			if rows, state, err = t.processed(live, call, from, s.id); err != nil {
				state = availability{State: unavailable, Reason: "upstream_unavailable", Source: from.name}
			}
		}
		s.capabilities[from.name] = state
		samples, unknown := samplesOf(rows, s.origin)
		s.add(samples, from.name, func(fitness.Channel) string { return "" })
		for _, field := range unknown {
			if r := (privacy.Rules{Person: true}); !r.Private(field) && r.Text(field) == field && len(s.unknown) < maxChannels {
				s.unknown[field] = cmp.Or(s.unknown[field], from.name)
			}
		}
	}
	s.addOwn(subject)
	s.addMerged(subject)
	s.capabilities[fromFile] = s.fileState()
	return s, ctx.Err()
}

func (s subject) fileState() availability {
	switch {
	case s.FileProblem != "":
		return availability{State: unavailable, Reason: s.FileProblem, Source: fromFile}
	case len(s.Own) == 0 && len(s.Keys) > 0:
		return availability{State: unavailable, Reason: "recording_not_in_history", Source: fromFile}
	}
	return present(fromFile)
}

// processedSource is one of Tyme Wear's two versions of an activity's readings.
type processedSource struct {
	name  string
	route tw.Route
}

var processedSources = []processedSource{{fromProcessed, tw.GetProcessed}, {fromNewProcessed, tw.GetNewProcessed}}

func (t toolset) processed(ctx context.Context, call tools.Call, from processedSource, id string) ([]tw.Processed, availability, error) {
	reply, err := t.ask(ctx, call, tw.Request{Route: from.route, Arg: id})
	if err != nil || tw.Absent(reply) {
		return nil, gateOf(from.name+"_not_available").closed(from.name, reply.Status), err
	}
	content, err := tw.Content(reply)
	rows, ok := tw.ProcessedIn(content)
	switch {
	case !ok:
		return nil, availability{State: unavailable, Reason: "unrecognized_response", Source: from.name}, cmp.Or(refusal(reply.Status), err)
	case len(rows) == 0:
		return nil, availability{State: notComputed, Reason: "no_records", Source: from.name}, nil
	}
	return rows, present(from.name), nil
}

// fieldsOf gives the quantity of each numeric field of some rows, and lists the fields that are none.
func fieldsOf(rows []tw.Processed) (known map[string]quantity, unknown []string) {
	known, seen := map[string]quantity{}, map[string]bool{}
	for _, row := range rows {
		for field := range row.Object {
			if seen[field] || field == row.TimeKey || row.Number(field) == nil {
				continue
			}
			seen[field] = true
			// The unit of a position here is anyone's guess.
			if q, ok := quantityNamed(field); ok && !q.channel.IsLocation() {
				known[field] = q
			} else if !strings.Contains(strings.ToLower(field), "zone") {
				unknown = append(unknown, field)
			}
		}
	}
	slices.Sort(unknown)
	return known, unknown
}

// columnsOf has a value or NaN for each row. Of two fields for one channel, the first by name counts.
func columnsOf(rows []tw.Processed, known map[string]quantity) (columns map[fitness.Channel][]float64, tidalLitres float64) {
	columns = map[fitness.Channel][]float64{}
	for _, field := range slices.Sorted(maps.Keys(known)) {
		channel := known[field].channel
		if columns[channel] == nil {
			columns[channel] = slices.Repeat([]float64{math.NaN()}, len(rows))
		}
		// A 0 stands for a lost signal.
		zeroIsNone := channel == fitness.Ventilation || channel == fitness.TidalVolume
		for i, row := range rows {
			if value := row.Number(field); value != nil && math.IsNaN(columns[channel][i]) && (*value != 0 || !zeroIsNone) {
				columns[channel][i] = *value
			}
		}
	}
	return columns, fitness.TidalLitres(columns[fitness.TidalVolume], columns[fitness.BreathingRate], columns[fitness.Ventilation])
}

// samplesOf puts rows on the clock, by whole seconds from origin.
func samplesOf(rows []tw.Processed, origin int64) (samples fitness.Samples, unknown []string) {
	known, unknown := fieldsOf(rows)
	columns, tidalLitres := columnsOf(rows, known)
	var builder fitness.SamplesBuilder
	// The builder lets the later reading of a second win, and here the first must.
	for i, row := range slices.Backward(rows) {
		if row.Time == nil {
			continue
		}
		builder.At(time.Unix(origin+int64(math.RoundToEven(*row.Time)), 0))
		for channel, values := range columns {
			value := values[i]
			if channel == fitness.TidalVolume {
				value *= tidalLitres
			}
			builder.Set(channel, value)
		}
	}
	return builder.Samples(), unknown
}
