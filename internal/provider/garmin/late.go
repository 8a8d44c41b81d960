package garmin

import (
	"context"
	"encoding/json"

	"github.com/musette/musette/internal/fitness"
	"github.com/musette/musette/internal/provider"
)

// lateDetail reads the detail of a day whose night or steps have changed since
// it left the detail's trailing window: the watch uploaded late, or the night
// was edited. Its cursor has their versions as of the last sync.
func (r *reader) lateDetail(ctx context.Context, _ provider.Window) error {
	var before map[fitness.Date]string
	first := json.Unmarshal([]byte(r.sink.Cursor()), &before) != nil // the backfill reads them all
	now, today := map[fitness.Date]string{}, r.today()
	for day := today; day > today-lateDays; day-- {
		for _, kind := range []string{kindNight, kindSteps} {
			version, err := r.sink.Version(ctx, kind, day.String())
			if err != nil {
				return err
			}
			now[day] += version
		}
		if first || day > today-detailTrailing || now[day] == "" || now[day] == before[day] {
			continue
		}
		window := provider.Window{From: day, To: day}
		if err := r.stages(ctx, window); err != nil {
			return err
		}
		if err := r.readings(ctx, window); err != nil {
			return err
		}
	}
	cursor, err := json.Marshal(now)
	r.sink.SetCursor(string(cursor))
	return err
}
