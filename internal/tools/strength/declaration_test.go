package strength_test

import (
	"encoding/json"
	"flag"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/google/go-cmp/cmp"

	"github.com/musette/musette/internal/account"
	"github.com/musette/musette/internal/account/accounttest"
	sim "github.com/musette/musette/internal/provider/gymtimer/cloudkitsim"
)

var update = flag.Bool("update", false, "rewrite the snapshots in testdata")

func reading() account.Access { return account.Access{Toolsets: []account.Toolset{account.Strength}} }

// Agents depend on these listings, so a change must show in review.
func (a athlete) listings() {
	listed := a.Tools()
	if snapshots, _ := filepath.Glob("testdata/*.json"); len(listed) != 21 || len(snapshots) != len(listed) && !*update {
		a.T.Errorf("%d tools for the snapshots %q", len(listed), snapshots)
	}
	for _, tool := range listed {
		path := fmt.Sprintf("testdata/%s.json", tool["name"])
		got, err := json.MarshalIndent(tool, "", "  ")
		if got = append(got, '\n'); err == nil && *update {
			err = os.WriteFile(path, got, 0o644)
		}
		want, _ := os.ReadFile(path)
		if diff := cmp.Diff(string(want), string(got)); err != nil || diff != "" {
			a.T.Errorf("%s: %v; if the change is meant, run with -update\n%s", path, err, diff)
		}
		for _, refused := range []string{`"type": [`, `"oneOf"`, `"anyOf"`, `"allOf"`, `"$ref"`} {
			if strings.Contains(string(got), refused) {
				a.T.Errorf("%s has %s, which some clients refuse", path, refused)
			}
		}
	}
	a.want(a.as(a.rig.User, reading()).ToolNames(), `["analyze_training_volume","get_exercise_history","get_exercise_library","get_nutrition_plan",
		"get_recovery_status","get_training_preferences","get_workout_history","get_workout_templates"]`)
}

// Every tool is called by an admin who is not the owner, with the owner's ids. A
// new tool fails here until it has a row.
func (a athlete) strangers() {
	exercise, template := `"exercise":"`+sim.ID("row")+`"`, `"template":"`+sim.ID("push")+`"`
	calls := map[string]string{
		"get_workout_history": ``, "get_exercise_history": `"exerciseName":"squat"`, "analyze_training_volume": `"groupBy":"exercise"`, "get_recovery_status": ``,
		"get_exercise_library": ``, "get_workout_templates": template, "get_training_preferences": ``, "get_nutrition_plan": ``,
		"create_exercise": `"name":"X","muscleGroups":[],"equipment":[]`, "update_exercise": exercise + `,"name":"X"`, "delete_exercise": exercise,
		"save_workout_template": `"name":"X","exercises":[]`, "update_workout_template": template + `,"name":"X"`,
		"update_workout_template_name": template + `,"newName":"X"`, "delete_workout_template": template, "save_periodization_plan": `"name":"X"`,
		"save_nutrition_plan": `"name":"X","days":[]`, "update_nutrition_plan": `"name":"X"`, "update_nutrition_day": `"day":"0","title":"X"`,
		"update_nutrition_meal": `"day":"0","meal":"0","name":"X"`, "delete_nutrition_plan": ``,
	}
	if diff := cmp.Diff(slices.Sorted(maps.Keys(calls)), a.ToolNames()); diff != "" {
		a.T.Fatalf("every tool needs a row:\n%s", diff)
	}
	admin := a.as(accounttest.Admin(a.T, a.rig.Accounts, "admin@example.com"), writing())
	empty := map[string]string{"get_workout_history": `"workouts":[]`, "analyze_training_volume": `"groups":[]`, "get_recovery_status": `"muscleGroups":[]`}
	for tool, arguments := range calls {
		got := admin.try(tool, "{"+arguments+"}")
		if nothing, answers := empty[tool]; answers && !strings.Contains(got.Text, nothing) || !answers && got.Code != "not_found" || strings.Contains(got.Text, "Back Squat") {
			a.T.Errorf("%s: %s", tool, got.Text)
		}
	}
}

func (a athlete) prompts() {
	ask := func(access account.Access, method, params string) string {
		return a.as(a.rig.User, access).Post(`{"jsonrpc":"2.0","id":1,"method":"` + method + `","params":{` + params + `}}`).Body
	}
	const training, nutrition = `"name":"plan_training_week"`, `"name":"plan_nutrition_week"`
	complete := `"ref":{"type":"ref/prompt",` + training + `},"argument":{"name":"supersets","value":"Y"}`
	compact := writing()
	compact.Compact = true
	for _, c := range []struct {
		access                     account.Access
		method, params, has, lacks string
	}{
		{reading(), "prompts/list", ``, nutrition, "error"},
		{reading(), "completion/complete", complete, `"values":["yes"]`, "error"},
		{reading(), "prompts/get", training, "may not write", "save_workout_template"},
		{writing(), "prompts/get", training + `,"arguments":{"supersets":"yes"}`, "supersetGroup", "targetRepsPerSet"},
		{writing(), "prompts/get", nutrition + `,"arguments":{"wishes":"More soup"}`, "More soup", "search_tools"},
		{compact, "prompts/get", nutrition, "search_tools", "My wishes"},
		{writing(), "prompts/get", training + `,"arguments":{"supersets":"maybe"}`, `-32602,"message":"supersets must be one of yes, no.`, "result"},
		{writing(), "prompts/get", training + `,"arguments":{"days":"3"}`, "no argument", "result"},
		{account.PresetRead(), "prompts/list", ``, `"prompts":[]`, "plan_"},
		{account.PresetRead(), "prompts/get", training, "not found", "result"},
		{account.PresetRead(), "completion/complete", complete, `"values":[]`, "yes"},
	} {
		if got := ask(c.access, c.method, c.params); !strings.Contains(got, c.has) || strings.Contains(got, c.lacks) {
			a.T.Errorf("%s %s: %s", c.method, c.params, got)
		}
	}
	for prompt, saves := range map[string]string{training: "save_workout_template", nutrition: "save_nutrition_plan"} {
		named, tools := regexp.MustCompile(`\b(get|save|analyze)_\w+`).FindAllString(ask(writing(), "prompts/get", prompt), -1), a.ToolNames()
		if !slices.Contains(named, saves) || slices.ContainsFunc(named, func(name string) bool { return !slices.Contains(tools, name) }) {
			a.T.Errorf("%s names the tools %q", prompt, named)
		}
	}
}
