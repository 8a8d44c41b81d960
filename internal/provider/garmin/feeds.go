package garmin

import (
	"context"
	"net/http"
	"time"

	"github.com/musette/musette/internal/fitness"
	"github.com/musette/musette/internal/provider"
)

// The kinds of item. They are stored. Those up to kindReadings have a day as ID.
const (
	kindNight     = "sleep"
	kindStages    = "sleep_stages"
	kindNaps      = "naps"
	kindHRV       = "hrv"
	kindSteps     = "steps"
	kindEnergy    = "energy_and_resting_heart_rate"
	kindStress    = "stress"
	kindBattery   = "body_battery"
	kindBreathing = "oxygen_and_breathing"
	kindReadiness = "readiness"
	kindStatus    = "training_status"
	kindVO2Max    = "vo2max"
	kindWeight    = "weight"
	kindReadings  = "readings"

	kindActivity  = "activity"
	kindFile      = "file"
	kindThreshold = "threshold"
	kindRecord    = "record"
	kindDevice    = "device"
	kindSetback   = "setback"
)

const (
	// statDays is the longest span of Garmin's statistics.
	statDays = 28
	// yearDays is within the longest span that each of the long ranges is known to take.
	yearDays = 358
	// lateDays is how late a watch may upload and still be read. It fits in one request.
	lateDays = 21
	// detailDays is about how long Garmin keeps the readings within a day.
	detailDays = 150
	// detailTrailing is how many days of detail each sync reads again.
	detailTrailing = 3
)

// Feeds implements provider.Provider.
func (c *Client) Feeds() []provider.Feed {
	read := func(method func(*reader, context.Context, provider.Window) error) func(context.Context, provider.Link, provider.Sink, provider.Window) error {
		return func(ctx context.Context, link provider.Link, sink provider.Sink, window provider.Window) error {
			return method(&reader{client: c, link: link, sink: sink}, ctx, window)
		}
	}
	return []provider.Feed{
		{Name: "sleep", Label: "sleep", Days: statDays, Trailing: lateDays, Read: read((*reader).nights), Lists: []string{kindNight, kindStages}},
		{Name: "hrv", Label: "HRV", Days: 4 * statDays, Trailing: lateDays, Read: read((*reader).hrv), Lists: []string{kindHRV}},
		{Name: "days", Label: "steps, energy and resting heart rate", Days: 4 * statDays, Trailing: lateDays, Read: read((*reader).days), Lists: []string{kindSteps, kindEnergy}},
		{Name: "readiness", Label: "training readiness", Days: yearDays, Trailing: 7, Read: read((*reader).readiness), Lists: []string{kindReadiness}},
		{Name: "activities", Label: "activities", Days: 60, Trailing: 30, Read: read((*reader).activities), Lists: []string{kindActivity, kindFile}, Gone: c.activityGone},
		{Name: "body_battery", Label: "Body Battery", Days: statDays, Trailing: lateDays, Read: read((*reader).bodyBattery), Lists: []string{kindBattery}},
		{Name: "stress", Label: "stress", Days: statDays, Trailing: lateDays, Read: read((*reader).stress), Lists: []string{kindStress}},
		{Name: "weight", Label: "weight", Days: yearDays, Trailing: 30, Read: read((*reader).weights), Lists: []string{kindWeight}},
		{Name: "status", Label: "training status", Days: yearDays, Trailing: lateDays, Read: read((*reader).trainingStatus), Lists: []string{kindStatus}},
		{Name: "vo2max", Label: "VO2max", Days: yearDays, Trailing: lateDays, Read: read((*reader).vo2Max), Lists: []string{kindVO2Max}},
		{Name: "thresholds", Label: "zones and thresholds", Every: 6 * time.Hour, Read: read((*reader).thresholds)},
		{Name: "records", Label: "personal records", Every: 6 * time.Hour, Read: read((*reader).records), Lists: []string{kindRecord}},
		{Name: "devices", Label: "devices", Every: 24 * time.Hour, Read: read((*reader).devices), Lists: []string{kindDevice}},
		{Name: "breathing", Label: "blood oxygen and breathing", Days: yearDays, Trailing: lateDays, Read: read((*reader).breathing), Lists: []string{kindBreathing}},
		{Name: "stages", Label: "sleep stages and naps", Days: 10, Trailing: detailTrailing, Depth: detailDays, Read: read((*reader).stages), Lists: []string{kindNaps}},
		// It lists nothing, since Garmin forgets old readings and Musette must not.
		{Name: "readings", Label: "readings through the day", Days: 5, Trailing: detailTrailing, Depth: detailDays, Read: read((*reader).readings)},
		{Name: "late", Label: "sleep stages and naps", Read: read((*reader).lateDetail)},
	}
}

// Oldest implements provider.Provider, with the day of the first activity.
func (c *Client) Oldest(ctx context.Context, link provider.Link) (fitness.Date, error) {
	r := &reader{client: c, link: link}
	var first listing[activity]
	if err := first.get(ctx, r, activitiesPath+"?start=0&limit=5&sortOrder=asc"); err != nil {
		return 0, err
	}
	// An earlier day is from a watch whose clock was not set, and no sign of other data.
	oldest, believable := r.today(), fitness.DateOf(time.Date(2003, 1, 1, 0, 0, 0, 0, time.UTC))
	for _, a := range first.rows {
		if a.day() >= believable {
			oldest = min(oldest, a.day())
		}
	}
	return oldest, nil
}

// activityGone looks an activity up, since one that was left out may only have moved to another day.
func (c *Client) activityGone(ctx context.Context, link provider.Link, _, id string) (bool, error) {
	_, err := (&reader{client: c, link: link}).do(ctx, provider.Request{URL: activityPath + id})
	if status := refusedWith(err); status != 0 {
		return status == http.StatusNotFound || status == http.StatusGone, nil
	}
	return false, err
}
