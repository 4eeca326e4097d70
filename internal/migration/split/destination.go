package split

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/tfsurgeon/tfsurgeon/internal/base/disk"
	"github.com/tfsurgeon/tfsurgeon/internal/edit/refactor"
	"github.com/tfsurgeon/tfsurgeon/internal/migration/statecopy"
	"github.com/tfsurgeon/tfsurgeon/internal/session"
	"github.com/tfsurgeon/tfsurgeon/internal/store/backend"
	"github.com/tfsurgeon/tfsurgeon/internal/store/journal"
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

func (s Split) destination(ctx context.Context, sess *session.Session, source locate.Target) (target locate.Target, isNew bool, err error) {
	dir, err := s.dir(sess)
	if err != nil {
		return target, false, err
	}
	if dir == source.RootDir {
		return target, false, errors.New("it is the source, and blocks can move only to another root module")
	}
	names, err := tffile.List(dir)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return target, false, err
	}
	unit, _ := terragrunt.Find(dir) // Locate reports what is wrong with it.
	isNew = len(names) == 0 && unit == ""
	if isNew {
		target, err = freeState(ctx, sess, source, dir)
	} else {
		target, err = sess.Locate(ctx, locate.Options{State: dir, Workspace: s.ToWorkspace})
	}
	if err != nil {
		return target, false, err
	}
	target.SplitFrom = source.RootDir
	return target, isNew, checkRootModule(target)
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
		data, err := target.Store.Read(ctx)
		if errors.Is(err, backend.ErrNoState) {
			return target, nil
		}
		if err != nil {
			return target, err
		}
		// An undone split leaves an empty state.
		if state, err := sess.Parse(data); err == nil && len(state.Objects())+len(state.Outputs()) == 0 {
			return target, nil
		}
		if n > mostNamesTried {
			return target, fmt.Errorf("%s holds a state already; choose another directory", target.Store.Location())
		}
		name = filepath.Base(dir) + "-" + strconv.Itoa(n)
	}
}

// rootOf describes a root module, and how reader gets at its outputs.
func (p *proposer) rootOf(target, reader locate.Target) refactor.Root {
	root := refactor.Root{Dir: target.RootDir}
	root.Address, _ = target.RemoteAddress() // Otherwise the reader's plan fails, and says why.
	if location := target.Store.Location(); filepath.IsAbs(location) {
		if relative, err := filepath.Rel(reader.RootDir, location); err == nil {
			location = relative
		}
		root.Reading = []tfconfig.Attr{{Name: "backend", Value: "local"}, {Name: "config", Value: map[string]any{"path": filepath.ToSlash(location)}}}
		return root
	}
	config := map[string]any{}
	for _, setting := range statecopy.BackendOf(target).Block().Attrs {
		config[setting.Name] = setting.Value
	}
	root.Reading = []tfconfig.Attr{{Name: "backend", Value: target.Type}}
	if target.Workspace != backend.DefaultWorkspace {
		root.Reading = append(root.Reading, tfconfig.Attr{Name: "workspace", Value: target.Workspace})
	}
	root.Reading = append(root.Reading, tfconfig.Attr{Name: "config", Value: config})
	return root
}

// backend is the block of a new destination.
func (p *proposer) backend() tfconfig.Block {
	target := p.destination.Target
	b := statecopy.BackendOf(target)
	if len(b.Omitted) > 0 {
		p.w.Note("Credentials stay out of the new blocks, so give both sides these settings of the backend through the environment: " + strings.Join(b.Omitted, ", ") + ".")
	}
	if target.Workspace != backend.DefaultWorkspace {
		p.w.Note("The new state is in the workspace " + target.Workspace + ", so select that there.")
	}
	return b.Block()
}
