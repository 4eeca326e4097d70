package tfconfig

import (
	"fmt"
	"path/filepath"
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfsurgeon/tfsurgeon/internal/terraform/tffile"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

// Move is a moved block. Its addresses are relative to its module.
type Move struct{ From, To string }

// Moves reads a module's moved blocks.
func (c *Config) Moves(m *Module) (moves []Move, err error) {
	blocks, err := c.blocks(m, "moved")
	for _, block := range blocks {
		if move := endsOf(block); move.From != "" && move.To != "" {
			moves = append(moves, move)
		}
	}
	return moves, err
}

// Missing returns those of the moved and removed blocks that the root module lacks, in whatever file or spelling.
// It refuses a removed block whose address has one that may destroy, since the order of files would decide between them.
func (c *Config) Missing(wanted []Block) (missing []Block, err error) {
	present, err := c.blocks(c.Root, "moved", "removed")
	if err != nil {
		return nil, err
	}
	stated := map[Move]bool{}
	destroying := map[Move]hcl.Range{}
	for _, block := range present {
		ends := endsOf(block)
		stated[ends] = true
		if block.Type == "removed" && !spares(block) {
			destroying[ends] = block.DefRange
		}
	}
	for _, block := range wanted {
		ends := Move{block.address("from"), block.address("to")}
		if at, found := destroying[ends]; found {
			return nil, fmt.Errorf("%s line %d has a removed block for %s already, without destroy = false; set that in its lifecycle, or delete it",
				filepath.Base(at.Filename), at.Start.Line, ends.From)
		}
		if !stated[ends] {
			missing = append(missing, block)
		}
	}
	return missing, nil
}

// endsOf reads a moved block, or a removed one, which has no To.
func endsOf(block *hcl.Block) Move {
	args := arguments(block.Body)
	return Move{addressIn(args["from"]), addressIn(args["to"])}
}

// spares reports whether a removed block says destroy = false.
func spares(removed *hcl.Block) bool {
	content, _, _ := removed.Body.PartialContent(&hcl.BodySchema{Blocks: []hcl.BlockHeaderSchema{{Type: "lifecycle"}}})
	return slices.ContainsFunc(content.Blocks, func(lifecycle *hcl.Block) bool {
		destroy := arguments(lifecycle.Body)["destroy"]
		if destroy == nil {
			return false
		}
		v, _ := destroy.Expr.Value(nil)
		return v.RawEquals(cty.False) || v.RawEquals(cty.StringVal("false"))
	})
}

// address spells the address in one of the block's arguments as addressIn does.
func (b Block) address(name string) string {
	for _, attr := range b.Attrs {
		if attr.Name == name {
			traversal, _ := hclsyntax.ParseTraversalAbs([]byte(valueText(attr.Value)), "", hcl.InitialPos)
			return traversalText(traversal)
		}
	}
	return ""
}

// blocks reads a module's blocks of some types that have no labels.
func (c *Config) blocks(m *Module, types ...string) (blocks hcl.Blocks, err error) {
	names, err := configFiles(m.Dir, c.openTofu)
	if err != nil {
		return nil, err
	}
	schema := &hcl.BodySchema{}
	for _, blockType := range types {
		schema.Blocks = append(schema.Blocks, hcl.BlockHeaderSchema{Type: blockType})
	}
	for _, name := range names {
		path := filepath.Join(m.Dir, name)
		src, err := tffile.Read(path)
		if err != nil {
			return nil, fmt.Errorf("reading the configuration: %w", err)
		}
		file, diags := tffile.Parse(path, src)
		if diags.HasErrors() {
			return nil, fmt.Errorf("reading the configuration: %w", diags)
		}
		content, _, _ := file.Body.PartialContent(schema)
		blocks = append(blocks, content.Blocks...)
	}
	return blocks, nil
}

func addressIn(attr *hcl.Attribute) string {
	if attr == nil {
		return ""
	}
	traversal, _ := hcl.AbsTraversalForExpr(attr.Expr) // Terraform reports one that is no address
	return traversalText(traversal)
}

// Relocation is a move of an instance, a resource or a module, as a moved block would state it.
type Relocation struct{ From, To statefile.Addr }
