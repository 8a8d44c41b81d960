package main

import (
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/musette/musette/internal/format/apple/appletest"
	"github.com/musette/musette/internal/store"
	"github.com/musette/musette/internal/tools/toolstest"
)

const warmUp = time.Second

// BenchmarkServerRate compares the everyday mix with a tool that does nothing.
func BenchmarkServerRate(b *testing.B) {
	c, baseline := openClub(b, roster{members: 10, years: 2}), freshInstall(b).with(asProgram+"="+asBare)
	baseline.serve()
	mix, bare := &meter{target: c.mix()}, &meter{target: targetOf(baseline, c.keys, everyday{tool: "nothing", arguments: `{}`})}
	flatOut().during(b, bare.target, warmUp)
	flatOut().during(b, mix.target, warmUp)
	spent, logged := c.ledger()
	for b.Loop() {
		for range 3 {
			bare.turn(b, time.Second)
			mix.turn(b, time.Second)
		}
	}
	if nowSpent, nowLogged := c.ledger(); nowSpent-spent != mix.calls || nowLogged-logged != mix.calls {
		b.Fatalf("of %d calls, %d were charged and %d logged", mix.calls, nowSpent-spent, nowLogged-logged)
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(mix.perSecond(), "calls/s")
	b.ReportMetric(bare.perSecond(), "no-op/s")
	b.ReportMetric(mix.perSecond()/bare.perSecond(), "x-no-op")
}

// ledger counts everyone's calls, by their quotas and by the log.
func (c *club) ledger() (spent, logged int) {
	c.query("SELECT (SELECT SUM(calls) FROM usage_days), (SELECT COUNT(*) FROM calls)", &spent, &logged)
	return spent, logged
}

func (c *club) query(text string, into ...any) {
	db, err := store.Open(c.Context(), c.place.DatabaseURL, c.place.DataDir)
	c.must(err)
	defer db.Close()
	c.must(db.Pool().QueryRow(text).Scan(into...))
}

func BenchmarkServerTenYears(b *testing.B) {
	compareClubs(b, openClub(b, roster{members: 10, years: 1}), openClub(b, roster{members: 10, years: 10}))
}

func BenchmarkServerThousandUsers(b *testing.B) {
	small, large := openClub(b, roster{members: 10, years: 1, days: 90}), openClub(b, roster{members: 1000, years: 1, days: 90})
	compareClubs(b, small, large)
	// Left alone, both servers do nothing but their sweeps, the rarer of which comes every 15 seconds.
	time.Sleep(restSeconds*time.Second + time.Second)
	const watched = 15 * time.Second
	smallBefore, largeBefore := small.server.cpuTime(), large.server.cpuTime()
	time.Sleep(watched)
	b.ReportMetric(100*float64(small.server.cpuTime()-smallBefore)/float64(watched), "idle-CPU-%-10")
	b.ReportMetric(100*float64(large.server.cpuTime()-largeBefore)/float64(watched), "idle-CPU-%-1000")
}

// cpuTime is what a process has used so far, or 0 where there is no /proc.
func (p *process) cpuTime() (total time.Duration) {
	threads, _ := filepath.Glob(fmt.Sprintf("/proc/%d/task/*/schedstat", p.Process.Pid))
	for _, path := range threads {
		var used time.Duration
		text, _ := os.ReadFile(path)
		_, _ = fmt.Sscan(string(text), &used)
		total += used
	}
	return total
}

// compareClubs reports what the mix and each of its calls cost in a large club, against a small one.
func compareClubs(b *testing.B, smaller, larger *club) {
	small, large := smaller.mix(), larger.mix()
	pairs := map[string][2]*meter{"mix": {{target: small}, {target: large}}}
	for n, call := range everydayMix(0) {
		pairs[call.name] = [2]*meter{{target: small.only(n)}, {target: large.only(n)}}
	}
	flatOut().during(b, small, warmUp)
	flatOut().during(b, large, 3*warmUp) // a key's first call writes more than its later ones
	for b.Loop() {
		for _, pair := range pairs {
			for turn := range 4 {
				pair[turn%2].turn(b, 400*time.Millisecond)
			}
		}
	}
	b.ReportMetric(0, "ns/op")
	for name, pair := range pairs {
		b.ReportMetric(pair[0].perSecond()/pair[1].perSecond(), "x-"+name)
	}
}

// BenchmarkServerBusy makes the everyday calls on an idle server, and then while one
// member uploads and imports 1.2 GB of XML and another's ten years are backfilled.
func BenchmarkServerBusy(b *testing.B) {
	path, truth := keptExport(b)
	for _, f := range []traffic{flatOut(), {connections: 2, pause: 20 * time.Millisecond}} {
		b.Run(fmt.Sprint("connections=", f.connections), func(b *testing.B) {
			c := openClub(b, roster{members: 9, years: 2}) // Withings has places for ten
			mix := c.mix()
			const newcomer = "newcomer@example.com"
			c.run("user", "add", userEmail, "--daily-quota", "unlimited")
			c.run("user", "add", newcomer, "--daily-quota", "unlimited")
			importer := c.agent("--upload", "--toolsets", "core")
			syncer := toolstest.Agent{T: b, URL: importer.URL, Key: strings.TrimSpace(c.run("key", "create", newcomer))}
			flatOut().during(b, mix, warmUp)
			idle := f.during(b, mix, 6*time.Second)

			_, err := fmt.Fprintln(c.connect, newcomer)
			// More than the recent days have, so the backfill has begun.
			for c.must(err); c.recordingsOf(newcomer) < 300; {
				c.awaitVendors()
			}
			before, done := c.recordingsOf(newcomer), make(chan struct{})
			go func() {
				defer close(done)
				if err := upload(c.url, importer.Key, path); err != nil {
					b.Error(err)
				}
				for importer.Call("get_data_coverage", `{}`).Object["imports_waiting"] != nil {
					time.Sleep(250 * time.Millisecond)
				}
			}()
			var busy latencies
			took := timed(func() { busy = f.until(b, mix, done) })
			checkTotals(importer, truth)
			synced := c.recordingsOf(newcomer) - before
			if garmin := toolstest.Rows(syncer.Call("get_data_coverage", `{}`).Object["connections"])[0]; garmin["state"] != "syncing" || synced == 0 {
				b.Fatalf("the backfill did not run throughout: %v, with %v more recordings", garmin, synced)
			}
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(float64(len(busy)), "calls")
			b.ReportMetric(took.Seconds(), "import-s")
			b.ReportMetric(synced, "backfilled")
			b.ReportMetric(idle.percentile(99).Seconds()*1000, "idle-p99-ms")
			b.ReportMetric(busy.percentile(99).Seconds()*1000, "p99-ms")
			b.ReportMetric(float64(busy.percentile(99))/float64(idle.percentile(99)), "x-idle-p99")
			b.ReportMetric(float64(busy.percentile(50))/float64(idle.percentile(50)), "x-idle-median")
		})
	}
}

// keptExport is writeExport for 1.2 GB, unless BENCH_DATA has it from an earlier run.
func keptExport(b *testing.B) (path string, truth appletest.Truth) {
	kept := filepath.Join(os.Getenv("BENCH_DATA"), "export")
	if text, err := os.ReadFile(filepath.Join(kept, "truth")); err == nil && json.Unmarshal(text, &truth) == nil {
		return filepath.Join(kept, "export.zip"), truth
	}
	if path, truth = writeExport(b, 1500); os.Getenv("BENCH_DATA") != "" {
		text, err := json.Marshal(truth)
		if err = cmp.Or(err, os.CopyFS(kept, os.DirFS(filepath.Dir(path))), os.WriteFile(filepath.Join(kept, "truth"), text, 0o600)); err != nil {
			b.Fatal(err)
		}
	}
	return path, truth
}

// recordingsOf counts what has been saved, which tools show only once it is merged.
func (c *club) recordingsOf(email string) (count float64) {
	c.query("SELECT COUNT(*) FROM recordings r JOIN users u ON u.id = r.user_id WHERE u.email = '"+email+"'", &count)
	return count
}
