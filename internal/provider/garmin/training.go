package garmin

import (
	"cmp"
	"context"
	"encoding/json"
	"maps"
	"net/http"
	"slices"
	"strings"

	"github.com/musette/musette/internal/fitness"
	"github.com/musette/musette/internal/provider"
)

// readinessRow is one of a day's several scores.
type readinessRow struct {
	dated
	Timestamp    moment
	Score        number
	InputContext string
	ValidSleep   *bool
}

func (row readinessRow) figures() figures { return figures{"readiness_score": row.Score.nonZero()} }

// lateness is 0 for the score on waking, and 1 for one that may be it: some
// devices name no context. The others are from before waking or after training.
func (row readinessRow) lateness() int {
	switch {
	case row.InputContext == "AFTER_WAKEUP_RESET":
		return 0
	case (row.ValidSleep == nil || *row.ValidSleep) && !strings.Contains(row.InputContext, "EXERCISE"):
		return 1
	}
	return 2
}

func (r *reader) readiness(ctx context.Context, window provider.Window) error {
	const path = "/metrics-service/metrics/trainingreadiness/"
	var list listing[readinessRow]
	err := list.getRange(ctx, r, window, yearDays, path+"{from}/{to}")
	err = r.orDayByDay(err, window, []string{kindReadiness}, func(day fitness.Date) error { return list.get(ctx, r, path+day.String()) })
	if err != nil {
		return err
	}
	list.rows = slices.DeleteFunc(list.rows, func(row readinessRow) bool { return row.lateness() > 1 || !row.Score.given })
	slices.SortStableFunc(list.rows, func(a, b readinessRow) int {
		return cmp.Or(cmp.Compare(a.day(), b.day()), cmp.Compare(a.lateness(), b.lateness()), a.Timestamp.at.Compare(b.Timestamp.at))
	})
	list.rows = slices.CompactFunc(list.rows, func(a, b readinessRow) bool { return a.day() == b.day() })
	return putRows(ctx, r, kindReadiness, window, list)
}

type statusRow struct {
	dated
	TrainingStatus               number
	TrainingStatusFeedbackPhrase string
	PrimaryTrainingDevice        bool
}

var statusWords = map[float64]string{1: "detraining", 2: "unproductive", 4: "maintaining", 5: "recovery", 6: "peaking", 7: "productive", 8: "strained"}

// word is empty for a day without a status. One whose number is not known is
// named by its phrase, such as "OVERREACHING_2".
func (s statusRow) word() string {
	if word, known := statusWords[s.TrainingStatus.value]; known || s.TrainingStatus.value == 0 {
		return word
	}
	return fitness.CleanLine(strings.ReplaceAll(strings.TrimRight(fitness.Slug(s.TrainingStatusFeedbackPhrase), "_0123456789"), "_", " "), 40)
}

func (r *reader) trainingStatus(ctx context.Context, window provider.Window) error {
	var list listing[statusRow]
	err := inSpans(window, yearDays, func(span provider.Window) error { return r.statusRange(ctx, span, &list) })
	if refusedWith(err) != 0 {
		r.goWithout(window, kindStatus)
	} else if err != nil {
		return err
	}
	if list.report(r, kindStatus) {
		r.keepDays(window, kindStatus)
	}
	days := map[fitness.Date]statusRow{}
	for _, one := range list.rows {
		if other, taken := days[one.day()]; !taken || one.PrimaryTrainingDevice && !other.PrimaryTrainingDevice {
			days[one.day()] = one
		}
	}
	for _, day := range slices.Sorted(maps.Keys(days)) {
		fact := fitness.Fact{Topic: fitness.TopicTrainingStatus, Day: day, Name: "Training status", Text: days[day].word()}
		if fact.Text == "" {
			continue
		}
		if err := r.sink.Put(ctx, provider.Item{Kind: kindStatus, ID: day.String(), Day: day, Facts: []fitness.Fact{fact}}); err != nil {
			return err
		}
	}
	return nil
}

// statusRange reads through a gateway, which wraps another service's reply and its status.
func (r *reader) statusRange(ctx context.Context, span provider.Window, list *listing[statusRow]) error {
	var reply struct {
		WeeklyTrainingStatus struct {
			StatusCode int
			// ReportData has a list for each device.
			Payload struct{ ReportData map[string]json.RawMessage }
		}
	}
	if err := r.object(ctx, spanned("/mobile-gateway/usersummary/trainingstatus/weekly/{from}/{to}", span), "weeklyTrainingStatus", &reply); err != nil {
		return err
	}
	inner := reply.WeeklyTrainingStatus
	switch failure := (provider.Reply{Status: inner.StatusCode}).Err(vendor); inner.StatusCode {
	case 0:
	case http.StatusBadRequest, http.StatusForbidden, http.StatusNotFound:
		return refusal{failure, inner.StatusCode}
	default:
		if failure != nil {
			return failure
		}
	}
	for _, device := range slices.Sorted(maps.Keys(inner.Payload.ReportData)) {
		if err := list.add(inner.Payload.ReportData[device]); err != nil {
			return err
		}
	}
	return nil
}
