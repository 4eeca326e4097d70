package stateset

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tfsurgeon/tfsurgeon/internal/base/disk"
	"github.com/tfsurgeon/tfsurgeon/internal/store/journal"
	"github.com/tfsurgeon/tfsurgeon/internal/store/local"
	"github.com/tfsurgeon/tfsurgeon/internal/store/locate"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/repository"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/terragrunt"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/tffile"
)

// walk looks through a tree for what a pattern matches.
type walk struct {
	glob
	// journal holds backups.
	journal string
	// links are followed last, so that a state goes by its own name if the pattern matches that.
	links []func()
	// taken has the paths, without links, of the modules and members.
	taken map[string]bool

	modules []module
	members []Member
}

// place is a file or folder: as the user names it, below the pattern's base, and as an absolute path.
type place struct {
	named, below, path string
	parent             *place
}

func (p *place) child(name string) place {
	return place{filepath.Join(p.named, name), path.Join(p.below, name), filepath.Join(p.path, name), p}
}

// isCircle reports a folder that a link has led back to.
func (p *place) isCircle() bool {
	for above := p.parent; above != nil; above = above.parent {
		if above.path == p.path {
			return true
		}
	}
	return false
}

func findOnDisk(ctx context.Context, pattern string, opts locate.Options, progress func(done, total int)) (Set, error) {
	dir, err := tffile.WorkingDir(opts.Dir)
	if err != nil {
		return Set{}, err
	}
	g, err := globOnDisk(dir, pattern)
	if err != nil {
		return Set{}, err
	}
	home, _ := journal.Home() // Without one there are no backups.
	w := &walk{glob: g, journal: disk.RealPath(home), taken: map[string]bool{}}
	base := place{named: filepath.Clean(g.base), path: disk.RealPath(tffile.Within(dir, g.base))}
	info, err := os.Stat(base.path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return Set{}, nil
	case err != nil:
		return Set{}, err
	case !info.IsDir() && g.rest == "":
		w.addFile(base, info, true)
	case g.rest == "" && w.addModule(base):
	case g.rest == "":
		w.rest = "**"
		fallthrough
	default:
		w.enter(ctx, base)
	}
	for i := 0; i < len(w.links); i++ { // Each may add more.
		w.links[i]()
	}
	members := locateModules(ctx, w.modules, opts, progress)
	if opts.Workspace == "" {
		members = append(members, slices.DeleteFunc(w.members, leftBehind(members))...)
	} else {
		members = append(members, slices.DeleteFunc(w.members, func(m Member) bool { return m.Err == nil })...)
	}
	return Set{Members: members}, nil
}

// globOnDisk takes the name of something that exists as it is, whatever characters it has.
func globOnDisk(dir, pattern string) (glob, error) {
	if _, err := os.Stat(tffile.Within(dir, pattern)); err == nil {
		return glob{base: pattern}, nil
	}
	// A pattern has to be quoted, which keeps the shell from doing this.
	if below, atHome := strings.CutPrefix(pattern, "~/"); atHome {
		home, err := os.UserHomeDir()
		if err != nil {
			return glob{}, err
		}
		pattern = filepath.Join(home, below)
	}
	return parseGlob(filepath.ToSlash(pattern))
}

func (w *walk) enter(ctx context.Context, folder place) {
	if ctx.Err() != nil || folder.isCircle() {
		return
	}
	if w.matches(folder.below) && (folder.below != "" || strings.HasPrefix(w.rest, "**")) {
		w.addModule(folder)
	}
	if folder.below != "" && !w.mayMatchBelow(folder.below) {
		return
	}
	entries, err := os.ReadDir(folder.path)
	if err != nil {
		w.members = append(w.members, Member{State: folder.named, Err: err})
	}
	for _, entry := range entries {
		w.visit(ctx, folder.child(entry.Name()), entry)
	}
}

func (w *walk) visit(ctx context.Context, at place, entry fs.DirEntry) {
	isWanted := w.matches(at.below)
	if !isWanted && (entry.Type().IsRegular() || !w.mayMatchBelow(at.below)) {
		return
	}
	if entry.Type()&fs.ModeSymlink == 0 {
		w.examine(ctx, at, isWanted)
		return
	}
	at.path = disk.RealPath(at.path)
	w.links = append(w.links, func() { w.examine(ctx, at, isWanted) })
}

func (w *walk) examine(ctx context.Context, at place, isWanted bool) {
	info, err := os.Stat(at.path)
	switch {
	case err != nil && (mayHoldStates(at.below) || !errors.Is(err, fs.ErrNotExist)):
		w.members = append(w.members, Member{State: at.named, Err: err})
	case err != nil:
	case info.IsDir():
		if at.path != w.journal && !repository.IsCache(at.path) {
			w.enter(ctx, at)
		}
	case isWanted && info.Mode().IsRegular() && !w.passesOver(at.below):
		w.addFile(at, info, stateName().MatchString(at.below))
	}
}

// mayHoldStates judges a link that leads nowhere, as to a volume that is not mounted, by its name.
func mayHoldStates(name string) bool { return path.Ext(name) == "" || stateName().MatchString(name) }

func (w *walk) addFile(at place, info fs.FileInfo, isState bool) {
	if w.taken[at.path] {
		return
	}
	m := Member{State: at.named, Size: info.Size(), IsState: isState, OnDisk: true}
	if !isState {
		var begins bool
		if begins, m.Err = beginsLikeState(at.path); !begins && m.Err == nil {
			return
		}
	}
	w.taken[at.path] = true
	m.Target.Store = local.Existing(at.path)
	w.members = append(w.members, m)
}

// addModule reports whether the folder may be a root module or a unit.
func (w *walk) addModule(at place) bool {
	if w.taken[at.path] {
		return true
	}
	w.taken[at.path] = true
	folder, ok := repository.FolderAt(at.path)
	if folder.Stack && slices.ContainsFunc(terragrunt.Entries(at.path), terragrunt.Entry.IsMissing) {
		w.members = append(w.members, Member{State: at.named, Err: errors.New("the stack's units have not been generated. Run `terragrunt stack generate` there")})
	}
	if !ok || (folder.Stack && !folder.Terragrunt) {
		return false
	}
	w.modules = append(w.modules, module{Folder: folder, named: at.named, isNamedAlone: w.rest == ""})
	return true
}

// leftBehind recognises the empty files that `terraform init -migrate-state` leaves in a root module.
func leftBehind(modules []Member) func(Member) bool {
	remote := map[string]bool{}
	for _, m := range modules {
		if m.Err == nil && !filepath.IsAbs(m.Target.Store.Location()) {
			remote[m.Target.RootDir] = true
		}
	}
	return func(m Member) bool {
		if m.Err != nil || m.Size > 0 {
			return false
		}
		dir, _, _ := strings.Cut(filepath.Dir(m.Target.Store.Location()), string(filepath.Separator)+local.DefaultWorkspaceDir)
		return remote[dir]
	}
}
