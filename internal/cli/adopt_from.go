package cli

import (
	"context"
	"fmt"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/tfsurgeon/tfsurgeon/internal/adoption/engine"
	"github.com/tfsurgeon/tfsurgeon/internal/adoption/inventory"
	"github.com/tfsurgeon/tfsurgeon/internal/base/textenc"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/tffile"
	"github.com/tfsurgeon/tfsurgeon/internal/write/repair/rebuild"
)

func newInventorySource(f *factory, cmd *cobra.Command) adoptSource {
	var rows []inventory.Row
	path := cmd.Flags().String("from", "", "adopt the objects that `FILE` lists, as CSV, TSV, JSON or import blocks; - is standard input")
	return adoptSource{
		flag: "from",
		prepare: func(ctx context.Context) (err error) {
			rows, err = f.readInventory(ctx, *path)
			return err
		},
		requests: func(_ context.Context, w *write, b *batch) (requests []engine.Request, _ error) {
			if isConfiguration(f.InputPath(*path), f.Root(w.Sides[0].Target).Dir) {
				b.advice = fmt.Sprintf("The inventory is part of the root module, so one import block that fails stops every plan. "+
					"To adopt the others and see each cause, move %s out of the root module and name it there.", *path)
			}
			for _, row := range rows {
				request := engine.Request{Address: row.Target(), ID: row.ID, Identity: row.Identity, Provider: row.Provider}
				if request.Address == "" {
					request.Type = row.Type
				}
				requests = append(requests, request)
				b.Origins = append(b.Origins, row.Origin)
			}
			return requests, nil
		},
	}
}

// isConfiguration reports whether Terraform reads the file as part of the module in dir.
func isConfiguration(path, dir string) bool {
	parent, _ := os.Stat(filepath.Dir(path))
	module, _ := os.Stat(dir)
	return os.SameFile(parent, module) && tffile.IsConfig(filepath.Base(path))
}

func (f *factory) readInventory(ctx context.Context, path string) ([]inventory.Row, error) {
	data, err := f.readInput(ctx, path, textenc.MaxText)
	if err != nil {
		return nil, fmt.Errorf("the inventory cannot be read: %w", err)
	}
	if rebuild.CanRead(data) {
		target, _ := f.Target(ctx) // It only keeps a password in --state out of the command.
		return nil, fmt.Errorf("%s is no inventory. If it is a saved plan or the output of `show -json`, and the state is lost, rebuild that: %s",
			inputName(path), f.Command(target, "repair", "--restore", path))
	}
	path = inputName(path)
	rows, err := inventory.Read(path, data)
	if err == nil && len(rows) == 0 {
		f.Warnf("%s lists no objects", path)
	}
	return rows, err
}
