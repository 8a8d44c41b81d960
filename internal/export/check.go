package export

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/musette/musette/internal/fitness"
)

// A record may have this many commas, each of which can cost a struct's memory.
const maxCommas = 2 << 20

// decode reads one record strictly. Its errors name keys and never values.
func decode[T any](line []byte) (record T, err error) {
	if bytes.Count(line, []byte(",")) > maxCommas {
		return record, invalid("it is too long")
	}
	decoder := json.NewDecoder(bytes.NewReader(line))
	decoder.DisallowUnknownFields()
	err = decoder.Decode(&record)
	if err == nil {
		if _, err := decoder.Token(); errors.Is(err, io.EOF) {
			return record, nil
		}
		return record, invalid("it is not one JSON record")
	}
	if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok && wrong.Field != "" {
		return record, invalid("its %s is of the wrong type", wrong.Field[strings.LastIndex(wrong.Field, ".")+1:])
	}
	if key, unknown := strings.CutPrefix(err.Error(), "json: unknown field "); unknown {
		return record, invalid("%s is not one of its keys", fitness.CleanLine(key, 60))
	}
	return record, invalid("it is not one JSON record, or has a date that is none")
}

// want is the error of a record whose key has a value that Musette would not have written.
func want(sound bool, key string) error {
	if sound {
		return nil
	}
	return invalid("its %s is missing or not valid", key)
}

func isSlug[T ~string](name T) bool {
	return name != "" && len(name) <= 80 && fitness.Slug(string(name)) == string(name)
}

// isText reports whether text is clean and of at most limit characters.
func isText(text string, limit int) bool {
	return utf8.RuneCountInString(text) <= limit && fitness.CleanText(text, limit) == strings.TrimSpace(text)
}

func isLine(text string, limit int) bool { return isText(text, limit) && !strings.Contains(text, "\n") }

func within[N int | float64](value *N, most N) bool {
	return value == nil || *value >= 0 && *value <= most
}

const secondsPerDay = 24 * 60 * 60

func isOffset[N int | int32](seconds *N) bool {
	return seconds == nil || *seconds >= -secondsPerDay && *seconds <= secondsPerDay
}

// said holds the time at which a source is said to have spoken, in Unix
// microseconds, to about now. A later one would overrule every correction to come.
func said(asOf int64, now time.Time) int64 { return min(asOf, now.Add(24*time.Hour).UnixMicro()) }
