package main

import (
	"context"
	"os"
	"strconv"
	"time"

	"github.com/musette/musette/internal/demo"
)

// asFaulted is the value of asProgram for serve in a faultedWorld.
const asFaulted = "faulted"

// faultsBegin is where the clock of a faultedWorld starts.
func faultsBegin() time.Time { return time.Date(2026, time.June, 15, 1, 0, 0, 0, time.UTC) }

// faultedWorld has simulators at FAULTS_VENDORS, and a clock that is off by the
// nanoseconds in the file FAULTS_CLOCK. A test makes the clock of all its
// processes jump by replacing that file.
func faultedWorld(env environment) world {
	vendors := simulators{
		Addresses: demo.Addresses{Garmin: env["FAULTS_VENDORS"] + "/garmin", Withings: env["FAULTS_VENDORS"]},
		Settings:  environment{"MUSETTE_WITHINGS_CLIENT_ID": "app", "MUSETTE_WITHINGS_CLIENT_SECRET": "secret"},
	}
	clock := env["FAULTS_CLOCK"]
	return vendors.world(env, func() time.Time {
		text, _ := os.ReadFile(clock)
		offset, _ := strconv.ParseInt(string(text), 10, 64)
		return time.Now().Add(time.Duration(offset)).Round(0)
	})
}

func serveFaulted(ctx context.Context) error {
	return faultedWorld(realWorld().env).runServer(ctx, console{out: os.Stdout, err: os.Stderr})
}
