package terragrunt

import (
	"path"
	"path/filepath"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfsurgeon/tfsurgeon/internal/terraform/tffile"
)

// Reference is a source as one of Terragrunt's files spells it. It is not evaluated, so it can only rule a folder out.
type Reference struct {
	// Text is the expression, or "" if there is none.
	Text string
	// tail is the folders with which any value of it ends. It is "" if that cannot be told.
	tail string
}

// IsPlain reports that the last folder is written out.
func (r Reference) IsPlain() bool { return r.tail != "" }

// IsRemote reports an address that is plainly no folder.
func (r Reference) IsRemote() bool { return remoteSource().MatchString(WithoutFileGetter(r.Text)) }

// EndsLike reports whether what is written out fits the folder.
func (r Reference) EndsLike(dir string) bool {
	return r.IsPlain() && strings.HasSuffix(filepath.ToSlash(dir), "/"+r.tail)
}

// SourceIn returns the source that the unit's own file gives. An included file may give one too.
func SourceIn(unitDir string) Reference {
	blocks, src := blocksOf(ConfigOf(unitDir))
	for _, block := range blocks {
		if block.Type == "terraform" {
			return referenceOf(block, "source", src)
		}
	}
	return Reference{}
}

// blocksOf returns none for a file that is in JSON, or does not parse.
func blocksOf(file string) (hclsyntax.Blocks, []byte) {
	src, err := tffile.Read(file)
	if err != nil {
		return nil, nil
	}
	parsed, diags := tffile.ParseNative(file, src)
	body, native := parsed.Body.(*hclsyntax.Body)
	if diags.HasErrors() || !native {
		return nil, nil
	}
	return body.Blocks, src
}

func referenceOf(block *hclsyntax.Block, argument string, src []byte) Reference {
	attribute := block.Body.Attributes[argument]
	if attribute == nil {
		return Reference{}
	}
	text := string(attribute.Expr.Range().SliceBytes(src))
	template, isString := attribute.Expr.(*hclsyntax.TemplateExpr)
	if !isString {
		return Reference{Text: text}
	}
	return Reference{Text: strings.Trim(text, `"`), tail: tailOf(template)}
}

func tailOf(template *hclsyntax.TemplateExpr) string {
	// unknown stands for each part that would have to be evaluated.
	const unknown = "\x00"
	var address string
	for _, part := range template.Parts {
		value, diags := part.Value(&hcl.EvalContext{})
		if diags.HasErrors() || value.Type() != cty.String || value.IsNull() {
			address += unknown
		} else {
			address += value.AsString()
		}
	}
	address, _, _ = strings.Cut(WithoutFileGetter(address), "?")
	if at := strings.LastIndex(address, unknown); at >= 0 {
		_, address, _ = strings.Cut(address[at:], "/")
	}
	// From the root, each leading .. falls away.
	return strings.TrimPrefix(path.Clean("/"+address), "/")
}
