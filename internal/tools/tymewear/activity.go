package tymewear

import (
	"cmp"
	"context"
	"maps"
	"net/http"
	"slices"
	"time"

	"github.com/musette/musette/internal/fitness"
	"github.com/musette/musette/internal/history"
	"github.com/musette/musette/internal/provider"
	tw "github.com/musette/musette/internal/provider/tymewear"
	"github.com/musette/musette/internal/tools"
)

// subject is an activity with its recordings, if they were asked for.
type subject struct {
	tw.Activity
	history.Recorded
	id      string
	profile tw.Profile
	// synced is false for an activity that has been fetched for this call.
	synced bool
	// foreign marks another athlete's, to which the account's profile does not apply.
	foreign bool
}

// activity loads one from the store. One that a sync has not reached, or a
// coach's view of another athlete's, is fetched.
func (t toolset) activity(ctx context.Context, call tools.Call, in activityArg) (s subject, err error) {
	if err = in.check(); err != nil {
		return s, err
	}
	s.id = in.ActivityID
	if s.synced, err = t.document(ctx, call, tw.KindActivity, s.id, &s.Activity); s.synced || err != nil {
		return s, err
	}
	err = t.use(ctx, call, func(link provider.Link) error {
		fetched, err := t.Client.Fetch(ctx, link, s.id, true)
		s.Activity, s.foreign = fetched.Activity, fetched.Foreign
		for _, recording := range fetched.Recordings {
			s.Own = append(s.Own, viewer(call).Seen(recording))
		}
		return err
	})
	return s, err
}

// recorded is activity with its recordings and the profile, if that is synced.
func (t toolset) recorded(ctx context.Context, call tools.Call, in activityArg) (subject, error) {
	s, err := t.activity(ctx, call, in)
	if err == nil && s.synced {
		s.Recorded, err = t.History.Recorded(ctx, viewer(call), s.Keys, s.Span)
	}
	if s.foreign {
		s.profile.Fields = tw.Object{}
	} else if err == nil {
		_, err = t.document(ctx, call, tw.KindProfile, tw.ProfileID, &s.profile)
	}
	return s, err
}

// mergedIDs are the ids under which the core tools have the activity.
func (s subject) mergedIDs() []string {
	ids := []string{}
	for _, workout := range s.Workouts {
		ids = append(ids, workout.ID)
	}
	return ids
}

type timestamps struct {
	UTC           string `json:"utc"`
	Local         string `json:"local"`
	Source        string `json:"source"`
	Zone          string `json:"tz_name,omitempty"`
	OffsetMinutes *int   `json:"offset_minutes"`
	Consistency   struct {
		State  string `json:"state"`
		DeltaS int64  `json:"delta_seconds,omitempty"`
	} `json:"consistency"`
}

func timestampsOf(call tools.Call, row tw.Row) timestamps {
	timing := row.Timing(call.User.Zone())
	result := timestamps{
		UTC: timing.Start.UTC().Format(time.RFC3339), Local: timing.Start.Format(time.RFC3339), Source: timing.Source, Zone: rules(call).Text(row.Text("tz_name")),
	}
	if timing.OffsetS != nil {
		result.OffsetMinutes = new(*timing.OffsetS / 60)
	}
	switch c := &result.Consistency; {
	case timing.DeltaS == nil:
		c.State = "unverifiable"
	case *timing.DeltaS == 0:
		c.State = "consistent"
	default:
		c.State, c.DeltaS = "conflict", *timing.DeltaS
	}
	return result
}

type includeInput struct {
	activityArg
	Include []string `json:"include,omitempty" jsonschema:"Keys of _omitted_fields to fetch as well. It needs the raw permission."`
	cursorArg
}

