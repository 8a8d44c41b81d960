package main

import (
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/musette/musette/internal/account"
	"github.com/musette/musette/internal/account/accounttest"
	"github.com/musette/musette/internal/format/fit/fittest"
	"github.com/musette/musette/internal/tools/toolstest"
	"time"
)

func TestCommandsWorkWithAndWithoutAServer(t *testing.T) {
	i := newInstall(t)
	link := i.run("user", "add", userEmail, "--timezone", "Asia/Tokyo", "--daily-quota", "2")
	if !regexp.MustCompile(`^` + i.url + `/join/\w+\n$`).MatchString(link) {
		t.Errorf("user add prints %q", link)
	}
	agent := i.agent("--name", "Laptop")
	if !regexp.MustCompile(`^msk_\w{40,}$`).MatchString(agent.Key) {
		t.Errorf("key create prints %q", agent.Key)
	}
	i.run("import", userEmail, i.file("a,b.fit", fittest.Workout{Seconds: 30}.Bytes(t)), i.file("course.fit", fittest.Course(t)))

	server := i.serve()
	mixed := i.start("", "import", userEmail, i.file("bad.tcx", []byte("<html>")), "missing.fit",
		i.file("good.fit", fittest.Workout{Start: time.Date(2025, 3, 4, 20, 0, 0, 0, time.UTC), Seconds: 30}.Bytes(t)))
	if mixed.exit() != 1 || !strings.Contains(mixed.stdout.String(), "good.fit: 1 workout") ||
		!strings.Contains(mixed.stderr.String(), "bad.tcx: its content is not TCX") || !strings.Contains(mixed.stderr.String(), "missing.fit: it cannot be opened") {
		t.Errorf("exit %d\n%s\n%s", mixed.exit(), mixed.stdout.String(), mixed.stderr.String())
	}
	if starts := toolstest.Column(agent.Call("list_activities", `{}`).Object, "start"); len(starts) != 2 || starts[0] != "2025-03-05T05:00:00+09:00" {
		t.Errorf("got %v", starts)
	}
	if names := i.agent("--upload").ToolNames(); len(names) != 0 {
		t.Errorf("an upload key sees %q", names)
	}
	if access := i.agent("--toolsets", "core,coach", "--write", "--location").Call("get_data_coverage", `{}`).Text; !strings.Contains(access,
		`"access":{"toolsets":["core","coach"],"write":["core","coach"],"location":true,"raw":false}`) {
		t.Errorf("got %s", access)
	}
	if status := agent.Post(toolstest.Request("list_activities", `{}`)).Status; status != http.StatusTooManyRequests {
		t.Errorf("the third call of a quota of two gets %d", status)
	}
	for _, private := range []string{userEmail, agent.Key, "good.fit"} {
		if printed := server.stdout.String() + server.stderr.String(); strings.Contains(printed, private) || !strings.Contains(printed, "/mcp") {
			t.Errorf("the server printed:\n%s", printed)
		}
	}
}

func TestWhatCommandsDoShowsInTheUsersLog(t *testing.T) {
	i := newInstall(t)
	if p := i.start(accounttest.Password+"\r\n", "user", "add", "--password-stdin", userEmail, "--admin"); p.exit() != 0 || p.stdout.String() != "" {
		t.Fatal(p.stdout.String(), p.stderr.String())
	}
	i.agent()
	i.run("import", userEmail, i.file("course.fit", fittest.Course(t)))
	i.run("user", "reset", userEmail)

	accounts := accounttest.New(i.place.Open(t), time.Now)
	session, _, err := accounts.SignIn(t.Context(), userEmail, accounttest.Password, account.Client{})
	i.must(err)
	events, err := accounts.Events(t.Context(), session.User, 0)
	i.must(err)
	kinds := ""
	for _, event := range events.Items {
		kinds += " " + string(event.Kind)
	}
	if kinds != " reset_link_made_by_command import_by_command key_created_by_command created_by_command" || !session.User.Admin {
		t.Errorf("got%s", kinds)
	}
}

func TestMistakesSayWhatToDo(t *testing.T) {
	i := newInstall(t)
	i.run("user", "add", userEmail)
	i.fails("already", "user", "add", "ATHLETE@example.com")
	i.fails("Europe/", "user", "add", "b@example.com", "--timezone", "Mars/Olympus")
	i.fails("unlimited", "user", "add", "b@example.com", "--daily-quota", "lots")
	i.fails("no password", "user", "add", "b@example.com", "--password-stdin")
	i.fails("b@example.com", "key", "create", "b@example.com")
	i.fails("core", "key", "create", userEmail, "--toolsets", "garmin")
	i.fails("--help", "import", userEmail)
	i.fails("MUSETTE_MCP_KEY", "stdio")
	for _, setting := range []string{"PORT=http", "MUSETTE_URL=example.com", "MUSETTE_URL=https://example.com/musette", "MUSETTE_TRUSTED_PROXIES=all", "MUSETTE_LOG_FORMAT=xml", "MUSETTE_SECRET_KEY=short"} {
		name, _, _ := strings.Cut(setting, "=")
		i.with(setting).fails(name, "serve")
	}
	if got := i.with("DATABASE_URL=nonsense").run("version"); !strings.HasPrefix(got, "musette ") {
		t.Errorf("version prints %q", got)
	}
}

func TestAWrongOrMissingSecretKeyIsNamedAndNeverReplaced(t *testing.T) {
	i := newInstall(t)
	i.run("user", "add", userEmail)
	original, path := strings.Repeat("k", 32), filepath.Join(i.place.DataDir, secretKeyFile)
	if i.place.DatabaseURL == "" {
		content, err := os.ReadFile(path)
		i.must(err)
		original = strings.TrimSpace(string(content))
		i.must(os.Remove(path))
	}
	i.with("MUSETTE_SECRET_KEY=").fails("MUSETTE_SECRET_KEY", "serve")
	if _, err := os.Stat(path); err == nil {
		t.Error("a new key was written")
	}
	changed := i.with("MUSETTE_SECRET_KEY=" + strings.Repeat("n", 32))
	changed.fails("is not the one that this database was used with", "serve")
	changed.with("MUSETTE_OLD_SECRET_KEYS=" + original).agent()
	changed.agent()
}

func TestStdio(t *testing.T) {
	i := newInstall(t)
	i.run("user", "add", userEmail)
	i.run("import", userEmail, i.file("ride.fit", fittest.Workout{Seconds: 30, Power: 187}.Bytes(t)))
	i.with("MUSETTE_MCP_KEY=msk_wrong").fails("MUSETTE_MCP_KEY", "stdio")

	p := i.with("MUSETTE_MCP_KEY="+i.agent().Key).start(toolstest.Request("list_activities", `{}`)+"\n", "stdio")
	if p.exit() != 0 || strings.Count(p.stdout.String(), "\n") != 1 || !strings.HasPrefix(p.stdout.String(), `{"jsonrpc":"2.0"`) || !strings.Contains(p.stdout.String(), ",187,") {
		t.Errorf("exit %d\n%s\n%s", p.exit(), p.stdout.String(), p.stderr.String())
	}
}
