package autoexport

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"

	"github.com/musette/musette/internal/fitness"
	"github.com/musette/musette/internal/format/apple/healthkit"
)

type interval struct{ from, to healthkit.Time }

func (i interval) seconds() float64 {
	if i.from.Unix == 0 {
		return 0
	}
	return float64(i.to.Unix - i.from.Unix)
}

// night is a point of sleep: a segment of one stage, or a night's summary.
type night struct {
	// isOne is set once a key has shown that the point is about sleep.
	isOne                    bool
	source, stage            string
	segment, slept, lay      interval
	total, unstaged, inBed   float64
	core, deep, rem, waking  float64
	sleepSource, inBedSource string
	unreadable               bool
}

func (p *parser) nightMember(key string, n *night) {
	length := func(into *float64) {
		if p.kind() != 'n' {
			*into = p.number()
			n.unreadable = n.unreadable || !(*into >= 0)
		}
	}
	switch key {
	case "source":
		n.source = p.text()
		return
	case "startdate", "start":
		n.segment.from = p.time()
		return
	case "enddate", "end":
		n.segment.to = p.time()
		return
	case "value":
		n.stage = p.text()
	case "sleepsource":
		n.sleepSource = p.text()
	case "inbedsource":
		n.inBedSource = p.text()
	case "sleepstart":
		n.slept.from = p.time()
	case "sleepend":
		n.slept.to = p.time()
	case "inbedstart":
		n.lay.from = p.time()
	case "inbedend":
		n.lay.to = p.time()
	case "totalsleep":
		length(&n.total)
	case "asleep":
		length(&n.unstaged)
	case "inbed":
		length(&n.inBed)
	case "core":
		length(&n.core)
	case "deep":
		length(&n.deep)
	case "rem":
		length(&n.rem)
	case "awake":
		length(&n.waking)
	default:
		return
	}
	n.isOne = true
}

func (p *parser) sleep(nights []night, unit string) {
	// The format fixes hours, so a missing unit leaves no doubt.
	conversion, known := healthkit.Seconds.From(cmp.Or(unit, "hr"))
	var source fitness.Source
	var written string
	for i, n := range nights {
		if text := cmp.Or(n.sleepSource, n.source, n.inBedSource); i == 0 || text != written {
			source, written = sleepSource(text), text
		}
		fault := ""
		switch stage, isStage := healthkit.Stage(n.stage); {
		case isStage:
			if !p.into.Stage(source, stage, n.segment.from.Unix, n.segment.to.Unix, n.segment.from.OffsetS) {
				fault = "its start or end is missing or impossible"
			}
		case n.stage != "":
			fault = fmt.Sprintf("the stage %q is unknown", fitness.CleanLine(n.stage, 40))
		case !known:
			fault = fmt.Sprintf("the unit %q is unknown", fitness.CleanLine(unit, 40))
		case n.unreadable:
			fault = "a length is not a number"
		case n.isOne && n.total+n.unstaged+n.core+n.deep+n.rem+n.inBed == 0: // a night without data
		case !p.into.Sleep(source, n.summary(conversion)):
			fault = "its start, end or length is missing or impossible"
		}
		if fault != "" {
			p.problemf("%s, point %d: %s", sleepName, i+1, fault)
		}
	}
}

// summary leaves the day to follow from the end, as it does for Apple's own
// export, so that both put a night on the same day.
func (n night) summary(conversion healthkit.Conversion) fitness.Sleep {
	const roundingS = 120
	span := n.slept
	if span.seconds() <= 0 {
		span = n.lay
	}
	sleep := fitness.Sleep{Start: span.from.Unix, End: span.to.Unix, OffsetS: span.to.OffsetS}
	seconds := func(length float64) *float64 { return new(fitness.Round(conversion.Of(length), 0)) }
	staged := n.core + n.deep + n.rem
	asleep := cmp.Or(n.total, n.unstaged+staged)
	if n.total == 0 && conversion.Of(asleep) > span.seconds()+roundingS {
		asleep = max(n.unstaged, staged) // the two describe the same hours
	}
	if asleep > 0 {
		sleep.AsleepS = seconds(asleep)
	}
	if staged > 0 {
		sleep.LightS, sleep.DeepS, sleep.REMS = seconds(n.core), seconds(n.deep), seconds(n.rem)
	}
	if staged > 0 || n.waking > 0 {
		sleep.AwakeS = seconds(n.waking)
	}
	if n.inBed > 0 {
		sleep.InBedS = seconds(n.inBed)
	}
	return sleep
}

// sleepApps are the names that are shown. Any other may be what an owner
// called a watch, and a push has nothing else to tell the two apart by.
var sleepApps = []string{
	"AutoSleep", "Pillow", "Sleep Cycle", "Sleep++", "SleepWatch", "NapBot", "SleepScore", "Rise", "Oura", "WHOOP", "Withings",
	"Health Mate", "Connect", "Garmin Connect", "Polar Flow", "Suunto", "COROS", "Zepp", "Zepp Life", "Mi Fit", "Mi Fitness",
	"Huawei Health", "Fitbit", "Eight Sleep", "Ultrahuman", "RingConn", "Beddit", "Health", "Clock",
}

// sleepSource picks the closest worn of sources joined by "|", since the list
// grows between pushes of one night.
func sleepSource(joined string) fitness.Source {
	var sources []fitness.Source
	for text := range strings.SplitSeq(joined, "|") {
		name := healthkit.SourceName(text)
		source := fitness.Source{Provider: fitness.ProviderAutoExport, Name: name, Wear: healthkit.WearOf(name)}
		isApp := slices.ContainsFunc(sleepApps, func(app string) bool { return strings.EqualFold(app, name) })
		if name != "" && source.Wear == fitness.Elsewhere && !isApp {
			sum := sha256.Sum256([]byte(name))
			source.Name, source.ID = "", fmt.Sprintf("%x", sum[:4])
		}
		sources = append(sources, source)
	}
	// A phone adds only the time in bed, so it stands back for any other.
	rank := map[fitness.Wear]int{fitness.OnWrist: 0, fitness.Elsewhere: 1, fitness.InPocket: 2}
	return slices.MinFunc(sources, func(a, b fitness.Source) int {
		return cmp.Or(cmp.Compare(rank[a.Wear], rank[b.Wear]), cmp.Compare(b.Name, a.Name), cmp.Compare(b.ID, a.ID))
	})
}
