package repository

import (
	"bytes"
	"context"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"sync"

	"github.com/tfsurgeon/tfsurgeon/internal/base/disk"
	"github.com/tfsurgeon/tfsurgeon/internal/base/lazy"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/terragrunt"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/tffile"
)

// This file narrows a repository's units down to those that are worth evaluating, which takes seconds for one with dependencies.

// search looks for what reads some files.
type search struct {
	home    Home
	top     string
	files   []string
	folders []Folder
	// linkedFolders are the links to folders, and texts the files from which Terragrunt may generate others.
	linkedFolders, texts []string

	// modules are the folders that read one of the files, under each of their names.
	modules    []string
	calls      map[string][]string
	generators func() []string
}

var textExtensions = []string{".hcl", ".tftpl", ".tpl", ".tmpl"}

func newSearch(ctx context.Context, home Home, files []string) (_ *search, err error) {
	s := &search{home: home, top: home.top(), files: files, calls: map[string][]string{}}
	s.generators = sync.OnceValue(s.findGenerators)
	if s.top == "" {
		return s, nil
	}
	s.folders, err = listFolders(ctx, s.top, func(path string, entry fs.DirEntry) {
		if slices.Contains(textExtensions, filepath.Ext(path)) {
			s.texts = append(s.texts, path)
			return
		}
		if entry.Type()&os.ModeSymlink == 0 {
			return
		}
		if info, err := os.Stat(path); err == nil && info.IsDir() {
			s.linkedFolders = append(s.linkedFolders, path)
		}
	})
	return s, err
}

func (s *search) findModules() {
	for _, file := range s.files {
		s.modules = append(s.modules, filepath.Dir(file))
	}
	for _, folder := range s.folders {
		if read, _ := s.reachOfModule(folder.Dir).reads(s.files); read {
			s.modules = append(s.modules, folder.Dir)
		}
	}
	for _, link := range s.linkedFolders {
		for _, module := range s.modules {
			below, err := filepath.Rel(disk.RealPath(link), module)
			if err == nil && filepath.IsLocal(below) {
				s.modules = append(s.modules, filepath.Join(link, below))
			}
		}
	}
	slices.Sort(s.modules)
	s.modules = slices.Compact(s.modules)
}

// suspects lists the other units that may read the files.
func (s *search) suspects(ctx context.Context) (dirs []string) {
	units := slices.DeleteFunc(slices.Clone(s.folders), func(folder Folder) bool { return !folder.Terragrunt || folder.Dir == s.home.Dir })
	if len(units) == 0 {
		return nil
	}
	named, namingErr := terragrunt.UnitsNaming(ctx, s.top, s.home.Binary, s.modules)
	for _, unit := range units {
		source := terragrunt.SourceIn(unit.Dir)
		config := terragrunt.ConfigOf(unit.Dir)
		// Terragrunt's own search passes over a file in JSON, and ignores a source map.
		unsearched := namingErr != nil || filepath.Ext(config) == ".json"
		mayName := !source.IsPlain() && (unsearched || slices.Contains(named, unit.Dir))
		if mayName || terragrunt.MapsSources() || s.showsUse(unit.Dir, source) || slices.Contains(s.generators(), config) {
			dirs = append(dirs, unit.Dir)
		}
	}
	return dirs
}

// showsUse reports a unit whose own files, as they are written, lead to one of the modules.
func (s *search) showsUse(unitDir string, source terragrunt.Reference) bool {
	// A unit with no source, or one such as "..", names no module.
	inModule := slices.ContainsFunc(s.modules, func(module string) bool { return tffile.IsWithin(module, unitDir) })
	// In the working copy, a path of the unit's own starts from its source, so only its end tells.
	isModule := func(path string) bool {
		return slices.ContainsFunc(s.modules, func(module string) bool { return filepath.Base(module) == filepath.Base(path) })
	}
	return inModule || s.namesModule(source) || slices.ContainsFunc(s.callsOf(unitDir), isModule)
}

func (s *search) namesModule(source terragrunt.Reference) bool {
	return slices.ContainsFunc(s.modules, source.EndsLike)
}

var moduleBlock = lazy.Regexp(`\bmodule\s+(\\?"|[\w-]+\s*\{)`)

// findGenerators lists the files that hold the text of a module block, and those that may include or read one that does.
func (s *search) findGenerators() (found []string) {
	contents := map[string][]byte{}
	for _, path := range s.texts {
		contents[path], _ = tffile.Read(path) // Terragrunt cannot read it either.
		if moduleBlock().Match(contents[path]) {
			found = append(found, path)
		}
	}
	for i := 0; i < len(found); i++ {
		for _, path := range s.texts {
			if mayRead(path, contents[path], found[i]) && !slices.Contains(found, path) {
				found = append(found, path)
			}
		}
	}
	return found
}

// mayRead reports whether the file at path, with that content, may include or read another.
func mayRead(path string, content []byte, other string) bool {
	if other == terragrunt.ConfigOf(filepath.Dir(other)) {
		return tffile.IsWithin(filepath.Dir(other), path) // Every unit's file has that name, and need not be named to be included.
	}
	return bytes.Contains(content, []byte(filepath.Base(other)))
}
