package withings

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"time"

	"github.com/musette/musette/internal/fitness"
	"github.com/musette/musette/internal/format/withingscsv"
	"github.com/musette/musette/internal/provider"
)

// Workout is one workout's summary.
type Workout struct {
	Start    Moment `json:"start"`
	ElapsedS int64  `json:"elapsed_s"`
	Modified int64  `json:"modified"`
	Category int    `json:"category"`
	Device   string `json:"device,omitempty"`
	Relayed  bool   `json:"relayed,omitempty"`
	// Figures are WorkoutFields.
	Figures Figures `json:"figures"`

	id, model string
	totals    fitness.Totals
}

// categories are in words that the export's reader places, so that a workout has
// one sport whichever way it came.
var categories = map[int]string{
	1: "walking", 2: "running", 3: "hiking", 4: "skating", 5: "bmx", 6: "cycling", 7: "swimming", 8: "surfing", 9: "kitesurfing",
	10: "windsurfing", 11: "bodyboard", 12: "tennis", 13: "table_tennis", 14: "squash", 15: "badminton", 16: "weights", 17: "fitness",
	18: "elliptical", 19: "pilates", 20: "basketball", 21: "soccer", 22: "football", 23: "rugby", 24: "volleyball", 25: "water_polo",
	26: "horse_riding", 27: "golf", 28: "yoga", 29: "dancing", 30: "boxing", 31: "fencing", 32: "wrestling", 33: "martial_arts",
	34: "skiing", 35: "snowboarding", 36: "other", 128: "other", 187: "rowing", 188: "zumba", 191: "baseball", 192: "handball",
	193: "hockey", 194: "ice_hockey", 195: "climbing", 196: "ice_skating", 272: "multi_sport", 306: "indoor_walking",
	307: "indoor_running", 308: "indoor_cycling", 456: "padel", 498: "trail_running", 521: "triathlon", 523: "mountain_biking",
	524: "gravel_cycling", 546: "crossfit", 550: "hiit",
}

// CategoryName is such as "trail_running", or "category_999" for one without a name.
func (w Workout) CategoryName() string {
	return cmp.Or(categories[w.Category], fmt.Sprint("category_", w.Category))
}

func workoutList() list[Workout] {
	return list[Workout]{
		call: call{path: "/v2/measure", action: "getworkouts"}.asking(WorkoutFields()),
		key:  "series", noun: "a workout", kinds: []string{KindWorkout}, parse: parseWorkout,
	}
}

func parseWorkout(row []byte, known zones) (Workout, string, bool) {
	const longestS = 31 * 24 * 60 * 60
	var wire struct {
		ID, Category, StartDate, EndDate, Modified, Model number
		Timezone                                          string
		Data                                              object[json.RawMessage]
	}
	err := json.Unmarshal(row, &wire)
	elapsed := int64(wire.EndDate - wire.StartDate)
	if err != nil || !wire.StartDate.isTime() || elapsed <= 0 || elapsed > longestS {
		return Workout{}, wire.ID.id(), false
	}
	workout := Workout{
		Start: known.moment(wire.StartDate, wire.Timezone), ElapsedS: elapsed, Modified: int64(wire.Modified), Category: int(wire.Category),
		Device: modelName(wire.Model), Relayed: isRelayed(wire.Model), Figures: figuresOf(wire.Data, WorkoutFields()), id: wire.ID.id(), model: wire.Model.id(),
	}
	var given withingscsv.Figures
	text, err := json.Marshal(workout.Figures)
	err = cmp.Or(err, json.Unmarshal(text, &given))
	workout.totals = given.Totals(float64(elapsed))
	return workout, workout.id, err == nil
}

func (w Workout) recording() fitness.Recording {
	recording := fitness.Recording{Summary: fitness.Summary{
		Provider: fitness.ProviderWithings, Format: fitness.Vendor, ExternalID: w.id, Device: fitness.Device{Name: w.Device, ID: w.model},
		Start: time.Unix(w.Start.Unix, 0), Totals: w.totals,
	}}
	if w.Relayed {
		recording.Format = fitness.Relayed
	}
	if w.Start.OffsetS != fitness.NoOffset {
		recording.OffsetS = new(int(w.Start.OffsetS))
	}
	if recording.Sport, recording.SubSport = withingscsv.SportOf(categories[w.Category]); recording.Sport == fitness.Swimming {
		recording.PoolLengthM = w.Figures.Get("pool_length")
	}
	recording.Complete()
	return recording
}

func (c *Client) readWorkouts(ctx context.Context, link provider.Link, sink provider.Sink, window provider.Window) error {
	return c.syncWorkouts(ctx, link, sink, window, workoutList().onDays(window))
}

func (c *Client) syncWorkouts(ctx context.Context, link provider.Link, sink provider.Sink, window provider.Window, request call) error {
	workouts, err := workoutList().read(ctx, c, link, sink, window, request)
	for i := 0; i < len(workouts) && err == nil; i++ {
		w := workouts[i]
		err = put(ctx, sink, provider.Item{Kind: KindWorkout, ID: w.id, Day: w.Start.day(link.Zone()), Recordings: []fitness.Recording{w.recording()}}, w)
	}
	return err
}
