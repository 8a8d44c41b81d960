package main

import (
	"testing"
	"time"

	"github.com/chromedp/chromedp"

	"github.com/musette/musette/internal/demo"
	"github.com/musette/musette/web/webtest"
)

// checkReconnecting follows the hints that the demo prints. Its syncs are the queue's.
func (d runningDemo) checkReconnecting(t *testing.T) {
	b := webtest.OpenBrowser(t, d.url)
	b.Open("/signin")
	b.WaitText(".banner", demo.Label)
	b.Type("#email", demo.Email)
	b.Type("#password", demo.Password)
	b.Follow("main button.primary")

	password := func() {
		b.Type("#password-email", demo.Email)
		b.Type("#password-password", demo.Password)
		b.Follow("#form-password button")
	}
	for name, connect := range map[string]func(){
		"tymewear": password,
		"garmin": func() {
			password()
			b.Type("#code-code", "123456")
			b.Follow("#form-code button.primary")
		},
		"withings": func() {
			b.Click("#form-oauth button")
			b.Do(chromedp.WaitVisible(chromedp.CSS("#allow")))
			b.Follow("#allow")
		},
		"gymtimer": func() {
			b.Follow("#form-start button")
			b.Do(chromedp.Navigate(webtest.Run(b, chromedp.Evaluate[string](`document.querySelector("#sign-in a[target]").href`))))
			b.Click("[name=keep]")
			b.Follow("button")
			b.Click("#form-unit [value=kg]")
			b.Follow("#form-unit button.primary")
		},
	} {
		b.Open("/connections/" + name + "/disconnect")
		b.Follow("main button.danger")
		b.Open("/connections/" + name)
		connect()
		b.WaitText(".flash", "is connected")
		b.WaitText(".banner", demo.Label)
	}
	// The recent days are enough: the whole history would only repeat the start.
	d.agent.T = t
	for {
		connections := d.agent.Call("get_data_coverage", `{}`).Object["connections"]
		synced := 0
		for _, c := range rows(connections) {
			if c["state"] != "healthy" && c["state"] != "syncing" {
				t.Fatalf("got %v", connections)
			}
			if c["last_sync"] != nil {
				synced++
			}
		}
		if synced == len(providers()) {
			return
		}
		time.Sleep(100 * time.Millisecond)
	}
}
