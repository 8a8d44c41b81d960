package tymewear

import (
	"bytes"
	"context"
	"encoding/json"
	"net/url"
	"slices"

	"github.com/musette/musette/internal/fitness"
	"github.com/musette/musette/internal/provider"
)

// profileKeys leave out who the athlete is.
const profileKeys = `gender units weight_units height_units weight height user_type subscription_tier subscription_status
	is_active raw_data_access workout_recommendation_access external_accounts
	bike_ve_target_vt1 bike_ve_target_bp bike_ve_target_vt2 bike_ve_target_vo2max
	running_ve_target_vt1 running_ve_target_bp running_ve_target_vt2 running_ve_target_vo2max`

// Tyme Wear's names of its two sports.
const (
	Bike    = "bike"
	Running = "running"
)

// Profile is what is kept of an account.
type Profile struct {
	Fields Object `json:"fields"`
	// Pinned is the id of the pinned activity, or empty.
	Pinned string `json:"pinned"`
}

// Zones are those that the app uses for a sport. The profile's targets are not.
type Zones struct {
	Sport string `json:"sport"`
	// Levels is empty from the day on which the app has no zones any more.
	Levels map[string]Level `json:"levels"`
}

// Level is the ventilation in L/min and the heart rate at a threshold.
type Level struct {
	VE *float64 `json:"ve"`
	HR *float64 `json:"hr"`
}

// ProfileIn reads the reply to GetProfile.
func ProfileIn(reply provider.Reply) (Object, error) {
	content, err := Content(reply)
	if err != nil {
		return nil, err
	}
	if wrapped := []json.RawMessage(nil); json.Unmarshal(content, &wrapped) == nil && len(wrapped) == 1 {
		content = wrapped[0]
	}
	profile := ObjectOf(content)
	if !ValidID(profile.Text("id")) {
		return nil, unreadable()
	}
	return profile, nil
}

// PinnedIn reads the reply to GetPinned: the activity's row with its id under
// "id", or nil if none is pinned.
func PinnedIn(reply provider.Reply) (Object, error) {
	if Absent(reply) || len(bytes.TrimSpace(reply.Body)) == 0 {
		return nil, nil
	}
	content, err := Content(reply)
	outer := ObjectOf(content)
	// The outer id of a wrapper may be the pin's own.
	for _, o := range []Object{outer.Child("activity"), outer} {
		for _, key := range []string{"activity_id", "activity", "id"} {
			if _, isWrapper := o["activity"]; ValidID(o.Text(key)) && (key != "id" || !isWrapper) {
				row := o.Only(rowKeys + pinKeys)
				row["id"] = o[key]
				return row, nil
			}
		}
	}
	return nil, err
}

// FetchProfile asks for what is kept of the account.
func (c *Client) FetchProfile(ctx context.Context, link provider.Link) (Profile, error) {
	reply, err := c.Call(ctx, link, Request{Route: GetProfile})
	if err != nil {
		return Profile{}, err
	}
	fields, err := ProfileIn(reply)
	if err != nil {
		return Profile{}, err
	}
	if reply, err = c.Call(ctx, link, Request{Route: GetPinned}); err != nil {
		return Profile{}, err
	}
	pinned, err := PinnedIn(reply)
	return Profile{Fields: fields.Only(profileKeys), Pinned: pinned.Text("id")}, err
}

// ReadProfile syncs the profile and the zones.
func (c *Client) ReadProfile(ctx context.Context, link provider.Link, sink provider.Sink) error {
	profile, err := c.FetchProfile(ctx, link)
	if err != nil {
		return err
	}
	document, err := json.Marshal(profile)
	if err != nil {
		return err
	}
	if err := sink.Put(ctx, provider.Item{Kind: KindProfile, ID: ProfileID, Document: document}); err != nil {
		return err
	}
	saved, err := sink.Documents(ctx, KindZones, provider.Window{From: fitness.FirstDate, To: fitness.LastDate})
	if err != nil {
		return err
	}
	for _, sport := range []string{Bike, Running} {
		if err := c.readZones(ctx, link, sink, sport, saved); err != nil {
			return err
		}
	}
	return nil
}

// LatestZones picks a sport's newest zones from documents in order of day, and
// the day on which they were first seen.
func LatestZones(documents []fitness.Document, sport string) (Zones, fitness.Date) {
	for _, document := range slices.Backward(documents) {
		if zones := (Zones{}); json.Unmarshal(document.Content, &zones) == nil && zones.Sport == sport {
			return zones, document.Day
		}
	}
	return Zones{Sport: sport, Levels: map[string]Level{}}, fitness.FirstDate
}

// readZones puts the zones under today's date if they have changed, since Tyme
// Wear tells neither since when they hold nor what they were.
func (c *Client) readZones(ctx context.Context, link provider.Link, sink provider.Sink, sport string, saved []fitness.Document) error {
	reply, err := c.Call(ctx, link, Request{Route: getZones, Query: url.Values{"sport_type": {sport}}})
	if err != nil {
		return err
	}
	zones := Zones{Sport: sport, Levels: map[string]Level{}}
	if !Absent(reply) {
		body, err := objectIn(reply)
		if err != nil {
			return err
		}
		for _, name := range []string{"endurance", "vt1", "vt2", "topz4", "vo2max"} {
			metrics := body.Child("thresholds", name, "metrics")
			if level := (Level{metrics.Child("ve").Positive("value"), metrics.Child("hr").Positive("value")}); level != (Level{}) {
				zones.Levels[name] = level
			}
		}
	}
	latest, since := LatestZones(saved, sport)
	before, _ := json.Marshal(latest)
	document, err := json.Marshal(zones)
	if err != nil || bytes.Equal(document, before) {
		return err
	}
	day := max(since, fitness.DateOf(link.Now().In(link.Zone())))
	found := thresholds{sport: sportOf(sport), day: day}
	found.addLevels(zones.Levels["vt1"], zones.Levels["vt2"])
	for i, name := range []string{"endurance", "vt1", "vt2", "topz4"} {
		found.add(fitness.VentilationZoneFloors()[i], zones.Levels[name].VE)
	}
	return sink.Put(ctx, provider.Item{Kind: KindZones, ID: sport + "-" + day.String(), Day: day, Document: document, Thresholds: found.list})
}

// thresholds collects those of one sport and day.
type thresholds struct {
	sport fitness.Sport
	day   fitness.Date
	list  []fitness.Threshold
}

func (t *thresholds) add(kind fitness.ThresholdKind, value *float64) {
	if value != nil {
		t.list = append(t.list, fitness.Threshold{Kind: kind, Sport: t.sport, Day: t.day, Value: *value})
	}
}

func (t *thresholds) addLevels(vt1, vt2 Level) {
	t.add(fitness.VT1Ventilation, vt1.VE)
	t.add(fitness.VT1HR, vt1.HR)
	t.add(fitness.VT2Ventilation, vt2.VE)
	t.add(fitness.VT2HR, vt2.HR)
}

// sportOf reads a sport's code or name. It is empty for an unknown one.
func sportOf(code string) fitness.Sport {
	return map[string]fitness.Sport{"1": fitness.Running, Running: fitness.Running, "2": fitness.Cycling, Bike: fitness.Cycling}[code]
}
