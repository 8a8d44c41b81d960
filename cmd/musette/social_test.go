package main

import (
	"io"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/musette/musette/internal/identity/identitytest"
	"github.com/musette/musette/internal/tools/toolstest"
)

func TestSignInSettingsThatStopTheServer(t *testing.T) {
	i := newInstall(t)
	i.with("MUSETTE_GITHUB_CLIENT_ID=id").fails("set MUSETTE_GITHUB_CLIENT_SECRET too", "serve")
	i.with("MUSETTE_JWT_AUDIENCE=musette").fails("set MUSETTE_JWT_ISSUER too", "serve")
	i.with("MUSETTE_PASSWORD_SIGN_IN=perhaps").fails("true or false", "serve")

	off := i.with("MUSETTE_PASSWORD_SIGN_IN=false")
	off.fails("nobody could sign in", "serve")
	if p := off.start("three unrelated words\n", "user", "add", userEmail, "--password-stdin"); p.exit() == 0 || !strings.Contains(p.stderr.String(), "turned off") {
		t.Errorf("a command took a password: %s", p.stderr.String())
	}
}

func TestServingWhileTheProviderIsDown(t *testing.T) {
	i := newInstall(t)
	provider := identitytest.Start(t, time.Now)
	provider.Set(identitytest.Quirks{Down: true})
	i = i.with("MUSETTE_PASSWORD_SIGN_IN=false", "MUSETTE_OIDC_NAME=Club ID", "MUSETTE_OIDC_ISSUER="+provider.Issuer,
		"MUSETTE_OIDC_CLIENT_ID=id", "MUSETTE_OIDC_CLIENT_SECRET=secret", "MUSETTE_JWT_ISSUER="+provider.Issuer)
	i.run("user", "add", userEmail)
	i.serve()
	reply, err := http.Get(i.url + "/signin")
	i.must(err)
	defer reply.Body.Close()
	page, err := io.ReadAll(reply.Body)
	i.must(err)
	if !strings.Contains(string(page), "Continue with Club ID") || strings.Contains(string(page), `type="password"`) {
		t.Errorf("the sign-in page is %s", page)
	}

	provider.Set(identitytest.Quirks{})
	token := provider.AccessToken(identitytest.Person{Subject: "1", Email: userEmail}, i.url+"/mcp", nil)
	toolstest.Agent{T: t, URL: i.url + "/mcp", Key: token}.Call("get_data_coverage", `{}`)
}
