package withingssim

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"
)

// row is one record of a list, before it is selected.
type row struct {
	// at orders it, and is what a range in seconds selects by.
	at, shows, modified time.Time
	date                string
	render              func(modified int64) object
}

// selector says which arguments a list takes.
type selector struct{ byDay, byUpdate bool }

// list answers with one page of the selected rows, the newest first.
func (c call) list(key string, by selector, rows []row) answer {
	since, updated := c.number("lastupdate")
	start, _ := c.number("startdate")
	end, bounded := c.number("enddate")
	first, last := c.form.Get("startdateymd"), c.form.Get("enddateymd")
	if updated = updated && by.byUpdate; by.byDay && !updated && (!isDate(first) || !isDate(last) || first > last) {
		return invalid("startdateymd and enddateymd, or lastupdate, are required")
	}
	rows = slices.DeleteFunc(rows, func(r row) bool {
		switch {
		case r.shows.After(c.now):
			return true
		case updated:
			return cmp.Or(r.modified, r.shows).Unix() < since
		case by.byDay:
			return r.date < first || r.date > last
		}
		return r.at.Unix() < start || bounded && r.at.Unix() > end
	})
	slices.SortStableFunc(rows, func(a, b row) int { return b.at.Compare(a.at) })
	offset, _ := c.number("offset")
	from := min(max(int(offset), 0), len(rows))
	to, page := min(from+c.pageSize, len(rows)), []object{}
	for _, r := range rows[from:to] {
		page = append(page, r.render(cmp.Or(r.modified, r.shows).Unix()))
	}
	// The last page has an offset too.
	return ok(object{key: page, "more": to < len(rows), "offset": to})
}

func isDate(text string) bool {
	_, err := time.Parse(time.DateOnly, text)
	return err == nil
}

// pick returns the figures that data_fields names, or the defaults without it.
func (c call) pick(figures Figures, defaults string) object {
	picked := object{}
	for name := range strings.SplitSeq(cmp.Or(c.form.Get("data_fields"), defaults), ",") {
		if value, has := figures[name]; has {
			picked[name] = value
		}
	}
	return picked
}

// deviceID is null for what no device of Withings recorded.
func (c call) deviceID(modelID int) any {
	if modelID == 0 || modelID > 1050 {
		return nil
	}
	sum := sha256.Sum256(fmt.Append(nil, c.account.UserID, modelID))
	return hex.EncodeToString(sum[:20])
}

func orNull[T comparable](value T) any {
	var zero T
	if value == zero {
		return nil
	}
	return value
}

// scaled writes a value as a whole number and a power of ten, which varies with the value.
func scaled(value float64) object {
	whole, unit := int64(math.Round(value*1000)), -3
	for ; unit < 0 && whole%10 == 0; unit++ {
		whole /= 10
	}
	return object{"value": whole, "unit": unit}
}

func getMeasures(c call) answer {
	types := cmp.Or(c.form.Get("meastypes"), c.form.Get("meastype"))
	var rows []row
	for _, g := range c.account.Groups {
		category, measures := 1, g.Measures
		if g.Goal {
			category = 2
		}
		if types != "" {
			measures = slices.DeleteFunc(slices.Clone(measures), func(m Measure) bool { return !slices.Contains(strings.Split(types, ","), strconv.Itoa(m.Type)) })
		}
		if wanted, given := c.number("category"); given && int(wanted) != category || len(measures) == 0 {
			continue
		}
		rows = append(rows, row{at: g.At, shows: g.At, modified: g.Modified, render: func(modified int64) object {
			group := object{
				"grpid": g.ID, "attrib": g.Attrib, "date": g.At.Unix(), "created": g.At.Unix(), "modified": modified, "category": category,
				"deviceid": c.deviceID(g.ModelID), "hash_deviceid": c.deviceID(g.ModelID), "model": orNull(g.Model), "modelid": orNull(g.ModelID),
				"measures": renderMeasures(measures), "comment": nil,
			}
			if g.Zone != nil {
				group["timezone"] = g.Zone.String()
			}
			return group
		}})
	}
	reply := c.list("measuregrps", selector{byUpdate: true}, rows)
	reply.Body["updatetime"], reply.Body["timezone"] = c.now.Unix(), c.account.Zone.String()
	// Here "more" is a number, and absent from the last page.
	if reply.Body["more"] == true {
		reply.Body["more"] = 1
	} else {
		delete(reply.Body, "more")
		delete(reply.Body, "offset")
	}
	return reply
}

func renderMeasures(measures []Measure) (all []object) {
	for _, m := range measures {
		measure := scaled(m.Value)
		if measure["type"] = m.Type; m.Position != nil {
			measure["position"] = *m.Position
		}
		all = append(all, measure)
	}
	return all
}

