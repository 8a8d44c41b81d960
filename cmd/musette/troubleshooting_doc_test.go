package main

import (
	"io/fs"
	"os"
	"regexp"
	"strings"
	"testing"
)

// People search the page for what they see, so it must quote the program.
func TestTroubleshootingQuotesRealMessages(t *testing.T) {
	t.Parallel()
	files := os.DirFS("../..")
	var source strings.Builder
	for _, root := range []string{"cmd", "internal", "web"} {
		if err := fs.WalkDir(files, root, func(path string, _ fs.DirEntry, err error) error {
			if err != nil || !strings.HasSuffix(path, ".go") || strings.HasSuffix(path, "_test.go") {
				return err
			}
			content, err := fs.ReadFile(files, path)
			source.Write(content)
			return err
		}); err != nil {
			t.Fatal(err)
		}
	}
	page, err := fs.ReadFile(files, "docs/troubleshooting.md")
	symptoms := strings.Join(regexp.MustCompile(`(?m)^\|[^|]*`).FindAllString(string(page), -1), "")
	quotes := regexp.MustCompile("`([^`]+)`").FindAllStringSubmatch(symptoms, -1)
	if err != nil || len(quotes) == 0 {
		t.Fatalf("the page quotes nothing: %v", err)
	}
	for _, quote := range quotes {
		if !strings.Contains(source.String(), quote[1]) {
			t.Errorf("no message says %q", quote[1])
		}
	}
}
