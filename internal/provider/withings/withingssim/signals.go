package withingssim

import (
	"slices"
	"strconv"
	"time"
)

// day returns the range that was asked for, cut to its first 24 hours.
func (c call) day() (from, to time.Time, given bool) {
	start, hasStart := c.number("startdate")
	end, hasEnd := c.number("enddate")
	return time.Unix(start, 0), time.Unix(min(end, start+24*60*60), 0), hasStart && hasEnd && start <= end
}

func epochKey(at time.Time) string { return strconv.FormatInt(at.Unix(), 10) }

func getIntraday(c call) answer {
	from, to, given := c.day()
	if !given {
		from, to = c.now.Add(-24*time.Hour), c.now
	}
	series := object{}
	if c.account.Intraday != nil {
		for _, sample := range c.account.Intraday(from, to.Add(time.Second)) {
			picked := c.pick(sample.Figures, "steps,elevation,calories,distance,duration")
			if len(picked) > 0 && !sample.At.Before(from) && !sample.At.After(to) && !sample.At.After(c.now) {
				picked["model"], picked["model_id"], picked["deviceid"] = "ScanWatch", 93, c.deviceID(93)
				series[epochKey(sample.At)] = picked
			}
		}
	}
	return ok(object{"series": orList(series)})
}

func getSleep(c call) answer {
	from, to, given := c.day()
	if !given {
		return invalid("startdate and enddate are required")
	}
	series := []object{}
	for _, n := range c.account.Nights {
		if n.Spans == nil || n.End.After(c.now) || !n.End.After(from) || !n.Start.Before(to) {
			continue
		}
		for _, span := range n.Spans() {
			if span.End.After(from) && span.Start.Before(to) {
				series = append(series, c.renderSpan(n, span))
			}
		}
	}
	// Spans come in no order of time.
	slices.SortStableFunc(series, func(a, b object) int { return a["state"].(int) - b["state"].(int) })
	return ok(object{"series": series})
}

func (c call) renderSpan(n Night, span Span) object {
	rendered := object{
		"startdate": span.Start.Unix(), "enddate": span.End.Unix(), "state": span.State,
		"model": n.Model, "model_id": n.ModelID, "hash_deviceid": c.deviceID(n.ModelID),
	}
	for _, sample := range span.Samples {
		for name, value := range c.pick(sample.Figures, "") {
			if rendered[name] == nil {
				rendered[name] = object{}
			}
			rendered[name].(object)[epochKey(sample.At)] = value
		}
	}
	return rendered
}

func getHeart(c call) answer {
	id, _ := c.number("signalid")
	i := slices.IndexFunc(c.account.Hearts, func(h Heart) bool { return h.SignalID == id })
	if i < 0 {
		return invalid("invalid signalid")
	}
	heart := c.account.Hearts[i]
	if heart.Microvolts == nil {
		return ok(object{})
	}
	return ok(object{"signal": heart.Microvolts(), "sampling_frequency": heart.RateHz, "wearposition": 1, "model": heart.ModelID})
}

func getStetho(c call) answer {
	id, _ := c.number("signalid")
	i := slices.IndexFunc(c.account.Stethos, func(s Stetho) bool { return s.SignalID == id })
	if i < 0 {
		return invalid("invalid signalid")
	}
	stetho := c.account.Stethos[i]
	if stetho.ALaw == nil {
		return ok(object{})
	}
	var signal []int
	for _, code := range stetho.ALaw() {
		signal = append(signal, int(code))
	}
	return ok(object{
		"signal": signal, "frequency": stetho.RateHz, "duration": len(signal) / max(stetho.RateHz, 1), "format": 0,
		"size": len(signal), "resolution": 8, "channel": 1, "model": bpmCore, "position": 0, "vhd": stetho.VHD,
	})
}

func getDevices(c call) answer {
	second := func(at time.Time) any {
		if at.IsZero() {
			return nil
		}
		return at.Unix()
	}
	devices := []object{}
	for _, d := range c.account.Devices {
		devices = append(devices, object{
			"type": d.Type, "battery": d.Battery, "model": d.Model, "model_id": d.ModelID, "timezone": c.account.Zone.String(),
			"first_session_date": second(d.First), "last_session_date": second(d.Last),
			"deviceid": c.deviceID(d.ModelID), "hash_deviceid": c.deviceID(d.ModelID), "mac_address": "00:24:e4:00:00:01",
		})
	}
	return ok(object{"devices": devices})
}

func getGoals(c call) answer {
	set, goals := c.account.Goals, object{}
	if set.Steps > 0 {
		goals["steps"] = set.Steps
	}
	if set.SleepS > 0 {
		goals["sleep"] = set.SleepS
	}
	if set.WeightKg > 0 {
		goals["weight"] = scaled(set.WeightKg)
	}
	return ok(object{"goals": orList(goals)})
}
