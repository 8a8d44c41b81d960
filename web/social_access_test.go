package web_test

import (
	"testing"

	"github.com/musette/musette/web"
	"github.com/musette/musette/web/webtest"
)

func socialRules() map[string]rule { return nil }

func (w *world) addSocialData(*testing.T, webtest.Person) {}

func socialOptions(*testing.T) []func(*web.Config) { return nil }
