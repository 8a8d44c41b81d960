package withings

import (
	"encoding/json"
	"math"
	"strings"
	"time"

	"github.com/musette/musette/internal/fitness"
)

// number is a whole number that may be quoted. Null reads as 0.
type number int64

func (n *number) UnmarshalJSON(text []byte) error {
	return json.Unmarshal([]byte(strings.Trim(string(text), `"`)), (*int64)(n))
}

// id is empty for 0, which no record has.
func (n number) id() string {
	if n == 0 {
		return ""
	}
	return decimal(int64(n))
}

// isTime reports whether it can be the Unix second of a record.
func (n number) isTime() bool {
	const year1971, year2099 = 31_536_000, 4_070_908_800
	return n >= year1971 && n < year2099
}

// object is a JSON object, which Withings writes as [] when it is empty.
type object[V any] map[string]V

func (o *object[V]) UnmarshalJSON(text []byte) error {
	var list []json.RawMessage
	if json.Unmarshal(text, &list) == nil && list != nil && len(list) == 0 {
		*o = object[V]{}
		return nil
	}
	return json.Unmarshal(text, (*map[string]V)(o))
}

// Moment is an instant, and the offset where it happened if Withings knows it.
type Moment struct {
	Unix    int64 `json:"unix"`
	OffsetS int32 `json:"offset_s"`
}

// In gives the moment where it happened, or else in zone.
func (m Moment) In(zone *time.Location) time.Time { return fitness.Local(m.Unix, m.OffsetS, zone) }

func (m Moment) day(zone *time.Location) fitness.Date { return fitness.DateOf(m.In(zone)) }

// zones holds the zones that one list has named; an unknown name has nil.
type zones map[string]*time.Location

func (z zones) moment(second number, name string) Moment {
	zone, seen := z[name]
	if !seen && name != "" && name != "Local" {
		zone, _ = time.LoadLocation(name) // without it, the user's zone counts
		z[name] = zone
	}
	if zone == nil {
		return Moment{int64(second), fitness.NoOffset}
	}
	_, offset := time.Unix(int64(second), 0).In(zone).Zone()
	return Moment{int64(second), int32(offset)}
}

// scaled is a value as Withings writes it: a whole number and a power of ten.
type scaled struct{ Value, Unit *float64 }

func (s scaled) real() (float64, bool) {
	if s.Value == nil || s.Unit == nil || math.Abs(*s.Unit) > 20 || math.Abs(*s.Value) > 1e20 {
		return 0, false
	}
	// Dividing by a whole power keeps 118003 at exactly 118.003.
	if *s.Unit < 0 {
		return *s.Value / math.Pow10(int(-*s.Unit)), true
	}
	return *s.Value * math.Pow10(int(*s.Unit)), true
}

// isRelayed reports whether a model is a phone or another platform, whose data
// Withings only passes on.
func isRelayed(model number) bool { return model >= 1051 && model <= 1062 && model != 1061 }

// relay is the source of what Withings passes on. It ranks below any worn device.
var relay = fitness.Source{Provider: fitness.ProviderWithings, Name: "Phone or app", Wear: fitness.InPocket}

// modelName names the models that lists give only by number; it is empty for others.
func modelName(model number) string {
	switch {
	case model >= 1057 && model <= 1059:
		return "Apple Health"
	case isRelayed(model):
		return relay.Name
	}
	return map[number]string{
		44: "BPM Core", 55: "Steel HR", 58: "Pulse HR", 59: "Steel HR Sport", 63: "Sleep mat",
		90: "Move", 91: "Move ECG", 93: "ScanWatch", 94: "ScanWatch 2", 95: "ScanWatch Light",
	}[model]
}

// refused notes a value that the history does not take.
func refused(into *fitness.Collector, taken bool, what fitness.Metric, day fitness.Date) {
	if !taken {
		into.Problemf("%s on %s is out of range", what, day)
	}
}
