package coach

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/musette/musette/internal/coach"
	"github.com/musette/musette/internal/fitness"
	"github.com/musette/musette/internal/tools"
	"github.com/musette/musette/internal/weather"
)

func (s snapshotter) weekGrid() (view, error) {
	grid, err := s.Grid()
	type day = coach.GridDay
	return whole(tools.NewTable(grid,
		columnOf("date", func(d day) tools.Cell { return d.Day }),
		columnOf("days_ago", func(d day) tools.Cell { return int(s.Today - d.Day) }),
		columnOf("types", func(d day) tools.Cell { return d.Sports }),
		columnOf("mins", func(d day) tools.Cell { return d.Mins }),
		columnOf("load", func(d day) tools.Cell { return tools.Round(d.Load, 0) }),
		columnOf("is_rest", func(d day) tools.Cell { return d.Rest }),
	), err)
}

func (s snapshotter) nextDays() (view, error) {
	days, err := s.Reviewed(s.Today, s.Today+1)
	return func(d detail) any {
		shown := slices.Clone(days)
		for i, day := range shown {
			shown[i].Sessions, shown[i].Unplanned = firstOf(d, "sessions", day.Sessions, fullDetail), firstOf(d, "unplanned", day.Unplanned, 5)
			for j := range shown[i].Sessions {
				session := &shown[i].Sessions[j]
				session.Purpose, session.Legs = d.text(session.Purpose), firstOf(d, "legs", session.Legs, fullDetail)
			}
		}
		return struct {
			Today    coach.DayReview `json:"today"`
			Tomorrow coach.DayReview `json:"tomorrow"`
		}{shown[0], shown[1]}
	}, err
}

func (s snapshotter) pastDays() (view, error) {
	type row struct {
		day fitness.Date
		coach.SessionReview
	}
	days, err := s.Reviewed(s.Today-7, s.Today-1)
	var rows []row
	for _, day := range slices.Backward(days) {
		if len(day.Sessions) == 0 && day.Status != coach.VerdictNoPlan {
			rows = append(rows, row{day.Day, coach.SessionReview{Type: "rest", Status: day.Status}})
		}
		for _, session := range day.Sessions {
			rows = append(rows, row{day.Day, session})
		}
	}
	return func(d detail) any {
		d.items *= 3
		return tools.NewTable(firstOf(d, "planned_vs_actual", rows, fullDetail),
			columnOf("date", func(r row) tools.Cell { return r.day }), columnOf("type", func(r row) tools.Cell { return r.Type }),
			columnOf("planned_mins", func(r row) tools.Cell { return r.PlannedMins }),
			columnOf("actual_mins", func(r row) tools.Cell { return r.ActualMins }), columnOf("status", func(r row) tools.Cell { return r.Status }))
	}, err
}

func (s snapshotter) anomalies() (view, error) {
	var open []coach.Anomaly
	err := s.records(func(tx *coach.Tx) {
		open = slices.DeleteFunc(coach.Anomalies.All(tx), func(a coach.Anomaly) bool { return a.Status == coach.AnomalyResolved })
	})
	slices.Reverse(open)
	type a = coach.Anomaly
	return func(d detail) any {
		return tools.NewTable(firstOf(d, "anomalies", open, 20),
			columnOf("id", func(a a) tools.Cell { return a.ID }), columnOf("days_ago", func(a a) tools.Cell { return int(s.Today - a.Day) }),
			columnOf("status", func(a a) tools.Cell { return a.Status }), columnOf("summary", func(a a) tools.Cell { return a.Summary }))
	}, err
}

func (s snapshotter) claims() (view, error) {
	var pending []coach.Claim
	err := s.records(func(tx *coach.Tx) {
		for _, c := range slices.Backward(coach.Claims.All(tx)) {
			if c.Note = ""; c.Status == coach.ClaimPending {
				pending = append(pending, c)
			}
		}
	})
	return func(d detail) any { return firstOf(d, "unverified_claims", pending, 10) }, err
}

func (s snapshotter) injuries() (view, error) {
	var open []coach.InjuryBrief
	err := s.records(func(tx *coach.Tx) { open = tx.InjuryBriefs() })
	return func(d detail) any { return shortInjuries(d, open) }, err
}

// stillOnGarmin has the workouts that an injury forbids and that Garmin has not yet let go of.
func (s snapshotter) stillOnGarmin() (view, error) {
	var left []coach.Finding
	err := s.records(func(tx *coach.Tx) { left = tx.StillAtGarmin() })
	return func(d detail) any { return firstOf(d, "still_on_garmin", left, 5) }, err
}

// shortInjuries gives way later than other lists do.
func shortInjuries(d detail, open []coach.InjuryBrief) []coach.InjuryBrief {
	more := detail{2 * d.items, d.leftOut}
	shown := firstOf(more, "injuries", open, more.items)
	for i, injury := range shown {
		shown[i].Restricted = firstOf(detail{4 * d.items, d.leftOut}, "restricted_activities", injury.Restricted, 4*d.items)
		shown[i].Safe, shown[i].LastNote = firstOf(d, "safe_activities", injury.Safe, fullDetail), d.text(injury.LastNote)
	}
	return shown
}

