package remotestate

import (
	"bytes"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfsurgeon/tfsurgeon/internal/terraform/tfconfig"
)

// Candidate is a state that is yet to be stored, for its readers to be planned against.
type Candidate struct {
	Address Address
	// Dir is its root module or Terragrunt unit, or "".
	Dir string
	// State may hold secrets.
	State []byte
}

// Redirect rewrites a file so that each data source which reads one of the candidates reads the file at the same place in paths.
// Terraform itself works out which do, so variables, locals and for_each need no evaluation here.
func Redirect(name string, src []byte, candidates []Candidate, paths []string) []byte {
	out := bytes.Clone(src)
	var redirected []byte
	for _, block := range slices.Backward(blocksIn(name, src)) {
		if block.Body.Attributes["config"] == nil {
			continue
		}
		at := block.Range()
		text := redirectBlock(src[:at.End.Byte], block, candidates, paths)[at.Start.Byte:]
		if at.Start.Column > 1 { // It may be that of a check.
			out = slices.Concat(out[:at.Start.Byte], text, out[at.End.Byte:])
			continue
		}
		// It goes to the end, so that the lines in Terraform's errors stay the user's.
		out = slices.Concat(out[:at.Start.Byte], bytes.Repeat([]byte("\n"), at.End.Line-at.Start.Line), out[at.End.Byte:])
		redirected = slices.Concat(redirected, []byte("\n"), text, []byte("\n"))
	}
	return append(out, redirected...)
}

func redirectBlock(src []byte, block *hclsyntax.Block, candidates []Candidate, paths []string) []byte {
	original := map[string]string{"workspace": "null"}
	var arguments []*hclsyntax.Attribute
	for _, name := range []string{"backend", "config", "workspace"} {
		if argument := block.Body.Attributes[name]; argument != nil {
			original[name] = "(" + string(argument.Expr.Range().SliceBytes(src)) + "\n)"
			arguments = append(arguments, argument)
		}
	}
	choices := map[string][]string{}
	var tests []string
	for i, candidate := range candidates {
		tests = append(tests, candidate.Address.test(original))
		choices["backend"] = append(choices["backend"], tfconfig.Quote(localBackend))
		choices["config"] = append(choices["config"], "{ path = "+tfconfig.Quote(paths[i])+" }")
		choices["workspace"] = append(choices["workspace"], "null")
	}
	chosen := "index([" + strings.Join(tests, ", ") + ", true], true)"
	slices.SortFunc(arguments, func(a, b *hclsyntax.Attribute) int { return b.SrcRange.Start.Byte - a.SrcRange.Start.Byte })
	for _, argument := range arguments {
		// A tuple, unlike a condition, lets its elements differ in type.
		expr := "[" + strings.Join(choices[argument.Name], ", ") + ", " + original[argument.Name] + "][" + chosen + "]"
		at := argument.Expr.Range()
		src = slices.Concat(src[:at.Start.Byte], []byte(expr), src[at.End.Byte:])
	}
	return src
}

// test is an expression that is true where a data source with these arguments reads the state.
func (a Address) test(arguments map[string]string) string {
	setting := func(name, fallback string) string {
		return fmt.Sprintf("try(coalesce(%s.%s), %s)", arguments["config"], name, tfconfig.Quote(fallback))
	}
	workspace := fmt.Sprintf("coalesce(%s, %q)", arguments["workspace"], defaultWorkspace)
	tests := []string{arguments["backend"] + " == " + tfconfig.Quote(a.Backend)}
	if a.Backend == localBackend {
		ofWorkspace := fmt.Sprintf(`format("%%s/%%s/terraform.tfstate", %s, %s)`, setting("workspace_dir", "terraform.tfstate.d"), workspace)
		path := fmt.Sprintf("%s == %q ? %s : %s", workspace, defaultWorkspace, setting("path", "terraform.tfstate"), ofWorkspace)
		return tests[0] + " && abspath(" + path + ") == " + tfconfig.Quote(a.Settings["path"])
	}
	if a.Backend == remoteBackend {
		name := fmt.Sprintf(`try(coalesce(%s.workspaces.name), format("%%s%%s", %[1]s.workspaces.prefix, %s), "")`, arguments["config"], workspace)
		tests = append(tests, setting("organization", "")+" == "+tfconfig.Quote(a.Settings["organization"]))
		return strings.Join(append(tests, name+" == "+tfconfig.Quote(a.Settings["name"])), " && ")
	}
	tests = append(tests, workspace+" == "+tfconfig.Quote(a.Workspace))
	for _, name := range slices.Sorted(maps.Keys(a.Settings)) {
		tests = append(tests, setting(name, locating[a.Backend][name])+" == "+tfconfig.Quote(a.Settings[name]))
	}
	return strings.Join(tests, " && ")
}
