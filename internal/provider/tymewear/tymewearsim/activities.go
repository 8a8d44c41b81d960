package tymewearsim

import (
	"cmp"
	"encoding/base64"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"
)

func (s *Simulator) routeActivities() {
	const path = "/v2/api/activities/{activity}/"
	s.route("GET /v2/api/activities-cursor/", list)
	s.routeActivity("GET "+path, func(c call, a *Activity) { c.send(c.detail(a)) })
	s.routeActivity("DELETE "+path, remove)
	s.routeActivity("GET "+path+"status/", func(c call, a *Activity) { c.send(object{"id": a.ID, "algo_status": a.status()}) })
	s.routeActivity("GET "+path+"workout-zone-detection/", zoneDetection)
	s.routeActivity("GET "+path+"processed-data/", func(c call, a *Activity) { c.sendRows(a.Processed) })
	s.routeActivity("GET "+path+"new-processed-data/", func(c call, a *Activity) { c.sendRows(a.NewProcessed) })
	s.routeActivity("GET "+path+"logs/", func(c call, a *Activity) {
		c.send(object{"logs": []string{"strap connected", "uploaded by " + canaryEmail, "algorithm " + a.status()}})
	})
	s.routeActivity("GET "+path+"strap-files/", strapFiles)
	s.routeActivity("POST /api/activities/{activity}/pin/", func(c call, a *Activity) {
		if c.user.Pinned == a.ID {
			c.user.Pinned = ""
		} else {
			c.user.Pinned = a.ID
		}
		c.send(object{"id": a.ID, "pinned": c.user.Pinned != ""})
	})
	s.route("GET /api/users/{id}/pinned-activity/", pinned)
}

func (s *Simulator) routeActivity(pattern string, serve func(call, *Activity)) {
	s.route(pattern, func(c call) {
		if a := c.activity(c.r.PathValue("activity")); a != nil {
			serve(c, a)
		}
	})
}

// activity finds one of the user's activities, or refuses the request.
func (c call) activity(id string) *Activity {
	i := slices.IndexFunc(c.user.Activities, func(a Activity) bool { return a.ID == id })
	if i < 0 {
		c.refuse(http.StatusNotFound)
		return nil
	}
	return &c.user.Activities[i]
}

// namedActivity is activity for the ID in a request's body.
func (c call) namedActivity() *Activity {
	var sent struct {
		ID string `json:"activity_id"`
	}
	if !c.read(&sent) {
		return nil
	}
	return c.activity(sent.ID)
}

func (a *Activity) status() string {
	if a.Processing {
		return "processing"
	}
	return "success"
}

func (a *Activity) sport() (code, name string) {
	if a.Running {
		return "1", "Run"
	}
	return "2", "Bike"
}

func (c call) kind(a *Activity) (code, name string) {
	if a.Test {
		return cmp.Or(c.variants.TestType, "6"), "Threshold Test"
	}
	return "0", "Normal Activity"
}

// position sorts as the activities' starts do.
func (a *Activity) position() string { return fmt.Sprintf("%012d%s", a.Start.Unix(), a.ID) }

func clock(seconds int) string {
	if seconds >= 3600 {
		return fmt.Sprintf("%d:%02d:%02d", seconds/3600, seconds/60%60, seconds%60)
	}
	return fmt.Sprintf("%02d:%02d", seconds/60, seconds%60)
}

func (c call) row(a *Activity) object {
	_, offset := a.Start.Zone()
	hours := strconv.FormatFloat(float64(offset)/3600, 'f', -1, 64)
	if offset%3600 == 0 {
		hours += ".0"
	}
	row := object{
		"id": a.ID, "name": a.Name, "user": c.user.id, "time_stamp": a.Start.Format("2006 Jan 02 15:04:05"), "tz_offset": hours,
		"duration": clock(a.Seconds), "duration_seconds": a.Seconds, "algo_status": a.status(), "data_type": "tyme-wear",
		"success_rate": "98", "app_version": "3.4.1", "firmware_version": "1.9", "vt1": "", "vt2": "", "v02max": "",
		"pinned": c.user.Pinned == a.ID, "was_pinned": false, "pinned_status": nil, "battery_life": 81.0, "kcal_expenditure": a.Seconds / 6,
	}
	row["type"], row["type_display"] = c.kind(a)
	row["sport"], row["sport_display"] = a.sport()
	return plant(row)
}

func list(c call) {
	query := c.r.URL.Query()
	limit, err := strconv.Atoi(cmp.Or(query.Get("limit"), "50"))
	after, badCursor := base64.URLEncoding.DecodeString(query.Get("cursor"))
	switch {
	case err != nil || limit < 1 || badCursor != nil:
		c.refuse(http.StatusBadRequest)
		return
	case query.Get("user") != strconv.Itoa(c.user.id):
		c.refuse(http.StatusForbidden)
		return
	}
	limit = min(limit, cmp.Or(c.variants.PageSize, limit))
	allows := func(filter, code string) bool { return !query.Has(filter) || slices.Contains(query[filter], code) }
	found := slices.DeleteFunc(slices.Clone(c.user.Activities), func(a Activity) bool {
		sport, _ := a.sport()
		kind, _ := c.kind(&a)
		return len(after) > 0 && a.position() >= string(after) || !allows("sport", sport) || !allows("type", kind) ||
			!strings.Contains(strings.ToLower(a.Name), strings.ToLower(query.Get("search")))
	})
	slices.SortFunc(found, func(a, b Activity) int {
		return cmp.Or(b.Start.Truncate(1e9).Compare(a.Start.Truncate(1e9)), cmp.Compare(b.ID, a.ID))
	})
	rows := []object{}
	for i := range min(limit, len(found)) {
		rows = append(rows, c.row(&found[i]))
	}
	page := object{"next": nil, "previous": nil, "results": rows}
	if len(found) > limit {
		query.Set("cursor", base64.URLEncoding.EncodeToString([]byte(found[limit-1].position())))
		if page["next"] = "http://" + c.r.Host + c.r.URL.Path + "?" + query.Encode(); c.variants.BareCursor {
			page["next"] = query.Get("cursor")
		}
	}
	c.send(page)
}

func remove(c call, a *Activity) {
	id := a.ID
	c.user.Activities = slices.DeleteFunc(c.user.Activities, func(a Activity) bool { return a.ID == id })
	if c.user.Pinned == id {
		c.user.Pinned = ""
	}
	if c.variants.DeleteWithBody {
		c.send(object{"deleted": true})
		return
	}
	c.w.WriteHeader(http.StatusNoContent)
}

func pinned(c call) {
	a := c.activity(c.user.Pinned)
	if a == nil {
		return
	}
	key, nested := strings.CutPrefix(cmp.Or(c.variants.PinnedAs, "id"), "activity.")
	row := c.row(a)
	delete(row, "id")
	if row[key] = a.ID; nested {
		row = object{"id": 5, "activity": row}
	}
	c.send(row)
}
