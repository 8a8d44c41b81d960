package workout

import (
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/musette/musette/internal/fitness"
)

// term is a word of the taxonomy.
type term struct {
	name string
	// spellings are its other forms, without the endings that stems strips.
	spellings string
	// implies are the terms that hold for whatever this one holds for.
	implies string
	role    role
}

type role int

const (
	// A modifier narrows an activity, as in "overhead press".
	modifier role = iota
	// An activity is something done. In a sentence it may mean something else: "skip it".
	activity
	// A plain activity means the same in any sentence.
	plain
)

const (
	legs = "leg hip knee ankle "
	feet = legs + "bearing "
	arms = "arm shoulder elbow wrist "
)

// terms has each sport under its name in fitness, and then the movements.
var terms = []term{
	{"running", "run ran jog jogger stride fartlek parkrun marathon treadmill", feet + "impact", plain},
	{"cycling", "ride bike bicycle mtb zwift", "leg hip knee", plain},
	{"swimming", "swim freestyle backstroke breaststroke", "arm shoulder overhead", plain},
	{"walking", "walk", feet, plain},
	{"hiking", "hike trek ruck", feet + "walking", plain},
	{"rowing", "rower erg", arms + "leg hip knee back pull", plain},
	{"strength", "gym weightlift weights lift resistance", "", activity},
	{"yoga", "mobility stretch pilates rehab foam breathwork breathing pose", "", activity},
	{"paddling", "kayak canoe", arms + "back twist", plain},
	{"cross_country_skiing", "", feet + arms + "ski", activity},
	{"alpine_skiing", "", feet + "impact ski", activity},
	{"ski", "", feet, activity},
	{"snowboarding", "snowboard", feet + "impact", plain},
	{"skating", "skate", feet, activity},
	{"climbing", "boulder", arms + feet + "overhead pull hang", activity},
	{"cardio", "elliptical stair stepper", feet, activity},
	{"hiit", "crossfit hyrox bootcamp", feet + arms + "back running jump impact overhead press squat lunge hinge deadlift strength hard", plain},
	{"racket_sport", "racket tennis padel squash badminton pickleball", feet + arms + "running jump impact overhead twist", plain},
	{"team_sport", "soccer football basketball volleyball rugby hockey handball", feet + arms + "running jump impact contact twist", plain},
	{"combat_sport", "martial kickbox spar", feet + arms + "jump impact contact twist", activity},
	{"water_sport", "surf", "", activity},
	{"golf", "", feet + arms + "back walking twist", plain},

	{"jump", "hop plyo plyometric burpee pogo leap", feet + "impact", plain},
	{"skip", "bound jack skater", feet + "jump impact", activity},
	{"sprint", "shuttle", feet + "running impact hard", activity},
	{"impact", "", "", activity},
	{"contact", "collision", "", activity},
	{"squat", "pistol wallsit", feet + "strength", plain},
	{"lunge", "stepup", feet + "strength", plain},
	{"deadlift", "rdl", feet + "back wrist hinge strength", plain},
	{"hinge", "swing goodmorning hyperextension", "leg hip back strength", activity},
	{"clean", "", feet + arms + "back hinge squat pull strength", activity},
	{"snatch", "jerk thruster wallball", feet + arms + "back hinge squat overhead press strength", plain},
	{"press", "", "strength", plain},
	{"pushup", "", arms + "press push strength", plain},
	{"dip", "", arms + "press push strength", activity},
	{"push", "sled", "strength", activity},
	{"pullup", "chinup pulldown muscleup", arms + "overhead pull hang strength", plain},
	{"row", "", arms + "back pull strength", activity},
	{"pull", "shrug pullover", arms + "strength", activity},
	{"curl", "", "strength", activity},
	{"extension", "kickback pushdown skullcrusher", "strength", activity},
	{"raise", "", "strength", activity},
	{"fly", "flye flies crossover pec scaption", "arm shoulder strength", activity},
	{"carry", "carries", feet + arms + "back strength", activity},
	{"hang", "", arms + "overhead", activity},
	{"bridge", "thrust", "leg hip", activity},
	{"plank", "", "core arm shoulder", plain},
	{"crunch", "situp", "core back", plain},
	{"twist", "rotation rotate chop woodchop woodchopper", "", activity},
	{"throw", "slam", arms + "overhead twist", activity},
	{"core", "ab abdominal deadbug birddog hollow superman rollout pallof oblique windmill", "", activity},
	{"stability", "balance clam clamshell abduction adduction abductor adductor activation hydrant", "", activity},
	{"kneel", "", "", activity},

	{"hard", "intense intensity interval tempo threshold speed fast race vo maximal", "", modifier},
	{"overhead", "military arnold handstand", arms, modifier},
	{"bench", "chest", arms, modifier},
	{"bearing", "", "", modifier},
	{"leg", "hamstring quad quadricep glute nordic thigh", "hip knee", modifier},
	{"hip", "groin", "leg", modifier},
	{"knee", "", "leg", modifier},
	{"ankle", "calf calves foot feet heel achilles shin tibialis", "leg", modifier},
	{"arm", "bicep tricep", "elbow", modifier},
	{"shoulder", "delt lateral", "arm", modifier},
	{"elbow", "", "arm", modifier},
	{"wrist", "grip forearm", "arm", modifier},
	{"back", "spine spinal lumbar", "", modifier},
}

