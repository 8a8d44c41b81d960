package fitness

import "slices"

// ThresholdKind names a limit of an athlete's body, with its unit. The values are stored.
type ThresholdKind string

// The kinds of threshold.
const (
	ThresholdPower ThresholdKind = "ftp_w"
	// ThresholdSpeed is threshold pace in running, and critical swim speed in swimming.
	ThresholdSpeed ThresholdKind = "threshold_speed_mps"
	ThresholdHR    ThresholdKind = "threshold_hr_bpm"
	MaximumHR      ThresholdKind = "max_hr_bpm"
	RestHR         ThresholdKind = "resting_hr_bpm"
	BodyWeight     ThresholdKind = "weight_kg"

	VT1Ventilation ThresholdKind = "vt1_ventilation_lpm"
	VT1HR          ThresholdKind = "vt1_hr_bpm"
	VT1Power       ThresholdKind = "vt1_power_w"
	VT2Ventilation ThresholdKind = "vt2_ventilation_lpm"
	VT2HR          ThresholdKind = "vt2_hr_bpm"
	VT2Power       ThresholdKind = "vt2_power_w"
)

// HRZoneFloors are the lower edges of a vendor's five heart rate zones, in order.
func HRZoneFloors() []ThresholdKind {
	return []ThresholdKind{"hr_zone1_bpm", "hr_zone2_bpm", "hr_zone3_bpm", "hr_zone4_bpm", "hr_zone5_bpm"}
}

// VentilationZoneFloors are the lower edges of a vendor's breathing zones 2 to 5, in order.
func VentilationZoneFloors() []ThresholdKind {
	return []ThresholdKind{"ventilation_zone2_lpm", "ventilation_zone3_lpm", "ventilation_zone4_lpm", "ventilation_zone5_lpm"}
}

// Threshold is a value that holds from a day on.
type Threshold struct {
	Kind ThresholdKind
	// Sport is empty for a value that holds in every sport without its own.
	Sport Sport
	Day   Date
	Value float64
}

// ThresholdInfo describes a kind of threshold.
type ThresholdInfo struct {
	Kind        ThresholdKind
	Label, Unit string
	Decimals    int
	// Min and Max bound a believable value.
	Min, Max float64
	// Home is set for a kind that never holds across sports. It is the sport
	// of a value that names none.
	Home Sport
	// Bodily marks a kind that is the same in every sport.
	Bodily bool
}

var thresholds = []ThresholdInfo{
	{ThresholdPower, "Threshold power (FTP)", "W", 0, 30, 700, Cycling, false},
	{ThresholdSpeed, "Threshold pace", "m/s", 3, 0.3, 7, Running, false},
	{ThresholdHR, "Threshold heart rate", "bpm", 0, 80, 220, "", false},
	{MaximumHR, "Maximum heart rate", "bpm", 0, 100, 230, "", false},
	{RestHR, "Resting heart rate", "bpm", 0, 25, 110, "", true},
	{BodyWeight, "Weight", "kg", 1, 20, 350, "", true},
	{VT1HR, "Heart rate at VT1", "bpm", 0, 60, 220, "", false},
	{VT2HR, "Heart rate at VT2", "bpm", 0, 60, 220, "", false},
	{VT1Power, "Power at VT1", "W", 0, 20, 700, Cycling, false},
	{VT2Power, "Power at VT2", "W", 0, 20, 700, Cycling, false},
	{VT1Ventilation, "Ventilation at VT1", "L/min", 1, 5, 400, "", false},
	{VT2Ventilation, "Ventilation at VT2", "L/min", 1, 5, 400, "", false},
}

// Thresholds lists the kinds that an athlete can set, in the order of pages and tools.
func Thresholds() []ThresholdInfo { return slices.Clone(thresholds) }

// Info describes the kind. The edge of a vendor's zone has no description.
func (k ThresholdKind) Info() (ThresholdInfo, bool) {
	i := slices.IndexFunc(thresholds, func(info ThresholdInfo) bool { return info.Kind == k })
	if i < 0 {
		return ThresholdInfo{}, false
	}
	return thresholds[i], true
}

// Filed returns the threshold under the sport that it is looked up by.
func (t Threshold) Filed() Threshold {
	switch info, _ := t.Kind.Info(); {
	case info.Bodily:
		t.Sport = ""
	case t.Sport == "":
		t.Sport = info.Home
	}
	return t
}

// ThresholdOrigin says who stated a threshold. The values are stored.
type ThresholdOrigin string

// The origins.
const (
	FromAthlete  ThresholdOrigin = "athlete"
	FromFile     ThresholdOrigin = "file"
	FromProvider ThresholdOrigin = "provider"
	// FromReadings is the weight of a weigh-in, or the recent mean resting heart rate.
	FromReadings ThresholdOrigin = "measured"
	FromEstimate ThresholdOrigin = "estimate"
)

// StatedThreshold is a threshold and who stated it.
type StatedThreshold struct {
	Threshold
	Origin ThresholdOrigin
	// Provider is set when the origin is one.
	Provider string
}

// Source names who stated it: "athlete", "Garmin", "file", "measured" or "estimate".
func (t StatedThreshold) Source() string {
	if t.Origin == FromProvider {
		return ProviderName(t.Provider)
	}
	return string(t.Origin)
}
