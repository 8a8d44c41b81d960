package coach

import (
	"cmp"
	"context"
	"strings"

	"github.com/musette/musette/internal/workout"
)

// Symptoms are the athlete's answers about a pain. Each doc tag is the question to ask.
type Symptoms struct {
	Timing      string `json:"pain_timing" enum:"during_activity,after_activity,at_rest,constant" doc:"When does it hurt? Give the worst that is true."`
	Swelling    string `json:"swelling" enum:"none,slight,marked" doc:"Is it swollen?"`
	Level       *int   `json:"pain_level,omitempty" range:"0,10" doc:"How bad is it at its worst, from 0 to 10?"`
	Onset       string `json:"onset,omitempty" enum:"gradual,sudden" doc:"Did it come on slowly or at once?"`
	Days        int    `json:"days,omitempty" range:"0,3650" doc:"For how many days has it hurt?"`
	CannotLoad  bool   `json:"cannot_bear_weight,omitempty" doc:"Is it too painful to stand on, or to use?"`
	NightPain   bool   `json:"night_pain,omitempty" doc:"Does it wake you?"`
	Numb        bool   `json:"numbness,omitempty" doc:"Is there numbness, tingling or weakness?"`
	BonePoint   bool   `json:"bone_point_pain,omitempty" doc:"Does one spot of a bone hurt when pressed?"`
	Unstable    bool   `json:"locks_or_gives_way,omitempty" doc:"Did it pop, or does it lock or give way?"`
	Hot         bool   `json:"hot_or_red,omitempty" doc:"Is it hot or red, or do you have a fever?"`
	Description string `json:"description,omitempty" max:"500" doc:"What happened, in your words?"`
}

// RedFlags are the answers that need a clinician, whatever the others.
func (s Symptoms) RedFlags(region workout.Region) []string {
	flags := []string{}
	flag := func(is bool, text string) {
		if is {
			flags = append(flags, text)
		}
	}
	flag(region == "head" || region == "chest", "Pain in the head or chest is not for a coach to judge.")
	flag(s.CannotLoad, "It cannot be loaded, as with a fracture or a rupture.")
	flag(s.NightPain, "It hurts at night.")
	flag(s.Numb, "A nerve may be involved.")
	flag(s.Numb && region == "back", "With numbness in the groin, or a change in bladder or bowel control, this is an emergency.")
	flag(s.BonePoint, "Pain on one spot of a bone may be a stress fracture.")
	flag(s.Unstable, "A pop, locking or giving way may be a torn ligament, tendon or cartilage.")
	flag(s.Hot, "Heat, redness or fever may be an infection or a blood clot: it needs a doctor today.")
	flag(region == "calf" && s.Swelling != "none", "A swollen, painful calf may be a blood clot: it needs a doctor today.")
	return flags
}

// Severity sorts symptoms. It is no diagnosis.
func (s Symptoms) Severity(region workout.Region) Severity {
	switch level := *cmp.Or(s.Level, new(0)); {
	case len(s.RedFlags(region)) > 0, s.Timing == "at_rest", s.Timing == "constant", s.Swelling == "marked", level >= 7:
		return Severe
	case s.Timing == "after_activity", s.Swelling == "slight", level >= 4, s.Days > 10:
		return Moderate
	}
	return Mild
}

// Diagnose saves an injury of the symptoms' severity, as AddInjury does.
func (s *Service) Diagnose(ctx context.Context, who Actor, location string, symptoms Symptoms) (InjuryOutcome, error) {
	region := workout.RegionOf(location)
	notes := append([]string{"Pain: " + strings.ReplaceAll(symptoms.Timing, "_", " ") + ". Swelling: " + symptoms.Swelling + "."}, symptoms.RedFlags(region)...)
	if symptoms.Onset != "" {
		notes = append(notes, "Onset: "+symptoms.Onset+".")
	}
	return s.AddInjury(ctx, who, NewInjury{Location: location, Severity: symptoms.Severity(region), Notes: strings.Join(append(notes, symptoms.Description), " ")})
}
