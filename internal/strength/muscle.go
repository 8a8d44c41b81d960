package strength

import (
	"slices"
	"strings"

	"github.com/musette/musette/internal/provider/gymtimer"
)

// muscleRules give the prime movers of common exercises, as FIT files, Strong and
// Hevy name them. The first rule that fits wins, so a special case stands before
// its general one. A bar parts alternatives, and a plus joins phrases that must
// all be in the name. Phrases are as words spells them.
var muscleRules = [...]struct{ phrases, muscles string }{
	{"calf|calve|heel raise", "calves"},
	{"leg press", "quads glutes"},
	{"wrist|forearm curl|dead hang|plate pinch|gripper", "forearms"},
	{"rowing|rower|indoor row|ski erg|battle rope|jump rope|jumping jack|ladder", "cardio"},
	{"clean|snatch|jerk|thruster|burpee|get up|man maker|olympic lift|total body|wall ball|high pull", "fullBody"},
	{"leg curl|hamstring curl|nordic|glute ham", "hamstrings"},
	{"romanian|rdl|stiff+deadlift|straight leg deadlift|single leg+deadlift|good morning", "hamstrings glutes"},
	{"deadlift|rack pull", "back glutes hamstrings"},
	{"squat|lunge|step up|step over|box jump|pistol", "quads glutes"},
	{"crunch|sit up|curl up|plank|side bridge|hip dip|russian twist|rollout|roll out|ab wheel|pallof|dead bug|mountain climber", "abs"},
	{"shoulder abduction|upright row", "shoulders"},
	{"face pull|reverse+fly|rear delt|rear fly|rear lateral|pull apart|bent over lateral", "shoulders back"},
	{"handstand|pike push up|shoulder push up", "shoulders triceps"},
	{"diamond push up|close grip+bench|tricep+push up", "chest triceps"},
	{"push up|press up", "chest triceps shoulders"},
	{"shoulder press|overhead+barbell press|overhead+dumbbell press|overhead press|military press|arnold|push press|strict press|ohp|landmine press|z press", "shoulders triceps"},
	{"bench press|chest press|floor press|board press", "chest triceps shoulders"},
	{"straight arm+pull down|straight arm+push down|pullover|pull over|shrug", "back"},
	{"bench dip|tricep|skull crusher|skullcrusher|french press|jm press|push down|press down", "triceps"},
	{"incline+press|decline+press", "chest triceps shoulders"},
	{"dip", "chest triceps"},
	{"fly|crossover|cross over|pec deck|butterfly", "chest"},
	{"muscle up|pull up|chin up|pull down|row", "back biceps"},
	{"kettlebell+swing|dumbbell+swing|hip swing|pull through|reverse hyperextension", "glutes hamstrings"},
	{"back extension|hyperextension|superman", "back glutes"},
	{"hip thrust|hip raise|hip lift|bridge|glute|donkey kick|abduction|abductor|clam|clamshell|fire hydrant|hip extension|hip stability|hip+rotation|band walk|monster walk|side lying leg raise", "glutes"},
	{"leg extension|knee extension|wall sit", "quads"},
	{"lateral raise|front raise|side raise|y raise|scaption|external rotation|internal rotation|shoulder stability", "shoulders"},
	{"hammer curl|reverse+curl|zottman", "biceps forearms"},
	{"curl|bicep", "biceps"},
	{"carry|farmer", "forearms abs"},
	{"ab|abdominal|core|oblique|leg raise|knee raise|toe to bar|knee to elbow|chop|woodchop|woodchopper|hollow|v up|side bend|jackknife|flutter kick|l sit|bird dog|torso rotation", "abs"},
	{"plyo", "quads glutes calves"},
	{"sled|tire|slam|sandbag|sledge hammer", "fullBody"},
	{"cardio|treadmill|run|running|jog|sprint|bike|cycling|elliptical|stair|floor climb|skipping|swimming|hiking", "cardio"},
}

// mentions reports whether a name fits a rule's phrases.
func mentions(name []string, phrases string) bool {
	// "Snatch grip" says how a bar is held, not what is done with it.
	text := strings.NewReplacer(" snatch grip ", " ", " clean grip ", " ").Replace(" " + strings.Join(name, " ") + " ")
	for alternative := range strings.SplitSeq(phrases, "|") {
		if !slices.ContainsFunc(strings.Split(alternative, "+"), func(phrase string) bool { return !strings.Contains(text, " "+phrase+" ") }) {
			return true
		}
	}
	return false
}

// MusclesOf gives the prime movers of a common exercise by its English name, and none for any other.
func MusclesOf(exercise string) []gymtimer.Muscle {
	name := words(exercise)
	for _, rule := range muscleRules {
		if mentions(name, rule.phrases) {
			return gymtimer.ParseMuscles(strings.Fields(rule.muscles))
		}
	}
	return nil
}

// warmsUp reports whether an exercise is a warm-up by nature.
func warmsUp(exercise string) bool {
	return mentions(words(exercise), "warm up|stretch|stretching|foam roll|foam rolling|arm circle|ankle circle|leg swing|mobility")
}

// assisted reports whether an exercise's weight helps the athlete, and so is no load.
func assisted(exercise string) bool { return mentions(words(exercise), "assisted") }
