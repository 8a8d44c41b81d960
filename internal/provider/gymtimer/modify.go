package gymtimer

import (
	"context"
	"maps"
	"reflect"
	"slices"
)

type modifyRequest struct {
	Zone       zoneID          `json:"zoneID"`
	Atomic     bool            `json:"atomic"`
	Operations []wireOperation `json:"operations"`
}

type wireOperation struct {
	Type   string `json:"operationType"`
	Record struct {
		Name   string               `json:"recordName"`
		Type   string               `json:"recordType"`
		Tag    string               `json:"recordChangeTag,omitempty"`
		Fields map[string]wireValue `json:"fields,omitempty"`
	} `json:"record"`
}

// modify sends operations under the mirror's change tags, and on success applies them
// to the mirror. A reply of 200 can hold an error for each.
func (d database) modify(ctx context.Context, m *mirror, operations []operation) error {
	request := modifyRequest{Zone: coreDataZone(), Atomic: true, Operations: make([]wireOperation, len(operations))}
	for i, op := range operations {
		wire := &request.Operations[i]
		wire.Type, wire.Record.Name, wire.Record.Type = op.verb, op.name, prefix+string(op.entity)
		wire.Record.Tag, wire.Record.Fields = m.records[op.name].Tag, op.fields
	}
	var reply recordPage
	if err := d.call(ctx, "private/records/modify", request, &reply); err != nil {
		return err
	}
	results, complaints := map[string]wireRecord{}, []complaint(nil)
	for _, result := range reply.Records {
		results[result.Name], complaints = result, append(complaints, result.complaint)
	}
	if err := causeAmong(complaints).err(0); err != nil {
		return err
	}
	if slices.ContainsFunc(operations, func(op operation) bool { return results[op.name].Name == "" }) {
		return unreadable()
	}
	for _, op := range operations {
		if op.verb == remove {
			delete(m.records, op.name)
			continue
		}
		// A reply need not repeat the fields that were not sent.
		r := m.records[op.name].with(op.fields)
		r.Name, r.Entity, r.Tag = op.name, op.entity, results[op.name].Tag
		m.records[op.name] = r
	}
	return nil
}

// landed looks up whether operations have been carried out, and if so takes their records.
func (d database) landed(ctx context.Context, m *mirror, operations []operation) (bool, error) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), grace)
	defer cancel()
	found, err := d.lookup(ctx, namesOf(operations))
	if err != nil {
		return false, err
	}
	all, created := true, false
	for _, op := range operations {
		now := found[op.name]
		if err := now.err(0); err != nil {
			return false, err
		}
		// Only this request knew the name of a new record, and it was atomic.
		created = created || op.verb == create && !now.Deleted
		all = all && op.shownBy(now)
	}
	if !all && !created {
		return false, nil
	}
	current := newListing("")
	current.add(slices.Collect(maps.Values(found)))
	m.take(current)
	return true, nil
}

// shownBy reports whether a record is as the operation would leave it.
func (op operation) shownBy(now wireRecord) bool {
	if op.verb == remove || now.Deleted {
		return op.verb == remove && now.Deleted
	}
	for name, sent := range op.fields {
		if !reflect.DeepEqual(sent.essence(), now.Fields[name].essence()) {
			return false
		}
	}
	return true
}

// essence is what a value that is written and one that is read have in common.
func (v wireValue) essence() any {
	if v.isNull() {
		return nil
	}
	if v.Type == "ASSETID" {
		asset, _ := decode[struct{ FileChecksum string }](v.Value) // one without a checksum matches no upload
		return asset
	}
	content, _ := decode[any](v.Value) // it was valid as a part of its request or reply
	return content
}
