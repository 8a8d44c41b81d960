package export

import (
	"bufio"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/musette/musette/internal/fitness"
)

// No cell of a file of samples needs quoting: each is a time, a number or a channel's name.

func writeSamples(to io.Writer, samples fitness.Samples) error {
	out, row := bufio.NewWriter(to), []byte("time")
	for _, series := range samples.Series {
		row = append(append(row, ','), series.Channel...)
	}
	for i, second := range samples.Times {
		if _, err := out.Write(append(row, '\n')); err != nil {
			return err
		}
		row = time.Unix(second, 0).UTC().AppendFormat(row[:0], time.RFC3339)
		for _, series := range samples.Series {
			row = append(row, ',')
			switch value := series.Values[i]; {
			case value == math.Trunc(value):
				row = strconv.AppendInt(row, int64(value), 10)
			case !math.IsNaN(value):
				row = strconv.AppendFloat(row, value, 'f', -1, 64)
			}
		}
	}
	_, _ = out.Write(append(row, '\n')) // Flush reports it
	return out.Flush()
}

// readSamples takes only what writeSamples writes. A spreadsheet that saved the
// file again may have changed its times and numbers, which cannot be told.
func readSamples(text string) (fitness.Samples, error) {
	const asExported = "; use the file as it was exported"
	var builder fitness.SamplesBuilder
	var channels []fitness.ChannelInfo
	number, started := 0, false
	for line := range strings.Lines(text) {
		number++
		if line = strings.TrimRight(line, "\r\n"); line == "" {
			continue
		}
		first, rest, more := strings.Cut(line, ",")
		if !started {
			if channels, started = readChannels(rest); !started || first != "time" {
				return fitness.Samples{}, invalid("its first line is not \"time\" and the names of channels, joined by commas" + asExported)
			}
			continue
		}
		at, err := time.Parse(time.RFC3339, first)
		if err != nil {
			return fitness.Samples{}, invalid("line %d does not start with a time such as 2026-06-15T10:00:00Z"+asExported, number)
		}
		builder.At(at)
		for _, channel := range channels {
			if !more {
				return fitness.Samples{}, invalid("line %d has too few cells"+asExported, number)
			}
			var cell string
			if cell, rest, more = strings.Cut(rest, ","); cell == "" {
				continue
			}
			value, err := strconv.ParseFloat(cell, 64)
			if err != nil || !(value >= channel.Min && value <= channel.Max) {
				return fitness.Samples{}, invalid("line %d has a value of %s that is no number, or none that can be measured", number, channel.Channel)
			}
			builder.Set(channel.Channel, value)
		}
		if more {
			return fitness.Samples{}, invalid("line %d has too many cells"+asExported, number)
		}
		if err := builder.Err(); err != nil {
			return fitness.Samples{}, err
		}
	}
	if !started {
		return fitness.Samples{}, invalid("it is empty" + asExported)
	}
	return builder.Samples(), nil
}

func readChannels(names string) (channels []fitness.ChannelInfo, sound bool) {
	for name := range strings.FieldsFuncSeq(names, func(r rune) bool { return r == ',' }) {
		info := fitness.Channel(name).Info()
		if !isSlug(name) || len(channels) == 2*fitness.MaxChannels || slices.Contains(channels, info) {
			return nil, false
		}
		channels = append(channels, info)
	}
	return channels, true
}
