package fit

import (
	"cmp"
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"

	"github.com/muktihari/fit/profile/typedef"
	"github.com/muktihari/fit/profile/untyped/fieldnum"

	"github.com/musette/musette/internal/fitness"
)

// device is what a file says of its maker. A missing number is 0.
type device struct {
	manufacturer typedef.Manufacturer
	product      uint16
	serial       uint32
	model        string
	hasFirmware  bool
}

func readDevice(m message, manufacturer, product, serial, model byte) device {
	id := func(num byte) uint32 { return m.code(num) % math.MaxUint32 }
	return device{manufacturer: typedef.Manufacturer(id(manufacturer)), product: uint16(id(product)), serial: id(serial), model: m.text(model)}
}

func readFileID(m message) device {
	return readDevice(m, fieldnum.FileIdManufacturer, fieldnum.FileIdProduct, fieldnum.FileIdSerialNumber, fieldnum.FileIdProductName)
}

func readDeviceInfo(m message) device {
	d := readDevice(m, fieldnum.DeviceInfoManufacturer, fieldnum.DeviceInfoProduct, fieldnum.DeviceInfoSerialNumber, fieldnum.DeviceInfoProductName)
	d.hasFirmware = m.number(fieldnum.DeviceInfoSoftwareVersion) > 0
	return d
}

// device takes the ID from the file's first message when it can, so that a
// truncated copy has the same one.
func (a *activity) device() fitness.Device {
	d := cmp.Or(a.file, a.creator)
	if d.manufacturer == a.creator.manufacturer {
		d.model = cmp.Or(d.model, a.creator.model)
	}
	if d.manufacturer == 0 && d.serial == 0 {
		return fitness.Device{Name: d.name()}
	}
	return fitness.Device{Name: d.name(), ID: fmt.Sprintf("%d-%d-%d", d.manufacturer, d.product, d.serial)}
}

// makers respells the manufacturers whose names in the profile read badly.
var makers = map[typedef.Manufacturer]string{
	typedef.ManufacturerDevelopment:      "",
	typedef.ManufacturerDynastream:       "Garmin",
	typedef.ManufacturerDynastreamOem:    "Garmin",
	typedef.ManufacturerGarminFr405Antfs: "Garmin",
	typedef.ManufacturerWahooFitness:     "Wahoo",
	typedef.ManufacturerPolarElectro:     "Polar",
	typedef.ManufacturerSigmasport:       "Sigma",
	typedef.ManufacturerStagesCycling:    "Stages",
	typedef.ManufacturerCoros:            "COROS",
	typedef.ManufacturerCorosByte:        "COROS",
	typedef.ManufacturerZwiftByte:        "Zwift",
	typedef.ManufacturerTrainerRoad:      "TrainerRoad",
	typedef.ManufacturerPeaksware:        "TrainingPeaks",
	typedef.ManufacturerVirtualtraining:  "Rouvy",
	typedef.ManufacturerMywhoosh:         "MyWhoosh",
	typedef.ManufacturerIgpsport:         "iGPSPORT",
	typedef.ManufacturerSrm:              "SRM",
}

var (
	// appleWatch matches Apple's hardware ids, such as "Watch6,18".
	appleWatch = regexp.MustCompile(`^Watch\d+,\d+$`)
	// garminRegion matches the market at the end of a Garmin product's name.
	garminRegion = regexp.MustCompile(`_(apac|asia|china|chn|emea|hebrew|japan|jpn|kor|korea|russia|sea|taiwan|thai|twn|ww|large)$`)
	garminSeries = regexp.MustCompile(`^(fr|edge|fenix|venu|venu_sq|vivoactive|vivosmart|vivomove|vivofit|instinct|enduro|tactix|swim|lily|gpsmap)(\d)`)
	modelCode    = regexp.MustCompile(`^\d+[a-z]{1,2}$|^(hr|gps|lte|mtb|marq)$`)
)

func (d device) name() string {
	maker, respelled := makers[d.manufacturer]
	if !respelled {
		maker = title(profileName(d.manufacturer))
	}
	model := d.model
	// A shorter number may well be the model's.
	if serial := strconv.FormatUint(uint64(d.serial), 10); len(serial) > 4 {
		model = strings.ReplaceAll(model, serial, "")
	}
	if maker == "Garmin" {
		model = cmp.Or(garminModel(typedef.GarminProduct(d.product)), model)
	}
	switch {
	case appleWatch.MatchString(model):
		return "Apple Watch"
	case strings.HasPrefix(strings.ToLower(model), strings.ToLower(maker)):
		return model
	}
	return maker + " " + model
}

func garminModel(product typedef.GarminProduct) string {
	name := garminRegion.ReplaceAllString(profileName(product), "")
	name = garminSeries.ReplaceAllString(strings.NewReplacer("vivo_", "vivo", "venusq", "venu_sq").Replace(name), "${1}_$2")
	if number, ok := strings.CutPrefix(name, "fr_"); ok {
		name = "forerunner_" + number
	}
	return title(name)
}

func title(slug string) string {
	words := strings.Fields(strings.ReplaceAll(slug, "_", " "))
	for i, word := range words {
		if modelCode.MatchString(word) {
			words[i] = strings.ToUpper(word)
		} else {
			words[i] = strings.ToUpper(word[:1]) + word[1:]
		}
	}
	return strings.Join(words, " ")
}
