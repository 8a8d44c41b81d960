package withings

import (
	"context"

	"github.com/musette/musette/internal/fitness"
	api "github.com/musette/musette/internal/provider/withings"
	"github.com/musette/musette/internal/tools"
)

type devicesResult struct {
	tools.Table
	standing
}

type goalsResult struct {
	api.Goals
	standing
}

// only returns the one document of a kind. Without it, nothing is known, which
// is not the same as having none.
func only[T any](ctx context.Context, t *toolset, call tools.Call, kind, whenEmpty string, empty func(T) bool) (T, standing, error) {
	value, found, err := storedOne[T](ctx, t, call, kind, api.OnlyID)
	if err != nil {
		return value, standing{}, err
	}
	head, err := t.standing(ctx, call, false, "")
	if head.Note = ""; empty(value) {
		head.Note = whenEmpty
	}
	if err == nil && !found {
		err = fitness.Errorf(fitness.Unavailable, "The %s have not been synced from Withings. get_data_coverage shows how the connection is doing.", kind)
	}
	return value, head, err
}

func (t *toolset) getUserDevices() tools.Tool {
	type row = api.Device
	return tools.Declare(spec(tools.Spec{
		Name: "get_user_devices", Title: "devices", Present: true,
		Description: "The athlete's Withings devices, with their battery and last contact, as of about the last hour. Use it to see why data has stopped.",
	}), func(ctx context.Context, call tools.Call, _ struct{}) (devicesResult, error) {
		devices, head, err := only(ctx, t, call, api.KindDevices, "No device is paired with this account.", func(all []row) bool { return len(all) == 0 })
		contact := func(at *api.Moment) tools.Cell {
			if at == nil {
				return nil
			}
			return instant(at.In(call.User.Zone()))
		}
		return devicesResult{tools.NewTable(devices, []tools.Column[row]{
			{Name: "type", Cell: func(d row) tools.Cell { return tools.Text(d.Type) }},
			{Name: "model", Cell: func(d row) tools.Cell { return tools.Text(d.Model) }},
			{Name: "battery", Cell: func(d row) tools.Cell { return tools.Text(d.Battery) }},
			{Name: "first_contact", Cell: func(d row) tools.Cell { return contact(d.First) }},
			{Name: "last_contact", Cell: func(d row) tools.Cell { return contact(d.Last) }},
		}...), head}, err
	})
}

func (t *toolset) getUserGoals() tools.Tool {
	return tools.Declare(spec(tools.Spec{
		Name: "get_user_goals", Title: "goals", Present: true,
		Description: "The targets set in the Withings app: steps a day, sleep a night, and weight. One that is not set is null.",
	}), func(ctx context.Context, call tools.Call, _ struct{}) (goalsResult, error) {
		goals, head, err := only(ctx, t, call, api.KindGoals, "No goal is set.", func(g api.Goals) bool { return g == api.Goals{} })
		return goalsResult{goals, head}, err
	})
}
