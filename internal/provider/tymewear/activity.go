package tymewear

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"

	"github.com/musette/musette/internal/fitness"
	"github.com/musette/musette/internal/format/fit"
	"github.com/musette/musette/internal/provider"
)

// The members that are kept of a detail and of a zone detection.
const (
	detailKeys = rowKeys + pinKeys + `unix_timestamp tz_name algo_version balance_point placeholder is_bike tss vt1 vt2 v02max
		new_zone_fitness_level new_zone_thresholds_kcal_hrs new_zone_fatmax new_zone_vt1 new_zone_vt2 new_zone_vo2max
		new_zone_fatmax_metrics new_zone_vt1_metrics new_zone_vt2_metrics new_zone_vo2max_metrics third_party_activities`
	detectionKeys = `thresholds_zone steady_state_intensity min_max_used zone_summary_table Endurance model_version`
	copyKeys      = `id partner start_date`
	qualityKeys   = `fit_r2 reason per_threshold_confidence`
)

// Why an activity has no FIT file.
const (
	FileUnavailable = "export_unavailable"
	FileUnreadable  = "fit_decode_failed"
	FileRefused     = "download_refused"
)

// Activity is what is kept of one, besides its recordings.
type Activity struct {
	Detail Slim `json:"detail"`
	// Detection is the workout zone detection. DetectionStatus is the status with
	// which it was refused, or 0.
	Detection       Slim `json:"detection"`
	DetectionStatus int  `json:"detection_status,omitempty"`
	// Keys are the natural keys of the recordings, and Span is their time.
	Keys []string     `json:"keys"`
	Span fitness.Span `json:"span"`
	// Origin is the Unix second from which Tyme Wear counts: that of the first record.
	Origin      int64  `json:"origin"`
	FileProblem string `json:"file_problem,omitempty"`
}

// Row returns the detail.
func (a Activity) Row() Row { return Row{a.Detail.Kept} }

// Level returns a threshold of the zone detection, such as "VT1".
func (a Activity) Level(name string) Level {
	threshold := a.Detection.Kept.Child("thresholds_zone", name)
	return Level{threshold.Positive("VE"), threshold.Positive("HR")}
}

// finished reports whether there is nothing more to wait for.
func (a Activity) finished() bool {
	placeholder := a.Row().Flag("placeholder")
	// An ordinary workout may never get a zone detection.
	awaitsDetection := a.DetectionStatus == http.StatusServiceUnavailable || a.DetectionStatus != 0 && a.Row().Kind() == Test
	return cmp.Or(a.Row().Text("algo_status"), "success") == "success" && (placeholder == nil || !*placeholder) &&
		!awaitsDetection && a.FileProblem != FileUnavailable && a.FileProblem != FileRefused
}

// Fetched is an activity in full.
type Fetched struct {
	Activity
	Recordings []fitness.Recording
	File       []byte
	// Foreign marks another athlete's activity, which a coach's account can read.
	Foreign bool
}

// NoActivity is the error for an id that the account does not have.
func NoActivity() error {
	return fitness.Errorf(fitness.NotFound, "Tyme Wear has no activity with this id. tw_get_activities lists them.")
}

