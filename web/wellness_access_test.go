package web_test

import (
	"testing"

	"github.com/musette/musette/web/webtest"
)

func healthDataRules() map[string]rule { return nil }

func (w *world) addHealthData(*testing.T, webtest.Person) {}
