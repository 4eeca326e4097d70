package planmatch

import (
	"encoding/json"
	"maps"
	"math/big"
	"slices"
	"strings"
)

// agrees reports whether an object's value bears out a planned one. Providers spell "nothing" as null,
// "", 0, false or an empty collection, and a plan does not say which lists are sets, so neither counts.
func agrees(planned, actual any) bool {
	switch want := planned.(type) {
	case nil:
		// Unknown, or left to the provider.
		return true
	case map[string]any:
		got, _ := actual.(map[string]any)
		for name, item := range want {
			if !agrees(item, got[name]) {
				return false
			}
		}
		return true
	case []any:
		got, _ := actual.([]any)
		return len(want) == 0 || (len(want) == len(got) && pairOff(want, got))
	}
	return spell(planned) == spell(actual)
}

// pairOff reports whether each planned element can have an agreeing element to itself.
func pairOff(want, got []any) bool {
	holder := make([]int, len(got)) // from 1
	var place func(i int, tried []bool) bool
	place = func(i int, tried []bool) bool {
		for step := range got {
			j := (i + step) % len(got) // most lists are in order already
			if tried[j] || !agrees(want[i], got[j]) {
				continue
			}
			tried[j] = true
			if holder[j] == 0 || place(holder[j]-1, tried) {
				holder[j] = i + 1
				return true
			}
		}
		return false
	}
	for i := range want {
		if !place(i, make([]bool, len(got))) {
			return false
		}
	}
	return true
}

// spell gives equal scalars the same text, and "" to one that says nothing.
func spell(value any) string {
	switch v := value.(type) {
	case string:
		return canonicalDocument(v)
	case bool:
		if v {
			return "true"
		}
	case json.Number:
		text := v.String()
		if n, _, err := big.ParseFloat(text, 10, 512, big.ToNearestEven); strings.ContainsAny(text, ".eE") && err == nil {
			text = n.Text('g', 100)
		}
		if text != "0" {
			return text
		}
	}
	return ""
}

// canonicalDocument evens out the spacing and key order of JSON, which APIs rarely keep.
func canonicalDocument(text string) string {
	if trimmed := strings.TrimSpace(text); trimmed == "" || (trimmed[0] != '{' && trimmed[0] != '[') || !json.Valid([]byte(text)) {
		return text
	}
	var document any
	_ = decode([]byte(text), &document) // It is valid.
	data, _ := json.Marshal(document)
	return string(data)
}

func decode(data []byte, into any) error {
	decoder := json.NewDecoder(strings.NewReader(string(data)))
	decoder.UseNumber()
	return decoder.Decode(into)
}

// fact is a scalar that says something, at a path without list positions.
// An object that agrees with a create has all of that create's facts.
type fact struct{ path, text string }

func eachFact(path string, value any, visit func(fact)) {
	switch v := value.(type) {
	case map[string]any:
		for name, item := range v {
			eachFact(path+"."+name, item, visit)
		}
	case []any:
		for _, item := range v {
			eachFact(path, item, visit)
		}
	default:
		if text := spell(v); text != "" {
			visit(fact{path, text})
		}
	}
}

func hasFacts(value any) (has bool) {
	eachFact("", value, func(fact) { has = true })
	return has
}

// isTags reports an attribute that holds an object's own tags. Those that a provider
// adds to everything (tags_all, effective_labels) do not tell one object from another.
func isTags(name string) bool {
	return (name == "tags" || name == "labels" || strings.HasSuffix(name, "_tags") || strings.HasSuffix(name, "_labels")) &&
		!slices.Contains([]string{"effective_labels", "terraform_labels"}, name)
}

// attributeAgrees is agrees, except that an object with more tags is taken for another object.
func attributeAgrees(name string, planned, actual any) bool {
	return agrees(planned, actual) && (!isTags(name) || len(asMap(actual)) == len(asMap(planned)))
}

func asMap(value any) map[string]any {
	m, _ := value.(map[string]any)
	return m
}

func sortedKeys[V any](m map[string]V) []string { return slices.Sorted(maps.Keys(m)) }
