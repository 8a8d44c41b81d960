package cloudkitsim

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"time"
)

// value is a field as it travels.
type value struct {
	Value json.RawMessage `json:"value"`
	Type  string          `json:"type"`
}

// version is a record as one write left it. It never changes.
type version struct {
	name, entity, tag string
	// fields is nil once the record is deleted.
	fields map[string]value
	at     time.Time
	// indexed is when queries begin to see it.
	indexed time.Time
}

// zone is one account's records in one environment.
type zone struct {
	// versions has each record's, the oldest first. names has each entity's
	// records in order of creation.
	versions map[string][]*version
	names    map[string][]string
	// log has every version in order of writing.
	log []*version
	// era changes when the change tokens expire.
	era    int
	hidden bool
}

func newZone() *zone { return &zone{versions: map[string][]*version{}, names: map[string][]string{}} }

func (z *zone) latest(name string) *version {
	if all := z.versions[name]; len(all) > 0 {
		return all[len(all)-1]
	}
	return nil
}

// current returns a record unless it is deleted.
func (z *zone) current(name string) *version {
	if v := z.latest(name); v != nil && v.fields != nil {
		return v
	}
	return nil
}

func (z *zone) write(s *Simulator, v *version, lag time.Duration) {
	v.tag, v.at, v.indexed = strconv.FormatInt(int64(s.next()), 36), s.now(), s.now().Add(lag)
	if lag == 0 {
		v.indexed = time.Time{} // even if the clock is set back
	}
	if z.versions[v.name] == nil {
		z.names[v.entity] = append(z.names[v.entity], v.name)
	}
	z.versions[v.name], z.log = append(z.versions[v.name], v), append(z.log, v)
}

func (v *version) object() object {
	if v.fields == nil {
		return object{"recordName": v.name, "deleted": true}
	}
	fields := object{"CD_gymLocation": object{"type": "LOCATION", "value": canaryPlace()}, "CD_ownerEmail": object{"type": "STRING", "value": canaryEmail}}
	for name, field := range v.fields {
		fields[name] = field
	}
	return object{
		"recordName": v.name, "recordType": "CD_" + v.entity, "recordChangeTag": v.tag, "fields": fields, "deleted": false,
		"modified": object{"timestamp": v.at.UnixMilli(), "userRecordName": canaryUser, "deviceID": canaryDevice},
	}
}

type zoneID struct{ ZoneName string }

// call is a request: its body, of whichever endpoint, and who sent it.
type call struct {
	sim     *Simulator
	account *Account
	host    string

	ZoneID zoneID
	Query  struct {
		RecordType string
		FilterBy   []struct {
			FieldName, Comparator string
			FieldValue            value
		}
	}
	ResultsLimit       int
	ContinuationMarker string
	Records            []struct{ RecordName string }
	Atomic             bool
	Operations         []operation
	Tokens             []struct{ RecordType, FieldName, RecordName string }
	Zones              []struct {
		ZoneID             zoneID
		SyncToken          string
		ResultsLimit       int
		DesiredRecordTypes []string
	}
}

func (c call) pageSize(asked int) int {
	return max(1, min(cmp.Or(asked, batchLimit), batchLimit, c.sim.settings.PageSize))
}

func (z *zone) query(c call) (object, *refusal) {
	entity, deployed := c.sim.entityOf(c.Query.RecordType)
	if !deployed {
		return nil, &refusal{http.StatusNotFound, "NOT_FOUND", "missing record type"}
	}
	if by := c.Query.FilterBy; len(by) != 1 || by[0].FieldName != "CD_entityName" || by[0].Comparator != "EQUALS" ||
		by[0].FieldValue.Type != "STRING" || string(by[0].FieldValue.Value) != strconv.Quote(entity) {
		return nil, badRequest("only CD_entityName is marked queryable")
	}
	names, at := z.names[entity], 0
	if c.ContinuationMarker != "" {
		if _, err := fmt.Sscanf(c.ContinuationMarker, entity+"/%d", &at); err != nil || at < 0 {
			return nil, badRequest("the marker is of another query")
		}
	}
	records, now := []object{}, c.sim.now()
	for ; at < len(names) && len(records) < c.pageSize(c.ResultsLimit); at++ {
		for _, v := range slices.Backward(z.versions[names[at]]) {
			if v.indexed.After(now) {
				continue
			}
			if v.fields != nil {
				records = append(records, v.object())
			}
			break
		}
	}
	reply := object{"records": records}
	// A full last page has a marker too, and the empty page after it repeats that.
	if len(records) == c.pageSize(c.ResultsLimit) || len(records) == 0 && c.ContinuationMarker != "" {
		reply["continuationMarker"] = fmt.Sprintf("%s/%d", entity, at)
	}
	return reply, nil
}

func recordError(name string, r *refusal) object {
	entry := r.object()
	entry["recordName"] = name
	return entry
}

func notFound() *refusal { return &refusal{http.StatusNotFound, "NOT_FOUND", "record not found"} }

func (z *zone) lookup(c call) (object, *refusal) {
	if len(c.Records) == 0 || len(c.Records) > batchLimit {
		return nil, badRequest("a lookup takes 1 to %d records", batchLimit)
	}
	var records []object
	for _, asked := range c.Records {
		if v := z.current(asked.RecordName); v != nil {
			records = append(records, v.object())
		} else {
			records = append(records, recordError(asked.RecordName, notFound()))
		}
	}
	return object{"records": records}, nil
}

func (z *zone) changes(c call) (object, *refusal) {
	if c.sim.settings.RefuseChanges || len(c.Zones) != 1 {
		return nil, badRequest("this zone does not list its changes")
	}
	asked, at, era := c.Zones[0], 0, 0
	if asked.SyncToken != "" {
		if _, err := fmt.Sscanf(asked.SyncToken, "era%d/%d", &era, &at); err != nil || era != z.era || at < 0 || at > len(z.log) {
			return object{"zones": []object{(&refusal{code: "CHANGE_TOKEN_EXPIRED", reason: "start again"}).object()}}, nil
		}
	}
	records := []object{}
	for ; at < len(z.log) && len(records) < c.pageSize(asked.ResultsLimit); at++ {
		v := z.log[at]
		desired := asked.DesiredRecordTypes == nil || slices.Contains(asked.DesiredRecordTypes, "CD_"+v.entity)
		if z.latest(v.name) == v && desired && (v.fields != nil || asked.SyncToken != "") {
			records = append(records, v.object())
		}
	}
	entry := object{"zoneID": object{"zoneName": zoneName, "ownerRecordName": c.account.userRecordName()}, "records": records, "moreComing": nil}
	if at < len(z.log) {
		entry["moreComing"] = true
		if len(records) > 1 {
			at-- // records can repeat across pages
		}
	}
	entry["syncToken"] = fmt.Sprintf("era%d/%d", z.era, at)
	return object{"zones": []object{entry}}, nil
}
