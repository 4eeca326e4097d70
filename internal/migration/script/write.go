package script

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"
	"reflect"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/gohcl"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/hashicorp/hcl/v2/hclwrite"

	"github.com/tfsurgeon/tfsurgeon/internal/base/lazy"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/tfconfig"
)

var byteOrderMark = []byte("\uFEFF")

// Append returns a script with one more action, and what that reads as. Empty content starts a script for
// sides: one state, or a source and a destination. Other content must be for them, and keeps its layout.
func (r Reader) Append(file string, content []byte, sides []Side, words []string) ([]byte, *Script, error) {
	if len(bytes.TrimSpace(content)) == 0 {
		content = skeleton(file, sides)
	}
	d, err := r.open(file, content)
	if err != nil {
		return nil, nil, err
	}
	script, list := d.migration()
	if err := d.err(); err != nil {
		return nil, nil, err
	}
	if !slices.EqualFunc(script.Sides, sides, r.sameState) {
		return nil, nil, &Error{File: file, Err: fmt.Errorf("the script is for %s, not %s; record into another file", describe(script.Sides), describe(sides))}
	}
	elements, diags := hcl.ExprList(list)
	if diags.HasErrors() {
		return nil, nil, &Error{File: file, Line: list.Range().Start.Line, Err: errors.New("actions must be a list in brackets to be added to")}
	}
	result := d.splice(list.Range(), elements, quote(file, escapeRuns().ReplaceAllStringFunc(join(words), separate)))
	if bytes.HasPrefix(content, byteOrderMark) {
		result = slices.Concat(byteOrderMark, result)
	}
	if !r.endsWith(file, result, len(elements), words) {
		return nil, nil, &Error{File: file, Err: errors.New("the action would not read back as it was given: HCL needs text in UTF-8 and normal form C, and a comma after the last action")}
	}
	script, err = r.Parse(file, result)
	return result, script, err
}

// escapeRuns are the texts that HCL cannot escape, such as $${. They are always inside single quotes.
var escapeRuns = lazy.Regexp(`[$%]{2,}\{?`)

func separate(run string) string {
	signs := strings.TrimSuffix(run, "{")
	return strings.Join(strings.Split(signs, ""), "''") + run[len(signs):]
}

func (r Reader) endsWith(file string, content []byte, index int, words []string) bool {
	d, err := r.open(file, content)
	if err != nil {
		return false
	}
	_, list := d.migration()
	if list == nil {
		return false
	}
	elements, _ := hcl.ExprList(list)
	var text string
	if len(elements) != index+1 || gohcl.DecodeExpression(elements[index], d.context, &text).HasErrors() {
		return false
	}
	read, err := Split(text)
	return err == nil && slices.Equal(read, words)
}

func describe(sides []Side) string {
	if len(sides) == 0 {
		return "a move between backends"
	}
	texts := make([]string, len(sides))
	for i, side := range sides {
		texts[i] = fmt.Sprintf("%q in workspace %q", side.Dir, side.Workspace)
	}
	return strings.Join(texts, " and ")
}

// splice adds an element on a line of its own if the closing bracket has one, and otherwise after the last.
func (d *document) splice(list hcl.Range, elements []hcl.Expression, literal string) []byte {
	text := d.text
	closing := list.End.Byte - 1
	lineStart := func(at int) int { return bytes.LastIndexByte(text[:at], '\n') + 1 }
	indent := func(at int) string {
		line := string(text[lineStart(at):at])
		return line[:len(line)-len(strings.TrimLeft(line, " \t"))]
	}
	end := closing
	comma := ""
	margin := indent(closing) + "  "
	if len(elements) > 0 {
		last := elements[len(elements)-1].Range()
		end = last.End.Byte
		comma = ","
		if last.Start.Line > list.Start.Line {
			margin = indent(last.Start.Byte)
		}
	}
	line := lineStart(closing)
	if indent(closing) != string(text[line:closing]) {
		return slices.Concat(text[:end], []byte(strings.TrimLeft(comma+" ", " ")+literal), text[end:])
	}
	end = min(end, line)
	if tokens, _ := hclsyntax.LexExpression(text[end:closing], d.file, hcl.InitialPos); slices.ContainsFunc(tokens, func(t hclsyntax.Token) bool { return t.Type == hclsyntax.TokenComma }) {
		comma = ""
	}
	if !d.isJSON {
		literal += ","
	}
	if bytes.HasSuffix(text[:line], []byte("\r\n")) {
		literal += "\r"
	}
	return slices.Concat(text[:end], []byte(comma), text[end:line], []byte(margin+literal+"\n"), text[line:])
}

