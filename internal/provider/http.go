package provider

import (
	"encoding/json"
	"net/http"
	"strconv"
	"time"
)

// Request is one call to a vendor. No redirect is followed and no cookie kept.
type Request struct {
	Method, URL string
	Header      http.Header
	Body        []byte
	// MaxBytes bounds the reply after decompression; 0 means 32 MiB. A larger
	// one is a fitness.TooLarge error.
	MaxBytes int64
	// Unpaced is for a request that does not count against the vendor's limit,
	// or whose code would run out while it waits.
	Unpaced bool
}

// Reply is a vendor's whole answer.
type Reply struct {
	Status int
	Header http.Header
	Body   []byte
	// At is when it arrived.
	At time.Time
}

// RetryAfter reads that header, in either of its forms; 0 if there is none.
func (r Reply) RetryAfter() time.Duration {
	text := r.Header.Get("Retry-After")
	if seconds, err := strconv.ParseUint(text, 10, 32); err == nil {
		return time.Duration(seconds) * time.Second
	}
	if at, err := http.ParseTime(text); err == nil {
		return max(0, at.Sub(r.At))
	}
	return 0
}

// Err is nil for a status of 2xx, a limit on everyone for 429, and an Outage for
// any other. A client deals first with those that mean more at its vendor.
func (r Reply) Err(vendor string) error {
	switch {
	case r.Status/100 == 2:
		return nil
	case r.Status == http.StatusTooManyRequests:
		return &Failure{Cause: Limited, Message: vendor + " asked Musette to slow down.", RetryAfter: r.RetryAfter(), Everyone: true}
	}
	return &Failure{Cause: Outage, Message: vendor + " answered with status " + strconv.Itoa(r.Status) + ".", RetryAfter: r.RetryAfter()}
}

// JSON decodes a reply of 2xx. Anything else is the failure that Err gives, and
// a body that does not fit is an Outage.
func (r Reply) JSON(vendor string, into any) error {
	if err := r.Err(vendor); err != nil {
		return err
	}
	if json.Unmarshal(r.Body, into) != nil {
		return Failf(Outage, "%s sent a reply that Musette cannot read.", vendor)
	}
	return nil
}
