package coach

import "github.com/musette/musette/internal/fitness"

// FTPFromTest is the share of a test's mean power that can be held for an hour.
func FTPFromTest(watts, mins float64) float64 {
	share := 1.0
	switch {
	case mins <= 10:
		share = 0.9
	case mins <= 25:
		share = 0.95
	case mins <= 40:
		share = 0.98
	}
	return fitness.Round(watts*share, 0)
}

// PaceFromTrial is the threshold pace, in seconds a kilometre, that a running time trial shows.
func PaceFromTrial(mins, km float64) float64 {
	slower := 1.0
	switch {
	case mins <= 35:
		slower = 1.05
	case mins <= 50:
		slower = 1.02
	}
	return fitness.Round(mins*60/km*slower, 0)
}
