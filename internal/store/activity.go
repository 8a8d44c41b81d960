package store

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"
	"time"

	"gorm.io/gorm/clause"

	"github.com/musette/musette/internal/fitness"
)

type activityRow struct {
	Seq            int64 `gorm:"primaryKey"`
	UserID         fitness.UserID
	PublicID       string `gorm:"column:id"`
	StartS, EndS   int64
	OffsetS        int
	Day            fitness.Date
	Sport          fitness.Sport
	SubSport       string
	GroupID        string
	Recovered      bool
	ClockUnset     bool
	fitness.Totals `gorm:"embedded"`
	PoolLengthM    *float64
	Fingerprint    string
	Name           string
	Members        string
	Notes          string
	// SearchText is lower-cased here because SQLite lower-cases only ASCII.
	SearchText string
}

func (activityRow) TableName() string { return "activities" }

func (r activityRow) activity() (fitness.Activity, error) {
	activity := fitness.Activity{
		ID: r.PublicID, Start: time.Unix(r.StartS, 0).In(time.FixedZone("", r.OffsetS)),
		Sport: r.Sport, SubSport: r.SubSport, Name: r.Name, Notes: r.Notes, Group: r.GroupID,
		Totals: r.Totals, PoolLengthM: r.PoolLengthM, Recovered: r.Recovered, ClockUnset: r.ClockUnset,
	}
	if err := json.Unmarshal([]byte(r.Members), &activity.Members); err != nil {
		return activity, fmt.Errorf("activity %d: %w", r.Seq, err)
	}
	return activity, nil
}

// Derived is what deriving needs to know of a stored activity.
type Derived struct {
	ID string
	// Fingerprint changes when anything that the activity is made from does.
	Fingerprint string
	Members     []fitness.Member `gorm:"serializer:json"`
}

// DerivedActivities lists a user's activities, the earliest stored first.
func (s *Store) DerivedActivities(ctx context.Context, user fitness.UserID) ([]Derived, error) {
	var rows []Derived
	err := s.read(ctx).Table("activities").Select("id", "fingerprint", "members").Where("user_id = ?", user).Order("seq").Find(&rows).Error
	return rows, err
}

// SaveActivity creates or replaces an activity. The activities that it has
// absorbed are removed, and their ids lead to it from then on.
func (s *Store) SaveActivity(ctx context.Context, user fitness.UserID, activity fitness.Activity, fingerprint string, absorbed []string) error {
	members, err := json.Marshal(activity.Members)
	if err != nil {
		return err
	}
	_, offset := activity.Start.Zone()
	row := activityRow{
		UserID: user, PublicID: activity.ID, StartS: activity.Start.Unix(), EndS: activity.Span().End.Unix(), OffsetS: offset, Day: activity.Day(),
		Sport: activity.Sport, SubSport: activity.SubSport, GroupID: activity.Group, Recovered: activity.Recovered, ClockUnset: activity.ClockUnset,
		Totals: activity.Totals, PoolLengthM: activity.PoolLengthM, Fingerprint: fingerprint,
		Name: activity.Name, Members: string(members), Notes: activity.Notes,
		SearchText: strings.ToLower(activity.Name + "\n" + activity.Notes + "\n" + strings.ReplaceAll(activity.SubSport, "_", " ")),
	}
	return s.Transaction(ctx, func(tx *Store) error {
		db := tx.write(ctx)
		replace := clause.OnConflict{Columns: []clause.Column{{Name: "user_id"}, {Name: "id"}}, UpdateAll: true}
		if err := db.Clauses(replace).Create(&row).Error; err != nil {
			return err
		}
		if err := db.Exec("DELETE FROM activity_sources WHERE user_id = ? AND activity_id = ?", user, activity.ID).Error; err != nil {
			return err
		}
		for _, source := range activity.Sources() {
			if activity.ClockUnset {
				break // it belongs to no day
			}
			if err := db.Exec("INSERT INTO activity_sources (user_id, activity_id, source, day) VALUES (?, ?, ?, ?)", user, activity.ID, source, row.Day).Error; err != nil {
				return err
			}
		}
		for _, id := range absorbed {
			if err := tx.absorb(ctx, user, id, activity.ID); err != nil {
				return err
			}
		}
		return nil
	})
}

func (s *Store) absorb(ctx context.Context, user fitness.UserID, id, into string) error {
	db := s.write(ctx)
	if err := db.Exec("UPDATE activity_aliases SET activity_id = ? WHERE user_id = ? AND activity_id = ?", into, user, id).Error; err != nil {
		return err
	}
	if err := s.DeleteActivity(ctx, user, id); err != nil {
		return err
	}
	return db.Exec("INSERT INTO activity_aliases (user_id, alias, activity_id) VALUES (?, ?, ?)", user, id, into).Error
}

// DeleteActivity removes a derived activity. Its recordings stay.
func (s *Store) DeleteActivity(ctx context.Context, user fitness.UserID, id string) error {
	return s.write(ctx).Exec("DELETE FROM activities WHERE user_id = ? AND id = ?", user, id).Error
}

// Activity loads an activity by its id, or by that of one it has absorbed.
func (s *Store) Activity(ctx context.Context, user fitness.UserID, id string) (fitness.Activity, error) {
	var row activityRow
	id = fitness.CleanLine(id, 64) // PostgreSQL refuses text that is not UTF-8
	err := s.read(ctx).Where(`user_id = ? AND id = COALESCE((SELECT activity_id FROM activity_aliases WHERE user_id = ? AND alias = ?), ?)`,
		user, user, id, id).Take(&row).Error
	if err != nil {
		return fitness.Activity{}, notFound(err, "There is no activity with this id. It may have been deleted; list the activities to find the right one.")
	}
	return row.activity()
}
