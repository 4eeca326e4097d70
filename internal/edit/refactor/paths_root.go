package refactor

import (
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfsurgeon/tfsurgeon/internal/base/termtext"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/tfconfig"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/tffile"
)

// This file sees to the paths that start where Terraform runs, when a block goes to another root module.

// fileCalls are the calls of file() and its like.
func (b *block) fileCalls() (calls []*hclsyntax.FunctionCallExpr) {
	var root hclsyntax.Node = b.syntax
	if b.local != nil {
		root = b.local
	}
	_ = hclsyntax.VisitAll(root, func(node hclsyntax.Node) hcl.Diagnostics {
		call, isCall := node.(*hclsyntax.FunctionCallExpr)
		if isCall && len(call.Args) > 0 && (strings.HasPrefix(call.Name, "file") || call.Name == "templatefile" || call.Name == "abspath") {
			calls = append(calls, call)
		}
		return nil
	})
	return calls
}

// provisioners are those of one kind, or with "" all.
func (b *block) provisioners(kind string) []*hclsyntax.Block {
	return slices.DeleteFunc(slices.Clone(b.syntax.Body.Blocks), func(nested *hclsyntax.Block) bool {
		return nested.Type != "provisioner" || (kind != "" && !slices.Contains(nested.Labels, kind))
	})
}

// workingPaths are the expressions that Terraform takes for paths.
func (b *block) workingPaths() (paths []hclsyntax.Expression) {
	for _, call := range b.fileCalls() {
		paths = append(paths, call.Args[0])
	}
	for _, provisioner := range b.provisioners("") {
		for _, name := range []string{"working_dir", "source", "script"} {
			if argument := provisioner.Body.Attributes[name]; argument != nil {
				paths = append(paths, argument.Expr)
			}
		}
		if scripts := provisioner.Body.Attributes["scripts"]; scripts != nil {
			if list, isList := scripts.Expr.(*hclsyntax.TupleConsExpr); isList {
				paths = append(paths, list.Exprs...)
			}
		}
	}
	return paths
}

// isInCommand reports a reference that a local command sees. The command keeps its working directory, so the path holds as it is.
func (b *block) isInCommand(r *reference) bool {
	holds := func(expr hclsyntax.Expression) bool { return spanOf(expr.Range()).contains(r.at) }
	runs := func(provisioner *hclsyntax.Block) bool { return spanOf(provisioner.Range()).contains(r.at) }
	return slices.ContainsFunc(b.provisioners("local-exec"), runs) && !slices.ContainsFunc(b.workingPaths(), holds)
}

func (p rebasing) workingPaths(b *block) (splices []splice) {
	for _, expr := range b.workingPaths() {
		if start, isText := b.startOfText(expr); isText && isRelative(start) {
			opened := expr.Range().Start.Byte + 1
			splices = append(splices, splice{span{opened, opened}, strings.Trim(tfconfig.Quote(p.back+"/"), `"`)})
		}
	}
	for _, provisioner := range b.provisioners("local-exec") {
		if provisioner.Body.Attributes["working_dir"] == nil {
			splices = append(splices, b.file.argumentSplices(provisioner, 1, []string{"working_dir = " + tfconfig.Quote(p.back)})...)
		}
	}
	return splices
}

// startOfText is what a quoted string begins with, unless that is an interpolation.
func (b *block) startOfText(expr hclsyntax.Expression) (string, bool) {
	template, isText := expr.(*hclsyntax.TemplateExpr)
	if !isText || len(template.Parts) == 0 || b.file.src[template.SrcRange.Start.Byte] != '"' {
		return "", false
	}
	first, isLiteral := template.Parts[0].(*hclsyntax.LiteralValueExpr)
	if !isLiteral || first.Val.Type() != cty.String {
		return "", false
	}
	return first.Val.AsString(), true
}

// hasComputedPath reports a path of which it cannot be told whether it is relative.
func (b *block) hasComputedPath() bool {
	return slices.ContainsFunc(b.workingPaths(), func(expr hclsyntax.Expression) bool {
		_, isText := b.startOfText(expr)
		return !isText && !strings.Contains(b.file.text(spanOf(expr.Range())), "path.")
	})
}

func (b *block) usesFiles() bool {
	callsFolder := b.syntax.Type == "module" && tffile.IsLocalSource(constant(b.argument("source")))
	readsPath := slices.ContainsFunc(b.references, func(r *reference) bool { return strings.HasPrefix(r.key, "path.") })
	startsRelative := slices.ContainsFunc(b.workingPaths(), func(expr hclsyntax.Expression) bool {
		start, isText := b.startOfText(expr)
		return isText && isRelative(start)
	})
	return callsFolder || readsPath || startsRelative || len(b.provisioners("local-exec")) > 0
}

func isRelative(name string) bool {
	return !path.IsAbs(name) && !filepath.IsAbs(name) && !strings.HasPrefix(name, "~")
}

// readOfRoot finds a use of the root module's folder in the local module that a block calls, or in those below. It is nil if there is none.
func readOfRoot(call *block, seen map[string]bool) (*reference, error) {
	source := constant(call.argument("source"))
	dir := filepath.Join(filepath.Dir(call.file.path), source)
	if call.syntax.Type != "module" || !tffile.IsLocalSource(source) || seen[dir] {
		return nil, nil
	}
	seen[dir] = true
	m, err := load(dir)
	if err != nil {
		return nil, err
	}
	for _, b := range m.blocks {
		for _, r := range b.references {
			if r.key == "path.root" || r.key == "path.cwd" {
				return r, nil
			}
		}
		if r, err := readOfRoot(b, seen); r != nil || err != nil {
			return r, err
		}
	}
	return nil, nil
}

// checkPaths refuses what would lead elsewhere from the new root module, and names what may.
func (s *splitting) checkPaths() error {
	var computed []string
	for _, b := range s.from.blocks {
		if !s.travels[b] {
			continue
		}
		if s.Source.UnitDir != "" && !s.present[b] && b.usesFiles() {
			return byHand("%s uses files or runs commands in its module's folder, which another unit does not get", b.name())
		}
		r, err := readOfRoot(b, map[string]bool{})
		if err != nil {
			return err
		}
		if r != nil {
			return fmt.Errorf("in %s, %s, which would be another folder. Give the module that path in a variable first", b.key, r)
		}
		if b.hasComputedPath() {
			computed = append(computed, b.name())
		}
	}
	if len(computed) > 0 {
		s.result.Notes = append(s.result.Notes, "These compute a path. If it is a relative one, it now starts in the other root module: "+termtext.Some(computed, mostReferencesListed)+".")
	}
	return nil
}
