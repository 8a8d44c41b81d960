package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"

	"github.com/musette/musette/internal/account/accounttest"
	"github.com/musette/musette/internal/format/fit/fittest"
	"github.com/musette/musette/web/webtest"
)

// doctor runs the command, which must exit with status and print each of lines,
// whatever their spacing. It returns all that was printed.
func (i install) doctor(url string, status int, lines ...string) string {
	i.Helper()
	p := i.start("", strings.Fields("doctor "+url)...)
	got := p.exit()
	printed := p.stdout.String() + p.stderr.String()
	for _, line := range lines {
		if got != status || !strings.Contains(strings.Join(strings.Fields(printed), " "), line) {
			i.Errorf("want status %d and %q, got %d and:\n%s", status, line, got, printed)
			break
		}
	}
	return printed
}

func TestDoctorMakesNoInstallation(t *testing.T) {
	i := newInstall(t)
	parent := t.TempDir()
	i.with("DATABASE_URL=", "MUSETTE_SECRET_KEY=", "MUSETTE_DATA_DIR="+filepath.Join(parent, "data")).
		doctor("", 0, "ok Settings", "warning Database: There is no installation", "ok Secret key: There is none yet")
	if made, err := os.ReadDir(parent); err != nil || len(made) > 0 {
		t.Errorf("it made %v, %v", made, err)
	}
}

func TestDoctorNamesEveryBadSettingAtOnce(t *testing.T) {
	i := newInstall(t)
	i.run("user", "add", userEmail)
	printed := i.with("MUSETTE_URL=https://me:hidden@example.com", "MUSETTE_TRUSTED_PROXIES=all", "MUSETTE_LOG_FORMAT=xml",
		"MUSETTE_OAUTH_ACCESS_TTL=soon", "MUSETTE_GOOGLE_CLIENT_SECRET=hidden", "MUSETTE_SECRET_KEY="+strings.Repeat("hidden", 6)).
		doctor("", 1, "failure Settings: MUSETTE_URL", "failure Settings: MUSETTE_TRUSTED_PROXIES", "Fix: Set it to text or json",
			"failure Settings: MUSETTE_OAUTH_ACCESS_TTL", "Fix: Set MUSETTE_GOOGLE_CLIENT_ID", "ok Migrations", "failure Secret key", "6 of 10 checks failed")
	printed += i.with("DATABASE_URL=hidden").doctor("", 1, "failure Database")
	if strings.Contains(printed, "hidden") {
		t.Errorf("a secret shows in:\n%s", printed)
	}
	i.with("MUSETTE_PASSWORD_SIGN_IN=false").doctor("", 1, "nobody could sign in")
	i.fails("scheme and a host", "doctor", "musette")
}

func TestDoctorDoesNotReplaceAMissingKey(t *testing.T) {
	i := newInstall(t).with("DATABASE_URL=", "MUSETTE_SECRET_KEY=")
	i.run("user", "add", userEmail)
	path := filepath.Join(i.place.DataDir, secretKeyFile)
	i.must(os.Remove(path))
	i.doctor("", 1, "failure Secret key: "+path+" is missing")
	if _, err := os.Stat(path); err == nil {
		t.Error("a new key was written")
	}
}

func TestDoctorBesideAServerAndFromOutside(t *testing.T) {
	i := newInstall(t)
	i.run("user", "add", userEmail, "--daily-quota", "1")
	i.run("import", userEmail, i.file("ride.fit", fittest.Workout{Seconds: 30}.Bytes(t)))
	key := i.agent().Key
	healthy := []string{"ok Settings", "ok Database", "ok Migrations", "ok Secret key", "warning Public address"}
	i.doctor("", 0, healthy...)
	i.serve()
	i.doctor("", 0, healthy...)

	// None of the local settings counts from outside.
	outside := i.with("DATABASE_URL=nonsense", "PORT=none")
	outside.doctor(i.url, 0, "ok Health", "ok Refusal", "ok Resource discovery", "ok Authorization discovery", "warning Tool call", "ok Caching", "ok Content policy", "ok Foreign origin")
	printed := outside.with("MUSETTE_MCP_KEY="+key).doctor(i.url+"/mcp", 0, "ok Tool call")
	printed += outside.with("MUSETTE_MCP_KEY="+key).doctor(i.url, 0, "daily quota is used up")
	printed += outside.with("MUSETTE_MCP_KEY="+key+"x").doctor(i.url, 1, "failure Tool call")
	for _, private := range []string{key, userEmail, "first_day"} {
		if strings.Contains(printed, private) {
			t.Errorf("%q shows in:\n%s", private, printed)
		}
	}
}

func TestDoctorPageOfARealServer(t *testing.T) {
	i := newInstall(t)
	if p := i.start(accounttest.Password, "user", "add", "--password-stdin", userEmail, "--admin"); p.exit() != 0 {
		t.Fatal(p.stderr.String())
	}
	i.serve()
	browser := webtest.OpenBrowser(t, i.url)
	browser.SignIn(userEmail)
	browser.Open("/admin/doctor")
	verdicts := webtest.Run(browser, chromedp.Evaluate[string](`[...document.querySelectorAll("#checks .badge")].map(e => e.textContent).join(" ")`))
	if verdicts != "ok ok ok ok warning"+strings.Repeat(" ok", len(providers())) {
		t.Errorf("got %s", browser.Text("#checks"))
	}
}
