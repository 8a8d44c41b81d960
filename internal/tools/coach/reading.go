package coach

import (
	"cmp"
	"context"

	"github.com/musette/musette/internal/coach"
	"github.com/musette/musette/internal/tools"
)

// reading lists the tools that read the history and judge it.
func (t toolset) reading() []tools.Tool {
	return []tools.Tool{
		tools.Declare(tools.Spec{
			Name: "get_coaching_snapshot", Title: "Get the coaching snapshot", Present: true, OpenWorld: true,
			Description: "Call this first, before any advice or plan: the athlete's date, the last 7 days against the plan, load, sleep, capacity, injuries, races, weather and " +
				"the shared memory. Unverified, or a null is_rest, means no data, not missed training. left_out counts what did not fit.",
		}, t.getSnapshot),
		tools.Declare(tools.Spec{
			Name: "get_compliance_report", Title: "Get the compliance report", Present: true,
			Description: "Training against the pillars, the weekly hours and the plan, with targets scaled to the days covered, a row a week, and safety warnings.",
		}, t.getCompliance),
		tools.Declare(tools.Spec{
			Name: "get_coaching_score", Title: "Get the coaching score", Present: true,
			Description: "A rule of thumb from 0 to 100 for how coaching is going: progress 40%, health 30%, achievability 20%, adaptation 10%. A part without data is left out.",
		}, studied(t, (*coach.Study).Score)),
		tools.Declare(tools.Spec{
			Name: "query_metrics", Title: "Look up metrics", Present: true,
			Description: "One kind of figure in more depth than the snapshot: fitness over time, the intensity split, a day's measurements or readiness, bests, or a sport's weeks.",
		}, t.queryMetrics),
		tools.Declare(tools.Spec{
			Name: "get_activities_range", Title: "List activities", Present: true,
			Description: "The activities of some days, oldest first, up to 92 days at a time. Pass next_start as start_date for more.",
		}, t.getActivitiesRange),
		tools.Declare(tools.Spec{
			Name: "refresh_athlete_baseline", Title: "Refresh the baseline", Write: true, Idempotent: true, OpenWorld: true,
			Description: "Ask for a sync, give the usual week of the last 180 days with thresholds and bests, and fill the profile's empty sports, hours and persona from it.",
		}, t.refreshBaseline),
		tools.Declare(tools.Spec{
			Name: "refresh_fitness_history", Title: "Refresh fitness", Write: true, Idempotent: true, OpenWorld: true,
			Description: "Ask for a sync and give load, fitness and fatigue. Rarely needed: Musette keeps them up to date by itself.",
		}, t.refreshFitness),
		tools.Declare(tools.Spec{
			Name: "backfill_history", Title: "Read the history again", Write: true, Idempotent: true, OpenWorld: true,
			Description: "Show which months Musette holds. With dry_run false, have the connected accounts' whole history read again in the background.",
		}, t.backfillHistory),
		tools.Declare(tools.Spec{
			Name: "analyze_ftp_test", Title: "Analyse an FTP test", Present: true,
			Description: "Find the test effort in a ride, and give its pacing, an FTP estimate and how far to trust it. It saves nothing: set_ftp does.",
		}, t.analyzeFTPTest),
		tools.Declare(tools.Spec{
			Name: "get_weekly_prescription", Title: "Get the week's prescription", Present: true,
			Description: "How much the coming week should hold: hours with the reason, load steps, intensity split, key sessions, and capacity in each sport.",
		}, studied(t, (*coach.Study).Prescription)),
		tools.Declare(tools.Spec{
			Name: "get_week_constraints", Title: "Get the week's constraints", Present: true, OpenWorld: true,
			Description: "What a week must fit around: blocked days, commitments, pillars, injury restrictions, races, capacity, safety limits and the weather.",
		}, t.getConstraints),
		tools.Declare(tools.Spec{
			Name: "get_periodization_status", Title: "Get the season",
			Description: "The phase and the week in it, the goal race with the fitness that it asks for, the phases left before it, and the program's week.",
		}, studied(t, (*coach.Study).Season)),
		tools.Declare(tools.Spec{
			Name: "generate_smart_brief", Title: "Get today's brief", Present: true,
			Description: "The facts for a short brief as of now: the hour, yesterday, today, readiness, fitness, injuries and races.",
		}, studied(t, (*coach.Study).Brief)),
		tools.Declare(tools.Spec{
			Name: "interactive_check_in", Title: "Check in", Write: true, Idempotent: true,
			Description: "Without arguments, gives today's three questions. With the athlete's answers, keeps them for every agent.",
		}, t.checkIn),
	}
}