// slimmed shows what is kept of a reply, with the members of include fetched anew.
func (t toolset) slimmed(ctx context.Context, call tools.Call, in includeInput, slim tw.Slim, route tw.Route) (object, error) {
	var wanted []string
	for _, key := range in.Include {
		if _, omitted := slim.Omitted[key]; omitted {
			wanted = append(wanted, key)
		} else if slim.Kept[key] == nil {
			return nil, fitness.FieldErrorf("include", "There is no field %q. Call without include and choose from _omitted_fields.", fitness.CleanLine(key, 40))
		}
	}
	if len(wanted) > 0 {
		// The layout of x is unknown, so no projection could find coordinates in it.
		if access := call.Grant.Access; !access.Raw || !access.Location && slices.Contains(wanted, "x") {
			return nil, fitness.Errorf(fitness.Forbidden, "include needs a key with the raw permission, and x also location. The athlete can make one at %s/keys.", call.SiteURL)
		}
		reply, err := t.ask(ctx, call, tw.Request{Route: route, Arg: in.ActivityID})
		if err = cmp.Or(err, refusal(reply.Status)); err != nil {
			return nil, err
		}
		content, err := tw.Content(reply)
		if err != nil {
			return nil, err
		}
		whole := tw.ObjectOf(content)
		for _, key := range wanted {
			slim.Kept[key] = whole[key]
			delete(slim.Omitted, key)
		}
	}
	r := rulesWithIDs(call)
	maps.DeleteFunc(slim.Omitted, func(key string, _ tw.Omitted) bool { return r.Private(key) || r.Text(key) != key })
	result := shownObject(r, slim.Kept.JSON())
	result["_omitted_fields"] = slim.Omitted
	return result, nil
}

func (t toolset) getActivity() tools.Tool {
	return tools.Declare(spec("tw_get_activity", "Tyme Wear activity",
		"An activity as Tyme Wear describes it, without its long arrays. For thresholds, tw_get_activity_insights is clearer."),
		func(ctx context.Context, call tools.Call, in includeInput) (object, error) {
			s, err := t.activity(ctx, call, in.activityArg)
			if err != nil {
				return nil, err
			}
			var row tw.Row
			if _, err := t.document(ctx, call, tw.KindRow, s.id, &row.Object); err != nil {
				return nil, err
			}
			maps.Copy(s.Detail.Kept, row.Pin()) // a pin does not fetch the detail again
			result, err := t.slimmed(ctx, call, in, s.Detail, tw.GetActivity)
			if err != nil {
				return nil, err
			}
			// Tyme Wear's own is local time that claims to be UTC.
			times := timestampsOf(call, s.Row())
			result["time_stamp"], result["timestamps"] = times.Local, times
			return in.page(result)
		})
}

func (s subject) detectionState() availability {
	switch s.DetectionStatus {
	case 0:
		return present(fromDetection)
	case http.StatusServiceUnavailable:
		return availability{State: unavailable, Reason: "upstream_unavailable", Source: fromDetection}
	}
	return gateOf("feature_not_available").closed(fromDetection, s.DetectionStatus)
}

func (t toolset) getDetection() tools.Tool {
	return tools.Declare(spec("tw_get_activity_workout_zone_detection", "Zone detection",
		"The thresholds and time in zones that Tyme Wear detected in a test or a workout, as it reports them."),
		func(ctx context.Context, call tools.Call, in includeInput) (object, error) {
			s, err := t.activity(ctx, call, in.activityArg)
			if err != nil {
				return nil, err
			}
			result := object{}
			if s.DetectionStatus == 0 {
				if result, err = t.slimmed(ctx, call, in, s.Detection, tw.GetZoneDetection); err != nil {
					return nil, err
				}
			}
			return in.page(s.detectionState().heading(result))
		})
}

type pagedActivityInput struct {
	activityArg
	cursorArg
}

func (t toolset) getStatus() tools.Tool {
	return tools.Declare(spec("tw_get_activity_status", "Processing status", "Whether Tyme Wear has finished processing an activity."),
		func(ctx context.Context, call tools.Call, in pagedActivityInput) (object, error) {
			if err := in.check(); err != nil {
				return nil, err
			}
			return t.relay(ctx, call, relay{Request: tw.Request{Route: tw.GetStatus, Arg: in.ActivityID}, ids: true}, in.cursorArg)
		})
}

type pinnedResult struct {
	// Both are null if nothing is pinned.
	ActivityID *string `json:"activity_id"`
	Activity   object  `json:"activity"`
}

func (t toolset) getPinned() tools.Tool {
	return tools.Declare(spec("tw_get_pinned_activity", "Pinned activity", "The activity that the athlete has pinned in Tyme Wear, if any."),
		func(ctx context.Context, call tools.Call, _ noInput) (pinnedResult, error) {
			reply, err := t.ask(ctx, call, tw.Request{Route: tw.GetPinned})
			if err != nil {
				return pinnedResult{}, err
			}
			row, err := tw.PinnedIn(reply)
			if row == nil {
				return pinnedResult{}, err
			}
			return pinnedResult{new(row.Text("id")), shownRow(call, tw.Row{Object: row})}, nil
		})
}
