package garminexport

import (
	"regexp"
	"strings"
	"time"

	"github.com/musette/musette/internal/fitness"
	"github.com/musette/musette/internal/format/table"
)

var (
	// slashes is a quick test for what slashedField finds.
	slashes      = regexp.MustCompile(`/\d\d?\\?/\d{4}`)
	slashedField = regexp.MustCompile(`("\w*(?:[dD]ate|[tT]ime)\w*"\s*:\s*")(\d\d?\\?/\d\d?\\?/\d{4}[^"\\]{0,30})"`)
)

// settleDates rewrites dates such as 03/04/2025 with the year first, in the
// order that the file's other dates show. It refuses a file that shows none.
func settleDates(text string) (string, error) {
	if !slashes.MatchString(text) {
		return text, nil
	}
	value := func(field string) string {
		return strings.ReplaceAll(slashedField.FindStringSubmatch(field)[2], `\`, "")
	}
	var dates table.Dates
	slashedField.ReplaceAllStringFunc(text, func(field string) string {
		dates.Learn(value(field))
		return ""
	})
	var err error
	settled := slashedField.ReplaceAllStringFunc(text, func(field string) string {
		key, written := slashedField.FindStringSubmatch(field)[1], value(field)
		if at, err := dates.Read(written, time.UTC); err == nil {
			return key + at.Format(time.RFC3339) + `"`
		}
		if day, err := dates.ReadDay(written); err == nil {
			return key + day.String() + `"`
		}
		if err == nil && dates.Unsure(written) {
			line := 1 + strings.Count(text[:strings.Index(text, field)], "\n")
			err = fitness.Errorf(fitness.Invalid, "line %d: the date %q could have the day or the month first; import the ZIP as Garmin sent it", line, written)
		}
		return field
	})
	return settled, err
}
