package withings

import (
	"cmp"
	"context"
	"encoding/json"
	"slices"

	"github.com/musette/musette/internal/fitness"
	"github.com/musette/musette/internal/provider"
)

// Device is a paired device, without its ids.
type Device struct {
	Type  string `json:"type"`
	Model string `json:"model"`
	// Battery is high, medium, low or empty.
	Battery string `json:"battery,omitempty"`
	// First and Last are its contacts with Withings.
	First *Moment `json:"first,omitempty"`
	Last  *Moment `json:"last,omitempty"`
}

// Goals are the user's targets; nil for one that is not set.
type Goals struct {
	Steps    *float64 `json:"steps"`
	SleepS   *float64 `json:"sleep_s"`
	WeightKg *float64 `json:"weight_kg"`
}

func (c *Client) readDevices(ctx context.Context, link provider.Link, sink provider.Sink, _ provider.Window) error {
	rows, err := c.pages(ctx, link, call{path: "/v2/user", action: "getdevice"}, "devices")
	if err != nil {
		return err
	}
	item, devices, known := provider.Item{Kind: KindDevices, ID: OnlyID, Day: today(link)}, []Device{}, zones{}
	for _, row := range rows {
		device, ok := parseDevice(row, known)
		if !ok {
			sink.Skip("a device cannot be read")
			continue
		}
		devices = append(devices, device)
		fact := fitness.Fact{Topic: fitness.TopicDevice, Day: item.Day, Name: cmp.Or(device.Model, device.Type)}
		if seen := cmp.Or(device.Last, device.First); seen != nil {
			fact.Day = seen.day(link.Zone())
		}
		if device.Battery != "" {
			fact.Text = "battery " + device.Battery
		}
		if !slices.Contains(item.Facts, fact) {
			item.Facts = append(item.Facts, fact)
		}
	}
	if len(devices) == 0 && len(rows) > 0 {
		return unreadable()
	}
	return put(ctx, sink, item, devices)
}

func parseDevice(row []byte, known zones) (Device, bool) {
	var wire struct {
		Type, Model, Battery, Timezone string
		First                          number `json:"first_session_date"`
		Last                           number `json:"last_session_date"`
	}
	err := json.Unmarshal(row, &wire)
	device := Device{Type: fitness.CleanLine(wire.Type, 60), Model: fitness.CleanLine(wire.Model, 60)}
	if slices.Contains([]string{"high", "medium", "low"}, wire.Battery) {
		device.Battery = wire.Battery
	}
	if wire.First.isTime() {
		device.First = new(known.moment(wire.First, wire.Timezone))
	}
	if wire.Last.isTime() {
		device.Last = new(known.moment(wire.Last, wire.Timezone))
	}
	return device, err == nil && device.Type+device.Model != ""
}

func (c *Client) readGoals(ctx context.Context, link provider.Link, sink provider.Sink, _ provider.Window) error {
	var body struct{ Goals object[json.RawMessage] }
	if err := c.ask(ctx, link, call{path: "/v2/user", action: "getgoals"}, &body); err != nil {
		return err
	}
	if body.Goals == nil {
		return unreadable()
	}
	figures := figuresOf(body.Goals, []Field{{Name: "steps", Level: true}, {Name: "sleep", Level: true}})
	goals := Goals{Steps: figures.Get("steps"), SleepS: figures.Get("sleep")}
	var weight scaled
	_ = json.Unmarshal(body.Goals["weight"], &weight) // absent when it is not set
	if kg, ok := weight.real(); ok && kg > 0 {
		goals.WeightKg = &kg
	}
	return put(ctx, sink, provider.Item{Kind: KindGoals, ID: OnlyID, Day: today(link)}, goals)
}
