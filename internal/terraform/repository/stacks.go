package repository

import (
	"bytes"
	"cmp"
	"errors"
	"os"
	"path/filepath"
	"slices"

	"github.com/tfsurgeon/tfsurgeon/internal/terraform/terragrunt"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/tffile"
)

var errUngenerated = errors.New("it is a stack whose units may share the module. Run `terragrunt stack generate` there")

// ungenerated lists the stacks that may use the modules, and whose units are not there to be asked.
func (s *search) ungenerated() (stacks []Sharer) {
	for _, stack := range s.folders {
		if stack.Stack && !s.isGenerated(stack.Dir) && !s.isTemplate(stack.Dir) && s.stackMayShare(stack.Dir, nil) {
			stacks = append(stacks, Sharer{Dir: stack.Dir, Terragrunt: true, Err: errUngenerated})
		}
	}
	return stacks
}

func (s *search) isGenerated(stack string) bool {
	hasUnits := slices.ContainsFunc(s.folders, func(folder Folder) bool { return folder.Terragrunt && tffile.IsWithin(stack, folder.Dir) })
	return hasUnits && !slices.ContainsFunc(terragrunt.Entries(stack), terragrunt.Entry.IsMissing)
}

// stackMayShare is false only if every folder that the stack copies is at hand, and plainly uses other modules. above are the stacks that led to it.
func (s *search) stackMayShare(stack string, above []string) bool {
	entries := terragrunt.Entries(stack)
	if len(entries) == 0 || slices.Contains(above, stack) {
		return true
	}
	for _, entry := range entries {
		templates := s.foldersFor(stack, entry.Source)
		// A downloaded unit reaches a folder of this repository only if that is a module for units.
		if len(templates) == 0 && (!entry.Source.IsRemote() || s.home.Unit != nil) {
			return true
		}
		for _, template := range templates {
			if template.Stack && s.stackMayShare(template.Dir, append(above, stack)) {
				return true
			}
			if template.Terragrunt && s.templateMayShare(template.Dir) {
				return true
			}
		}
	}
	return false
}

func (s *search) templateMayShare(dir string) bool {
	source := terragrunt.SourceIn(dir)
	hasOwnModule := source.Text == "" && hasConfiguration(dir)
	isOpen := !source.IsPlain() && !hasOwnModule
	return isOpen || terragrunt.MapsSources() || s.showsUse(dir, source) || slices.Contains(s.generators(), terragrunt.ConfigOf(dir))
}

// foldersFor lists the units and stacks that an entry's source may name.
func (s *search) foldersFor(stack string, source terragrunt.Reference) (found []Folder) {
	for _, folder := range s.folders {
		isCopy := terragrunt.InStack(terragrunt.StackFileOf(folder.Dir))
		if (folder.Terragrunt || folder.Stack) && folder.Dir != stack && !isCopy && source.EndsLike(folder.Dir) {
			found = append(found, folder)
		}
	}
	return found
}

func (s *search) templatesOf(stack string) (templates []Folder) {
	for _, entry := range terragrunt.Entries(stack) {
		templates = append(templates, s.foldersFor(stack, entry.Source)...)
	}
	return templates
}

// isTemplate reports a unit or a stack of a catalog, which another stack copies.
func (s *search) isTemplate(dir string) bool {
	file := cmp.Or(terragrunt.ConfigOf(dir), terragrunt.StackFileOf(dir))
	if s.hasCopy(file) {
		return true
	}
	return slices.ContainsFunc(s.folders, func(stack Folder) bool {
		if !stack.Stack {
			return false
		}
		return slices.ContainsFunc(terragrunt.Entries(stack.Dir), func(entry terragrunt.Entry) bool {
			named := s.foldersFor(stack.Dir, entry.Source)
			return len(named) == 1 && named[0].Dir == dir
		})
	})
}

// hasCopy reports a file that a stack has put, byte for byte, into what it generates.
func (s *search) hasCopy(path string) bool {
	original, err := os.ReadFile(path)
	if err != nil || terragrunt.InStack(path) {
		return false
	}
	return slices.ContainsFunc(s.folders, func(folder Folder) bool {
		twin := filepath.Join(folder.Dir, filepath.Base(path))
		if !terragrunt.InStack(twin) {
			return false
		}
		copied, err := os.ReadFile(twin)
		return err == nil && bytes.Equal(copied, original)
	})
}
