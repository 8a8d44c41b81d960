// Package doctor finds out what is wrong with an Installation, from its
// settings and data, or with a Deployment, from outside. It repairs nothing,
// and what it reports holds no secret and no health data.
package doctor

import (
	"fmt"
	"strings"
	"time"
)

// patience is how long a database or a server gets to answer.
const patience = 15 * time.Second

// Status is the verdict of a check.
type Status string

// A Warning is something that works with a limit, or could not be checked.
const (
	OK      Status = "ok"
	Warning Status = "warning"
	Failure Status = "failure"
)

// Check is the result of looking at one thing.
type Check struct {
	Name    string
	Status  Status
	Finding string
	// Fix says what to do. Every Failure has one.
	Fix string
}

// subject is a check's name, and makes its results.
type subject string

func (s subject) ok(format string, args ...any) Check {
	return Check{Name: string(s), Status: OK, Finding: fmt.Sprintf(format, args...)}
}

func (s subject) warn(finding, fix string) Check { return Check{string(s), Warning, finding, fix} }
func (s subject) fail(finding, fix string) Check { return Check{string(s), Failure, finding, fix} }

// skip is for a check that an earlier failure stands in the way of.
func (s subject) skip(because string) Check { return s.warn("Not checked, because "+because+".", "") }

// Report is checks in the order in which to mend them.
type Report []Check

// Count is how many checks have a status.
func (r Report) Count(status Status) (n int) {
	for _, check := range r {
		if check.Status == status {
			n++
		}
	}
	return n
}

// String lays the report out for a terminal.
func (r Report) String() string {
	var text strings.Builder
	for _, check := range r {
		fmt.Fprintf(&text, "%-8s %s: %s\n", check.Status, check.Name, check.Finding)
		if check.Fix != "" {
			fmt.Fprintf(&text, "%-8s Fix: %s\n", "", check.Fix)
		}
	}
	return text.String()
}
