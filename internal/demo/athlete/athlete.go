// Package athlete makes up a triathlete. Every day is a pure function of its
// date and of the day on which the story was set, so any day can be asked for
// in any order. The last weeks follow a script, which Answers sums up.
package athlete

import (
	"fmt"
	"math"
	"math/rand/v2"
	"sync"
	"time"

	"github.com/musette/musette/internal/fitness"
)

// What never changes about the athlete.
const (
	HomeZone = "Europe/Berlin"
	awayZone = "America/Denver"

	HeightCm  = 178
	MaxHR     = 190
	NormalRHR = 48
	// RunThresholdHR and RideThresholdHR are reached at threshold effort.
	RunThresholdHR  = 171
	RideThresholdHR = 165

	// MaxYears bounds a history, which is all held in memory.
	MaxYears = 20
)

// The script, in days before the story's today.
const (
	intervalsAgo = 1
	driftAgo     = 5
	overloadDays = 7
	matStopsAgo  = 9
	climbAgo     = 10
	rampAgo      = 17
	// quietDays have no race and no recovery week, so that the overload stands out.
	quietDays            = 28
	repairFrom, repairTo = 66, 61
	// The athlete flies out on the first of these days, and back overnight on the second.
	tripFrom, tripTo = 110, 100
	dietDays         = 120
	// lastTestAgo is when the thresholds were last set. Fitness has risen since.
	lastTestAgo          = 150
	illnessFrom, illDays = 230, 7
	// strapDays is how long the athlete has had the breathing strap.
	strapDays = 300

	testEvery, rampEvery, illnessEvery = 112, 98, 470
)

// Athlete is one made-up life. It is safe for concurrent use.
type Athlete struct {
	// First is the first day with data, and Today the day that the script is set around.
	First, Today fitness.Date
	Home         *time.Location

	away     *time.Location
	workouts sync.Map // of fitness.Date to []Workout
}

// New makes up the years before now. The same day gives the same athlete.
func New(now time.Time, years int) (*Athlete, error) {
	if years < 1 || years > MaxYears {
		return nil, fitness.Errorf(fitness.Invalid, "the demo cannot make up %d years; ask for 1 to %d", years, MaxYears)
	}
	home, err := time.LoadLocation(HomeZone)
	if err != nil {
		return nil, fmt.Errorf("loading the athlete's zone: %w", err)
	}
	away, err := time.LoadLocation(awayZone)
	if err != nil {
		return nil, fmt.Errorf("loading the zone of the trip: %w", err)
	}
	today := fitness.DateOf(now.In(home))
	return &Athlete{First: fitness.DateOf(today.Time().AddDate(-years, 0, 0)), Today: today, Home: home, away: away}, nil
}

func (a *Athlete) ago(day fitness.Date) int { return int(a.Today - day) }

func (a *Athlete) daysAgo(n int) fitness.Date { return a.Today - fitness.Date(n) }

// Zone is where the athlete woke on a day.
func (a *Athlete) Zone(day fitness.Date) *time.Location {
	if a.isAway(day) {
		return a.away
	}
	return a.Home
}

func (a *Athlete) isAway(day fitness.Date) bool { return a.ago(day) < tripFrom && a.ago(day) >= tripTo }

func (a *Athlete) travels(day fitness.Date) bool {
	return a.ago(day) == tripFrom || a.ago(day) == tripTo || a.ago(day) == tripTo-1
}

// hasWatch is false while the watch is away for repair.
func (a *Athlete) hasWatch(day fitness.Date) bool {
	return a.ago(day) > repairFrom || a.ago(day) < repairTo
}

// illness is 0 in health, and rises to 1 and falls again over illDays.
func (a *Athlete) illness(day fitness.Date) float64 {
	sinceLast := a.ago(day) - (illnessFrom - illDays + 1)
	if sinceLast < 0 || sinceLast%illnessEvery >= illDays {
		return 0
	}
	return [illDays]float64{0.3, 0.45, 0.6, 0.8, 1, 1, 0.6}[sinceLast%illnessEvery]
}

// overreach is how far the last week's running has worn the athlete down, from 0 to 1.
func (a *Athlete) overreach(day fitness.Date) float64 {
	if ago := a.ago(day); ago < 0 {
		return max(0, 1+float64(ago)/5)
	}
	return clamp(float64(overloadDays-a.ago(day))/5, 0, 1)
}

// at is a time on a day's clock, in minutes from its midnight; it may be negative.
func (a *Athlete) at(day fitness.Date, minutes int) time.Time {
	year, month, date := day.Time().Date()
	return time.Date(year, month, date, 0, minutes, 0, 0, a.Zone(day))
}

// A stream keeps one use of chance from disturbing another.
type stream uint64

const (
	forPlan stream = iota + 1
	forNight
	forWatch
	forMat
	forDay
	forIntraday
	forScale
	forClinic
	forSamples // and up, one for each leg of a day
)

func dice(day fitness.Date, use stream) *rand.Rand {
	// Neighbouring seeds would start alike, so they are spread first.
	return rand.New(rand.NewPCG(uint64(day)*0x9E3779B97F4A7C15, uint64(use)*0xD1B54A32D192ED03))
}

// within is uniform from -limit to limit.
func within(r *rand.Rand, limit float64) float64 { return (2*r.Float64() - 1) * limit }

func clamp(value, low, high float64) float64 { return min(max(value, low), high) }

func round(value float64) int { return int(math.Round(value)) }

func seconds(n int) time.Duration { return time.Duration(n) * time.Second }

func minutes(n int) time.Duration { return time.Duration(n) * time.Minute }
