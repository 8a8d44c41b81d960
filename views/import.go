package views

import (
	"fmt"
	"net/url"
	"path"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/dustin/go-humanize"

	"github.com/musette/musette/internal/ingest"
)

// ImportURL is the address of an import's page.
func ImportURL(id string) string { return "/imports/" + url.PathEscape(id) }

// NumberedPage is a place in a list that is paged by number, from 1.
type NumberedPage struct {
	Number int
	// More says that another page follows.
	More bool
}

func (p NumberedPage) url(path string, step int) string {
	return path + either(p.Number+step > 1, fmt.Sprintf("?page=%d", p.Number+step), "")
}

// ImportSummary is an import as lists show it.
type ImportSummary struct {
	ingest.Import
	// Only is the verdict of a finished import of exactly one file.
	Only *ingest.File
}

func (i ImportSummary) dataFiles() int {
	return i.Verdicts[ingest.Imported] + i.Verdicts[ingest.Recovered] + i.Verdicts[ingest.Unchanged]
}

func (i ImportSummary) status() (tone, string) {
	switch {
	case i.State == ingest.StateRunning:
		return plain, "Importing"
	case i.State == ingest.StateUndoing:
		return plain, "Undoing"
	case i.State == ingest.StateUndone:
		return plain, "Undone"
	case i.State == ingest.StateAsking:
		return verdictStatus(ingest.NeedsUnit)
	case !i.Finished():
		return plain, "Waiting"
	case i.State == ingest.StateFailed:
		return bad, "Stopped"
	case i.Only != nil:
		return verdictStatus(i.Only.Verdict)
	case i.dataFiles() == 0:
		return either(i.Verdicts[ingest.Failed] > 0, bad, warn), "No data"
	case i.Verdicts[ingest.Failed] > 0:
		return warn, "Partly imported"
	case i.dataFiles() == i.Verdicts[ingest.Unchanged]:
		return verdictStatus(ingest.Unchanged)
	}
	return verdictStatus(ingest.Imported)
}

func verdictStatus(v ingest.Verdict) (tone, string) {
	switch v {
	case ingest.Imported:
		return good, "Imported"
	case ingest.Recovered:
		return warn, "Recovered"
	case ingest.Unchanged:
		return plain, "Already here"
	case ingest.Skipped:
		return plain, "Skipped"
	case ingest.NeedsUnit:
		return warn, "Needs a unit"
	}
	return bad, "Failed"
}

// counts has a reading for each verdict that some file got.
func (i ImportSummary) counts() (counts []reading) {
	for _, verdict := range []ingest.Verdict{ingest.Imported, ingest.Recovered, ingest.Unchanged, ingest.Skipped, ingest.Failed, ingest.NeedsUnit} {
		if _, label := verdictStatus(verdict); i.Verdicts[verdict] > 0 {
			counts = append(counts, reading{Label: label, Number: grouped(i.Verdicts[verdict])})
		}
	}
	return counts
}

// outcome says how a finished import ended, in a clause to follow its name.
func (i ImportSummary) outcome() string {
	switch {
	case !i.Finished():
		return ""
	case i.State == ingest.StateUndone:
		return "what only this import brought has been removed"
	case i.State == ingest.StateAsking:
		return "the weights in this log have no unit. Which did you use in the app?"
	case i.Problem != "":
		return i.Problem
	case i.Only != nil:
		return either(i.Via == ingest.ViaPush, "the last push: ", "") + i.Only.Message
	case i.Verdicts.Files() == 0:
		return "it holds no files"
	}
	var parts []string
	for _, count := range i.counts() {
		parts = append(parts, count.Number+" "+strings.ToLower(count.Label))
	}
	return counted(i.Verdicts.Files(), "file", "files") + ": " + strings.Join(parts, ", ")
}

func capitalized(text string) string {
	_, size := utf8.DecodeRuneInString(text)
	return strings.ToUpper(text[:size]) + text[size:]
}

// asSentence makes a clause stand alone.
func asSentence(clause string) string {
	return either(clause == "", "", capitalized(strings.TrimSuffix(clause, "."))+either(strings.HasSuffix(clause, "?"), "", "."))
}

// FileSize writes a number of bytes for people: "64 KiB".
func FileSize(bytes int64) string {
	return strings.Replace(humanize.IBytes(uint64(max(bytes, 0))), ".0 ", " ", 1)
}

// pathOf leaves out the server's folders, through which a command's paths lead.
func (i ImportSummary) pathOf(file ingest.File) string {
	if i.Via != ingest.ViaCommand {
		return file.Path
	}
	names := strings.Split(file.Path, "/")
	archive := slices.IndexFunc(names, func(name string) bool { return strings.EqualFold(path.Ext(name), ".zip") })
	return strings.Join(names[either(archive >= 0, archive, len(names)-1):], "/")
}

func (i ImportSummary) origin() string {
	way := map[ingest.Via]string{ingest.ViaAPI: " · sent with a key", ingest.ViaCommand: " · imported by command", ingest.ViaPush: " · a day's pushes from your phone"}[i.Via]
	return either(i.SizeBytes > 0, " · "+FileSize(i.SizeBytes), "") + way
}
