package split

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/tfsurgeon/tfsurgeon/internal/base/disk"
	"github.com/tfsurgeon/tfsurgeon/internal/edit/refactor"
	"github.com/tfsurgeon/tfsurgeon/internal/migration/statecopy"
	"github.com/tfsurgeon/tfsurgeon/internal/object/attr"
	"github.com/tfsurgeon/tfsurgeon/internal/session"
	"github.com/tfsurgeon/tfsurgeon/internal/store/backend"
	"github.com/tfsurgeon/tfsurgeon/internal/store/journal"
	"github.com/tfsurgeon/tfsurgeon/internal/store/local"
	"github.com/tfsurgeon/tfsurgeon/internal/store/locate"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/terragrunt"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/tfconfig"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/tffile"
)

func (s Split) dir(sess *session.Session) (string, error) {
	if strings.Contains(s.To, "://") || slices.Contains([]string{".tfstate", ".json"}, filepath.Ext(s.To)) {
		return "", errors.New("blocks can move only to a root module, so name its directory, which may be new")
	}
	dir, err := filepath.Abs(sess.InputPath(s.To))
	return disk.RealPath(dir), err
}

// finishInterrupted settles an earlier split to the same folder. It reports whether that one now stands.
func (s Split) finishInterrupted(ctx context.Context, sess *session.Session, source locate.Target) (bool, error) {
	dir, dirErr := s.dir(sess)
	j, err := sess.Journal()
	if err := errors.Join(dirErr, err); err != nil {
		return false, err
	}
	pending, err := j.Pending()
	interrupted := slices.ContainsFunc(pending, func(r *journal.Record) bool {
		return r.Touches(source.Store.Location()) && slices.ContainsFunc(r.States, func(state journal.State) bool { return state.RootDir == dir })
	})
	if err != nil || !interrupted {
		return false, err
	}
	return s.Settle(ctx, source)
}

// destination is the root module that gets the blocks.
type destination struct {
	locate.Target
	isNew bool
	// inputs are those that a new unit will have.
	inputs map[string]json.RawMessage
}

func (s Split) destination(ctx context.Context, sess *session.Session, source locate.Target) (to destination, err error) {
	dir, err := s.dir(sess)
	if err != nil {
		return to, err
	}
	if dir == source.RootDir {
		return to, errors.New("it is the source, and blocks can move only to another root module")
	}
	names, err := tffile.List(dir)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return to, err
	}
	unit, _ := terragrunt.Find(dir) // Locate reports what is wrong with it.
	to.isNew = len(names) == 0 && unit == ""
	switch {
	case to.isNew && source.Unit != nil:
		to, err = newUnit(ctx, sess, source, dir)
	case to.isNew:
		to.Target, err = freeState(ctx, sess, source, dir)
	case (unit != "") != (source.Unit != nil):
		err = byHand("only one of the two is a Terragrunt unit")
	default:
		to.Target, err = sess.Locate(ctx, locate.Options{State: dir, Workspace: s.ToWorkspace})
	}
	if err != nil {
		return to, err
	}
	to.SplitFrom = sess.Root(source).InitialisedDir()
	return to, checkRootModule(to.Target)
}

// mostNamesTried ends the search for a free location. A local state has only one.
const mostNamesTried = 10

// freeState finds a location beside the source's that holds nothing.
func freeState(ctx context.Context, sess *session.Session, source locate.Target, dir string) (locate.Target, error) {
	name := filepath.Base(dir)
	for n := 2; ; n++ {
		target, err := locate.Beside(source, dir, name, sess.LocateOptions(ctx, locate.Options{}))
		if err != nil {
			return target, err
		}
		if isFree, err := holdsNothing(ctx, sess, target); isFree || err != nil {
			return target, err
		}
		if n > mostNamesTried {
			return target, fmt.Errorf("%s holds a state already; choose another directory", target.Store.Location())
		}
		name = filepath.Base(dir) + "-" + strconv.Itoa(n)
	}
}

func holdsNothing(ctx context.Context, sess *session.Session, target locate.Target) (bool, error) {
	data, err := target.Store.Read(ctx)
	if errors.Is(err, backend.ErrNoState) {
		return true, nil
	}
	if err != nil {
		return false, err
	}
	// An undone split leaves an empty state.
	state, parseErr := sess.Parse(data)
	return parseErr == nil && len(state.Objects())+len(state.Outputs()) == 0, nil
}

// rootOf describes a root module, and how reader gets at its outputs.
func (p *proposer) rootOf(target, reader locate.Target) refactor.Root {
	root := refactor.Root{Dir: target.RootDir}
	if unit := target.Unit; unit != nil {
		return refactor.Root{Dir: unit.ModuleDir(), UnitDir: unit.Dir, ReadsOther: unit.DependsOn(reader.RootDir), Inputs: unit.Inputs()}
	}
	root.Address, _ = target.RemoteAddress() // Otherwise the reader's plan fails, and says why.
	// What was one configuration goes on as a pair in every workspace.
	var workspace any = tfconfig.Expr("terraform.workspace")
	if target.Workspace != reader.Workspace {
		workspace = target.Workspace
	}
	root.Reading = []tfconfig.Attr{{Name: "backend", Value: target.Type}, {Name: "workspace", Value: workspace}, {Name: "config", Value: readingConfig(target, reader)}}
	return root
}

func readingConfig(target, reader locate.Target) map[string]any {
	fromReader := func(path string) string {
		if relative, err := filepath.Rel(reader.RootDir, path); err == nil {
			path = relative
		}
		return filepath.ToSlash(path)
	}
	if paths, isLocal := target.NativeWorkspaces().(local.Workspaces); isLocal {
		return map[string]any{"path": fromReader(paths.Path), "workspace_dir": fromReader(paths.Dir)}
	}
	config := map[string]any{}
	for _, setting := range statecopy.BackendOf(target).Block().Attrs {
		config[setting.Name] = setting.Value
	}
	return config
}

// backend is the block of a new destination.
func (p *proposer) backend() tfconfig.Block {
	target := p.destination.Target
	if target.Workspace != backend.DefaultWorkspace {
		p.w.Note("The new state is in the workspace " + target.Workspace + ", so select that there.")
	}
	if target.Type == "local" {
		return localBackend(target.Settings.Values())
	}
	b := statecopy.BackendOf(target)
	if len(b.Omitted) > 0 {
		p.w.Note("Credentials stay out of the new blocks, so give both sides these settings of the backend through the environment: " + strings.Join(b.Omitted, ", ") + ".")
	}
	return b.Block()
}

// localBackend is no block at all for the default paths.
func localBackend(settings map[string]json.RawMessage) (block tfconfig.Block) {
	for _, name := range slices.Sorted(maps.Keys(settings)) {
		block.Type = "backend"
		block.Labels = []string{"local"}
		block.Attrs = append(block.Attrs, tfconfig.Attr{Name: name, Value: attr.Decoded(settings[name])})
	}
	return block
}
