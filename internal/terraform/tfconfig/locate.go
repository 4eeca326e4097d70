package tfconfig

import (
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfsurgeon/tfsurgeon/internal/terraform/tffile"
)

// Place is where a line falls within a resource block.
type Place struct {
	Resource string       // TYPE.NAME
	Blocks   []BlockPlace // the nested blocks around the line, outermost first
	Argument string       // "" on a block's header
}

// BlockPlace is one nested block: the Index-th of its Type.
type BlockPlace struct {
	Type   string
	Index  int
	Labels []string
}

// Locator maps the lines of one file, as diagnostics give them, to places.
type Locator struct{ body *hclsyntax.Body }

// NewLocator parses src. A file that does not parse has no places.
func NewLocator(src []byte) Locator {
	file, _ := tffile.ParseNative("", src)
	body, _ := file.Body.(*hclsyntax.Body)
	return Locator{body}
}

// At finds the place of a line, counted from 1.
func (l Locator) At(line int) (Place, bool) {
	block, _ := blockAt(l.body, line)
	if block == nil || block.Type != "resource" || len(block.Labels) != 2 {
		return Place{}, false
	}
	place := Place{Resource: block.Labels[0] + "." + block.Labels[1]}
	for {
		nested, index := blockAt(block.Body, line)
		if nested == nil {
			break
		}
		place.Blocks = append(place.Blocks, BlockPlace{nested.Type, index, nested.Labels})
		block = nested
	}
	for name, attr := range block.Body.Attributes {
		if spans(attr.SrcRange, line) {
			place.Argument = name
		}
	}
	return place, true
}

// OutputAt names the output whose block has a line, or gives "".
func (l Locator) OutputAt(line int) string {
	block, _ := blockAt(l.body, line)
	if block == nil || block.Type != "output" {
		return ""
	}
	return strings.Join(block.Labels, "")
}

func blockAt(body *hclsyntax.Body, line int) (*hclsyntax.Block, int) {
	if body == nil {
		return nil, 0
	}
	seen := map[string]int{}
	for _, block := range body.Blocks {
		if spans(block.Range(), line) {
			return block, seen[block.Type]
		}
		seen[block.Type]++
	}
	return nil, 0
}

func spans(r hcl.Range, line int) bool { return r.Start.Line <= line && line <= r.End.Line }

// Resources lists the file's resource blocks, as TYPE.NAME.
func (l Locator) Resources() (names []string) {
	for _, block := range l.blocks() {
		if block.Type == "resource" && len(block.Labels) == 2 {
			names = append(names, block.Labels[0]+"."+block.Labels[1])
		}
	}
	return names
}

// Calls lists the file's module blocks, as module.NAME.
func (l Locator) Calls() (names []string) {
	for _, block := range l.blocks() {
		if block.Type == "module" && len(block.Labels) == 1 {
			names = append(names, "module."+block.Labels[0])
		}
	}
	return names
}

// Moves lists the file's moved blocks, and its removed blocks that destroy nothing as moves with no To.
func (l Locator) Moves() (moves []Move) {
	for _, block := range l.blocks() {
		if block.Type == "moved" || (block.Type == "removed" && spares(block.AsHCLBlock())) {
			moves = append(moves, endsOf(block.AsHCLBlock()))
		}
	}
	return moves
}

// Imports counts the file's import blocks.
func (l Locator) Imports() (count int) {
	for _, block := range l.blocks() {
		if block.Type == "import" {
			count++
		}
	}
	return count
}

func (l Locator) blocks() hclsyntax.Blocks {
	if l.body == nil {
		return nil
	}
	return l.body.Blocks
}
