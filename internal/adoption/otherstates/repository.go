package otherstates

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/tfsurgeon/tfsurgeon/internal/session"
	"github.com/tfsurgeon/tfsurgeon/internal/store/locate"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/repository"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/tfconfig"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/tffile"
)

const (
	// parallelModules is how many root modules are read at once.
	parallelModules = 8
	// moduleTimeout keeps a backend that never answers from holding up the command.
	moduleTimeout = time.Minute
)

// moduleStates is what came of reading one folder.
type moduleStates struct {
	workspaces []Other
	problems   []error
	remote     bool
	// source is the module's folder, for a Terragrunt unit.
	source string
}

// readRepository adds the states of the root modules around home, except those in named, which were read already.
func readRepository(ctx context.Context, sess *session.Session, others *Others, home locate.Target, named map[string]bool) error {
	workingDir, err := tffile.WorkingDir(sess.Dir)
	if err != nil {
		return err
	}
	// Folders are named as the user would type them in a flag.
	nameOf := func(dir string) string {
		relative, err := filepath.Rel(workingDir, dir)
		if err != nil {
			return dir
		}
		return relative
	}
	var allowed []string
	for _, dir := range others.choices.AllowUnread {
		resolved, err := tffile.WorkingDir(sess.InputPath(dir))
		if err != nil {
			return fmt.Errorf("--allow-unread-state: %w", err)
		}
		allowed = append(allowed, resolved)
	}

	top := repository.Top(home.RootDir)
	if top != "" {
		others.Repository = nameOf(top)
	}
	folders, err := repository.Folders(ctx, cmp.Or(top, home.RootDir))
	if err != nil {
		return err
	}
	folders = slices.DeleteFunc(folders, func(folder repository.Folder) bool { return named[folder.Dir] })

	results := make([]moduleStates, len(folders))
	slots := make(chan struct{}, parallelModules)
	var running sync.WaitGroup
	for i, folder := range folders {
		slots <- struct{}{}
		running.Go(func() {
			results[i] = readFolder(ctx, sess, folder, nameOf(folder.Dir), home, others)
			<-slots
		})
	}
	running.Wait()
	if ctx.Err() != nil {
		return ctx.Err()
	}

	for i, folder := range folders {
		result := results[i]
		hasState := false
		for _, workspace := range result.workspaces {
			hasState = hasState || workspace.hasState()
			others.add(workspace)
		}
		isOwn := folder.Dir == home.RootDir
		isSource := slices.ContainsFunc(results, func(unit moduleStates) bool { return unit.source == folder.Dir })
		switch {
		case isSource && !folder.Terragrunt: // Its backend block is completed by each unit.
		case len(result.problems) > 0:
			others.Unread = append(others.Unread, UnreadModule{
				Dir:      nameOf(folder.Dir),
				Reason:   sess.Scrub(strings.Join(strings.Fields(errors.Join(result.problems...).Error()), " ")),
				Allowed:  slices.ContainsFunc(allowed, func(dir string) bool { return tffile.IsWithin(dir, folder.Dir) }),
				prefixes: typePrefixes(folder),
			})
		case folder.ConfiguresProvider && !folder.Called && !isOwn && !hasState && !result.remote:
			others.Stateless = append(others.Stateless, nameOf(folder.Dir))
		}
	}
	return nil
}

// readFolder reads every state of one folder. It takes no lock and runs no Terraform there.
func readFolder(ctx context.Context, sess *session.Session, folder repository.Folder, name string, home locate.Target, others *Others) moduleStates {
	ctx, cancel := context.WithTimeout(ctx, moduleTimeout)
	defer cancel()
	var result moduleStates
	isOwn := folder.Dir == home.RootDir
	if folder.Terragrunt {
		return readUnit(ctx, sess, folder.Dir, name, home, others)
	}
	for _, other := range locate.OtherBackends(folder.Dir, home, sess.LocateOptions(ctx, locate.Options{})) {
		if isOwn && other.File == "" {
			continue // Only its other backend files lead to states that have not been read.
		}
		result.remote = result.remote || other.Remote
		owner := name
		if other.File != "" {
			owner = filepath.Join(name, other.File)
		}
		var workspaces []Other
		err := other.Err
		if err == nil {
			workspaces, err = others.readWorkspaces(ctx, sess, locate.Target{RootDir: folder.Dir, Workspaces: other.Workspaces}, owner, "")
		} else if other.File != "" {
			err = fmt.Errorf("%s: %w", other.File, err)
		}
		// A block whose settings come from the environment leads back to the user's own state.
		hasState := slices.ContainsFunc(workspaces, func(w Other) bool { return w.hasState() && !others.ownLocations[w.location] })
		if err == nil && other.Presumed && !hasState {
			err = errors.New("its backend is not initialised, and its backend block alone leads to no state")
		}
		result.workspaces = append(result.workspaces, workspaces...)

		// Terraform ignores the backend block of a child module.
		isChild := folder.Called && !other.Used
		if err != nil && !isChild {
			result.problems = append(result.problems, err)
		}
	}
	return result
}

// readUnit has Terragrunt say where a unit's states are.
func readUnit(ctx context.Context, sess *session.Session, dir, name string, home locate.Target, others *Others) moduleStates {
	if home.Unit != nil && dir == home.RootDir {
		return moduleStates{source: home.Unit.ModuleDir()}
	}
	target, err := locate.Resolve(sess.LocateOptions(ctx, locate.Options{State: dir}))
	if err != nil {
		return moduleStates{problems: []error{err}}
	}
	result := moduleStates{remote: true, source: target.Unit.ModuleDir()}
	if result.workspaces, err = others.readWorkspaces(ctx, sess, target, name, ""); err != nil {
		result.problems = []error{err}
	}
	return result
}

// typePrefixes returns nil if the folder could manage objects of any provider.
func typePrefixes(folder repository.Folder) []string {
	config, err := tfconfig.Load(folder.Dir, true)
	if err != nil || folder.Terragrunt {
		return nil
	}
	prefixes, _ := config.TypePrefixes() // With an error there are none.
	return prefixes
}
