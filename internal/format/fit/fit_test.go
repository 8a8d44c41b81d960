package fit_test

import (
	"bytes"
	"slices"
	"strings"
	"testing"

	"github.com/muktihari/fit/encoder"
	"github.com/muktihari/fit/profile/mesgdef"
	"github.com/muktihari/fit/profile/typedef"
	"github.com/muktihari/fit/profile/untyped/fieldnum"
	"github.com/muktihari/fit/proto"

	"github.com/musette/musette/internal/fitness"
	"github.com/musette/musette/internal/format/fit"
	"github.com/musette/musette/internal/format/fit/fittest"
)

func TestSniff(t *testing.T) {
	file := ride.Bytes(t)
	equal(t, "a file", fit.Sniff(file[:12]), true)
	for _, head := range []string{"", string(file[:11]), "Activity.FIT is missing", "<?xml version=\"1.0\"?>"} {
		equal(t, head, fit.Sniff([]byte(head)), false)
	}
}

func TestRide(t *testing.T) {
	w := ride
	w.OffsetS, w.ThresholdPower, w.Name = new(7200), 250, "Sweet spot"
	got := parseOne(t, w.Bytes(t))
	equal(t, "summary", got.Summary, fitness.Summary{
		Located:  true,
		Provider: fitness.ProviderFile, Format: fitness.FIT, Device: fitness.Device{Name: "Garmin Edge 530", ID: "1-3121-1234567"},
		Start: start, OffsetS: new(7200), Sport: fitness.Cycling, Name: "Sweet spot", ThresholdPowerW: new(250.0),
		Totals: fitness.Totals{
			TimerS: new(600.0), ElapsedS: new(600.0), DistanceM: new(4800.0), AscentM: new(0.0), DescentM: new(0.0),
			AvgHRBpm: new(140.0), AvgPowerW: new(200.0), AvgSpeedMps: new(8.0), AvgCadenceRpm: new(90.0),
			MaxHRBpm: new(140.0), MaxPowerW: new(200.0), MaxSpeedMps: new(8.0),
		},
	})
	equal(t, "rows", len(got.Samples.Times), 600)
	equal(t, "longitude", fitness.Round(got.Samples.Values(fitness.Longitude)[0], 6), fittest.StartLon)
	equal(t, "laps", len(got.Laps), 2)
	equal(t, "second lap", []any{got.Laps[1].Start, got.Laps[1].Intensity, got.Laps[1].Totals.DistanceM}, []any{at(300), "active", new(2400.0)})
}

func TestEncodingsReadAlike(t *testing.T) {
	plain := ride.Bytes(t)
	want := parseOne(t, plain)
	for name, file := range map[string][]byte{
		"big-endian":                  fittest.Encode(t, ride.Messages(), encoder.WithBigEndian()),
		"compressed timestamps":       fittest.Encode(t, ride.Messages(), encoder.WithHeaderOption(encoder.HeaderOptionCompressedTimestamp, 3)),
		"12-byte header":              wrap(12, bodyOf(plain)),
		"no header checksum":          wrap(14, bodyOf(plain)),
		"trailing garbage":            slices.Concat(plain, []byte("\x00\x00\x0e garbage .FIT\xff")),
		"a header and nothing after":  slices.Concat(plain, plain[:14]),
		"chained to a copy of itself": slices.Concat(plain, plain),
		"chained to a cut copy":       slices.Concat(plain[:len(plain)/2], plain),
		"chained after a course":      slices.Concat(fittest.Course(t), plain),
		"no file id":                  fittest.Encode(t, without(ride.Messages(), typedef.MesgNumFileId)),
	} {
		t.Run(name, func(t *testing.T) { equal(t, "recording", parseOne(t, file), want) })
	}
}

func TestFilesWithoutAWorkout(t *testing.T) {
	ofKind := func(kind typedef.File) []byte {
		return fittest.Encode(t, []proto.Message{mesgdef.NewFileId(nil).SetType(kind).ToMesg(nil)})
	}
	for _, tc := range []struct {
		file []byte
		code fitness.Code
		says string
	}{
		{fittest.Course(t), fitness.NoData, "it is a course, not a recorded workout"},
		{ofKind(typedef.FileSettings), fitness.NoData, "settings"},
		{ofKind(typedef.FileMonitoringB), fitness.NoData, "monitoring"},
		{ofKind(typedef.FileWorkout), fitness.NoData, "planned workout"},
		{ofKind(typedef.FileWeight), fitness.NoData, "scale"},
		{ofKind(49), fitness.NoData, "own data"},
		{ofKind(typedef.FileActivity), fitness.NoData, "nothing recorded"},
		{fittest.Encode(t, without(fittest.Workout{Seconds: 1}.Messages(), typedef.MesgNumSession, typedef.MesgNumLap)), fitness.NoData, "nothing recorded"},
		{wrap(14), fitness.NoData, "no recorded workout"},
		{nil, fitness.Invalid, "FIT header"},
		{ride.Bytes(t)[:13], fitness.Invalid, "damaged"},
		{ride.Bytes(t)[:60], fitness.Invalid, "damaged"},
		{wrap(14, bytes.Repeat([]byte("noise"), 500)), fitness.Invalid, "damaged"},
		{bytes.Repeat(wrap(12), 1001), fitness.TooLarge, "chains"},
		{wrap(12, define(0, typedef.MesgNumSession), make([]byte, 1001)), fitness.TooLarge, "sessions"},
		{wrap(12, define(0, typedef.MesgNumLap), make([]byte, 100_001)), fitness.TooLarge, "laps"},
	} {
		got, err := fit.Parse(tc.file)
		if got != nil || !fitness.Is(err, tc.code) || !strings.Contains(err.Error(), tc.says) {
			t.Errorf("%d recordings and error %v, want %s saying %q", len(got), err, tc.code, tc.says)
		}
	}
}

