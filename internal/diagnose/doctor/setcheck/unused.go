package setcheck

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tfsurgeon/tfsurgeon/internal/base/termtext"
	"github.com/tfsurgeon/tfsurgeon/internal/diagnose/doctor"
	"github.com/tfsurgeon/tfsurgeon/internal/session"
	"github.com/tfsurgeon/tfsurgeon/internal/store/backend"
	"github.com/tfsurgeon/tfsurgeon/internal/store/locate"
	"github.com/tfsurgeon/tfsurgeon/internal/store/stateset"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/repository"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/tffile"
)

// Codes for a state that no root module leads to. UnusedState is a note if it manages nothing.
var (
	UnusedState = doctor.Register("unused-state", "No root module or unit at hand uses a state of the set.")
	UseUnknown  = doctor.Register("use-unknown", "A state of the set may be unused, but some root modules could not be located.")
)

// users is what the root modules of the set and of the repository say about where states are.
type users struct {
	locations map[string]bool
	// containers are the buckets and the like in which they keep states. Of any other they say nothing.
	containers map[string]bool
	// inSet means that the set has root modules, and top is the repository if that has any.
	inSet bool
	top   string
	// unlocated names the root modules that may use any state.
	unlocated []string
	asked     map[string]bool
}

func (c Checker) reportUnused(ctx context.Context, sess *session.Session, set stateset.Set, states []*summary) error {
	bare := slices.DeleteFunc(slices.Clone(states), func(s *summary) bool { return s.Target.RootDir != "" })
	if len(bare) == 0 {
		return nil
	}
	u, err := findUsers(ctx, sess, set)
	if err != nil {
		return err
	}
	for _, s := range bare {
		if !u.speakFor(s.Location()) || u.locations[s.Location()] {
			continue
		}
		if filepath.IsAbs(s.Location()) && sess.WithOwner(ctx, s.Target).RootDir != "" {
			continue
		}
		if err := c.report(s.Member, Finding{Finding: u.unused(s)}); err != nil {
			return err
		}
	}
	return nil
}

func (u *users) unused(s *summary) doctor.Finding {
	if len(u.unlocated) > 0 {
		return doctor.Finding{
			Code: UseUnknown, Severity: doctor.Note,
			Explanation: "Cannot tell whether a configuration uses it, since not all states of these could be located: " + termtext.Some(u.unlocated, 3) + ".",
			Cure:        "Run init in each of them, and check the set again. To see what it manages: " + s.command("list"),
		}
	}
	finding := doctor.Finding{
		Code: UnusedState, Severity: doctor.Warning,
		Explanation: fmt.Sprintf("It manages %s, and no root module or unit of the set or of this repository leads to it.", termtext.Count(s.managed, "object")),
		Cure:        "If its configuration is elsewhere, add that with --states. Otherwise nothing plans its objects. To see them: " + s.command("list"),
	}
	if s.managed == 0 {
		finding.Severity = doctor.Note
	}
	return finding
}

func findUsers(ctx context.Context, sess *session.Session, set stateset.Set) (*users, error) {
	u := &users{locations: map[string]bool{}, containers: map[string]bool{}, asked: map[string]bool{}}
	u.inSet = u.add(ctx, sess, set)
	dir, err := tffile.WorkingDir(sess.Dir)
	if err != nil {
		return nil, err
	}
	if top := repository.Top(dir); top != "" {
		everything, err := sess.FindStates(ctx, []string{stateset.Below(top)}, "")
		if err != nil && !errors.Is(err, stateset.ErrNoMatch) {
			return nil, err
		}
		if u.add(ctx, sess, everything) {
			u.top = top
		}
	}
	slices.Sort(u.unlocated)
	u.unlocated = slices.Compact(u.unlocated)
	return u, ctx.Err()
}

// add reports whether the set has any root module.
func (u *users) add(ctx context.Context, sess *session.Session, set stateset.Set) (hasModules bool) {
	for _, m := range set.Members {
		isStored := m.OnDisk || m.Listed || locate.IsURL(m.State)
		if m.Err != nil && !isStored {
			u.unlocated = append(u.unlocated, sess.ShortPath(sess.InputPath(m.State)))
		}
		if m.Err != nil || m.Target.RootDir == "" {
			continue
		}
		hasModules = true
		u.use(m.Location())
		if !u.asked[m.Target.RootDir] && !u.addOtherBackends(ctx, sess, m) {
			u.unlocated = append(u.unlocated, sess.ShortPath(m.Target.RootDir))
		}
		u.asked[m.Target.RootDir] = true
	}
	return hasModules
}

// placingSettings choose one state among those of a container.
var placingSettings = []string{"key", "prefix", "path", "schema_name", "secret_suffix", "workspace_key_prefix"}

// addOtherBackends adds the states that a root module has under its backend files. It reports whether those are all.
func (u *users) addOtherBackends(ctx context.Context, sess *session.Session, m stateset.Member) (isComplete bool) {
	if m.Target.Unit != nil {
		return true
	}
	if m.Target.Presumed {
		// A block that leads to no state is probably completed when init is run.
		if _, err := m.Read(ctx); err != nil && !errors.Is(err, backend.ErrNoState) {
			return false
		}
	}
	hasFiles := false
	for _, other := range locate.OtherBackends(m.Target.RootDir, m.Target, sess.LocateOptions(ctx, locate.Options{})) {
		if other.File == "" {
			continue
		}
		hasFiles = true
		if other.Err != nil || u.useAll(ctx, other.Workspaces) != nil {
			return false
		}
	}
	// Another run of init may be given another key.
	isPlacedByInit := slices.ContainsFunc(m.Target.GivenToInit, func(name string) bool { return slices.Contains(placingSettings, name) })
	return hasFiles || !isPlacedByInit
}

func (u *users) useAll(ctx context.Context, workspaces backend.Workspaces) error {
	names, err := workspaces.List(ctx)
	for _, name := range names {
		store, storeErr := workspaces.Store(name)
		if storeErr == nil {
			u.use(store.Location())
		}
		err = cmp.Or(err, storeErr)
	}
	return err
}

func (u *users) use(location string) {
	u.locations[location] = true
	u.containers[containerOf(location)] = true
}

// speakFor reports whether the root modules at hand are those that would use a state.
func (u *users) speakFor(location string) bool {
	if filepath.IsAbs(location) {
		return u.inSet || (u.top != "" && tffile.IsWithin(u.top, location))
	}
	return u.containers[containerOf(location)]
}

// containerOf is a URL's scheme and host.
func containerOf(location string) string {
	scheme, rest, _ := strings.Cut(location, "://")
	host, _, _ := strings.Cut(rest, "/")
	return scheme + "://" + host
}
