package garminsim

import (
	"cmp"
	"net/http"
	"strings"
	"time"

	"github.com/musette/musette/internal/fitness"
)

// visit is one read, with the account as it was when the read arrived.
type visit struct {
	Account
	*http.Request
	id          int
	name        string
	now         time.Time
	maxSpanDays int
}

func reads() map[string]func(visit) reply {
	return map[string]func(visit) reply{
		"GET /userprofile-service/socialProfile":                                  visit.profile,
		"GET /userprofile-service/userprofile/user-settings":                      visit.settings,
		"GET /biometric-service/heartRateZones":                                   visit.zones,
		"GET /biometric-service/biometric/latestFunctionalThresholdPower/CYCLING": visit.ftp,
		"GET /personalrecord-service/personalrecord/prs/{name}":                   visit.records,
		"GET /device-service/deviceregistration/devices":                          visit.devices,

		"GET /activitylist-service/activities/search/activities": visit.activities,
		"GET /activity-service/activity/{id}":                    ofActivity(visit.activity),
		"GET /activity-service/activity/{id}/exerciseSets":       ofActivity(visit.sets),
		"GET /download-service/files/activity/{id}":              ofActivity(visit.download),

		"GET /usersummary-service/stats/steps/daily/{from}/{to}":            ofRange(28, visit.steps),
		"GET /usersummary-service/stats/im/daily/{from}/{to}":               ofRange(28, visit.intensity),
		"GET /usersummary-service/stats/stress/daily/{from}/{to}":           ofRange(28, visit.stress),
		"GET /usersummary-service/stats/bodybattery/daily/{from}/{to}":      ofRange(28, visit.bodyBattery),
		"GET /sleep-service/stats/sleep/daily/{from}/{to}":                  ofRange(28, visit.nights),
		"GET /hrv-service/hrv/daily/{from}/{to}":                            ofRange(367, visit.hrv),
		"GET /userstats-service/wellness/daily/{name}":                      ofRange(365, visit.userStats),
		"GET /metrics-service/metrics/maxmet/daily/{from}/{to}":             ofRange(365, visit.vo2Max),
		"GET /metrics-service/metrics/trainingreadiness/{from}/{to}":        ofRange(367, visit.readiness),
		"GET /metrics-service/metrics/trainingreadiness/{date}":             ofRange(1, visit.readiness),
		"GET /mobile-gateway/usersummary/trainingstatus/weekly/{from}/{to}": ofRange(358, visit.trainingStatus),
		"GET /weight-service/weight/range/{from}/{to}":                      ofRange(365, visit.weights),
		"POST /graphql-gateway/graphql":                                     visit.graphQL,

		"GET /usersummary-service/usersummary/daily/{name}":       ofDay(visit.summary),
		"GET /wellness-service/wellness/dailySleepData/{name}":    ofDay(visit.night),
		"GET /wellness-service/wellness/dailyHeartRate/{name}":    ofDay(visit.heartRates),
		"GET /wellness-service/wellness/dailyStress/{date}":       ofDay(visit.stresses),
		"GET /wellness-service/wellness/daily/spo2/{date}":        ofDay(visit.oxygen),
		"GET /wellness-service/wellness/daily/respiration/{date}": ofDay(visit.breaths),
		"GET /hrv-service/hrv/{date}":                             ofDay(visit.hrvReadings),
	}
}

func (s *Sim) read(domain string, answer func(visit) reply) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		v, refused := s.admit(r, domain)
		if refused != nil {
			refused.write(w)
			return
		}
		answer(v).write(w)
	}
}

func (s *Sim) admit(r *http.Request, domain string) (visit, *reply) {
	s.mu.Lock()
	defer s.mu.Unlock()
	held := s.access[strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer ")]
	if !s.valid(held, domain) {
		return visit{}, new(refusal(http.StatusUnauthorized, "Token is not active"))
	}
	if minute := s.now().Truncate(time.Minute); !minute.Equal(s.minute) {
		s.minute, s.inMinute = minute, 0
	}
	if s.inMinute++; s.switches.PerMinute > 0 && s.inMinute > s.switches.PerMinute {
		return visit{}, new(refusal(http.StatusTooManyRequests, "Too many requests"))
	}
	for part, status := range s.switches.Failing {
		if strings.Contains(r.URL.Path, part) {
			return visit{}, new(refusal(status, http.StatusText(status)))
		}
	}
	v := visit{held.user.account, r, held.user.id, held.user.displayName(), s.now(), s.switches.MaxSpanDays}
	if name := r.PathValue("name"); name != "" && name != v.name {
		return visit{}, new(refusal(http.StatusForbidden, "Forbidden"))
	}
	v.Zone = cmp.Or(v.Zone, time.UTC)
	return v, nil
}

// dated is a day as far as it has been uploaded.
type dated struct {
	Day
	date fitness.Date
	// known is false for a day of which Garmin has nothing.
	known bool
}

func (v visit) day(date fitness.Date) dated {
	d := dated{date: date}
	if v.Day != nil && date <= fitness.DateOf(v.now)+1 {
		if day := v.Day(date); day != nil && !date.Midnight(cmp.Or(day.Zone, v.Zone)).After(v.now) {
			d.Day, d.known = *day, true
		}
	}
	d.Zone = cmp.Or(d.Zone, v.Zone)
	if d.Sleep != nil && d.Sleep.end().After(v.now) {
		d.Sleep, d.HRV, d.Readiness = nil, 0, 0
	}
	return d
}

func (v visit) span(first, last string, limit int, answer func(visit, []dated) reply) reply {
	from, errFrom := fitness.ParseDate(first)
	to, errTo := fitness.ParseDate(last)
	if errFrom != nil || errTo != nil || to < from {
		return refusal(http.StatusBadRequest, "invalid date")
	}
	if int(to-from)+1 > min(limit, cmp.Or(v.maxSpanDays, limit)) {
		return refusal(http.StatusBadRequest, "requested date range is too big")
	}
	var days []dated
	for date := from; date <= to; date++ {
		days = append(days, v.day(date))
	}
	return answer(v, days)
}

// ofRange answers for a span of up to limit days.
func ofRange(limit int, answer func(visit, []dated) reply) func(visit) reply {
	return func(v visit) reply {
		query := v.URL.Query()
		date := cmp.Or(v.PathValue("date"), query.Get("date"), query.Get("calendarDate"))
		return v.span(cmp.Or(v.PathValue("from"), query.Get("fromDate"), date), cmp.Or(v.PathValue("to"), query.Get("untilDate"), date), limit, answer)
	}
}

func ofDay(answer func(visit, dated) reply) func(visit) reply {
	return ofRange(1, func(v visit, days []dated) reply { return answer(v, days[0]) })
}

// rows lists what row makes of each day, and leaves out those that give nil.
func rows[T any](all []T, row func(T) object) []object {
	list := []object{}
	for _, one := range all {
		if made := row(one); made != nil {
			list = append(list, made)
		}
	}
	return list
}

// clock writes a time without its zone.
func clock(t time.Time) string { return t.Format("2006-01-02T15:04:05.0") }

// localMillis is a wall clock, written as if it were UTC.
func localMillis(t time.Time, zone *time.Location) int64 {
	_, offset := t.In(zone).Zone()
	return t.UnixMilli() + int64(offset)*1000
}
