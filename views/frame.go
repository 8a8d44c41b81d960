// Package views renders the site's pages. It does no I/O: a page is a function
// of the values it is given and of the Frame in its context.
package views

import (
	"context"
	"strings"
	"time"
)

// Frame is what every page knows of the request.
type Frame struct {
	// Email is that of the signed-in user, and empty for a visitor.
	Email string
	Admin bool
	// Imperial says that the user reads miles, feet and pounds.
	Imperial bool
	// Now is the present in the user's time zone.
	Now  time.Time
	Path string
	// Flashes tell what the user's last action did, and Cautions what it did not.
	Flashes, Cautions []string
	// Banner is the server's notice for every page, if it has one.
	Banner string
	// CSRFToken and OnceToken go into forms through postForm and onceForm.
	CSRFToken, OnceToken string
}

type frameKey struct{}

// WithFrame returns the context to render a page in.
func WithFrame(ctx context.Context, frame Frame) context.Context {
	return context.WithValue(ctx, frameKey{}, frame)
}

func frameOf(ctx context.Context) Frame {
	frame, _ := ctx.Value(frameKey{}).(Frame)
	return frame
}

// Link is a place on the site and its name.
type Link struct {
	Label string
	URL   string
}

// contains reports whether path is the link's page or one below it.
func (l Link) contains(path string) bool {
	return path == l.URL || strings.HasPrefix(path, l.URL+"/")
}
