package healthkit

import (
	"regexp"
	"strings"

	"github.com/musette/musette/internal/fitness"
)

// The names that Apple's devices go by, whatever their owner called them.
const (
	Watch = "Apple Watch"
	Phone = "iPhone"
)

var (
	watchName  = regexp.MustCompile(`(?i)apple[ -]?watch|iwatch|苹果手表|蘋果手錶|애플 ?워치|アップルウォッチ|^watch$|['’]s? watch$|^watch (von|de|di|van) `)
	phoneName  = regexp.MustCompile(`(?i)iphone|苹果手机|蘋果手機|아이폰|アイフォン|айфон|[آا]يفون|אייפון|^phone$|['’]s? phone$`)
	otherName  = regexp.MustCompile(`(?i)ipad|ipod|airpods`)
	appFor     = regexp.MustCompile(`(?i)\S for (apple watch|iphone|ipad)$`)
	possessive = regexp.MustCompile(`^.*\pL(?:['’]s|s['’]) +(\S)`)
)

// SourceName returns what a source may be called in front of others: Watch or
// Phone when the name says that it is one, else the name without its owner's.
func SourceName(name string) string {
	name = fitness.CleanLine(name, 200)
	switch {
	case appFor.MatchString(name):
	case watchName.MatchString(name):
		return Watch
	case phoneName.MatchString(name):
		return Phone
	case otherName.MatchString(name):
		return otherName.FindString(name)
	}
	return fitness.CleanLine(possessive.ReplaceAllString(name, "$1"), 60)
}

// WearOf says how the source of a name from SourceName is worn.
func WearOf(name string) fitness.Wear {
	switch name {
	case Watch:
		return fitness.OnWrist
	case Phone:
		return fitness.InPocket
	}
	return fitness.Elsewhere
}

// sports lists, as slugs, the workout types that fitness.ParseSport does not know.
var sports = []struct {
	sport      fitness.Sport
	sub, names string
}{
	{fitness.Strength, "", "traditional_strength_training"},
	{fitness.Strength, "functional", "functional_strength_training"},
	{fitness.Strength, "core", "core_training"},
	{fitness.Cardio, "", "mixed_cardio mixed_metabolic_cardio_training cross_training"},
	{fitness.Cardio, "stairs", "stairs step_training"},
	{fitness.Cardio, "jump_rope", "jump_rope"},
	{fitness.Cardio, "dance", "dance cardio_dance social_dance dance_inspired_training"},
	{fitness.Yoga, "mobility", "flexibility cooldown preparation_and_recovery"},
	{fitness.Yoga, "barre", "barre"},
	{fitness.Yoga, "tai_chi", "tai_chi"},
	{fitness.Yoga, "", "mind_and_body"},
	{fitness.Paddling, "", "paddle_sports"},
	{fitness.Skating, "", "skating_sports"},
	{fitness.WaterSport, "", "water_sports water_fitness"},
	{fitness.WaterSport, "surfing", "surfing_sports"},
	{fitness.WaterSport, "diving", "underwater_diving"},
	{fitness.TeamSport, "water_polo", "water_polo"},
	{fitness.TeamSport, "softball", "softball"},
	{fitness.TeamSport, "australian_football", "australian_football"},
	{fitness.CombatSport, "wrestling", "wrestling"},
	{fitness.CombatSport, "fencing", "fencing"},
	{fitness.Other, "multisport", "swim_bike_run multisport"},
}

// Sport reads a workout type, after "HKWorkoutActivityType". One without a
// counterpart gives Other, with its name as the sub-sport, and ok false.
func Sport(name string) (sport fitness.Sport, sub string, ok bool) {
	slug := " " + fitness.Slug(name) + " "
	for _, row := range sports {
		if strings.Contains(" "+row.names+" ", slug) {
			return row.sport, row.sub, true
		}
	}
	return fitness.ParseSport(name)
}

// Indoors is the sub-sport of a sport that was done indoors, or "".
func Indoors(sport fitness.Sport) string {
	switch sport {
	case fitness.Running:
		return "treadmill"
	case fitness.Cycling, fitness.Walking, fitness.Rowing:
		return "indoor"
	}
	return ""
}
