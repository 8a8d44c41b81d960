package withings

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"

	"github.com/musette/musette/internal/fitness"
	"github.com/musette/musette/internal/format/withingscsv"
	"github.com/musette/musette/internal/provider"
)

// Group is what was measured at one time.
type Group struct {
	At       Moment `json:"at"`
	Modified int64  `json:"modified"`
	Device   string `json:"device,omitempty"`
	// Manual marks what was typed in.
	Manual   bool      `json:"manual,omitempty"`
	Measures []Measure `json:"measures"`

	id string
	// foreign marks a goal, or what may be another person's.
	foreign bool
}

// Measure is one value, in the unit of its Column.
type Measure struct {
	Type  int     `json:"type"`
	Value float64 `json:"value"`
	// Segment is the part of the body that a mass is of; empty for the whole.
	Segment string `json:"segment,omitempty"`
}

const (
	typeWeight, typeHeight, typeLean, typeFatRatio, typeFat = 1, 4, 5, 6, 8
	attribUnsure, attribTyped, attribSignUp                 = 1, 2, 4
	categoryReal                                            = 1
)

// counted are the types that have a metric in the history, which also names their column.
var counted = map[int]fitness.Metric{
	typeWeight: fitness.Weight, typeHeight: "height_cm", typeLean: "lean_mass_kg", typeFatRatio: fitness.BodyFat, typeFat: "fat_mass_kg",
	9: fitness.Diastolic, 10: fitness.Systolic, 11: "pulse_bpm", 54: "spo2_pct", 71: "body_temperature_c", 76: "muscle_mass_kg",
	77: "body_water_kg", 88: "bone_mass_kg", 91: "pulse_wave_velocity_mps", 123: "vo2max_ml_kg_min", 170: "visceral_fat_index",
}

// uncounted names the other types. 12 may be the room's temperature, and Withings
// states no unit for 135 to 138.
var uncounted = map[int]string{
	12: "temperature_c", 73: "skin_temperature_c", 130: "afib_ecg_code", 135: "qrs_interval", 136: "pr_interval", 137: "qt_interval",
	138: "qtc_interval", 139: "afib_ppg_code", 155: "vascular_age_years", 158: "nerve_health_left_score", 159: "nerve_health_right_score",
	167: "nerve_health_score", 168: "extracellular_water_kg", 169: "intracellular_water_kg", 173: "lean_mass_kg", 174: "fat_mass_kg",
	175: "muscle_mass_kg", 196: "nerve_response_score", 197: "nerve_response_left_score", 198: "nerve_response_right_score",
	226: "basal_kcal_per_day", 227: "metabolic_age_years", 229: "skin_conductance",
}

// Column names the measure with its unit: "weight_kg", "left_leg_fat_mass_kg", or "type_999".
func (m Measure) Column() string {
	name := cmp.Or(string(counted[m.Type]), uncounted[m.Type], fmt.Sprint("type_", m.Type))
	if m.Segment != "" {
		return m.Segment + "_" + name
	}
	return name
}

var positions = map[int]string{
	0: "right_wrist", 1: "left_wrist", 2: "right_arm", 3: "left_arm", 4: "right_foot", 5: "left_foot", 10: "left_leg", 11: "right_leg", 12: "torso",
}

// segmentOf reads a position. For a pressure or a pulse it only says where the device was.
func segmentOf(kind int, position *int) string {
	const betweenLegs, wholeBody = 6, 7
	perSegment := kind >= 173 && kind <= 175
	switch {
	case !perSegment && !slices.Contains([]int{typeWeight, typeLean, typeFatRatio, typeFat, 76, 77, 88, 168, 169}, kind):
		return ""
	case position != nil && *position != betweenLegs && *position != wholeBody:
		return cmp.Or(positions[*position], fmt.Sprint("position_", *position))
	case perSegment:
		return "segment"
	}
	return ""
}

