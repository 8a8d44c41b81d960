package safehttp

import (
	"net/http"
	"strconv"
	"strings"
	"time"
)

// FreshFor is how long the reply's headers let it be reused (RFC 9111), or
// fallback when they do not say.
func (r Reply) FreshFor(now time.Time, fallback time.Duration) time.Duration {
	life := fallback
	if text := r.Header.Get("Expires"); text != "" {
		if sent, err := http.ParseTime(r.Header.Get("Date")); err == nil {
			now = sent
		}
		life = 0
		if expires, err := http.ParseTime(text); err == nil {
			life = max(0, expires.Sub(now))
		}
	}
	for directive := range strings.SplitSeq(strings.ToLower(strings.Join(r.Header.Values("Cache-Control"), ",")), ",") {
		switch name, value, _ := strings.Cut(strings.TrimSpace(directive), "="); name {
		case "no-store", "no-cache":
			return 0
		case "max-age":
			life = seconds(value)
		}
	}
	return max(0, life-seconds(r.Header.Get("Age")))
}

// seconds is 0 for text that is no number, and at most 68 years.
func seconds(text string) time.Duration {
	n, _ := strconv.ParseUint(strings.Trim(text, `"`), 10, 31)
	return time.Duration(n) * time.Second
}
