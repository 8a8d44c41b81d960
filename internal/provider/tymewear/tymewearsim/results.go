package tymewearsim

import (
	"cmp"
	"fmt"
	"net/http"
	"slices"
	"strings"
)

// firstCopy numbers the partner's copy of an account's first activity.
const firstCopy = 4200

// curve is one of the long arrays.
func (c call) curve() []float64 {
	values := make([]float64, cmp.Or(c.variants.HeavyPoints, 20))
	for i := range values {
		values[i] = float64(3000+i%9000) / 100
	}
	return values
}

func (c call) detail(a *Activity) object {
	detail, curve := c.row(a), c.curve()
	place := slices.IndexFunc(c.user.Activities, func(other Activity) bool { return other.ID == a.ID })
	// The time is local, whatever its Z says.
	detail["time_stamp"], detail["unix_timestamp"] = a.Start.Format("2006-01-02T15:04:05")+"Z", a.Start.Unix()
	detail["tz_name"], _ = a.Start.Zone()
	detail["placeholder"], detail["is_bike"], detail["algo_version"], detail["balance_point"], detail["tss"] = a.Processing, !a.Running, "7.2", "", nil
	detail["third_party_activities"] = []object{plant(object{"id": firstCopy + place, "partner": "INTERVALS_ICU", "start_date": a.Start.UTC()})}
	detail["x"], detail["weather"] = slices.Repeat([][]float64{curve}, 10), object{"temperature": 18}
	for key := range strings.FieldsSeq(`onesignal_results predict_ve predict_time predict_ve_zone1 predict_ve_zone2 predict_ve_zone3
		predict_ve_v3 predict_time_v3 predict_ve_zone2_v3 predict_ve_zone3_v3 predict_ve_zone4_v3 predict_ve_zone5_v3
		regression_analysis_x assoc_results plf_x_results zones_predict_plot zones_predict_v3_plot ext_hr ext_cadence ext_speed`) {
		detail[key] = curve
	}
	detail["ext_bike_power"] = []float64{}
	for name, t := range map[string]*Threshold{"fatmax": a.FatMax, "vt1": a.VT1, "vt2": a.VT2, "vo2max": a.VO2Max} {
		key := "new_zone_" + name
		if detail[key], detail[key+"_metrics"] = "", nil; t == nil || !a.Test || a.Processing {
			continue
		}
		slots := make([]any, 28)
		slots[0], slots[13] = "", fmt.Sprint(t.HR)
		if w := t.DisplayedW; w > 0 {
			slots[12], slots[24], slots[25], slots[26] = fmt.Sprint(w+7), fmt.Sprintf("%.0f", w), fmt.Sprintf("%.0f", w), fmt.Sprint(w+0.3)
		}
		detail[key], detail[key+"_metrics"] = fmt.Sprintf("%02d:%02d", t.AtSecond/60, t.AtSecond%60), slots
		detail["new_zone_fitness_level"], detail["new_zone_thresholds_kcal_hrs"] = "Trained", []int{520, 760, 980}
	}
	return detail
}

func zoneDetection(c call, a *Activity) {
	if a.Processing {
		c.refuse(http.StatusNotFound)
		return
	}
	thresholds, steady, confidence := object{}, object{}, object{}
	for name, t := range map[string]*Threshold{"Endurance": a.FatMax, "VT1": a.VT1, "VT2": a.VT2} {
		if thresholds[name] = nil; t != nil {
			confidence[name] = cmp.Or(t.Confidence, "high")
			thresholds[name] = object{"HR": orNull(t.HR), "VE": orNull(t.VE), "confidence": confidence[name]}
			steady[name] = object{"power": orNull(t.SteadyW)}
		}
	}
	thresholds["_quality"] = plant(object{"fit_r2": 0.95, "reason": "", "per_threshold_confidence": confidence})
	curve, easy := c.curve(), a.Seconds*3/8
	c.send(object{
		"thresholds_zone": thresholds, "steady_state_intensity": steady, "model_version": "3",
		"min_max_used": object{"HR_max": cmp.Or(c.user.MaxHR, 185), "VE_max": 170.0},
		"zone_summary_table": object{
			"Duration [sec]":  object{"Total": a.Seconds, "Zone 1": easy, "Zone 2": a.Seconds - easy},
			"Calories [kcal]": object{"Total": a.Seconds / 6, "Zone 1": easy / 8, "Zone 2": a.Seconds/6 - easy/8},
		},
		"times_zone": curve, "ve_list_zone": curve, "prob_list_zone": curve, "transition_points_zone": []int{easy},
	})
}

// sendRows leaves out the seconds without a breath.
func (c call) sendRows(seconds func() []Second) {
	if !c.user.RawAccess || seconds == nil {
		c.refuse(http.StatusNotFound)
		return
	}
	rows := []object{}
	for i, s := range seconds() {
		if s.VE > 0 {
			rows = append(rows, object{
				cmp.Or(c.variants.TimeKey, "time"): i, "ve": s.VE, "br": s.BR, "tv": s.tidal(!c.variants.Centilitres),
				"hr": orNull(s.HR), "power": orNull(s.PowerW), "zone": 1,
			})
		}
	}
	var body any = rows
	if c.variants.RowsUnder != "" {
		for _, key := range slices.Backward(strings.Split(c.variants.RowsUnder, ".")) {
			body = object{key: body}
		}
	}
	c.send(body)
}
