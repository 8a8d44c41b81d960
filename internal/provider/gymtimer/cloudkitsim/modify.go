package cloudkitsim

import (
	"cmp"
	"fmt"
	"maps"
	"net/http"
	"strings"
)

type operation struct {
	OperationType string
	Record        struct {
		RecordName, RecordType, RecordChangeTag string
		Fields                                  map[string]value
	}
}

// Write is one operation of a client, as FailWrites sees it.
type Write struct {
	// Operation is such as "create", and Entity such as "NutritionMeal".
	Operation, Entity, RecordName string
}

// batch is the operations of one request that have been accepted so far.
type batch struct {
	call
	zone   *zone
	staged map[string]*version
}

// find returns a record as the earlier operations leave it.
func (b batch) find(name string) *version {
	if v, ok := b.staged[name]; ok {
		if v.fields == nil {
			return nil
		}
		return v
	}
	return b.zone.current(name)
}

func (z *zone) modify(c call) (object, *refusal) {
	if len(c.Operations) == 0 || len(c.Operations) > batchLimit {
		return nil, c.sim.reject("a request takes 1 to %d operations", batchLimit)
	}
	b := batch{c, z, map[string]*version{}}
	versions, refusals, failed := make([]*version, len(c.Operations)), make([]*refusal, len(c.Operations)), false
	for i, op := range c.Operations {
		if versions[i], refusals[i] = b.stage(op); refusals[i] != nil {
			failed = true
			if c.Atomic {
				break
			}
			continue
		}
		b.staged[versions[i].name] = versions[i]
	}
	results := make([]object, len(c.Operations))
	for i, op := range c.Operations {
		switch {
		case refusals[i] != nil:
			results[i] = recordError(op.Record.RecordName, refusals[i])
		case failed && c.Atomic:
			results[i] = recordError(op.Record.RecordName, &refusal{code: "ATOMIC_ERROR", reason: "another operation failed"})
		default:
			z.write(c.sim, versions[i], c.sim.settings.IndexLag)
			results[i] = versions[i].object()
		}
	}
	return object{"records": results}, nil
}

func (s *Simulator) reject(format string, args ...any) *refusal {
	r := badRequest(format, args...)
	s.rejections = append(s.rejections, r.reason)
	return r
}

// stage returns the version that an operation would write.
func (b batch) stage(op operation) (*version, *refusal) {
	name := cmp.Or(op.Record.RecordName, fmt.Sprint("server-chosen-", b.sim.next()))
	verb, forced := strings.CutPrefix(op.OperationType, "force")
	verb, old := strings.ToLower(verb), b.find(name)
	entity, deployed := b.sim.entityOf(op.Record.RecordType)
	if old != nil && op.Record.RecordType == "" {
		entity, deployed = old.entity, true
	}
	if fail := b.account.failWrites; fail != nil {
		if code := fail(Write{op.OperationType, entity, name}); code != "" {
			return nil, &refusal{code: code, reason: "scripted"}
		}
	}
	switch {
	case b.staged[name] != nil:
		return nil, b.sim.reject("two operations on one record")
	case verb != "update" && verb != "replace" && verb != "delete" && op.OperationType != "create":
		return nil, b.sim.reject("no operation %q", op.OperationType)
	case verb == "create" && old != nil:
		return nil, &refusal{http.StatusConflict, "EXISTS", "record to insert already exists"}
	case old == nil && (verb == "delete" || verb != "create" && !forced):
		return nil, notFound()
	case !deployed:
		return nil, badRequest("the type is not in the deployed schema")
	case old != nil && old.entity != entity:
		return nil, b.sim.reject("the record is of another type")
	case schemaOf(entity) == nil:
		return nil, b.sim.reject("%s is the app's alone to write", entity)
	case old != nil && !forced && op.Record.RecordChangeTag == "":
		return nil, b.sim.reject("%s needs a recordChangeTag", verb)
	case old != nil && !forced && op.Record.RecordChangeTag != old.tag:
		return nil, &refusal{http.StatusConflict, "CONFLICT", "the change tag is stale"}
	case verb == "delete":
		return &version{name: name, entity: entity}, nil
	case b.account.full:
		return nil, &refusal{http.StatusRequestEntityTooLarge, "QUOTA_EXCEEDED", "iCloud is full"}
	}
	next := &version{name: name, entity: entity, fields: map[string]value{}}
	if old != nil && verb == "update" {
		next.fields = maps.Clone(old.fields)
	}
	if err := b.fill(next, old, op.Record.Fields); err != nil {
		return nil, b.sim.reject("%s: %v", entity, err)
	}
	return next, nil
}
