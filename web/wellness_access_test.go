package web_test

import (
	"testing"

	"github.com/musette/musette/web/webtest"
)

const stepsPush = `{"data":{"metrics":[{"name":"step_count","units":"count","data":[{"date":"2024-05-04 00:00:00 +0000","qty":1234}]}]}}`

func healthDataRules() map[string]rule {
	return map[string]rule{
		"POST /api/health-auto-export": {class: byKey, contentType: "application/json", body: stepsPush},
	}
}

func (w *world) addHealthData(*testing.T, webtest.Person) {}