// phrases are read before single words, each pair as from and to.
var phrases = strings.Fields(`
	aqua_jogging water_sport  aqua_jog water_sport  aqua_running water_sport  pool_running water_sport  water_running water_sport
	treadmill_walk walk  walking_lunge lunge  farmers_walk carry  farmer_walk carry  farmer_s_walk carry  monster_walk hip_stability  band_walk hip_stability
	bicycle_crunch crunch  runners_stretch stretch  mountain_climber plank_knee  leg_swing hip_mobility  arm_swing shoulder_mobility
	shoulder_press overhead_press  push_press overhead_press  strict_press overhead_press  ohp overhead_press  pallof_press core
	pike_push_up overhead_pushup  push_up pushup  press_up pushup  pull_up pullup  chin_up pullup  pull_down pullup  muscle_up pullup  sit_up situp  step_up stepup
	wall_sit wallsit  wall_ball wallball  good_morning goodmorning  dead_lift deadlift  dead_bug deadbug  bird_dog birddog
	skull_crusher skullcrusher  cat_cow mobility  high_knee running  butt_kick running  double_under jump  back_squat squat_back
	all_out hard  lower_body leg  upper_body arm  lower_back back  weight_bearing bearing  weight_training strength  rock_climb climbing
	triathlon swim_bike_run  duathlon bike_run  aquathlon swim_run  swimrun swim_run  ironman swim_bike_run`)

var (
	letters = regexp.MustCompile(`[a-z]+`)
	// termOf finds a term by its name or any spelling.
	termOf = func() map[string]term {
		index := map[string]term{}
		for _, t := range terms {
			for _, spelling := range strings.Fields(t.name + " " + t.spellings) {
				index[spelling] = t
			}
		}
		return index
	}()
)

// stems lists what a word may be a form of, itself first.
func stems(word string) []string {
	all := []string{word}
	for _, ending := range []string{"s", "es", "ing", "ed"} {
		if stem, cut := strings.CutSuffix(word, ending); cut && len(stem) > 1 {
			all = append(all, stem, stem+"e")
			if n := len(stem); stem[n-1] == stem[n-2] {
				all = append(all, stem[:n-1])
			}
		}
	}
	return all
}

// wordsOf splits text into words, with those of the taxonomy under their term's name.
func wordsOf(text string) (words []string) {
	text = strings.Map(func(r rune) rune {
		if unicode.In(r, unicode.Cf, unicode.Mn) { // what cannot be seen, or only adorns a letter, parts no word
			return -1
		}
		return r
	}, text)
	slug := "_" + strings.Join(letters.FindAllString(fitness.Slug(text), -1), "_") + "_"
	for i := 0; i < len(phrases); i += 2 {
		if !strings.Contains(slug, phrases[i]) {
			continue
		}
		for _, ending := range []string{"_", "s_", "es_", "ing_"} {
			slug = strings.ReplaceAll(slug, "_"+phrases[i]+ending, "_"+phrases[i+1]+"_")
		}
	}
	for word := range strings.SplitSeq(strings.ReplaceAll(strings.Trim(slug, "_"), "water_sport", "surf"), "_") {
		if word != "" {
			words = append(words, nameOf(word))
		}
	}
	return words
}

func nameOf(word string) string {
	for _, stem := range stems(word) {
		if t, found := termOf[stem]; found {
			return t.name
		}
	}
	// These are in no other word, so they are found when glued to one: "boxjumps".
	for _, part := range []string{"jump", "jog", "sprint", "squat", "lunge", "deadlift", "burpee", "swim", "running"} {
		if strings.Contains(word, part) && !strings.Contains(word, "plunge") {
			return termOf[part].name
		}
	}
	return word
}

// withImplied adds to words all that they imply.
func withImplied(words []string) []string {
	all := slices.Clone(words)
	for _, word := range words {
		all = append(all, strings.Fields(termOf[word].implies)...)
	}
	has := func(word string) bool { return slices.Contains(all, word) }
	// A press, curl or raise is of the arms unless it says otherwise.
	if !has("leg") && !has("back") && slices.ContainsFunc([]string{"press", "curl", "raise", "extension", "push"}, has) {
		all = append(all, strings.Fields(arms)...)
	}
	// A row is a lift, unless it is by the metre or the calorie.
	if slices.Contains(words, "row") && slices.ContainsFunc(words, func(w string) bool { return listed("indoor m cal calorie", w) }) {
		all = append(all, "rowing")
	}
	return all
}

func isActivity(word string) bool { return termOf[word].role != modifier }

// IsHold reports whether an exercise is held for a time rather than repeated.
func IsHold(name string) bool {
	words := wordsOf(name)
	if len(words) == 0 || strings.Contains(fitness.Slug(name), "mountain") {
		return false
	}
	// The last word tells "side plank" from "plank to push-up" and "hang clean".
	return listed("plank hang carry hold", words[len(words)-1]) || strings.HasSuffix(fitness.Slug(name), "wall_sit")
}
