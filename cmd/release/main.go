// Release builds Musette's archives. Run it at the top of a checkout:
//
//	go run ./cmd/release
package main

import (
	"bytes"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/alecthomas/kong"
)

const (
	program       = "./cmd/musette"
	checksumsFile = "SHA256SUMS"
)

// target is a system and a processor, spelled as GOOS/GOARCH.
type target string

func allTargets() []target {
	return []target{"linux/amd64", "linux/arm64", "darwin/amd64", "darwin/arm64", "windows/amd64", "windows/arm64"}
}

// goCommand runs the go command for the target, and returns its output.
func (t target) goCommand(args ...string) (string, error) {
	system, processor, _ := strings.Cut(string(t), "/")
	command := exec.Command("go", args...)
	command.Env, command.Stderr = append(os.Environ(), "GOOS="+system, "GOARCH="+processor, "CGO_ENABLED=0"), os.Stderr
	output, err := command.Output()
	if err != nil {
		return "", fmt.Errorf("go %s for %s: %w", args[0], t, err)
	}
	return string(output), nil
}

type options struct {
	Version string   `help:"The version to stamp in. By default, what \"git describe\" says."`
	Out     string   `default:"dist" help:"The folder for the archives."`
	Targets []target `placeholder:"OS/ARCH" help:"Build only these, such as linux/arm64."`
	Notices bool     `help:"Rewrite THIRD_PARTY_NOTICES.txt, and build nothing."`
}

func main() {
	var o options
	kong.Parse(&o, kong.Name("release"), kong.Description("Builds Musette's archives and their checksums."))
	if err := o.run(); err != nil {
		fmt.Fprintln(os.Stderr, "release:", err)
		os.Exit(1)
	}
}

func (o options) run() error {
	if _, err := os.Stat(program); err != nil {
		return errors.New("run this at the top of the checkout")
	}
	if o.Notices {
		return writeNotices()
	}
	if err := o.complete(); err != nil {
		return err
	}
	if err := checkNotices(); err != nil {
		return err
	}
	if err := os.MkdirAll(o.Out, 0o755); err != nil {
		return err
	}
	var checksums bytes.Buffer
	for _, t := range o.Targets {
		fmt.Fprintln(os.Stderr, "building", t)
		name, content, err := t.archive(o.Version)
		if err != nil {
			return err
		}
		if err := os.WriteFile(filepath.Join(o.Out, name), content, 0o644); err != nil {
			return err
		}
		fmt.Fprintf(&checksums, "%x  %s\n", sha256.Sum256(content), name)
		fmt.Println(filepath.Join(o.Out, name))
	}
	return os.WriteFile(filepath.Join(o.Out, checksumsFile), checksums.Bytes(), 0o644)
}

// complete fills in the defaults and checks the rest.
func (o *options) complete() error {
	if o.Version == "" {
		described, err := exec.Command("git", "describe", "--tags", "--always", "--dirty").Output()
		if err != nil {
			return fmt.Errorf("git does not know the version; give it with --version: %w", err)
		}
		o.Version = strings.TrimSpace(string(described))
	}
	// It goes into file names and the linker's flags.
	if !regexp.MustCompile(`^[0-9A-Za-z.+-]+$`).MatchString(o.Version) {
		return fmt.Errorf("the version is %q; give one such as v1.2.0 with --version", o.Version)
	}
	if len(o.Targets) == 0 {
		o.Targets = allTargets()
	}
	for _, t := range o.Targets {
		if !slices.Contains(allTargets(), t) {
			return fmt.Errorf("%q is no target; choose from %v", t, allTargets())
		}
	}
	return nil
}
