package tymewear_test

import (
	"bytes"
	"fmt"
	"io"
	"net/http"
	"strings"

	"github.com/musette/musette/internal/download"
	"github.com/musette/musette/internal/fitness"
	"github.com/musette/musette/internal/provider/simulator"
	"github.com/musette/musette/internal/provider/tymewear/tymewearsim"
)

func analysisOfSources(w world) {
	w.call("tw_get_activity_analysis", of(rideID), `"offset":9,"limit":12`).want(
		`availability.reason "analysis_available"`, `identity.name "Lake loop"`, `lap_count 4`,
		`raw_samples.data.0 {"elapsed_seconds":9,"ventilation":59,"breathing_rate":20,"tidal_volume":2.95,"heart_rate":121,"power":100,"cadence":90}`,
		`raw_samples.data.1.ventilation 70`, `raw_samples.data.11.ventilation 60`, `raw_samples.data.11.heart_rate 120`,
		`raw_samples.total_records 240`, `raw_samples.returned_records 12`, `raw_samples.next_offset 21`, `raw_samples.timeline.missing_seconds 0`,
		`channels.ventilation.source "mixed"`, `channels.ventilation.coverage_pct 100`, `channels.power.source "fit_export"`,
		`channels.ventilation.provenance [{"source":"processed_data","sample_count":10},{"source":"new_processed_data","sample_count":10},
			{"source":"fit_export","device":"Tyme Wear","sample_count":220}]`,
		`channels.temperature.availability.reason "channel_not_available"`, `channels.zone null`, `channels.position_lat null`,
		`summary.zones.reconciliation.availability.reason "zone_duration_reconciled"`, `capabilities.raw_zone_labels.state "unavailable"`)
	w.call("tw_get_activity_analysis", of(runID), `"channels":["VE","lactate"]`).want(
		`raw_samples.total_records 80`, `raw_samples.data.20.elapsed_seconds 220`, `raw_samples.has_more false`, `raw_samples.timeline.missing_seconds 200`,
		`channels.ventilation.availability.reason "channel_samples_have_gaps"`, `channels.ventilation.coverage_pct 28.57`, `frozen.0.end_seconds 219`,
		`channels.lactate.availability.reason "requested_channel_not_available"`, `channels.heart_rate null`)
	w.refuses(fitness.Forbidden, "location permission", "tw_get_activity_analysis", of(rideID), `"include_location":true`)
	located := w.withLocation()
	located.call("tw_get_activity_analysis", of(rideID), `"limit":1`).want(`raw_samples.data.0.position_lat null`)
	if got := located.call("tw_get_activity_analysis", of(rideID), `"limit":1,"include_location":true`); !strings.Contains(got.Text, `"position_lat":5652285`) {
		w.t.Errorf("no latitude in semicircles: %v", got.at("raw_samples.data"))
	}

	// All of the ramp does not fit into one result.
	first := w.call("tw_get_activity_analysis", of(rampID)).want(`raw_samples.has_more true`, `laps.1.source "merged_lap"`, `laps.1.start_seconds 75`)
	next := first.at("raw_samples.next_offset")
	w.call("tw_get_activity_analysis", of(rampID), fmt.Sprint(`"offset":`, next)).want(fmt.Sprint(`raw_samples.data.0.elapsed_seconds `, next), `raw_samples.has_more false`)

	for _, v := range []tymewearsim.Variants{
		{RowsUnder: "data", TimeKey: "elapsed_time"}, {RowsUnder: "results", TimeKey: "elapsed_seconds", Centilitres: true},
		{RowsUnder: "records", TimeKey: "seconds"}, {RowsUnder: "data.samples", TimeKey: "second"},
	} {
		w.sim.SetVariants(v)
		w.call("tw_get_activity_analysis", of(rideID), `"offset":2,"limit":1,"channels":["tv"]`).want(`raw_samples.data [{"elapsed_seconds":2,"tidal_volume":2.6}]`)
	}
}

