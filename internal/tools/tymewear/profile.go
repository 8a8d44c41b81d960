package tymewear

import (
	"cmp"
	"context"
	"strings"

	"github.com/musette/musette/internal/fitness"
	"github.com/musette/musette/internal/privacy"
	tw "github.com/musette/musette/internal/provider/tymewear"
	"github.com/musette/musette/internal/tools"
)

type noInput struct{}

type authResult struct {
	Status           string `json:"status"`
	UserType         string `json:"user_type,omitempty"`
	SubscriptionTier string `json:"subscription_tier,omitempty"`
	Message          string `json:"message,omitempty"`
}

func (t toolset) authStatus() tools.Tool {
	return tools.Declare(spec("tw_auth_status", "Tyme Wear sign-in", "Checks that Tyme Wear answers and accepts the athlete's sign-in."),
		func(ctx context.Context, call tools.Call, _ noInput) (authResult, error) {
			reply, err := t.ask(ctx, call, tw.Request{Route: tw.GetProfile})
			var profile tw.Object
			if err == nil {
				profile, err = tw.ProfileIn(reply)
			}
			switch r := rules(call); {
			case err == nil:
				return authResult{Status: "authenticated", UserType: r.Text(profile.Text("user_type")), SubscriptionTier: r.Text(profile.Text("subscription_tier"))}, nil
			case fitness.Is(err, fitness.Internal):
				return authResult{}, err
			}
			return authResult{Status: "error", Message: fitness.AsError(err).Message}, nil
		})
}

// syncedProfile fails if there is none.
func (t toolset) syncedProfile(ctx context.Context, call tools.Call) (profile tw.Profile, err error) {
	found, err := t.document(ctx, call, tw.KindProfile, tw.ProfileID, &profile)
	if found || err != nil {
		return profile, err
	}
	return profile, cmp.Or(t.connected(ctx, call), fitness.Errorf(fitness.Unavailable, "The Tyme Wear profile has not been synced yet. Try again in a minute."))
}

// current describes a tool that answers about the present from the store alone.
func current(name, title, description string) tools.Spec {
	s := spec(name, title, description)
	s.Present, s.OpenWorld = true, false
	return s
}

func (t toolset) getProfile() tools.Tool {
	return tools.Declare(current("tw_get_profile", "Tyme Wear profile",
		"Weight, height, units and the features of the Tyme Wear account. Its ventilation targets are not the app's zones: tw_get_ve_targets has both."),
		func(ctx context.Context, call tools.Call, _ noInput) (object, error) {
			profile, err := t.syncedProfile(ctx, call)
			return shownProfile(profile), err
		})
}

func shownProfile(profile tw.Profile) object {
	result := shownObject(privacy.Rules{Person: true}, profile.Fields.JSON())
	for key := range result {
		if strings.Contains(key, "_ve_target_") && profile.Fields.Positive(key) == nil {
			result[key] = nil
		}
	}
	return result
}

// targets are a profile's ventilation targets for a sport, in L/min.
type targets struct {
	VT1    *float64 `json:"vt1"`
	BP     *float64 `json:"bp"`
	VT2    *float64 `json:"vt2"`
	VO2Max *float64 `json:"vo2max"`
}

func target(profile tw.Profile, sport, name string) *float64 {
	return profile.Fields.Positive(sport + "_ve_target_" + name)
}

func targetsOf(p tw.Profile, sport string) targets {
	return targets{target(p, sport, "vt1"), target(p, sport, "bp"), target(p, sport, "vt2"), target(p, sport, "vo2max")}
}

type targetsResult struct {
	envelope
	CurrentZones map[string]currentZones `json:"current_zones"`
	Bike         targets                 `json:"bike"`
	Running      targets                 `json:"running"`
	Units        struct {
		VE    string `json:"ve"`
		HR    string `json:"hr"`
		Power string `json:"power_w"`
	} `json:"units"`
	PinnedActivity *pinnedActivity                   `json:"pinned_activity"`
	Thresholds     map[string]map[string]targetLevel `json:"thresholds"`
	Note           string                            `json:"note"`
}

