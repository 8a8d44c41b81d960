package apple

import "slices"

type element uint8

const (
	otherElement element = iota
	elemMetadata
	elemBeat
	elemBeats
	elemStatistics
	elemEvent
	elemActivity
	elemRoute
	elemFile
	elemLocation
	elemMe
	elemExportDate
	// The rest never stand inside a record or a workout.
	elemRoot
	elemRecord
	elemCorrelation
	elemWorkout
	elemSummary
	elementCount
)

func elementNamed(name []byte) element {
	switch string(name) {
	case "Record":
		return elemRecord
	case "MetadataEntry":
		return elemMetadata
	case "InstantaneousBeatsPerMinute":
		return elemBeat
	case "HeartRateVariabilityMetadataList":
		return elemBeats
	case "WorkoutStatistics":
		return elemStatistics
	case "WorkoutEvent":
		return elemEvent
	case "WorkoutActivity":
		return elemActivity
	case "WorkoutRoute":
		return elemRoute
	case "FileReference":
		return elemFile
	case "Location":
		return elemLocation
	case "Me":
		return elemMe
	case "ExportDate":
		return elemExportDate
	case "HealthData":
		return elemRoot
	case "Correlation":
		return elemCorrelation
	case "Workout":
		return elemWorkout
	case "ActivitySummary":
		return elemSummary
	}
	return otherElement
}

type attribute uint8

const (
	otherAttribute attribute = iota
	attrType
	attrValue
	attrUnit
	attrKey
	attrSourceName
	attrSourceVersion
	attrDevice
	attrCreationDate
	attrStartDate
	attrEndDate
	attrBPM
	attrTime
	attrDate
	attrWorkoutType
	attrDuration
	attrDurationUnit
	attrDistance
	attrDistanceUnit
	attrEnergy
	attrEnergyUnit
	attrSum
	attrAverage
	attrMaximum
	attrPath
	attrLatitude
	attrLongitude
	attrAltitude
	attrSpeed
	attrDay
	attrActiveEnergy
	attrActiveEnergyUnit
	attrExerciseTime
	attrStandHours
	attributeCount
)

// attributeNames has the attributes that are read, and those that are common
// enough for the scanner to gain by expecting them.
var attributeNames = [attributeCount]string{
	otherAttribute: "uuid", attrType: "type", attrValue: "value", attrUnit: "unit", attrKey: "key",
	attrSourceName: "sourceName", attrSourceVersion: "sourceVersion", attrDevice: "device",
	attrCreationDate: "creationDate", attrStartDate: "startDate", attrEndDate: "endDate",
	attrBPM: "bpm", attrTime: "time", attrDate: "date", attrWorkoutType: "workoutActivityType",
	attrDuration: "duration", attrDurationUnit: "durationUnit",
	attrDistance: "totalDistance", attrDistanceUnit: "totalDistanceUnit",
	attrEnergy: "totalEnergyBurned", attrEnergyUnit: "totalEnergyBurnedUnit",
	attrSum: "sum", attrAverage: "average", attrMaximum: "maximum", attrPath: "path",
	attrLatitude: "latitude", attrLongitude: "longitude", attrAltitude: "altitude", attrSpeed: "speed",
	attrDay: "dateComponents", attrActiveEnergy: "activeEnergyBurned", attrActiveEnergyUnit: "activeEnergyBurnedUnit",
	attrExerciseTime: "appleExerciseTime", attrStandHours: "appleStandHours",
}

// usualSpellings are what Apple writes before each attribute's value.
var usualSpellings = func() (spellings [attributeCount]string) {
	for attr, name := range attributeNames {
		spellings[attr] = " " + name + `="`
	}
	return spellings
}()

func attributeNamed(name []byte) attribute {
	return attribute(max(0, slices.IndexFunc(attributeNames[:], func(known string) bool { return known == string(name) })))
}
