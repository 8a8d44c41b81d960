package tymewear

import (
	"bytes"
	"cmp"
	"context"
	"encoding/base64"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/musette/musette/internal/fitness"
	"github.com/musette/musette/internal/provider"
	tw "github.com/musette/musette/internal/provider/tymewear"
	"github.com/musette/musette/internal/tools"
)

const defaultActivities = 50

// code is a whole number that may also be sent as text.
type code any

// mixedList is a list whose items may have more than one type.
type mixedList any

type listInput struct {
	Limit         int       `json:"limit,omitempty" min:"1" jsonschema:"Default 50, at most 1000."`
	Cursor        string    `json:"cursor,omitempty" jsonschema:"The next of the result before."`
	Sport         code      `json:"sport,omitempty" announce:"integer" jsonschema:"1 for running, 2 for cycling."`
	Sports        mixedList `json:"sports,omitempty" announce:"array,integer" jsonschema:"A list of sports, such as [1,2]. Overrides sport."`
	ActivityTypes []string  `json:"activity_types,omitempty" jsonschema:"Type codes, or test for threshold tests and normal for the others."`
	Search        string    `json:"search,omitempty" jsonschema:"Text in the name or the type's name."`
	UserID        code      `json:"user_id,omitempty" announce:"integer" jsonschema:"For a coach's account: another athlete's number at Tyme Wear."`
	ProTeam       code      `json:"pro_team,omitempty" announce:"string" jsonschema:"For a coach's account: a team at Tyme Wear."`
}

type listResult struct {
	Results []object `json:"results"`
	// Next is null at the end.
	Next *string `json:"next"`
	// Total counts the whole list. Tyme Wear does not tell it.
	Total *int `json:"total,omitempty"`
}

func codeText(c code) string {
	if number, isNumber := c.(float64); isNumber {
		return strconv.FormatFloat(number, 'f', -1, 64)
	}
	text, _ := c.(string)
	return text
}

func wholeCode(name string, c code) (string, error) {
	number, err := strconv.ParseUint(codeText(c), 10, 63)
	if err != nil {
		return "", fitness.FieldErrorf(name, "%s takes whole numbers, such as 2.", name)
	}
	return strconv.FormatUint(number, 10), nil
}

func (in listInput) sports() (sports []string, err error) {
	name, given := "sport", []any{in.Sport}
	if list, isList := in.Sports.([]any); isList {
		name, given = "sports", list
	} else if in.Sports != nil {
		return nil, fitness.FieldErrorf("sports", "sports must be a list, such as [1,2].")
	} else if in.Sport == nil {
		return nil, nil
	}
	sports = make([]string, len(given))
	for i := 0; i < len(given) && err == nil; i++ {
		sports[i], err = wholeCode(name, given[i])
	}
	return sports, err
}

func (in listInput) ofType(row tw.Row) bool {
	return len(in.ActivityTypes) == 0 || slices.ContainsFunc(in.ActivityTypes, func(asked string) bool {
		return asked == row.Text("type") || strings.EqualFold(asked, string(row.Kind()))
	})
}

func (t toolset) getActivities() tools.Tool {
	s := spec("tw_get_activities", "Tyme Wear activities",
		`Lists Tyme Wear workouts and threshold tests, the newest first. For the last test, pass activity_types ["test"] and limit 1.`)
	s.Present = true
	return tools.Declare(s, func(ctx context.Context, call tools.Call, in listInput) (listResult, error) {
		sports, err := in.sports()
		if err = cmp.Or(err, atMost("limit", in.Limit, 1000)); err != nil {
			return listResult{}, err
		}
		in.Limit = cmp.Or(in.Limit, defaultActivities)
		if in.UserID != nil || in.ProTeam != nil {
			return t.listOthers(ctx, call, in, sports)
		}
		return t.listSynced(ctx, call, in, sports)
	})
}

// shownRow adds the start as an instant, and the kind.
func shownRow(call tools.Call, row tw.Row) object {
	result := shownObject(rulesWithIDs(call), row.JSON())
	if start := row.Timing(call.User.Zone()).Start; !start.IsZero() {
		result["started_at"] = start.Format(time.RFC3339)
	}
	result["kind"] = row.Kind()
	return result
}

