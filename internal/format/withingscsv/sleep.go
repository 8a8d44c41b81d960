package withingscsv

import (
	"slices"

	"github.com/musette/musette/internal/fitness"
	"github.com/musette/musette/internal/format/table"
)

const (
	// stageSlackS is how far the stages may add up to more than their night, as
	// when a clock change is lost from times without a zone.
	stageSlackS = 3600
	// roundingS is how far whole stages may fall short of their night.
	roundingS = 300
)

// readSleep reads sleep.csv, whose times are those of going to bed and getting up.
func (f *file) readSleep() error {
	from, to, pulse := f.place(fromColumn), f.place(toColumn), f.place(nightHRColumn)
	light, deep, rem, awake := f.place(lightColumn), f.place(deepColumn), f.place(remColumn), f.place(awakeColumn)
	for _, p := range []table.Place{light, deep, rem, awake} {
		if p.Found() && p.Unit != "s" {
			return fitness.Errorf(fitness.Invalid, "line %d: the heading of the %s does not say that it is in seconds; add (s) to it if it is", f.HeaderLine(), p.Label)
		}
	}
	sleeping := []table.Place{light, deep, rem}
	// A day's heart rate asleep is that of its longest sleep, not of a nap.
	longest := map[fitness.Date]float64{}
	return f.each([]table.Place{from, to, light, deep, rem, awake, pulse}, func(cells *table.Cells) bool {
		start, end := cells.Time(from, f.zone), cells.Time(to, f.zone)
		inBed := end.Sub(start).Seconds()
		lightS, deepS, remS, awakeS := cells.Number(light), cells.Number(deep), cells.Number(rem), cells.Number(awake)
		asleep := lightS + deepS + remS
		switch {
		case inBed <= 0:
			cells.Fail(to, "is not after the start")
		case asleep > inBed+stageSlackS:
			cells.Fail(to, "leaves too little time for the stages")
		case asleep > 0 && asleep+awakeS < inBed-roundingS:
			// Without one of its stages, the night would look short.
			if i := slices.IndexFunc(sleeping, cells.Empty); i >= 0 {
				cells.Fail(sleeping[i], "is missing")
			}
		}
		heartRate := value{pulse, "sleeping_hr_bpm", cells.Number(pulse)}
		if !heartRate.fits(cells) || cells.Err != nil {
			return false
		}

		sleep := fitness.Sleep{Start: start.Unix(), End: end.Unix(), OffsetS: offsetOf(end), InBedS: &inBed}
		if asleep > 0 {
			// A watch that cannot tell REM writes 0 for it.
			sleep.AsleepS, sleep.LightS, sleep.DeepS, sleep.REMS = &asleep, &lightS, &deepS, positive(remS)
			if !cells.Empty(awake) {
				sleep.AwakeS = &awakeS
			}
		}
		if !f.into.Sleep(tracker, sleep) {
			cells.Fail(to, "makes a sleep of more than a day")
			return false
		}
		if day := fitness.DateOf(end); heartRate.amount > 0 && inBed > longest[day] {
			longest[day] = inBed
			f.into.Daily(tracker, heartRate.metric, day, heartRate.amount)
		}
		return true
	})
}