func getActivity(c call) answer {
	var rows []row
	for _, d := range c.account.Days {
		zone := cmp.Or(d.Zone, c.account.Zone)
		start, _ := time.ParseInLocation(time.DateOnly, d.Date, zone)
		// A day changes until it is over.
		changed := cmp.Or(d.Modified, slices.MinFunc([]time.Time{start.AddDate(0, 0, 1), c.now}, time.Time.Compare))
		rows = append(rows, row{at: start, shows: start, modified: changed, date: d.Date, render: func(modified int64) object {
			day, brand := c.pick(d.Figures, "steps,distance,elevation,soft,moderate,intense,active,calories,totalcalories"), 1
			if d.ModelID > 1050 {
				brand = 18
			}
			maps.Copy(day, object{
				"date": d.Date, "timezone": zone.String(), "modified": modified, "brand": brand, "is_tracker": brand == 1,
				"model": orNull(d.Model), "modelid": orNull(d.ModelID), "deviceid": c.deviceID(d.ModelID), "hash_deviceid": c.deviceID(d.ModelID),
			})
			return day
		}})
	}
	return c.list("activities", selector{byDay: true, byUpdate: true}, rows)
}

// orList writes an empty map as Withings does.
func orList(o object) any {
	if len(o) == 0 {
		return []object{}
	}
	return o
}

func getWorkouts(c call) answer {
	var rows []row
	for _, w := range c.account.Workouts {
		zone := cmp.Or(w.Zone, c.account.Zone)
		date := w.Start.In(zone).Format(time.DateOnly)
		rows = append(rows, row{at: w.Start, shows: w.End, modified: w.Modified, date: date, render: func(modified int64) object {
			return object{
				"id": w.ID, "category": w.Category, "timezone": zone.String(), "model": w.ModelID, "attrib": w.Attrib, "startdate": w.Start.Unix(),
				"enddate": w.End.Unix(), "date": date, "deviceid": c.deviceID(w.ModelID), "modified": modified, "data": orList(c.pick(w.Figures, "calories")),
			}
		}})
	}
	return c.list("series", selector{byDay: true, byUpdate: true}, rows)
}

func getSummaries(c call) answer {
	const defaults = "wakeupduration,wakeupcount,remsleepduration,total_timeinbed,total_sleep_time,sleep_efficiency," +
		"sleep_latency,wakeup_latency,waso,nb_rem_episodes,out_of_bed_count,lightsleepduration,deepsleepduration"
	var rows []row
	for _, n := range c.account.Nights {
		zone, model := cmp.Or(n.Zone, c.account.Zone), 16
		if n.Mat {
			model = 32
		}
		date := n.End.In(zone).Format(time.DateOnly)
		rows = append(rows, row{at: n.Start, shows: n.End, modified: n.Modified, date: date, render: func(modified int64) object {
			return object{
				"id": n.ID, "timezone": zone.String(), "model": model, "model_id": n.ModelID, "hash_deviceid": c.deviceID(n.ModelID), "startdate": n.Start.Unix(),
				"enddate": n.End.Unix(), "date": date, "created": n.End.Unix(), "modified": modified, "completed": true, "data": orList(c.pick(n.Figures, defaults)),
			}
		}})
	}
	return c.list("series", selector{byDay: true, byUpdate: true}, rows)
}

func listHearts(c call) answer {
	var rows []row
	for _, h := range c.account.Hearts {
		rows = append(rows, row{at: h.At, shows: h.At, modified: h.Modified, render: func(modified int64) object {
			record := object{
				"timestamp": h.At.Unix(), "modified": modified, "deviceid": c.deviceID(h.ModelID), "model": h.ModelID,
				"heart_rate": h.HeartRate, "ecg": object{"signalid": h.SignalID, "afib": h.AFib},
			}
			if h.Systole > 0 {
				record["bloodpressure"] = object{"systole": h.Systole, "diastole": h.Diastole}
			}
			return record
		}})
	}
	return c.list("series", selector{}, rows)
}

// bpmCore is the model that has a stethoscope.
const bpmCore = 44

func listStethos(c call) answer {
	var rows []row
	for _, s := range c.account.Stethos {
		rows = append(rows, row{at: s.At, shows: s.At, render: func(int64) object {
			return object{"signalid": s.SignalID, "timestamp": s.At.Unix(), "timezone": c.account.Zone.String(), "hash_deviceid": c.deviceID(bpmCore), "vhd": s.VHD}
		}})
	}
	return c.list("series", selector{}, rows)
}
