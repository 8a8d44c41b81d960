package store

import (
	"context"
	"database/sql"
	"encoding/json"
	"errors"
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

	RPE              *float64 `gorm:"column:rpe"`
	ExcludedChannels string
	fitness.Marks    `gorm:"embedded"`
	TrainingLoad     *float64
	LoadMethod       fitness.LoadMethod
	Basis            string
	Score            string
}

func (activityRow) TableName() string { return "activities" }

// activityColumns are those that scanActivity reads.
const activityColumns = `id, start_s, offset_s, sport, sub_sport, name, notes, group_id, pool_length_m, recovered, clock_unset, rpe,
	timer_s, elapsed_s, distance_m, ascent_m, descent_m, energy_kcal, strokes, avg_hr_bpm, avg_power_w, avg_speed_mps, avg_cadence_rpm,
	max_hr_bpm, max_power_w, max_speed_mps, excluded_channels, members, score`

func scanActivity(rows *sql.Rows, a *fitness.Activity) error {
	var start, offset int64
	var excluded string
	t := &a.Totals
	err := rows.Scan(&a.ID, &start, &offset, &a.Sport, &a.SubSport, &a.Name, &a.Notes, &a.Group, &a.PoolLengthM, &a.Recovered, &a.ClockUnset, &a.RPE,
		&t.TimerS, &t.ElapsedS, &t.DistanceM, &t.AscentM, &t.DescentM, &t.EnergyKcal, &t.Strokes, &t.AvgHRBpm, &t.AvgPowerW, &t.AvgSpeedMps, &t.AvgCadenceRpm,
		&t.MaxHRBpm, &t.MaxPowerW, &t.MaxSpeedMps, &excluded, fromJSON{&a.Members}, fromJSON{&a.Score})
	a.Start, a.Excluded = time.Unix(start, 0).In(time.FixedZone("", int(offset))), fitness.SplitChannels(excluded)
	return err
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

// ActivityChange is an activity to create or replace.
type ActivityChange struct {
	fitness.Activity
	Fingerprint string
	// Absorbed are the activities that it takes over. They are removed, and
	// their ids lead to it from then on.
	Absorbed []string
	Digest   PackedDigest
	// Basis stands for the thresholds behind its Score.
	Basis string
}

func rowOf(user fitness.UserID, a ActivityChange) (activityRow, error) {
	members, err := json.Marshal(a.Members)
	score, scoreErr := json.Marshal(a.Score)
	_, offset := a.Start.Zone()
	return activityRow{
		UserID: user, PublicID: a.ID, StartS: a.Start.Unix(), EndS: a.Span().End.Unix(), OffsetS: offset, Day: a.Day(),
		Sport: a.Sport, SubSport: a.SubSport, GroupID: a.Group, Recovered: a.Recovered, ClockUnset: a.ClockUnset,
		Totals: a.Totals, PoolLengthM: a.PoolLengthM, Fingerprint: a.Fingerprint, Name: a.Name, Members: string(members), Notes: a.Notes,
		SearchText: strings.ToLower(a.Name + "\n" + a.Notes + "\n" + strings.ReplaceAll(a.SubSport, "_", " ")),
		RPE:        a.RPE, ExcludedChannels: fitness.JoinChannels(a.Excluded), Marks: a.Digest.marks,
		TrainingLoad: a.Score.Load, LoadMethod: a.Score.Method, Basis: a.Basis, Score: string(score),
	}, errors.Join(err, scoreErr)
}

// SaveActivities writes one or more changes together.
func (s *Store) SaveActivities(ctx context.Context, user fitness.UserID, changes []ActivityChange) (err error) {
	rows, ids, sources := make([]activityRow, len(changes)), make([]string, len(changes)), []any(nil)
	var digests []any
	for i, change := range changes {
		digests = append(digests, user, change.ID, change.Digest.efforts, change.Digest.rest)
		if rows[i], err = rowOf(user, change); err != nil {
			return err
		}
		ids[i] = change.ID
		for _, source := range change.Sources() {
			if !change.ClockUnset { // it belongs to no day
				sources = append(sources, user, change.ID, source, rows[i].Day)
			}
		}
	}
	return s.Transaction(ctx, func(tx *Store) error {
		if err := tx.dropActivitySummary(ctx, user); err != nil {
			return err
		}
		replace := clause.OnConflict{Columns: []clause.Column{{Name: "user_id"}, {Name: "id"}}, UpdateAll: true}
		if err := tx.write(ctx).Clauses(replace).CreateInBatches(rows, 10).Error; err != nil {
			return err
		}
		if err := tx.write(ctx).Exec("DELETE FROM activity_sources WHERE user_id = ? AND activity_id IN ?", user, ids).Error; err != nil {
			return err
		}
		if _, err := tx.insertRows(ctx, "activity_sources (user_id, activity_id, source, day)", sources, ""); err != nil {
			return err
		}
		_, err := tx.insertRows(ctx, "activity_digests (user_id, activity_id, efforts, digest)", digests,
			"ON CONFLICT (user_id, activity_id) DO UPDATE SET efforts = excluded.efforts, digest = excluded.digest")
		if err != nil {
			return err
		}
		for _, change := range changes {
			for _, id := range change.Absorbed {
				if err := tx.absorb(ctx, user, id, change.ID); err != nil {
					return err
				}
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
	if err := s.dropActivitySummary(ctx, user); err != nil {
		return err
	}
	return s.write(ctx).Exec("DELETE FROM activities WHERE user_id = ? AND id = ?", user, id).Error
}

// Activity loads an activity by its id, or by that of one it has absorbed.
func (s *Store) Activity(ctx context.Context, user fitness.UserID, id string) (fitness.Activity, error) {
	id = fitness.CleanLine(id, 64) // PostgreSQL refuses text that is not UTF-8
	found, err := scanRows(s.read(ctx).Raw("SELECT "+activityColumns+` FROM activities
		WHERE user_id = ? AND id = COALESCE((SELECT activity_id FROM activity_aliases WHERE user_id = ? AND alias = ?), ?)`, user, user, id, id), scanActivity)
	if err != nil {
		return fitness.Activity{}, err
	}
	if len(found) == 0 {
		return fitness.Activity{}, fitness.Errorf(fitness.NotFound, "There is no activity with this id. It may have been deleted; list the activities to find the right one.")
	}
	return found[0], nil
}
