package repository

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"

	"github.com/tfsurgeon/tfsurgeon/internal/terraform/terragrunt"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/tffile"
)

// Sharer is another unit that uses a module, or may. Either Unit or Err is set.
type Sharer struct {
	Dir  string
	Unit *terragrunt.Unit
	Err  error
}

// Sharers finds the other units whose root module is one of the folders in changed, or calls one.
func Sharers(ctx context.Context, own *terragrunt.Unit, changed []string) ([]Sharer, error) {
	top := cmp.Or(Top(own.Dir), around(own))
	folders, err := Folders(ctx, top)
	if err != nil {
		return nil, err
	}
	modules := withCallers(changed, folders)
	named, filterErr := own.UnitsNaming(ctx, top, modules)

	var sharers []Sharer
	isTemplate := false
	for _, folder := range folders {
		// A unit with no source, or one such as "..", names no module.
		inModule := slices.ContainsFunc(modules, func(module string) bool { return tffile.IsWithin(module, folder.Dir) })
		suspect := inModule || filterErr != nil || slices.Contains(named, folder.Dir)
		if !folder.Terragrunt || folder.Dir == own.Dir || !suspect {
			continue
		}
		unit, err := own.Another(ctx, folder.Dir)
		switch {
		case ctx.Err() != nil:
			return nil, ctx.Err()
		case err != nil && isCopiedByStack(terragrunt.ConfigOf(folder.Dir), folders):
			isTemplate = true
		case err != nil:
			sharers = append(sharers, Sharer{Dir: folder.Dir, Err: err})
		case slices.Contains(modules, unit.ModuleDir()):
			sharers = append(sharers, Sharer{Dir: folder.Dir, Unit: unit})
			isTemplate = isTemplate || isCopiedByStack(terragrunt.ConfigOf(folder.Dir), folders)
		}
	}
	if isTemplate || terragrunt.InStack(terragrunt.ConfigOf(own.Dir)) {
		sharers = append(sharers, ungenerated(folders)...)
	}
	return sharers, nil
}

// around stands in for the top of a checkout that has no version control: the folder that holds a unit, its source, and the files that it may include.
func around(unit *terragrunt.Unit) string {
	top := filepath.Dir(unit.Dir)
	for !tffile.IsWithin(top, cmp.Or(unit.ModuleDir(), unit.Dir)) && top != filepath.Dir(top) {
		top = filepath.Dir(top)
	}
	for dir := top; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if exists(filepath.Join(dir, "root.hcl")) || terragrunt.ConfigOf(dir) != "" {
			top = dir
		}
	}
	if top == filepath.Dir(top) { // The source is far away, and the whole disk is no checkout.
		return filepath.Dir(unit.Dir)
	}
	return top
}

// withCallers adds each folder that calls one of modules, directly or not.
func withCallers(modules []string, folders []Folder) []string {
	modules = slices.Clone(modules)
	for i := 0; i < len(modules); i++ {
		for _, folder := range folders {
			if slices.Contains(folder.Calls, modules[i]) && !slices.Contains(modules, folder.Dir) {
				modules = append(modules, folder.Dir)
			}
		}
	}
	return modules
}

// isCopiedByStack reports a file of a catalog, which is evaluated only where a stack has put a copy of it.
func isCopiedByStack(path string, folders []Folder) bool {
	original, err := os.ReadFile(path)
	if err != nil || terragrunt.InStack(path) {
		return false
	}
	return slices.ContainsFunc(folders, func(folder Folder) bool {
		twin := filepath.Join(folder.Dir, filepath.Base(path))
		if !terragrunt.InStack(twin) {
			return false
		}
		copied, err := os.ReadFile(twin)
		return err == nil && bytes.Equal(copied, original)
	})
}

// ungenerated lists the stacks whose units are not there to be asked.
func ungenerated(folders []Folder) (stacks []Sharer) {
	for _, stack := range folders {
		if !stack.Stack || isCopiedByStack(terragrunt.StackFileOf(stack.Dir), folders) {
			continue
		}
		hasUnits := slices.ContainsFunc(folders, func(folder Folder) bool { return folder.Terragrunt && tffile.IsWithin(stack.Dir, folder.Dir) })
		if !hasUnits {
			stacks = append(stacks, Sharer{Dir: stack.Dir, Err: errors.New("it is a stack whose units may share the module. Run `terragrunt stack generate` there")})
		}
	}
	return stacks
}
