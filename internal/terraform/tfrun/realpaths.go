package tfrun

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfsurgeon/tfsurgeon/internal/base/lazy"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/tffile"
)

// pathRewriter edits the scratch copy's configuration, so that a plan there is the one that the user would get:
// abspath and path.cwd give the real location, and a data source's file goes where it harms nothing.
// It only wraps expressions, and keeps their lines.
type pathRewriter struct {
	// mirrorRoot is the copy's name for realRoot, which is "" or a drive.
	mirrorRoot, realRoot string
	outputs              outputFiles
	// keepsBackend is true of a copy with a backend block, in which OpenTofu allows these functions.
	keepsBackend bool
}

// hashFunctions are those with which a module reads a file that one of its data sources wrote.
var hashFunctions = []string{"filebase64", "filebase64sha256", "filebase64sha512", "filemd5", "filesha1", "filesha256", "filesha512"}

var (
	worthRewriting = lazy.Regexp(`abspath|\bcwd\b|` + strings.Join(slices.Concat(outputArguments, hashFunctions), "|"))
	jsonString     = lazy.Regexp(`"(?:[^"\\]|\\.)*"`)
)

// wrapping puts text around a range of the source.
type wrapping struct {
	hcl.Range
	before, after string
}

// rewrite returns a configuration file as the copy should have it. One that does not parse is left for Terraform to report.
func (r pathRewriter) rewrite(name string, src []byte) []byte {
	if !worthRewriting().Match(src) {
		return src
	}
	if strings.HasSuffix(name, ".json") {
		return r.rewriteJSON(name, src)
	}
	file, diags := tffile.ParseNative(name, src)
	if diags.HasErrors() {
		return src
	}
	var wrappings []wrapping
	for _, block := range file.Body.(*hclsyntax.Body).Blocks {
		// These blocks are evaluated before any function exists.
		early := block.Type == "terraform" && !r.keepsBackend
		if !early && block.Type != "variable" {
			wrappings = slices.Concat(wrappings, r.guardOutputs(block), r.wrapPaths(block))
		}
	}
	return wrap(src, wrappings)
}

// guardOutputs wraps the arguments that name a file to write, of a data source or of one in a check block.
func (r pathRewriter) guardOutputs(block *hclsyntax.Block) (wrappings []wrapping) {
	if block.Type == "check" {
		for _, inner := range block.Body.Blocks {
			wrappings = append(wrappings, r.guardOutputs(inner)...)
		}
	}
	if block.Type != "data" && block.Type != "ephemeral" {
		return wrappings
	}
	for _, name := range outputArguments {
		if argument := block.Body.Attributes[name]; argument != nil {
			before, after := r.outputs.guard()
			wrappings = append(wrappings, wrapping{argument.Expr.Range(), before, after})
		}
	}
	return wrappings
}

// wrapPaths finds the expressions that would give away the copy's location. Outer ones come first.
func (r pathRewriter) wrapPaths(top hclsyntax.Node) (wrappings []wrapping) {
	toReal := fmt.Sprintf(", %s, %s)", quoted(r.mirrorRoot), quoted(r.realRoot))
	_ = hclsyntax.VisitAll(top, func(node hclsyntax.Node) hcl.Diagnostics {
		switch expr := node.(type) {
		case *hclsyntax.FunctionCallExpr:
			name := strings.TrimPrefix(expr.Name, "core::")
			if name == "abspath" {
				wrappings = append(wrappings, wrapping{expr.Range(), "replace(", toReal})
			} else if slices.Contains(hashFunctions, name) && len(expr.Args) == 1 && mayNameOutput(expr.Args[0]) {
				before, after := r.outputs.preferDiverted()
				wrappings = append(wrappings, wrapping{expr.Args[0].Range(), before, after})
			}
		case *hclsyntax.ScopeTraversalExpr:
			root := expr.Traversal.RootName()
			last := lastName(expr.Traversal)
			if root == "path" && last == "cwd" {
				wrappings = append(wrappings, wrapping{expr.Range(), "replace(", toReal})
			} else if root == "data" && len(expr.Traversal) > 3 && slices.Contains(outputArguments, last) {
				before, after := r.outputs.undivert()
				wrappings = append(wrappings, wrapping{expr.Range(), before, after})
			}
		case *hclsyntax.RelativeTraversalExpr: // as in data.archive_file.zip[each.key].output_path
			if isDataInstance(expr.Source) && slices.Contains(outputArguments, lastName(expr.Traversal)) {
				before, after := r.outputs.undivert()
				wrappings = append(wrappings, wrapping{expr.Range(), before, after})
			}
		}
		return nil
	})
	return wrappings
}

