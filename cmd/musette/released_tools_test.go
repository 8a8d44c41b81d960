package main

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/google/jsonschema-go/jsonschema"

	"github.com/musette/musette/internal/account"
	"github.com/musette/musette/internal/demo"
	"github.com/musette/musette/internal/tools/toolstest"
)

// listings has what each tool, prompt and resource takes. The toolsets' own
// snapshots show every change, wording included, but their -update can remove.
func (s sample) listings(agent toolstest.Agent) surface {
	now := surface{}
	user := sure(s.accounts.UserByEmail(s.t.Context(), demo.Email))(s.t)
	_, compact, err := s.accounts.CreateKey(s.t.Context(), user, account.NewKey{Name: "Compact", Access: account.PresetEverything()})
	s.must(err)
	for _, tool := range slices.Concat(agent.Tools(), s.agent(compact).Tools()) {
		now.addSchema(fmt.Sprint("tool ", tool["name"]), sure(parseSchema(sure(json.Marshal(tool["inputSchema"]))(s.t)))(s.t))
	}
	for _, tool := range s.declarations() {
		needs := strings.FieldsFunc(permissions(tool.Spec), func(r rune) bool { return strings.ContainsRune(" (,)", r) })
		now[fmt.Sprintf("tool %s in %s", tool.Name, tool.Toolset)] = promise{Needs: needs}
	}
	for _, prompt := range prompts() {
		var whole promise
		for _, argument := range prompt.Arguments {
			if now["prompt "+prompt.Name+"."+argument.Name] = (promise{Values: argument.Values}); argument.Required {
				whole.Needs = append(whole.Needs, argument.Name)
			}
		}
		now[fmt.Sprintf("prompt %s in %s", prompt.Name, prompt.Toolset)] = whole
	}
	for _, resource := range s.resources() {
		now[fmt.Sprintf("resource %s in %s", resource.URI, resource.Toolset)] = promise{}
	}
	return now
}

func parseSchema(text []byte) (schema *jsonschema.Schema, err error) {
	err = json.Unmarshal(text, &schema)
	return schema, err
}

func (s surface) addSchema(name string, schema *jsonschema.Schema) {
	p := promise{
		Types: schema.Types, Needs: schema.Required, Format: schema.Format + schema.Pattern, Min: map[string]float64{}, Max: map[string]float64{},
		Closed: schema.AdditionalProperties != nil && schema.AdditionalProperties.Not != nil,
	}
	if schema.Type != "" {
		p.Types = []string{schema.Type}
	}
	for _, value := range schema.Enum {
		p.Values = append(p.Values, fmt.Sprint(value))
	}
	addBounds(p, "value", schema.Minimum, schema.Maximum)
	addBounds(p, "exclusive", schema.ExclusiveMinimum, schema.ExclusiveMaximum)
	addBounds(p, "length", schema.MinLength, schema.MaxLength)
	addBounds(p, "items", schema.MinItems, schema.MaxItems)
	s[name] = p
	for field, inner := range schema.Properties {
		s.addSchema(name+"."+field, inner)
	}
	if schema.Items != nil {
		s.addSchema(name+"[]", schema.Items)
	}
}

func addBounds[N int | float64](p promise, of string, least, most *N) {
	if least != nil {
		p.Min[of] = float64(*least)
	}
	if most != nil {
		p.Max[of] = float64(*most)
	}
}

// addResult has the fields and columns that an answer shows, with their types.
// Results have no schema, so one that the sample never fills is not seen.
func (s surface) addResult(t *testing.T, tool, text string) {
	for path, value := range leavesOf(t, tool, text) {
		kind := strings.NewReplacer("float64", "number", "bool", "boolean").Replace(fmt.Sprintf("%T", value))
		s[withoutIndexes(path)+" "+kind] = promise{}
	}
}

// callTheRest calls each tool that reads and needs no argument, and others with
// what the sample has. A call that fails shows no result, which the snapshot then misses.
func (s sample) callTheRest(agent toolstest.Agent, note func(string, toolstest.Result)) {
	calls := sampleQuestions(agent)
	ride := fmt.Sprintf(`{"activity_id":%q`, leavesOf(s.t, "", agent.Call("tw_get_activities", `{}`).Text)[".results[0].id"])
	for _, tool := range s.declarations() {
		if !tool.Write {
			calls = append(calls, toolCall{tool.Name, `{}`})
		}
		if !tool.Write && tool.Toolset == account.Tymewear {
			calls = append(calls, toolCall{tool.Name, ride + `}`})
		}
	}
	for _, call := range append(calls, sampleArguments(ride)...) {
		if result := agent.Try(call.Tool, call.Arguments); result.Code == "" {
			note(call.Tool, result)
		}
	}
}
