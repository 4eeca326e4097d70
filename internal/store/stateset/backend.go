package stateset

import (
	"errors"
	"fmt"
	"strings"

	"github.com/tfsurgeon/tfsurgeon/internal/base/hint"
	"github.com/tfsurgeon/tfsurgeon/internal/base/textenc"
	"github.com/tfsurgeon/tfsurgeon/internal/store/backend"
	"github.com/tfsurgeon/tfsurgeon/internal/store/locate"
)

// findInBackend also finds the workspaces that a backend keeps outside the pattern, as s3 does below env:/.
func findInBackend(pattern string, opts locate.Options) (Set, error) {
	if opts.Workspace != "" {
		return Set{}, hint.With(errors.New("a backend's listing does not tell workspaces apart"), "Drop %s, and name the workspace in the pattern.", hint.Workspace)
	}
	opts.State = pattern
	container, err := locate.ContainerOf(opts)
	if err != nil {
		return Set{}, err
	}
	g, err := globIn(container)
	switch {
	case err != nil:
		return Set{}, err
	case g.rest == "":
		return namedInBackend(opts)
	case !container.CanList():
		return Set{}, fmt.Errorf("%s cannot be listed, so it takes no wildcard. Name each state, or their root modules", pattern[:strings.Index(pattern, "://")+len("://")])
	}
	set := list(container, g, pattern)
	if aside := container.WorkspacePattern(); aside != "" {
		workspaces, err := findInBackend(aside, opts)
		if err != nil {
			return Set{}, err
		}
		for i, m := range workspaces.Members {
			if errors.Is(m.Err, backend.ErrDenied) {
				workspaces.Members[i].Err = fmt.Errorf("%w\nThe other workspaces would be there. If you have none, end the pattern's query with workspace_key_prefix=", m.Err)
			}
		}
		set.Members = append(set.Members, workspaces.Members...)
		set.PassedOver += workspaces.PassedOver
	}
	return set, nil
}

func list(container locate.Container, g glob, pattern string) (set Set) {
	prefix := g.prefix()
	literal := strings.IndexAny(g.rest, `*?[{\`)
	all, err := container.List(prefix + g.rest[:max(literal, 0)])
	for _, stored := range all {
		if g.matchesStored(stored.Name) || g.matchesStored(stored.Group) {
			set.add(container, stored, g)
		}
	}
	if err != nil {
		set.Members = append(set.Members, Member{State: shownPattern(pattern), Err: err})
	}
	return set
}

// globIn takes a prefix for all that lies below it.
func globIn(container locate.Container) (glob, error) {
	names := container.Pattern
	isPrefix := names == "" || strings.HasSuffix(names, "/")
	if isPrefix && container.CanList() {
		names += "**"
	}
	return parseGlob(names)
}

// matchesStored takes a whole name in a container.
func (g glob) matchesStored(name string) bool {
	below, isBelow := strings.CutPrefix(name, g.prefix())
	return name != "" && isBelow && g.matches(below)
}

// prefix starts each name in a container that the glob matches.
func (g glob) prefix() string { return strings.TrimPrefix(g.base+"/", "./") }

func (s *Set) add(container locate.Container, stored backend.Stored, g glob) {
	m := Member{Size: stored.Size, IsState: stored.IsState || stateName().MatchString(stored.Name), Listed: true, wasSeen: !stored.MayBeAbsent, stored: stored}
	isTooLarge := !m.IsState && textenc.MaxState.Check(stored.Size) != nil
	isOther := g.passesOver(stored.Name) || isInCache(stored.Name) || isTooLarge
	if stored.Store == nil || (isOther && !stored.IsState) {
		s.PassedOver++
		return
	}
	m.State = container.Name(stored)
	m.Target, m.Err = container.Target(stored)
	s.Members = append(s.Members, m)
}

// isInCache finds the caches of a checkout that was copied into a bucket.
func isInCache(name string) bool {
	return strings.Contains("/"+name, "/.terraform/") || strings.Contains("/"+name, "/.terragrunt-cache/")
}

// namedInBackend is the one state of a URL that has no wildcard.
func namedInBackend(opts locate.Options) (Set, error) {
	target, err := locate.Resolve(opts)
	if err != nil {
		return Set{}, err
	}
	return Set{Members: []Member{{State: target.Store.Location(), Target: target, IsState: true}}}, nil
}
