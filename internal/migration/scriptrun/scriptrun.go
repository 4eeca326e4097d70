package scriptrun

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/tfsurgeon/tfsurgeon/internal/migration/script"
	"github.com/tfsurgeon/tfsurgeon/internal/migration/statecopy"
	"github.com/tfsurgeon/tfsurgeon/internal/session"
	"github.com/tfsurgeon/tfsurgeon/internal/store/backend"
	"github.com/tfsurgeon/tfsurgeon/internal/store/locate"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/tfrun"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/verify"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

// Options apply to a whole run.
type Options struct {
	// Locate holds what finding any state takes. A script's directories start from its Dir,
	// and its StandIns must not be nil.
	Locate        locate.Options
	BackendConfig []string
	// Policy, unless it is "", replaces the scripts' own gates.
	Policy verify.Policy
	DryRun bool
	// HasHistory allows scripts whose work is in the states already to count as applied.
	HasHistory bool
	// Named means that the user chose the scripts, and did not just ask for all that are pending.
	Named bool
	// ReuseSource accepts a state that an earlier run's backend migration left behind.
	ReuseSource bool

	// Session reads the other workspaces, which may manage what a script adopts.
	Session *session.Session
	Runner  func(locate.Target) *tfrun.Runner
	// Protect is given each state, to keep its secrets out of errors.
	Protect func(locate.Target, *statefile.State)
	Warn    func(text string)
}

// Run is what the groups of one run share.
type Run struct {
	Options
	initialised map[string]error
	found       map[place]locate.Target
	// moved leads from a state's location to the copy that a backend migration made.
	moved map[string]locate.Target
	// imagined is what a dry run would have stored so far, by location.
	imagined map[string][]byte
	// abandoned are the sources of backend migrations, by portable location.
	abandoned map[string]script.Abandoned
}

type place struct{ dir, workspace string }

// New starts a run. It reads nothing.
func New(opts Options) *Run {
	return &Run{
		Options: opts, initialised: map[string]error{}, found: map[place]locate.Target{},
		moved: map[string]locate.Target{}, imagined: map[string][]byte{}, abandoned: map[string]script.Abandoned{},
	}
}

// Next returns the scripts that are run together first: one backend migration, or all before the next.
func Next(scripts []*script.Script) []*script.Script {
	for i, s := range scripts {
		if s.Type == script.Backend {
			return scripts[:max(i, 1)]
		}
	}
	return scripts
}

// Check finds all that is wrong with the scripts' directories, and takes no lock.
func (r *Run) Check(scripts []*script.Script) error {
	var errs []error
	for _, s := range scripts {
		for _, side := range s.Sides {
			if info, err := os.Stat(r.dir(side.Dir)); err != nil || !info.IsDir() {
				errs = append(errs, inFile(s, fmt.Errorf("there is no directory %s; a relative one starts from the working directory", side.Dir)))
			}
		}
	}
	if len(errs) > 0 {
		return errors.Join(errs...)
	}
	// Later states may only come to exist through a backend migration.
	_, err := r.Group(Next(scripts))
	return err
}

func inFile(s *script.Script, err error) error { return &script.Error{File: s.File, Err: err} }

func (r *Run) dir(path string) string {
	if !filepath.IsAbs(path) {
		path = filepath.Join(r.Locate.Dir, path)
	}
	if absolute, err := filepath.Abs(path); err == nil {
		path = absolute
	}
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		path = resolved
	}
	return path
}

func (r *Run) initialise(dir, workspace string) error {
	if _, tried := r.initialised[dir]; !tried {
		opts := r.Locate
		opts.Dir = dir
		opts.Workspace = workspace
		r.initialised[dir] = locate.Initialise(opts, r.BackendConfig, r.DryRun)
	}
	return r.initialised[dir]
}

