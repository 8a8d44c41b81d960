package main

import (
	"io"
	"net/http"
	"strings"
	"testing"
	"time"
)

func TestOAuthSettings(t *testing.T) {
	i := newInstall(t)
	for _, setting := range []string{"MUSETTE_OAUTH_ACCESS_TTL=60", "MUSETTE_OAUTH_ACCESS_TTL=0s", "MUSETTE_OAUTH_ACCESS_TTL=25h", "MUSETTE_OAUTH_ADVERTISE_ISS=maybe"} {
		name, _, _ := strings.Cut(setting, "=")
		i.with(setting).fails(name, "serve")
	}
	if config, err := (oauthSettings{AccessTTL: "2s", AdvertiseIss: "true"}).config(); err != nil || config.AccessTTL != 2*time.Second || config.HideIss {
		t.Errorf("got %+v, %v", config, err)
	}

	// The issuer is only listed; no token comes that would make the server ask it anything.
	outside := i.url + "/outside"
	i.with("MUSETTE_OAUTH_ADVERTISE_ISS=false", "MUSETTE_JWT_ISSUER="+outside).serve()
	discover := func(name string) string {
		response, err := http.Get(i.url + "/.well-known/" + name)
		i.must(err)
		defer response.Body.Close()
		body, err := io.ReadAll(response.Body)
		i.must(err)
		return string(body)
	}
	if got := discover("oauth-authorization-server"); !strings.Contains(got, `"issuer":"`+i.url+`"`) || strings.Contains(got, "iss_parameter") {
		t.Errorf("the server is described as %s", got)
	}
	if got := discover("oauth-protected-resource"); !strings.Contains(got, `["`+i.url+`","`+outside+`"]`) {
		t.Errorf("the resource is described as %s", got)
	}
}
