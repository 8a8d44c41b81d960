package cloudkitsim

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"maps"
	"strings"
	"time"
)

// Account is one Apple ID. Its methods act as the phone does, on production,
// and are safe while the simulator runs.
type Account struct {
	sim        *Simulator
	appleID    string
	zones      map[string]*zone
	full       bool
	failWrites func(Write) string
}

// Account returns the account of an Apple ID, and makes it with an empty zone if it is new.
func (s *Simulator) Account(appleID string) *Account {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.accounts[appleID] == nil {
		s.accounts[appleID] = &Account{sim: s, appleID: appleID, zones: map[string]*zone{production: newZone()}}
	}
	return s.accounts[appleID]
}

func (a *Account) userRecordName() string {
	return fmt.Sprintf("%s%.8x", canaryUser, sha256.Sum256([]byte(a.appleID)))
}

func (a *Account) locked(change func(z *zone)) {
	a.sim.mu.Lock()
	defer a.sim.mu.Unlock()
	change(a.zones[production])
}

// HideZone makes the zone missing, or brings it back with its records.
func (a *Account) HideZone(hidden bool) { a.locked(func(z *zone) { z.hidden = hidden }) }

// ResetZone replaces the zone with an empty one, as deleting the app's iCloud data does.
func (a *Account) ResetZone() {
	a.locked(func(old *zone) {
		a.zones[production] = newZone()
		a.zones[production].era = old.era + 1
	})
}

// AddDevelopmentZone gives the account an empty zone in development.
func (a *Account) AddDevelopmentZone() { a.locked(func(*zone) { a.zones[development] = newZone() }) }

// ExpireChangeTokens makes clients list the zone from its start.
func (a *Account) ExpireChangeTokens() { a.locked(func(z *zone) { z.era++ }) }

// SetFull says whether the account's iCloud storage is used up.
func (a *Account) SetFull(full bool) { a.locked(func(*zone) { a.full = full }) }

// FailWrites lets fail choose a serverErrorCode for each operation, or "" to let
// it pass. Fail must not call the simulator. Nil ends it.
func (a *Account) FailWrites(fail func(Write) string) { a.locked(func(*zone) { a.failWrites = fail }) }

// Fields are a record's attributes, named without CD_. A value is a string, an
// int, a float64, a time.Time or bytes. Records also gives []string and []int
// for bytes that hold a list, and an asset's size as an int.
type Fields map[string]any

// Record is what the account holds under a record name.
type Record struct {
	Name   string
	Fields Fields
}

// Records returns those of an entity, such as "WorkoutExercise", in order of creation.
func (a *Account) Records(entity string) (records []Record) {
	a.locked(func(z *zone) {
		for _, name := range z.names[entity] {
			if v := z.current(name); v != nil {
				records = append(records, Record{name, v.decoded()})
			}
		}
	})
	return records
}

// Put writes a record unchecked, replacing one of that name. Zero times and
// empty text are left out.
func (a *Account) Put(entity, recordName string, fields Fields) {
	a.locked(func(z *zone) { a.put(z, entity, recordName, fields) })
}

// Edit changes some of a record's fields unchecked. Nil clears one.
func (a *Account) Edit(recordName string, fields Fields) {
	a.locked(func(z *zone) {
		if old := z.current(recordName); old != nil {
			a.write(z, &version{name: recordName, entity: old.entity, fields: maps.Clone(old.fields)}, fields)
		}
	})
}

// Delete removes what was seeded under an ID, with its parts, or one record by its name.
func (a *Account) Delete(id string) { a.locked(func(z *zone) { a.prune(z, id, nil) }) }

// prune deletes a record and its parts, but for those to keep.
func (a *Account) prune(z *zone, id string, keep map[string]bool) {
	if z.current(id) == nil {
		return
	}
	for _, v := range z.log {
		if (v.name == id || strings.HasPrefix(v.name, id+"/")) && !keep[v.name] && z.current(v.name) == v {
			a.write(z, &version{name: v.name, entity: v.entity}, nil)
		}
	}
}

// ID returns the CD_id of a seeded record, which is never its record name.
func ID(recordName string) string {
	sum := sha256.Sum256([]byte(recordName))
	return fmt.Sprintf("%X-%X-%X-%X-%X", sum[:4], sum[4:6], sum[6:8], sum[8:10], sum[10:16])
}

func (a *Account) put(z *zone, entity, name string, fields Fields) {
	a.write(z, &version{name: name, entity: entity, fields: map[string]value{"CD_entityName": valueOf(entity), "CD_id": valueOf(ID(name))}}, fields)
}

func (a *Account) write(z *zone, v *version, fields Fields) {
	for name, field := range fields {
		if v.fields["CD_"+name] = valueOf(field); v.fields["CD_"+name].Type == "" {
			delete(v.fields, "CD_"+name)
		}
	}
	var lag time.Duration
	if a.sim.settings.SeedsTrail {
		lag = a.sim.settings.IndexLag
	}
	z.write(a.sim, v, lag)
}

// valueOf has no Type for a value that is left out.
func valueOf(field any) (v value) {
	switch typed := field.(type) {
	case string:
		if typed != "" {
			v.Type = "STRING"
		}
	case int:
		v.Type = "INT64"
	case float64:
		v.Type = "DOUBLE"
	case []byte:
		if typed != nil {
			v.Type = "BYTES"
		}
	case asset:
		v.Type = "ASSETID"
	case time.Time:
		if !typed.IsZero() {
			v.Type, field = "TIMESTAMP", typed.UnixMilli()
		}
	}
	v.Value, _ = json.Marshal(field) // each of those types encodes
	return v
}

func (v value) bytes() (data []byte) {
	_ = json.Unmarshal(v.Value, &data) // nil for anything else
	return data
}

func as[T any](v value) (decoded T, err error) {
	err = json.Unmarshal(v.Value, &decoded)
	return decoded, err
}

func (v value) decode() (any, error) {
	switch v.Type {
	case "STRING":
		return as[string](v)
	case "INT64":
		return as[int](v)
	case "DOUBLE":
		return as[float64](v)
	case "TIMESTAMP":
		milliseconds, err := as[int64](v)
		return time.UnixMilli(milliseconds).UTC(), err
	case "ASSETID":
		held, err := as[asset](v)
		return held.Size, err
	}
	data, err := as[[]byte](v)
	if items, err := unarchive(data); err == nil {
		return items, nil
	}
	if list, err := as[[]string](value{Value: data}); err == nil {
		return list, nil
	}
	return data, err
}

func (v *version) decoded() Fields {
	fields := Fields{}
	for name, field := range v.fields {
		fields[strings.TrimPrefix(name, "CD_")], _ = field.decode() // checked when it was written
	}
	return fields
}
