package fit

import "github.com/musette/musette/internal/fitness"

// Limits on one file, chained sequences included. They bound the memory and
// the time that it can claim, and lie far above what devices write.
const (
	maxSequences = 1000
	maxLegs      = 1000
	// maxDetails counts laps, lengths, sets, timer events and the like.
	maxDetails = 100_000
	// maxBeats is over a week of heartbeats.
	maxBeats = 2 << 20
	// maxLapWork counts the readings and pauses that measuring the laps visits.
	maxLapWork = 200_000_000
)

// budget counts what a file has used of each limit.
type budget struct {
	sequences, legs, details, beats, readings, lapWork int
}

func (b *budget) err() error {
	switch {
	case b.sequences > maxSequences:
		return fitness.Errorf(fitness.TooLarge, "it chains more than %d FIT files", maxSequences)
	case b.legs > maxLegs:
		return fitness.Errorf(fitness.TooLarge, "it holds more than %d sessions", maxLegs)
	case b.details > maxDetails:
		return fitness.Errorf(fitness.TooLarge, "it holds more than %d laps, lengths, sets and events", maxDetails)
	case b.beats > maxBeats:
		return fitness.Errorf(fitness.TooLarge, "it holds more than %d million heartbeats", maxBeats>>20)
	case b.readings > fitness.MaxReadings:
		return fitness.Errorf(fitness.TooLarge, "it holds more than %d million readings", fitness.MaxReadings>>20)
	case b.lapWork > maxLapWork:
		return fitness.Errorf(fitness.TooLarge, "it holds too many long laps to measure")
	}
	return nil
}

// readings counts as fitness.SamplesBuilder does: a row costs at least four.
func readings(samples fitness.Samples) int { return len(samples.Times) * max(len(samples.Series), 4) }