// studied makes a tool without arguments of one of a study's answers.
func studied[Out any](t toolset, answer func(*coach.Study) (Out, error)) func(context.Context, tools.Call, struct{}) (Out, error) {
	return func(ctx context.Context, call tools.Call, _ struct{}) (Out, error) {
		return answer(t.coach.Study(ctx, actor(call)))
	}
}

type complianceInput struct {
	Days int `json:"days,omitempty" min:"1" jsonschema:"The days up to today, at most 365. Default 7."`
}

type complianceReply struct {
	coach.Compliance
	Weeks tools.Table `json:"weeks"`
}

func (t toolset) getCompliance(ctx context.Context, call tools.Call, in complianceInput) (complianceReply, error) {
	c, err := t.coach.Study(ctx, actor(call)).Compliance(cmp.Or(in.Days, 7))
	type week = coach.ComplianceWeek
	columns := []tools.Column[week]{
		columnOf("monday", func(w week) tools.Cell { return w.Monday }), columnOf("days", func(w week) tools.Cell { return w.Days }),
		columnOf("hours", func(w week) tools.Cell { return w.Hours.Done }), columnOf("target_hours", func(w week) tools.Cell { return w.Hours.Target }),
		columnOf("status", func(w week) tools.Cell { return w.Hours.Status }), columnOf("load", func(w week) tools.Cell { return w.Load }),
	}
	for i, pillar := range c.Pillars {
		columns = append(columns, columnOf(pillar.Name+"_"+pillar.Unit, func(w week) tools.Cell { return w.Pillars[i].Done }))
	}
	return complianceReply{c, tools.NewTable(c.Weeks, columns...)}, err
}

type ftpTestInput struct {
	ActivityID string `json:"activity_id,omitempty" jsonschema:"Default: the latest ride with FTP or test in its name."`
}

func (t toolset) analyzeFTPTest(ctx context.Context, call tools.Call, in ftpTestInput) (coach.FTPTest, error) {
	return t.coach.Study(ctx, actor(call)).AnalyseFTPTest(in.ActivityID)
}

type constraintsReply struct {
	coach.Constraints
	// Weather is a weekWeather.
	Weather any            `json:"weather"`
	LeftOut map[string]int `json:"left_out,omitempty"`
}

func (t toolset) getConstraints(ctx context.Context, call tools.Call, _ struct{}) (constraintsReply, error) {
	s := snapshotter{t, t.coach.Study(ctx, actor(call)), ctx, call}
	c, err := s.Constraints()
	if err != nil {
		return constraintsReply{}, err
	}
	forecast, err := s.weather()
	if err != nil {
		forecast, _ = whole(weekWeather{Note: t.coach.Excuse(ctx, "weather", err)}, nil)
	}
	return tools.Fit(tools.MaxBytes, 1, fullDetail, func(items int) constraintsReply {
		d := detail{items, map[string]int{}}
		r := constraintsReply{c, forecast(d), d.leftOut}
		r.Injuries = shortInjuries(d, c.Injuries)
		return r
	}), nil
}

type checkInInput struct {
	Feeling string `json:"feeling,omitempty" jsonschema:"How the athlete feels, in their words."`
	Sleep   string `json:"sleep,omitempty" jsonschema:"How they slept."`
	Niggles string `json:"niggles,omitempty" jsonschema:"Any pain or soreness."`
}

type checkInReply struct {
	Answers coach.CheckIn `json:"answers"`
	// Questions are those still open today, by argument.
	Questions map[string]string `json:"questions"`
	Next      string            `json:"next,omitempty"`
}

func (t toolset) checkIn(ctx context.Context, call tools.Call, in checkInInput) (checkInReply, error) {
	who := actor(call)
	today := t.coach.Today(who)
	if in != (checkInInput{}) {
		if _, err := t.coach.SaveCheckIn(ctx, who, coach.CheckIn{Day: today, Feeling: in.Feeling, Sleep: in.Sleep, Niggles: in.Niggles}); err != nil {
			return checkInReply{}, err
		}
	}
	saved, err := t.coach.CheckIns(ctx, who, today, today)
	r := checkInReply{Answers: append(saved, coach.CheckIn{Day: today})[0], Questions: map[string]string{}}
	for _, q := range [][3]string{
		{"feeling", r.Answers.Feeling, "How do you feel today, from 1 to 10?"}, {"sleep", r.Answers.Sleep, "How did you sleep?"},
		{"niggles", r.Answers.Niggles, "Does anything hurt or feel tight?"},
	} {
		if q[1] == "" {
			r.Questions[q[0]] = q[2]
		}
	}
	if in.Niggles != "" {
		r.Next = "A check-in restricts nothing. If something hurts, call diagnose_injury."
	}
	return r, err
}
