// Package core declares the core toolset: questions over the athlete's merged
// history, whatever sources it came from.
package core

import (
	"github.com/musette/musette/internal/account"
	"github.com/musette/musette/internal/connection"
	"github.com/musette/musette/internal/history"
	"github.com/musette/musette/internal/tools"
)

type toolset struct {
	history  *history.Service
	accounts *account.Service
}

// Tools returns the declarations.
func Tools(histories *history.Service, accounts *account.Service) []tools.Tool {
	t := toolset{history: histories, accounts: accounts}
	return []tools.Tool{
		t.getDataCoverage(), t.listActivities(), t.getActivity(), t.getActivitySamples(), t.getSleep(), t.getWellness(), t.getIntraday(),
		t.getTrainingLoad(), t.getTrainingSummary(), t.getBestEfforts(), t.getReadiness(), t.getThresholds(), t.correlate(),
	}
}

func viewer(call tools.Call) history.Viewer {
	connections, _ := call.Watched.(*[]connection.Status)
	return history.Viewer{User: call.User.ID, Zone: call.User.Zone(), Location: call.Grant.Access.Location, Connections: connections}
}
