package fit

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/muktihari/fit/profile/typedef"

	"github.com/musette/musette/internal/fitness"
)

// sport is a sport and sub-sport in Musette's words.
type sport struct {
	main fitness.Sport
	sub  string
	// whole marks a multisport event as a whole, rather than one of its legs.
	whole bool
}

// profileName is the profile's name for a value, or empty when it has none.
func profileName(value fmt.Stringer) string {
	if name := value.String(); !strings.Contains(name, "Invalid(") {
		return strings.ToLower(name)
	}
	return ""
}

// ownSports lists the profile's sports that fitness.ParseSport does not place.
var ownSports = map[typedef.Sport]sport{
	typedef.SportJumpRope:    {main: fitness.Cardio, sub: "jump_rope"},
	typedef.SportDance:       {main: fitness.Cardio, sub: "dance"},
	typedef.SportWakesurfing: {main: fitness.WaterSport, sub: "wakesurfing"},
	typedef.SportWaterTubing: {main: fitness.WaterSport, sub: "water_tubing"},
}

// subSports respells sub-sports, and gives the sport that each implies on a
// gym machine or under a generic profile. An empty one says nothing.
var subSports = map[typedef.SubSport]sport{
	typedef.SubSportGeneric:           {},
	typedef.SubSportAll:               {},
	typedef.SubSportExercise:          {},
	typedef.SubSportNavigate:          {},
	typedef.SubSportTrackMe:           {},
	typedef.SubSportMap:               {},
	typedef.SubSportResort:            {},
	typedef.SubSportStreet:            {sub: "road"},
	typedef.SubSportVirtualActivity:   {sub: "virtual"},
	typedef.SubSportSpin:              {main: fitness.Cycling, sub: "indoor"},
	typedef.SubSportIndoorHandCycling: {main: fitness.Cycling, sub: "hand"},
	typedef.SubSportIndoorRunning:     {main: fitness.Running, sub: "indoor"},
	typedef.SubSportIndoorWalking:     {main: fitness.Walking, sub: "indoor"},
	typedef.SubSportIndoorSkiing:      {main: fitness.CrossCountrySkiing, sub: "indoor"},
	typedef.SubSportIndoorClimbing:    {main: fitness.Climbing, sub: "indoor"},
}

// activitySports gives the sport of a record's activity type. Walking is left
// out, since runs have records of that type too.
var activitySports = map[typedef.ActivityType]sport{
	typedef.ActivityTypeRunning:  {main: fitness.Running},
	typedef.ActivityTypeCycling:  {main: fitness.Cycling},
	typedef.ActivityTypeSwimming: {main: fitness.Swimming},
}

func readSport(m message, sportField, subField byte) sport {
	return mapSport(typedef.Sport(m.code(sportField)), typedef.SubSport(m.code(subField)))
}

func mapSport(main typedef.Sport, sub typedef.SubSport) sport {
	outer, own := ownSports[main]
	if !own {
		outer.main, outer.sub, _ = fitness.ParseSport(profileName(main))
	}
	outer.whole = main == typedef.SportMultisport
	inner, respelled := subSports[sub]
	if !respelled {
		inner.main, inner.sub, _ = fitness.ParseSport(profileName(sub))
	}

	vague := main == typedef.SportFitnessEquipment || outer.main == fitness.Other && outer.sub == ""
	switch {
	case vague && inner.main.Known():
		return inner
	case outer.main == fitness.Transition:
	case inner.main.Known() && inner.main != outer.main && inner.sub == "":
		outer.sub = cmp.Or(outer.sub, profileName(sub))
	default:
		outer.sub = cmp.Or(outer.sub, inner.sub)
	}
	return outer
}

func (s sport) countsStrokes() bool {
	return s.main == fitness.Swimming || s.main == fitness.Rowing || s.main == fitness.Paddling
}
