package strength

import (
	"context"

	"github.com/musette/musette/internal/provider/gymtimer"
	"github.com/musette/musette/internal/tools"
)

type saveCycleInput struct {
	Name               string   `json:"name" jsonschema:"Such as Spring strength block."`
	StartDate          string   `json:"startDate,omitempty" jsonschema:"A local date, or an ISO 8601 instant. Default: now."`
	EndDate            string   `json:"endDate,omitempty" jsonschema:"A local date, or an ISO 8601 instant."`
	Notes              string   `json:"notes,omitempty"`
	TemplateNamesOrIDs []string `json:"templateNamesOrIds,omitempty" jsonschema:"Templates to put in it. Each leaves the plan that it was in."`
}

type savedCycle struct {
	cycleResult
	TemplatesLinked int      `json:"templatesLinked"`
	Templates       []string `json:"templates"`
}

func (t toolset) savePeriodizationPlan() tools.Tool {
	return tools.Declare(writesApp(displaces, "save_periodization_plan", "Save a periodization plan",
		"Add a training block to GymTimer and link saved templates to it, all or nothing. get_workout_templates lists the blocks.",
	), func(ctx context.Context, call tools.Call, in saveCycleInput) (result savedCycle, err error) {
		cycle := gymtimer.Cycle{Name: in.Name, Notes: in.Notes}
		if cycle.Start, err = parseInstant("startDate", in.StartDate, call); err != nil {
			return result, err
		}
		if cycle.End, err = parseInstant("endDate", in.EndDate, call); err != nil {
			return result, err
		}
		change, err := t.service.SaveCycle(ctx, viewer(call), cycle, in.TemplateNamesOrIDs)
		result = savedCycle{cycleResult: cycleOf(change.Thing, call.User.Zone()), Templates: []string{}}
		for _, template := range change.Library.Templates {
			if template.CycleRef == change.Thing.Ref {
				result.TemplatesLinked, result.Templates = result.TemplatesLinked+1, append(result.Templates, template.Name)
			}
		}
		return result, err
	})
}
