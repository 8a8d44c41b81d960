package tymewear_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/musette/musette/internal/provider/tymewear"
)

func TestTiming(t *testing.T) {
	for members, want := range map[string]string{
		`"unix_timestamp":1740819600,"time_stamp":"2025-03-01T10:00:00Z","tz_offset":"1.0"`:  "2025-03-01T10:00:00+01:00 off by 3600",
		`"unix_timestamp":"1740819600","time_stamp":"2025 Mar 01 10:00:00","tz_offset":1`:    "2025-03-01T10:00:00+01:00 off by 0",
		`"unix_timestamp":1740819600,"time_stamp":"2025-03-01T11:00:00+02:00"`:               "2025-03-01T11:00:00+02:00 off by 0",
		`"unix_timestamp":1740819600000,"time_stamp":"2025-03-01T10:00:00Z","tz_offset":"1"`: "2025-03-01T10:00:00+01:00",
		`"time_stamp":"2025-03-01T10:00:00.25","tz_offset":"-03:30"`:                         "2025-03-01T10:00:00-03:30",
		`"time_stamp":"2025 Mar 01 10:00:00","tz_offset":"24"`:                               "2025-03-01T10:00:00+09:00",
		`"time_stamp":"yesterday","tz_offset":"NaN"`:                                         "0001-01-01T00:00:00Z",
	} {
		timing := tymewear.Row{Object: tymewear.ObjectOf([]byte("{" + members + "}"))}.Timing(time.FixedZone("", 9*3600))
		got := timing.Start.Format(time.RFC3339)
		if timing.DeltaS != nil {
			got += fmt.Sprint(" off by ", *timing.DeltaS)
		}
		equal(t, members, got, want)
	}
}

func TestKindAndLength(t *testing.T) {
	for members, want := range map[string]struct {
		Kind    tymewear.Kind
		Seconds *int
	}{
		`"type":"9","type_display":"normal activity","duration":"40:00"`: {tymewear.Normal, new(2400)},
		`"type":"0","type_display":"Ramp TEST","duration":"1:00:05"`:     {tymewear.Test, new(3605)},
		`"type":0,"duration":"1:00","duration_seconds":61`:               {tymewear.Normal, new(61)},
		`"type":"9","duration":"soon"`:                                   {tymewear.Unknown, nil},
	} {
		row := tymewear.RowOf([]byte("{" + members + "}"))
		equal(t, members, row.Kind(), want.Kind)
		equal(t, members, row.Seconds(), want.Seconds)
	}
}
