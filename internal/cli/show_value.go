package cli

import (
	"bufio"
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/tfsurgeon/tfsurgeon/internal/base/termtext"
	"github.com/tfsurgeon/tfsurgeon/internal/object/display"
	"github.com/tfsurgeon/tfsurgeon/internal/object/secret"
	"github.com/tfsurgeon/tfsurgeon/internal/object/selector"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

const outputPrefix = "output."

// shownValue is an attribute or an output, already masked.
type shownValue struct {
	Address string          `json:"address"`
	Deposed string          `json:"deposed,omitempty"`
	Path    string          `json:"path,omitempty"`
	Value   json.RawMessage `json:"value"`
	Masked  bool            `json:"masked,omitempty"`

	label string
}

func showAttributes(f *factory, objects []*statefile.Object, policy secret.Policy, arg string, opts showOptions) error {
	values := attributeValues(objects, policy, opts.path)
	if len(values) == 0 {
		return noAttribute(arg, objects[0], opts.path)
	}
	oneInstance := objects[0].Addr() == objects[len(objects)-1].Addr()
	return printValues(f, values, opts.raw, !oneInstance || len(values) > 1)
}

func attributeValues(objects []*statefile.Object, policy secret.Policy, path statefile.Path) (values []shownValue) {
	isCurrent := func(o *statefile.Object) bool { return o.Ref().Deposed == "" }
	anyCurrent := slices.ContainsFunc(objects, isCurrent)
	for _, o := range objects {
		// An instance's attribute is its current object's.
		if raw, ok := o.Attribute(path); ok && (isCurrent(o) || !anyCurrent) {
			masker := policy.For(o)
			values = append(values, shownValue{
				Address: o.Addr().String(), Deposed: o.Ref().Deposed, Path: path.String(), label: o.Ref().String(),
				Value: masker.Value(path, raw), Masked: masker.Sensitive(path, raw),
			})
		}
	}
	return values
}

type noAttributeError struct {
	arg  string
	path statefile.Path
	hint string
}

func (e *noAttributeError) Error() string {
	return fmt.Sprintf("%s has no attribute %s; %s", e.arg, e.path, e.hint)
}

func noAttribute(arg string, o *statefile.Object, path statefile.Path) error {
	hint := "with no PATH, show prints them all"
	if _, ok := o.Attribute(path[:1]); !ok {
		if near := selector.Nearest(path[:1].String(), attributeNames(o)); len(near) > 0 {
			hint = "did you mean " + strings.Join(near, " or ") + "?"
		}
	} else if _, ok := o.Attribute(slices.Insert(slices.Clone(path), 1, statefile.StringKey("value"))); ok {
		hint = fmt.Sprintf("its contents are stored under %s.value", path[:1])
	}
	return &noAttributeError{arg, path, hint}
}

func attributeNames(o *statefile.Object) []string {
	var attributes map[string]json.RawMessage
	_ = json.Unmarshal(o.Attributes(), &attributes) // with none, there are no names
	return slices.Sorted(maps.Keys(attributes))
}

func showOutputs(f *factory, state *statefile.State, policy secret.Policy, arg string, opts showOptions) error {
	values, lacking := outputValues(state, policy, arg, opts.path)
	if lacking != "" {
		return fmt.Errorf("%s has no value at %s", lacking, opts.path)
	}
	if len(values) == 0 {
		return &selector.NoMatchError{Arg: arg, Nearest: selector.Nearest(arg, outputAddresses(state))}
	}
	return printValues(f, values, opts.raw, values[0].Address != arg)
}

// outputValues also names the first output that fits the pattern and has nothing at the path.
func outputValues(state *statefile.State, policy secret.Policy, pattern string, at statefile.Path) (values []shownValue, lacking string) {
	wanted := selector.Fitting(pattern)
	for _, output := range state.Outputs() {
		address := outputPrefix + output.Name
		if !wanted(address) {
			continue
		}
		masker := policy.ForOutput(output)
		path, raw := valueAt(output.Value, at)
		if raw == nil {
			lacking = cmp.Or(lacking, address)
			continue
		}
		values = append(values, shownValue{
			Address: address, Path: at.String(), label: address,
			Value: masker.Value(path, raw), Masked: masker.Sensitive(path, raw),
		})
	}
	return values, lacking
}

// valueAt returns what path leads to, or nil, and the path with its positions as numbers.
func valueAt(raw json.RawMessage, path statefile.Path) (statefile.Path, json.RawMessage) {
	path = slices.Clone(path)
	for i, step := range path {
		name, _ := step.Text()
		if n, ok := step.Int(); ok {
			name = strconv.Itoa(n)
		}
		var object map[string]json.RawMessage
		var list []json.RawMessage
		if json.Unmarshal(raw, &object) == nil {
			path[i] = statefile.StringKey(name)
			raw = object[name]
		} else if n, err := strconv.Atoi(name); err == nil && json.Unmarshal(raw, &list) == nil && n >= 0 && n < len(list) {
			path[i] = statefile.IntKey(n)
			raw = list[n]
		} else {
			return nil, nil
		}
	}
	return path, raw
}

func outputAddresses(state *statefile.State) []string {
	var names []string
	for _, output := range state.Outputs() {
		names = append(names, outputPrefix+output.Name)
	}
	return names
}

func printValues(f *factory, values []shownValue, raw, labelled bool) error {
	switch {
	case f.flags.json:
		return f.result(struct {
			Values []shownValue `json:"values"`
		}{values})
	case raw && len(values) > 1:
		return fmt.Errorf("--raw prints one value, and there are %d; name one, such as %s", len(values), termtext.Quote(values[0].Address))
	case raw:
		return printRaw(f, values[0])
	}
	out := bufio.NewWriter(f.out)
	for _, v := range values {
		if labelled {
			fmt.Fprint(out, termtext.Line(v.label), " = ")
		}
		fmt.Fprintln(out, display.Value(v.Value))
	}
	return out.Flush()
}

// printRaw prints a string's own bytes, and any other value as compact JSON.
func printRaw(f *factory, v shownValue) error {
	data, err := encode(v.Value)
	if err != nil {
		return err
	}
	if string(data) == "null" {
		return fmt.Errorf("%s is null, which --raw cannot tell from text", strings.TrimSpace(v.label+" "+v.Path))
	}
	if text := ""; json.Unmarshal(data, &text) == nil {
		data = []byte(text)
	}
	if termtext.IsTerminal(f.out) {
		data = append(data, '\n')
	}
	return f.printData(data)
}
