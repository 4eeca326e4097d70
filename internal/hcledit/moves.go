package hcledit

import (
	"fmt"
	"os"
	"path/filepath"

	"github.com/hashicorp/hcl/v2"

	"github.com/tfsurgeon/tfsurgeon/internal/tffile"
)

// Move is a moved block. Its addresses are relative to its module.
type Move struct{ From, To string }

// Moves reads a module's moved blocks.
func (c *Config) Moves(m *Module) (moves []Move, err error) {
	names, err := configFiles(m.Dir, c.openTofu)
	if err != nil {
		return nil, err
	}
	for _, name := range names {
		path := filepath.Join(m.Dir, name)
		src, err := os.ReadFile(path)
		if err != nil {
			return nil, fmt.Errorf("reading the configuration: %w", err)
		}
		file, diags := tffile.Parse(path, src)
		if diags.HasErrors() {
			return nil, fmt.Errorf("reading the configuration: %w", diags)
		}
		content, _, _ := file.Body.PartialContent(&hcl.BodySchema{Blocks: []hcl.BlockHeaderSchema{{Type: "moved"}}})
		for _, block := range content.Blocks {
			args := arguments(block.Body)
			if move := (Move{addressIn(args["from"]), addressIn(args["to"])}); move.From != "" && move.To != "" {
				moves = append(moves, move)
			}
		}
	}
	return moves, nil
}

func addressIn(attr *hcl.Attribute) string {
	if attr == nil {
		return ""
	}
	traversal, _ := hcl.AbsTraversalForExpr(attr.Expr) // Terraform reports one that is no address
	return traversalText(traversal)
}
