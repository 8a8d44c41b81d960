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

func (a activity) sport() (_ fitness.Sport, sub string) {
	// The endings mark revisions of Garmin's list, and its winter sports.
	name := strings.TrimSuffix(strings.TrimSuffix(fitness.Slug(string(a.ActivityType)), "_v2"), "_ws")
	switch own, listed := sports[name]; {
	case a.Parent.is("true") || name == "multi_sport" || name == multisport:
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
	// The sport type is the FIT file's sport, which tells skiing from
	// snowboarding. For a gym machine it does not tell which.
	if family, _, _ := fitness.ParseSport(string(a.SportType)); family.Known() && !a.SportType.is("fitness_equipment") {
		return family, ""
	}
	return main, sub
}
