package tymewear

import (
	"net/http"

	"github.com/musette/musette/internal/fitness"
)

// state says how much there is of something.
type state string

const (
	available        state = "available"
	partial          state = "partial"
	notComputed      state = "not_computed"
	syncPending      state = "sync_pending"
	unavailable      state = "unavailable"
	permissionDenied state = "permission_denied"
)

// Where data comes from.
const (
	fromDetail       = "activity_detail"
	fromProfile      = "athlete_profile"
	fromDetection    = "workout_zone_detection"
	fromProcessed    = "processed_data"
	fromNewProcessed = "new_processed_data"
	fromFile         = "fit_export"
	// fromMerged is the activity in Musette's history, with every device's recording.
	fromMerged = "merged_activity"
)

type availability struct {
	State      state  `json:"state"`
	Reason     string `json:"reason"`
	Source     string `json:"source"`
	HTTPStatus int    `json:"http_status,omitempty"`
}

func present(source string) availability {
	return availability{State: available, Reason: "data_available", Source: source}
}

// envelope heads a result whose data an account may lack.
type envelope struct {
	Available    bool         `json:"available"`
	Availability availability `json:"availability"`
	Reason       string       `json:"reason,omitempty"`
	StatusCode   int          `json:"status_code,omitempty"`
}

func (a availability) envelope() envelope {
	e := envelope{Available: a.State == available || a.State == partial, Availability: a}
	if !e.Available {
		e.Reason, e.StatusCode = a.Reason, a.HTTPStatus
	}
	return e
}

// heading adds the envelope to an object that is passed through.
func (a availability) heading(o object) object {
	e := a.envelope()
	if o["available"], o["availability"] = e.Available, a; !e.Available {
		o["reason"] = e.Reason
	}
	if e.StatusCode != 0 {
		o["status_code"] = e.StatusCode
	}
	return o
}

// gate gives the reasons for a status of 403 and of 404, where those mean that
// the account lacks a feature.
type gate struct{ forbidden, missing string }

func gateOf(reason string) gate { return gate{reason, reason} }

func (g gate) closed(source string, status int) availability {
	if status == http.StatusForbidden {
		return availability{permissionDenied, g.forbidden, source, status}
	}
	return availability{unavailable, g.missing, source, status}
}

// refusal is the error for a status that no gate explains; nil for one of 2xx.
func refusal(status int) error {
	switch status {
	case http.StatusBadRequest:
		return fitness.Errorf(fitness.Invalid, "Tyme Wear refused the request as invalid. Check the arguments.")
	case http.StatusForbidden:
		return fitness.Errorf(fitness.Forbidden, "Tyme Wear does not allow this account to do that.")
	case http.StatusNotFound:
		return fitness.Errorf(fitness.NotFound, "Tyme Wear has no such thing in this account. If an id was given, list them to find the right one.")
	}
	return nil
}
