package coach

import (
	"slices"
	"strings"

	"github.com/musette/musette/internal/connection"
	"github.com/musette/musette/internal/fitness"
)

// currency says on which days the lack of an activity means that none was done.
type currency struct {
	// from is the first such day.
	from fitness.Date
	// through is the last, by sport. The empty sport stands for any other, and for rest.
	through map[fitness.Sport]fitness.Date
	// arriving says that a connection is behind and is being read.
	arriving bool
}

func (c currency) knows(day fitness.Date, sport fitness.Sport) bool {
	last, own := c.through[sport]
	if !own {
		last = c.through[""]
	}
	return day >= c.from && day <= last
}

// knowsAll reports whether it knows all days of a range that are over.
func (c currency) knowsAll(from, to, today fitness.Date, sport fitness.Sport) bool {
	return from >= today || c.knows(from, sport) && c.knows(min(to, today-1), sport)
}

func (st *Study) readCurrency() (currency, error) {
	// The syncs are read before the activities are, so that they vouch for no more than is seen.
	statuses, err := st.History.Connections(st.ctx, st.Who.Viewer)
	if err != nil {
		return currency{}, err
	}
	backlog, err := st.service.config.DB.ImportBacklog(st.ctx, st.Who.User)
	if err != nil {
		return currency{}, err
	}
	first, _, err := st.service.config.DB.ActivityExtent(st.ctx, st.Who.User, st.Today)
	if err != nil || first == nil {
		return currency{from: fitness.LastDate}, err
	}
	recent, err := st.recent()
	c := currency{from: *first, through: map[fitness.Sport]fitness.Date{"": fitness.FirstDate}}
	synced, live := st.Today-1, map[string]bool{}
	for _, status := range keep(statuses, connection.Status.Live) {
		live[status.Provider] = true
		// A scale that is signed out says nothing against the day's training.
		supplies := slices.ContainsFunc(recent, func(a fitness.Activity) bool { return slices.Contains(providersOf(a), status.Provider) })
		if !supplies && !status.LastSync.IsZero() {
			continue
		}
		last := fitness.FirstDate
		if !status.LastSync.IsZero() {
			last = fitness.DateOf(status.LastSync.In(st.Who.Zone)) - 1
		}
		synced, c.arriving = min(synced, last), c.arriving || last < st.Today-1 && status.Reading
		if backfill := status.Backfill; backfill != nil && backfill.Reached != nil {
			c.from = max(c.from, *backfill.Reached)
		} else if backfill != nil {
			c.from = max(c.from, st.Today-recentDays)
		}
	}
	for sport, last := range reachBySport(recent, live, backlog.Imports > 0) {
		c.through[sport] = min(synced, last)
	}
	return c, err
}

// providersOf reads them from the recordings' natural keys.
func providersOf(a fitness.Activity) (providers []string) {
	for _, member := range a.Members {
		provider, _, _ := strings.Cut(member.Key, ":")
		providers = append(providers, provider)
	}
	return providers
}

// reachBySport gives the last day that each sport's usual source has got past.
// Files, pushes and typed sessions have no sync to go by, so for them that is the
// day before their latest activity, and none while an import is under way.
func reachBySport(recent []fitness.Activity, live map[string]bool, importing bool) map[fitness.Sport]fitness.Date {
	const connected = ""
	type use struct {
		sport  fitness.Sport
		source string
	}
	counts, usual, reach := map[use]int{}, map[fitness.Sport]string{}, map[string]fitness.Date{connected: fitness.LastDate}
	for _, a := range recent {
		providers, source := providersOf(a), connected
		if !slices.ContainsFunc(providers, func(p string) bool { return live[p] }) {
			if source = providers[0]; importing {
				reach[source] = fitness.FirstDate
			} else {
				reach[source] = a.Day() - 1
			}
		}
		for _, sport := range []fitness.Sport{"", a.Sport} {
			if counts[use{sport, source}]++; counts[use{sport, source}] >= counts[use{sport, usual[sport]}] {
				usual[sport] = source
			}
		}
	}
	through := map[fitness.Sport]fitness.Date{}
	for sport, source := range usual {
		through[sport] = reach[source]
	}
	return through
}
