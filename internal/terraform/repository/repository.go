// Package repository finds the root modules and Terragrunt units of a checkout.
package repository

import (
	"context"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tfsurgeon/tfsurgeon/internal/base/lazy"
	"github.com/tfsurgeon/tfsurgeon/internal/base/scratchdir"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/terragrunt"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/tfconfig"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/tffile"
)

// Folder is a directory of a repository that may be a root module.
type Folder struct {
	Dir string // absolute, without links
	// Called means that a module block names it, so it is a child module unless it has a state.
	Called bool
	// Terragrunt means that Terragrunt decides where its state is.
	Terragrunt bool
	// Stack means that Terragrunt generates units from it.
	Stack bool
	// Calls are the folders of the local modules that it calls.
	Calls []string
	// ConfiguresProvider is true of nearly every root module, and of few child modules.
	ConfiguresProvider bool
}

// Top returns the top of the repository that holds dir, or "" if there is none.
func Top(dir string) string {
	for {
		for _, marker := range []string{".git", ".hg", ".jj", ".svn"} {
			if exists(filepath.Join(dir, marker)) {
				return dir
			}
		}
		parent := filepath.Dir(dir)
		if parent == dir {
			return ""
		}
		dir = parent
	}
}

// downloadFolders hold other people's code, or copies of the repository's own.
var downloadFolders = []string{".git", ".hg", ".jj", ".svn", ".terraform", ".terragrunt-cache", ".external_modules", "node_modules"}

// Folders lists the directories at or below top that hold a configuration or a Terragrunt unit.
func Folders(ctx context.Context, top string) ([]Folder, error) {
	folders, err := listFolders(ctx, top, func(string, fs.DirEntry) {})
	if err != nil {
		return nil, err
	}
	called := map[string]bool{}
	for i, folder := range folders {
		if ctx.Err() != nil {
			return nil, ctx.Err()
		}
		config, err := tfconfig.Load(folder.Dir, true)
		if err != nil {
			continue // One that does not parse still has its state read.
		}
		folders[i].ConfiguresProvider = config.Root.HasProviderBlock()
		folders[i].Calls = config.Root.LocalModules()
		for _, dir := range folders[i].Calls {
			called[dir] = true
		}
	}
	for i, folder := range folders {
		folders[i].Called = called[folder.Dir]
	}
	return folders, nil
}

// listFolders is Folders without what takes parsing. It shows each file and link to seen.
func listFolders(ctx context.Context, top string, seen func(path string, entry fs.DirEntry)) ([]Folder, error) {
	var folders []Folder
	err := filepath.WalkDir(top, func(path string, entry fs.DirEntry, err error) error {
		switch {
		case ctx.Err() != nil:
			return ctx.Err()
		case err != nil:
			return fs.SkipDir // A checkout's own folders are readable. This is something like a container's volume.
		case !entry.IsDir():
			seen(path, entry)
			return nil
		case path != top && IsCache(path):
			return fs.SkipDir
		}
		if folder, ok := FolderAt(path); ok {
			folders = append(folders, folder)
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	for i, folder := range folders {
		if folder.Terragrunt && IsOnlyIncluded(folder.Dir, folders) {
			folders[i].Terragrunt = false
		}
	}
	return folders, nil
}

// FolderAt describes a directory without parsing its files. It reports false if Terraform and Terragrunt have nothing to do there.
func FolderAt(dir string) (Folder, bool) {
	folder := Folder{Dir: dir, Terragrunt: terragrunt.ConfigOf(dir) != "", Stack: terragrunt.IsStack(dir)}
	return folder, hasConfiguration(dir) || folder.Terragrunt || folder.Stack
}

func hasConfiguration(dir string) bool {
	names, _ := tffile.List(dir) // Terraform cannot read it either.
	return len(names) > 0
}

var unitSetting = lazy.Regexp(`(?m)^\s*(include\b|source\s*=)|"(include|source)"\s*:`)

// IsOnlyIncluded reports a terragrunt.hcl that holds the settings of the units below it, and has no module of its own.
func IsOnlyIncluded(dir string, folders []Folder) bool {
	src, err := tffile.Read(terragrunt.ConfigOf(dir))
	if err != nil || hasConfiguration(dir) || unitSetting().Match(src) {
		return false
	}
	return slices.ContainsFunc(folders, func(other Folder) bool {
		return other.Terragrunt && other.Dir != dir && tffile.IsWithin(dir, other.Dir)
	})
}

// IsCache reports a folder of downloads or working copies, whose content is not the user's own.
func IsCache(dir string) bool { return isDownloaded(dir) || terragrunt.IsCopy(dir) }

// isDownloaded also knows a data directory by its content, since TF_DATA_DIR gives it any name.
func isDownloaded(dir string) bool {
	name := filepath.Base(dir)
	return slices.Contains(downloadFolders, name) || strings.HasPrefix(name, scratchdir.Prefix) || exists(filepath.Join(dir, "modules", "modules.json"))
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}