func groupList() list[Group] {
	return list[Group]{
		call: call{path: "/measure", action: "getmeas"}.with("category", decimal(categoryReal)),
		key:  "measuregrps", noun: "a measurement", kinds: []string{KindMeasures}, parse: parseGroup,
	}
}

func parseGroup(row []byte, known zones) (Group, string, bool) {
	var wire struct {
		GrpID, Attrib, Date, Modified, Category number
		Model, Timezone                         string
		Measures                                []struct {
			scaled
			Type     int
			Position *int
		}
	}
	if json.Unmarshal(row, &wire) != nil || !wire.Date.isTime() || wire.Measures == nil {
		return Group{}, wire.GrpID.id(), false
	}
	// The reply's own zone is the account's of today, not that of the measurement.
	group := Group{
		At: known.moment(wire.Date, wire.Timezone), Modified: int64(wire.Modified), Device: fitness.CleanLine(wire.Model, 60),
		Manual: wire.Attrib == attribTyped || wire.Attrib == attribSignUp,
		id:     wire.GrpID.id(), foreign: wire.Attrib == attribUnsure || wire.Category > categoryReal,
	}
	noFat := false
	for _, given := range wire.Measures {
		value, ok := given.real()
		if !ok {
			return Group{}, group.id, false
		}
		if given.Type == typeHeight {
			value = fitness.Round(100*value, 2)
		}
		measure := Measure{given.Type, value, segmentOf(given.Type, given.Position)}
		if _, isCounted := counted[given.Type]; value == 0 && (isCounted || measure.Segment != "") {
			noFat = noFat || measure == Measure{Type: typeFat} || measure == Measure{Type: typeFatRatio}
		} else if !slices.Contains(group.Measures, measure) {
			group.Measures = append(group.Measures, measure)
		}
	}
	// Withings takes a fat mass that was left empty for 0, and so the whole weight for lean.
	group.Measures = slices.DeleteFunc(group.Measures, func(m Measure) bool { return noFat && m.Type == typeLean })
	return group, group.id, true
}

func (c *Client) readMeasures(ctx context.Context, link provider.Link, sink provider.Sink, window provider.Window) error {
	return c.syncMeasures(ctx, link, sink, window, groupList().during(window))
}

func (c *Client) syncMeasures(ctx context.Context, link provider.Link, sink provider.Sink, window provider.Window, request call) error {
	groups, err := groupList().read(ctx, c, link, sink, window, request)
	if err != nil {
		return err
	}
	for _, group := range joinGroups(groups) {
		if day := group.At.day(link.Zone()); group.foreign || len(group.Measures) == 0 {
			err = sink.Remove(ctx, KindMeasures, group.id)
		} else {
			err = put(ctx, sink, provider.Item{Kind: KindMeasures, ID: group.id, Day: day, Health: func(into *fitness.Collector) { group.collect(into, day) }}, group)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// joinGroups makes one group of those that share an id, which a list can repeat.
func joinGroups(groups []Group) (joined []Group) {
	places := map[string]int{}
	for _, group := range groups {
		i, seen := places[group.id]
		switch {
		case !seen:
			places[group.id], joined = len(joined), append(joined, group)
		case joined[i].foreign:
			joined[i] = group
		case !group.foreign:
			joined[i].Measures = append(joined[i].Measures, slices.DeleteFunc(group.Measures, func(m Measure) bool { return slices.Contains(joined[i].Measures, m) })...)
		}
	}
	return joined
}

func (g Group) collect(into *fitness.Collector, day fitness.Date) {
	_, source, _ := withingscsv.Sources()
	for _, measure := range g.Measures {
		if metric, counts := counted[measure.Type]; counts && measure.Segment == "" {
			refused(into, into.Stream(source, metric).Add(fitness.Reading{Start: g.At.Unix, End: g.At.Unix, Value: measure.Value, OffsetS: g.At.OffsetS}), metric, day)
		}
	}
}