type currentZones struct {
	FirstSeen fitness.Date        `json:"first_seen"`
	Levels    map[string]tw.Level `json:"levels"`
}

type pinnedActivity struct {
	ActivityID string `json:"activity_id"`
	Sport      string `json:"sport,omitempty"`
	Synced     bool   `json:"synced"`
}

type targetLevel struct {
	tw.Level
	PowerW  *float64          `json:"power_w"`
	Sources map[string]string `json:"sources"`
}

func (t toolset) getTargets() tools.Tool {
	return tools.Declare(current("tw_get_ve_targets", "Ventilation zones and targets",
		"The breathing zones that the app now uses for cycling and running, and the profile's ventilation targets with the pinned test's heart rate and power."),
		func(ctx context.Context, call tools.Call, _ noInput) (result targetsResult, err error) {
			profile, err := t.syncedProfile(ctx, call)
			if err != nil {
				return result, err
			}
			zones, err := t.documents(ctx, call, tw.KindZones)
			if err != nil {
				return result, err
			}
			var pinned tw.Activity
			if profile.Pinned != "" {
				result.PinnedActivity = &pinnedActivity{ActivityID: profile.Pinned}
				if result.PinnedActivity.Synced, err = t.document(ctx, call, tw.KindActivity, profile.Pinned, &pinned); result.PinnedActivity.Synced {
					result.PinnedActivity.Sport = pinned.Row().Sport()
				}
			}
			result.Bike, result.Running = targetsOf(profile, tw.Bike), targetsOf(profile, tw.Running)
			result.Units.VE, result.Units.HR, result.Units.Power = "L/min", "bpm", "W"
			result.CurrentZones, result.Thresholds = map[string]currentZones{}, map[string]map[string]targetLevel{}
			for _, sport := range []string{tw.Bike, tw.Running} {
				if latest, day := tw.LatestZones(zones, sport); len(latest.Levels) > 0 {
					result.CurrentZones[sport] = currentZones{day, latest.Levels}
				}
				result.Thresholds[sport] = targetLevels(profile, pinned, sport)
			}
			result.envelope = result.availability().envelope()
			result.Note = "current_zones are what the app trains by: endurance, vt1, vt2 and topz4 are the lower edges of zones 2 to 5. " +
				"The profile's targets may be older. power_w is Tyme Wear's own figure; tw_compute_power_at_threshold measures it."
			return result, err
		})
}

// targetLevels lets the profile win, and the pinned activity fill the gaps of its sport.
func targetLevels(profile tw.Profile, pinned tw.Activity, sport string) map[string]targetLevel {
	levels := map[string]targetLevel{}
	for _, name := range []string{"vt1", "bp", "vt2", "vo2max"} {
		level := targetLevel{Sources: map[string]string{}}
		fill := func(figure string, into **float64, value *float64, source string) {
			if *into == nil && value != nil {
				*into, level.Sources[figure] = value, source
			}
		}
		fill("ve", &level.VE, target(profile, sport, name), fromProfile)
		for detected := range pinned.Detection.Kept.Child("thresholds_zone") {
			if strings.EqualFold(detected, name) && pinned.Row().Sport() == sport {
				const source = "pinned_activity"
				fill("ve", &level.VE, pinned.Level(detected).VE, source)
				fill("hr", &level.HR, pinned.Level(detected).HR, source)
				fill("power_w", &level.PowerW, steadyPower(pinned, detected), source)
			}
		}
		levels[name] = level
	}
	return levels
}

func (r targetsResult) availability() availability {
	var ve, hr, power bool
	for _, levels := range r.Thresholds {
		for _, level := range levels {
			ve, hr, power = ve || level.VE != nil, hr || level.HR != nil, power || level.PowerW != nil
		}
	}
	a := availability{State: partial, Reason: "thresholds_not_in_profile", Source: fromProfile}
	switch {
	case hr && power:
		a.State, a.Reason = available, "thresholds_include_power_ve_hr"
	case hr || power:
		a.Reason = "thresholds_partial"
	case ve:
		a.Reason = "profile_ve_only"
	case len(r.CurrentZones) == 0:
		a.State = notComputed
	}
	return a
}