func stream(w world) {
	w.call("tw_get_activity_stream", of(rideID), `"start_seconds":55,"end_seconds":66,"sample_period_seconds":5,"channels":["power","tidal_volume"]`).want(
		`availability.reason "stream_available"`, `units {"power":"W","tidal_volume":"vol/breath"}`, `conversions.tidal_volume "litres_times_100"`,
		`samples [{"elapsed_seconds":55,"power":100,"tidal_volume":485},{"elapsed_seconds":60,"power":300,"tidal_volume":510},{"elapsed_seconds":65,"power":300,"tidal_volume":527.5}]`,
		`summary.power {"unit":"W","sample_count":12,"min":100,"avg":216.7,"max":300}`, `ventilation_identity.median_abs_error_vol_per_min 0`)
	w.call("tw_get_activity_stream", of(rideID), `"smoothing_seconds":5,"offset":59,"limit":2,"channels":["power"]`).want(
		`samples [{"elapsed_seconds":59,"power":180},{"elapsed_seconds":60,"power":220}]`, `total_samples 240`, `next_offset 61`, `window.end_seconds 239`)
	w.call("tw_get_activity_stream", of(runID), `"limit":1`).want(`availability.reason "partial_stream_available"`, `summary.ventilation.sample_count 80`, `frozen.0.start_seconds 20`)
	w.call("tw_get_activity_stream", of(runID), `"channels":["power"]`).want(`available false`, `reason "stream_channels_missing"`, `samples []`)
}

func intervals(w world) {
	w.call("tw_get_activity_intervals", of(rideID), `"intervals":[{"start_seconds":30,"end_seconds":39},{"start_seconds":900,"end_seconds":999,"label":"late"}],"detect":"laps"`).want(
		`intervals.# 6`, `intervals.0.label "interval_1"`, `intervals.0.source "supplied"`, `intervals.0.stats.cadence null`,
		`intervals.0.stats.ventilation {"unit":"vol/min","sample_count":10,"min":70,"avg":74.5,"max":79,"end":79}`,
		`intervals.1.label "late"`, `intervals.1.stats.power.avg null`,
		`intervals.2.label "lap_1"`, `intervals.2.source "fit_lap"`, `intervals.2.end_seconds 59`, `intervals.2.stats.power.max 100`)
	w.call("tw_get_activity_intervals", of(rideID), `"detect":"power","work_power_w":300`).want(`intervals.# 4`, `intervals.0.label "recovery_1"`,
		`intervals.3.label "work_2"`, `intervals.3.source "power_work"`, `intervals.3.start_seconds 180`, `intervals.3.end_seconds 239`)
	w.call("tw_get_activity_intervals", of(rideID), `"detect":"power","work_power_w":300,"min_segment_seconds":61`).want(`reason "intervals_not_found"`, `intervals []`)

	many := `"intervals":[` + strings.Repeat(`{"start_seconds":101,"end_seconds":203},`, 99) + `{"start_seconds":1,"end_seconds":1}]`
	next := w.call("tw_get_activity_intervals", of(rideID), many).want(`has_more true`, `total_intervals 100`).at("next_offset").(float64)
	w.call("tw_get_activity_intervals", of(rideID), many, fmt.Sprint(`"offset":`, next)).want(fmt.Sprint(`intervals.# `, 100-next), `intervals.0.stats.power.sample_count 103`)
}

