package strength

import (
	"github.com/musette/musette/internal/account"
	"github.com/musette/musette/internal/tools"
)

// Prompts returns the toolset's ready-made requests.
func Prompts() []tools.Prompt {
	yesOrNo := []string{"yes", "no"}
	wishes := tools.PromptArgument{Name: "wishes", Description: "Anything else that the week should take into account."}
	return []tools.Prompt{
		{
			Name: "plan_training_week", Title: "Plan a week of strength training", Toolset: account.Strength, Text: trainingWeek,
			Description: "Drafts next week's workouts from your profile, history and recovery, and saves them to GymTimer once you agree.",
			Arguments: []tools.PromptArgument{
				{Name: "supersets", Description: "Whether to pair exercises: yes or no.", Values: yesOrNo},
				{Name: "starting_weights", Description: "Whether to suggest weights: yes or no.", Values: yesOrNo},
				{Name: "pyramids", Description: "Whether to vary the reps from set to set: yes or no.", Values: yesOrNo},
				wishes,
			},
		},
		{
			Name: "plan_nutrition_week", Title: "Plan a week of meals", Toolset: account.Strength, Text: nutritionWeek,
			Description: "Drafts seven days of meals for your targets and training, and saves them to GymTimer once you agree.",
			Arguments:   []tools.PromptArgument{wishes},
		},
	}
}

const trainingBrief = `Draft my strength training for the coming week.

Read first, following next_cursor where there is one:
- get_training_preferences
- get_workout_history with days 28
- analyze_training_volume with days 14
- get_recovery_status
- get_exercise_library and get_workout_templates

Then plan by these rules:
- My profile sets the number of days, the length of a workout and the equipment. Leave out whatever would load an injury that it names. Where it is missing or unreadable, ask me rather than assume.
- Give more sets to the muscle groups that got the least, and none to a group within 48 hours of its last workout.
- If I rated recent workouts 4 or 5, take some load or volume off. If I rated them 1 or 2, add a little.
- Choose exercises from my library, and tell me if one that is missing would serve better.
`

func trainingWeek(access account.Access, arguments map[string]string) string {
	text := trainingBrief + map[string]string{
		"yes": "- Pair exercises that do not compete into supersets: one supersetGroup for each pair, listed next to each other.\n",
		"no":  "- Use no supersets.\n",
	}[arguments["supersets"]] + map[string]string{
		"yes": "- Suggest a targetWeight in kg for each loaded exercise, from its latest sets in get_exercise_history. Give none where there is no history.\n",
		"no":  "- Suggest no weights.\n",
	}[arguments["starting_weights"]] + map[string]string{
		"yes": "- Make the main lifts pyramids, with one number for each set in targetRepsPerSet.\n",
		"no":  "- Keep the reps the same in every set of an exercise.\n",
	}[arguments["pyramids"]]
	return text + ownWishes(arguments) + "\nShow the week as a table of day, exercise, sets, reps and rest, and say which profile values and figures you went by. " + closing(access,
		"Then wait for my yes. Only after it, call save_workout_template once for each day, under a name that no template has.")
}

const nutritionBrief = `Draft my meals for the coming week, Monday to Sunday.

Read first:
- get_training_preferences
- get_workout_history with days 14, to see on which days I train
- get_nutrition_plan

Then plan by these rules:
- My dietary restrictions and allergies hold without exception, for every ingredient. If they are null or unreadable, ask me before you plan.
- Bring each day close to my calorie and macro targets. If I have none, estimate them from my profile and say that they are estimates.
- Put more of the carbohydrate on training days, and keep protein about level through the week.
- Cook what I like to eat, and reuse ingredients so that the shopping stays short.
- Make each recipe complete: ingredients with amounts, the steps, calories, protein, carbohydrate and fat.
`

func nutritionWeek(access account.Access, arguments map[string]string) string {
	return nutritionBrief + ownWishes(arguments) + "\nShow each day's meals and its totals beside my targets. " + closing(access,
		"Saving replaces my current plan, so tell me if I have one, and wait for my yes. Only after it, call save_nutrition_plan once with all seven days.")
}

func ownWishes(arguments map[string]string) string {
	if arguments["wishes"] == "" {
		return ""
	}
	return "\nMy wishes for this week: " + arguments["wishes"] + "\n"
}

func closing(access account.Access, saving string) string {
	if access.Writes(account.Strength) {
		return saving
	}
	return "This connection may not write to GymTimer, so stop there: I will enter it in the app."
}
