package main

import (
	"archive/zip"
	"bytes"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/muktihari/fit/decoder"
	"github.com/muktihari/fit/profile/mesgdef"
	"github.com/muktihari/fit/profile/typedef"

	"github.com/musette/musette/internal/format/apple/appletest"
	"github.com/musette/musette/internal/format/fit/fittest"
	"github.com/musette/musette/internal/tools/toolstest"
)

// Each benchmark runs the real program on fresh data and reports a ratio to a
// baseline of the same run. docs/performance.md has the command and the figures.

func timed(work func()) time.Duration {
	start := time.Now()
	work()
	return time.Since(start)
}

// statusMB is one of the sizes that Linux gives of a running process, or else 0.
func (p *process) statusMB(name string) float64 {
	status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", p.Process.Pid))
	_, line, _ := strings.Cut(string(status), name+":")
	var kib float64
	_, _ = fmt.Sscan(line, &kib)
	return kib * 1024 / 1e6
}

// peakMB follows a process to its end and returns its peak resident memory.
func (p *process) peakMB() (peak float64) {
	for {
		peak = max(peak, p.statusMB("VmHWM"))
		select {
		case <-p.ended:
			return peak
		case <-time.After(20 * time.Millisecond):
		}
	}
}

// timeImport imports a path into a new installation.
func timeImport(b *testing.B, path string) (i install, took time.Duration, peakMB float64) {
	i = freshInstall(b)
	i.run("user", "add", userEmail, "--daily-quota", "unlimited")
	took = timed(func() {
		p := i.start("", "import", userEmail, path)
		if peakMB = p.peakMB(); p.exit() != 0 {
			b.Fatal(p.stderr.String())
		}
	})
	return i, took, peakMB
}

func writeExport(b *testing.B, days int) (string, appletest.Truth) {
	file, err := os.Create(filepath.Join(b.TempDir(), "export.zip"))
	if err != nil {
		b.Fatal(err)
	}
	truth, err := appletest.WriteExport(file, days, 1)
	if err = errors.Join(err, file.Close()); err != nil {
		b.Fatal(err)
	}
	return file.Name(), truth
}

func onlyUnzip(b *testing.B, path string) {
	archive, err := zip.OpenReader(path)
	if err != nil {
		b.Fatal(err)
	}
	defer archive.Close()
	for _, entry := range archive.File {
		content, err := entry.Open()
		if err == nil {
			_, err = io.Copy(io.Discard, content)
		}
		if err != nil {
			b.Fatal(err)
		}
	}
}

// checkTotals keeps a fast but wrong import from passing.
func checkTotals(agent toolstest.Agent, truth appletest.Truth) {
	asked := fmt.Sprintf(`{"metrics":["steps"],"from":"%s","to":"%s","interval":"year"}`, truth.From, truth.To)
	steps := agent.Call("get_wellness", asked).Object["metrics"].(toolstest.Object)["steps"].(toolstest.Object)["total"]
	if workouts := agent.Call("list_activities", `{}`).Object["total"]; steps != float64(truth.Steps) || workouts != float64(truth.Workouts) {
		agent.T.Fatalf("%v steps and %v workouts, want %d and %d", steps, workouts, truth.Steps, truth.Workouts)
	}
}

func BenchmarkAppleImport(b *testing.B) {
	for _, days := range []int{500, 1500, 5000} {
		b.Run(fmt.Sprint(days, "days"), func(b *testing.B) {
			path, truth := writeExport(b, days)
			var unzipping, importing time.Duration
			var peak float64
			for b.Loop() {
				unzipping += timed(func() { onlyUnzip(b, path) })
				i, took, mb := timeImport(b, path)
				importing, peak = importing+took, max(peak, mb)
				server := i.serve()
				checkTotals(i.agent(), truth)
				i.must(server.Process.Kill())
			}
			b.ReportMetric(float64(importing)/float64(b.N), "ns/op")
			b.ReportMetric(float64(truth.XMLBytes)/1e6, "XML-MB")
			b.ReportMetric(float64(importing)/float64(unzipping), "x-unzip")
			b.ReportMetric(peak, "peak-MB")
		})
	}
}

