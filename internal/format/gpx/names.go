package gpx

import (
	"regexp"
	"strconv"
	"strings"

	"github.com/musette/musette/internal/fitness"
)

// stravaTypes are the numbers that Strava's older exports write as a type.
var stravaTypes = map[int]string{
	1: "Ride", 2: "AlpineSki", 3: "BackcountrySki", 4: "Hike", 5: "IceSkate", 6: "InlineSkate",
	7: "NordicSki", 8: "RollerSki", 9: "Run", 10: "Walk", 11: "Workout", 12: "Snowboard",
	13: "Snowshoe", 14: "Kitesurf", 15: "Windsurf", 16: "Swim", 17: "VirtualRide", 18: "EBikeRide",
	20: "WaterSport", 21: "Canoeing", 22: "Kayaking", 23: "Rowing", 24: "StandUpPaddling", 25: "Surfing",
	26: "Crossfit", 27: "Elliptical", 28: "RockClimbing", 29: "StairStepper", 30: "WeightTraining",
	31: "Yoga", 41: "CrossCountrySkiing",
}

// sport reads a track's type. Other apps number their sports differently, so a
// number counts only in a file of Strava's.
func sport(kind, name, creator string) (fitness.Sport, string) {
	creator = strings.ToLower(creator)
	if code, err := strconv.Atoi(kind); err == nil {
		if kind = ""; strings.Contains(creator, "strava") {
			kind = stravaTypes[code]
		}
	}
	if kind == "" && strings.Contains(creator, "runkeeper") {
		// Runkeeper writes no type, and names a track "Running 3/4/25 7:00 am".
		if found, sub, ok := fitness.ParseSport(name[:max(0, strings.IndexAny(name, "0123456789"))]); ok {
			return found, sub
		}
	}
	found, sub, _ := fitness.ParseSport(kind)
	return found, sub
}

var (
	// address is a web address, with its host as the first group.
	address = regexp.MustCompile(`(?i)(?:https?://(?:www\.)?|www\.)([^/\s)]+)\S*`)
	// clutter is a version, a serial number, or the phrase that makes Strava trust altitudes.
	clutter = regexp.MustCompile(`(?i)\bv?\d+(\.\d+)+\S*|\b\d{6,}\b|\bwith barometer\b|\(\W*\)?$`)
)

// appName reduces a creator such as "Runkeeper - http://www.runkeeper.com" to
// the app's name.
func appName(creator string) string {
	creator = fitness.CleanLine(creator, fitness.MaxName)
	if strings.HasPrefix(strings.ToLower(creator), "strava") {
		return "Strava"
	}
	name := clutter.ReplaceAllString(address.ReplaceAllString(creator, ""), "")
	if name = strings.Trim(name, " -–,:;/|"); name == "" {
		if match := address.FindStringSubmatch(creator); match != nil {
			return match[1]
		}
	}
	return name
}