// Fetch asks for an activity's detail, zone detection and file. With partial, an
// outage of the last two leaves them out.
func (c *Client) Fetch(ctx context.Context, link provider.Link, id string, partial bool) (Fetched, error) {
	reply, err := c.Call(ctx, link, Request{Route: GetActivity, Arg: id})
	if err != nil {
		return Fetched{}, err
	}
	if Absent(reply) && !IsPage(reply) || reply.Status == http.StatusNotFound {
		return Fetched{}, NoActivity()
	}
	detail, err := objectIn(reply)
	if err != nil {
		return Fetched{}, err
	}
	f := Fetched{Activity: Activity{Detail: detail.slim(detailKeys)}}
	trimCopies(f.Detail.Kept)
	f.Foreign = detail.Text("user") != "" && detail.Text("user") != sessionOf(link.Credentials()).ID
	if f.Row().Timing(link.Zone()).Start.IsZero() {
		return Fetched{}, unreadable()
	}
	tolerated := func(err error) bool { return partial && provider.CauseOf(err) == provider.Outage }

	switch f.Detection, f.DetectionStatus, err = c.detection(ctx, link, id); {
	case tolerated(err):
		f.DetectionStatus = http.StatusServiceUnavailable
	case err != nil:
		return Fetched{}, err
	}

	export, err := c.ExportFIT(ctx, link, id)
	switch {
	case errors.Is(err, errForeignLink), fitness.Is(err, fitness.TooLarge):
		f.FileProblem = FileRefused
	case err != nil && !tolerated(err):
		return Fetched{}, err
	case export.File == nil:
		f.FileProblem = FileUnavailable
	default:
		// A file without records is valid.
		if f.Recordings, err = fit.Parse(export.File); err == nil {
			f.File = export.File
		} else if !fitness.Is(err, fitness.NoData) {
			f.FileProblem = FileUnreadable
		}
	}
	f.label(id, f.Row().Timing(link.Zone()))
	return f, nil
}

func (c *Client) detection(ctx context.Context, link provider.Link, id string) (kept Slim, refusedWith int, err error) {
	reply, err := c.Call(ctx, link, Request{Route: GetZoneDetection, Arg: id})
	if err != nil || Refused(reply) {
		return Slim{}, reply.Status, err
	}
	content, err := Content(reply)
	kept = ObjectOf(content).slim(detectionKeys)
	if thresholds := kept.Kept.Child("thresholds_zone"); thresholds.Child("_quality") != nil {
		thresholds["_quality"] = thresholds.Child("_quality").Only(qualityKeys).JSON()
		kept.Kept["thresholds_zone"] = thresholds.JSON()
	}
	return kept, 0, err
}

// trimCopies leaves only the known members of a detail's copies at partners,
// which may also name an account there or hold a signed link to a file.
func trimCopies(detail Object) {
	const key = "third_party_activities"
	copies := []Object{}
	for _, item := range detail.List(key) {
		copies = append(copies, ObjectOf(item).Only(copyKeys))
	}
	if detail[key] != nil {
		detail[key], _ = json.Marshal(copies) // their members are JSON already
	}
}

// label gives the recordings what only the detail knows. Without a file, the
// detail itself makes one.
func (f *Fetched) label(id string, timing Timing) {
	row := f.Row()
	if seconds := row.Seconds(); len(f.Recordings) == 0 && seconds != nil && *seconds > 0 {
		totals := fitness.Totals{ElapsedS: new(float64(*seconds)), TimerS: new(float64(*seconds))}
		f.Recordings = []fitness.Recording{{Summary: fitness.Summary{Format: fitness.Vendor, Start: timing.Start, Totals: totals}}}
	}
	f.Origin = timing.Start.Unix()
	for i := range f.Recordings {
		r := &f.Recordings[i]
		r.Provider, r.ExternalID = fitness.ProviderTymeWear, id
		if i > 0 {
			r.ExternalID = fmt.Sprintf("%s/%d", id, i)
		}
		r.Name, r.OffsetS = cmp.Or(row.Text("name"), r.Name), cmp.Or(timing.OffsetS, r.OffsetS)
		if !r.Sport.Known() {
			r.Sport = sportOf(row.Text("sport"))
		}
		if len(f.Recordings) == 1 {
			r.Totals.EnergyKcal = cmp.Or(r.Totals.EnergyKcal, row.Positive("kcal_expenditure"))
		}
		r.Complete()
		f.Keys, f.Span = append(f.Keys, r.Key()), fitness.Span{Start: f.Recordings[0].Start, End: r.Span().End}
		if i == 0 && len(r.Samples.Times) > 0 {
			f.Origin = r.Samples.Times[0]
		}
	}
}
