package main

import (
	"bufio"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"os/signal"
	"runtime/pprof"
	"strconv"
	"time"

	"github.com/labstack/echo/v4"
	"github.com/mark3labs/mcp-go/mcp"
	"github.com/mark3labs/mcp-go/server"

	"github.com/musette/musette/internal/account"
	"github.com/musette/musette/internal/demo"
	"github.com/musette/musette/internal/demo/athlete"
)

// The processes of a benchmark, as values of asProgram.
const (
	// asBare is the baseline: a tool that does nothing, on Echo and mcp-go alone.
	asBare = "bare"
	// asVendors serves the demo's simulators. It prints their addresses, and then
	// connects to them each user whose email address is on its input.
	asVendors = "vendors"
	// asSimulated is serve, with the simulators for vendors.
	asSimulated = "simulated"
)

// benchInstant is when the benchmarks' athletes were last synced, and where each
// process starts its clock. No sync is due for ten minutes.
func benchInstant() time.Time { return time.Date(2026, 6, 17, 10, 0, 0, 0, time.UTC) }

// playRole reports whether the role is one of those, once it has ended.
func playRole(role string) bool {
	play := map[string]func(context.Context) error{asBare: serveBare, asVendors: serveVendors, asSimulated: serveSimulated}[role]
	if play == nil {
		return false
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	defer stop()
	if err := play(ctx); err != nil {
		fmt.Fprintln(os.Stderr, err)
	}
	return true
}

func serveBare(context.Context) error {
	tools := server.NewMCPServer("bare", "1", server.WithToolCapabilities(false))
	tools.AddTool(mcp.NewTool("nothing"), func(context.Context, mcp.CallToolRequest) (*mcp.CallToolResult, error) {
		return mcp.NewToolResultText("ok"), nil
	})
	site := echo.New()
	site.GET("/healthz", func(echo.Context) error { return nil })
	site.POST("/mcp", echo.WrapHandler(server.NewStreamableHTTPServer(tools, server.WithStateLess(true), server.WithDisableStreaming(true))))
	return site.Start("127.0.0.1:" + os.Getenv("PORT"))
}

// simulators is what a server needs to reach them.
type simulators struct {
	demo.Addresses
	Settings environment
}

func (s simulators) world(env environment, now func() time.Time) world {
	maps.Copy(env, s.Settings)
	return world{env: env, now: now, network: offline(), providers: s.Providers()}
}

// withSimulators runs work on an installation whose vendors know an athlete of so many years.
func withSimulators(ctx context.Context, env environment, years int, now func() time.Time, work func(*app, *demo.Vendors) error) error {
	life, err := athlete.New(benchInstant(), years)
	if err != nil {
		return err
	}
	vendors, err := demo.Start(life, now)
	if err != nil {
		return err
	}
	defer vendors.Close()
	return simulators{vendors.Addresses, vendors.Settings()}.world(env, now).
		withApp(ctx, console{err: os.Stderr}, func(a *app) error { return work(a, vendors) })
}

func serveVendors(ctx context.Context) error {
	years, err := strconv.Atoi(os.Args[1])
	if err != nil {
		return err
	}
	return withSimulators(ctx, realWorld().env, years, demoCommand{At: benchInstant()}.clock(), func(a *app, vendors *demo.Vendors) error {
		err := json.NewEncoder(os.Stdout).Encode(simulators{vendors.Addresses, vendors.Settings()})
		for emails := bufio.NewScanner(os.Stdin); err == nil && emails.Scan(); {
			var user account.User
			if user, err = a.accounts.UserByEmail(ctx, emails.Text()); err == nil {
				err = vendors.Connect(ctx, a.connections, user.ID)
			}
		}
		return err
	})
}

// serveSimulated writes a CPU profile to the file that BENCH_PROFILE names, if any.
func serveSimulated(ctx context.Context) error {
	var vendors simulators
	if err := json.Unmarshal([]byte(os.Args[1]), &vendors); err != nil {
		return err
	}
	if profile, err := os.Create(os.Getenv("BENCH_PROFILE")); err == nil && pprof.StartCPUProfile(profile) == nil {
		defer pprof.StopCPUProfile()
	}
	return vendors.world(realWorld().env, demoCommand{At: benchInstant()}.clock()).runServer(ctx, console{out: os.Stdout, err: os.Stderr})
}