// mayNameOutput reports a path that can come from a data source. Only such a one is sure to wait for its file.
func mayNameOutput(expr hclsyntax.Expression) bool {
	return slices.ContainsFunc(expr.Variables(), func(reference hcl.Traversal) bool {
		return slices.Contains([]string{"data", "local", "module", "var"}, reference.RootName())
	})
}

func isDataInstance(expr hclsyntax.Expression) bool {
	index, ok := expr.(*hclsyntax.IndexExpr)
	if !ok {
		return false
	}
	collection, ok := index.Collection.(*hclsyntax.ScopeTraversalExpr)
	return ok && collection.Traversal.RootName() == "data"
}

func lastName(traversal hcl.Traversal) string {
	attribute, _ := traversal[len(traversal)-1].(hcl.TraverseAttr)
	return attribute.Name
}

// wrap applies wrappings, which nest or lie apart. Of two on one range, the first is outside.
func wrap(src []byte, wrappings []wrapping) []byte {
	slices.SortStableFunc(wrappings, func(a, b wrapping) int {
		return cmp.Or(a.Start.Byte-b.Start.Byte, b.End.Byte-a.End.Byte)
	})
	var out bytes.Buffer
	var open []wrapping
	copied := 0
	closeUpTo := func(offset int) {
		for len(open) > 0 && open[len(open)-1].End.Byte <= offset {
			innermost := open[len(open)-1]
			open = open[:len(open)-1]
			out.Write(src[copied:innermost.End.Byte])
			copied = innermost.End.Byte
			if bytes.HasPrefix(src[innermost.Start.Byte:], []byte("<<")) {
				out.WriteByte('\n') // A heredoc's last line holds only its marker.
			}
			out.WriteString(innermost.after)
		}
		out.Write(src[copied:offset])
		copied = offset
	}
	for _, w := range wrappings {
		closeUpTo(w.Start.Byte)
		out.WriteString(w.before)
		open = append(open, w)
	}
	closeUpTo(len(src))
	return out.Bytes()
}

// rewriteJSON treats each string of a JSON configuration as the template that it is.
func (r pathRewriter) rewriteJSON(name string, src []byte) []byte {
	outputs := outputArgumentsInJSON(name, src)
	var out bytes.Buffer
	copied := 0
	for _, span := range jsonString().FindAllIndex(src, -1) {
		literal := src[span[0]:span[1]]
		isOutput := outputs[span[0]]
		var text string
		if (!isOutput && !worthRewriting().Match(literal)) || json.Unmarshal(literal, &text) != nil {
			continue
		}
		rewritten := r.rewriteTemplate(text, isOutput)
		if rewritten == text {
			continue
		}
		encoded, _ := json.Marshal(rewritten) // A string always encodes.
		out.Write(src[copied:span[0]])
		out.Write(encoded)
		copied = span[1]
	}
	out.Write(src[copied:])
	return out.Bytes()
}

func (r pathRewriter) rewriteTemplate(text string, isOutput bool) string {
	template, diags := tffile.ParseTemplate("", []byte(text))
	if diags.HasErrors() {
		return text
	}
	text = string(wrap([]byte(text), r.wrapPaths(template)))
	if !isOutput {
		return text
	}
	// A heredoc holds any template as it stands.
	before, after := r.outputs.guard()
	return "${" + before + "chomp(<<TFSURGEON_PATH\n" + text + "\nTFSURGEON_PATH\n)" + after + "}"
}

// outputArgumentsInJSON returns the offsets of the strings that name a data source's file.
func outputArgumentsInJSON(name string, src []byte) map[int]bool {
	body, _ := parseBody(name, src)
	content, _, _ := body.PartialContent(&hcl.BodySchema{Blocks: []hcl.BlockHeaderSchema{{Type: "data", LabelNames: []string{"type", "name"}}}})
	offsets := map[int]bool{}
	for _, block := range content.Blocks {
		for _, name := range outputArguments {
			if expr := argument(block, name); expr != nil {
				offsets[expr.Range().Start.Byte] = true
			}
		}
	}
	return offsets
}

// quoted is a path as an HCL string.
func quoted(path string) string {
	return `"` + strings.NewReplacer(`\`, `\\`, `"`, `\"`, "${", "$${", "%{", "%%{").Replace(path) + `"`
}
