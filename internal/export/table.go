package export

import (
	"context"
	"encoding/csv"
	"io"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/musette/musette/internal/fitness"
	"github.com/musette/musette/internal/merge"
	"github.com/musette/musette/internal/store"
)

// The tables are for people. Restoring does not read them.

// formulaStart also finds one after a semicolon, a tab or a line break, where a
// spreadsheet that is set to another separator starts a cell.
var formulaStart = regexp.MustCompile(`(^|[;\t\r\n])([\s\p{Z}"]*[=+\-@＝＋－＠])`)

// text makes a cell that no spreadsheet runs.
func text[T ~string](cell T) string { return formulaStart.ReplaceAllString(string(cell), "$1'$2") }

// number is empty for a missing value.
func number(value *float64, decimals int) string {
	if value == nil {
		return ""
	}
	return strconv.FormatFloat(fitness.Round(*value, decimals), 'f', -1, 64)
}

func minutes(seconds *float64) string {
	if seconds == nil {
		return ""
	}
	return number(new(*seconds/60), 1)
}

func (w *writer) table(name, columns string, fill func(row func(cells ...string) error) error) error {
	to, err := w.create("tables/" + name + ".csv")
	if err == nil {
		// Without the byte order mark, Excel does not take the file for UTF-8.
		_, err = io.WriteString(to, "\uFEFF"+columns+"\n")
	}
	if err != nil {
		return err
	}
	out := csv.NewWriter(to)
	if err := fill(func(cells ...string) error { return out.Write(cells) }); err != nil {
		return err
	}
	out.Flush()
	return out.Error()
}

func (w *writer) activityTable(ctx context.Context) error {
	const columns = "id,start,sport,sub_sport,name,notes,timer_s,elapsed_s,distance_m,ascent_m,descent_m,energy_kcal," +
		"avg_hr_bpm,max_hr_bpm,avg_power_w,max_power_w,normalized_power_w,avg_speed_mps,avg_cadence_rpm,rpe,load,load_method,sources,samples"
	return w.table("activities", columns, func(row func(...string) error) error {
		return w.eachActivity(ctx, func(a fitness.Activity) error {
			var files []string
			for _, id := range a.RecordingIDs() {
				if path := w.samples[id]; path != "" && !slices.Contains(files, path) {
					files = append(files, path)
				}
			}
			t := a.Totals
			return row(a.ID, a.Start.Format(time.RFC3339), text(a.Sport), text(a.SubSport), text(a.Name), text(a.Notes),
				number(t.TimerS, 1), number(t.ElapsedS, 1), number(t.DistanceM, 1), number(t.AscentM, 0), number(t.DescentM, 0), number(t.EnergyKcal, 0),
				number(t.AvgHRBpm, 0), number(t.MaxHRBpm, 0), number(t.AvgPowerW, 0), number(t.MaxPowerW, 0), number(a.Score.NormalizedPowerW, 0),
				number(t.AvgSpeedMps, 3), number(t.AvgCadenceRpm, 1), number(a.RPE, 1), number(a.Score.Load, 1), text(a.Score.Method),
				text(strings.Join(a.Sources(), " | ")), strings.Join(files, " | "))
		})
	})
}

// mergedWindows calls work for a subject's days, a few months at a time. A local
// day may lie beside the UTC days that have parts.
func (w *writer) mergedWindows(ctx context.Context, wanted func(fitness.Subject) bool, work func(store.DayRange) error) error {
	return w.windows(ctx, merge.Reach, 120, func(window store.DayRange) error {
		if !wanted(window.Subject) {
			return nil
		}
		return work(window)
	})
}

func (w *writer) sleepTable(ctx context.Context) error {
	return w.table("sleep", "date,kind,start,end,asleep_min,deep_min,light_min,rem_min,awake_min,in_bed_min,score,source", func(row func(...string) error) error {
		return w.mergedWindows(ctx, func(s fitness.Subject) bool { return s == fitness.SubjectSleep }, func(window store.DayRange) error {
			nights, err := w.db.Nights(ctx, w.user.ID, window.FromDay, window.ToDay)
			add := func(day fitness.Date, kind string, s fitness.SaidSleep) {
				if start, end := s.Times(w.user.Zone()); err == nil {
					err = row(day.String(), kind, start.Format(time.RFC3339), end.Format(time.RFC3339), minutes(s.AsleepS), minutes(s.DeepS),
						minutes(s.LightS), minutes(s.REMS), minutes(s.AwakeS), minutes(s.InBedS), number(s.Score, 0), text(s.Source))
				}
			}
			for _, night := range nights {
				if night.Main != nil {
					add(night.Day, "night", *night.Main)
				}
				for _, nap := range night.Naps {
					add(night.Day, "nap", nap)
				}
			}
			return err
		})
	})
}

func (w *writer) dailyTable(ctx context.Context) error {
	isMetric := func(s fitness.Subject) bool {
		_, found := fitness.Metric(s).Info()
		return found
	}
	return w.table("daily_metrics", "date,metric,value,sources", func(row func(...string) error) error {
		return w.mergedWindows(ctx, isMetric, func(window store.DayRange) error {
			info, _ := fitness.Metric(window.Subject).Info()
			days, err := w.db.MetricDays(ctx, w.user.ID, []fitness.Metric{info.Metric}, window.FromDay, window.ToDay)
			for i := 0; i < len(days) && err == nil; i++ {
				var sources []string
				for _, said := range days[i].Said {
					if said.Counted {
						sources = append(sources, said.Source)
					}
				}
				err = row(days[i].Day.String(), string(info.Metric), number(&days[i].Value, info.Decimals), text(strings.Join(sources, " | ")))
			}
			return err
		})
	})
}

// measurementTable has each value that was taken on purpose, as on a scale or with a cuff.
func (w *writer) measurementTable(ctx context.Context) error {
	excluded, err := w.db.ExcludedReadings(ctx, w.user.ID)
	if err != nil {
		return err
	}
	view := merge.View{Zone: w.user.Zone(), Excluded: excluded}
	isMeasured := func(s fitness.Subject) bool {
		info, _ := fitness.Metric(s).Info()
		return info.Rule == fitness.WeighIn || info.Rule == fitness.Spot
	}
	return w.table("measurements", "time,metric,value,source,excluded", func(row func(...string) error) error {
		return w.mergedWindows(ctx, isMeasured, func(window store.DayRange) error {
			info, _ := fitness.Metric(window.Subject).Info()
			parts, err := w.db.Parts(ctx, w.user.ID, window.Widen(merge.Reach))
			taken := view.Weighings(info.Metric, parts, window.FromDay, window.ToDay)
			for i := 0; i < len(taken) && err == nil; i++ {
				m := taken[i]
				err = row(m.At.Format(time.RFC3339), string(info.Metric), number(&m.Value, info.Decimals), text(m.Source), strconv.FormatBool(!m.ExcludedAt.IsZero()))
			}
			return err
		})
	})
}
