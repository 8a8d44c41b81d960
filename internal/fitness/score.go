package fitness

// LoadMethod names what an activity's load was worked out from. The values are stored.
type LoadMethod string

// The methods, the best first.
const (
	ByPower     LoadMethod = "power"
	ByPace      LoadMethod = "pace"
	ByHeartRate LoadMethod = "heart_rate"
	ByRPE       LoadMethod = "rpe"
	ByDuration  LoadMethod = "duration"
)

// Effort sorts endurance sessions into two kinds. It is empty where nothing tells.
type Effort string

// The efforts.
const (
	Easy Effort = "easy"
	Hard Effort = "hard"
)

// Score is an activity judged by the thresholds of its day.
type Score struct {
	// Load is 100 for an hour at threshold. It is nil for an activity without a duration.
	Load   *float64   `json:"load,omitempty"`
	Method LoadMethod `json:"method,omitempty"`
	// Intensity is 1 at threshold.
	Intensity *float64 `json:"intensity,omitempty"`
	// Against is the threshold behind the load, for the methods that have one.
	Against *Yardstick `json:"against,omitempty"`
	// Seconds is the time that counts as training. TimerDoubtful says that it
	// is far less than the timer's, which was probably left running.
	Seconds       float64 `json:"seconds,omitempty"`
	TimerDoubtful bool    `json:"timer_doubtful,omitempty"`

	NormalizedPowerW *float64 `json:"normalized_power_w,omitempty"`
	// Efficiency is watts, or for a run metres a minute, per beat a minute. Only
	// a steady session has it.
	Efficiency *float64   `json:"efficiency,omitempty"`
	Effort     Effort     `json:"effort,omitempty"`
	Zones      []ZoneTime `json:"zones,omitempty"`
	Split      Split      `json:"split,omitzero"`
}

// Yardstick is the threshold that a load was measured against.
type Yardstick struct {
	Kind   ThresholdKind `json:"kind"`
	Value  float64       `json:"value"`
	Source string        `json:"source"`
	// Assumed says that it was first known after the activity's day.
	Assumed bool `json:"assumed,omitempty"`
}

// ZoneTime is the time in each zone of a channel.
type ZoneTime struct {
	Channel Channel `json:"channel"`
	// Floors are the lower edges of the zones from the second on.
	Floors  []float64 `json:"floors"`
	Seconds []float64 `json:"seconds"`
}

// Split is the seconds at low, moderate and high intensity.
type Split [3]float64

// Total is the time whose intensity is known.
func (s Split) Total() float64 { return s[0] + s[1] + s[2] }

// Digest is all that scoring needs of an activity. It depends on no threshold,
// so a change of one is applied without the samples.
type Digest struct {
	Marks   `json:"-"`
	Efforts Efforts `json:"-"`

	Sport Sport    `json:"sport"`
	RPE   *float64 `json:"rpe,omitempty"`
	// Meant is the effort that its name gives it, if any.
	Meant         Effort  `json:"meant,omitempty"`
	Seconds       float64 `json:"seconds"`
	TimerDoubtful bool    `json:"timer_doubtful,omitempty"`

	NormalizedPowerW *float64 `json:"normalized_power_w,omitempty"`
	// PowerW and SpeedMps stand for the whole activity: normalized where there
	// are samples, else the average. They are nil if they cover too little of it.
	PowerW   *float64 `json:"power_w,omitempty"`
	SpeedMps *float64 `json:"speed_mps,omitempty"`
	// PacedS is the time that SpeedMps stands for, which in a pool leaves out the rests.
	PacedS float64 `json:"paced_s,omitempty"`
	// AvgHRBpm is set when an average is all that is known of the heart rate.
	AvgHRBpm   *float64 `json:"avg_hr_bpm,omitempty"`
	Efficiency *float64 `json:"efficiency,omitempty"`
	// Work is the mean of the intervals, if there are any: watts or else m/s.
	Work        *float64 `json:"work,omitempty"`
	WorkChannel Channel  `json:"work_channel,omitempty"`

	Histograms map[Channel]Histogram `json:"histograms,omitempty"`
}

// Histogram is the seconds spent at each value: Seconds[i] at (First + i) / Scale.
type Histogram struct {
	Scale   float64 `json:"scale"`
	First   int     `json:"first"`
	Seconds []int32 `json:"seconds"`
}

// Marks are what an activity tells of the athlete's thresholds.
type Marks struct {
	// FileThresholdW is the threshold power that its device was set to.
	FileThresholdW *float64
	// ShownPowerW and ShownSpeedMps are the thresholds that its best efforts prove.
	ShownPowerW, ShownSpeedMps *float64
	PeakHRBpm                  *float64
}

// MarkedActivity is an activity as estimating and rescoring see it.
type MarkedActivity struct {
	ID         string
	Day        Date
	Sport      Sport
	ClockUnset bool
	Marks
	// Basis stands for the thresholds that it was scored with.
	Basis string
}

// Efforts are an activity's bests, and its output at each heart rate.
type Efforts struct {
	// Power has watts by seconds, and Pace has seconds by metres.
	Power []Best   `json:"power,omitempty"`
	Pace  []Best   `json:"pace,omitempty"`
	AtHR  []HRBand `json:"at_hr,omitempty"`
}

// Best is the best value over a duration or a distance.
type Best struct {
	Over  float64 `json:"o"`
	Value float64 `json:"v"`
}

// HRBand is the steady time spent in a band of five beats, and the means of
// that time. Output is watts, or for a run the grade-adjusted speed.
type HRBand struct {
	Seconds float64 `json:"s"`
	HRBpm   float64 `json:"h"`
	Output  float64 `json:"o"`
}

// Session is the small part of an activity that questions over years read.
type Session struct {
	ID    string
	Day   Date
	Sport Sport
	// EndS is the Unix second of its end, and OffsetS the offset where it happened.
	StartS, EndS       int64
	OffsetS            int
	DistanceM, AscentM *float64
	Score              Score
	// Efforts is filled only where it is asked for.
	Efforts Efforts
}

// DayLoad is the load of one sport by one method on a day.
type DayLoad struct {
	Day    Date
	Sport  Sport
	Method LoadMethod
	Load   float64
}

// DayValue is a number that belongs to a day.
type DayValue struct {
	Day   Date
	Value float64
}

// ExcludedReading is one value of a weigh-in that the athlete has struck out.
type ExcludedReading struct {
	Metric Metric
	Day    Date
	// AtS is the Unix second of the weigh-in.
	AtS   int64
	Value float64
}
