package webtest

import (
	"context"
	"encoding/json"
	"fmt"
	"os"

	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/chromedp"
)

// runAxe loads axe-core if the page lacks it, and lists one line per violation. It
// starts again if a poll replaced part of the page under it.
const runAxe = `(async function check(rules) {
	if (!window.axe) loadAxe();
	const options = { resultTypes: ["violations"], preload: false };
	if (rules) options.runOnly = rules;
	const before = [...document.body.querySelectorAll("*")];
	const { violations } = await axe.run(options);
	if (violations.length > 0 && before.some((element) => !element.isConnected)) return check(rules);
	return violations.flatMap((v) => v.nodes.map((node) => v.id + " at " + node.target + ": " + node.failureSummary));
})(%s)`

// Violations runs the axe-core at path on the open page: the rules that are
// named, or else all that it has on by default. It comes through the debugging
// protocol, so the page's CSP stays in force.
func (b *Browser) Violations(path string, rules ...string) []string {
	b.t.Helper()
	if !b.hasAxe {
		b.addAxe(path)
	}
	names, _ := json.Marshal(rules) // Strings always encode.
	return Run(b, chromedp.Evaluate[[]string](fmt.Sprintf(runAxe, names), chromedp.EvalAwaitPromise))
}

// addAxe sends the script once for all of the tab's pages, as a function that
// only those that are checked call.
func (b *Browser) addAxe(path string) {
	b.t.Helper()
	script, err := os.ReadFile(path)
	if err != nil {
		b.t.Fatal(err)
	}
	b.Do(chromedp.Func(func(ctx context.Context, _ *chromedp.Target) error {
		_, err := chromedp.Call(ctx, page.AddScriptToEvaluateOnNewDocument, page.AddScriptToEvaluateOnNewDocumentParams{
			Source: "function loadAxe() {" + string(script) + "\n}", RunImmediately: new(true),
		})
		return err
	}))
	b.hasAxe = true
}
