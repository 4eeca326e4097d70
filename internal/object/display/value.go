package display

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfsurgeon/tfsurgeon/internal/base/termtext"
	"github.com/tfsurgeon/tfsurgeon/internal/object/secret"
)

var hclEscapes = strings.NewReplacer(`\`, `\\`, `"`, `\"`, "${", "$${", "%{", "%%{")

// String quotes text as HCL does.
func String(text string) string { return `"` + termtext.Line(hclEscapes.Replace(text)) + `"` }

// Value shows JSON as HCL, over several lines. Numbers keep their spelling.
// It hides nothing: mask the value first.
func Value(raw json.RawMessage) string { return show(raw, "\n") }

// InlineValue is Value on one line.
func InlineValue(raw json.RawMessage) string { return show(raw, "") }

func show(raw json.RawMessage, newline string) string {
	if len(raw) == 0 {
		return "null"
	}
	decoder := json.NewDecoder(bytes.NewReader(raw))
	decoder.UseNumber()
	var value any
	if err := decoder.Decode(&value); err != nil {
		return termtext.Line(string(raw))
	}
	return format(value, newline)
}

// format takes the line break and indentation of value's own level, or "" for one line.
func format(value any, newline string) string {
	inner := newline
	if newline != "" {
		inner += "  "
	}
	switch v := value.(type) {
	case nil:
		return "null"
	case string:
		if v == secret.Mask {
			return v
		}
		return String(v)
	case []any:
		items := make([]string, len(v))
		for i, item := range v {
			items[i] = format(item, inner)
		}
		if newline == "" || len(v) == 0 {
			return "[" + strings.Join(items, ", ") + "]"
		}
		return "[" + inner + strings.Join(items, ","+inner) + "," + newline + "]"
	case map[string]any:
		switch {
		case len(v) == 0:
			return "{}"
		case newline == "":
			return "{ " + strings.Join(assignments(v, ""), ", ") + " }"
		}
		return "{" + inner + strings.Join(assignments(v, inner), inner) + newline + "}"
	}
	return fmt.Sprint(value)
}

func assignments(object map[string]any, newline string) []string {
	keys := slices.Sorted(maps.Keys(object))
	names, widest := make([]string, len(keys)), 0
	for i, key := range keys {
		if names[i] = termtext.Line(key); !hclsyntax.ValidIdentifier(key) {
			names[i] = String(key)
		}
		widest = max(widest, termtext.Columns(names[i]))
	}
	for i, key := range keys {
		if newline != "" {
			names[i] += strings.Repeat(" ", widest-termtext.Columns(names[i]))
		}
		names[i] += " = " + format(object[key], newline)
	}
	return names
}
