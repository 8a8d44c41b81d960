package main

import (
	_ "embed" // for the preface
	"fmt"
	"maps"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

const noticesFile = "THIRD_PARTY_NOTICES.txt"

//go:embed preface.txt
var preface string

// module is a dependency, as far as it is linked into some target's program.
type module struct {
	dir string
	// folders are those of its linked packages and all above them, relative to
	// dir: a licence in a folder covers what is below it.
	folders map[string]bool
}

// linkedModules is keyed by path and version.
func linkedModules() (map[string]module, error) {
	const format = `{{with .Module}}{{if not .Main}}{{.Path}} {{.Version}}{{"\t"}}{{.Dir}}{{"\t"}}{{slice $.ImportPath (len .Path)}}{{end}}{{end}}`
	modules := map[string]module{}
	for _, t := range allTargets() {
		listed, err := t.goCommand("list", "-deps", "-f", format, program)
		if err != nil {
			return nil, err
		}
		for line := range strings.Lines(listed) {
			fields := strings.Split(strings.TrimSuffix(line, "\n"), "\t")
			name, dir, folder := fields[0], fields[1], fields[2]
			if modules[name].folders == nil {
				modules[name] = module{dir, map[string]bool{".": true}}
			}
			for folder = path.Clean("./" + folder); folder != "."; folder = path.Dir(folder) {
				modules[name].folders[folder] = true
			}
		}
	}
	return modules, nil
}

// licenceFiles lists a module's licences and notices, relative to its folder.
func (m module) licenceFiles() (names []string, err error) {
	legal := regexp.MustCompile(`(?i)^(licen[cs]e|copying|notice|patents)`)
	for _, folder := range slices.Sorted(maps.Keys(m.folders)) {
		files, err := os.ReadDir(filepath.Join(m.dir, folder))
		if err != nil {
			return nil, err
		}
		for _, file := range files {
			if !file.IsDir() && legal.MatchString(file.Name()) && path.Ext(file.Name()) != ".go" {
				names = append(names, path.Join(folder, file.Name()))
			}
		}
	}
	return names, nil
}

// notices gives each text once, under all the modules that have it.
func notices(modules map[string]module) (string, error) {
	var texts []string
	holders := map[string][]string{}
	for _, name := range slices.Sorted(maps.Keys(modules)) {
		files, err := modules[name].licenceFiles()
		if err != nil {
			return "", err
		}
		if len(files) == 0 {
			return "", fmt.Errorf("%s has no licence file, so it may not be shipped; replace it", name)
		}
		for _, file := range files {
			text, err := readText(filepath.Join(modules[name].dir, file))
			if err != nil {
				return "", err
			}
			if holders[text] == nil {
				texts = append(texts, text)
			}
			holders[text] = append(holders[text], name+": "+file)
		}
	}
	var all strings.Builder
	all.WriteString(tidy(preface))
	for _, text := range texts {
		rule := strings.Repeat("=", 80)
		fmt.Fprintf(&all, "\n%s\n%s\n%s\n\n%s", rule, strings.Join(holders[text], "\n"), rule, text)
	}
	return all.String(), nil
}

func readText(path string) (string, error) {
	content, err := os.ReadFile(path)
	return tidy(string(content)), err
}

// tidy makes a text the same whatever line ends git has given it.
func tidy(text string) string {
	return strings.Trim(strings.ReplaceAll(text, "\r\n", "\n"), "\n") + "\n"
}

func currentNotices() (string, error) {
	modules, err := linkedModules()
	if err != nil {
		return "", err
	}
	return notices(modules)
}

func writeNotices() error {
	current, err := currentNotices()
	if err != nil {
		return err
	}
	return os.WriteFile(noticesFile, []byte(current), 0o644)
}

func checkNotices() error {
	current, err := currentNotices()
	if err != nil {
		return err
	}
	if committed, err := readText(noticesFile); err != nil || committed != current {
		return fmt.Errorf(`%s is out of date; run "go run ./cmd/release --notices", read what has changed, and commit it`, noticesFile)
	}
	return nil
}
