// Package appletest writes made-up Apple Health exports for tests and benchmarks.
package appletest

import (
	"archive/zip"
	"bytes"
	"fmt"
	"html"
	"maps"
	"slices"
	"strings"
	"time"
)

// The sources that come with a device. Any other name is an app's.
const (
	Watch = "Apple Watch"
	Phone = "iPhone"
)

// Folder is where an archive keeps the export.
const Folder = "apple_health_export/"

const layout = "2006-01-02 15:04:05 -0700"

// device returns a source's device attribute after its address, or "".
func device(source string) string {
	const format = "&gt;, name:%s, manufacturer:Apple Inc., model:%s, hardware:%s, software:11.2&gt;"
	switch source {
	case Watch:
		return fmt.Sprintf(format, Watch, "Watch", "Watch6,2")
	case Phone:
		return fmt.Sprintf(format, Phone, "iPhone", "iPhone14,5")
	}
	return ""
}

func common(source string, start, end time.Time) string {
	attributes := fmt.Sprintf(`sourceName="%s" sourceVersion="11.2"`, html.EscapeString(source))
	if tail := device(source); tail != "" {
		attributes += ` device="&lt;&lt;HKDevice: 0x28a0c4f00` + tail + `"`
	}
	return attributes + " " + span(start, end)
}

func span(start, end time.Time) string {
	return fmt.Sprintf(`startDate="%s" endDate="%s"`, start.Format(layout), end.Format(layout))
}

func element(name, attributes string, children []string) string {
	if len(children) == 0 {
		return fmt.Sprintf("<%s %s/>", name, attributes)
	}
	return fmt.Sprintf("<%s %s>\n  %s\n </%s>", name, attributes, strings.Join(children, "\n  "), name)
}

// Quantity is a record of a kind such as "StepCount". Its children are Metadata.
func Quantity(source, kind string, value float64, unit string, start, end time.Time, children ...string) string {
	return element("Record", fmt.Sprintf(`type="HKQuantityTypeIdentifier%s" %s unit="%s" value="%v"`,
		kind, common(source, start, end), html.EscapeString(unit), value), children)
}

// Sleep is a record of a stage such as "InBed" or "AsleepCore".
func Sleep(source, stage string, start, end time.Time, children ...string) string {
	return element("Record", fmt.Sprintf(`type="HKCategoryTypeIdentifierSleepAnalysis" %s value="HKCategoryValueSleepAnalysis%s"`,
		common(source, start, end), stage), children)
}

// Metadata is an entry of a record, a workout or an event.
func Metadata(key, value string) string {
	return fmt.Sprintf(`<MetadataEntry key="%s" value="%s"/>`, key, html.EscapeString(value))
}

// Rings is the activity summary of a day, written YYYY-MM-DD.
func Rings(day string, kcal, exerciseMin, standHours float64) string {
	return fmt.Sprintf(`<ActivitySummary dateComponents="%s" activeEnergyBurned="%v" activeEnergyBurnedUnit="kcal" appleExerciseTime="%v" appleStandHours="%v"/>`,
		day, kcal, exerciseMin, standHours)
}

// Workout is a workout of a kind such as "Running", whose timer never stopped.
func Workout(source, kind string, start, end time.Time, children ...string) string {
	return element("Workout", fmt.Sprintf(`workoutActivityType="HKWorkoutActivityType%s" duration="%v" durationUnit="min" %s`,
		kind, end.Sub(start).Minutes(), common(source, start, end)), children)
}

// Activity is a leg or an interval of a workout.
func Activity(start, end time.Time, children ...string) string {
	return element("WorkoutActivity", fmt.Sprintf(`%s duration="%v" durationUnit="min"`, span(start, end), end.Sub(start).Minutes()), children)
}

// Total is a workout's sum of a kind such as "DistanceWalkingRunning".
func Total(kind string, sum float64, unit string) string {
	return fmt.Sprintf(`<WorkoutStatistics type="HKQuantityTypeIdentifier%s" sum="%v" unit="%s"/>`, kind, sum, unit)
}

