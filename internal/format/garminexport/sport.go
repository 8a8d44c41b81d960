package garminexport

import (
	"strings"

	"github.com/musette/musette/internal/fitness"
)

type sport struct {
	main fitness.Sport
	sub  string
}

// sports holds Garmin's activity types that fitness.ParseSport does not place,
// or places otherwise than the workout's FIT file does. A summary and its file
// merge only when their sports agree, or one of them has none.
var sports = map[string]sport{
	"indoor_running":           {fitness.Running, "indoor"},
	"obstacle_run":             {fitness.Running, "obstacle"},
	"bmx":                      {fitness.Cycling, "bmx"},
	"downhill_biking":          {fitness.Cycling, "downhill"},
	"recumbent_cycling":        {fitness.Cycling, "recumbent"},
	"enduro_mtb":               {fitness.Cycling, "mountain"},
	"e_enduro_mtb":             {fitness.Cycling, "e_bike"},
	"indoor_hand_cycling":      {fitness.Cycling, "hand"},
	"indoor_walking":           {fitness.Walking, "indoor"},
	"rucking":                  {fitness.Hiking, "rucking"},
	"indoor_climbing":          {fitness.Climbing, "indoor"},
	"backcountry_snowboarding": {fitness.Snowboarding, "backcountry"},
	"jump_rope":                {fitness.Cardio, "jump_rope"},
	"dance":                    {fitness.Cardio, "dance"},
	"kiteboarding":             {fitness.WaterSport, "kitesurfing"},
	"wind_kite_surfing":        {fitness.WaterSport, ""},
	"whitewater_rafting":       {fitness.WaterSport, "rafting"},
	"waterskiing":              {fitness.WaterSport, "water_skiing"},
	"wakesurfing":              {fitness.WaterSport, "wakesurfing"},
	"water_tubing":             {fitness.WaterSport, "water_tubing"},
	"ice_hockey":               {fitness.TeamSport, "hockey"},
	"field_hockey":             {fitness.TeamSport, "hockey"},
	"paddelball":               {fitness.RacketSport, "padel"},
	"platform_tennis":          {fitness.RacketSport, "platform_tennis"},
}

// Sport places one of Garmin's activity types, such as "trail_running". For one
// that it does not know it goes by sportType, the sport in the FIT file.
func Sport(activityType, sportType string) (_ fitness.Sport, sub string) {
	// The endings mark revisions of Garmin's list, and its winter sports.
	name := strings.TrimSuffix(strings.TrimSuffix(fitness.Slug(activityType), "_v2"), "_ws")
	switch own, listed := sports[name]; {
	case name == "multi_sport" || name == multisport:
		return fitness.Other, multisport
	case listed:
		return own.main, own.sub
	case strings.HasSuffix(name, "transition"):
		return fitness.Transition, ""
	case strings.HasSuffix(name, "_diving") && name != "sky_diving":
		return fitness.WaterSport, "diving"
	}
	main, sub, known := fitness.ParseSport(name)
	if known {
		return main, sub
	}
	// The sport type tells skiing from snowboarding, but not one gym machine from another.
	if family, _, _ := fitness.ParseSport(sportType); family.Known() && !strings.EqualFold(sportType, "fitness_equipment") {
		return family, ""
	}
	return main, sub
}

// HasStrokes reports whether Garmin's "strokes" of a sport are strokes. For the
// others the field counts steps or turns of the pedals.
func HasStrokes(sport fitness.Sport) bool {
	return sport == fitness.Swimming || sport == fitness.Rowing || sport == fitness.Paddling
}

// Group is what the legs of the multisport event with an id share.
func Group(eventID string) string { return multisport + "-" + eventID }
