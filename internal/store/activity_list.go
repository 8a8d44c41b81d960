package store

import (
	"context"
	"fmt"
	"strings"

	"gorm.io/gorm"

	"github.com/musette/musette/internal/fitness"
)

// ActivityFilter narrows a list of activities. A zero field narrows nothing.
type ActivityFilter struct {
	From, To *fitness.Date
	Sport    fitness.Sport
	SubSport string
	// Search holds words that must all be in the name, notes or sub-sport.
	Search                     string
	MinDistanceM, MaxDistanceM *float64
	MinTimerS, MaxTimerS       *float64
	Group                      string
	// During keeps the activities that touch a span.
	During *fitness.Span
}

// ActivityOrder is the order of a list.
type ActivityOrder string

// The orders. Those by a figure put the largest first, and activities without
// the figure last.
const (
	Newest     ActivityOrder = "newest"
	Oldest     ActivityOrder = "oldest"
	ByDistance ActivityOrder = "distance"
	ByDuration ActivityOrder = "duration"
	ByAscent   ActivityOrder = "ascent"
	ByPower    ActivityOrder = "avg_power"
	ByHR       ActivityOrder = "avg_hr"
	ByLoad     ActivityOrder = "load"
)

// Position is a place in an ordered list, which stays put as the list changes.
type Position struct {
	Figure float64
	StartS int64
	ID     string
}

// figure gives the order's leading sort key, in SQL and for one activity.
func (o ActivityOrder) figure(a fitness.Activity) (column string, value float64) {
	var figure *float64
	switch t := a.Totals; o {
	case ByLoad:
		column, figure = "training_load", a.Score.Load
	case ByDistance:
		column, figure = "distance_m", t.DistanceM
	case ByDuration:
		column, figure = "timer_s", t.TimerS
	case ByAscent:
		column, figure = "ascent_m", t.AscentM
	case ByPower:
		column, figure = "avg_power_w", t.AvgPowerW
	case ByHR:
		column, figure = "avg_hr_bpm", t.AvgHRBpm
	default:
		return "", 0
	}
	if figure == nil {
		figure = new(-1.0)
	}
	return "COALESCE(" + column + ", -1)", *figure
}

// PositionOf returns an activity's place in this order.
func (o ActivityOrder) PositionOf(activity fitness.Activity) Position {
	_, figure := o.figure(activity)
	return Position{Figure: figure, StartS: activity.Start.Unix(), ID: activity.ID}
}

func (s *Store) filterActivities(ctx context.Context, user fitness.UserID, f ActivityFilter) *gorm.DB {
	query := s.read(ctx).Table("activities").Where("user_id = ?", user)
	query = between(query, "day", f.From, f.To)
	query = between(query, "distance_m", f.MinDistanceM, f.MaxDistanceM)
	query = between(query, "timer_s", f.MinTimerS, f.MaxTimerS)
	for _, equal := range [][2]string{{"sport", string(f.Sport)}, {"sub_sport", f.SubSport}, {"group_id", f.Group}} {
		if equal[1] != "" {
			query = query.Where(equal[0]+" = ?", equal[1])
		}
	}
	escape := strings.NewReplacer("!", "!!", "%", "!%", "_", "!_")
	for word := range strings.FieldsSeq(strings.ToLower(fitness.CleanLine(f.Search, fitness.MaxName))) {
		query = query.Where("search_text LIKE ? ESCAPE '!'", "%"+escape.Replace(word)+"%")
	}
	if f.During != nil {
		query = query.Where("start_s <= ? AND end_s >= ?", f.During.End.Unix(), f.During.Start.Unix())
	}
	return query
}

func between[T fitness.Date | float64](query *gorm.DB, column string, least, most *T) *gorm.DB {
	if least != nil {
		query = query.Where(column+" >= ?", *least)
	}
	if most != nil {
		query = query.Where(column+" <= ?", *most)
	}
	return query
}

// Activities lists up to limit activities in order, from after a position if
// one is given.
func (s *Store) Activities(ctx context.Context, user fitness.UserID, f ActivityFilter, order ActivityOrder, after *Position, limit int) ([]fitness.Activity, error) {
	beyond, direction := "<", " DESC"
	if order == Oldest {
		beyond, direction = ">", " ASC"
	}
	keys := []string{"start_s", "id"}
	figure, _ := order.figure(fitness.Activity{})
	if figure != "" {
		keys = append([]string{figure}, keys...)
	}
	query := s.filterActivities(ctx, user, f).Order(strings.Join(keys, direction+", ") + direction).Limit(limit)
	if after != nil {
		values := []any{after.Figure, after.StartS, after.ID}
		query = query.Where(fmt.Sprintf("(%s) %s ?", strings.Join(keys, ", "), beyond), values[len(values)-len(keys):])
	}
	return scanRows(query.Select(activityColumns), scanActivity)
}

// Tally counts the activities that pass a filter, and their distinct days.
type Tally struct {
	Activities int
	Days       int
}

func (s *Store) countActivities(ctx context.Context, user fitness.UserID, f ActivityFilter) (tally Tally, err error) {
	err = s.filterActivities(ctx, user, f).Select("COUNT(*), COUNT(DISTINCT CASE WHEN NOT clock_unset THEN day END)").Row().Scan(&tally.Activities, &tally.Days)
	return tally, err
}
