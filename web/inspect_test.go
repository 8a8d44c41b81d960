package web_test

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/labstack/echo/v4"

	"github.com/musette/musette/internal/optional"
	"github.com/musette/musette/web/webtest"
)

// screenshotVariable names a folder for pictures of every page, to look at.
// With it, axe-core also runs all of its rules in each of the four looks.
const screenshotVariable = "MUSETTE_TEST_SCREENSHOTS"

// findFaults lists what is wrong with a page's layout and labels.
const findFaults = `(() => {
	const faults = [], root = document.documentElement;
	if (root.scrollWidth > root.clientWidth) faults.push("it scrolls sideways");
	if (document.querySelectorAll("h1").length != 1) faults.push("it needs exactly one h1");
	for (const control of document.querySelectorAll("input:not([type=hidden], [hidden]), select, textarea"))
		if (!control.labels.length && !control.ariaLabel) faults.push(control.name + " has no label");
	for (const element of document.querySelectorAll("[id]"))
		if (document.getElementById(element.id) != element) faults.push("the id " + element.id + " is used twice");
	return faults;
})()`

// look is a way to see a page.
type look struct {
	width int64
	dark  bool
	// rules are those of axe-core to run; nil is all.
	rules []string
}

func (l look) String() string {
	if l.dark {
		return fmt.Sprint(l.width, "-dark")
	}
	return fmt.Sprint(l.width)
}

// looks ends in the one that tests go on with. Rules cost about 0.1 s a look,
// and all but contrast depend on the markup, which is the same in each.
func looks(all bool) []look {
	if all {
		return []look{{width: 360, dark: true}, {width: 360}, {width: 1280, dark: true}, {width: 1280}}
	}
	return []look{{width: 360, dark: true}, {width: 1280, rules: []string{"color-contrast"}}}
}

// inspect checks the open page on a phone and at a desk, dark and light.
func inspect(t testing.TB, b *webtest.Browser, name string) {
	t.Helper()
	folder, axe := os.Getenv(screenshotVariable), optional.Axe().Found
	for _, look := range looks(folder != "") {
		b.Emulate(look.width, look.dark)
		faults := webtest.Run(b, chromedp.Evaluate[[]string](findFaults))
		if axe != "" {
			faults = append(faults, b.Violations(axe, look.rules...)...)
		}
		for _, fault := range faults {
			t.Errorf("%s-%s: %s", name, look, fault)
		}
		if folder != "" {
			b.Screenshot(filepath.Join(folder, fmt.Sprintf("%s-%s.png", name, look)))
		}
	}
}

func TestInspectionFindsFaultsInABrowser(t *testing.T) {
	t.Parallel()
	optional.Axe().Require(t)
	site := webtest.Start(t)
	site.AddOpenRoute("/faulty.css", func(c echo.Context) error {
		return c.Blob(http.StatusOK, "text/css", []byte(`:root { color-scheme: light dark; background: light-dark(#fff, #000) }
			#pale { color: #ddd } #dim { color: #222 } pre { width: 500px }`))
	})
	site.AddOpenRoute("/faulty", func(c echo.Context) error {
		return c.HTML(http.StatusOK, `<!DOCTYPE html><html lang="en"><title>Faulty</title><link rel="stylesheet" href="/faulty.css">
			<main><h1>Faulty</h1><p id="pale">Pale</p><p id="dim">Dim</p><button></button><pre>Wide</pre></main>`)
	})
	b := site.Browser()
	b.Open("/faulty")
	var failures strings.Builder
	inspect(failureCatcher{t, &failures}, b, "faulty")
	for _, want := range []string{"360-dark: it scrolls sideways", "360-dark: button-name", "360-dark: color-contrast at #dim", "1280: color-contrast at #pale"} {
		if !strings.Contains(failures.String(), want) {
			t.Errorf("no failure mentions %q: %s", want, &failures)
		}
	}
}
