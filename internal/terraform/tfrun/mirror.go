package tfrun

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/tfsurgeon/tfsurgeon/internal/base/textenc"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/tffile"
)

// What one scratch copy may copy. Anything beyond is linked.
const (
	maxCopiedBytes = 256 << 20
	maxCopiedFiles = 10_000
)

// mirror reproduces the file system under base, so that every relative path
// means what it means to the user. An opened directory is a real one that holds
// links to the user's entries. Only opened directories are written to.
type mirror struct {
	base       string
	hidden     map[string]bool // never shown; empty if opened
	withStates bool            // copy state files, for terraform_remote_state
	// rewrite gives a configuration file as the copy must have it.
	rewrite func(name string, src []byte) []byte

	opened, copied map[string]bool
	stamps         map[string]map[string]stamp // of each copied directory
	bytes, files   int64
}

func newMirror(base string) *mirror {
	return &mirror{
		base: base, hidden: map[string]bool{}, rewrite: func(_ string, src []byte) []byte { return src },
		opened: map[string]bool{}, copied: map[string]bool{}, stamps: map[string]map[string]stamp{},
	}
}

// at maps one of the user's absolute paths into the mirror.
func (m *mirror) at(path string) string {
	volume := filepath.VolumeName(path)
	return filepath.Join(m.base, strings.ReplaceAll(volume, ":", ""), path[len(volume):])
}

func (m *mirror) open(dir string) error {
	if m.opened[dir] {
		return nil
	}
	if parent := filepath.Dir(dir); parent != dir {
		if err := m.open(parent); err != nil {
			return err
		}
	}
	// Terraform may have made the directory already; anything else there is a link.
	if info, err := os.Lstat(m.at(dir)); err == nil && info.Mode().Type() != fs.ModeDir {
		if err := os.Remove(m.at(dir)); err != nil {
			return err
		}
	}
	if err := os.MkdirAll(m.at(dir), 0o700); err != nil {
		return err
	}
	m.opened[dir] = true
	for _, e := range m.entries(dir) {
		if err := m.show(filepath.Join(dir, e.Name())); err != nil && !errors.Is(err, fs.ErrExist) {
			return err
		}
	}
	return nil
}

// entries lists what the mirror shows of dir. An unreadable one shows nothing.
func (m *mirror) entries(dir string) []fs.DirEntry {
	if m.hidden[dir] {
		return nil
	}
	all, _ := os.ReadDir(dir)
	var shown []fs.DirEntry
	for _, e := range all {
		name := e.Name()
		if !m.hidden[filepath.Join(dir, name)] && !strings.HasPrefix(name, scratchPrefix) && (m.withStates || !isStateName(name)) {
			shown = append(shown, e)
		}
	}
	return shown
}

func isStateName(name string) bool {
	return name == workspacesDir || strings.HasSuffix(name, ".tfstate") ||
		(strings.Contains(name, ".tfstate.") && (strings.HasSuffix(name, ".backup") || strings.HasSuffix(name, ".lock.info")))
}

func (m *mirror) show(path string) error {
	if isStateName(filepath.Base(path)) {
		return m.copyState(path)
	}
	target, err := os.Readlink(path)
	switch {
	case err != nil:
		target = path
	case filepath.IsAbs(target) && filepath.VolumeName(target) == filepath.VolumeName(path):
		target = m.at(target) // so that overlays show through the user's own links
	}
	return link(target, m.at(path))
}

// copyState shows a state only as a copy: a link could be written through.
func (m *mirror) copyState(path string) error {
	info, err := os.Stat(path)
	switch {
	case err == nil && info.IsDir():
		return m.copyTree(path)
	case err == nil && info.Mode().IsRegular() && strings.HasSuffix(path, ".tfstate"):
		return copyFile(path, m.at(path), 0o600)
	}
	return nil
}

// copyTree replaces the links under top with copies, nearest first, because
// data sources such as archive_file write files during a plan.
func (m *mirror) copyTree(top string) error {
	for queue := []string{top}; len(queue) > 0; queue = queue[1:] {
		dir := queue[0]
		if m.copied[dir] || (dir != top && m.files >= maxCopiedFiles) {
			continue
		}
		m.copied[dir], m.stamps[dir] = true, m.configStamps(dir)
		if err := m.open(dir); err != nil {
			return err
		}
		for _, e := range m.entries(dir) {
			m.files++
			path := filepath.Join(dir, e.Name())
			if e.IsDir() && e.Name() != ".git" && e.Name() != tffile.DefaultDataDir {
				queue = append(queue, path)
			} else if err := m.copyWithinBudget(path); err != nil {
				return err
			}
		}
	}
	return nil
}

func (m *mirror) copyWithinBudget(path string) error {
	name := filepath.Base(path)
	info, err := os.Stat(path)
	if err != nil || !info.Mode().IsRegular() || isStateName(name) {
		return nil //nolint:nilerr // what cannot be copied stays a link
	}
	if tffile.IsConfig(name) {
		return m.copyConfig(path)
	}
	if m.bytes+info.Size() > maxCopiedBytes {
		return nil
	}
	m.bytes += info.Size()
	mode := info.Mode().Perm() // scripts must run, and an archive's hash covers modes
	if tffile.IsVars(name) {
		mode = 0o600
	}
	return copyFile(path, m.at(path), mode)
}

func (m *mirror) copyConfig(path string) error {
	src, err := tffile.Read(path)
	if errors.Is(err, textenc.ErrTooLarge) {
		return err
	}
	if err != nil {
		return nil //nolint:nilerr // Terraform will complain if it needs the file
	}
	// Terraform might plan a file that cannot be parsed here, and so has not been made safe to plan.
	if diags := tffile.Check(path, src); diags.HasErrors() {
		return diags
	}
	return writeFile(m.at(path), m.rewrite(filepath.Base(path), src))
}

// own replaces the link to one of the user's files with a copy, which may then be written.
func (m *mirror) own(path string) error {
	if err := m.open(filepath.Dir(path)); err != nil {
		return err
	}
	shown, err := os.Lstat(m.at(path))
	if err != nil || shown.Mode().Type() != fs.ModeSymlink {
		return nil //nolint:nilerr // There is no link.
	}
	original, statErr := os.Stat(path)
	if statErr == nil && original.IsDir() {
		return m.open(path)
	}
	if err := os.Remove(m.at(path)); err != nil {
		return err
	}
	if statErr != nil || !original.Mode().IsRegular() {
		return nil //nolint:nilerr // There is nothing to copy.
	}
	return copyFile(path, m.at(path), original.Mode().Perm())
}

// copyFile leaves dst as it is when src cannot be opened.
func copyFile(src, dst string, mode fs.FileMode) error {
	in, err := os.Open(src)
	if err != nil {
		return nil //nolint:nilerr // Terraform will complain if it needs the file
	}
	defer func() { _ = in.Close() }()
	out, err := create(dst)
	if err != nil {
		return err
	}
	_, err = io.Copy(out, in)
	return errors.Join(err, out.Chmod(mode), out.Close())
}

// create replaces path with a new private file. It never follows a link there.
func create(path string) (*os.File, error) {
	if err := os.Remove(path); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	return os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
}

func writeFile(path string, data []byte) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	f, err := create(path)
	if err != nil {
		return err
	}
	_, err = f.Write(data)
	return errors.Join(err, f.Close())
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

// resolve follows the links in as much of path as exists.
func resolve(path string) string {
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		return resolved
	}
	if parent := filepath.Dir(path); parent != path {
		return filepath.Join(resolve(parent), filepath.Base(path))
	}
	return path
}