func (r *Run) target(side script.Side) (locate.Target, error) {
	at := place{r.dir(side.Dir), side.Workspace}
	target, known := r.found[at]
	if !known {
		err := r.initialise(at.dir, at.workspace)
		if err != nil {
			return target, err
		}
		opts := r.Locate
		opts.Dir = at.dir
		opts.State = ""
		opts.Workspace = at.workspace
		if target, err = locate.Resolve(opts); err != nil {
			return target, err
		}
		if target.Stale != nil {
			return target, target.Stale
		}
		for _, warning := range target.Warnings {
			r.Warn(warning)
		}
		target.PresumesWorkspace = at.workspace == backend.DefaultWorkspace // A script need not name that one.
		r.found[at] = target
	}
	if copied, ok := r.moved[target.Store.Location()]; ok {
		copied.RootDir = target.RootDir
		copied.Workspace = target.Workspace
		copied.Unit = target.Unit
		target = copied
	}
	if data, ok := r.imagined[target.Store.Location()]; ok {
		target.Store = imaginedStore{target.Store, data}
	}
	return target, nil
}

type imaginedStore struct {
	backend.Store
	data []byte
}

func (s imaginedStore) Read(context.Context) ([]byte, error) { return s.data, nil }

// Foreseen implements txn.Foreseen.
func (imaginedStore) Foreseen() {}

// Migration resolves a backend script. The options' Overwrite and Policy come from the script.
func (r *Run) Migration(ctx context.Context, s *script.Script, opts statecopy.Options) (*statecopy.Migration, error) {
	for _, end := range []place{
		{r.dir(s.Copy.Source), s.Copy.Workspace},
		{r.dir(s.Copy.Destination), cmp.Or(s.Copy.ToWorkspace, s.Copy.Workspace)},
	} {
		if info, err := os.Stat(end.dir); err == nil && info.IsDir() {
			if err := r.initialise(end.dir, end.workspace); err != nil {
				return nil, inFile(s, err)
			}
		}
	}
	opts.Discards = s.Copy.Discard
	opts.DropProtections = s.Copy.DropProtections
	opts.RetireSource = s.Copy.RetireSource
	opts.InScript = true
	opts.Overwrite = s.Copy.Overwrite
	opts.Policy = r.Policy
	if r.Policy == "" && s.Copy.SkipPlan {
		opts.Policy = verify.Off
	}
	request := statecopy.Request{
		Source: s.Copy.Source, Destination: s.Copy.Destination,
		Workspace: s.Copy.Workspace, ToWorkspace: s.Copy.ToWorkspace, AllWorkspaces: s.Copy.AllWorkspaces,
	}
	// As in other scripts, what happens to be selected does not count.
	if info, err := os.Stat(r.dir(request.Source)); err == nil && info.IsDir() && request.Workspace == "" && !request.AllWorkspaces {
		request.Workspace = backend.DefaultWorkspace
	}
	m, err := statecopy.Resolve(ctx, opts, request)
	if err != nil {
		return nil, inFile(s, err)
	}
	for _, step := range m.Steps {
		onlyRetires := s.Copy.RetireSource && r.abandoned[r.portable(step.Source)].To == r.portable(step.Destination)
		if onlyRetires {
			continue
		}
		if err := r.checkInUse(s, step.Source); err != nil {
			return nil, err
		}
	}
	return m, nil
}

// Follow sends later scripts to a migration's copies, since an edit to a source would fork the state.
func (r *Run) Follow(ctx context.Context, s *script.Script, m *statecopy.Migration) (err error) {
	for _, step := range m.Steps {
		if step.Action == statecopy.NoState {
			continue
		}
		from := step.Source.Store.Location()
		to := step.Destination.Store.Location()
		for earlier, copied := range r.moved {
			if copied.Store.Location() == from {
				r.moved[earlier] = step.Destination
			}
		}
		r.moved[from] = step.Destination
		delete(r.moved, to)
		r.relocate(s, script.Relocation{From: r.portable(step.Source), To: r.portable(step.Destination)})
		if !r.DryRun || step.CopiedEarlier() {
			continue
		}
		r.imagined[to] = r.imagined[from]
		if r.imagined[to] == nil {
			if r.imagined[to], err = step.Source.Store.Read(ctx); err != nil {
				return err
			}
		}
	}
	return nil
}
