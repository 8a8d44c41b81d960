package withings

import (
	"context"
	"slices"

	"github.com/musette/musette/internal/fitness"
	"github.com/musette/musette/internal/provider"
	api "github.com/musette/musette/internal/provider/withings"
	"github.com/musette/musette/internal/tools"
)

type recordsInput struct {
	dates
	paging
}

func (t *toolset) listHeartRecords() tools.Tool {
	type row = api.Heart
	return tools.Declare(spec(tools.Spec{
		Name: "list_heart_records", Title: "ECG records", Present: true,
		Description: "ECGs, newest first, with the device's finding on atrial fibrillation. withings_get_heart_signal takes the signalid.",
	}), func(ctx context.Context, call tools.Call, in recordsInput) (listResult, error) {
		zone := call.User.Zone()
		return listing[row, row]{
			kind:    api.KindHeart,
			entries: each(func(h row) entry[row] { return entryAt(h, h.At, zone, h.Modified) }),
			columns: withFigures(nil, nil, []tools.Column[row]{
				{Name: "time", Cell: func(h row) tools.Cell { return instant(h.At.In(zone)) }},
				{Name: "signalid", Cell: func(h row) tools.Cell { return tools.Text(h.SignalID) }},
				{Name: "afib", Cell: func(h row) tools.Cell { return tools.Text(h.AFib) }},
				{Name: "hr_bpm", Cell: func(h row) tools.Cell { return measured(h.HeartRate) }},
				{Name: "systolic_mmhg", Cell: func(h row) tools.Cell { return measured(h.Systolic) }},
				{Name: "diastolic_mmhg", Cell: func(h row) tools.Cell { return measured(h.Diastolic) }},
				{Name: "stetho_signalid", Cell: func(h row) tools.Cell { return tools.Text(h.StethoID) }},
				{Name: "device", Cell: func(h row) tools.Cell { return tools.Text(h.Device) }},
			}...),
		}.page(ctx, t, call, query{dates: in.dates, paging: in.paging})
	})
}

func (t *toolset) listStethoRecords() tools.Tool {
	type row = api.Stetho
	return tools.Declare(spec(tools.Spec{
		Name: "list_stetho_records", Title: "stethoscope records", Present: true,
		Description: "Recordings of heart sounds, newest first. vhd_code is Withings' own code for its finding on valvular heart disease: " +
			"do not guess its meaning, which the Withings app shows. withings_get_stetho_signal takes the signalid.",
	}), func(ctx context.Context, call tools.Call, in recordsInput) (listResult, error) {
		zone := call.User.Zone()
		return listing[row, row]{
			kind:    api.KindStetho,
			entries: each(func(s row) entry[row] { return entryAt(s, s.At, zone, 0) }),
			columns: withFigures(nil, nil, []tools.Column[row]{
				{Name: "time", Cell: func(s row) tools.Cell { return instant(s.At.In(zone)) }},
				{Name: "signalid", Cell: func(s row) tools.Cell { return s.SignalID }},
				{Name: "vhd_code", Cell: func(s row) tools.Cell { return tools.Maybe(s.VHD) }},
			}...),
		}.page(ctx, t, call, query{dates: in.dates, paging: in.paging})
	})
}

type heartSignalInput struct {
	signalInput
	Filtered  bool `json:"with_filtered,omitempty" jsonschema:"Ask Withings, live, for its filtered version."`
	Intervals bool `json:"with_intervals,omitempty" jsonschema:"Add the QRS, PR, QT and QTc intervals, if Withings measured them."`
}

func (t *toolset) getHeartSignal() tools.Tool {
	return tools.Declare(spec(tools.Spec{
		Name: "get_heart_signal", Title: "ECG signal", OpenWorld: true,
		Description: "One ECG's waveform in microvolts. A coarse row keeps the lowest and highest sample of its step, so beats stay visible; " +
			"from_s and to_s zoom in to single samples.",
	}), func(ctx context.Context, call tools.Call, in heartSignalInput) (signalResult, error) {
		kind := api.KindHeartSignal
		if in.Filtered {
			kind = "filtered " + kind // of which none is synced
		}
		signal, err := t.signal(ctx, call, kind, in.ID, "withings_list_heart_records", func(client *api.Client, link provider.Link) (api.Signal, error) {
			return client.ECG(ctx, link, in.ID, in.Filtered)
		})
		if err != nil {
			return signalResult{}, err
		}
		record, found, err := storedOne[api.Heart](ctx, t, call, api.KindHeart, in.ID)
		head := signalResult{AFib: record.AFib}
		if found {
			head.Time = instant(record.At.In(call.User.Zone()))
		}
		if found && in.Intervals {
			head.Intervals, err = t.intervals(ctx, call, record.At)
		}
		if err != nil {
			return signalResult{}, err
		}
		if in.Intervals {
			head.Note = "Withings has no intervals for this ECG."
		}
		if len(head.Intervals) > 0 {
			head.Note = "The intervals are as Withings gives them, which states no unit."
		}
		return in.show(head, signal, "uv")
	})
}

// intervals finds the measures that Withings took from an ECG, which share its time.
func (t *toolset) intervals(ctx context.Context, call tools.Call, at api.Moment) (map[string]float64, error) {
	const sameS = 5
	day := fitness.DateOf(at.In(call.User.Zone()))
	groups, err := stored[api.Group](ctx, t, call, api.KindMeasures, day-1, day+1)
	intervals := map[string]float64{}
	for _, group := range groups {
		for _, measure := range group.Measures {
			if max(group.At.Unix-at.Unix, at.Unix-group.At.Unix) <= sameS && slices.Contains([]int{135, 136, 137, 138}, measure.Type) {
				intervals[measure.Column()] = measure.Value
			}
		}
	}
	return intervals, err
}

func (t *toolset) getStethoSignal() tools.Tool {
	return tools.Declare(spec(tools.Spec{
		Name: "get_stetho_signal", Title: "stethoscope signal", OpenWorld: true,
		Description: "One recording of heart sounds, decoded to 16-bit amplitudes. A coarse row keeps the lowest and highest sample of its step; " +
			"from_s and to_s zoom in to single samples.",
	}), func(ctx context.Context, call tools.Call, in signalInput) (signalResult, error) {
		signal, err := t.signal(ctx, call, api.KindStethoSignal, in.ID, "withings_list_stetho_records", func(client *api.Client, link provider.Link) (api.Signal, error) {
			return client.Sound(ctx, link, in.ID)
		})
		if err != nil {
			return signalResult{}, err
		}
		record, found, err := storedOne[api.Stetho](ctx, t, call, api.KindStetho, in.ID)
		if err != nil {
			return signalResult{}, err
		}
		head := signalResult{VHD: record.VHD}
		if found {
			head.Time = instant(record.At.In(call.User.Zone()))
		}
		return in.show(head, signal, "pcm16")
	})
}
