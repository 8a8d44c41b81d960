package syncer_test

import (
	"testing"
	"time"

	"github.com/musette/musette/internal/fitness"
	"github.com/musette/musette/internal/history"
	"github.com/musette/musette/internal/ingest/syncer"
)

func TestAVendorsCorrectionKeepsAPieceAndBringsBackNothingDeleted(t *testing.T) {
	w := newWorld(t, 1)
	ctx, today := t.Context(), w.Today()
	correct := func(meters float64) {
		w.vendor.do(func() { w.vendor.series["runs"] = map[fitness.Date]float64{today: meters} })
		w.after(syncer.Interval)
	}
	activities := func() []fitness.Activity {
		page, err := w.History.Activities(ctx, w.Viewer(), history.Query{Limit: 10})
		w.Must(err)
		return page.Activities
	}
	correct(5000)
	// The toy's runs lack the samples that Ingest.Cut asks for.
	run := activities()[0]
	cut := fitness.Ref{Key: run.Members[0].Key, Piece: run.Start.Add(10 * time.Minute).Unix()}
	w.Must(w.DB.SaveEdits(ctx, w.User.ID, fitness.Edit{Ref: cut, Kind: fitness.EditCut}, fitness.Edit{Ref: cut, Kind: fitness.EditPin, Value: "apart"}))
	w.Must(w.Ingest.Derive(ctx, w.User.ID))
	w.Must(w.Ingest.Delete(ctx, w.User.ID, activities()[0].ID))
	kept := activities()[0]

	correct(6000)
	got := activities()
	if len(got) != 1 || got[0].ID != kept.ID || got[0].Span() != kept.Span() || *got[0].Totals.DistanceM <= *kept.Totals.DistanceM {
		t.Fatalf("want only the piece that was kept, corrected; got %+v", got)
	}

	w.Must(w.Ingest.Delete(ctx, w.User.ID, kept.ID))
	if correct(7000); len(activities()) > 0 || w.count("recording") > 0 {
		t.Errorf("the deleted run is back: %v", w.Dump())
	}
}