func TestSessionFiguresWin(t *testing.T) {
	messages := fittest.Workout{HeartRate: 140, Speed: 8}.Messages()
	s := session(messages)
	set(s, fieldnum.SessionAvgHeartRate, uint8(151))
	set(s, fieldnum.SessionAvgSpeed, uint16(1000))
	set(s, fieldnum.SessionEnhancedAvgSpeed, uint32(70000))
	set(s, fieldnum.SessionAvgPower, uint16(0))
	set(s, fieldnum.SessionThresholdPower, uint16(0))
	set(s, fieldnum.SessionAvgCadence, uint8(80))
	set(s, fieldnum.SessionAvgFractionalCadence, uint8(64))
	set(s, fieldnum.SessionTotalCycles, uint32(900))
	got := parseMessages(t, messages)
	equal(t, "figures", []*float64{got.Totals.AvgHRBpm, got.Totals.AvgSpeedMps, got.Totals.AvgCadenceRpm}, []*float64{new(151.0), new(70.0), new(80.5)})
	equal(t, "no sensor, and no strokes on a bike", []*float64{got.Totals.AvgPowerW, got.ThresholdPowerW, got.Totals.Strokes}, make([]*float64, 3))

	set(s, fieldnum.SessionSport, uint8(typedef.SportRowing))
	equal(t, "strokes", parseMessages(t, messages).Totals.Strokes, new(900.0))
}

func TestSessionWithoutRecords(t *testing.T) {
	got := parseMessages(t, without(ride.Messages(), typedef.MesgNumRecord))
	equal(t, "summary", []any{got.Start, got.Totals.DistanceM, len(got.Laps), got.Recovered}, []any{start, new(4800.0), 2, false})
}

func TestSports(t *testing.T) {
	for fits, want := range map[string]string{
		"running generic": "running ", "running street": "running road", "running trail": "running trail",
		"running treadmill": "running treadmill", "walking treadmill": "walking treadmill",
		"cycling virtual_activity": "cycling virtual", "cycling spin": "cycling indoor", "cycling indoor_cycling": "cycling indoor",
		"cycling gravel_cycling": "cycling gravel", "e_biking generic": "cycling e_bike",
		"swimming lap_swimming": "swimming pool", "swimming open_water": "swimming open_water",
		"training strength_training": "strength ", "training cardio_training": "cardio ", "training yoga": "yoga ", "training generic": "other ",
		"fitness_equipment indoor_rowing": "rowing indoor", "fitness_equipment elliptical": "cardio elliptical",
		"fitness_equipment treadmill": "running treadmill", "fitness_equipment indoor_walking": "walking indoor",
		"fitness_equipment strength_training": "strength ", "fitness_equipment generic": "cardio ",
		"racket padel": "racket_sport padel", "alpine_skiing backcountry": "alpine_skiing backcountry",
		"transition swim_to_bike_transition": "transition ", "fishing generic": "other fishing", "none none": "other ",
	} {
		messages := without(fittest.Workout{Seconds: 3}.Messages(), typedef.MesgNumSport)
		main, sub, _ := strings.Cut(fits, " ")
		set(session(messages), fieldnum.SessionSport, uint8(typedef.SportFromString(main)))
		set(session(messages), fieldnum.SessionSubSport, uint8(typedef.SubSportFromString(sub)))
		got := parseMessages(t, messages)
		equal(t, fits, string(got.Sport)+" "+got.SubSport, want)
	}
}

func TestSportWithoutASession(t *testing.T) {
	messages := without(ride.Messages(), typedef.MesgNumSession, typedef.MesgNumSport)
	equal(t, "unnamed", parseMessages(t, messages).Sport, fitness.Other)
	set(all(messages, typedef.MesgNumRecord)[5], fieldnum.RecordActivityType, uint8(typedef.ActivityTypeRunning))
	equal(t, "from a record", parseMessages(t, messages).Sport, fitness.Running)
	set(all(messages, typedef.MesgNumLap)[0], fieldnum.LapSport, uint8(typedef.SportHiking))
	equal(t, "from a lap", parseMessages(t, messages).Sport, fitness.Hiking)
}

