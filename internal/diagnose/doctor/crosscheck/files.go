package crosscheck

import (
	"context"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"

	"github.com/tfsurgeon/tfsurgeon/internal/base/termtext"
	"github.com/tfsurgeon/tfsurgeon/internal/diagnose/doctor"
)

// Codes for the files around a state.
var (
	WorldReadable = doctor.Register("world-readable", "Every user may read a state that holds secrets, or its backup.")
	TrackedByGit  = doctor.Register("tracked-by-git", "A state or a backup is in a git repository.")
	ErroredState  = doctor.Register("errored-state", "An apply could not save its state, and left errored.tfstate.")
)

const erroredFile = "errored.tfstate"

// Files is where a state lies.
type Files struct {
	State   string // absolute; "" unless it is a local file
	RootDir string // absolute, or ""
	// Secret is set if the state holds secrets, or may.
	Secret bool
	// Short spells a path for the user.
	Short func(path string) string
}

// FileNotes looks at a state's file, its backups, and what Terraform left in its root module.
func (s Setting) FileNotes(ctx context.Context, files Files) (findings []doctor.Finding) {
	note := func(code doctor.Code, path, explanation, cure string) {
		findings = append(findings, doctor.Finding{Code: code, Severity: doctor.Note, Address: files.Short(path), Explanation: explanation, Cure: cure})
	}
	byDir := files.copies(s.Folders)
	for _, dir := range files.dirs() {
		tracked := trackedByGit(ctx, dir, byDir[dir])
		for _, name := range byDir[dir] {
			path := filepath.Join(dir, name)
			if name == erroredFile && path != files.State {
				note(ErroredState, path, "An apply could not save its state and left this file, which may record objects that the state lacks.",
					"Keep it, and before the next apply run this in its root module: "+s.command("rescue"))
			}
			if slices.Contains(tracked, name) {
				note(TrackedByGit, path, "Git tracks it, so every clone has all that it ever held.",
					"Ignore it, change any secret that was pushed, and run: "+termtext.Command("git", "-C", files.Short(dir), "rm", "--cached", "--", name))
			}
			if files.Secret && worldReadable(path) {
				note(WorldReadable, path, "Its mode lets every user of this machine read it.", termtext.Command("chmod", "--", "600", files.Short(path)))
			}
		}
	}
	return findings
}

func (f Files) dirs() (dirs []string) {
	if f.State != "" {
		dirs = append(dirs, filepath.Dir(f.State))
	}
	// The state's path has its links followed.
	if root, err := filepath.EvalSymlinks(f.RootDir); f.RootDir != "" && err == nil && !slices.Contains(dirs, root) {
		dirs = append(dirs, root)
	}
	return dirs
}

// copies names, by folder, the state and the files that Terraform writes as copies of one.
func (f Files) copies(folders *Folders) map[string][]string {
	byDir := map[string][]string{}
	for _, dir := range f.dirs() {
		stem := "terraform.tfstate" // which stays behind after a move to a remote backend
		if f.State != "" && dir == filepath.Dir(f.State) {
			stem = filepath.Base(f.State)
		}
		for _, entry := range folders.list(dir) {
			name := entry.Name()
			isCopy := name == stem || name == erroredFile || (strings.HasPrefix(name, stem+".") && strings.HasSuffix(name, ".backup"))
			if !isCopy {
				continue
			}
			if info, err := entry.Info(); err == nil && info.Mode().IsRegular() && info.Size() > 0 {
				byDir[dir] = append(byDir[dir], name)
			}
		}
	}
	return byDir
}

// Folders lists each folder once, however many states are in it. It is safe for concurrent use, and nil remembers nothing.
type Folders struct{ listings sync.Map }

func (f *Folders) list(dir string) []os.DirEntry {
	read := func() []os.DirEntry {
		entries, _ := os.ReadDir(dir) // a folder that cannot be listed gets no notes
		return entries
	}
	if f == nil {
		return read()
	}
	stored, _ := f.listings.LoadOrStore(dir, sync.OnceValue(read))
	listing, _ := stored.(func() []os.DirEntry)
	return listing()
}

func worldReadable(path string) bool {
	info, err := os.Stat(path)
	return err == nil && runtime.GOOS != "windows" && info.Mode().Perm()&0o004 != 0 // Windows has no such bit
}
