// Package workout is what a planned session is: its contract, the steps that it
// comes to for one athlete, and the one taxonomy of sports and exercises by
// which restrictions are matched. It does no I/O.
package workout

import (
	"strconv"

	"github.com/musette/musette/internal/workout/shape"
)

// Session is one planned session, as an agent writes it. The tags are its contract.
type Session struct {
	Type         string     `json:"type" max:"60" doc:"A sport or a kind of session, such as long_run, indoor_cycling, strength, brick or rest."`
	Purpose      string     `json:"purpose,omitempty" max:"300" doc:"Why it is in the plan. A plan needs it for all but rest."`
	Name         string     `json:"name,omitempty" max:"40"`
	Description  string     `json:"description,omitempty" max:"500" doc:"Instructions for the athlete."`
	DurationMins float64    `json:"duration_mins,omitempty" range:"1,1440" doc:"The whole session."`
	DistanceM    float64    `json:"distance_m,omitempty" range:"20,500000" doc:"Of a session without steps."`
	Intensity    Intensity  `json:"intensity,omitempty" enum:"recovery,easy,tempo,sweet_spot,threshold,vo2,max_effort,none,discretion" doc:"Interval steps without a target inherit it."`
	Constraints  []string   `json:"constraints,omitempty" items:"10" doc:"Limits on the athlete's choice, with intensity discretion."`
	WarmupMins   *float64   `json:"warmup_mins,omitempty" range:"0,120"`
	CooldownMins *float64   `json:"cooldown_mins,omitempty" range:"0,120"`
	PoolLengthM  float64    `json:"pool_length_m,omitempty" range:"10,100"`
	Structure    []Step     `json:"structure,omitempty"`
	Exercises    []Exercise `json:"exercises,omitempty"`
	Legs         []Session  `json:"legs,omitempty" items:"10" doc:"The sports of a multisport session, in order."`
}

// Intensity is a word for how hard to go.
type Intensity string

// The intensities. Discretion leaves the choice to the athlete.
const (
	Recovery    Intensity = "recovery"
	Easy        Intensity = "easy"
	Tempo       Intensity = "tempo"
	SweetSpot   Intensity = "sweet_spot"
	Threshold   Intensity = "threshold"
	VO2         Intensity = "vo2"
	MaxEffort   Intensity = "max_effort"
	NoIntensity Intensity = "none"
	Discretion  Intensity = "discretion"
)

// Phase is the part that a step plays.
type Phase string

// The phases.
const (
	PhaseWarmup   Phase = "warmup"
	PhaseInterval Phase = "interval"
	PhaseRecovery Phase = "recovery"
	PhaseCooldown Phase = "cooldown"
	PhaseRest     Phase = "rest"
	PhaseRepeat   Phase = "repeat"
)

// Step is a stretch of a session, or a repeat of such.
type Step struct {
	Phase          Phase     `json:"phase" enum:"warmup,interval,recovery,cooldown,rest,repeat"`
	DurationSecs   Amount    `json:"duration_secs,omitempty" range:"1,86400"`
	DurationMins   Amount    `json:"duration_mins,omitempty" range:"0.05,1440"`
	DistanceM      Amount    `json:"distance_m,omitempty" range:"20,500000"`
	Intensity      Intensity `json:"intensity,omitempty" enum:"recovery,easy,tempo,sweet_spot,threshold,vo2,max_effort,none"`
	HRTarget       Band      `json:"hr_target,omitempty" items:"2" range:"30,230"`
	HRMax          float64   `json:"hr_max,omitempty" range:"30,230" doc:"A ceiling."`
	PaceSecPerKm   Band      `json:"pace_sec_per_km,omitempty" items:"2" range:"120,1200" doc:"On foot."`
	PaceSecPer100m Band      `json:"pace_sec_per_100m,omitempty" items:"2" range:"45,360" doc:"Swimming."`
	Pace           Band      `json:"pace,omitempty" items:"2" range:"0.25,25" doc:"Metres a second."`
	PowerWatts     Band      `json:"power_watts,omitempty" items:"2" range:"0,2000"`
	PowerPct       Band      `json:"power_pct,omitempty" items:"2" range:"20,200" doc:"Of threshold power."`
	Cadence        Band      `json:"cadence,omitempty" items:"2" range:"20,250"`
	Stroke         string    `json:"stroke,omitempty" enum:"freestyle,backstroke,breaststroke,butterfly,medley,drill,any"`
	Notes          string    `json:"notes,omitempty" doc:"A watch shows about 50 characters."`
	Iterations     int       `json:"iterations,omitempty" range:"1,99" doc:"Of a repeat."`
	Steps          []Step    `json:"steps,omitempty" doc:"Of a repeat."`
}

// Exercise is sets of one movement, or else a circuit.
type Exercise struct {
	Name         string   `json:"name,omitempty" max:"80"`
	Category     string   `json:"category,omitempty" max:"40" doc:"Its family, such as squat, row or plank."`
	Sets         int      `json:"sets,omitempty" range:"1,20" doc:"One if left out."`
	Reps         Amount   `json:"reps,omitempty" range:"1,500"`
	DurationSecs float64  `json:"duration_secs,omitempty" range:"1,3600"`
	EachSide     bool     `json:"each_side,omitempty"`
	WeightKg     *float64 `json:"weight_kg,omitempty" range:"0,600"`
	RestSecs     *float64 `json:"rest_secs,omitempty" range:"0,1800"`
	Notes        string   `json:"notes,omitempty"`
	Station      string   `json:"station,omitempty" max:"40" doc:"Where, or on what, it is done."`
	Circuit      *Circuit `json:"circuit,omitempty" doc:"In place of all other keys."`
}

// Circuit is rounds of several exercises.
type Circuit struct {
	Rounds    int        `json:"rounds" range:"1,30"`
	Exercises []Exercise `json:"exercises" items:"20"`
	RestSecs  *float64   `json:"rest_secs,omitempty" range:"0,1800" doc:"After each round."`
}

// Band is a low and a high value, in either order, or one value to stay near.
type Band []float64

// Amount is a number, or Open. It is 0 when not given.
type Amount float64

// Open ends a step when the athlete presses the lap button.
const Open Amount = -1

// Word gives the spelling of Open.
func (Amount) Word() (string, float64) { return "open", float64(Open) }

// MarshalJSON writes a number or "open".
func (a Amount) MarshalJSON() ([]byte, error) {
	if a == Open {
		return []byte(`"open"`), nil
	}
	return strconv.AppendFloat(nil, float64(a), 'f', -1, 64), nil
}

// UnmarshalJSON reads what MarshalJSON wrote.
func (a *Amount) UnmarshalJSON(raw []byte) error { return shape.Decode(raw, "amount", a) }

// Parse reads a session and holds it to the whole contract. An error names the
// field at fault, starting with path.
func Parse(raw []byte, path string) (Session, error) {
	var s Session
	if err := shape.Decode(raw, path, &s); err != nil {
		return s, err
	}
	return s, s.Validate(path)
}

// Kind is what the session's type stands for.
func (s Session) Kind() Kind { return KindOf(s.Type) }

// IsRest reports whether the session is rest, with nothing in it to do.
func (s Session) IsRest() bool {
	return s.Kind().Rest && len(s.Structure)+len(s.Exercises)+len(s.Legs) == 0
}

// Parts gives the legs of a multisport session, and any other session itself.
func (s Session) Parts() []Session {
	if len(s.Legs) > 0 {
		return s.Legs
	}
	return []Session{s}
}
