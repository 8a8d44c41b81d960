package coach

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/musette/musette/internal/connection"
	"github.com/musette/musette/internal/fitness"
	"github.com/musette/musette/internal/history"
	"github.com/musette/musette/internal/lease"
)

// SourceState is how a live connection stands.
type SourceState struct {
	Provider string           `json:"provider"`
	State    connection.State `json:"state"`
	LastSync *time.Time       `json:"last_sync"`
	// HistoryPct is set while the whole history is being read.
	HistoryPct *int `json:"history_read_pct,omitempty"`
	// Asked says that this call has asked it to be read.
	Asked bool `json:"asked,omitempty"`
}

// AskSources asks the live connections that are wanted and signed in to be read,
// and says how all stand. It waits briefly for a sync, and never for a whole history.
func (s *Service) AskSources(ctx context.Context, who Actor, wholeHistory bool, wanted func(provider string) bool) ([]SourceState, error) {
	connections, asked := s.config.Reading.Connections, map[string]bool{}
	statuses, err := s.config.History.Connections(ctx, who.Viewer)
	for i := 0; i < len(statuses) && err == nil && connections != nil; i++ {
		switch status := statuses[i]; {
		case !status.Live() || status.State == connection.NeedsSignIn || !wanted(status.Provider):
		case !wholeHistory:
			asked[status.Provider], err = true, connections.SyncNow(ctx, who.User, status.Provider)
		case status.Backfill == nil: // one under way would start over
			asked[status.Provider], err = true, connections.ReadAgain(ctx, who.User, status.Provider)
		}
		if fitness.Is(err, fitness.Conflict) { // disconnected just now
			asked[statuses[i].Provider], err = false, nil
		}
	}
	for end := time.Now().Add(s.config.Reading.Patience); err == nil; err = cmp.Or(err, lease.Sleep(ctx, 100*time.Millisecond)) {
		statuses, err = s.config.History.Connections(ctx, who.Viewer)
		if wholeHistory || !time.Now().Before(end) || !slices.ContainsFunc(statuses, func(c connection.Status) bool { return asked[c.Provider] && c.Reading }) {
			break
		}
	}
	states := []SourceState{}
	for _, status := range keep(statuses, connection.Status.Live) {
		state := SourceState{Provider: status.Provider, State: status.State, Asked: asked[status.Provider]}
		if !status.LastSync.IsZero() {
			state.LastSync = new(status.LastSync.In(who.Zone).Truncate(time.Second))
		}
		if status.Backfill != nil {
			state.HistoryPct = &status.Backfill.Percent
		}
		states = append(states, state)
	}
	return states, err
}

// Refresh asks every connection for its recent days, and derives what is saved but not yet merged.
func (s *Service) Refresh(ctx context.Context, who Actor) ([]SourceState, error) {
	states, err := s.AskSources(ctx, who, false, func(string) bool { return true })
	if err != nil {
		return nil, err
	}
	return states, s.config.Ingest.Derive(ctx, who.User)
}

// BaselineDays is how far back a baseline looks.
const BaselineDays = 180

// SportBaseline is a sport's usual week.
type SportBaseline struct {
	Sessions    int     `json:"sessions"`
	WeeklyCount float64 `json:"sessions_per_week"`
	WeeklyHours float64 `json:"hours_per_week"`
	WeeklyLoad  float64 `json:"load_per_week"`
}

// TrainingBaseline is the athlete's usual training, from the first activity of the last BaselineDays on.
type TrainingBaseline struct {
	From    *fitness.Date                   `json:"from"`
	Sports  map[fitness.Sport]SportBaseline `json:"sports"`
	Figures Figures                         `json:"thresholds"`
	Sources map[string]string               `json:"threshold_sources"`
	// HRFloors are the lower edges of zones 2 to 5.
	HRFloors []float64 `json:"hr_zone_floors_bpm,omitempty"`
	// Filled names the empty preferences that were set from it.
	Filled []string `json:"profile_fields_filled"`
}

// AdoptBaseline works it out, and fills a profile's empty sports, hours and persona
// from it. It makes no profile, as having one passes the set-up gate.
func (st *Study) AdoptBaseline() (b TrainingBaseline, err error) {
	b = TrainingBaseline{Sports: map[fitness.Sport]SportBaseline{}, Filled: []string{}}
	athlete, athleteErr := st.service.Thresholds(st.ctx, st.Who)
	done, doneErr := st.History.Summary(st.ctx, st.Who.Viewer, st.LastDays(BaselineDays), history.Selection{})
	b.Figures, b.Sources, err = st.service.Figures(st.ctx, st.Who)
	if err = cmp.Or(athleteErr, doneErr, err); err != nil {
		return b, err
	}
	if b.HRFloors = athlete.Limits("").HRFloors; len(done.Periods) == 0 {
		return b, nil
	}
	b.From = &done.Periods[0].Start
	weeks := max(float64(st.Today-*b.From+1)/7, 1)
	for _, v := range done.Sports {
		b.Sports[v.Sport] = SportBaseline{v.Count, fitness.Round(float64(v.Count)/weeks, 1), fitness.Round(v.Seconds/3600/weeks, 1), fitness.Round(v.Load/weeks, 0)}
	}
	shown := suggest(done, weeks)
	err = st.service.Update(st.ctx, st.Who, func(tx *Tx) error {
		profile, found := Profiles.Get(tx)
		if !found {
			return nil
		}
		own := &profile.Preferences
		if len(own.Sports) == 0 && len(shown.Sports) > 0 {
			own.Sports, b.Filled = shown.Sports, append(b.Filled, "sports")
		}
		if own.WeeklyHours == 0 {
			own.WeeklyHours, b.Filled = shown.WeeklyHours, append(b.Filled, "weekly_hours")
		}
		if own.Persona == "" {
			own.Persona, b.Filled = shown.Persona, append(b.Filled, "persona")
		}
		return tx.saveProfile(profile)
	})
	return b, err
}
