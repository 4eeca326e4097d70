package doctor

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"
	ctyjson "github.com/zclconf/go-cty/cty/json"

	"github.com/tfsurgeon/tfsurgeon/internal/base/jsonspan"
)

func (w *walker) outputs(seen map[string]jsonspan.Item) {
	for key := range w.cursor.Members() {
		from := len(w.findings)
		name := w.of(key).Str()
		start := w.cursor.Offset()
		if w.version == 1 {
			w.checkKind(&field{"an output of version 1", stringKind, plain}, jsonspan.Item{Key: key, Value: w.opaque(false)})
		} else if w.isRecord("an output", key) {
			w.output(key)
		}
		item := jsonspan.Item{Key: key, Value: w.cursor.Since(start)}
		if earlier, ok := seen[name]; ok {
			w.repeated("the output", repeat{earlier: earlier, later: item})
		}
		seen[name] = item
		w.label(w.findings[from:], "output."+name)
	}
}

func (w *walker) output(key jsonspan.Span) {
	r := record{shape: outputShape}
	w.read(&r, nil)
	value, constraint := w.value(&r, "value"), w.value(&r, "type")
	switch {
	case !r.has("value"):
		w.report(BadOutput, Error, key, "the output has no value").
			safe("Remove the output; the next apply writes it afresh.", w.remove(jsonspan.Item{Key: key, Value: r.span}))
	case w.version < 4 && constraint.Kind() != stringKind && !constraint.IsNull():
		w.report(BadOutput, Error, key, "the output's type must be a string").safe("Remove the type; the value shows it.", w.remove(r.item("type")))
	case w.version == 4 && !fitsType(value, constraint):
		f := w.report(BadOutput, Error, key, "the output lacks a valid type that fits its value")
		if implied, err := ctyjson.ImpliedType(value); err == nil {
			if text, err := ctyjson.MarshalType(implied); err == nil && fitsType(value, text) {
				f.safe("Give it the type that its value has.", w.set(&r, "type", w.style.At(r.depth+1).Format(text)))
			}
		}
	}
}

func fitsType(value, constraint []byte) (fits bool) {
	defer func() { fits = recover() == nil && fits }() // cty panics on some malformed types
	valueType, err := ctyjson.UnmarshalType(constraint)
	if err == nil {
		_, err = ctyjson.Unmarshal(value, valueType)
	}
	return err == nil
}

func isTypedValue(value []byte) bool {
	dynamic, err := ctyjson.MarshalType(cty.DynamicPseudoType)
	return err == nil && fitsType(value, dynamic)
}

type checkResult struct {
	Kind    string `json:"object_kind"`
	Address string `json:"config_addr"`
	Status  string `json:"status"`
	Objects []struct {
		Address  string   `json:"object_addr"`
		Status   string   `json:"status"`
		Messages []string `json:"failure_messages"`
	} `json:"objects"`
}

func (c checkResult) malformed() bool {
	addresses := []string{c.Address}
	for _, object := range c.Objects {
		addresses = append(addresses, object.Address)
	}
	return slices.ContainsFunc(addresses, func(address string) bool {
		switch c.Kind {
		case "resource":
			_, ok := parseResource(address)
			return !ok
		case "output", "check", "var":
			return !strings.Contains(address, c.Kind+".")
		}
		return false
	})
}

func (w *walker) checkResults(item jsonspan.Item) {
	if w.of(item.Value).IsNull() {
		return
	}
	var results []checkResult
	clearAll := jsonspan.Replace(item.Value, []byte("null"))
	if err := json.Unmarshal(w.of(item.Value), &results); err != nil || slices.ContainsFunc(results, checkResult.malformed) {
		w.report(BadCheckResults, Error, item.Key, "check_results can make Terraform refuse the whole state, though it only records how the last apply's checks went").safe("Clear it; the next apply runs the checks again.", clearAll)
	} else if slices.ContainsFunc(results, func(c checkResult) bool { return !slices.Contains([]string{"resource", "output", "check"}, c.Kind) }) {
		w.report(NewerCheckResults, Note, item.Key, `check_results has entries that Terraform 1.3 to 1.5.6 refuse with "unsupported checkable object kind"`).
			choose("Nothing, unless such a version has to read this state.", option("clear", "clear check_results; the next apply runs the checks again", clearAll))
	}
}
