package web

import (
	"math"
	"net/url"
	"strconv"
	"strings"

	"github.com/labstack/echo/v4"

	"github.com/musette/musette/internal/account"
	"github.com/musette/musette/internal/fitness"
	"github.com/musette/musette/views"
)

// coachForm reads a form whose controls are named by the coach's JSON keys, and
// keeps the first error. The coach checks the ranges.
type coachForm struct {
	url.Values
	err error
}

func (f *coachForm) fail(err error) {
	if f.err == nil {
		f.err = err
	}
}

func (f *coachForm) text(name string) string {
	return strings.TrimSpace(strings.ReplaceAll(f.Get(name), "\r\n", "\n"))
}

// lines gives those that are not empty.
func (f *coachForm) lines(name string) (lines []string) {
	for line := range strings.Lines(f.Get(name)) {
		if line = strings.TrimSpace(line); line != "" {
			lines = append(lines, line)
		}
	}
	return lines
}

// number is 0 for nothing.
func (f *coachForm) number(name string) float64 {
	n, err := strconv.ParseFloat(f.text(name), 64)
	if err != nil && f.text(name) != "" || math.IsNaN(n) || math.IsInf(n, 0) {
		f.fail(fitness.FieldErrorf(name, "Give a number."))
	}
	return n
}

// whole is 0 for nothing.
func (f *coachForm) whole(name string) int {
	n, err := strconv.Atoi(f.text(name))
	if err != nil && f.text(name) != "" {
		f.fail(fitness.FieldErrorf(name, "Give a whole number."))
	}
	return n
}

func (f *coachForm) date(name string) fitness.Date {
	day, err := fitness.ParseDate(f.text(name))
	if err != nil {
		f.fail(fitness.FieldErrorf(name, "Give a date, written as year-month-day."))
	}
	return day
}

func (f *coachForm) quantity(q views.Quantity, old *float64) *float64 {
	value, err := q.Read(f.Get(q.Name), old)
	f.fail(err)
	return value
}

// refuseCoach is refuse for an error that names a JSON key, as the coach's do for agents: "preferences.goals[2] must be".
func refuseCoach(c echo.Context, err error, showAgain func(echo.Context, views.Form) error) error {
	failure := *fitness.AsError(err)
	if failure.Field == "" {
		return refuse(c, err, showAgain)
	}
	key, _, isItem := strings.Cut(failure.Field[strings.LastIndex(failure.Field, ".")+1:], "[")
	if rest, found := strings.CutPrefix(failure.Message, failure.Field+" "); found && isItem {
		failure.Message = "Each " + rest
	} else if found {
		failure.Message = "This " + rest
	}
	failure.Field = key
	return refuse(c, &failure, showAgain)
}

// numberText is empty for 0, which the coach's records have for a number that was not given.
func numberText[N int | float64](n N) string {
	if n == 0 {
		return ""
	}
	return strconv.FormatFloat(float64(n), 'f', -1, 64)
}

func tickIf(values url.Values, name string, on bool) {
	if on {
		values.Set(name, "on")
	}
}

func isImperial(c echo.Context) bool { return userOf(c).Units == account.Imperial }
