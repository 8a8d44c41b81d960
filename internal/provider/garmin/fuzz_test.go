package garmin_test

import (
	"context"
	"encoding/json"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/musette/musette/internal/fitness"
	"github.com/musette/musette/internal/provider"
	"github.com/musette/musette/internal/provider/garmin"
)

// memory is a sink that holds what is put, and knows of nothing earlier.
type memory struct {
	provider.Sink
	items []provider.Item
}

func (*memory) Cursor() string   { return "" }
func (*memory) SetCursor(string) {}

func (m *memory) Put(_ context.Context, item provider.Item) error {
	m.items = append(m.items, item)
	return nil
}
func (*memory) Keep(string, string)                                     {}
func (*memory) Skip(string, ...any)                                     {}
func (*memory) Version(context.Context, string, string) (string, error) { return "", nil }
func (*memory) Documents(context.Context, string, provider.Window) ([]fitness.Document, error) {
	return nil, nil
}

// parrot is a link that sends nothing. It has one reply for lists and one for all else.
type parrot struct {
	provider.Link
	list, other string
}

func (p parrot) Do(_ context.Context, request provider.Request) (provider.Reply, error) {
	if strings.Contains(request.URL, "activitylist") {
		return provider.Reply{Status: http.StatusOK, Body: []byte(p.list)}, nil
	}
	return provider.Reply{Status: http.StatusOK, Body: []byte(p.other)}, nil
}
func (parrot) Now() time.Time                    { return today.Time() }
func (parrot) Zone() *time.Location              { return time.UTC }
func (parrot) Credentials() provider.Credentials { return provider.Credentials{Secret: []byte("{}")} }

func FuzzReplies(f *testing.F) {
	const list = `[{"activityId":1,"startTimeGMT":"2026-06-15 07:00:00","duration":60,"distance":"x","totalReps":5,"parent":false}]`
	for _, other := range []string{
		`{"exerciseSets":[{"setType":"ACTIVE","duration":"x","repetitionCount":5,"weight":1e999,"exercises":[{"category":"SQUAT"}]}]}`,
		`[{"calendarDate":"2026-06-15","totalSteps":5,"score":5,"sport":"DEFAULT","zone1Floor":99,"typeId":3,"value":"x","deviceId":1,"generic":{"calendarDate":"2026-06-15","vo2MaxValue":50}}]`,
		`{"calendarDate":"2026-06-15","hrvSummary":null,"heartRateValues":[[1781481600000,60],[]],"bodyBatteryValuesArray":[[1,"a",5]],"hrvReadings":[{"hrvValue":5}]}`,
		`{"dailySleepDTO":{"sleepTimeSeconds":5,"dailyNapDTOS":[{}]},"sleepLevels":[{"startGMT":1781481600000,"endGMT":"2026-06-15T01:00:00.0","activityLevel":1}]}`,
		`{"dailyWeightSummaries":[{"summaryDate":"2026-06-15","latestWeight":{"weight":70000}}],"individualStats":[{"calendarDate":"2026-06-15","values":{"totalSleepTimeInSeconds":5}}]}`,
	} {
		f.Add(list, other)
	}
	f.Fuzz(func(t *testing.T, list, other string) {
		for _, feed := range garmin.New(garmin.Config{}).Feeds() {
			into := &memory{}
			if err := feed.Read(t.Context(), parrot{list: list, other: other}, into, provider.Window{From: today, To: today}); err != nil && provider.CauseOf(err) == 0 {
				t.Errorf("%s: %v", feed.Name, err)
			}
			for _, item := range into.items {
				stored := []any{item.Thresholds, item.Facts}
				for _, recording := range item.Recordings {
					stored = append(stored, recording.Summary, recording.Detail)
				}
				collector := fitness.NewCollector(today.Time(), func(parts []fitness.Part) error {
					stored = append(stored, parts)
					return nil
				})
				if item.Health != nil {
					item.Health(collector)
				}
				_ = collector.Flush()
				if _, err := json.Marshal(stored); err != nil || item.ID == "" || item.Day < 0 {
					t.Errorf("%s put %+v, which cannot be stored: %v", feed.Name, item, err)
				}
			}
		}
	})
}
