package terragrunt

import (
	"bytes"
	"context"
	"encoding/json"
	"maps"
	"path/filepath"
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfsurgeon/tfsurgeon/internal/terraform/tffile"
)

// outputsUsed lists the outputs of a dependency to which the unit's files refer. It is not known if they may use any.
func (u *Unit) outputsUsed(ctx context.Context, dependency string) (used []string, known bool) {
	files := u.filesRead(ctx)
	for _, file := range files {
		src, err := tffile.Read(file)
		if err != nil {
			return nil, false
		}
		if !bytes.Contains(src, []byte("dependency")) {
			continue
		}
		inFile, known := outputsUsedIn(file, src, dependency)
		if !known {
			return nil, false
		}
		used = append(used, inFile...)
	}
	return used, len(files) > 0
}

// filesRead lists the unit's file, and those that it includes or reads. It is empty if Terragrunt does not say.
func (u *Unit) filesRead(ctx context.Context) []string {
	result := u.program.run(ctx, u.Dir, environ(), "find", "--json", "--reading", "--include")
	var units []struct {
		Path    string
		Include map[string]string
		Reading []string
	}
	if result.err != nil || json.Unmarshal(result.stdout, &units) != nil {
		return nil
	}
	for _, unit := range units {
		if resolve(u.Dir, unit.Path) != u.Dir {
			continue
		}
		files := []string{ConfigOf(u.Dir)}
		for _, path := range slices.AppendSeq(unit.Reading, maps.Values(unit.Include)) {
			files = append(files, resolve(u.Dir, path))
		}
		return files
	}
	return nil
}

func outputsUsedIn(file string, src []byte, dependency string) (used []string, known bool) {
	tokens, diags := hclsyntax.LexConfig(src, file, hcl.InitialPos)
	if diags.HasErrors() || filepath.Ext(file) == ".json" {
		return nil, false
	}
	for i, token := range tokens {
		if string(token.Bytes) != "dependency" {
			continue
		}
		rest := tokens[i+1:] // The end of the file is a token too.
		startsBlock := token.Type == hclsyntax.TokenIdent && slices.Contains([]hclsyntax.TokenType{hclsyntax.TokenOQuote, hclsyntax.TokenIdent}, rest[0].Type)
		steps := attributeSteps(rest)
		isAnother := len(steps) > 0 && steps[0] != dependency
		if startsBlock || isAnother {
			continue
		}
		if len(steps) < 3 || steps[1] != "outputs" {
			return nil, false
		}
		used = append(used, steps[2])
	}
	return used, true
}

// attributeSteps returns a, b and c of tokens that begin with .a.b.c.
func attributeSteps(tokens hclsyntax.Tokens) (steps []string) {
	for len(tokens) > 1 && tokens[0].Type == hclsyntax.TokenDot && tokens[1].Type == hclsyntax.TokenIdent {
		steps = append(steps, string(tokens[1].Bytes))
		tokens = tokens[2:]
	}
	return steps
}