// noisyRide is an hour at 1 Hz whose readings vary, so that it compresses no
// better than a real one.
func noisyRide(b *testing.B, day int) []byte {
	random := rand.New(rand.NewPCG(1, uint64(day)))
	messages := fittest.Workout{
		Start: time.Date(2022, 1, 1+day, 8, 0, 0, 0, time.UTC), Seconds: 3600, Laps: 6, HeartRate: 140, Power: 200, Cadence: 90, Speed: 8, Track: true,
	}.Messages()
	for i := range messages {
		if messages[i].Num == typedef.MesgNumRecord {
			record := mesgdef.NewRecord(&messages[i])
			record.HeartRate, record.Cadence, record.Power = uint8(138+random.IntN(5)), uint8(85+random.IntN(10)), uint16(150+random.IntN(100))
			record.PositionLat, record.PositionLong = record.PositionLat+random.Int32N(200), record.PositionLong+random.Int32N(200)
			record.Distance += random.Uint32N(100)
			messages[i] = record.ToMesg(nil)
		}
	}
	return fittest.Encode(b, messages)
}

func BenchmarkFITImport(b *testing.B) {
	const count = 1000
	dir, files := b.TempDir(), make([][]byte, count)
	for day := range files {
		files[day] = noisyRide(b, day)
		if err := os.WriteFile(filepath.Join(dir, fmt.Sprint(day, ".fit")), files[day], 0o600); err != nil {
			b.Fatal(err)
		}
	}
	var decoding, importing time.Duration
	var peak float64
	for b.Loop() {
		decoding += timed(func() {
			for _, file := range files {
				if _, err := decoder.New(bytes.NewReader(file)).Decode(); err != nil {
					b.Fatal(err)
				}
			}
		})
		i, took, mb := timeImport(b, dir)
		importing, peak = importing+took, max(peak, mb)
		server := i.serve()
		if total := i.agent().Call("list_activities", `{}`).Object["total"]; total != float64(count) {
			b.Fatalf("%v activities", total)
		}
		i.must(server.Process.Kill())
	}
	b.ReportMetric(float64(importing)/float64(b.N), "ns/op")
	b.ReportMetric(float64(importing)/float64(decoding), "x-decode")
	b.ReportMetric(peak, "peak-MB")
}

// BenchmarkCallsDuringImport makes one tool call after another, first on an
// idle server and then while it receives and imports 1.2 GB of XML.
func BenchmarkCallsDuringImport(b *testing.B) {
	path, truth := writeExport(b, 1500)
	var idle, busy []time.Duration
	var peak float64
	for b.Loop() {
		i := freshInstall(b)
		i.run("user", "add", userEmail, "--daily-quota", "unlimited")
		agent, server := i.agent("--upload", "--toolsets", "core"), i.serve()
		// call fails the benchmark unless it is answered.
		call := func(into *[]time.Duration) (importing bool) {
			*into = append(*into, timed(func() { importing = agent.Call("get_data_coverage", `{}`).Object["imports_waiting"] != nil }))
			time.Sleep(5 * time.Millisecond)
			return importing
		}
		for range 500 {
			call(&idle)
		}
		sent := make(chan error, 1)
		go func() { sent <- upload(i.url, agent.Key, path) }()
		for len(sent) == 0 {
			call(&busy)
		}
		for i.must(<-sent); call(&busy); {
			continue
		}
		checkTotals(agent, truth)
		time.AfterFunc(100*time.Millisecond, func() { _ = server.Process.Kill() })
		peak = max(peak, server.peakMB())
	}
	slices.Sort(idle)
	slices.Sort(busy)
	b.ReportMetric(float64(len(busy))/float64(b.N), "calls")
	b.ReportMetric(float64(busy[len(busy)/2])/float64(idle[len(idle)/2]), "x-idle-median")
	b.ReportMetric(busy[len(busy)*99/100].Seconds()*1000, "p99-ms")
	b.ReportMetric(busy[len(busy)-1].Seconds()*1000, "slowest-ms")
	b.ReportMetric(peak, "peak-MB")
}

func upload(site, key, path string) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	request, err := http.NewRequest(http.MethodPost, site+"/api/imports", file)
	if err != nil {
		return err
	}
	request.Header.Set("Authorization", "Bearer "+key)
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusAccepted {
		return errors.New(response.Status)
	}
	return nil
}
