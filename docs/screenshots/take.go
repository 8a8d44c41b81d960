//go:build ignore

// Take saves the README's pictures of a running demo. docs/development.md says how to run it.
package main

import (
	"context"
	"flag"
	"log"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/chromedp"

	"github.com/musette/musette/internal/demo"
)

// picture is the top of a page, in a window of that many CSS pixels.
type picture struct {
	name, path    string
	width, height int64
	scheme        string
}

func pictures() []picture {
	return []picture{
		{name: "volume", path: "/volume", width: 1280, height: 1100, scheme: "light"},
		{name: "coverage", path: "/coverage?year=2025", width: 1280, height: 1100, scheme: "dark"},
		{name: "phone-readiness", path: "/readiness", width: 412, height: 915, scheme: "light"},
		{name: "phone-sleep", path: "/sleep", width: 412, height: 915, scheme: "dark"},
	}
}

func main() {
	address := flag.String("url", "http://localhost:8080", "the demo's address")
	flag.Parse()
	if err := takeAll(*address); err != nil {
		log.Fatal(err)
	}
}

func takeAll(address string) error {
	ctx, cancel := context.WithTimeout(context.Background(), 3*time.Minute)
	defer cancel()
	ctx, stopAllocator := chromedp.NewExecAllocator(ctx, slices.Concat(chromedp.DefaultExecAllocatorOptions[:], []chromedp.ExecAllocatorOption{
		chromedp.Flag("disable-component-update", true),
		chromedp.Flag("disable-lcd-text", true),
		// Chromium refuses to start as root with its sandbox on.
		chromedp.Flag("no-sandbox", os.Geteuid() == 0),
	})...)
	defer stopAllocator()
	ctx, stop := chromedp.NewContext(ctx)
	defer stop()
	err := chromedp.Do(ctx, chromedp.Navigate(address+"/signin"),
		chromedp.SetValue(chromedp.CSS("#email"), demo.Email), chromedp.SetValue(chromedp.CSS("#password"), demo.Password))
	if err != nil {
		return err
	}
	if _, err := chromedp.RunResponse(ctx, chromedp.Click(chromedp.CSS("main button.primary"))); err != nil {
		return err
	}
	for _, p := range pictures() {
		if err := p.take(ctx, address); err != nil {
			return err
		}
	}
	return nil
}

func (p picture) take(ctx context.Context, address string) error {
	scheme := chromedp.Func(func(ctx context.Context, _ *chromedp.Target) error {
		_, err := chromedp.Call(ctx, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{
			Features: []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: p.scheme}},
		})
		return err
	})
	if err := chromedp.Do(ctx, scheme, chromedp.EmulateViewport(p.width, p.height), chromedp.Navigate(address+p.path)); err != nil {
		return err
	}
	png, err := chromedp.Run(ctx, chromedp.CaptureScreenshot())
	if err != nil {
		return err
	}
	return os.WriteFile(filepath.Join("docs", "screenshots", p.name+".png"), png, 0o644)
}