func (s snapshotter) adherence() (view, error) {
	pillars, err := s.Adherence()
	return func(d detail) any { return firstOf(d, "plan_adherence", pillars, fullDetail) }, err
}

func (s snapshotter) form() (view, error) {
	load, err := s.History.TrainingLoad(s.ctx, s.Who.Viewer, s.LastDays(1), "")
	return whole(coach.FiguresOf(load.Now), err)
}

func (s snapshotter) advice() (view, error) {
	r, err := s.History.Readiness(s.ctx, s.Who.Viewer, s.Today)
	return whole(coach.ReadinessBrief{Advice: r.Advice, Warnings: r.Warnings}, err)
}

func (s snapshotter) season() (view, error) {
	season, err := s.Season()
	return func(d detail) any {
		short := season
		if short.Races, short.Goals = firstOf(d, "events", season.Races, 3), nil; short.Phase != nil {
			short.Phase = new(*season.Phase)
			short.Phase.Focus = d.text(short.Phase.Focus)
		}
		return short
	}, err
}

// weekWeather is a forecast, or why there is none.
type weekWeather struct {
	Days     *tools.Table    `json:"days,omitempty"`
	Warnings []coach.Finding `json:"warnings,omitempty"`
	Credit   string          `json:"credit,omitempty"`
	Note     string          `json:"note,omitempty"`
}

func (s snapshotter) weather() (view, error) {
	outlook, err := s.coach.Weather(s.ctx, s.Who, 7, false)
	if fitness.Is(err, fitness.NotFound) || fitness.Is(err, fitness.Forbidden) { // no location, or turned off
		return whole(weekWeather{Note: fitness.AsError(err).Message}, nil)
	}
	return func(d detail) any {
		days := forecastTable(firstOf(d, "weather_days", outlook.Days, 7))
		return weekWeather{&days, firstOf(d, "weather_warnings", outlook.Warnings, 7), weather.Credit, outlook.Failure}
	}, err
}

// remembered is one entry of the memory, in short.
type remembered struct {
	ID     string       `json:"id,omitempty"`
	Day    fitness.Date `json:"date"`
	Text   string       `json:"text"`
	Status string       `json:"status,omitempty"`
	URL    string       `json:"url,omitempty"`
}

type memorySection struct {
	// Decisions are the open ones: first those due for review, and then the newest.
	Decisions  []remembered `json:"decisions"`
	ReviewsDue int          `json:"reviews_due"`
	Proposals  []remembered `json:"proposals"`
	Waiting    []remembered `json:"waiting_for_athlete"`
	Responses  []remembered `json:"responses"`
	CheckIns   []remembered `json:"check_ins"`
}

func (s snapshotter) memory(decisions, responses int) (view, error) {
	var m memorySection
	err := s.records(func(tx *coach.Tx) {
		for _, d := range tx.Decisions() {
			if entry := (remembered{ID: d.ID, Day: d.Day, Text: d.Decision, Status: string(d.Status)}); d.Status == coach.DecisionNeedsReview {
				m.Decisions, m.ReviewsDue = slices.Insert(m.Decisions, m.ReviewsDue, entry), m.ReviewsDue+1
			} else if d.Open() {
				m.Decisions = append(m.Decisions, entry)
			}
		}
		for _, p := range tx.PendingProposals() {
			m.Proposals = append(m.Proposals, remembered{ID: p.ID, Day: p.Day, Text: p.Proposal})
		}
		for _, a := range tx.PendingApprovals() {
			m.Waiting = append(m.Waiting, remembered{Day: fitness.DateOf(a.CreatedAt), Text: a.Title, URL: a.Link(s.call.SiteURL)})
		}
		for _, r := range slices.Backward(coach.Responses.All(tx)) {
			m.Responses = append(m.Responses, remembered{Day: r.Day, Text: r.Stimulus + ": " + r.Response})
		}
		for _, c := range slices.Backward(coach.CheckIns.Between(tx, tx.Today-6, tx.Today)) {
			m.CheckIns = append(m.CheckIns, remembered{Day: c.Day, Text: fmt.Sprintf("Niggles: %s. Feeling: %s. Sleep: %s.", cmp.Or(c.Niggles, "not said"), cmp.Or(c.Feeling, "not said"), cmp.Or(c.Sleep, "not said"))})
		}
	})
	return func(d detail) any {
		short := func(name string, entries []remembered, most int) []remembered {
			entries = firstOf(d, name, entries, most)
			for i := range entries {
				entries[i].Text = d.text(entries[i].Text)
			}
			return entries
		}
		return memorySection{
			short("decisions", m.Decisions, decisions), m.ReviewsDue, short("proposals", m.Proposals, decisions), short("waiting_for_athlete", m.Waiting, decisions),
			short("responses", m.Responses, responses), short("check_ins", m.CheckIns, responses),
		}
	}, err
}
