package export

import (
	"cmp"
	"context"
	"slices"

	"github.com/musette/musette/internal/fitness"
	"github.com/musette/musette/internal/store"
)

// partRecord is a fitness.Part. Its form says which of the last four keys it has.
type partRecord struct {
	Subject fitness.Subject `json:"subject"`
	Day     fitness.Date    `json:"date"`
	Form    fitness.Form    `json:"form"`
	Source  sourceRecord    `json:"source"`
	AsOf    int64           `json:"as_of_us"`
	Arrived int64           `json:"arrived_us,omitempty"`

	Value    *float64        `json:"value,omitempty"`
	Readings []readingRecord `json:"readings,omitempty"`
	Sleeps   []sleepRecord   `json:"sleeps,omitempty"`
	ECGs     []ecgRecord     `json:"ecgs,omitempty"`
}

type sourceRecord struct {
	Provider string       `json:"provider"`
	Name     string       `json:"name,omitempty"`
	ID       string       `json:"id,omitempty"`
	Wear     fitness.Wear `json:"wear"`
}

// An offset that is not known is left out of these three.
type (
	readingRecord struct {
		Start   int64    `json:"start"`
		End     int64    `json:"end"`
		Value   *float64 `json:"value"`
		OffsetS *int32   `json:"offset_s,omitempty"`
	}
	sleepRecord struct {
		fitness.Sleep
		OffsetS *int32 `json:"offset_s,omitempty"`
	}
	ecgRecord struct {
		fitness.ECG
		OffsetS *int32 `json:"offset_s,omitempty"`
	}
)

func known(offsetS *int32) *int32 {
	if *offsetS == fitness.NoOffset {
		return nil
	}
	return offsetS
}

func stored(offsetS *int32) int32 { return *cmp.Or(offsetS, new(fitness.NoOffset)) }

func recordOfPart(part fitness.Part) partRecord {
	record := partRecord{Subject: part.Subject, Day: part.Day, Form: part.Form, Source: sourceRecord(part.Source), AsOf: part.AsOf, Arrived: part.Arrived}
	for i := range part.Readings {
		if r := &part.Readings[i]; part.Form == fitness.FormDaily {
			record.Value = &r.Value
		} else {
			record.Readings = append(record.Readings, readingRecord{r.Start, r.End, &r.Value, known(&r.OffsetS)})
		}
	}
	for _, sleep := range part.Sleeps {
		record.Sleeps = append(record.Sleeps, sleepRecord{sleep, known(&sleep.OffsetS)})
	}
	for _, ecg := range part.ECGs {
		record.ECGs = append(record.ECGs, ecgRecord{ecg, known(&ecg.OffsetS)})
	}
	return record
}

func (w *writer) health(ctx context.Context) error {
	const days = 14
	return w.windows(ctx, 0, days, func(window store.DayRange) error {
		parts, err := w.db.ImportedParts(ctx, w.user.ID, window)
		for i := 0; i < len(parts) && err == nil; i++ {
			err = w.add(kindHealth, recordOfPart(parts[i]))
		}
		return err
	})
}

// loadParts takes a record through a Collector, as every parser's records go.
func (f *fileRestore) loadParts(record partRecord) (parts []fitness.Part, records int, err error) {
	source := fitness.Source(record.Source)
	err = want(isSlug(source.Provider) && isLine(source.Name, maxID) && isLine(source.ID, maxID) && source.Wear >= 0 && source.Wear <= fitness.Elsewhere, "source")
	if err != nil {
		return nil, 0, err
	}
	collector := fitness.NewCollector(f.Import.CreatedAt, func(some []fitness.Part) error {
		parts = append(parts, some...)
		return nil
	})
	if err := cmp.Or(record.collect(collector, source), collector.Flush()); err != nil {
		return nil, 0, err
	}
	if collector.Records == 0 || collector.Records != len(record.Readings)+len(record.Sleeps)+len(record.ECGs) && record.Form != fitness.FormDaily {
		return nil, 0, invalid("it does not hold what its form says")
	}
	for i := range parts {
		parts[i].AsOf, parts[i].Arrived = said(record.AsOf, f.Import.CreatedAt), said(record.Arrived, f.Import.CreatedAt)
	}
	return parts, collector.Records, nil
}

func (p partRecord) collect(into *fitness.Collector, source fitness.Source) error {
	metric := fitness.Metric(p.Subject)
	_, isMetric := metric.Info()
	readings := func(add func(fitness.Reading) bool) error {
		return want(!slices.ContainsFunc(p.Readings, func(r readingRecord) bool {
			return r.Value == nil || !isOffset(r.OffsetS) || !add(fitness.Reading{Start: r.Start, End: r.End, Value: *r.Value, OffsetS: stored(r.OffsetS)})
		}), "readings")
	}
	switch {
	case isMetric && p.Form == fitness.FormReadings:
		return readings(into.Stream(source, metric).Add)
	case isMetric && p.Form == fitness.FormDaily:
		return want(p.Value != nil && into.Daily(source, metric, p.Day, *p.Value), "value")
	case p.Subject == fitness.SubjectSleep && p.Form == fitness.FormStages:
		return readings(func(r fitness.Reading) bool {
			stage := fitness.Stage(r.Value)
			return float64(stage) == r.Value && stage >= fitness.InBed && stage <= fitness.Deep && into.Stage(source, stage, r.Start, r.End, r.OffsetS)
		})
	case p.Subject == fitness.SubjectSleep && p.Form == fitness.FormSleep:
		return want(every(p.Sleeps, func(s sleepRecord) bool {
			s.Sleep.OffsetS = stored(s.OffsetS)
			return isOffset(s.OffsetS) && into.Sleep(source, s.Sleep)
		}), "sleeps")
	case p.Subject == fitness.SubjectECG && p.Form == fitness.FormECG:
		return want(every(p.ECGs, func(e ecgRecord) bool {
			e.ECG.OffsetS = stored(e.OffsetS)
			return isOffset(e.OffsetS) && into.ECG(source, e.ECG)
		}), "ecgs")
	}
	return invalid("its subject and form are not ones that Musette keeps")
}

func (f *fileRestore) health(ctx context.Context, line []byte) error {
	record, err := decode[partRecord](line)
	if err != nil {
		return err
	}
	parts, records, err := f.loadParts(record)
	if err != nil {
		return err
	}
	f.result.Records += records
	return f.saveParts(ctx, parts)
}

// saveParts holds parts back, to save those of one subject together.
func (f *fileRestore) saveParts(ctx context.Context, parts []fitness.Part) error {
	for _, part := range parts {
		packed, err := store.PackPart(part)
		if err != nil {
			return err
		}
		f.parts[part.Subject] = append(f.parts[part.Subject], packed)
		if err := f.queue(ctx, packed.Size()+rowBytes, nil); err != nil {
			return err
		}
	}
	return nil
}
