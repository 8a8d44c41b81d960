package workout

import (
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/musette/musette/internal/fitness"
)

// Kind is what a session type, or a vendor's activity type, stands for.
type Kind struct {
	// Sport is Other for rest, for a multisport type and for an unknown one.
	// Mobility of every kind is Yoga.
	Sport fitness.Sport
	Sub   string
	Rest  bool
	// Multisport types have legs. Implied has the sports that their name stands for.
	Multisport bool
	Implied    []fitness.Sport
	// Known says that every word of the type is understood.
	Known bool
}

// typeNames adds the names of plans to those that fitness.ParseSport knows.
var typeNames = []struct {
	sport fitness.Sport
	sub   string
	names string
}{
	{fitness.Running, "", "fartlek strides parkrun marathon half_marathon 5k 10k"},
	{fitness.Cycling, "", "ftp ftp_test ramp_test"},
	{fitness.Cycling, "indoor", "trainer turbo spin zwift rollers"},
	{fitness.Strength, "", "gym functional_strength lift leg_day upper_body lower_body full_body core calisthenics resistance"},
	{fitness.Yoga, "mobility", "stretch rehab prehab physio breathwork foam_rolling foam_roll"},
	{fitness.Cardio, "hiit", "plyometrics plyo bootcamp hyrox"},
	{fitness.WaterSport, "aqua_jogging", "aqua_jogging aqua_jog aqua_running pool_running water_running"},
	{fitness.RacketSport, "padel", "paddelball"},
}

// typeWords are the words of a type that name no sport.
const typeWords = "easy long short light steady recovery endurance base aerobic zone z tempo threshold sweet spot sweetspot vo vo2 vo2max max " +
	"interval intervals hill hills hilly repeats speed sprint sprints race pace test time trial progression progressive hard key " +
	"technique drill drills skills social group club commute morning evening shakeout opener openers day session training workout " +
	"indoor outdoor pool open water trail road track gravel mountain virtual upper lower full body leg legs and to off the min mins k km"

var versionOrNumber = regexp.MustCompile(`^[vz]?[0-9]+(k|km|min|mins|h)?$`)

func listed(list, word string) bool {
	return word != "" && strings.Contains(" "+list+" ", " "+word+" ")
}

// KindOf reads a type as agents, athletes and vendors spell it. Only the exact
// names of rest are rest, so "forest_run" and "rest_then_run" are runs.
func KindOf(name string) Kind {
	slug := strings.TrimSuffix(fitness.Slug(name), "_v2")
	// Slug drops the letters of other alphabets, which may say anything.
	legible := !strings.ContainsFunc(name, func(r rune) bool { return r > unicode.MaxASCII })
	if legible && listed("rest rest_day off day_off recovery_day complete_rest", slug) {
		return Kind{Sport: fitness.Other, Rest: true, Known: true}
	}
	if sport, sub := sportNamed(slug); sport.Known() {
		return Kind{Sport: sport, Sub: sub, Known: legible}
	}
	kind, words := Kind{Sport: fitness.Other, Known: legible}, strings.Split(strings.ReplaceAll(slug, "multi_sport", "multisport"), "_")
	var sports []fitness.Sport
	for _, word := range words {
		// These name a sport only where no other word does: "treadmill_walk", "strength_and_mobility".
		if listed("treadmill 5k 10k core mobility rehab", word) && slices.ContainsFunc(words, func(other string) bool {
			sport, _ := sportNamed(other)
			return sport.Known() && !listed("treadmill 5k 10k mobility rehab "+word, other)
		}) {
			continue
		}
		implied, multi := multisportNamed(word)
		if sport, sub := sportNamed(word); sport.Known() {
			if implied = []fitness.Sport{sport}; sub != "" {
				kind.Sub = sub
			}
		} else if !multi && !listed(typeWords+" olympic half ironman ultra", word) && !versionOrNumber.MatchString(word) {
			kind.Known = false
		}
		kind.Multisport, sports = kind.Multisport || multi, append(sports, implied...)
	}
	slices.Sort(sports)
	switch sports = slices.Compact(sports); {
	case kind.Multisport || len(sports) > 1:
		kind.Multisport, kind.Implied, kind.Sub = true, sports, ""
	case len(sports) == 0:
		kind.Known = false
	default:
		kind.Sport = sports[0]
		for _, word := range words {
			if listed("indoor virtual treadmill pool trail road track gravel mountain", word) {
				kind.Sub = word
			}
		}
		if strings.Contains(slug, "open_water") {
			kind.Sub = "open_water"
		}
	}
	return kind
}

func sportNamed(slug string) (fitness.Sport, string) {
	for _, row := range typeNames {
		if listed(row.names, slug) {
			return row.sport, row.sub
		}
	}
	if sport, sub, ok := fitness.ParseSport(slug); ok {
		return sport, sub
	}
	return fitness.Other, ""
}

// multisportNamed gives the sports that a word stands for. A brick is whatever its legs are.
func multisportNamed(word string) (implied []fitness.Sport, ok bool) {
	switch word {
	case "triathlon", "tri", "ironman":
		return []fitness.Sport{fitness.Swimming, fitness.Cycling, fitness.Running}, true
	case "duathlon":
		return []fitness.Sport{fitness.Running, fitness.Cycling}, true
	case "aquathlon", "swimrun":
		return []fitness.Sport{fitness.Swimming, fitness.Running}, true
	case "aquabike":
		return []fitness.Sport{fitness.Swimming, fitness.Cycling}, true
	}
	return nil, word == "brick" || word == "multisport"
}

// Indoor reports whether the weather does not matter to it.
func (k Kind) Indoor() bool {
	return listed("indoor virtual treadmill pool aqua_jogging", k.Sub) || k.Sport == fitness.Strength || k.Sport == fitness.Yoga || k.Sport == fitness.Cardio
}

func (k Kind) onFoot() bool {
	return k.Sport == fitness.Running || k.Sport == fitness.Walking || k.Sport == fitness.Hiking
}

// Matches reports whether a recorded activity is of this kind. For a multisport
// session, ask the kind of each leg. Rest and unknown kinds match nothing.
func (k Kind) Matches(sport fitness.Sport, sub, name string) bool {
	switch {
	case !k.Sport.Known():
		return false
	case k.Sport == fitness.Yoga && sport == fitness.Other:
		return slices.ContainsFunc([]string{"mobility", "stretch", "yoga", "pilates", "foam_roll", "breathwork", "rehab"}, func(word string) bool {
			return strings.Contains(fitness.Slug(name+" "+sub), word)
		})
	case k.Sport == fitness.Strength && sport == fitness.Cardio:
		return sub == "" // watches record gym sessions as indoor cardio
	case listed("racket_sport team_sport water_sport combat_sport", string(sport)) && k.Sub != "" && sub != "":
		return k.Sport == sport && k.Sub == sub
	}
	return k.Sport == sport
}

// CapacitySports are those whose longest session is tracked.
func CapacitySports() []fitness.Sport {
	return []fitness.Sport{fitness.Running, fitness.Cycling, fitness.Swimming, fitness.Strength}
}
