package repository

import (
	"cmp"
	"context"
	"io/fs"
	"path/filepath"
	"slices"

	"github.com/tfsurgeon/tfsurgeon/internal/terraform/remotestate"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/terragrunt"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/tffile"
)

// Readers finds the root modules and units of the repository that read home's outputs, or may. Its state is at address.
func Readers(ctx context.Context, home Home, address remotestate.Address) (readers []Sharer, err error) {
	top := cmp.Or(Top(home.Dir), home.Dir)
	var files []string
	_, err = listFolders(ctx, top, func(path string, entry fs.DirEntry) {
		if !entry.Type().IsRegular() || !tffile.IsConfig(filepath.Base(path)) {
			return
		}
		if src, err := tffile.Read(path); err == nil && address.MayBeReadIn(path, src) {
			files = append(files, path)
		}
	})
	if err == nil && len(files) > 0 {
		readers, err = Sharers(ctx, home, files)
	}
	if err != nil || home.Unit == nil {
		return readers, err
	}
	dependents, err := terragrunt.Dependents(ctx, top, home.Binary, home.Dir)
	for _, dir := range dependents {
		if !slices.ContainsFunc(readers, func(other Sharer) bool { return other.Dir == dir }) {
			reader := Sharer{Dir: dir, Terragrunt: true}
			reader.Unit, reader.Err = terragrunt.Load(ctx, dir, home.Binary)
			readers = append(readers, reader)
		}
	}
	return readers, err
}
