package coach

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/musette/musette/internal/fitness"
	"github.com/musette/musette/internal/history"
	"github.com/musette/musette/internal/workout/shape"
)

// Figures are the athlete's numbers that the history keeps. A nil one is unknown, or to stay as it is.
type Figures struct {
	WeightKg    *float64 `json:"weight_kg,omitempty" range:"20,350"`
	MaxHR       *float64 `json:"max_hr,omitempty" range:"100,230"`
	RestingHR   *float64 `json:"resting_hr,omitempty" range:"25,110"`
	ThresholdHR *float64 `json:"threshold_hr,omitempty" range:"80,220"`
	FTP         *float64 `json:"ftp,omitempty" range:"30,700"`
	RunPace     *float64 `json:"threshold_pace_sec_per_km,omitempty" range:"143,1000"`
	SwimPace    *float64 `json:"swim_pace_sec_per_100m,omitempty" range:"46,333"`
}

// figure ties one of Figures to its threshold. A pace is seconds for so many metres.
type figure struct {
	key, label, unit string
	value            **float64
	kind             fitness.ThresholdKind
	sport            fitness.Sport
	metres           float64
}

func (f *Figures) each() []figure {
	return []figure{
		{"weight_kg", "weight", "kg", &f.WeightKg, fitness.BodyWeight, "", 0},
		{"max_hr", "maximum heart rate", "bpm", &f.MaxHR, fitness.MaximumHR, "", 0},
		{"resting_hr", "resting heart rate", "bpm", &f.RestingHR, fitness.RestHR, "", 0},
		{"threshold_hr", "threshold heart rate", "bpm", &f.ThresholdHR, fitness.ThresholdHR, "", 0},
		{"ftp", "threshold power", "W", &f.FTP, fitness.ThresholdPower, fitness.Cycling, 0},
		{"threshold_pace_sec_per_km", "running threshold pace", "per km", &f.RunPace, fitness.ThresholdSpeed, fitness.Running, 1000},
		{"swim_pace_sec_per_100m", "swimming threshold pace", "per 100 m", &f.SwimPace, fitness.ThresholdSpeed, fitness.Swimming, 100},
	}
}

// convert turns a pace into a speed or back, and leaves any other figure as it is.
func (f figure) convert(value float64) float64 {
	if f.metres > 0 {
		return f.metres / value
	}
	return value
}

// Figures gives those in force today, and the source of each by its JSON key.
func (s *Service) Figures(ctx context.Context, who Actor) (figures Figures, sources map[string]string, err error) {
	held, err := s.config.History.Thresholds(ctx, who.Viewer, s.Today(who))
	sources = map[string]string{}
	for _, f := range figures.each() {
		for _, of := range held.Sports {
			for _, threshold := range of.Held {
				if of.Sport == f.sport && threshold.Kind == f.kind {
					*f.value, sources[f.key] = new(fitness.Round(f.convert(threshold.Value), 1)), threshold.Source()
				}
			}
		}
	}
	return figures, sources, err
}

// SetFigures is ChangeFigures for the Athlete, who needs no approval.
func (s *Service) SetFigures(ctx context.Context, who Actor, figures Figures) error {
	_, err := s.ChangeFigures(ctx, who, figures)
	return err
}

// ChangeFigures makes those that are given the athlete's own thresholds from today on.
func (s *Service) ChangeFigures(ctx context.Context, who Actor, figures Figures) (Outcome, error) {
	figures, err := shape.Check(figures, "")
	if err != nil {
		return Outcome{}, err
	}
	return update(ctx, s, who, func(tx *Tx) (Outcome, error) { return tx.changeFigures(figures) })
}

