package withingssim

import (
	"context"
	"errors"
	"fmt"
	"math"
	"net/http"
	"net/netip"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"
)

// Subscription asks for one kind of notification about one user.
type Subscription struct {
	UserID int64
	// Appli is the kind: 1 weight, 4 pressure, 16 activity, 44 sleep, 54 ECG and more.
	Appli        int
	URL, Comment string
}

// Subscriptions lists those of a user.
func (s *Simulator) Subscriptions(userID int64) []Subscription {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.subscriptionsOf(userID)
}

func (s *Simulator) subscriptionsOf(userID int64) []Subscription {
	return slices.DeleteFunc(slices.Clone(s.subscriptions), func(sub Subscription) bool { return sub.UserID != userID })
}

// CancelSubscriptions does what Withings does after weeks of failed deliveries.
func (s *Simulator) CancelSubscriptions(userID int64) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.subscriptions = slices.DeleteFunc(s.subscriptions, func(sub Subscription) bool { return sub.UserID == userID })
}

// Notify tells the subscribers to one kind that a user has new data, and returns
// how many of them answered with 2xx.
func (s *Simulator) Notify(ctx context.Context, userID int64, appli int, start, end time.Time) (delivered int, err error) {
	form := url.Values{"userid": {fmt.Sprint(userID)}, "appli": {strconv.Itoa(appli)}, "startdate": {fmt.Sprint(start.Unix())}, "enddate": {fmt.Sprint(end.Unix())}}
	for _, sub := range s.Subscriptions(userID) {
		if sub.Appli != appli {
			continue
		}
		failure := s.deliver(ctx, http.MethodPost, sub.URL, form.Encode())
		if err = errors.Join(err, failure); failure == nil {
			delivered++
		}
	}
	return delivered, err
}

func (s *Simulator) deliver(ctx context.Context, method, address, form string) error {
	if s.config.Deliver == nil {
		return errors.New("the simulator has nothing to deliver with")
	}
	request, err := http.NewRequestWithContext(ctx, method, address, strings.NewReader(form))
	if err != nil {
		return err
	}
	request.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	response, err := s.config.Deliver(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if response.StatusCode/100 != 2 {
		return fmt.Errorf("the callback answered %d", response.StatusCode)
	}
	return nil
}

func isPublic(address string) bool {
	parsed, err := url.Parse(address)
	if err != nil || len(address) > 255 {
		return false
	}
	_, notIP := netip.ParseAddr(parsed.Hostname())
	return parsed.Scheme == "https" && notIP != nil && strings.Contains(parsed.Hostname(), ".") && slices.Contains([]string{"", "80", "443"}, parsed.Port())
}

func (s *Simulator) subscribe(ctx context.Context, c call) answer {
	appli, _ := c.number("appli")
	sub := Subscription{c.account.UserID, int(appli), c.form.Get("callbackurl"), c.form.Get("comment")}
	if !slices.Contains([]int{1, 2, 4, 16, 44, 46, 50, 51, 52, 54, 55, 58, 61, 62}, sub.Appli) {
		return invalid("invalid appli")
	}
	// The callback's server may call the simulator while it answers.
	s.mu.Unlock()
	reached := isPublic(sub.URL) && s.deliver(ctx, http.MethodHead, sub.URL, "") == nil
	s.mu.Lock()
	if !reached {
		return refuse(293, "The callback URL is either absent or incorrect")
	}
	s.subscriptions = append(slices.DeleteFunc(s.subscriptions, sub.same), sub)
	return ok(object{})
}

func (sub Subscription) same(other Subscription) bool {
	return sub.UserID == other.UserID && sub.Appli == other.Appli && sub.URL == other.URL
}

func (s *Simulator) listSubscriptions(c call) answer {
	profiles := []object{}
	for _, sub := range s.subscriptionsOf(c.account.UserID) {
		if appli, given := c.number("appli"); !given || int(appli) == sub.Appli {
			profiles = append(profiles, object{"appli": sub.Appli, "callbackurl": sub.URL, "comment": sub.Comment, "expires": math.MaxInt32})
		}
	}
	return ok(object{"profiles": profiles})
}

func (s *Simulator) unsubscribe(c call) answer {
	appli, _ := c.number("appli")
	sub := Subscription{UserID: c.account.UserID, Appli: int(appli), URL: c.form.Get("callbackurl")}
	if !slices.ContainsFunc(s.subscriptions, sub.same) {
		return refuse(294, "No such subscription could be deleted")
	}
	s.subscriptions = slices.DeleteFunc(s.subscriptions, sub.same)
	return ok(object{})
}