func raw(w world) {
	w.call("tw_get_processed_data", of(rideID)).want(`total_records 10`, `duration_seconds 10`, `averages.ve 54.5`, `peaks.ve 59`, `mins.tv 2.5`, `averages.time null`, `data null`,
		`channels.ve {"source_unit":"L/min","canonical_unit":"L/min","scale":1,"sample_count":10,"expected_count":10,"coverage_pct":100}`)
	w.call("tw_get_processed_data", of(rideID), `"mode":"window","window_start":2,"window_end":4`).want(`total_records 10`, `window {"start":2,"end":4}`, `data.# 3`, `data.0.ve 52`)
	w.call("tw_get_processed_data", of(rideID), `"mode":"full"`).want(`data.# 10`, `data.9.time 9`)
	w.call("tw_get_new_processed_data", of(rideID)).want(`available true`, `data.# 20`, `data.0.ve 60`)
	w.call("tw_get_activity_logs", of(rideID)).want(`logs ["strap connected","uploaded by [removed]","algorithm success"]`)
	w.call("tw_get_activity_strap_files", of(rideID)).want(`available true`, `files [{"kind":"breathing","size":2048}]`)
	w.sim.SetVariants(tymewearsim.Variants{BinaryStrap: true, Centilitres: true})
	w.call("tw_get_activity_strap_files", of(rideID)).want(`available true`, `format "zip"`)
	w.call("tw_get_processed_data", of(rideID)).want(`channels.tv.source_unit "vol/breath"`, `channels.tv.scale 0.01`, `mins.tv 250`)

	// This one has come since the last sync, so it is fetched.
	late := run()
	late.ID, late.Processed = tymewearsim.ActivityID(4), func() []tymewearsim.Second {
		return seconds(900, func(i float64) tymewearsim.Second { return tymewearsim.Second{VE: 1 + min(i, 600), BR: 20 + i/100} })
	}
	w.sim.Change(email, func(a *tymewearsim.Account) { a.Activities = append(a.Activities, late) })
	defer w.sim.Change(email, func(a *tymewearsim.Account) { a.Activities = a.Activities[:3] })
	w.call("tw_get_processed_data", of(late.ID)).want(`averages.ve 300.5`, `frozen.0 {"channel":"ventilation","start_seconds":600,"end_seconds":899}`)
	next := w.call("tw_get_processed_data", of(late.ID), `"mode":"full"`).want(`paging.lengths.data 900`).at("next_cursor").(string)
	w.call("tw_get_processed_data", of(late.ID), `"mode":"full","cursor":"`+next+`"`).want(`data.0.time ` + next)
	w.call("tw_compute_power_at_threshold", of(late.ID)).want(`power_at_threshold.vt1.pace_s_per_km 250`, `merged_activity_ids []`)
	w.call("tw_get_activity_analysis", of(late.ID), `"limit":1`).want(`raw_samples.total_records 283`, `raw_samples.timeline.discarded_seconds 617`)
}

func exports(w world) {
	w = w.withLocation()
	open := func(a answer) download.File {
		w.t.Helper()
		link, _ := a.at("download_url").(string)
		file, err := w.downloads.Open(w.t.Context(), strings.TrimPrefix(link, "https://musette.example/downloads/"))
		if err != nil || a.at("file_size_bytes") != float64(len(file.Content)) {
			w.t.Fatalf("%s: %v", a.Text, err)
		}
		return file
	}
	want, err := ride().FIT()
	if got := open(w.call("tw_export_fit", of(rideID)).want(`format "fit"`)); err != nil || !bytes.Equal(got.Content, want) || got.Name != "tymewear-"+rideID+".fit" {
		w.t.Errorf("%s is not the ride's file: %v", got.Name, err)
	}
	w.call("tw_export_csv", of(rideID)).want(`total_rows 2`, `preview.2 "5,55,20,121,,,,47.376913,8.541729"`)
	full := open(w.call("tw_export_csv_full", of(rideID)).want(`format "csv"`, `total_rows 10`, `preview.# 10`, `preview.0 "time,ve,br,hr,athlete_name,email,serial,lat,lon"`))
	if full.ContentType != "text/csv" || !bytes.Contains(full.Content, []byte("\n9,59,20,121,")) {
		w.t.Errorf("got %s: %s", full.ContentType, full.Content)
	}
	w.call("tw_export_activity_strap_files", of(rideID)).want(`files.0.size 2048`, `download_url null`)
	w.call("tw_export_fit", of(tymewearsim.ActivityID(9))).want(`reason "export_unavailable"`)

	w.sim.SetVariants(tymewearsim.Variants{CSVAs: "html", BinaryStrap: true})
	w.call("tw_export_csv_full", of(rideID)).want(`available false`, `reason "export_unavailable"`)
	if got := open(w.call("tw_export_activity_strap_files", of(rideID)).want(`format "zip"`)); !bytes.Contains(got.Content, []byte("strap.bin")) {
		w.t.Error("the archive lacks the strap's file")
	}
	w.sim.SetVariants(tymewearsim.Variants{CSVAs: "json"})
	w.call("tw_export_csv", of(rideID)).want(`status "queued"`, `availability.reason "json_instead_of_file"`)

	w.faults.Script(func(int, *http.Request) simulator.Fault {
		return func(out http.ResponseWriter, _ *http.Request, _ http.Handler) {
			_, _ = io.WriteString(out, "Info;Name;Canaryfirst\nBirthday;1987-11-23\nWeight;61\nTime;VE;BR;HR\n0;40;20;120\n")
		}
	})
	w.call("tw_export_csv", of(rideID)).want(`preview ["Info,Name,","Birthday,","Weight,61","Time,VE,BR,HR","0,40,20,120"]`)
}