// changeFigures asks first while a block is on. A higher threshold makes a plan
// look lighter and a lower one makes the history look heavier, so either loosens it.
func (tx *Tx) changeFigures(figures Figures) (out Outcome, err error) {
	if !tx.Safety().blocks() {
		tx.saveFigures(figures)
		return out, nil
	}
	tx.saveFigures(Figures{WeightKg: figures.WeightKg})
	figures.WeightKg = nil
	var lines []string
	for _, f := range figures.each() {
		if *f.value == nil {
			continue
		}
		shown := fmt.Sprintf("%g", fitness.Round(**f.value, 1))
		if whole := int(**f.value + 0.5); f.metres > 0 {
			shown = fmt.Sprintf("%d:%02d", whole/60, whole%60)
		}
		lines = append(lines, fmt.Sprintf("From the day that you approve, your %s will be %s %s.", f.label, shown, f.unit))
	}
	if len(lines) > 0 {
		lines = append(lines, "Sessions are measured against your thresholds, so this changes which plans are refused for load or sleep.")
		out.Approval, err = tx.ask(Change{Figures: &figures}, Plea{}, "Change your thresholds", lines)
	}
	return out, err
}

func (tx *Tx) saveFigures(figures Figures) {
	for _, f := range figures.each() {
		if *f.value != nil {
			threshold := fitness.Threshold{Kind: f.kind, Sport: f.sport, Day: tx.Today, Value: f.convert(**f.value)}
			tx.AfterCommit(func(ctx context.Context) error {
				return tx.service.config.Ingest.SetThreshold(ctx, tx.Who.User, threshold)
			})
		}
	}
}

func (tx *Tx) patchPersonal(section Section, p *Profile) (Outcome, error) {
	personal := struct {
		Name string `json:"name,omitempty" max:"80"`
		Age  int    `json:"age,omitempty" range:"5,110"`
		Figures
	}{Name: p.Name}
	if err := shape.Decode(section.Data, "data", &personal); err != nil {
		return Outcome{}, err
	}
	if p.Name = personal.Name; personal.Age > 0 {
		p.BirthYear = tx.Now.Year() - personal.Age
	}
	return tx.changeFigures(personal.Figures)
}

// Setup is the profile and figures, as the set-up wizard shows and saves them.
type Setup struct {
	Profile Profile
	Figures Figures
	// Done says that there is a profile. Without one, its sports, hours and persona are suggested from the last 12 weeks.
	Done bool
	// Sources says where each of Figures comes from, by its JSON key.
	Sources map[string]string
}

// Setup gives what is known of the athlete.
func (s *Service) Setup(ctx context.Context, who Actor) (setup Setup, err error) {
	if setup.Figures, setup.Sources, err = s.Figures(ctx, who); err != nil {
		return setup, err
	}
	err = s.View(ctx, who, func(tx *Tx) error {
		setup.Profile, setup.Done = Profiles.Get(tx)
		return nil
	})
	if err != nil || setup.Done {
		return setup, err
	}
	today := s.Today(who)
	done, err := s.config.History.Summary(ctx, who.Viewer, history.Range{From: today - 83, To: today, Interval: fitness.Daily}, history.Selection{})
	if len(done.Periods) > 0 {
		setup.Profile.Preferences = suggest(done, max(float64(today-done.Periods[0].Start+1)/7, 1))
	}
	return setup, err
}

// suggest names the sports that have a tenth of the time, the largest first.
func suggest(done history.Summary, weeks float64) (p Preferences) {
	p.WeeklyHours, p.Persona = min(max(fitness.Round(done.Total.Seconds/1800/weeks, 0)/2, 0.5), 50), "endurance_athlete"
	slices.SortStableFunc(done.Sports, func(a, b history.SportVolume) int { return cmp.Compare(b.Seconds, a.Seconds) })
	endurance := 0
	for _, v := range done.Sports {
		if v.Seconds >= done.Total.Seconds/10 && v.Sport.Known() {
			if p.Sports = append(p.Sports, string(v.Sport)); v.Sport == fitness.Running || v.Sport == fitness.Cycling || v.Sport == fitness.Swimming {
				endurance++
			}
		}
	}
	switch {
	case done.Sports[0].Sport == fitness.Strength:
		p.Persona = "strength_athlete"
	case p.WeeklyHours < 3:
		p.Persona = "recreational"
	case endurance > 1:
		p.Persona = "multi_sport"
	}
	return p
}