func isJSON(file string) bool { return filepath.Ext(file) == ".json" }

// quote writes a string that HCL will not interpolate. It does so in JSON too.
func quote(file, text string) string {
	if !isJSON(file) {
		return tfconfig.Quote(text)
	}
	return quoteJSON(strings.NewReplacer("${", "$${", "%{", "%%{").Replace(text))
}

func quoteJSON(text string) string {
	var out strings.Builder
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(text) // A string always encodes.
	return strings.TrimSpace(out.String())
}

// attribute has a value that is written already.
type attribute struct{ name, value string }

func skeleton(file string, sides []Side) []byte {
	kind := State
	prefixes := []string{""}
	if len(sides) == 2 {
		kind = MultiState
		prefixes = []string{"from_", "to_"}
	}
	var attributes []attribute
	for i, prefix := range prefixes {
		attributes = append(attributes, attribute{prefix + "dir", quote(file, sides[i].Dir)}, attribute{prefix + "workspace", quote(file, sides[i].Workspace)})
	}
	return newFile(file, kind, append(attributes, attribute{"actions", "[\n      ]"}))
}

// newFile names the migration after the file.
func newFile(file string, kind Type, attributes []attribute) []byte {
	name := strings.TrimSuffix(filepath.Base(file), filepath.Ext(file))
	lines := make([]string, len(attributes))
	if isJSON(file) {
		for i, a := range attributes {
			lines[i] = fmt.Sprintf("      %q: %s", a.name, a.value)
		}
		return fmt.Appendf(nil, "{\n  \"migration\": {\n    %q: { %s: {\n%s\n    } }\n  }\n}\n", kind, quoteJSON(name), strings.Join(lines, ",\n"))
	}
	for i, a := range attributes {
		lines[i] = a.name + " = " + a.value
	}
	return hclwrite.Format(fmt.Appendf(nil, "migration %q %s {\n%s\n}\n", kind, tfconfig.Quote(name), strings.Join(lines, "\n")))
}

func quoteList(file string, texts []string) string {
	var quoted []string
	for _, text := range texts {
		quoted = append(quoted, quote(file, text))
	}
	return "[" + strings.Join(quoted, ", ") + "]"
}

// NewCopy returns a backend migration.
func (r Reader) NewCopy(file string, c Copy) ([]byte, error) {
	attributes := slices.DeleteFunc([]attribute{
		{"source", quote(file, c.Source)}, {"destination", quote(file, c.Destination)},
		{"workspace", quote(file, c.Workspace)}, {"to_workspace", quote(file, c.ToWorkspace)},
		{"all_workspaces", fmt.Sprint(c.AllWorkspaces)}, {"overwrite", fmt.Sprint(c.Overwrite)}, {"skip_plan", fmt.Sprint(c.SkipPlan)},
		{"discard", quoteList(file, c.Discard)}, {"drop_protections", quoteList(file, c.DropProtections)}, {"retire_source", fmt.Sprint(c.RetireSource)},
	}, func(a attribute) bool { return a.value == `""` || a.value == "false" || a.value == "[]" })
	content := newFile(file, Backend, attributes)
	script, err := r.Parse(file, content)
	if err == nil && !reflect.DeepEqual(*script.Copy, c) {
		err = &Error{File: file, Err: errors.New("the locations would not read back as they were given")}
	}
	return content, err
}
