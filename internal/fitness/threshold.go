package fitness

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
