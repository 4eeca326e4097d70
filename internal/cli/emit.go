package cli

import (
	"bytes"
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/tfsurgeon/tfsurgeon/internal/hcledit"
	"github.com/tfsurgeon/tfsurgeon/internal/txn"
)

// emitFlags are those of a command that can write blocks instead of a state.
type emitFlags struct {
	emit bool
	out  string
}

func addEmitFlags(cmd *cobra.Command, blockType string) *emitFlags {
	e := &emitFlags{}
	cmd.Flags().BoolVar(&e.emit, "emit", false, "write "+blockType+" blocks for review, and leave the state alone")
	cmd.Flags().StringVar(&e.out, "out", blockType+".tf", "the root module's `FILE` that --emit appends to")
	return e
}

// emit proposes to append blocks to a file of the root module, in place of any change to the state.
// A block that the file holds already is left out.
func (w *write) emit(side *txn.Side, flags *emitFlags, blocks []hcledit.Block) error {
	if filepath.Base(flags.out) != flags.out || filepath.Ext(flags.out) != ".tf" && filepath.Ext(flags.out) != ".tofu" {
		return usageErrorf("--out takes a plain file name that ends in .tf")
	}
	path, err := filepath.Abs(filepath.Join(cmp.Or(side.Target.RootDir, w.f.flags.dir), flags.out))
	if err != nil {
		return err
	}
	content, err := os.ReadFile(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	existing := bytes.ReplaceAll(content, []byte("\r\n"), []byte("\n"))
	var fresh []hcledit.Block
	for _, block := range blocks {
		if len(existing) == 0 || !bytes.Contains(existing, hcledit.Render(block)) {
			fresh = append(fresh, block)
		}
	}
	var proposal txn.Proposal
	if len(fresh) > 0 {
		proposal.Files = []txn.File{{Path: path, Content: hcledit.Append(content, hcledit.Render(fresh...)), Base: append([]byte{}, content...)}}
	}
	return side.Propose(proposal)
}
