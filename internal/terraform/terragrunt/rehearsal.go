package terragrunt

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/tfsurgeon/tfsurgeon/internal/base/scratchdir"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/tffile"
)

// Rehearsal is a private copy of a repository with some files changed. Terragrunt reads its own files only
// from the disk, so this is how a change to them is tried before it is made.
type Rehearsal struct{ base, top string }

// largestCopied is the size above which a file is linked.
const largestCopied = 8 << 20

// Rehearse copies the repository at top. files are by absolute path, and nil deletes one. The caller must Close the result.
func Rehearse(ctx context.Context, top string, files map[string][]byte) (*Rehearsal, error) {
	if top == "" {
		return nil, errors.New("a change to terragrunt.hcl is tried in a copy of the repository, and this unit is in none; run `git init` in the folder that holds all its files")
	}
	base, err := scratchdir.Make()
	if err != nil {
		return nil, err
	}
	r := &Rehearsal{base: resolve(base, "."), top: top}
	err = filepath.WalkDir(top, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || ctx.Err() != nil {
			return errors.Join(err, ctx.Err())
		}
		return r.copy(path, entry)
	})
	for path, content := range files {
		if err == nil {
			err = r.put(path, content)
		}
	}
	if err != nil {
		return nil, errors.Join(fmt.Errorf("cannot make a scratch copy of %s: %w", top, err), r.Close())
	}
	return r, nil
}

// At is the place in the copy of one of the user's paths. The copy keeps the repository's name, which get_repo_root gives away.
func (r *Rehearsal) At(path string) string {
	if !tffile.IsWithin(r.top, path) {
		return path
	}
	name, _ := filepath.Rel(filepath.Dir(r.top), path) // Both are absolute.
	return filepath.Join(r.base, name)
}

// Real is the reverse of At.
func (r *Rehearsal) Real(path string) string {
	name, err := filepath.Rel(r.base, path)
	if err != nil || !filepath.IsLocal(name) {
		return path
	}
	return filepath.Join(filepath.Dir(r.top), name)
}

func (r *Rehearsal) copy(path string, entry fs.DirEntry) error {
	info, err := entry.Info()
	switch {
	case err != nil:
		return err
	case entry.IsDir() && slices.Contains([]string{cacheFolder, tffile.DefaultDataDir}, entry.Name()):
		return fs.SkipDir
	case entry.IsDir() && slices.Contains([]string{".git", "node_modules"}, entry.Name()):
		return cmp.Or(os.Symlink(path, r.At(path)), fs.SkipDir)
	case entry.IsDir():
		return os.MkdirAll(r.At(path), 0o700)
	case entry.Type() == fs.ModeSymlink:
		return os.Symlink(r.At(resolve(path, ".")), r.At(path))
	case !entry.Type().IsRegular():
		return nil
	case info.Size() > largestCopied && filepath.Ext(path) != ".tfstate":
		return os.Symlink(path, r.At(path))
	}
	content, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	return os.WriteFile(r.At(path), content, info.Mode().Perm())
}

func (r *Rehearsal) put(path string, content []byte) error {
	if !tffile.IsWithin(r.top, path) {
		return fmt.Errorf("%s lies outside it", path)
	}
	// Removing it first keeps a write from going through a link.
	if err := os.RemoveAll(r.At(path)); err != nil || content == nil {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(r.At(path)), 0o700); err != nil {
		return err
	}
	return os.WriteFile(r.At(path), content, 0o600)
}

// Load is the package's Load for the copy of a unit, whose dependencies have the outputs in candidates. tool is Terraform or OpenTofu.
func (r *Rehearsal) Load(ctx context.Context, dir, tool string, candidates Outputs) (_ *Unit, err error) {
	p, err := findProgram(r.At(dir), tool)
	if err != nil {
		return nil, err
	}
	standIn, err := newStandIn(tool)
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, standIn.remove()) }()
	if err := standIn.offer(candidates); err != nil {
		return nil, err
	}
	offering := p
	offering.tool = standIn.path()
	offering.env = standIn.environ()
	u, err := offering.load(ctx, r.At(dir))
	if err == nil {
		u.program = p
	}
	return u, err
}

// Close removes the copy.
func (r *Rehearsal) Close() error { return scratchdir.Remove(r.base) }