// Average is a workout's mean and peak of a kind such as "HeartRate".
func Average(kind string, average, maximum float64, unit string) string {
	return fmt.Sprintf(`<WorkoutStatistics type="HKQuantityTypeIdentifier%s" average="%v" maximum="%v" unit="%s"/>`, kind, average, maximum, unit)
}

// Event is a workout's event of a kind such as "Pause" or "Lap".
func Event(kind string, at time.Time, lasts time.Duration, children ...string) string {
	attributes := fmt.Sprintf(`type="HKWorkoutEventType%s" date="%s"`, kind, at.Format(layout))
	if lasts > 0 {
		attributes += fmt.Sprintf(` duration="%v" durationUnit="min"`, lasts.Minutes())
	}
	return element("WorkoutEvent", attributes, children)
}

// Route points a workout to a file such as "workout-routes/route_1.gpx".
func Route(path string) string {
	return `<WorkoutRoute sourceName="Apple Watch"><FileReference path="/` + path + `"/></WorkoutRoute>`
}

// RouteGPX is a route file with a point a second, due north at 3 m/s.
func RouteGPX(start time.Time, seconds int) []byte {
	const degreesPerS = 3 / 111_195.08
	file := []byte(`<?xml version="1.0" encoding="UTF-8"?>` + "\n" +
		`<gpx version="1.1" creator="Apple Health Export" xmlns="http://www.topografix.com/GPX/1/1">` + "\n<trk><name>Route</name><trkseg>\n")
	for s := range seconds + 1 {
		file = fmt.Appendf(file, `      <trkpt lon="8.000000" lat="%.6f"><ele>%.6f</ele><time>%s</time><extensions><speed>3.000000</speed>`+
			"<course>0.000000</course><hAcc>1.%06d</hAcc><vAcc>1.200000</vAcc></extensions></trkpt>\n",
			47+float64(s)*degreesPerS, 400+float64(s)/100, start.Add(time.Duration(s)*time.Second).UTC().Format(time.RFC3339), s*7919%1_000_000)
	}
	return append(file, "</trkseg></trk>\n</gpx>\n"...)
}

// ECG is an electrocardiogram's file, at 512 Hz.
func ECG(start time.Time, classification string, microvolts ...float64) []byte {
	file := fmt.Appendf(nil, "Name,Example Athlete\nDate of Birth,\"Jan 1, 1990\"\nRecorded Date,%s\nClassification,%s\nSymptoms,\n"+
		"Software Version,1.90\nDevice,\"Watch6,2\"\nSample Rate,512 hertz\n\n\nLead,Lead I\nUnit,µV\n\n", start.Format(layout), classification)
	for _, sample := range microvolts {
		file = fmt.Appendf(file, "%.3f\n", sample)
	}
	return file
}

func head(exported time.Time) string {
	return `<?xml version="1.0" encoding="UTF-8"?>` + "\n<!DOCTYPE HealthData [\n<!-- HealthKit Export Version: 14 -->\n]>\n" +
		`<HealthData locale="en_GB">` + "\n <ExportDate value=\"" + exported.Format(layout) + "\"/>\n"
}

const tail = "</HealthData>\n"

// XML is an export.xml that was made at the given time.
func XML(exported time.Time, elements ...string) []byte {
	return []byte(head(exported) + " " + strings.Join(elements, "\n ") + "\n" + tail)
}

// Zip is an export.zip with an XML and other files, named relative to Folder.
func Zip(xml []byte, others map[string][]byte) []byte {
	files := map[string][]byte{"export.xml": xml}
	maps.Copy(files, others)
	var out bytes.Buffer
	archive := zip.NewWriter(&out)
	for _, name := range slices.Sorted(maps.Keys(files)) {
		if err := addFile(archive, name, files[name]); err != nil {
			panic(err) // writing to memory cannot fail
		}
	}
	if err := archive.Close(); err != nil {
		panic(err)
	}
	return out.Bytes()
}

func addFile(archive *zip.Writer, name string, content []byte) error {
	file, err := archive.Create(Folder + name)
	if err == nil {
		_, err = file.Write(content)
	}
	return err
}
