package script

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfsurgeon/tfsurgeon/internal/base/textenc"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/tffile"
)

// Reader reads files. Relative paths start from Dir ("" is the working directory), and Env is as os.Environ gives it.
type Reader struct {
	Dir string
	Env []string
}

func (r Reader) getenv(name string) string {
	for _, entry := range slices.Backward(r.Env) {
		if value, set := strings.CutPrefix(entry, name+"="); set {
			return value
		}
	}
	return ""
}

func within(dir, path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(dir, path)
}

func readFile(path string, limit textenc.Limit) ([]byte, error) {
	data, err := limit.ReadFile(path)
	if cause, ok := errors.AsType[*fs.PathError](err); ok {
		return nil, &Error{File: path, Err: cause.Err}
	}
	return data, err
}

// document is a migration or settings file being read, and the problems found in it so far.
type document struct {
	Reader
	file     string
	text     []byte
	isJSON   bool
	body     hcl.Body
	context  *hcl.EvalContext
	problems []*Error
}

func (r Reader) open(file string, data []byte) (*document, error) {
	d := &document{Reader: r, file: file, isJSON: isJSON(file)}
	var err error
	d.text, _, err = textenc.MaxScript.Decode(data)
	if !d.isJSON && filepath.Ext(file) != ".hcl" {
		err = errors.New("the name must end in .hcl or .json, in lower case")
	}
	if err != nil {
		return nil, &Error{File: file, Err: err}
	}
	parsed, diags := tffile.Parse(file, d.text)
	endsLinesInCR := bytes.ContainsRune(d.text, '\r') && !bytes.ContainsRune(d.text, '\n')
	if diags.HasErrors() && endsLinesInCR && !d.isJSON {
		return nil, &Error{File: file, Err: errors.New("its lines end in CR alone, which HCL does not allow; save it with LF or CRLF")}
	}
	if !d.check(diags) {
		return nil, d.err()
	}
	env := cty.MapValEmpty(cty.String)
	values := map[string]cty.Value{}
	for _, entry := range r.Env {
		name, value, _ := strings.Cut(entry, "=")
		values[name] = cty.StringVal(value)
	}
	if len(values) > 0 {
		env = cty.MapVal(values)
	}
	d.body = parsed.Body
	d.context = &hcl.EvalContext{Variables: map[string]cty.Value{"env": env}}
	return d, nil
}

func (d *document) fail(line int, format string, args ...any) {
	d.problems = append(d.problems, &Error{File: d.file, Line: line, Err: fmt.Errorf(format, args...)})
}

// check keeps the errors among diags, and reports whether there were none.
func (d *document) check(diags hcl.Diagnostics) bool {
	lines := map[int]bool{}
	for _, diag := range diags {
		line := 0
		if diag.Subject != nil {
			line = diag.Subject.Start.Line
		}
		// A value that could not be worked out is reported again as unsuitable.
		if diag.Severity != hcl.DiagError || (lines[line] && diag.Summary == "Unsuitable value type") {
			continue
		}
		lines[line] = true
		if diag.Summary == "Missing map element" {
			diag.Summary = "Unset environment variable"
		}
		d.fail(line, "%s: %s", diag.Summary, diag.Detail)
	}
	return !diags.HasErrors()
}

func (d *document) err() error {
	slices.SortStableFunc(d.problems, func(a, b *Error) int { return a.Line - b.Line })
	errs := make([]error, len(d.problems))
	for i, problem := range d.problems {
		errs[i] = problem
	}
	return errors.Join(errs...)
}

const terraformsOwn = "a file for Terraform's own `terraform state migrate`, which shares only the name with tfmigrate"

// kindsOfFile says what a file is by a name at its top level.
var kindsOfFile = []struct{ name, kind string }{
	{"migration", "a migration file"},
	{"tfmigrate", "a settings file"},
	{"records", "a history file"},
	{"lineage", "a state"},
	{"state_store_provider", terraformsOwn},
	{"from", terraformsOwn},
}

func (d *document) has(name string) bool {
	if body, ok := d.body.(*hclsyntax.Body); ok {
		return slices.ContainsFunc(body.Blocks, func(b *hclsyntax.Block) bool { return b.Type == name })
	}
	content, _, _ := d.body.PartialContent(&hcl.BodySchema{Attributes: []hcl.AttributeSchema{{Name: name}}})
	return content.Attributes[name] != nil
}

// only returns the file's one block, or nil after noting why not.
func (d *document) only(name string, labels ...string) *hcl.Block {
	if !d.has(name) {
		for _, other := range kindsOfFile {
			if d.has(other.name) {
				d.fail(0, "this is %s; it has no %s block", other.kind, name)
				return nil
			}
		}
	}
	content, diags := d.body.Content(&hcl.BodySchema{Blocks: []hcl.BlockHeaderSchema{{Type: name, LabelNames: labels}}})
	if d.check(diags) && len(content.Blocks) == 0 {
		d.fail(0, "there is no %s block", name)
	}
	if len(content.Blocks) == 0 {
		return nil
	}
	for _, extra := range content.Blocks[1:] {
		d.fail(extra.DefRange.Start.Line, "a file holds only one %s block", name)
	}
	return content.Blocks[0]
}
