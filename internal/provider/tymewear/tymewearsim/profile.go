package tymewearsim

import (
	"cmp"
	"net/http"
	"slices"
	"strconv"
	"strings"
)

func (s *Simulator) routeProfile() {
	s.route("GET /v2/api/profile/", func(c call) {
		if c.variants.ProfileInArray {
			c.send([]object{c.user.profile()})
			return
		}
		c.send(c.user.profile())
	})
	s.route("PATCH /v2/api/profile/{id}/", updateProfile)
	s.route("GET /v2/api/users/{id}/thresholds/active/", activeZones)
	s.route("GET /api/users/{id}/ve-targets/", func(call) {})
	s.route("GET /v2/api/resting-max-values/", func(c call) {
		c.send(object{"hr_rest": object{"value": orNull(c.user.RestingHR)}, "hr_max": object{"value": orNull(c.user.MaxHR)}, "br_rest": nil})
	})
	s.route("GET /v2/api/max-value-detections/", func(c call) {
		waiting := []object{}
		for _, d := range c.user.Detections {
			if d.Accepted == nil {
				waiting = append(waiting, object{"id": d.ID, "metric": "hr_max", "value": d.HR})
			}
		}
		c.send(waiting)
	})
	s.route("POST /v2/api/max-value-detections/{n}/respond/", respond)
	for route := range strings.FieldsSeq("vt1 vt2 bp v02max new-zone-fatmax new-zone-vt1 new-zone-vt2 new-zone-vo2max") {
		s.route("POST /api/tag-"+route+"/", func(c call) { tag(c, route) })
	}
}

func (u *user) profile() object {
	profile := object{
		"id": u.id, "uuid": u.uuid, "email": u.Email, "last_name": canaryLastName, "gender": "F",
		"units": cmp.Or(u.Units, "SI"), "weight_units": "SI", "height_units": "SI", "weight": orNull(u.WeightKg), "height": orNull(u.HeightCm),
		"user_type": "trainee", "subscription_tier": u.tier(), "subscription_status": "active", "is_active": true,
		"raw_data_access": u.RawAccess, "workout_recommendation_access": u.Subscribed,
		"external_accounts": object{"GARMIN": "2025-01-05T10:00:00Z"},
	}
	for name, t := range map[string]Targets{"bike": u.Bike.Targets, "running": u.Running.Targets} {
		for target, value := range map[string]float64{"vt1": t.VT1, "bp": t.BalancePoint, "vt2": t.VT2, "vo2max": t.VO2Max} {
			profile[name+"_ve_target_"+target] = value
		}
	}
	return profile
}

func (u *user) tier() string {
	if u.Subscribed {
		return "paid"
	}
	return "free"
}

func updateProfile(c call) {
	var sent struct {
		Weight float64 `json:"weight"`
		Height float64 `json:"height"`
		Units  string  `json:"units"`
	}
	if !c.read(&sent) {
		return
	}
	if sent.Weight < 0 || sent.Height < 0 || !slices.Contains([]string{"", "SI", "imperial"}, sent.Units) {
		c.refuse(http.StatusBadRequest)
		return
	}
	u := c.user
	u.WeightKg, u.HeightCm, u.Units = cmp.Or(sent.Weight, u.WeightKg), cmp.Or(sent.Height, u.HeightCm), cmp.Or(sent.Units, u.Units)
	c.send(u.profile())
}

func activeZones(c call) {
	name := c.r.URL.Query().Get("sport_type")
	sport, known := map[string]Sport{"bike": c.user.Bike, "running": c.user.Running}[name]
	switch z := sport.Zones; {
	case !known:
		c.refuse(http.StatusBadRequest)
	case z == nil:
		c.refuse(http.StatusNotFound)
	default:
		levels := object{}
		for key, level := range map[string]Level{"endurance": z.Endurance, "vt1": z.VT1, "vt2": z.VT2, "topz4": z.TopZ4, "vo2max": z.VO2Max} {
			levels[key] = object{"metrics": object{"ve": object{"value": orNull(level.VE)}, "hr": object{"value": orNull(level.HR)}}}
		}
		c.send(object{"sport_type": name, "thresholds": levels})
	}
}

func respond(c call) {
	var sent struct {
		Accept *bool `json:"accept"`
	}
	if !c.read(&sent) {
		return
	}
	switch i := slices.IndexFunc(c.user.Detections, func(d Detection) bool { return strconv.Itoa(d.ID) == c.r.PathValue("n") }); {
	case i < 0:
		c.refuse(http.StatusNotFound)
	case sent.Accept == nil || c.user.Detections[i].Accepted != nil:
		c.refuse(http.StatusBadRequest)
	default:
		d := &c.user.Detections[i]
		if d.Accepted = sent.Accept; *sent.Accept {
			c.user.MaxHR = d.HR
		}
		c.send(object{"id": d.ID, "accepted": *sent.Accept})
	}
}

// tag also makes the activity's ventilation at VT1 or VT2 the profile's target.
func tag(c call, route string) {
	a := c.namedActivity()
	if a == nil {
		return
	}
	c.user.Tags = append(c.user.Tags, Tag{"tag-" + route, a.ID})
	targets := &c.user.Bike.Targets
	if a.Running {
		targets = &c.user.Running.Targets
	}
	switch {
	case route == "vt1" && a.VT1 != nil:
		targets.VT1 = a.VT1.VE
	case route == "vt2" && a.VT2 != nil:
		targets.VT2 = a.VT2.VE
	}
	c.send(object{"activity_id": a.ID, "tagged": route})
}
