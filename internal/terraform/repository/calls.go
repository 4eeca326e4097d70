package repository

import (
	"bytes"
	"maps"
	"os"
	"path/filepath"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfsurgeon/tfsurgeon/internal/base/disk"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/terragrunt"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/tffile"
)

// This file follows module blocks and links from a root module to the files that it reads.

var callSchema = &hcl.BodySchema{Blocks: []hcl.BlockHeaderSchema{{Type: "module", LabelNames: []string{"name"}}}}

// foldersCalled returns the sources of module blocks that are paths, as they are written.
func foldersCalled(files map[string][]byte) (paths []string) {
	for name, src := range files {
		if !bytes.Contains(src, []byte("module")) {
			continue
		}
		file, _ := tffile.Parse(name, src) // What parses will do.
		content, _, _ := file.Body.PartialContent(callSchema)
		for _, block := range content.Blocks {
			source := terragrunt.WithoutFileGetter(sourceOf(block))
			if strings.HasPrefix(source, ".") || filepath.IsAbs(source) {
				paths = append(paths, filepath.Clean(source))
			}
		}
	}
	return paths
}

func sourceOf(block *hcl.Block) string {
	content, _, _ := block.Body.PartialContent(&hcl.BodySchema{Attributes: []hcl.AttributeSchema{{Name: "source"}}})
	source := content.Attributes["source"]
	if source == nil {
		return ""
	}
	value, diags := source.Expr.Value(nil)
	if diags.HasErrors() || value.IsNull() || value.Type() != cty.String {
		return ""
	}
	return value.AsString()
}

func configurationIn(dir string) map[string][]byte {
	files := map[string][]byte{}
	names, _ := tffile.List(dir) // What cannot be read calls nothing.
	for _, name := range names {
		files[name], _ = tffile.Read(filepath.Join(dir, name))
	}
	return files
}

// LinksIn maps each configuration file of the folders that is a link to the file that it leads to.
func LinksIn(dirs ...string) map[string]string {
	links := map[string]string{}
	for _, dir := range dirs {
		entries, _ := os.ReadDir(dir) // What cannot be listed has none.
		for _, entry := range entries {
			if entry.Type()&os.ModeSymlink != 0 && tffile.IsConfig(entry.Name()) {
				path := filepath.Join(dir, entry.Name())
				links[path] = disk.RealPath(path)
			}
		}
	}
	return links
}

// reach is what a root module reads.
type reach struct {
	// byAbsolutePath has every folder. It is true of those to which a call by an absolute path leads, directly or not.
	byAbsolutePath map[string]bool
	links          map[string]string
}

func newReach() *reach {
	return &reach{byAbsolutePath: map[string]bool{}, links: map[string]string{}}
}

// enter adds a folder, and reports whether that tells anything new.
func (r *reach) enter(dir string, absolute bool) bool {
	wasAbsolute, known := r.byAbsolutePath[dir]
	if wasAbsolute || (known && !absolute) {
		return false
	}
	r.byAbsolutePath[dir] = absolute
	maps.Copy(r.links, LinksIn(dir))
	return true
}

// follow adds a folder and all that it calls.
func (s *search) follow(r *reach, dir string, absolute bool) {
	dir = disk.RealPath(dir)
	if !r.enter(dir, absolute) {
		return
	}
	for _, path := range s.callsOf(dir) {
		s.follow(r, tffile.Within(dir, path), absolute || filepath.IsAbs(path))
	}
}

func (s *search) callsOf(dir string) []string {
	paths, known := s.calls[dir]
	if !known {
		paths = foldersCalled(configurationIn(dir))
		s.calls[dir] = paths
	}
	return paths
}

func (s *search) reachOfModule(dir string) *reach {
	r := newReach()
	s.follow(r, dir, false)
	return r
}

// reachOfUnit starts from the files that Terragrunt puts together. Of a source that it downloads, it sees none.
func (s *search) reachOfUnit(unit *terragrunt.Unit) (*reach, error) {
	files, err := unit.Files(unit.ModuleDir())
	if err != nil {
		return nil, err
	}
	r := newReach()
	r.enter(unit.Dir, false)
	if unit.ModuleDir() != "" {
		r.enter(unit.ModuleDir(), false)
	}
	for _, path := range foldersCalled(files) {
		dir := tffile.Within(unit.Dir, path)
		isOwn := filepath.IsLocal(path) && exists(dir)
		if !isOwn && unit.ModuleDir() != "" {
			dir = tffile.Within(unit.ModuleDir(), path)
		}
		s.follow(r, dir, filepath.IsAbs(path))
	}
	return r, nil
}

// reads reports whether one of the files is read, and whether by an absolute path.
func (r *reach) reads(files []string) (read, absolute bool) {
	for _, file := range files {
		dirs := []string{filepath.Dir(file)}
		for link, target := range r.links {
			if target == file {
				dirs = append(dirs, filepath.Dir(link))
			}
		}
		for _, dir := range dirs {
			byAbsolutePath, reached := r.byAbsolutePath[dir]
			read = read || reached
			absolute = absolute || byAbsolutePath
		}
	}
	return read, absolute
}
