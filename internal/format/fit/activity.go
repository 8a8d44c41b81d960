package fit

import (
	"cmp"
	"math"
	"time"

	"github.com/muktihari/fit/profile/typedef"
	"github.com/muktihari/fit/profile/untyped/fieldnum"

	"github.com/musette/musette/internal/fitness"
)

// activity is what one sequence said, before it is cut into recordings.
type activity struct {
	kind    typedef.File
	damaged bool
	// lostBeats marks damage in the strap's sequences that follow.
	lostBeats bool
	// closed means that the activity message, a file's last word, was there.
	closed bool
	// file comes from the file's id; creator from the device's own description.
	file, creator device
	// plan names the workout that was followed. Without steps it is only the
	// name of the device's profile.
	plan     string
	hasSteps bool
	// hinted is the sport that laps or records name, for want of a better word.
	hinted sport
	// localS is the local clock minus UTC, or NaN.
	localS float64

	builder   *fitness.SamplesBuilder
	samples   fitness.Samples
	records   int
	packed    packedOdometer
	developer developerFields

	sessions []leg
	sports   []sportMark
	laps     []timed[fitness.Lap]
	lengths  []timed[poolLength]
	sets     []timed[fitness.Set]
	timer    []timerEvent
	beats    []beat
}

// sportMark is a sport message, which takes effect with the next record.
type sportMark struct {
	sport sport
	at    time.Time
}

func newActivity(damaged bool) *activity {
	return &activity{kind: typedef.FileInvalid, damaged: damaged, localS: math.NaN(), builder: &fitness.SamplesBuilder{}}
}

func (a *activity) add(m message, at time.Time, r *reader) error {
	switch m.kind {
	case typedef.MesgNumRecord:
		a.addRecord(m, at)
		return a.builder.Err()
	case typedef.MesgNumHr:
		before := len(a.beats)
		a.beats = r.strap.appendBeats(a.beats, m, at)
		r.budget.beats += len(a.beats) - before
	case typedef.MesgNumSession:
		a.sessions = append(a.sessions, a.readSession(m))
		r.budget.legs++
	default:
		if !a.addDetail(m, at) {
			a.addFact(m)
			return nil
		}
		r.budget.details++
	}
	return r.budget.err()
}

// addDetail reports whether the message was one of those kept in a list.
func (a *activity) addDetail(m message, at time.Time) bool {
	switch m.kind {
	case typedef.MesgNumLap:
		a.laps = append(a.laps, readLap(m))
		if len(a.laps) == 1 {
			if named := readSport(m, fieldnum.LapSport, fieldnum.LapSubSport); named.main.Known() {
				a.hinted = named
			}
		}
	case typedef.MesgNumLength:
		a.lengths = append(a.lengths, readLength(m))
	case typedef.MesgNumSet:
		a.sets = append(a.sets, readSet(m))
	case typedef.MesgNumFieldDescription:
		a.developer.describe(m)
	case typedef.MesgNumSport:
		if last := len(a.sports) - 1; last >= 0 && a.sports[last].at.IsZero() {
			a.sports = a.sports[:last]
		}
		a.sports = append(a.sports, sportMark{sport: readSport(m, fieldnum.SportSport, fieldnum.SportSubSport)})
	case typedef.MesgNumEvent:
		event, ok := readTimerEvent(m, at)
		if ok {
			a.timer = append(a.timer, event)
		}
		return ok
	default:
		return false
	}
	return true
}

// addFact reads the messages that speak of the whole file.
func (a *activity) addFact(m message) {
	switch m.kind {
	case typedef.MesgNumFileId:
		if a.file == (device{}) && a.kind == typedef.FileInvalid {
			a.kind, a.file = typedef.File(m.code(fieldnum.FileIdType)), readFileID(m)
		}
	case typedef.MesgNumCourse:
		if a.kind == typedef.FileInvalid {
			a.kind = typedef.FileCourse
		}
	case typedef.MesgNumDeviceInfo:
		if m.number(fieldnum.DeviceInfoDeviceIndex) == float64(typedef.DeviceIndexCreator) && a.creator == (device{}) {
			a.creator = readDeviceInfo(m)
		}
	case typedef.MesgNumWorkout:
		a.plan = cmp.Or(a.plan, m.text(fieldnum.WorkoutWktName))
		a.hasSteps = a.hasSteps || m.number(fieldnum.WorkoutNumValidSteps) > 0
	case typedef.MesgNumWorkoutStep:
		a.hasSteps = true
	case typedef.MesgNumActivity:
		a.closed = true
		a.localS = m.number(fieldnum.ActivityLocalTimestamp) - m.number(fieldnum.ActivityTimestamp)
	}
}

// offset is the zone's offset in seconds, when the file's word can be believed.
func (a *activity) offset() *int {
	const quarterS, widestS, driftS = 15 * 60, 14 * 60 * 60, 120
	offset := math.Round(a.localS/quarterS) * quarterS
	if !(math.Abs(offset) <= widestS && math.Abs(offset-a.localS) <= driftS) {
		return nil
	}
	// Most writers that repeat UTC do not know the zone. A Garmin device does;
	// an app that borrows Garmin's name gives no firmware version.
	if offset == 0 && (a.creator.manufacturer != typedef.ManufacturerGarmin || !a.creator.hasFirmware) {
		return nil
	}
	return new(int(offset))
}
