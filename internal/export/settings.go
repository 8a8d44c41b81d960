package export

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/musette/musette/internal/account"
	"github.com/musette/musette/internal/fitness"
	"github.com/musette/musette/internal/store"
)

type settingRecord struct {
	Name  string `json:"name"`
	Value string `json:"value"`
}

const settingZone, settingUnits = "timezone", "units"

func (s *Service) settingShelf() shelf[settingRecord] {
	defaults := map[string]string{settingZone: "UTC", settingUnits: string(account.Metric)}
	set := func(ctx context.Context, tx *store.Store, user fitness.UserID, setting settingRecord) error {
		row, err := tx.User(ctx, user)
		if err != nil {
			return err
		}
		values := map[string]string{settingZone: row.Timezone, settingUnits: row.Units}
		values[setting.Name] = setting.Value
		return tx.SetUserSettings(ctx, user, values[settingZone], values[settingUnits])
	}
	return shelf[settingRecord]{
		of: kindSettings,
		load: func(ctx context.Context, db *store.Store, user fitness.UserID, _ []string) ([]settingRecord, error) {
			row, err := db.User(ctx, user)
			return []settingRecord{{settingZone, row.Timezone}, {settingUnits, row.Units}}, err
		},
		name:   func(r settingRecord) string { return r.Name },
		vacant: func(r settingRecord) bool { return r.Value == defaults[r.Name] },
		check: func(r settingRecord) (settingRecord, error) {
			switch units := account.Units(r.Value); r.Name {
			case settingZone:
				return r, want(account.IsZone(r.Value), "time zone")
			case settingUnits:
				return r, want(units == account.Metric || units == account.Imperial, "value")
			}
			return r, invalid("the only settings that are restored are timezone and units")
		},
		add: set,
		remove: func(ctx context.Context, tx *store.Store, user fitness.UserID, r settingRecord) error {
			return set(ctx, tx, user, settingRecord{r.Name, defaults[r.Name]})
		},
	}
}

type thresholdRecord struct {
	Kind  fitness.ThresholdKind `json:"kind"`
	Sport fitness.Sport         `json:"sport,omitempty"`
	Day   fitness.Date          `json:"date"`
	Value float64               `json:"value"`
}

func (s *Service) thresholdShelf() shelf[thresholdRecord] {
	return shelf[thresholdRecord]{
		of: kindThresholds,
		load: func(ctx context.Context, db *store.Store, user fitness.UserID, _ []string) (own []thresholdRecord, err error) {
			stated, err := db.StatedThresholds(ctx, user)
			for _, t := range stated {
				if t.Origin == fitness.FromAthlete {
					own = append(own, thresholdRecord(t.Threshold))
				}
			}
			return own, err
		},
		name: func(t thresholdRecord) string { return fmt.Sprint(t.Kind, " ", cmp.Or(t.Sport, "any"), " ", t.Day) },
		check: func(t thresholdRecord) (thresholdRecord, error) {
			checked, err := s.config.Ingest.CheckThreshold(fitness.Threshold(t))
			if err != nil {
				err = want(false, fitness.AsError(err).Field)
			}
			return thresholdRecord(checked), err
		},
		add: func(ctx context.Context, tx *store.Store, user fitness.UserID, t thresholdRecord) error {
			return tx.SaveThreshold(ctx, user, fitness.Threshold(t))
		},
		remove: func(ctx context.Context, tx *store.Store, user fitness.UserID, t thresholdRecord) error {
			return tx.DeleteThreshold(ctx, user, fitness.Threshold(t))
		},
	}
}

// weighInRecord is a weigh-in that the athlete has struck out.
type weighInRecord struct {
	At     time.Time      `json:"at"`
	Values []struckRecord `json:"values"`
}

type struckRecord struct {
	Metric fitness.Metric `json:"metric"`
	Day    fitness.Date   `json:"date"`
	Value  float64        `json:"value"`
}

func (r weighInRecord) sorted() weighInRecord {
	slices.SortFunc(r.Values, func(a, b struckRecord) int {
		return cmp.Or(cmp.Compare(a.Metric, b.Metric), cmp.Compare(a.Value, b.Value))
	})
	return weighInRecord{time.Unix(r.At.Unix(), 0).UTC(), r.Values}
}

func weighInShelf() shelf[weighInRecord] {
	return shelf[weighInRecord]{
		of: kindWeighIns,
		load: func(ctx context.Context, db *store.Store, user fitness.UserID, _ []string) (all []weighInRecord, err error) {
			excluded, err := db.ExcludedReadings(ctx, user)
			for _, e := range excluded {
				if len(all) == 0 || all[len(all)-1].At.Unix() != e.AtS {
					all = append(all, weighInRecord{At: time.Unix(e.AtS, 0)})
				}
				last := &all[len(all)-1]
				*last = weighInRecord{last.At, append(last.Values, struckRecord{e.Metric, e.Day, e.Value})}.sorted()
			}
			return all, err
		},
		name: func(r weighInRecord) string { return r.At.Format(time.RFC3339) },
		check: func(r weighInRecord) (weighInRecord, error) {
			day := fitness.DateOf(r.At.UTC())
			return r.sorted(), cmp.Or(want(r.At.Year() > 1970 && r.At.Year() <= 2100, "at"), want(len(r.Values) > 0 && len(r.Values) <= 100 && every(r.Values, func(v struckRecord) bool {
				info, _ := v.Metric.Info()
				return info.Rule == fitness.WeighIn && v.Value >= info.Min && v.Value <= info.Max && v.Day >= day-1 && v.Day <= day+1
			}), "values"))
		},
		add: func(ctx context.Context, tx *store.Store, user fitness.UserID, r weighInRecord) error {
			readings := make([]fitness.ExcludedReading, len(r.Values))
			for i, v := range r.Values {
				readings[i] = fitness.ExcludedReading{Metric: v.Metric, Day: v.Day, AtS: r.At.Unix(), Value: v.Value}
			}
			return tx.ExcludeReadings(ctx, user, readings)
		},
		remove: func(ctx context.Context, tx *store.Store, user fitness.UserID, r weighInRecord) error {
			return tx.IncludeReadings(ctx, user, r.At.Unix())
		},
	}
}

// preferenceRecord has an empty source for a kind that has no pin.
type preferenceRecord struct {
	Kind   fitness.Kind `json:"kind"`
	Source string       `json:"source"`
}

func preferenceShelf() shelf[preferenceRecord] {
	return shelf[preferenceRecord]{
		of: kindPreferences,
		load: func(ctx context.Context, db *store.Store, user fitness.UserID, _ []string) (all []preferenceRecord, err error) {
			preferred, err := db.Preferences(ctx, user)
			for _, kind := range fitness.Kinds() {
				all = append(all, preferenceRecord{kind, preferred[kind]})
			}
			return all, err
		},
		name:   func(p preferenceRecord) string { return string(p.Kind) },
		vacant: func(p preferenceRecord) bool { return p.Source == "" },
		check: func(p preferenceRecord) (preferenceRecord, error) {
			return p, cmp.Or(want(slices.Contains(fitness.Kinds(), p.Kind), "kind"), want(isLine(p.Source, fitness.MaxName), "source"))
		},
		add: func(ctx context.Context, tx *store.Store, user fitness.UserID, p preferenceRecord) error {
			return tx.Prefer(ctx, user, p.Kind, p.Source)
		},
		remove: func(ctx context.Context, tx *store.Store, user fitness.UserID, p preferenceRecord) error {
			return tx.Prefer(ctx, user, p.Kind, "")
		},
	}
}
