package withings

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"strings"
	"time"

	"github.com/musette/musette/internal/fitness"
	"github.com/musette/musette/internal/format/withingscsv"
	"github.com/musette/musette/internal/provider"
)

// Heart is the record of an electrocardiogram.
type Heart struct {
	// SignalID is empty for a record without a signal.
	SignalID string `json:"signal_id,omitempty"`
	At       Moment `json:"at"`
	Modified int64  `json:"modified"`
	Device   string `json:"device,omitempty"`
	// AFib is "negative", "positive", "inconclusive", "code_N" or empty.
	AFib string `json:"afib,omitempty"`
	// The rest are 0 or empty when they were not measured.
	HeartRate float64 `json:"heart_rate,omitempty"`
	Systolic  float64 `json:"systolic,omitempty"`
	Diastolic float64 `json:"diastolic,omitempty"`
	StethoID  string  `json:"stetho_id,omitempty"`
}

func (h Heart) id() string { return cmp.Or(h.SignalID, "at-"+decimal(h.At.Unix)) }

// Stetho is the record of a stethoscope's recording.
type Stetho struct {
	SignalID string `json:"signal_id"`
	At       Moment `json:"at"`
	// VHD is Withings' code for its finding on valvular heart disease.
	VHD *int `json:"vhd,omitempty"`
}

// Signal is an ECG in microvolts, or a sound on a scale of 16 bits.
type Signal struct {
	RateHz float64 `json:"rate_hz"`
	// Values is empty when Withings withholds them.
	Values []int32 `json:"values"`
}

// errUnusable is a fault of one signal, which does not stop the others.
var errUnusable = fitness.Errorf(fitness.Unavailable, "Withings sent that signal in a form that Musette cannot read.")

func heartList() list[Heart] {
	return list[Heart]{call: call{path: "/v2/heart", action: "list"}, key: "series", noun: "an ECG", kinds: []string{KindHeart, KindHeartSignal}, parse: parseHeart}
}

func parseHeart(row []byte, known zones) (Heart, string, bool) {
	var wire struct {
		Timestamp, Modified, Model number
		HeartRate                  float64 `json:"heart_rate"`
		Timezone                   string
		ECG, BloodPressure, Stetho object[json.RawMessage]
	}
	err := json.Unmarshal(row, &wire)
	part := func(of object[json.RawMessage], name string) (value number, has bool) {
		has = string(of[name]) != "null" && json.Unmarshal(of[name], &value) == nil && value >= 0
		return max(value, 0), has
	}
	signal, _ := part(wire.ECG, "signalid")
	if err != nil || !wire.Timestamp.isTime() {
		return Heart{}, signal.id(), false
	}
	stetho, _ := part(wire.Stetho, "signalid")
	systolic, _ := part(wire.BloodPressure, "systole")
	diastolic, _ := part(wire.BloodPressure, "diastole")
	heart := Heart{
		SignalID: signal.id(), At: known.moment(wire.Timestamp, wire.Timezone), Modified: int64(wire.Modified), Device: modelName(wire.Model),
		HeartRate: max(wire.HeartRate, 0), Systolic: float64(systolic), Diastolic: float64(diastolic), StethoID: stetho.id(),
	}
	if code, has := part(wire.ECG, "afib"); has {
		heart.AFib = cmp.Or(map[number]string{0: "negative", 1: "positive", 2: "inconclusive"}[code], "code_"+code.id())
	}
	return heart, heart.id(), true
}

func stethoList() list[Stetho] {
	return list[Stetho]{
		call: call{path: "/v2/stetho", action: "list"}, key: "series", noun: "a stethoscope record", kinds: []string{KindStetho, KindStethoSignal},
		parse: func(row []byte, known zones) (Stetho, string, bool) {
			var wire struct {
				SignalID, Timestamp number
				Timezone            string
				VHD                 *int
			}
			err := json.Unmarshal(row, &wire)
			return Stetho{wire.SignalID.id(), known.moment(wire.Timestamp, wire.Timezone), wire.VHD}, wire.SignalID.id(), err == nil && wire.Timestamp.isTime()
		},
	}
}

// ECG fetches an electrocardiogram, as recorded or as Withings filters it.
func (c *Client) ECG(ctx context.Context, link provider.Link, id string, filtered bool) (Signal, error) {
	request := call{path: "/v2/heart", action: "get"}.with("signalid", id)
	if filtered {
		request = request.with("with_filtered", "true")
	}
	return c.signal(ctx, link, request)
}

