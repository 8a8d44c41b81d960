package main

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"io/fs"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/alecthomas/kong"

	"github.com/musette/musette/internal/tools/toolstest"
	"github.com/musette/musette/migrations"
)

func TestReleasedMigrationsNeverChange(t *testing.T) {
	now := surface{}
	for _, path := range sure(fs.Glob(migrations.Files, "*/*.sql"))(t) {
		// Git may check a file out with either line ending.
		content := bytes.ReplaceAll(sure(migrations.Files.ReadFile(path))(t), []byte("\r\n"), []byte("\n"))
		now[fmt.Sprintf("%s with SHA-256 %x", path, sha256.Sum256(content))] = promise{}
	}
	checkReleased(t, "migrations", now)
}

func TestReleasedCommandsStay(t *testing.T) {
	now := surface{}
	now.addCommand("musette", sure(kong.New(&commands{}))(t).Model.Node)
	checkReleased(t, "commands", now)
}

func (s surface) addCommand(name string, command *kong.Node) {
	var whole promise
	add := func(part string, value *kong.Value) {
		p := promise{Types: []string{"value"}}
		if value.IsBool() {
			p.Types = []string{"switch"}
		} else if value.IsCumulative() {
			p.Types = append(p.Types, "values")
		}
		if value.Enum != "" {
			p.Values = value.EnumSlice()
		}
		if s[name+" "+part] = p; value.Required {
			whole.Needs = append(whole.Needs, part)
		}
	}
	for i, argument := range command.Positional {
		add(fmt.Sprint("argument ", i+1), argument)
	}
	for _, flag := range command.Flags {
		for _, spelling := range append([]string{flag.Name}, flag.Aliases...) {
			add("--"+spelling, flag.Value)
		}
	}
	s[name] = whole
	for _, child := range command.Children {
		for _, spelling := range append([]string{child.Name}, child.Aliases...) {
			s.addCommand(name+" "+spelling, child)
		}
	}
}

// Settings are read in many packages, so they are found in the source: as a
// struct's tag, a vendor's field, or a look-up. One that is only named in a
// message does not count.
func TestReleasedSettingsStay(t *testing.T) {
	read := regexp.MustCompile(`(?:\benv:"|\bEnv: +"|(?:from|env)\["|env\.get\(")([A-Z][A-Z0-9_]+)[",]`)
	now, project := surface{}, os.DirFS("../..")
	for _, pattern := range []string{"cmd/musette/*.go", "internal/*/*.go", "internal/provider/*/*.go"} {
		for _, path := range sure(fs.Glob(project, pattern))(t) {
			if strings.HasSuffix(path, "_test.go") {
				continue
			}
			for line := range strings.Lines(string(sure(fs.ReadFile(project, path))(t))) {
				// The expression alone takes seconds under the race detector.
				if !strings.Contains(line, "nv") && !strings.Contains(line, "from[") {
					continue
				}
				for _, match := range read.FindAllStringSubmatch(line, -1) {
					now[match[1]] = promise{}
				}
			}
		}
	}
	checkReleased(t, "settings", now)
}

func TestReleasedRoutesAndToolsStay(t *testing.T) {
	t.Parallel()
	withSample(t, sampleTime(), environment{"MUSETTE_DATA_DIR": t.TempDir()}, func(s sample) {
		routes, parameter := surface{}, regexp.MustCompile(`:\w+`)
		for _, route := range s.web.Routes() {
			routes[parameter.ReplaceAllString(route, ":")] = promise{}
		}
		results := surface{}
		note := func(tool string, result toolstest.Result) { results.addResult(t, tool, result.Text) }
		agent := s.agent(s.fill(note).Key)
		s.callTheRest(agent, note)

		for name, now := range map[string]surface{"routes": routes, "tools": s.listings(agent), "results": results} {
			t.Run(name, func(t *testing.T) { checkReleased(t, name, now) })
		}
	})
}
