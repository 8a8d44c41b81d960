package fitness

import (
	"slices"
	"strings"
)

// Sport is a kind of activity, in lower case. Finer kinds are a sub-sport
// beside it, such as "trail" or "indoor".
type Sport string

// The sports. Other also stands for a sport that the source does not name.
const (
	Running            Sport = "running"
	Cycling            Sport = "cycling"
	Swimming           Sport = "swimming"
	Strength           Sport = "strength"
	Walking            Sport = "walking"
	Hiking             Sport = "hiking"
	Rowing             Sport = "rowing"
	Paddling           Sport = "paddling"
	CrossCountrySkiing Sport = "cross_country_skiing"
	AlpineSkiing       Sport = "alpine_skiing"
	Snowboarding       Sport = "snowboarding"
	Skating            Sport = "skating"
	Climbing           Sport = "climbing"
	Cardio             Sport = "cardio"
	Yoga               Sport = "yoga"
	RacketSport        Sport = "racket_sport"
	TeamSport          Sport = "team_sport"
	WaterSport         Sport = "water_sport"
	CombatSport        Sport = "combat_sport"
	Golf               Sport = "golf"
	Transition         Sport = "transition"
	Other              Sport = "other"
)

// Sports lists every sport, the common ones first.
func Sports() []Sport {
	return []Sport{
		Running, Cycling, Swimming, Strength, Walking, Hiking, Rowing, Paddling,
		CrossCountrySkiing, AlpineSkiing, Snowboarding, Skating, Climbing, Cardio, Yoga,
		RacketSport, TeamSport, WaterSport, CombatSport, Golf, Transition, Other,
	}
}

// Known reports whether s names a particular sport.
func (s Sport) Known() bool { return s != "" && s != Other }

// Label is the sport's name as pages show it.
func (s Sport) Label() string {
	if s == "" {
		s = Other
	}
	return strings.ToUpper(string(s[:1])) + strings.ReplaceAll(string(s[1:]), "_", " ")
}

// sportNames lists how files, apps and people spell sports, as slugs.
var sportNames = []struct {
	sport Sport
	sub   string
	names string
}{
	{Running, "", "run runs jog jogging"},
	{Running, "road", "street_running road_running"},
	{Running, "trail", "trail_run trail_running"},
	{Running, "track", "track_running track_run"},
	{Running, "treadmill", "treadmill treadmill_running indoor_running indoor_run"},
	{Running, "virtual", "virtual_run virtual_running"},
	{Running, "ultra", "ultra_run ultra_running"},
	{Cycling, "", "ride rides bike biking bicycle cycle velomobile"},
	{Cycling, "road", "road_biking road_cycling road_bike"},
	{Cycling, "mountain", "mountain_biking mountain_bike mountain_bike_ride mtb"},
	{Cycling, "gravel", "gravel_cycling gravel_ride gravel_biking"},
	{Cycling, "cyclocross", "cyclocross"},
	{Cycling, "track", "track_cycling"},
	{Cycling, "indoor", "indoor_cycling indoor_biking spinning"},
	{Cycling, "virtual", "virtual_ride virtual_cycling"},
	{Cycling, "e_bike", "e_biking e_bike ebike e_bike_ride ebike_ride e_bike_fitness e_bike_mountain e_mountain_bike_ride emountain_bike_ride"},
	{Cycling, "hand", "handcycle hand_cycling"},
	{Swimming, "", "swim swims"},
	{Swimming, "pool", "lap_swimming pool_swimming pool_swim"},
	{Swimming, "open_water", "open_water open_water_swimming open_water_swim"},
	{Strength, "", "strength_training weight_training weightlifting weights lifting"},
	{Strength, "crossfit", "crossfit cross_fit"},
	{Walking, "", "walk walks casual_walking speed_walking nordic_walking"},
	{Hiking, "", "hike hikes trekking"},
	{Hiking, "mountaineering", "mountaineering"},
	{Hiking, "snowshoe", "snowshoe snowshoeing snow_shoe"},
	{Rowing, "", "row"},
	{Rowing, "indoor", "indoor_rowing virtual_row"},
	{Paddling, "kayak", "kayak kayaking"},
	{Paddling, "canoe", "canoe canoeing"},
	{Paddling, "stand_up", "stand_up_paddling stand_up_paddleboarding"},
	{CrossCountrySkiing, "", "nordic_ski nordic_skiing xc_skiing"},
	{CrossCountrySkiing, "skate", "skate_skiing"},
	{CrossCountrySkiing, "roller", "roller_ski roller_skiing"},
	{AlpineSkiing, "", "alpine_ski downhill_skiing resort_skiing"},
	{AlpineSkiing, "backcountry", "backcountry_ski backcountry_skiing ski_touring"},
	{Snowboarding, "", "snowboard resort_snowboarding"},
	{Skating, "ice", "ice_skate ice_skating"},
	{Skating, "inline", "inline_skate inline_skating"},
	{Climbing, "", "rock_climb rock_climbing indoor_climbing"},
	{Climbing, "bouldering", "bouldering"},
	{Cardio, "", "cardio_training indoor_cardio fitness_equipment"},
	{Cardio, "elliptical", "elliptical"},
	{Cardio, "stairs", "stair_stepper stair_climbing floor_climbing"},
	{Cardio, "hiit", "hiit high_intensity_interval_training"},
	{Yoga, "pilates", "pilates"},
	{Yoga, "mobility", "mobility flexibility_training stretching"},
	{RacketSport, "", "racket"},
	{Transition, "", "transitions"},
	{Other, "", "generic unknown workout training activity all"},
}

// sportFamilies lists sports whose own name becomes the sub-sport.
var sportFamilies = map[Sport]string{
	RacketSport: "tennis table_tennis badminton squash pickleball padel racquetball",
	TeamSport:   "soccer football american_football basketball volleyball baseball rugby hockey cricket lacrosse handball",
	WaterSport:  "surfing windsurf windsurfing kitesurf kitesurfing sail sailing wakeboarding water_skiing diving snorkeling rafting",
	CombatSport: "boxing mixed_martial_arts martial_arts kickboxing",
}

// ParseSport reads a sport as files, apps and people spell it: "Biking",
// "Trail Run", "VirtualRide". A name it does not know gives Other, with the
// name as the sub-sport, and ok false.
func ParseSport(name string) (sport Sport, sub string, ok bool) {
	slug := Slug(name)
	if slices.Contains(Sports(), Sport(slug)) {
		return Sport(slug), "", true
	}
	for _, row := range sportNames {
		if slices.Contains(strings.Fields(row.names), slug) {
			return row.sport, row.sub, true
		}
	}
	for sport, names := range sportFamilies {
		if slices.Contains(strings.Fields(names), slug) {
			return sport, slug, true
		}
	}
	return Other, slug[:min(len(slug), 40)], false
}
