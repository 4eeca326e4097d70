package display

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfsurgeon/tfsurgeon/internal/base/termtext"
	"github.com/tfsurgeon/tfsurgeon/internal/object/attr"
	"github.com/tfsurgeon/tfsurgeon/internal/object/secret"
)

var hclEscapes = strings.NewReplacer(`\`, `\\`, `"`, `\"`, "${", "$${", "%{", "%%{")

// String quotes text as HCL does.
func String(text string) string { return `"` + termtext.Line(hclEscapes.Replace(text)) + `"` }

// Value shows JSON as HCL, over several lines. Numbers keep their spelling.
// It hides nothing: mask the value first.
func Value(raw json.RawMessage) string { return show(raw, &printer{}) }

// InlineValue is Value on one line.
func InlineValue(raw json.RawMessage) string { return show(raw, &printer{inline: true}) }

func show(raw json.RawMessage, p *printer) string {
	if len(raw) == 0 {
		return "null"
	}
	value, err := attr.Decode(raw)
	if err != nil {
		return termtext.Line(string(raw))
	}
	p.value(value, 0)
	return p.String()
}

// printer writes each byte once, however deep it lies.
type printer struct {
	strings.Builder
	inline bool
}

func (p *printer) value(value any, depth int) {
	switch v := value.(type) {
	case nil:
		p.WriteString("null")
	case string:
		if v != secret.Mask {
			v = String(v)
		}
		p.WriteString(v)
	case []any:
		p.list(v, depth)
	case map[string]any:
		p.object(v, depth)
	default:
		fmt.Fprint(p, v)
	}
}

// newLine starts a line at a depth. On one line, it writes the separator instead.
func (p *printer) newLine(depth int, separator string) {
	if p.inline {
		p.WriteString(separator)
		return
	}
	p.WriteString("\n")
	p.WriteString(strings.Repeat("  ", depth))
}

func (p *printer) list(items []any, depth int) {
	p.WriteString("[")
	separator := ""
	for _, item := range items {
		p.newLine(depth+1, separator)
		p.value(item, depth+1)
		if !p.inline {
			p.WriteString(",")
		}
		separator = ", "
	}
	if len(items) > 0 {
		p.newLine(depth, "")
	}
	p.WriteString("]")
}

func (p *printer) object(object map[string]any, depth int) {
	keys := slices.Sorted(maps.Keys(object))
	names := make([]string, len(keys))
	widest := 0
	for i, key := range keys {
		names[i] = termtext.Line(key)
		if !hclsyntax.ValidIdentifier(key) {
			names[i] = String(key)
		}
		widest = max(widest, termtext.Columns(names[i]))
	}
	p.WriteString("{")
	separator := " "
	for i, key := range keys {
		p.newLine(depth+1, separator)
		p.WriteString(names[i])
		if !p.inline {
			p.WriteString(strings.Repeat(" ", widest-termtext.Columns(names[i])))
		}
		p.WriteString(" = ")
		p.value(object[key], depth+1)
		separator = ", "
	}
	if len(keys) > 0 {
		p.newLine(depth, " ")
	}
	p.WriteString("}")
}
