package tfconfig

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/hashicorp/hcl/v2/hclwrite"
	"github.com/zclconf/go-cty/cty"
)

// Expr is HCL source, written as it is. A plain string is always quoted.
type Expr string

// Block is a block to generate. With no Type it stands for a bare body.
type Block struct {
	Type   string
	Labels []string
	Meta   []Attr // count, provider and the like, set apart from the rest
	Attrs  []Attr
	Blocks []Block
}

// Attr is an argument to generate.
type Attr struct {
	Name     string
	Value    any // decoded JSON with json.Number, and Expr anywhere in it
	Comments []string
}

// Render writes blocks the way terraform fmt would.
func Render(blocks ...Block) []byte {
	texts := make([]string, len(blocks))
	for i, block := range blocks {
		texts[i] = block.text()
	}
	return indentHeredocs(hclwrite.Format([]byte(strings.Join(texts, "\n"))))
}

func (b Block) text() string {
	sections := []string{attrsText(b.Meta), attrsText(b.Attrs)}
	for _, nested := range b.Blocks {
		sections = append(sections, nested.text())
	}
	body := strings.Join(slices.DeleteFunc(sections, func(s string) bool { return s == "" }), "\n")
	if b.Type == "" {
		return body
	}
	header := b.Type
	for _, label := range b.Labels {
		header += " " + Quote(label)
	}
	if body == "" {
		return header + " {}\n"
	}
	return header + " {\n" + body + "}\n"
}

func attrsText(attrs []Attr) string {
	var text strings.Builder
	for _, attr := range attrs {
		for _, comment := range attr.Comments {
			text.WriteString("# " + strings.Join(strings.Fields(comment), " ") + "\n")
		}
		text.WriteString(attr.Name + " = " + valueText(attr.Value) + "\n")
	}
	return text.String()
}

// Literal writes one value as a formatted expression.
func Literal(v any) string {
	return string(hclwrite.Format([]byte(valueText(v))))
}

func valueText(v any) string {
	switch v := v.(type) {
	case nil:
		return "null"
	case Expr:
		return string(v)
	case json.Number:
		return v.String()
	case string:
		return Quote(v)
	case []any:
		return listText(v)
	case map[string]any:
		return objectText(v)
	default:
		return fmt.Sprint(v)
	}
}

// maxInlineList is the longest list that stays on one line.
const maxInlineList = 72

func listText(list []any) string {
	items := make([]string, len(list))
	for i, item := range list {
		items[i] = valueText(item)
	}
	if line := strings.Join(items, ", "); len(line) <= maxInlineList && !strings.Contains(line, "\n") {
		return "[" + line + "]"
	}
	return "[\n" + strings.Join(items, ",\n") + ",\n]"
}

func objectText(object map[string]any) string {
	if len(object) == 0 {
		return "{}"
	}
	var text strings.Builder
	for _, key := range slices.Sorted(maps.Keys(object)) {
		text.WriteString(keyText(key) + " = " + valueText(object[key]) + "\n")
	}
	return "{\n" + text.String() + "}"
}

func keyText(key string) string {
	// A leading "for" would start a for expression.
	if !IsIdentifier(key) || slices.Contains([]string{"for", "null", "true", "false"}, key) {
		return Quote(key)
	}
	return key
}

// IsIdentifier reports whether name can be written without quotes.
func IsIdentifier(name string) bool { return hclsyntax.ValidIdentifier(name) }

// Quote writes text as a string literal in which nothing is interpolated.
func Quote(text string) string {
	return string(hclwrite.TokensForValue(cty.StringVal(text)).Bytes())
}

// ImportBlock describes an import block. The provider may be empty.
func ImportBlock(to, id, provider string) Block {
	block := Block{Type: "import", Attrs: []Attr{{Name: "to", Value: Expr(to)}, {Name: "id", Value: id}}}
	if provider != "" {
		block.Attrs = append(block.Attrs, Attr{Name: "provider", Value: Expr(provider)})
	}
	return block
}

// Append adds text after a file's content and a blank line, in that file's line endings.
func Append(content, text []byte) []byte {
	if len(content) == 0 {
		return text
	}
	separator := "\n"
	if !bytes.HasSuffix(content, []byte("\n")) {
		separator = "\n\n"
	}
	added := append([]byte(separator), text...)
	if bytes.Contains(content, []byte("\r\n")) {
		added = bytes.ReplaceAll(added, []byte("\n"), []byte("\r\n"))
	}
	return slices.Concat(content, added)
}
