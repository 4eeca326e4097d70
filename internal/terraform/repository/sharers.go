package repository

import (
	"cmp"
	"context"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/tfsurgeon/tfsurgeon/internal/terraform/terragrunt"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/tffile"
)

// Sharer is another unit, stack or module that reads a file, or may.
type Sharer struct {
	Dir string
	// Terragrunt is false of a plain module, which matters only if it has a state.
	Terragrunt bool
	// Unit is set for a unit that could be evaluated.
	Unit *terragrunt.Unit
	// Err says why it cannot be told whether it does.
	Err error
	// IsUsed is true of a plain module that another calls, or that is a unit's source.
	IsUsed bool
	// ByAbsolutePath means that a module block leads to the file by an absolute path, which no scratch copy can redirect.
	ByAbsolutePath bool
	// Links maps the links among the files that it reads to their targets.
	Links map[string]string
}

// ReadsAtRoot reports that a file is one of the sharer's root module, and not only of a module that it calls.
func (s Sharer) ReadsAtRoot(file string) bool {
	roots := []string{s.Dir}
	if s.Unit != nil {
		roots = append(roots, s.Unit.ModuleDir())
	}
	for link, target := range s.Links {
		if target == file && slices.Contains(roots, filepath.Dir(link)) {
			return true
		}
	}
	return slices.Contains(roots, filepath.Dir(file))
}

// Home is the root module or unit from which a search starts.
type Home struct {
	Dir string
	// Unit is nil for a plain root module.
	Unit *terragrunt.Unit
	// Binary is the one that the user named, or "".
	Binary string
}

// Sharers finds all else in the repository that reads one of the files, which are given without links and need not exist.
func Sharers(ctx context.Context, home Home, files []string) ([]Sharer, error) {
	s, err := newSearch(ctx, home, files)
	if err != nil {
		return nil, err
	}
	s.findModules()
	units := s.units(ctx)
	return slices.Concat(units, s.ungenerated(), s.plainModules(units)), ctx.Err()
}

// UnitsUsing names the units and stacks that take the module in dir for their source, or call it.
// Of those that cannot be evaluated, it names the ones whose source is written out.
func UnitsUsing(ctx context.Context, dir, binary string) (dirs []string, err error) {
	s, err := newSearch(ctx, Home{Dir: dir, Binary: binary}, []string{filepath.Join(dir, "main.tf")})
	if err != nil || !slices.ContainsFunc(s.folders, func(folder Folder) bool { return folder.Terragrunt }) {
		return nil, err
	}
	s.findModules()
	for _, sharer := range s.units(ctx) {
		if sharer.Unit != nil || s.namesModule(terragrunt.SourceIn(sharer.Dir)) {
			dirs = append(dirs, sharer.Dir)
		}
	}
	for _, sharer := range s.ungenerated() {
		if slices.ContainsFunc(s.templatesOf(sharer.Dir), func(template Folder) bool { return s.namesModule(terragrunt.SourceIn(template.Dir)) }) {
			dirs = append(dirs, sharer.Dir)
		}
	}
	return dirs, ctx.Err()
}

// units evaluates those that may read the files.
func (s *search) units(ctx context.Context) (sharers []Sharer) {
	for _, dir := range s.suspects(ctx) {
		unit, err := terragrunt.Load(ctx, dir, s.home.Binary)
		var r *reach
		if err == nil {
			r, err = s.reachOfUnit(unit)
		}
		if err != nil {
			if !s.isTemplate(dir) { // That is evaluated only where a stack has put a copy of it.
				sharers = append(sharers, Sharer{Dir: dir, Terragrunt: true, Err: err})
			}
			continue
		}
		if read, absolute := r.reads(s.files); read {
			sharers = append(sharers, Sharer{Dir: dir, Terragrunt: true, Unit: unit, ByAbsolutePath: absolute, Links: r.links})
		}
	}
	return sharers
}

func (s *search) plainModules(units []Sharer) (sharers []Sharer) {
	for _, folder := range s.folders {
		if folder.Terragrunt || folder.Dir == s.home.Dir || !slices.Contains(s.modules, folder.Dir) {
			continue
		}
		r := s.reachOfModule(folder.Dir)
		_, absolute := r.reads(s.files)
		sharers = append(sharers, Sharer{Dir: folder.Dir, IsUsed: s.isUsed(folder.Dir, units), ByAbsolutePath: absolute, Links: r.links})
	}
	return sharers
}

func (s *search) isUsed(dir string, units []Sharer) bool {
	isSourceOf := func(sharer Sharer) bool {
		if sharer.Unit == nil {
			return terragrunt.SourceIn(sharer.Dir).EndsLike(dir)
		}
		return sharer.Unit.ModuleDir() == dir
	}
	if isSourceOf(Sharer{Dir: s.home.Dir, Unit: s.home.Unit}) || slices.ContainsFunc(units, isSourceOf) {
		return true
	}
	return slices.ContainsFunc(s.modules, func(caller string) bool {
		// An example or a test calls a root module too.
		return !tffile.IsWithin(dir, caller) && slices.ContainsFunc(s.callsOf(caller), func(path string) bool { return tffile.Within(caller, path) == dir })
	})
}

// top is the folder to search, or "".
func (h Home) top() string {
	if top := Top(h.Dir); top != "" {
		return top
	}
	if h.Unit != nil {
		return around(h.Unit)
	}
	return besideUnits(h.Dir)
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

// besideUnits is around for a plain module: the nearest folder above it that has Terragrunt's root.hcl in or just below it. It is "" if there is none.
func besideUnits(dir string) string {
	const mostLevelsUp = 3
	userHome, _ := os.UserHomeDir() // With none, no folder is that.
	for range mostLevelsUp {
		dir = filepath.Dir(dir)
		isNoCheckout := dir == filepath.Dir(dir) || dir == userHome || dir == filepath.Clean(os.TempDir())
		if isNoCheckout {
			return ""
		}
		below, _ := fs.Glob(os.DirFS(dir), "*/root.hcl") // The pattern is valid.
		if len(below) > 0 || exists(filepath.Join(dir, "root.hcl")) {
			return dir
		}
	}
	return ""
}
