//go:build slow

package main

import (
	"path/filepath"
	"testing"
)

const modulePath = "github.com/musette/musette"

// It compiles the whole module anew, so it runs only with -tags slow. Git may
// read nothing but files, and the other modules come from the module cache,
// which serves as a proxy so that nothing is added to it.
func TestShippedByGoInstall(t *testing.T) {
	i, repository, bin := newInstall(t), t.TempDir(), t.TempDir()
	git := i.with("GIT_ALLOW_PROTOCOL=file", "GIT_CONFIG_NOSYSTEM=1", "GIT_CONFIG_GLOBAL="+i.file("gitconfig",
		[]byte("[user]\nname = Test\nemail = test@example.com\n[url \"file://"+repository+"\"]\ninsteadOf = https://"+modulePath+"\n")))
	git.tool(repository, "git", "init", "--bare")
	for _, args := range [][]string{{"add", "--all"}, {"commit", "--message", "Release"}, {"tag", "v0.9.8"}} {
		git.tool(checkout, "git", append([]string{"--git-dir", repository, "--work-tree", "."}, args...)...)
	}
	git.with("GOPRIVATE="+modulePath, "GONOPROXY="+modulePath, "GOSUMDB=off", "GOPROXY=file://"+i.tool("", "go", "env", "GOMODCACHE")+"/cache/download",
		"GOMODCACHE="+t.TempDir(), "GOBIN="+bin, "CGO_ENABLED=0").
		tool(bin, "go", "install", "-trimpath", "-modcacherw", modulePath+"/cmd/musette@latest")
	i.doesTheMainJob(filepath.Join(bin, "musette"), "v0.9.8")
}
