package main

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// surface is what others can rely on, by name.
type surface map[string]promise

// promise says what one thing takes. The zero value takes anything.
type promise struct {
	Types  []string `json:"types,omitempty"`
	Values []string `json:"values,omitempty"`
	// Needs are the arguments or permissions without which it is refused.
	Needs []string `json:"needs,omitempty"`
	// Min and Max are bounds, by the schema's keyword.
	Min    map[string]float64 `json:"min,omitempty"`
	Max    map[string]float64 `json:"max,omitempty"`
	Format string             `json:"format,omitempty"`
	// Closed is for an object that refuses unknown fields.
	Closed bool `json:"closed,omitempty"`
}

func within(some, all []string) bool {
	return !slices.ContainsFunc(some, func(one string) bool { return !slices.Contains(all, one) })
}

// keptBy reports whether now takes all that p took.
func (p promise) keptBy(now promise) bool {
	takes := func(before, after []string) bool { return len(after) == 0 || len(before) > 0 && within(before, after) }
	if slices.Contains(now.Types, "number") {
		now.Types = append(slices.Clone(now.Types), "integer")
	}
	for keyword, least := range now.Min {
		if before, bounded := p.Min[keyword]; !bounded || least > before {
			return false
		}
	}
	for keyword, most := range now.Max {
		if before, bounded := p.Max[keyword]; !bounded || most < before {
			return false
		}
	}
	return takes(p.Types, now.Types) && takes(p.Values, now.Values) && within(now.Needs, p.Needs) &&
		(now.Format == "" || now.Format == p.Format) && (p.Closed || !now.Closed)
}

func (p promise) String() string {
	text, _ := json.Marshal(p)
	return string(text)
}

// brokenBy lists what now lacks or has narrowed.
func (s surface) brokenBy(now surface) (faults []string) {
	for _, name := range slices.Sorted(maps.Keys(s)) {
		if present, found := now[name]; !found {
			faults = append(faults, name+" is gone")
		} else if !s[name].keptBy(present) {
			faults = append(faults, fmt.Sprintf("%s has narrowed from %s to %s", name, s[name], present))
		}
	}
	return faults
}

// checkReleased holds now against a file with a line for each name. -update
// writes only while nothing is broken, so it can add and widen but never remove.
func checkReleased(t *testing.T, name string, now surface) {
	t.Helper()
	path := filepath.Join("testdata", "released", name+".txt")
	released := surface{}
	for line := range strings.Lines(string(sure(os.ReadFile(path))(t))) {
		name, text, _ := strings.Cut(strings.TrimSpace(line), "\t")
		var p promise
		if err := json.Unmarshal([]byte(cmp.Or(text, "{}")), &p); err != nil {
			t.Fatalf("%s: %s: %v", path, name, err)
		}
		released[name] = p
	}
	if faults := released.brokenBy(now); len(faults) > 0 {
		t.Fatalf("what %s lists is released, and must stay as it is:\n%s", path, strings.Join(faults, "\n"))
	}
	if !*update {
		if len(released) == 0 {
			t.Errorf("%s is empty", path)
		}
		return
	}
	var lines strings.Builder
	for _, name := range slices.Sorted(maps.Keys(now)) {
		fmt.Fprintln(&lines, strings.TrimSuffix(name+"\t"+now[name].String(), "\t{}"))
	}
	if err := os.WriteFile(path, []byte(lines.String()), 0o644); err != nil {
		t.Fatal(err)
	}
}

func TestOnlyANarrowerSchemaBreaksAPromise(t *testing.T) {
	of := func(schema string) surface {
		s := surface{}
		s.addSchema("tool", sure(parseSchema([]byte(schema)))(t))
		return s
	}
	// Going from the first to the second adds or widens, and going back breaks.
	for _, pair := range [][2]string{
		{`{}`, `{"properties":{"a":{}}}`},
		{`{"properties":{"a":{}},"required":["a"]}`, `{"properties":{"a":{}}}`},
		{`{"items":{"properties":{"a":{"enum":["x"]}}}}`, `{"items":{"properties":{"a":{"enum":["x","y"]}}}}`},
		{`{"enum":["x"]}`, `{}`},
		{`{"type":"integer"}`, `{"type":"number"}`},
		{`{"type":"string"}`, `{"type":["string","number"]}`},
		{`{"minimum":1}`, `{"minimum":0}`},
		{`{"minimum":0}`, `{}`},
		{`{"maxLength":5}`, `{"maxLength":6}`},
		{`{"maximum":5}`, `{}`},
		{`{"format":"date"}`, `{}`},
		{`{"additionalProperties":false}`, `{"additionalProperties":true}`},
	} {
		narrow, wide := of(pair[0]), of(pair[1])
		if len(narrow.brokenBy(wide)) != 0 || len(wide.brokenBy(narrow)) == 0 {
			t.Errorf("%s: widening gives %q, and narrowing %q", pair, narrow.brokenBy(wide), wide.brokenBy(narrow))
		}
	}
	if len(of(`{}`).brokenBy(of(`{"properties":{"a":{}},"required":["a"]}`))) == 0 {
		t.Error("a new required argument passes")
	}
}
