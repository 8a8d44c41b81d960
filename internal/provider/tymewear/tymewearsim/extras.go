package tymewearsim

import (
	"cmp"
	"net/http"
	"slices"
	"strconv"
	"time"
)

// routeExtras serves the routes whose real replies are unknown, with made-up ones.
func (s *Simulator) routeExtras() {
	s.route("GET /v2/api/users/{id}/new-zone-distribution/", func(c call) {
		easy, all := 0, 0
		for _, a := range c.user.Activities {
			easy, all = easy+a.Seconds*3/8, all+a.Seconds
		}
		c.send(object{"seconds": object{"Zone 1": easy, "Zone 2": all - easy}})
	})

	s.routePlan("training-plan/", func(c call) any {
		query := c.r.URL.Query()
		day := cmp.Or(query.Get("week"), query.Get("date"), c.now().Format(time.DateOnly))
		return object{"period": day, "workouts": []object{{"name": "Zone 2 ride", "minutes": 90}, {"name": "VT2 intervals", "minutes": 60}}}
	})
	s.routePlan("training-plans/history/", func(call) any { return []object{{"name": "Base", "weeks": 8}} })
	s.routePlan("training-plan-config/", func(call) any { return object{"days_per_week": 5} })
	s.routePlan("training-plan-preview/", func(call) any { return object{"name": "Build", "weeks": 6} })
	s.route("GET /api/users/{id}/workout-recommendation/", func(c call) {
		if !c.user.Subscribed {
			c.refuse(http.StatusForbidden)
			return
		}
		c.send(object{"name": "Easy spin", "minutes": 45})
	})

	partners := []string{"garmin", "intervals-icu"}
	integration := func(c call, slug string) object {
		return object{"id": slug, "slug": slug, "is_connected": slices.Contains(c.user.Integrations, slug), "external_user_id": canaryID}
	}
	s.route("GET /v2/api/integrations/", func(c call) { c.send([]object{integration(c, partners[0]), integration(c, partners[1])}) })
	s.route("GET /v2/api/integrations/{slug}/", func(c call) {
		if !slices.Contains(partners, c.r.PathValue("slug")) {
			c.refuse(http.StatusNotFound)
			return
		}
		c.send(integration(c, c.r.PathValue("slug")))
	})
	s.route("GET /v2/api/integrations/{slug}/health/", func(c call) {
		switch slug := c.r.PathValue("slug"); {
		case !slices.Contains(c.user.Integrations, slug):
			c.refuse(http.StatusNotFound)
		case slug == "garmin":
			c.send(object{"is_connected": true, "is_healthy": true, "error": nil})
		default: // the other partner is always in trouble
			c.send(object{"is_connected": true, "is_healthy": false, "error": canaryDetail})
		}
	})

	s.route("GET /v2/api/subscription/status/", func(c call) {
		c.send(object{"tier": c.user.tier(), "status": "active", "customer_id": "cus_" + strconv.Itoa(canaryID)})
	})
	s.route("GET /v2/api/subscription/plans/", func(c call) { c.send([]object{{"name": "Monthly", "price": 15}, {"name": "Yearly", "price": 150}}) })
}

func (s *Simulator) routePlan(path string, plan func(call) any) {
	s.route("GET /v2/api/users/{who}/"+path, func(c call) {
		who := c.user.uuid
		if c.variants.PlansByID {
			who = strconv.Itoa(c.user.id)
		}
		switch {
		case c.r.PathValue("who") != who:
			c.refuse(http.StatusNotFound)
		case !c.user.Subscribed:
			c.refuse(http.StatusForbidden)
		default:
			c.send(plan(c))
		}
	})
}
