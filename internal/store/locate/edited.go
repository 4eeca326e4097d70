package locate

import (
	"encoding/json"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
	ctyjson "github.com/zclconf/go-cty/cty/json"

	"github.com/tfsurgeon/tfsurgeon/internal/store/backend"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/tfrun"
)

// constants returns the arguments of a block that need no variable.
func constants(body hcl.Body) map[string]cty.Value {
	values, _ := arguments(body)
	return values
}

// arguments returns a block's constants, with nested blocks as objects, and whether any other argument is computed.
func arguments(body hcl.Body) (values map[string]cty.Value, computed bool) {
	attributes, _ := body.JustAttributes() // Nested blocks are complained of, and skipped.
	values = map[string]cty.Value{}
	for name, attribute := range attributes {
		value, diags := attribute.Expr.Value(&hcl.EvalContext{})
		if diags.HasErrors() || !value.IsWhollyKnown() {
			computed = true
		} else if !value.IsNull() {
			values[name] = value
		}
	}
	if native, ok := body.(*hclsyntax.Body); ok {
		for _, nested := range native.Blocks {
			inner, innerComputed := arguments(nested.Body)
			values[nested.Type] = cty.ObjectVal(inner)
			computed = computed || innerComputed
		}
	}
	return values, computed
}

func marshalled(values map[string]cty.Value) settings {
	config := settings{}
	for name, value := range values {
		config[name], _ = ctyjson.SimpleJSONValue{Value: value}.MarshalJSON() // A constant always marshals.
	}
	return config
}

// editedKeys names the arguments of a remote block that were changed, added or removed since init.
// If the block is as init saw it, -backend-config made any difference, and there are none.
func editedKeys(b *block, rec *record) []string {
	if rec.isHashOf(b.constants) {
		return nil
	}
	written := marshalled(b.constants)
	var changed []string
	for _, key := range slices.Sorted(maps.Keys(written)) {
		if !maps.EqualFunc(flattened(written, key), flattened(rec.Config, key), slices.Equal) {
			changed = append(changed, key)
		}
	}
	if len(changed) > 0 {
		return changed
	}
	return removedKeys(b, rec)
}

// flattened spells an argument alike however its types are written.
func flattened(config settings, key string) map[string][]string {
	flat := map[string][]string{}
	if config[key] == nil {
		return flat
	}
	s := backend.NewSettings(settings{key: config[key]})
	for name, raw := range s.Values() {
		var items []json.RawMessage
		if json.Unmarshal(raw, &items) != nil {
			flat[name] = []string{s.Text(name)}
			continue
		}
		for _, item := range items {
			flat[name] = append(flat[name], strings.Trim(string(item), `"`))
		}
		slices.Sort(flat[name])
	}
	return flat
}

// mostCombined bounds the search for removed arguments, which doubles with each.
const mostCombined = 10

// removedKeys tells arguments that have left the block from those that -backend-config gave:
// putting the former back restores the hash.
func removedKeys(b *block, rec *record) []string {
	var absent []string
	recorded := map[string]cty.Value{}
	for _, key := range slices.Sorted(maps.Keys(rec.Config)) {
		_, written := b.constants[key]
		var value ctyjson.SimpleJSONValue
		if written || value.UnmarshalJSON(rec.Config[key]) != nil || value.IsNull() {
			continue
		}
		absent = append(absent, key)
		recorded[key] = value.Value
	}
	combinations := [][]string{nil}
	for i, key := range absent {
		if i >= mostCombined {
			combinations = append(combinations, []string{key})
			continue
		}
		for _, others := range combinations {
			combinations = append(combinations, append(slices.Clone(others), key))
		}
	}
	for _, keys := range append(combinations, absent) {
		restored := maps.Clone(b.constants)
		for _, key := range keys {
			restored[key] = recorded[key]
		}
		if rec.isHashOf(restored) {
			return keys
		}
	}
	return nil
}

// givenToInit names the recorded settings that a block does not have, and those that the environment gives to every init.
func givenToInit(dir string, b *block, rec *record) []string {
	if b == nil || rec == nil || b.computed {
		return nil
	}
	given := settings{}
	// Terraform reports arguments that cannot be read.
	args, _ := tfrun.InitArguments(os.Getenv)
	_ = followBackendArguments(given, args, func(name string) (settings, error) { return readBackendFile(dir, name) })
	for key, value := range rec.Config {
		_, isConstant := b.constants[key]
		written := isConstant || b.config[key] != nil
		if !written && len(flattened(rec.Config, key)) > 0 {
			given[key] = value
		}
	}
	return slices.Sorted(maps.Keys(given))
}
