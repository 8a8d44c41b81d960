package main

import (
	"archive/zip"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	"github.com/musette/musette/internal/fitness"
)

// settling is how long a server is left alone before its memory counts as idle.
const settling = 15 * time.Second

// BenchmarkServerFootprint measures the memory of a built binary, which lacks the
// tests' libraries, before and after it imports ten years of daily rides and is
// called flat out; and the size of its data folder then.
func BenchmarkServerFootprint(b *testing.B) {
	const days = 3653
	i := freshInstall(b)
	i.program = filepath.Join(b.TempDir(), "musette")
	if out, err := exec.Command("go", "build", "-o", i.program, ".").CombinedOutput(); err != nil {
		b.Fatalf("%v: %s", err, out)
	}
	i.run("user", "add", userEmail, "--daily-quota", "unlimited")
	agent, server := i.agent("--upload", "--toolsets", "core"), i.serve()
	settled := time.After(settling)
	path, fitBytes := writeRides(b, days)
	<-settled
	server.reportMemory(b, "started")

	for i.must(upload(i.url, agent.Key, path)); agent.Call("get_data_coverage", `{}`).Object["imports_waiting"] != nil; {
		time.Sleep(250 * time.Millisecond)
	}
	if total := agent.Call("list_activities", `{}`).Object["total"]; total != float64(days) {
		b.Fatalf("%v activities", total)
	}
	flatOut().during(b, targetOf(i, []string{agent.Key}, everydayMix(fitness.DateOf(time.Now()))...), 2*time.Second)
	time.Sleep(settling)
	server.reportMemory(b, "after-work")

	files, err := os.ReadDir(i.place.DataDir)
	i.must(err)
	var stored int64
	for _, file := range files {
		info, err := file.Info()
		i.must(err)
		stored += info.Size()
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(float64(fitBytes)/1e6, "FIT-MB")
	b.ReportMetric(float64(stored)/float64(fitBytes), "x-FIT")
}

// writeRides zips a ride for each of so many days, and adds up the files' own sizes.
func writeRides(b *testing.B, days int) (path string, fitBytes int) {
	file, err := os.Create(filepath.Join(b.TempDir(), "rides.zip"))
	if err != nil {
		b.Fatal(err)
	}
	archive := zip.NewWriter(file)
	for day := 0; day < days && err == nil; day++ {
		ride := noisyRide(b, -day)
		entry, createErr := archive.Create(fmt.Sprint(day, ".fit"))
		if err, fitBytes = createErr, fitBytes+len(ride); err == nil {
			_, err = entry.Write(ride)
		}
	}
	if err = errors.Join(err, archive.Close(), file.Close()); err != nil {
		b.Fatal(err)
	}
	return file.Name(), fitBytes
}

// reportMemory gives what is resident, and the part of it that is not the program's file.
func (p *process) reportMemory(b *testing.B, when string) {
	b.ReportMetric(p.statusMB("VmRSS"), when+"-resident-MB")
	b.ReportMetric(p.statusMB("RssAnon"), when+"-own-MB")
}
