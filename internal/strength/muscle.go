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
	{"dead hang+curl", "biceps"},
	{"wrist|forearm curl|dead hang|plate pinch|gripper|bar hold", "forearms"},
	{"rowing|rower|indoor row|ski erg|battle rope|jump rope|jumping jack|double under|ladder", "cardio"},
	{"clean|snatch|jerk|thruster|burpee|get up|man maker|olympic lift|total body|wall ball|high pull|hang pull", "fullBody"},
	{"leg curl|hamstring curl|nordic|glute ham", "hamstrings"},
	{"romanian|rdl|stiff+deadlift|straight leg deadlift|single leg+deadlift|good morning", "hamstrings glutes"},
	{"deadlift|rack pull", "back glutes hamstrings"},
	{"squat|lunge|step up|step over|stepover|box jump|depth jump|broad jump|split jump|pistol", "quads glutes"},
	{"crunch|sit up|curl up|plank|side bridge|hip dip|russian twist|rollout|roll out|ab wheel|pallof|dead bug|mountain climber|hip crossover|roll up|teaser", "abs"},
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
	{"muscle up|pull up|chin up|pull down|row|rope climb", "back biceps"},
	{"fly|crossover|cross over|pec deck|butterfly+machine", "chest"},
	{"kettlebell+swing|dumbbell+swing|hip swing|pull through|reverse hyperextension", "glutes hamstrings"},
	{"back extension|hyperextension|superman", "back glutes"},
	{"hip thrust|hip raise|hip lift|bridge|glute|donkey kick|abduction|abductor|clam|clamshell|fire hydrant|hip extension|hip stability|hip+rotation|leg lift+rotation|rear leg extension|rear leg raise|band walk|monster walk|side lying leg raise", "glutes"},
	{"dumbbell+kickback|cable+kickback|overhead+dumbbell extension", "triceps"},
	{"bicep+leg extension", "biceps"},
	{"leg extension|knee extension|wall sit", "quads"},
	{"lateral raise|front raise|side raise|y raise|t raise|i raise|w raise|l raise|v raise|plate raise|shoulder raise|diagonal raise|scaption|external rotation|internal rotation|shoulder stability", "shoulders"},
	{"hammer curl|reverse+curl|zottman", "biceps forearms"},
	{"curl|bicep", "biceps"},
	{"carry|farmer", "forearms abs"},
	{"ab|abdominal|core|oblique|leg raise|knee raise|toe to bar|knee to elbow|chop|woodchop|woodchopper|hollow|v up|side bend|jackknife|flutter kick|l sit|bird dog|torso rotation|knee tuck|leg lowering|windmill", "abs"},
	{"plyo", "quads glutes calves"},
	{"sled|tire|slam|sandbag|sledge hammer", "fullBody"},
	{"cardio|treadmill|run|running|jog|sprint|bike|cycling|spinning|elliptical|stair|floor climb|skipping|swimming|hiking", "cardio"},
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
	return mentions(words(exercise), "warm up|stretch|stretching|foam roll|foam rolling|arm circle|ankle circle|shoulder circle|neck tilt|neck rotation|cat camel|cat cow|leg swing|mobility")
}

// assisted reports whether an exercise's weight helps the athlete, and so is no load.
func assisted(exercise string) bool { return mentions(words(exercise), "assisted") }