func (t toolset) listSynced(ctx context.Context, call tools.Call, in listInput, sports []string) (listResult, error) {
	const mark = "at "
	after, err := base64.RawURLEncoding.DecodeString(in.Cursor)
	if err != nil || len(after) > 0 && !bytes.HasPrefix(after, []byte(mark)) {
		return listResult{}, fitness.FieldErrorf("cursor", "This cursor does not belong to this list. Pass next back unchanged, or leave it out to start again.")
	}
	documents, err := t.documents(ctx, call, tw.KindRow)
	if err == nil && len(documents) == 0 {
		err = t.connected(ctx, call)
	}
	if err != nil {
		return listResult{}, err
	}
	// Positions sort as the starts do.
	byPosition, total := map[string]tw.Row{}, 0
	for _, document := range documents {
		row := tw.Row{Object: tw.ObjectOf(document.Content)}
		names := strings.ToLower(row.Text("name") + "\n" + row.Text("type_display"))
		if len(sports) > 0 && !slices.Contains(sports, row.Text("sport")) || !in.ofType(row) || !strings.Contains(names, strings.ToLower(strings.TrimSpace(in.Search))) {
			continue
		}
		total++
		if position := fmt.Sprintf("%s%012d %s", mark, row.Timing(call.User.Zone()).Start.Unix(), document.ID); len(after) == 0 || position < string(after) {
			byPosition[position] = row
		}
	}
	positions := slices.Sorted(maps.Keys(byPosition))
	slices.Reverse(positions)
	rows := []object{}
	for _, position := range positions[:min(len(positions), in.Limit)] {
		rows = append(rows, shownRow(call, byPosition[position]))
	}
	return tools.Fit(tools.Budget(in.Limit), min(1, len(rows)), len(rows), func(n int) listResult {
		result := listResult{Results: rows[:n], Total: &total}
		if n < len(positions) {
			result.Next = new(base64.RawURLEncoding.EncodeToString([]byte(positions[n-1])))
		}
		return result
	}), nil
}

// listOthers asks for activities that are not the athlete's own, and so not synced.
func (t toolset) listOthers(ctx context.Context, call tools.Call, in listInput, sports []string) (listResult, error) {
	if in.ProTeam != nil && codeText(in.ProTeam) == "" {
		return listResult{}, fitness.FieldErrorf("pro_team", "pro_team must be text or a number.")
	}
	// Tyme Wear's cursor cannot be moved back, so a page must be sure to fit.
	query := url.Values{"limit": {strconv.Itoa(min(in.Limit, defaultActivities))}, "sport": sports}
	if !slices.ContainsFunc(in.ActivityTypes, func(asked string) bool { return strings.Trim(asked, "0123456789") != "" }) {
		query["type"] = in.ActivityTypes
	}
	for key, value := range map[string]string{"cursor": in.Cursor, "search": in.Search, "pro_team": codeText(in.ProTeam)} {
		if value != "" {
			query.Set(key, value)
		}
	}
	if in.UserID != nil {
		user, err := wholeCode("user_id", in.UserID)
		if err != nil {
			return listResult{}, err
		}
		query.Set("user", user)
	}
	var reply provider.Reply
	err := t.use(ctx, call, func(link provider.Link) (err error) {
		if !query.Has("user") {
			maps.Copy(query, tw.OwnList(link))
		}
		reply, err = t.Client.Call(ctx, link, tw.Request{Route: tw.GetActivities, Query: query})
		return err
	})
	if err = cmp.Or(err, refusal(reply.Status)); err != nil {
		return listResult{}, err
	}
	content, err := tw.Content(reply)
	page, result := tw.ObjectOf(content), listResult{Results: []object{}}
	for _, raw := range page.List("results") {
		if row := tw.RowOf(raw); in.ofType(row) {
			result.Results = append(result.Results, shownRow(call, row))
		}
	}
	if next, more := shownObject(rulesWithIDs(call), page.Only("next").JSON())["next"].(string); more {
		result.Next = &next
	}
	return result, err
}