func TestNames(t *testing.T) {
	messages := fittest.Workout{Seconds: 3, Name: "HillXrepeats"}.Messages()
	invalid := wrap(14, bytes.Replace(bodyOf(fittest.Encode(t, messages)), []byte("HillX"), []byte("Hill\xc3"), 1))
	equal(t, "invalid UTF-8", parseOne(t, invalid).Name, "Hillrepeats")

	all(messages, typedef.MesgNumWorkout)[0].RemoveFieldByNum(fieldnum.WorkoutNumValidSteps)
	set(session(messages), fieldnum.SessionSportProfileName, "Run")
	equal(t, "profile names", parseMessages(t, messages).Name, "")
}

func TestDeviceNames(t *testing.T) {
	for _, tc := range []struct {
		maker       typedef.Manufacturer
		product     typedef.GarminProduct
		model, want string
	}{
		{typedef.ManufacturerGarmin, typedef.GarminProductFr735xtApac, "", "Garmin Forerunner 735XT"},
		{typedef.ManufacturerGarmin, typedef.GarminProductFenix7x, "", "Garmin Fenix 7X"},
		{typedef.ManufacturerGarmin, 60000, "", "Garmin"},
		{typedef.ManufacturerWahooFitness, 31, "ELEMNT BOLT 1234567", "Wahoo ELEMNT BOLT"},
		{typedef.ManufacturerSuunto, 34, "Suunto 9", "Suunto 9"},
		{typedef.ManufacturerDevelopment, 0, "Watch6,18", "Apple Watch"},
		{9000, 1, "", ""},
	} {
		messages := fittest.Workout{Seconds: 3}.Messages()
		messages[0] = mesgdef.NewFileId(nil).SetType(typedef.FileActivity).SetManufacturer(tc.maker).
			SetProduct(uint16(tc.product)).SetSerialNumber(1234567).SetProductName(tc.model).ToMesg(nil)
		equal(t, "name", parseMessages(t, messages).Device.Name, tc.want)
	}
}

func TestOffset(t *testing.T) {
	for local, want := range map[int]*int{
		20700: new(20700), -18003: new(-18000), 14 * 3600: new(14 * 3600), 0: new(0),
		15 * 3600: nil, 7200 - 400: nil, -int(stamp(3)): nil,
	} {
		equal(t, "offset", parseOne(t, fittest.Workout{Seconds: 3, OffsetS: &local}.Bytes(t)).OffsetS, want)
	}
	app := without(fittest.Workout{Seconds: 3, OffsetS: new(0)}.Messages(), typedef.MesgNumDeviceInfo)
	equal(t, "UTC repeated by an app", parseMessages(t, app).OffsetS, nil)
}

func TestClockUnset(t *testing.T) {
	got := parseOne(t, fittest.Workout{Start: at(5000 - int(stamp(0))), HeartRate: 120, OffsetS: new(3600)}.Bytes(t))
	equal(t, "clock", []any{got.ClockUnset, got.OffsetS, len(got.Samples.Times)}, []any{true, (*int)(nil), 600})
}

func FuzzParse(f *testing.F) {
	short := fittest.Workout{Seconds: 4, HeartRate: 140, Power: 200, Speed: 8, Track: true, Laps: 2, Name: "Easy", OffsetS: new(3600)}
	f.Add(short.Bytes(f))
	f.Add(fittest.Multisport(f, short, fittest.Workout{Sport: fitness.Running, Seconds: 4, Speed: 3}))
	f.Add(fittest.Encode(f, short.Messages(), encoder.WithBigEndian(), encoder.WithHeaderOption(encoder.HeaderOptionCompressedTimestamp, 3)))
	f.Add(fittest.Encode(f, withDeveloperField(short.Messages(), describe(0, "Power", "W"), uint16(250))))
	f.Add(slices.Concat(short.Bytes(f), strapFile(0, 16, 150)))
	f.Add(fittest.PoolSwim(f, start, 1))
	f.Add(fittest.Strength(f, start, 1))
	f.Fuzz(func(t *testing.T, data []byte) {
		// Mutation breaks the checksum, so the bytes are also tried under a good one.
		for _, file := range [][]byte{data, wrap(14, data[min(14, len(data)):max(len(data)-2, min(14, len(data)))])} {
			got, err := fit.Parse(file)
			if (err == nil) == (len(got) == 0) || fitness.Is(err, fitness.Internal) {
				t.Fatalf("%d recordings and error %v", len(got), err)
			}
			checkSound(t, got)
		}
	})
}
