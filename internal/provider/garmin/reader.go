package garmin

import (
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"net/url"
	"strings"

	"github.com/musette/musette/internal/fitness"
	"github.com/musette/musette/internal/provider"
)

// reader is one read of one account.
type reader struct {
	client *Client
	link   provider.Link
	sink   provider.Sink
	// name is the display name, if it has changed since the sign-in.
	name string
}

func (r *reader) today() fitness.Date { return fitness.DateOf(r.link.Now().In(r.link.Zone())) }

// refusal is an answer that asking again will not change. It is an Outage
// unless the caller has another way.
type refusal struct {
	error
	status int
}

func (r refusal) Unwrap() error { return r.error }

// refusedWith is the status of a refusal, or 0.
func refusedWith(err error) int {
	refused, _ := errors.AsType[refusal](err)
	return refused.status
}

// do returns the body of a reply of 2xx, and "null" for one of 204. "{name}" in
// the path stands for the display name.
func (r *reader) do(ctx context.Context, request provider.Request) ([]byte, error) {
	var reply provider.Reply
	err := provider.Authorized(ctx, r.link, r.client.renewer(r.link), func(credentials provider.Credentials) error {
		held, err := tokensOf(credentials)
		if err != nil {
			return err
		}
		if r.name != "" {
			held.DisplayName = r.name
		}
		named := request
		named.URL = strings.Replace(request.URL, "{name}", url.PathEscape(held.DisplayName), 1)
		reply, err = r.client.send(ctx, r.link, held, named)
		return err
	})
	if err != nil {
		return nil, err
	}
	if reply.Status/100 != 2 && throttled(reply) {
		reply.Status = http.StatusTooManyRequests
	}
	switch reply.Status {
	case http.StatusNoContent:
		return []byte("null"), nil
	case http.StatusBadRequest, http.StatusForbidden, http.StatusNotFound, http.StatusGone:
		if !json.Valid(reply.Body) { // a firewall's or a proxy's, which may pass
			break
		}
		if reply.Status == http.StatusForbidden && r.name == "" && strings.Contains(request.URL, "{name}") {
			return r.doRenamed(ctx, request)
		}
		return nil, refusal{reply.Err(vendor), reply.Status}
	}
	return reply.Body, reply.Err(vendor)
}

func (r *reader) doRenamed(ctx context.Context, request provider.Request) ([]byte, error) {
	var who profile
	if err := r.object(ctx, profilePath, "displayName", &who); err != nil {
		return nil, err
	}
	if r.name = who.DisplayName; r.name == "" {
		return nil, unreadable()
	}
	return r.do(ctx, request)
}

// dig follows keys into JSON. A null on the way means no data, and is returned.
// A missing key means that this is not the reply that was asked for.
func dig(content json.RawMessage, keys ...string) (json.RawMessage, error) {
	for _, key := range keys {
		var fields map[string]json.RawMessage
		if json.Unmarshal(content, &fields) != nil || fields != nil && fields[key] == nil {
			return nil, unreadable()
		}
		if fields == nil {
			break
		}
		content = fields[key]
	}
	return content, nil
}

// object decodes a reply that must have the key mark. It leaves into alone when there is no data.
func (r *reader) object(ctx context.Context, path, mark string, into any) error {
	body, err := r.do(ctx, provider.Request{URL: path})
	if err != nil {
		return err
	}
	if _, err := dig(body, mark); err != nil || json.Unmarshal(body, into) != nil {
		return unreadable()
	}
	return nil
}

// row is an element of a list. One that is not identified has the wrong shape.
type row interface{ identified() bool }

// listing is the rows of one or more replies.
type listing[T row] struct {
	rows []T
	// skipped counts the rows that could not be read.
	skipped int
}

// add reads the list that keys lead to. One without any good row is not the list that was asked for.
func (l *listing[T]) add(content json.RawMessage, keys ...string) error {
	content, err := dig(content, keys...)
	var elements []json.RawMessage
	if err != nil || json.Unmarshal(content, &elements) != nil {
		return unreadable()
	}
	before := len(l.rows)
	for _, element := range elements {
		var one T
		if json.Unmarshal(element, &one) == nil && one.identified() {
			l.rows = append(l.rows, one)
		} else {
			l.skipped++
		}
	}
	if len(elements) > 0 && len(l.rows) == before {
		return unreadable()
	}
	return nil
}

// get adds the list in the reply to a request.
func (l *listing[T]) get(ctx context.Context, r *reader, path string, keys ...string) error {
	body, err := r.do(ctx, provider.Request{URL: path})
	if err != nil {
		return err
	}
	return l.add(body, keys...)
}

// getRange adds the lists of a window, with "{from}" and "{to}" in the path for up to days at a time.
func (l *listing[T]) getRange(ctx context.Context, r *reader, window provider.Window, days int, path string, keys ...string) error {
	return inSpans(window, days, func(span provider.Window) error { return l.get(ctx, r, spanned(path, span), keys...) })
}

// report notes the rows that were skipped, and says whether there were any.
func (l *listing[T]) report(r *reader, what string) bool {
	if l.skipped > 0 {
		r.sink.Skip("%d of Garmin's records of %s could not be read", l.skipped, what)
	}
	return l.skipped > 0
}

func spanned(text string, span provider.Window) string {
	return strings.NewReplacer("{from}", span.From.String(), "{to}", span.To.String()).Replace(text)
}

// inSpans reads a window up to days at a time. Few of Garmin's limits are
// known, so it halves the span for as long as Garmin answers 400.
func inSpans(window provider.Window, days int, read func(provider.Window) error) error {
	for from := window.From; from <= window.To; {
		span := provider.Window{From: from, To: min(window.To, from+fitness.Date(days-1))}
		switch err := read(span); {
		case refusedWith(err) == http.StatusBadRequest && span.Days() > 1:
			days = (span.Days() + 1) / 2
		case err != nil:
			return err
		default:
			from = span.To + 1
		}
	}
	return nil
}

// keepDays stops a window's items from being taken for deleted.
func (r *reader) keepDays(window provider.Window, kinds ...string) {
	for day := window.From; day <= window.To; day++ {
		for _, kind := range kinds {
			r.sink.Keep(kind, day.String())
		}
	}
}

// orDayByDay stands in for a range that Garmin has refused, with a request for
// each recent day. It returns any other err as it is.
func (r *reader) orDayByDay(err error, window provider.Window, kinds []string, read func(fitness.Date) error) error {
	if refusedWith(err) == 0 {
		return err
	}
	first := max(window.From, r.today()-detailDays)
	if first > window.From {
		r.goWithout(provider.Window{From: window.From, To: min(window.To, first-1)}, kinds...)
	}
	for day := first; day <= window.To; day++ {
		if err := read(day); refusedWith(err) != 0 {
			r.goWithout(provider.Window{From: day, To: window.To}, kinds...)
			break
		} else if err != nil {
			return err
		}
	}
	return nil
}

// goWithout leaves as they are the items of a window that Garmin refuses.
func (r *reader) goWithout(window provider.Window, kinds ...string) {
	r.keepDays(window, kinds...)
	r.sink.Skip("Garmin refused to send %s from %s to %s", strings.ReplaceAll(kinds[0], "_", " "), window.From, window.To)
}
