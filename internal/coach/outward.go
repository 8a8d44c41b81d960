package coach

import (
	"context"
	"time"

	"github.com/musette/musette/internal/account"
	"github.com/musette/musette/internal/connection"
	"github.com/musette/musette/internal/fitness"
	"github.com/musette/musette/internal/jobs"
	"github.com/musette/musette/internal/provider/garmin"
	"github.com/musette/musette/internal/safehttp"
	"github.com/musette/musette/internal/store"
	"github.com/musette/musette/internal/weather"
)

// OutwardConfig is what pushes, weather and research need besides Config. What
// is left nil is turned off.
type OutwardConfig struct {
	// Garmin is the client that Connections uses.
	Connections *connection.Service
	Garmin      *garmin.Client
	Weather     *weather.Client
	Web         *safehttp.Client
}

// startOutward gives the queue their jobs, and adds their hooks.
func (s *Service) startOutward() {
	s.OnChange((*Tx).withdrawForbidden)
	s.config.Queue.Handle(tendJob, func(ctx context.Context, job jobs.Job) error { return s.TendGarmin(ctx, job.User) })
	s.config.Queue.Every(time.Minute, "coach_garmin_sweep", s.SweepGarmin)
}

// Outside says which outside services the coach may use on this server.
type Outside struct{ Weather, Research bool }

const weatherSetting, researchSetting = "coach_weather", "coach_research"

// Outside gives the admin's choice. Both are on at first.
func (s *Service) Outside(ctx context.Context) (Outside, error) { return s.outside(ctx, s.config.DB) }

func (s *Service) outside(ctx context.Context, db *store.Store) (Outside, error) {
	settings, err := db.Settings(ctx)
	return Outside{
		Weather:  s.config.Outward.Weather != nil && settings[weatherSetting] != "off",
		Research: s.config.Outward.Web != nil && settings[researchSetting] != "off",
	}, err
}

// SetOutside saves an admin's choice, for all users.
func (s *Service) SetOutside(ctx context.Context, admin account.User, wanted Outside) error {
	admin, err := s.config.Accounts.UserByID(ctx, admin.ID)
	if err != nil {
		return err
	}
	if !admin.Admin || !admin.Active() {
		return fitness.Errorf(fitness.Forbidden, "Only an admin can do that.")
	}
	words := map[bool]string{true: "on", false: "off"}
	return s.config.DB.Transaction(ctx, func(db *store.Store) error {
		if err := db.SetSetting(ctx, weatherSetting, words[wanted.Weather]); err != nil {
			return err
		}
		return db.SetSetting(ctx, researchSetting, words[wanted.Research])
	})
}

func turnedOff(what string) error {
	return fitness.Errorf(fitness.Forbidden, "The admin has turned %s off on this server. Go on without it.", what)
}
