// Package fit reads the workouts in FIT files, damaged ones included.
// docs/formats/fit.md lists the rules.
package fit

import (
	"cmp"
	"slices"

	"github.com/muktihari/fit/decoder"
	"github.com/muktihari/fit/profile/typedef"

	"github.com/musette/musette/internal/fitness"
)

// Sniff reports whether a file that begins with head is a FIT file.
func Sniff(head []byte) bool { return headerSize(head) > 0 }

// Parse returns one recording for each session in the file, oldest first. The
// error is fitness.NoData for a valid file without a workout, fitness.Invalid
// for an unreadable one and fitness.TooLarge past a limit. Its message is a
// clause to put after the file's name.
func Parse(data []byte) ([]fitness.Recording, error) {
	if !Sniff(data) {
		return nil, fitness.Errorf(fitness.Invalid, "it does not begin with a FIT header")
	}
	r := reader{frames: decoder.NewRaw(), layouts: layouts{}}
	activities, err := r.readFile(data)
	if err != nil {
		return nil, err
	}
	var recordings []fitness.Recording
	for _, a := range activities {
		if a.otherKind() != "" {
			continue
		}
		found, err := a.recordings(&r.budget)
		if err != nil {
			return nil, err
		}
		recordings = append(recordings, found...)
	}
	if len(recordings) == 0 {
		return nil, activities[0].whyEmpty()
	}
	return distinct(recordings), nil
}

// distinct keeps the fullest copy of a workout that a chain holds twice.
func distinct(recordings []fitness.Recording) []fitness.Recording {
	slices.SortStableFunc(recordings, func(a, b fitness.Recording) int {
		return cmp.Or(a.Start.Compare(b.Start), cmp.Compare(a.Device.ID, b.Device.ID), len(b.Samples.Times)-len(a.Samples.Times))
	})
	return slices.CompactFunc(recordings, func(a, b fitness.Recording) bool { return a.Key() == b.Key() })
}

func (a *activity) whyEmpty() error {
	switch kind := a.otherKind(); {
	case kind != "":
		return fitness.Errorf(fitness.NoData, "it is %s, not a recorded workout", kind)
	case a.damaged:
		return fitness.Errorf(fitness.Invalid, "it is damaged or cut short, and no workout can be recovered from it")
	case a.kind == typedef.FileActivity:
		return fitness.Errorf(fitness.NoData, "it is an activity file with nothing recorded")
	}
	return fitness.Errorf(fitness.NoData, "it holds no recorded workout")
}

// otherKind says what the sequence is when it is no activity.
func (a *activity) otherKind() string {
	switch a.kind {
	case typedef.FileActivity, typedef.FileInvalid:
		return ""
	case typedef.FileCourse:
		return "a course"
	case typedef.FileWorkout:
		return "a planned workout"
	case typedef.FileSchedules, typedef.FileGoals:
		return "a training schedule or goal"
	case typedef.FileSegment, typedef.FileSegmentList:
		return "a segment"
	case typedef.FileDevice, typedef.FileSettings, typedef.FileSport, typedef.FileExdConfiguration:
		return "a device's settings"
	case typedef.FileMonitoringA, typedef.FileMonitoringB, typedef.FileMonitoringDaily:
		return "all-day monitoring"
	case typedef.FileWeight:
		return "a scale's readings"
	case typedef.FileBloodPressure:
		return "a blood pressure monitor's readings"
	case typedef.FileTotals, typedef.FileActivitySummary:
		return "a device's list of totals"
	}
	if len(a.sessions) > 0 && a.records > 0 {
		return ""
	}
	return "a device's own data"
}
