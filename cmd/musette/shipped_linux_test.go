package main

import (
	"archive/zip"
	"net/http"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/musette/musette/internal/account/accounttest"
	"github.com/musette/musette/internal/format/fit/fittest"
	"github.com/musette/musette/internal/optional"
)

// The tests named TestShipped build the program in each way that people get it.

const checkout = "../.."

// tool runs another program in a folder, and returns its output.
func (i install) tool(dir, name string, args ...string) string {
	i.Helper()
	i.program, i.confine = name, func(command *exec.Cmd) { command.Dir = dir }
	return strings.TrimSpace(i.run(args...))
}

// doesTheMainJob runs a program of this version as a newcomer does: far from
// the checkout, with an empty home and no setting but the port.
func (i install) doesTheMainJob(program, version string) {
	i.Helper()
	home := i.TempDir()
	i.program, i.env, i.confine = program, []string{"HOME=" + home}, func(command *exec.Cmd) { command.Dir = home }
	i = i.onAnotherPort()
	if got := i.run("version"); got != "musette "+version+"\n" {
		i.Errorf("the version is %q, want %s", got, version)
	}
	i.run("user", "add", userEmail, "--timezone", "Asia/Tokyo")
	i.run("import", userEmail, i.file("ride.fit", fittest.Workout{Seconds: 30}.Bytes(i.TB)))
	agent := i.agent()
	i.serve()
	if listed := agent.Call("list_activities", `{}`).Text; !strings.Contains(listed, "2024-05-04T17:00:00+09:00") {
		i.Errorf("the ride is not in %s", listed)
	}
	_, page := i.get(i.url + "/signin")
	if status, _ := i.get(i.url + regexp.MustCompile(`/static/[^"]+\.css`).FindString(page)); status != http.StatusOK || !strings.Contains(page, ".css") {
		i.Errorf("the stylesheet gives HTTP %d", status)
	}
}

func TestShippedArchive(t *testing.T) {
	optional.Packaging().Require(t)
	i, dist := newInstall(t), t.TempDir()
	archive := i.tool(checkout, "go", "run", "./cmd/release", "--version", "v9.8.7", "--out", dist, "--targets", "linux/"+i.tool("", "go", "env", "GOARCH"))
	i.tool(dist, "sha256sum", "--check", "--strict", "SHA256SUMS")
	i.tool(dist, "tar", "-xzf", archive)
	folder := strings.TrimSuffix(archive, ".tar.gz")
	for name, text := range map[string]string{
		"LICENSE": "MIT License", "THIRD_PARTY_NOTICES.txt": "Mozilla Public License Version 2.0", "docs/deploy/musette.service": "ExecStart",
	} {
		if content, err := os.ReadFile(filepath.Join(folder, name)); !strings.Contains(string(content), text) {
			t.Errorf("%s lacks %q: %v", name, text, err)
		}
	}
	i.doesTheMainJob(filepath.Join(folder, "musette"), "v9.8.7")
}

// router stands for a platform's, which ends TLS and passes requests on to any
// of the host's addresses.
type router struct{ port string }

func (r router) RoundTrip(request *http.Request) (*http.Response, error) {
	inner := request.Clone(request.Context())
	inner.URL.Scheme, inner.URL.Host = "http", "127.0.0.2:"+r.port
	return http.DefaultTransport.RoundTrip(inner)
}

func TestShippedProcfile(t *testing.T) {
	optional.Packaging().Require(t)
	optional.PostgreSQL().Require(t)
	i := newInstall(t)
	find := func(file, pattern string) string {
		content, err := os.ReadFile(filepath.Join(checkout, file))
		match := regexp.MustCompile(`(?m)^` + pattern + ` (.+)$`).FindSubmatch(content)
		if match == nil {
			t.Fatalf("%s has no line %s: %v", file, pattern, err)
		}
		return string(match[1])
	}

	// As Heroku's Go buildpack builds. Another user could not enter t.TempDir.
	slug, err := os.MkdirTemp("", "musette-slug-")
	i.must(err)
	t.Cleanup(func() { _, _ = os.Chmod(slug, 0o700), os.RemoveAll(slug) })
	i.with("GOBIN="+filepath.Join(slug, "bin")).tool(checkout, "go", "install", "-tags", "heroku", find("go.mod", `// \+heroku install`))
	i.tool(slug, "chmod", "-R", "a+rX", ".")
	i.must(os.Chmod(slug, 0o555))

	const site = "https://musette.example.com"
	port := strings.TrimPrefix(i.url, "http://localhost:")
	i.env = []string{"HOME=" + slug, "PORT=" + port, "DATABASE_URL=" + i.place.DatabaseURL, "MUSETTE_URL=" + site, "MUSETTE_SECRET_KEY=" + strings.Repeat("k", 32)}
	i.confine = func(command *exec.Cmd) {
		if command.Dir = slug; os.Geteuid() == 0 {
			const nobody = 65534
			command.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: nobody, Gid: nobody}}
		}
	}
	i.program = "/bin/sh"
	web := i.awaitHealth(i.start("", "-c", "exec "+find("Procfile", "web:")))
	i.program = filepath.Join(slug, "bin", "musette")
	i.addAthlete()

	athlete := i.guest(site, router{port})
	athlete.uploadsAndAsks(i.agent("--upload", "--toolsets", "core").Key, 0)
	athlete.signIn(http.StatusSeeOther, accounttest.Password)
	exported := athlete.submit(http.StatusOK, "/settings/export", url.Values{"password": {accounttest.Password}}).Body
	archive, err := zip.NewReader(strings.NewReader(exported), int64(len(exported)))
	if err != nil || !slices.ContainsFunc(archive.File, func(file *zip.File) bool { return strings.HasSuffix(file.Name, ".fit") }) {
		t.Errorf("the export lacks the ride: %v", err)
	}

	i.must(web.Process.Signal(syscall.SIGTERM))
	if web.exit() != 0 || strings.Contains(web.stderr.String(), "level=ERROR") {
		t.Errorf("exit %d: %s", web.exit(), web.stderr.String())
	}
}
