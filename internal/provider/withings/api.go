package withings

import (
	"context"
	"encoding/json"
	"errors"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/musette/musette/internal/provider"
)

const (
	// RepeatGap is how long Withings refuses a request that it has just answered,
	// and a second more.
	RepeatGap = 11 * time.Second
	// maxPages is far more than the fullest account has.
	maxPages = 2000
)

// The statuses with a meaning of their own.
const (
	statusBadCallback = 293
	statusLimited     = 601
)

func unreadable() error {
	return provider.Failf(provider.Outage, "Withings sent a reply that Musette cannot read.")
}

// refusal is a status other than 0. It is an Outage to a caller that knows no better.
type refusal struct {
	status int
	// reason is Withings' own text in lower case, to tell causes apart. It is never shown.
	reason string
}

func (r *refusal) Error() string { return r.Unwrap().Error() }

func (r *refusal) Unwrap() error {
	if r.forbidden() {
		return provider.Failf(provider.Outage, "Withings does not let this server's app read that (code %d). Its plan or your membership may not cover it.", r.status)
	}
	return provider.Failf(provider.Outage, "Withings refused a request with code %d.", r.status)
}

func (r *refusal) unauthenticated() bool {
	return slices.Contains([]int{100, 101, 102, 200, 343, 401}, r.status)
}

func (r *refusal) forbidden() bool { return slices.Contains([]int{214, 277, 2553, 2555}, r.status) }

// lasting reports whether Withings objects to the request itself, and has not just failed.
func (r *refusal) lasting() bool { return r.forbidden() || r.status > 200 && r.status <= 511 }

// refusalOf returns the refusal in err, or a zero one.
func refusalOf(err error) *refusal {
	if refused, ok := errors.AsType[*refusal](err); ok {
		return refused
	}
	return &refusal{}
}

// IsUnknown reports whether Withings refused a request's arguments, as it does an
// id that is not the account's.
func IsUnknown(err error) bool { return refusalOf(err).lasting() && !refusalOf(err).forbidden() }

// call is one action of the API.
type call struct {
	path, action string
	form         url.Values
	token        string
	unpaced      bool
}

// send decodes the body of a reply of status 0, unless into is nil.
func (c *Client) send(ctx context.Context, server provider.Server, request call, into any) error {
	form := url.Values{"action": {request.action}}
	maps.Copy(form, request.form)
	header := http.Header{"Content-Type": {"application/x-www-form-urlencoded"}}
	if request.token != "" {
		header.Set("Authorization", "Bearer "+request.token)
	}
	reply, err := server.Do(ctx, provider.Request{
		Method: http.MethodPost, URL: c.config.APIURL + request.path, Header: header, Body: []byte(form.Encode()), Unpaced: request.unpaced,
	})
	if err != nil {
		return err
	}
	var envelope struct {
		Status      *int
		Body, Error json.RawMessage
	}
	if err := reply.JSON(vendor, &envelope); err != nil {
		return err
	}
	switch reason := strings.ToLower(string(envelope.Error)); {
	case envelope.Status == nil:
		return unreadable()
	case *envelope.Status == statusLimited:
		return limited(reason, envelope.Body)
	case *envelope.Status != 0:
		return &refusal{*envelope.Status, reason}
	case into != nil && json.Unmarshal(envelope.Body, into) != nil:
		return unreadable()
	}
	return nil
}

// limited tells the app's rate, which all users share, from one user's repeated request.
func limited(reason string, body []byte) error {
	var said struct {
		WaitS int32 `json:"wait_seconds"`
	}
	_ = json.Unmarshal(body, &said) // the body is optional
	wait := min(time.Duration(said.WaitS)*time.Second, time.Hour)
	if strings.Contains(reason, "same arguments") {
		return &provider.Failure{Cause: provider.Limited, Message: "Withings answers the same request only once in ten seconds.", RetryAfter: max(wait, RepeatGap)}
	}
	return &provider.Failure{Cause: provider.Limited, Message: "Withings asked Musette to slow down.", RetryAfter: max(wait, time.Minute), Everyone: true}
}

// ask is send on behalf of a user.
func (c *Client) ask(ctx context.Context, link provider.Link, request call, into any) error {
	return provider.Authorized(ctx, link, c.renewer(link), func(credentials provider.Credentials) error {
		held, err := tokensOf(credentials)
		if err != nil {
			return err
		}
		request.token = held.Access
		if err = c.send(ctx, link, request, into); refusalOf(err).unauthenticated() {
			return provider.ErrStale
		}
		return err
	})
}

// page returns the list under a key, and the offset of the next page or 0.
func (c *Client) page(ctx context.Context, link provider.Link, request call, key string) (rows []json.RawMessage, next int, err error) {
	var body map[string]json.RawMessage
	if err := c.ask(ctx, link, request, &body); err != nil {
		return nil, 0, err
	}
	if json.Unmarshal(body[key], &rows) != nil || rows == nil {
		return nil, 0, unreadable()
	}
	if slices.Contains([]string{"", "null", "false", "0"}, string(body["more"])) {
		return rows, 0, nil
	}
	if json.Unmarshal(body["offset"], &next) != nil || next <= 0 {
		return nil, 0, unreadable()
	}
	return rows, next, nil
}

// pages returns the rows of all pages.
func (c *Client) pages(ctx context.Context, link provider.Link, request call, key string) ([]json.RawMessage, error) {
	var all []json.RawMessage
	var offsets []int
	for range maxPages {
		rows, next, err := c.page(ctx, link, request, key)
		if all = append(all, rows...); err != nil || next == 0 {
			return all, err
		}
		if slices.Contains(offsets, next) {
			break
		}
		offsets, request = append(offsets, next), request.with("offset", strconv.Itoa(next))
	}
	return nil, provider.Failf(provider.Outage, "Withings sent a list that does not end.")
}

// with returns the call with more arguments, given as names and values in turn.
func (c call) with(pairs ...string) call {
	form := url.Values{}
	maps.Copy(form, c.form)
	for pair := range slices.Chunk(pairs, 2) {
		form.Set(pair[0], pair[1])
	}
	c.form = form
	return c
}

func decimal(number int64) string { return strconv.FormatInt(number, 10) }

// between selects by Unix seconds, both included.
func (c call) between(from, to int64) call {
	return c.with("startdate", decimal(from), "enddate", decimal(to))
}
