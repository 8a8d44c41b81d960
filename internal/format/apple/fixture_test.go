package apple_test

import (
	"bytes"
	"cmp"
	"slices"
	"strings"
	"testing"
	"time"

	gocmp "github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/musette/musette/internal/fitness"
	"github.com/musette/musette/internal/format/apple"
	"github.com/musette/musette/internal/format/apple/appletest"
)

const watch, phone = appletest.Watch, appletest.Phone

// at is minutes after 2025-03-04 07:00 UTC.
func at(minutes float64) time.Time {
	return time.Date(2025, 3, 4, 7, 0, 0, 0, time.UTC).Add(fitness.Seconds(minutes * 60))
}

func export(elements ...string) []byte { return appletest.XML(at(6000), elements...) }

// result is all that reading a file gave.
type result struct {
	apple.Export
	*fitness.Collector
	parts []fitness.Part
	err   error
}

func collect(read func(*fitness.Collector) (apple.Export, error)) *result {
	r := &result{}
	r.Collector = fitness.NewCollector(at(9000), func(parts []fitness.Part) error {
		r.parts = append(r.parts, parts...)
		return nil
	})
	r.Export, r.err = read(r.Collector)
	r.err = cmp.Or(r.err, r.Flush())
	slices.SortStableFunc(r.parts, func(a, b fitness.Part) int {
		return cmp.Or(cmp.Compare(a.Subject, b.Subject), cmp.Compare(a.Day, b.Day), cmp.Compare(a.Source.Name, b.Source.Name), cmp.Compare(a.Source.ID, b.Source.ID))
	})
	return r
}

func try(xml []byte) *result {
	return collect(func(into *fitness.Collector) (apple.Export, error) { return apple.Read(bytes.NewReader(xml), into) })
}

// read expects the file to be read with one problem for each of the given texts.
func read(t *testing.T, xml []byte, problems ...string) *result {
	t.Helper()
	r := try(xml)
	if r.err != nil {
		t.Fatal(r.err)
	}
	if !slices.EqualFunc(r.Problems, problems, strings.Contains) {
		t.Fatalf("problems are %q, want %q", r.Problems, problems)
	}
	return r
}

func (r *result) readings(subject fitness.Metric) (all []fitness.Reading) {
	for _, part := range r.parts {
		if part.Subject == fitness.Subject(subject) {
			all = append(all, part.Readings...)
		}
	}
	return all
}

func (r *result) values(subject fitness.Metric) (all []float64) {
	for _, reading := range r.readings(subject) {
		all = append(all, reading.Value)
	}
	return all
}

func equal[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if diff := gocmp.Diff(want, got, cmpopts.EquateApprox(1e-4, 0), cmpopts.EquateNaNs(), cmpopts.EquateEmpty()); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}
