package appletest

import (
	"archive/zip"
	"bufio"
	"cmp"
	"io"
	"math/rand/v2"
	"strconv"
	"time"

	"github.com/musette/musette/internal/fitness"
)

// Truth is what a generated export holds. Its days are UTC days.
type Truth struct {
	From, To fitness.Date
	// Records counts the Record elements, all of which have a place in the catalogue.
	Records int
	// Steps are the watch's. The phone counts a few less over the same times.
	Steps      int
	ActiveKcal float64
	AsleepMin  int
	// Workouts are runs with a route, of WorkoutM metres in all.
	Workouts int
	WorkoutM float64
	// XMLBytes is the size of export.xml, and Bytes that of all files, unzipped.
	XMLBytes, Bytes int64
}

// Every fourth day has a run at 18:00.
const (
	runEvery  = 4
	runStartS = 18 * 3600
	runS      = 30 * 60
)

// WriteExport streams an export.zip of the days up to 2025-12-31, in flat
// memory. As in a real one, records are grouped by type, and a day has about
// 1,900 of them in 0.8 MB. The same seed gives the same file.
func WriteExport(w io.Writer, days int, seed uint64) (Truth, error) {
	exported := time.Date(2026, 1, 1, 9, 0, 0, 0, time.UTC)
	archive := zip.NewWriter(w)
	file, err := archive.Create(Folder + "export.xml")
	if err != nil {
		return Truth{}, err
	}
	g := generator{out: bufio.NewWriterSize(file, 1<<16), random: rand.New(rand.NewPCG(seed, 0))}
	g.To = fitness.DateOf(exported) - 1
	g.From = g.To - fitness.Date(days) + 1
	g.devices = map[string]string{Watch: device(Watch), Phone: device(Phone)}

	g.write([]byte(head(exported)))
	for _, section := range []func(){g.weight, g.heartRate, g.steps, g.energy, g.restingHeartRate, g.sleep, g.workout} {
		for g.day = g.From; g.day <= g.To && g.err == nil; g.day++ {
			g.date = g.day.String()
			section()
		}
	}
	g.write([]byte(tail))
	err = cmp.Or(g.err, g.out.Flush())

	g.Bytes = g.XMLBytes
	for g.day = g.From; g.day <= g.To && err == nil; g.day++ {
		if g.runs() {
			route := RouteGPX(g.runStart(), runS)
			g.Bytes += int64(len(route))
			err = addFile(archive, g.routePath(), route)
		}
	}
	return g.Truth, cmp.Or(err, archive.Close())
}

type generator struct {
	Truth
	out     *bufio.Writer
	err     error
	random  *rand.Rand
	devices map[string]string
	line    []byte
	day     fitness.Date
	date    string
}

func (g *generator) write(text []byte) {
	g.XMLBytes += int64(len(text))
	_, g.err = g.out.Write(text) // a bufio.Writer repeats its first error
}

func (g *generator) runs() bool          { return (g.To-g.day)%runEvery == 0 }
func (g *generator) runStart() time.Time { return g.day.Time().Add(runStartS * time.Second) }
func (g *generator) routePath() string {
	return "workout-routes/route_" + g.day.String() + "_6.30pm.gpx"
}

func (g *generator) add(texts ...string) {
	for _, text := range texts {
		g.line = append(g.line, text...)
	}
}

func (g *generator) addDate(name string, second int) {
	g.add(" ", name, `="`, g.date)
	for i, part := range [...]int{second / 3600, second / 60 % 60, second % 60} {
		g.line = append(g.line, " ::"[i], byte('0'+part/10), byte('0'+part%10))
	}
	g.add(` +0000"`)
}

// record writes a record that lasts between two seconds of the day.
func (g *generator) record(kind, source, unit string, from, to int, value, child string) {
	g.Records++
	g.line = g.line[:0]
	g.add(` <Record type="`, kind, `" sourceName="`, source, `" sourceVersion="11.2" device="&lt;&lt;HKDevice: 0x`)
	g.line = strconv.AppendUint(g.line, 1<<35|g.random.Uint64()>>29, 16)
	g.add(g.devices[source], `"`)
	if unit != "" {
		g.add(` unit="`, unit, `"`)
	}
	g.addDate("creationDate", to)
	g.addDate("startDate", from)
	g.addDate("endDate", to)
	if g.add(` value="`, value); child == "" {
		g.add("\"/>\n")
	} else {
		g.add("\">\n  ", child, "\n </Record>\n")
	}
	g.write(g.line)
}

const quantity = "HKQuantityTypeIdentifier"

func (g *generator) between(low, high int) string {
	return strconv.Itoa(low + g.random.IntN(high-low+1))
}

func (g *generator) weight() {
	g.record(quantity+"BodyMass", Phone, "kg", 7*3600, 7*3600, "72."+g.between(0, 9), "")
}

func (g *generator) heartRate() {
	const context = `<MetadataEntry key="HKMetadataKeyHeartRateMotionContext" value="1"/>`
	for second := 0; second < 86400; {
		step, low, high := 130, 48, 110
		if g.runs() && second >= runStartS-step && second < runStartS+runS {
			step, low, high = 5, 140, 160
		}
		g.record(quantity+"HeartRate", Watch, "count/min", second, second, g.between(low, high), context)
		second += step
	}
}

func (g *generator) steps() {
	for second := 7 * 3600; second < 22*3600; second += 600 {
		steps := 10 + g.random.IntN(250)
		g.Steps += steps
		g.record(quantity+"StepCount", Watch, "count", second, second+600, strconv.Itoa(steps), "")
		g.record(quantity+"StepCount", Phone, "count", second, second+600, strconv.Itoa(steps-7), "")
	}
}

func (g *generator) energy() {
	for second := 7 * 3600; second < 23*3600; second += 60 {
		kcal := float64(g.random.IntN(1000)) / 1000
		g.ActiveKcal += kcal
		g.record(quantity+"ActiveEnergyBurned", Watch, "kcal", second, second+60, strconv.FormatFloat(kcal, 'f', -1, 64), "")
	}
}

func (g *generator) restingHeartRate() {
	g.record(quantity+"RestingHeartRate", Watch, "count/min", 8*3600, 8*3600, g.between(46, 56), "")
}

func (g *generator) sleep() {
	const zone = `<MetadataEntry key="HKTimeZone" value="UTC"/>`
	minutes := 20 + g.random.IntN(6)
	for i := range 16 {
		g.AsleepMin += minutes
		from, stage := 300+i*minutes*60, [...]string{"Core", "Deep", "Core", "REM"}[i%4]
		g.record("HKCategoryTypeIdentifierSleepAnalysis", Watch, "", from, from+minutes*60, "HKCategoryValueSleepAnalysisAsleep"+stage, zone)
	}
}

func (g *generator) workout() {
	if !g.runs() {
		return
	}
	const metres = 3 * runS
	g.Workouts, g.WorkoutM = g.Workouts+1, g.WorkoutM+metres
	g.write([]byte(" " + Workout(Watch, "Running", g.runStart(), g.runStart().Add(runS*time.Second),
		Metadata("HKIndoorWorkout", "0"), Metadata("HKTimeZone", "UTC"),
		Total("DistanceWalkingRunning", metres/1000.0, "km"), Total("ActiveEnergyBurned", 350, "kcal"),
		Average("HeartRate", 150, 160, "count/min"), Route(g.routePath())) + "\n"))
}
