package web_test

import (
	"testing"

	"github.com/musette/musette/web/webtest"
)

func oauthRules() map[string]rule { return nil }

func (w *world) addOAuthData(*testing.T, webtest.Person) {}
