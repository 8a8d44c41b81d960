package gymtimer

import (
	"context"
	"slices"

	"github.com/musette/musette/internal/provider"
)

const (
	// batchLimit is the most operations of a request, and records of a reply.
	batchLimit = 200
	// maxPages ends a list that never does. It holds a lifetime of daily workouts.
	maxPages = 5000
)

type zoneID struct {
	Name string `json:"zoneName"`
}

func coreDataZone() zoneID { return zoneID{"com.apple.coredata.cloudkit.zone"} }

func unreadable() error {
	return provider.Failf(provider.Outage, "%s sent a reply that Musette cannot read.", vendor)
}

type recordPage struct {
	Records []wireRecord `json:"records"`
	Marker  string       `json:"continuationMarker"`
}

type queryRequest struct {
	Zone  zoneID `json:"zoneID"`
	Query struct {
		Type     string   `json:"recordType"`
		FilterBy []filter `json:"filterBy"`
	} `json:"query"`
	Limit  int    `json:"resultsLimit"`
	Marker string `json:"continuationMarker,omitempty"`
}

type filter struct {
	Field      string    `json:"fieldName"`
	Comparator string    `json:"comparator"`
	Value      wireValue `json:"fieldValue"`
}

// queryPage filters on the entity's name, as a bare query needs an index that may be missing.
func (d database) queryPage(ctx context.Context, of entity, limit int, marker string) (page recordPage, err error) {
	request := queryRequest{Zone: coreDataZone(), Limit: limit, Marker: marker}
	request.Query.Type = prefix + string(of)
	request.Query.FilterBy = []filter{{prefix + "entityName", "EQUALS", plain(string(of)).wireValue}}
	err = d.call(ctx, "private/records/query", request, &page)
	return page, err
}

// query adds an entity's records to a listing, as an index that trails writes has them.
func (d database) query(ctx context.Context, of entity, into *listing) error {
	marker := ""
	for range maxPages {
		page, err := d.queryPage(ctx, of, batchLimit, marker)
		if err != nil {
			return err
		}
		into.add(page.Records)
		if page.Marker == "" || page.Marker == marker && len(page.Records) == 0 {
			return nil
		}
		marker = page.Marker
	}
	return unreadable()
}

type recordName struct {
	Name string `json:"recordName"`
}

// lookup returns records as they are now. Those that are gone are marked Deleted.
func (d database) lookup(ctx context.Context, names []string) (map[string]wireRecord, error) {
	found := map[string]wireRecord{}
	for chunk := range slices.Chunk(names, batchLimit) {
		request := struct {
			Zone    zoneID       `json:"zoneID"`
			Records []recordName `json:"records"`
		}{Zone: coreDataZone()}
		for _, name := range chunk {
			request.Records = append(request.Records, recordName{name})
		}
		var page recordPage
		if err := d.call(ctx, "private/records/lookup", request, &page); err != nil {
			return nil, err
		}
		for _, r := range page.Records {
			if r.Code == codeNotFound {
				r = wireRecord{Name: r.Name, Deleted: true}
			}
			found[r.Name] = r
		}
		if slices.ContainsFunc(chunk, func(name string) bool { return found[name].Name == "" }) {
			return nil, unreadable()
		}
	}
	return found, nil
}

// listing is what a read has brought so far.
type listing struct {
	Records map[string]record `json:"records"`
	Deleted map[string]bool   `json:"deleted"`
	// Token is where the list of changes goes on.
	Token string `json:"token"`
}

func newListing(token string) *listing {
	return &listing{map[string]record{}, map[string]bool{}, token}
}

func (l *listing) add(records []wireRecord) {
	known := allEntities()
	for _, wire := range records {
		if wire.Deleted {
			l.Deleted[wire.Name] = true
			delete(l.Records, wire.Name)
		} else if r := wire.record(); wire.Code == "" && r.Name != "" && slices.Contains(known, r.Entity) {
			l.Records[r.Name] = r
			delete(l.Deleted, r.Name)
		}
	}
}

type zoneRequest struct {
	Zone  zoneID `json:"zoneID"`
	Token string `json:"syncToken,omitempty"`
	Limit int    `json:"resultsLimit"`
}

// changes adds to a listing all that has changed since its token. It asks for no
// types by name, since one of them may not be deployed.
func (d database) changes(ctx context.Context, into *listing) error {
	for range maxPages {
		var reply struct {
			Zones []struct {
				complaint
				Records    []wireRecord
				SyncToken  string
				MoreComing bool
			}
		}
		request := struct {
			Zones []zoneRequest `json:"zones"`
		}{[]zoneRequest{{coreDataZone(), into.Token, batchLimit}}}
		if err := d.call(ctx, "private/changes/zone", request, &reply); err != nil {
			return err
		}
		if len(reply.Zones) != 1 {
			break
		}
		zone := reply.Zones[0]
		if err := zone.err(0); err != nil {
			return err
		}
		if zone.SyncToken == "" || zone.MoreComing && zone.SyncToken == into.Token {
			break
		}
		into.add(zone.Records)
		if into.Token = zone.SyncToken; !zone.MoreComing {
			return nil
		}
	}
	return &refusal{codeBadRequest, unreadable()}
}
