// Package stateset finds the states that patterns name: root modules, Terragrunt units and files in a tree, or
// what lies below a prefix in a backend.
//
// Nothing that may be a state is dropped in silence. What cannot be listed or located is a Member with an Err, so
// that a search which missed something never passes for a complete one.
package stateset

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/tfsurgeon/tfsurgeon/internal/base/hint"
	"github.com/tfsurgeon/tfsurgeon/internal/store/backend"
	"github.com/tfsurgeon/tfsurgeon/internal/store/locate"
)

// Member is one state of a set, or something that may turn out to be one when it is read.
type Member struct {
	// State is a path as the user would type it, or a URL without credentials and shared settings.
	State string
	// Target has no Store if Err is not nil.
	Target locate.Target
	// Err says why the states here cannot be reached.
	Err error
	// Size is 0 if it is not known.
	Size int64
	// IsState is false of a file that only its content can show to be one.
	IsState bool
	// Listed means that a backend's listing found it, and OnDisk that a walk found its file. Its root module may have too.
	Listed, OnDisk bool
	// SharedWith are the other root modules whose backends lead to this state.
	SharedWith []Member
	// wasSeen means that a listing showed the state itself, and not only its lock.
	wasSeen bool
	// isOnlyWorkspace is true of a root module's state if it has no other.
	isOnlyWorkspace bool
	// stored is set if it is Listed.
	stored backend.Stored
}

// Name tells the member from all others of its set.
func (m Member) Name() string {
	if workspace := m.Target.Workspace; workspace != "" && workspace != backend.DefaultWorkspace {
		return fmt.Sprintf("%s (%s)", m.State, workspace)
	}
	return m.State
}

// Set is what some patterns name.
type Set struct {
	// Members are in order of their names, and each stored state is among them once.
	Members []Member
	// PassedOver counts the objects in a backend that are backups, or plainly no states.
	PassedOver int
}

// Find lists the states that any of the patterns names. opts.Workspace, unless it is "", keeps root modules to that one.
// progress is told how many of the root modules have been located.
func Find(ctx context.Context, patterns []string, opts locate.Options, progress func(done, total int)) (Set, error) {
	opts.Context = ctx
	var set Set
	for _, pattern := range patterns {
		var found Set
		var err error
		switch {
		case pattern == "":
			err = errors.New("a pattern for states cannot be empty")
		case locate.IsURL(pattern):
			found, err = findInBackend(pattern, opts)
		default:
			found, err = findOnDisk(ctx, pattern, opts, progress)
		}
		if err = cmp.Or(ctx.Err(), err); err != nil {
			return Set{}, err
		}
		if len(found.Members) == 0 {
			return Set{}, noMatch(pattern, opts)
		}
		set.Members = append(set.Members, found.Members...)
		set.PassedOver += found.PassedOver
	}
	set.Members = distinct(set.Members)
	return set, nil
}

// ErrNoMatch means that a pattern names no state.
var ErrNoMatch = errors.New("no state matches")

func noMatch(pattern string, opts locate.Options) error {
	err := fmt.Errorf("%w %s", ErrNoMatch, shownPattern(pattern))
	switch {
	case opts.Workspace != "":
		return fmt.Errorf("%w in workspace %q", err, opts.Workspace)
	case !strings.Contains(pattern, "**"):
		return hint.With(err, "A * stops at a slash, and ** does not.")
	}
	return err
}

// shownPattern leaves out credentials.
func shownPattern(pattern string) string {
	return strings.NewReplacer("%2A", "*", "%7B", "{", "%7D", "}").Replace(locate.Redact(pattern))
}

// distinct keeps one member for each location: one with a root module if there is any, since only that can be planned.
func distinct(members []Member) []Member {
	slices.SortStableFunc(members, func(a, b Member) int {
		return cmp.Or(strings.Compare(a.State, b.State), strings.Compare(a.Name(), b.Name()))
	})
	kept := map[string]int{}
	var result []Member
	for _, m := range members {
		key := cmp.Or(m.Location(), "\x00"+m.Name())
		i, seen := kept[key]
		if !seen {
			kept[key] = len(result)
			result = append(result, m)
			continue
		}
		first := result[i]
		if usefulness(m) > usefulness(first) {
			first, m = m, first
		}
		first.Listed = first.Listed || m.Listed
		if m.Target.RootDir != "" && !first.isOf(m.Target.RootDir) {
			first.SharedWith = append(first.SharedWith, m)
			first.Target.Warnings = append(slices.Clip(first.Target.Warnings), "its state is also that of "+m.Name())
		}
		first.IsState = first.IsState || m.IsState
		first.wasSeen = first.wasSeen || m.wasSeen
		first.OnDisk = first.OnDisk || m.OnDisk
		first.Size = max(first.Size, m.Size)
		result[i] = first
	}
	slices.SortStableFunc(result, func(a, b Member) int { return strings.Compare(a.Name(), b.Name()) })
	return result
}

func (m Member) isOf(rootDir string) bool {
	return m.Target.RootDir == rootDir || slices.ContainsFunc(m.SharedWith, func(other Member) bool { return other.isOf(rootDir) })
}

// ForEachRootModule has a state once for each root module that leads to it.
func (s Set) ForEachRootModule() Set {
	var members []Member
	for _, m := range s.Members {
		members = append(append(members, m), m.SharedWith...)
	}
	s.Members = members
	return s
}

func usefulness(m Member) int {
	switch {
	case m.Target.RootDir != "":
		return 2
	case !m.Target.Presumed:
		return 1
	}
	return 0
}
