package webtest

import (
	"context"
	"fmt"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/cdproto/cdp/jsonv2"
	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/log"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/chromedp"

	"github.com/musette/musette/internal/account/accounttest"
	"github.com/musette/musette/internal/optional"
)

// stepTimeout only ends a test that hangs; it is far above any real step.
const stepTimeout = 90 * time.Second

// Browser is one tab of a headless Chromium that can reach loopback only. A
// step that fails stops the test, and a CSP violation, an uncaught exception,
// a console error or a missing asset fails it.
type Browser struct {
	// Context is for chromedp calls that the methods do not cover.
	Context context.Context

	t   testing.TB
	url string
	// hasAxe says that each page of the tab can load axe-core.
	hasAxe bool

	mu       sync.Mutex
	problems []string
}

// Browser starts Chromium, or skips the test when there is none.
func (s *Site) Browser() *Browser {
	s.t.Helper()
	return OpenBrowser(s.t, s.URL)
}

// OpenBrowser is Browser for a site that runs elsewhere, at a loopback URL.
func OpenBrowser(t testing.TB, url string) *Browser {
	t.Helper()
	options := slices.Concat(chromedp.DefaultExecAllocatorOptions[:], []chromedp.ExecAllocatorOption{
		chromedp.ExecPath(optional.Chromium().Require(t)),
		chromedp.DisableGPU,
		chromedp.WindowSize(1280, 900),
		chromedp.Flag("disable-quic", true),
		chromedp.Flag("disable-background-networking", true),
		chromedp.Flag("disable-component-update", true),
		chromedp.Flag("disable-sync", true),
		chromedp.Flag("no-proxy-server", true),
		chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE localhost, EXCLUDE 127.0.0.1"),
		// Chromium refuses to start as root with its sandbox on.
		chromedp.Flag("no-sandbox", os.Geteuid() == 0),
	})
	allocator, stopAllocator := chromedp.NewExecAllocator(context.Background(), options...)
	ctx, stop := chromedp.NewContext(allocator)
	t.Cleanup(func() { stop(); stopAllocator() })
	if err := chromedp.Do(ctx); err != nil {
		t.Fatalf("starting Chromium: %v", err)
	}

	// Two of chromedp's goroutines decode each console event at once, and the race
	// detector can object if that is the decoder's first sight of the type.
	for _, event := range []any{new(log.EventEntryAdded), new(runtime.EventConsoleAPICalled), new(runtime.EventExceptionThrown)} {
		_ = jsonv2.Unmarshal([]byte("{}"), event)
	}
	b := &Browser{Context: ctx, t: t, url: url}
	messages := chromedp.Console(ctx)
	drained := make(chan struct{})
	go func() {
		defer close(drained)
		for message, err := range messages {
			if err != nil || message.Text == lastMessage {
				return
			}
			b.note(message)
		}
	}()
	t.Cleanup(func() {
		// Messages keep their order, so once this one is seen, all are.
		ending, cancel := context.WithTimeout(ctx, stepTimeout)
		defer cancel()
		_, _ = chromedp.Run(ending, chromedp.Evaluate[bool](fmt.Sprintf("console.log(%q), true", lastMessage)))
		select {
		case <-drained:
		case <-ending.Done():
		}
		b.mu.Lock()
		defer b.mu.Unlock()
		for _, problem := range b.problems {
			t.Errorf("browser console: %s", problem)
		}
	})
	return b
}

const lastMessage = "the test is over"

func (b *Browser) note(message chromedp.ConsoleMessage) {
	if message.Type != chromedp.ConsoleError && !message.IsException() {
		return
	}
	// Chromium also logs each refused form and error page, which tests provoke.
	if message.Source == "network" && strings.Contains(message.Text, "status of 4") && !strings.Contains(message.URL, "/static/") {
		return
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	b.problems = append(b.problems, message.Text+" at "+message.URL)
}

// Run performs an action and returns its result.
func Run[T any](b *Browser, action chromedp.Action[T]) T {
	b.t.Helper()
	ctx, cancel := context.WithTimeout(b.Context, stepTimeout)
	defer cancel()
	result, err := chromedp.Run(ctx, action)
	if err != nil {
		b.t.Fatalf("browser: %v", err)
	}
	return result
}

// Do performs steps in order.
func (b *Browser) Do(steps ...chromedp.Action[chromedp.Void]) {
	b.t.Helper()
	Run(b, chromedp.Steps(steps...))
}

// Open goes to a path, or to a link whatever host it names, on this site.
func (b *Browser) Open(address string) {
	b.t.Helper()
	b.Do(chromedp.Navigate(onSite(b.t, b.url, address)))
}

// Type replaces the text of an input.
func (b *Browser) Type(selector, text string) {
	b.t.Helper()
	b.Do(chromedp.Focus(chromedp.CSS(selector)))
	Run(b, chromedp.Evaluate[bool]("document.activeElement.select(), true"))
	b.Do(chromedp.KeyEvent(text))
}

// Click clicks something that does not lead to another page.
func (b *Browser) Click(selector string) {
	b.t.Helper()
	b.Do(chromedp.Click(chromedp.CSS(selector)))
}

// Follow clicks a link or a submit button and waits for the next page.
func (b *Browser) Follow(selector string) {
	b.t.Helper()
	ctx, cancel := context.WithTimeout(b.Context, stepTimeout)
	defer cancel()
	if _, err := chromedp.RunResponse(ctx, chromedp.Click(chromedp.CSS(selector))); err != nil {
		b.t.Fatalf("following %s: %v", selector, err)
	}
}

// Text waits for an element and returns its text.
func (b *Browser) Text(selector string) string {
	b.t.Helper()
	return Run(b, chromedp.TextContent(chromedp.CSS(selector)))
}

// WaitText waits until an element's text holds text, without leaving the page.
func (b *Browser) WaitText(selector, text string) {
	b.t.Helper()
	Run(b, chromedp.PollFunction[bool](
		"(selector, text) => !!document.querySelector(selector)?.textContent.includes(text)",
		chromedp.WithPollingArgs(selector, text), chromedp.WithPollingMutation(), chromedp.WithPollingTimeout(stepTimeout)))
}

// SignIn signs a user in through the form.
func (b *Browser) SignIn(email string) {
	b.t.Helper()
	b.Open("/signin")
	b.Type("#email", email)
	b.Type("#password", accounttest.Password)
	b.Follow("main button.primary")
}

// Emulate sets the width of the window, in CSS pixels, and the colour scheme.
func (b *Browser) Emulate(width int64, dark bool) {
	b.t.Helper()
	scheme := &emulation.MediaFeature{Name: "prefers-color-scheme", Value: "light"}
	if dark {
		scheme.Value = "dark"
	}
	b.Do(chromedp.EmulateViewport(width, 800), chromedp.Func(func(ctx context.Context, _ *chromedp.Target) error {
		_, err := chromedp.Call(ctx, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{Features: []*emulation.MediaFeature{scheme}})
		return err
	}))
}

// Screenshot saves the whole page as a PNG file.
func (b *Browser) Screenshot(path string) {
	b.t.Helper()
	// A window as tall as the page puts fixed bars at its ends.
	size := Run(b, chromedp.Evaluate[[3]int64]("[innerWidth, innerHeight, document.documentElement.scrollHeight]"))
	b.Do(chromedp.EmulateViewport(size[0], size[2]))
	picture := Run(b, chromedp.CaptureScreenshot())
	b.Do(chromedp.EmulateViewport(size[0], size[1]))
	if err := os.WriteFile(path, picture, 0o600); err != nil {
		b.t.Fatal(err)
	}
}
