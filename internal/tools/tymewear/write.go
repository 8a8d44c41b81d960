package tymewear

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"strconv"

	"github.com/musette/musette/internal/fitness"
	"github.com/musette/musette/internal/privacy"
	"github.com/musette/musette/internal/provider"
	tw "github.com/musette/musette/internal/provider/tymewear"
	"github.com/musette/musette/internal/tools"
)

type profileInput struct {
	Weight *float64 `json:"weight,omitempty" min:"1" jsonschema:"In the profile's weight_units: kg for SI."`
	Height *float64 `json:"height,omitempty" min:"1" jsonschema:"In the profile's height_units: cm for SI."`
	Units  string   `json:"units,omitempty" enum:"SI,imperial" jsonschema:"The units that the app shows."`
}

type thresholdInput struct {
	activityArg
	Type string `json:"threshold_type" enum:"vt1,vt2,bp,vo2max" jsonschema:"bp is the balance point."`
}

type zoneInput struct {
	activityArg
	Type string `json:"zone_type" enum:"fatmax,vt1,vt2,vo2max" jsonschema:"The zone's threshold."`
}

type responseInput struct {
	DetectionID int64 `json:"detection_id" min:"0" jsonschema:"An id from tw_get_max_value_detections."`
	Accept      bool  `json:"accept" jsonschema:"True makes it the new maximum; false dismisses it."`
}

// catchUp puts what a change has changed into the store.
type catchUp func(ctx context.Context, link provider.Link, sink provider.Sink) error

func (t toolset) writeTools() []tools.Tool {
	// Each of these replaces or removes something, and changes nothing more when repeated.
	write := func(name, title, description string) tools.Spec {
		s := spec(name, title, description)
		s.Write, s.Destructive, s.Idempotent = true, true, true
		return s
	}
	pin := spec("tw_pin_activity", "Pin or unpin an activity", "Pins an activity in Tyme Wear, or unpins it if it is the pinned one.")
	pin.Write = true
	return []tools.Tool{
		tools.Declare(write("tw_update_profile", "Update the profile", "Changes the weight, height or units in the Tyme Wear profile. What is left out stays."), t.updateProfile),
		tools.Declare(pin, t.pin),
		tools.Declare(write("tw_delete_activity", "Delete an activity",
			"Deletes an activity at Tyme Wear for good, and its recording here. Other devices' recordings of it stay. Ask the athlete first."), t.delete),
		tools.Declare(write("tw_tag_threshold", "Tag a threshold", "Tells Tyme Wear to take a threshold from this activity."),
			func(ctx context.Context, call tools.Call, in thresholdInput) (object, error) {
				return t.tag(ctx, call, in.activityArg, tw.TagThreshold(in.Type, in.ActivityID))
			}),
		tools.Declare(write("tw_tag_new_zone", "Tag a zone", "Tells Tyme Wear to take a threshold of its five zones from this activity."),
			func(ctx context.Context, call tools.Call, in zoneInput) (object, error) {
				return t.tag(ctx, call, in.activityArg, tw.TagZone(in.Type, in.ActivityID))
			}),
		tools.Declare(write("tw_respond_max_value", "Answer a new maximum", "Accepts or dismisses a new maximum that Tyme Wear has detected."),
			func(ctx context.Context, call tools.Call, in responseInput) (object, error) {
				request := tw.Request{Route: tw.PostResponse, Arg: strconv.FormatInt(in.DetectionID, 10), Body: map[string]bool{"accept": in.Accept}}
				return t.change(ctx, call, request, rulesWithIDs(call), t.Client.ReadProfile)
			}),
	}
}

// change sends a request, and then brings the store up to date. Once Tyme Wear
// has taken the change it does not fail, or the agent would repeat it.
func (t toolset) change(ctx context.Context, call tools.Call, request tw.Request, r privacy.Rules, steps ...catchUp) (object, error) {
	result := object{}
	err := t.Syncer.Apply(ctx, call.User.ID, fitness.ProviderTymeWear, func(link provider.Link, sink provider.Sink) error {
		reply, err := t.Client.Call(ctx, link, request)
		if provider.CauseOf(err) == provider.Outage || err == nil && tw.IsPage(reply) && !tw.Refused(reply) {
			return provider.Failf(provider.Outage, "Tyme Wear gave no clear answer, so the change may or may not have been made. Check before trying again.")
		}
		if err = cmp.Or(err, refusal(reply.Status)); err != nil {
			return err
		}
		if json.Valid(reply.Body) {
			result = shownObject(r, reply.Body)
		}
		ctx, cancel := context.WithTimeout(ctx, liveWait)
		defer cancel()
		for _, step := range steps {
			if step(ctx, link, sink) != nil {
				result["note"] = "The change was made, so do not repeat it. It could not be read back, and other tools may not show it yet."
				break
			}
		}
		return nil
	})
	return result, err
}

func (t toolset) updateProfile(ctx context.Context, call tools.Call, in profileInput) (object, error) {
	switch {
	case in == profileInput{}:
		return nil, fitness.Errorf(fitness.Invalid, "Give at least one of weight, height and units.")
	case in.Weight != nil && *in.Weight > 1000, in.Height != nil && *in.Height > 300:
		return nil, fitness.Errorf(fitness.Invalid, "weight can be up to 1000 and height up to 300. Check the units in tw_get_profile.")
	}
	return t.change(ctx, call, tw.Request{Route: tw.PatchProfile, Body: in}, privacy.Rules{Location: call.Grant.Access.Location, Person: true}, t.Client.ReadProfile)
}

func (t toolset) pin(ctx context.Context, call tools.Call, in activityArg) (object, error) {
	if err := in.check(); err != nil {
		return nil, err
	}
	result, err := t.change(ctx, call, tw.Request{Route: tw.PostPin, Arg: in.ActivityID}, rulesWithIDs(call), t.Client.ReadProfile, t.Client.ReadRows)
	if err != nil || result["note"] != nil {
		return result, err
	}
	// The reply need not say which way it went.
	var profile tw.Profile
	if found, _ := t.document(ctx, call, tw.KindProfile, tw.ProfileID, &profile); found {
		result["activity_id"], result["pinned"] = in.ActivityID, profile.Pinned == in.ActivityID
	}
	return result, nil
}

func (t toolset) delete(ctx context.Context, call tools.Call, in activityArg) (object, error) {
	if err := in.check(); err != nil {
		return nil, err
	}
	remove := func(ctx context.Context, _ provider.Link, sink provider.Sink) error {
		return errors.Join(sink.Remove(ctx, tw.KindActivity, in.ActivityID), sink.Remove(ctx, tw.KindRow, in.ActivityID))
	}
	reply, err := t.change(ctx, call, tw.Request{Route: tw.DeleteActivity, Arg: in.ActivityID}, rules(call), remove, t.Client.ReadProfile)
	result := object{"status": "deleted", "activity_id": in.ActivityID}
	if note, has := reply["note"]; has {
		result["note"] = note
	}
	return result, err
}

func (t toolset) tag(ctx context.Context, call tools.Call, in activityArg, request tw.Request) (object, error) {
	if err := in.check(); err != nil {
		return nil, err
	}
	again := func(ctx context.Context, link provider.Link, sink provider.Sink) error {
		return t.Client.ReadAgain(ctx, link, sink, in.ActivityID)
	}
	return t.change(ctx, call, request, rules(call), t.Client.ReadProfile, again)
}
