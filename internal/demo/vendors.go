package demo

import (
	"cmp"
	"time"

	"github.com/musette/musette/internal/demo/athlete"
	"github.com/musette/musette/internal/fitness"
	"github.com/musette/musette/internal/provider"
	"github.com/musette/musette/internal/provider/garmin"
	"github.com/musette/musette/internal/provider/garmin/garminsim"
	"github.com/musette/musette/internal/provider/gymtimer"
	"github.com/musette/musette/internal/provider/gymtimer/cloudkitsim"
	"github.com/musette/musette/internal/provider/tymewear"
	"github.com/musette/musette/internal/provider/tymewear/tymewearsim"
	"github.com/musette/musette/internal/provider/withings"
	"github.com/musette/musette/internal/provider/withings/withingssim"
)

// Addresses are where the simulators are served. Another process can make its clients from them.
type Addresses struct{ Garmin, Withings, Tymewear, TymewearFiles, GymTimer string }

// Providers returns the clients. No simulator here has a rate limit, so none is given a pace.
func (a Addresses) Providers() []provider.Provider {
	return []provider.Provider{
		garmin.New(garmin.Config{BaseURL: garminsim.BaseURL(a.Garmin)}),
		withings.New(withings.Config{AccountURL: a.Withings, APIURL: a.Withings}),
		tymewear.New(tymewear.Config{APIURL: a.Tymewear, FilesURL: a.TymewearFiles}),
		gymtimer.New(gymtimer.Config{BaseURL: a.GymTimer, AssetDomain: cloudkitsim.AssetDomain}),
	}
}

func (v *Vendors) garmin() (vendor, error) {
	simulator := garminsim.New(v.now)
	user := simulator.Add(garminAccount(v.athlete, v.now))
	address, err := v.serve(v.fed(simulator, v.workouts(func(w athlete.Workout) {
		user.Change(func(account *garminsim.Account) {
			account.Activities, account.Records = append(account.Activities, garminActivities(w)...), withRecords(account.Records, w)
		})
	})))
	v.Garmin = address
	return vendor{
		name: fitness.ProviderGarmin,
		hint: Email + ", password " + Password + ", code " + mfaCode,
		signIn: func(s signIn) error {
			_, err := s.submit("password", "email", Email, "password", Password)
			if err == nil {
				_, err = s.submit("code", "code", mfaCode)
			}
			return err
		},
	}, err
}

func (v *Vendors) withings() (vendor, error) {
	const clientID, clientSecret = "demo", "made-up-secret"
	simulator := withingssim.New(withingssim.Config{Now: v.now, ClientID: clientID, ClientSecret: clientSecret, PerMinute: -1, Repeat: -1}, withingsAccount(v.athlete))
	address, err := v.serve(v.fed(simulator, func(day fitness.Date, isNew func(time.Time) bool) {
		simulator.Change(withingsUser, func(account *withingssim.Account) { addWithingsDay(account, v.athlete, day, isNew) })
	}))
	v.Withings = address
	return vendor{
		name:     fitness.ProviderWithings,
		settings: map[string]string{"MUSETTE_WITHINGS_CLIENT_ID": clientID, "MUSETTE_WITHINGS_CLIENT_SECRET": clientSecret},
		hint:     "press Allow",
		signIn: func(s signIn) error {
			outcome, err := s.submit(withings.SignInForm)
			if err != nil {
				return err
			}
			back, err := simulator.Allow(outcome.Redirect, withingsUser)
			if err != nil {
				return err
			}
			return s.comeBack(back)
		},
	}, err
}

func (v *Vendors) tymewear() (vendor, error) {
	simulator := tymewearsim.New(v.now, tymewearAccount())
	simulator.SetVariants(tymewearsim.Variants{Plain: true})
	address, err := v.serve(v.fed(simulator, v.workouts(func(w athlete.Workout) {
		if w.Strap {
			simulator.Change(Email, func(account *tymewearsim.Account) { addStrapRide(account, w) })
		}
	})))
	files, filesErr := v.serve(simulator.Files())
	simulator.SetFilesURL(files)
	v.Tymewear, v.TymewearFiles = address, files
	return vendor{
		name: fitness.ProviderTymeWear,
		hint: Email + ", password " + Password,
		signIn: func(s signIn) error {
			_, err := s.submit("password", "email", Email, "password", Password)
			return err
		},
	}, cmp.Or(err, filesErr)
}

func (v *Vendors) gymtimer() (vendor, error) {
	simulator := cloudkitsim.New(v.now)
	phone := simulator.Account(Email)
	phone.Save(gymLibrary(v.athlete)...)
	address, err := v.serve(v.fed(simulator, v.workouts(func(w athlete.Workout) {
		if w.Legs[0].Sport == fitness.Strength {
			phone.Save(gymSession(w))
		}
	})))
	v.GymTimer = address
	return vendor{
		name:     fitness.ProviderGymTimer,
		settings: map[string]string{"MUSETTE_GYMTIMER_API_TOKEN": cloudkitsim.APIToken},
		hint:     "Apple ID " + Email + ", weights in kilograms",
		signIn: func(s signIn) error {
			simulator.Configure(func(settings *cloudkitsim.Settings) { settings.Callback = s.connections.CallbackURL(s.provider) })
			_, err := s.submit(gymtimer.StartForm)
			if err == nil {
				err = s.comeBack(phone.SignIn(true))
			}
			if err == nil {
				_, err = s.submit(gymtimer.UnitForm, gymtimer.UnitOption, "kg")
			}
			return err
		},
	}, err
}
