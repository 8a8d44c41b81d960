package main

import (
	"fmt"

	"github.com/musette/musette/internal/tools/toolstest"
)

// toolCall is a tool and its arguments as JSON.
type toolCall struct {
	Tool      string `json:"tool"`
	Arguments string `json:"arguments"`
}

// sampleWrites give the coach something to remember.
func sampleWrites() []toolCall {
	return []toolCall{
		{"get_coaching_snapshot", `{}`},
		{"update_athlete", `{"section":"personal","data":{"name":"Made Up"}}`},
		{"update_methodology", `{"section":"add_race_template","data":{"name":"Hill race","min_ctl":40,"ideal_ctl":60,"key_sessions":["Hill repeats"]}}`},
		{"update_phase", `{"new_phase":"base","notes":"Easy weeks"}`},
		{"update_weekly_plan", `{"plan":{"days":{"2026-06-16":{"notes":"Rest"}}}}`},
		{"training_program", `{"action":"set","program":{"name":"Autumn","sport":"run","start_date":"2026-06-15","weeks":[{"focus":"Base"}],` +
			`"capacity_anchor":{"sport":"run","demonstrated_longest_session_mins":60}}}`},
		{"races", `{"action":"add","name":"City run","race_date":"2026-09-06"}`},
		{"diagnose_injury", `{"location":"knee","answers":{"pain_timing":"at_rest","swelling":"none"}}`},
		{"log_coaching_decision", `{"decision_type":"volume","decision":"Hold the volume","rationale":"A hard week"}`},
		{"propose_coaching_action", `{"action_type":"rest","proposal":"Two days off","rationale":"The knee"}`},
		{"record_athlete_response", `{"stimulus":"Long run","response":"Tired for a day"}`},
		{"record_activity_claim", `{"activity_date":"2026-06-11","activity_type":"run","note":"Without the watch"}`},
		{"set_ftp", `{"ftp_watts":265}`},
		{"set_threshold_pace", `{"pace":"4:35"}`},
		{"set_location", `{"place":"Fulda"}`},
		{"add_exercise", `{"name":"Sandbag carry"}`},
	}
}

// sampleQuestions are answered from the database alone, with no vendor.
func sampleQuestions(agent toolstest.Agent) (calls []toolCall) {
	for _, tool := range []string{
		"get_data_coverage", "list_activities", "get_sleep", "get_wellness", "get_training_load", "get_training_summary", "get_best_efforts",
		"get_readiness", "get_thresholds", "withings_get_measures", "withings_get_activity", "withings_get_user_devices",
		"get_workout_history", "get_workout_templates", "get_exercise_library",
		"get_athlete", "get_weekly_plan", "get_active_decisions", "list_pending_approvals", "get_response_patterns", "races", "training_program",
	} {
		calls = append(calls, toolCall{tool, `{}`})
	}
	calls = append(calls, toolCall{"get_intraday", `{"date":"2026-06-14","max_points":24}`})
	for _, id := range toolstest.Column(agent.Call("list_activities", `{}`).Object, "id") {
		calls = append(calls, toolCall{"get_activity", fmt.Sprintf(`{"id":%q}`, id)})
		if samples := fmt.Sprintf(`{"id":%q,"max_points":10}`, id); agent.Try("get_activity_samples", samples).Code == "" {
			calls = append(calls, toolCall{"get_activity_samples", samples})
		}
	}
	return calls
}

// sampleArguments are calls of the tools that need arguments or write, in an order that works.
// ride names an activity at Tymewear, and lacks its closing brace.
func sampleArguments(ride string) []toolCall {
	const night = `{"startdate":"2026-06-14","enddate":"2026-06-15"}`
	return []toolCall{
		{"correlate", `{"x":"steps","y":"asleep_min"}`},
		{"get_training_summary", `{"compare":"previous"}`},
		{"withings_get_sleep", night},
		{"withings_get_hrv", night},
		{"tw_get_training_plan_by_date", `{"date":"2026-06-15"}`},
		{"tw_get_training_plan_by_week", `{"week":"2026-06-15"}`},
		{"tw_get_activity_intervals", ride + `,"detect":"power"}`},
		{"tw_pin_activity", ride + `}`},
		{"tw_get_pinned_activity", `{}`},
		{"tw_delete_activity", ride + `}`},
		{"tw_update_profile", `{"weight":71}`},
		{"query_metrics", `{"kind":"fitness"}`},
		{"query_metrics", `{"kind":"intensity"}`},
		{"query_metrics", `{"kind":"daily"}`},
		{"query_metrics", `{"kind":"readiness"}`},
		{"query_metrics", `{"kind":"personal_records"}`},
		{"query_metrics", `{"kind":"sport_history"}`},
		{"preview_workout", `{"session":{"type":"swim","purpose":"base","duration_mins":30}}`},
		{"get_activities_range", `{"start_date":"2026-06-01"}`},
		{"research_injury", `{"injury_type":"runner's knee"}`},
		{"backfill_history", `{"since":"2026-06-01","dry_run":true}`},
		{"interactive_check_in", `{"feeling":"tired"}`},
		{"set_exercise_preference", `{"exercise_group":"squat","preferred_variation":"Goblet Squat"}`},
		{"sync_strength_session", `{}`},
		{"push_plan_to_garmin", `{}`},
		{"update_injury_status", `{"injury_date":"i_20260615_001","notes":"Better"}`},
		{"update_decision_status", `{"decision_id":"d_20260615_002","new_status":"completed"}`},
		{"approve_proposal", `{"proposal_id":"p_20260615_001"}`},
		{"propose_coaching_action", `{"action_type":"rest","proposal":"A week off","rationale":"The knee"}`},
		{"reject_proposal", `{"proposal_id":"p_20260615_002"}`},
		{"remove_race", `{"name":"City run"}`},
		{"create_exercise", `{"name":"Wrist roll","muscleGroups":["Forearms"],"equipment":["Dumbbell"]}`},
		{"update_exercise", `{"exercise":"Wrist roll","name":"Wrist roller"}`},
		{"save_workout_template", `{"name":"Grip","exercises":[{"exerciseNameOrId":"Bench Press","targetSets":3,"targetReps":10,"restSeconds":60}]}`},
		{"update_workout_template", `{"template":"Grip","estimatedDurationMinutes":20}`},
		{"update_workout_template_name", `{"template":"Grip","newName":"Hands"}`},
		{"save_periodization_plan", `{"name":"Summer"}`},
		{"delete_workout_template", `{"template":"Hands"}`},
		{"delete_exercise", `{"exercise":"Wrist roller"}`},
		{"get_exercise_history", `{"exerciseName":"Back Squat"}`},
		{"save_nutrition_plan", `{"name":"Week","days":[{"dayIndex":0,"title":"Monday","meals":[{"name":"Lunch","recipeName":"Soup","calories":500}]}]}`},
		{"update_nutrition_plan", `{"name":"This week"}`},
		{"update_nutrition_day", `{"day":"0","title":"First day"}`},
		{"update_nutrition_meal", `{"day":"0","meal":"0","name":"Dinner"}`},
		{"get_nutrition_plan", `{}`},
		{"delete_nutrition_plan", `{}`},
	}
}
