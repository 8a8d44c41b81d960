package tymewear

import (
	"bytes"
	"context"
	"encoding/json"
	"net/http"
	"net/url"
	"regexp"
	"strings"

	"github.com/musette/musette/internal/fitness"
	"github.com/musette/musette/internal/provider"
)

// Route is a method and a path. {id} and {uuid} stand for the account's, and
// {} for a Request's Arg.
type Route string

// The routes.
const (
	postSignIn  Route = "POST /api/session/signin/"
	postRefresh Route = "POST /api/session/refresh/"

	GetProfile      Route = "GET /v2/api/profile/"
	PatchProfile    Route = "PATCH /v2/api/profile/{id}/"
	getZones        Route = "GET /v2/api/users/{id}/thresholds/active/"
	GetDistribution Route = "GET /v2/api/users/{id}/new-zone-distribution/"
	GetRestingMax   Route = "GET /v2/api/resting-max-values/"
	GetDetections   Route = "GET /v2/api/max-value-detections/"
	PostResponse    Route = "POST /v2/api/max-value-detections/{}/respond/"
	postTag         Route = "POST /api/tag-{}/"

	GetActivities    Route = "GET /v2/api/activities-cursor/"
	GetActivity      Route = "GET /v2/api/activities/{}/"
	DeleteActivity   Route = "DELETE /v2/api/activities/{}/"
	GetStatus        Route = "GET /v2/api/activities/{}/status/"
	GetZoneDetection Route = "GET /v2/api/activities/{}/workout-zone-detection/"
	GetProcessed     Route = "GET /v2/api/activities/{}/processed-data/"
	GetNewProcessed  Route = "GET /v2/api/activities/{}/new-processed-data/"
	GetLogs          Route = "GET /v2/api/activities/{}/logs/"
	GetStrapFiles    Route = "GET /v2/api/activities/{}/strap-files/"
	PostPin          Route = "POST /api/activities/{}/pin/"
	GetPinned        Route = "GET /api/users/{id}/pinned-activity/"

	ExportCSV     Route = "POST /v2/api/activities/export-csv/"
	ExportFullCSV Route = "POST /v2/api/activities/export-csv-full/"
	exportFIT     Route = "POST /v2/api/activities/export-fit/"
	getFIT        Route = "GET /api/activities/{}/fit/"

	GetPlan           Route = "GET /v2/api/users/{uuid}/training-plan/"
	GetPlanHistory    Route = "GET /v2/api/users/{uuid}/training-plans/history/"
	GetPlanConfig     Route = "GET /v2/api/users/{uuid}/training-plan-config/"
	GetPlanPreview    Route = "GET /v2/api/users/{uuid}/training-plan-preview/"
	GetRecommendation Route = "GET /api/users/{id}/workout-recommendation/"

	GetIntegrations      Route = "GET /v2/api/integrations/"
	GetIntegration       Route = "GET /v2/api/integrations/{}/"
	GetIntegrationHealth Route = "GET /v2/api/integrations/{}/health/"
	GetSubscription      Route = "GET /v2/api/subscription/status/"
	GetSubscriptionPlans Route = "GET /v2/api/subscription/plans/"
)

// Request is one call.
type Request struct {
	Route Route
	// Arg must be a ValidID.
	Arg   string
	Query url.Values
	// Body is sent as JSON, unless it is nil.
	Body any
}

// About is a request that names an activity in its body.
func About(route Route, activity string) Request {
	return Request{Route: route, Body: map[string]string{"activity_id": activity}}
}

// TagThreshold marks an activity as that of "vt1", "vt2", "bp" or "vo2max".
func TagThreshold(threshold, activity string) Request {
	request := About(postTag, activity)
	// This one route spells it with a zero.
	request.Arg = strings.Replace(threshold, "vo2max", "v02max", 1)
	return request
}

// TagZone marks an activity as that of "fatmax", "vt1", "vt2" or "vo2max".
func TagZone(zone, activity string) Request {
	request := About(postTag, activity)
	request.Arg = "new-zone-" + zone
	return request
}

var idForm = regexp.MustCompile(`^[A-Za-z0-9][\w.-]{0,99}$`)

// ValidID reports whether an id is one plain segment of a path.
func ValidID(id string) bool { return idForm.MatchString(id) }

// Call makes a request as the link's user, and signs in again if need be. The
// reply has a status of 2xx or one for which Refused holds.
func (c *Client) Call(ctx context.Context, link provider.Link, request Request) (reply provider.Reply, err error) {
	if strings.Contains(string(request.Route), "{}") && !ValidID(request.Arg) {
		return reply, fitness.Errorf(fitness.Invalid, "That is not one of Tyme Wear's ids.")
	}
	renew := func(ctx context.Context, current provider.Credentials) (provider.Credentials, error) {
		return c.renew(ctx, link, current)
	}
	err = provider.Authorized(ctx, link, renew, func(credentials provider.Credentials) (err error) {
		if reply, err = c.send(ctx, link, sessionOf(credentials), request); err == nil && reply.Status == http.StatusUnauthorized {
			return provider.ErrStale
		}
		return err
	})
	switch byNumber := strings.Replace(string(request.Route), "{uuid}", "{id}", 1); {
	case err != nil:
		return provider.Reply{}, err
	case reply.Status == http.StatusNotFound && byNumber != string(request.Route):
		// It is not known which of an account's two ids the plans are under.
		request.Route = Route(byNumber)
		return c.Call(ctx, link, request)
	case Refused(reply):
		return reply, nil
	}
	return reply, reply.Err(vendor)
}

// Refused reports whether Tyme Wear turned down this one request: it is wrong,
// or asks for what the account does not have.
func Refused(reply provider.Reply) bool {
	return Absent(reply) || reply.Status == http.StatusBadRequest
}

// Absent reports whether the account lacks what was asked for.
func Absent(reply provider.Reply) bool {
	return reply.Status == http.StatusForbidden || reply.Status == http.StatusNotFound
}

// IsPage reports whether a reply is a web page, whatever its status.
func IsPage(reply provider.Reply) bool {
	return bytes.HasPrefix(bytes.TrimSpace(reply.Body), []byte("<"))
}

// Content returns the JSON of a reply of 2xx. Anything else is an Outage.
func Content(reply provider.Reply) (content json.RawMessage, err error) {
	err = reply.JSON(vendor, &content)
	return content, err
}

func objectIn(reply provider.Reply) (o Object, err error) {
	if err = reply.JSON(vendor, &o); err == nil && o == nil {
		err = unreadable()
	}
	return o, err
}

func (c *Client) send(ctx context.Context, server provider.Server, s session, request Request) (provider.Reply, error) {
	method, path, _ := strings.Cut(string(request.Route), " ")
	out := provider.Request{
		Method: method,
		URL:    c.config.APIURL + strings.NewReplacer("{}", request.Arg, "{id}", s.ID, "{uuid}", s.UUID).Replace(path),
		Header: http.Header{"X-Source": {"v2"}, "Content-Type": {"application/json"}},
	}
	if len(request.Query) > 0 {
		out.URL += "?" + request.Query.Encode()
	}
	if s.Token != "" {
		out.Header.Set("Authorization", "Token "+s.Token)
	}
	if request.Body != nil {
		var err error
		if out.Body, err = json.Marshal(request.Body); err != nil {
			return provider.Reply{}, err
		}
	}
	return server.Do(ctx, out)
}