// Sound fetches a stethoscope's recording, decoded.
func (c *Client) Sound(ctx context.Context, link provider.Link, id string) (Signal, error) {
	signal, err := c.signal(ctx, link, call{path: "/v2/stetho", action: "get"}.with("signalid", id))
	for i, code := range signal.Values {
		// A byte may be written with a sign or without.
		if code < -128 || code > 255 {
			return Signal{}, errUnusable
		}
		signal.Values[i] = fromALaw(byte(code))
	}
	return signal, err
}

func (c *Client) signal(ctx context.Context, link provider.Link, request call) (Signal, error) {
	var body struct {
		Signal            []int32
		Frequency         float64
		SamplingFrequency float64 `json:"sampling_frequency"`
	}
	var text json.RawMessage
	if err := c.ask(ctx, link, request, &text); err != nil {
		return Signal{}, err
	}
	err := json.Unmarshal(text, &body)
	signal := Signal{RateHz: cmp.Or(body.SamplingFrequency, body.Frequency), Values: body.Signal}
	if err != nil || len(signal.Values) > 0 && signal.RateHz < 1 {
		return Signal{}, errUnusable
	}
	return signal, nil
}

// fromALaw expands one sample of ITU-T G.711 A-law.
func fromALaw(code byte) int32 {
	code ^= 0x55
	value := int32(code&0x0f)<<4 + 8
	if segment := code >> 4 & 7; segment > 0 {
		value = (value + 0x100) << (segment - 1)
	}
	if code&0x80 == 0 {
		return -value
	}
	return value
}

// syncSignal fetches a signal once for each version of its record. One that
// Withings withholds is asked for again on the next day that its record is read.
func syncSignal(ctx context.Context, link provider.Link, sink provider.Sink, item provider.Item, fetch func() (Signal, error), collect func(Signal, *fitness.Collector)) error {
	sink.Keep(item.Kind, item.ID)
	withheld := item.Version + " withheld on " + today(link).String()
	saved, err := sink.Version(ctx, item.Kind, item.ID)
	if err != nil || saved == item.Version || saved == withheld {
		return err
	}
	signal, err := fetch()
	if err != nil && !errors.Is(err, errUnusable) && !refusalOf(err).lasting() {
		return err
	}
	if len(signal.Values) == 0 {
		sink.Skip("Withings gave no usable signal for a record of %s", item.Day)
		if saved != "" && !strings.Contains(saved, "withheld") {
			return nil // the one that is saved stays
		}
		item.Version = withheld
	}
	if collect != nil {
		item.Health = func(into *fitness.Collector) { collect(signal, into) }
	}
	return put(ctx, sink, item, signal)
}

func (c *Client) readHearts(ctx context.Context, link provider.Link, sink provider.Sink, window provider.Window) error {
	hearts, err := heartList().read(ctx, c, link, sink, window, heartList().during(window))
	for i := 0; i < len(hearts) && err == nil; i++ {
		h, day := hearts[i], hearts[i].At.day(link.Zone())
		if err = put(ctx, sink, provider.Item{Kind: KindHeart, ID: h.id(), Day: day}, h); err == nil && h.SignalID != "" {
			item := provider.Item{Kind: KindHeartSignal, ID: h.SignalID, Day: day, Version: decimal(h.Modified) + h.AFib}
			err = syncSignal(ctx, link, sink, item, func() (Signal, error) { return c.ECG(ctx, link, h.SignalID, false) }, h.collect)
		}
	}
	return err
}

func (h Heart) collect(signal Signal, into *fitness.Collector) {
	// The history wants a rate even of an ECG whose finding is all that there is.
	const usualHz = 300
	source, _, _ := withingscsv.Sources()
	source.Name = h.Device
	finding := map[string]string{"negative": "No atrial fibrillation", "positive": "Atrial fibrillation", "inconclusive": "Inconclusive"}[h.AFib]
	ecg := fitness.ECG{Start: h.At.Unix, OffsetS: h.At.OffsetS, Classification: finding, RateHz: cmp.Or(signal.RateHz, usualHz), Microvolts: signal.Values}
	refused(into, into.ECG(source, ecg), "an ECG", h.At.day(time.UTC))
}

func (c *Client) readStethos(ctx context.Context, link provider.Link, sink provider.Sink, window provider.Window) error {
	stethos, err := stethoList().read(ctx, c, link, sink, window, stethoList().during(window))
	for i := 0; i < len(stethos) && err == nil; i++ {
		s, day := stethos[i], stethos[i].At.day(link.Zone())
		if err = put(ctx, sink, provider.Item{Kind: KindStetho, ID: s.SignalID, Day: day}, s); err == nil {
			item := provider.Item{Kind: KindStethoSignal, ID: s.SignalID, Day: day, Version: decimal(s.At.Unix)}
			err = syncSignal(ctx, link, sink, item, func() (Signal, error) { return c.Sound(ctx, link, s.SignalID) }, nil)
		}
	}
	return err
}
