package hcp

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/tfsurgeon/tfsurgeon/internal/store/backend"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/runvar"
)

// layer is the variables of the workspace itself, or of one variable set.
type layer struct {
	path       string
	isPriority bool
}

// RunVariables implements runvar.Source. Of the workspace's environment only TF_VAR_* is taken, as values.
func (s *store) RunVariables(ctx context.Context) (runvar.Set, error) {
	w, err := s.workspace(ctx)
	if s.isYetToBeCreated(err) {
		return runvar.Set{}, nil
	}
	if err != nil || !w.runsRemotely() {
		return runvar.Set{}, err
	}
	if isRefused(w.Attributes.Permissions.ReadVariables) {
		return runvar.Set{Incomplete: true}, nil
	}
	set, err := s.readVariables(ctx, w)
	if isNotFound(err) || errors.Is(err, backend.ErrDenied) {
		set.Incomplete = true
		return set, nil
	}
	return set, err
}

// readVariables goes on past what cannot be read, since a plan with the other values still tells something.
func (s *store) readVariables(ctx context.Context, w workspace) (runvar.Set, error) {
	sets, failure := list[variableSet](ctx, s.api, w.path("varsets"), nil)
	result := runvar.Set{ByName: map[string]runvar.Variable{}}
	environment := map[string]runvar.Variable{}
	for _, l := range layersOf(w, sets) {
		variables, err := list[variable](ctx, s.api, l.path, nil)
		failure = cmp.Or(failure, err)
		for _, v := range variables {
			given := v.Attributes
			value := runvar.Variable{Value: given.Value, Sensitive: given.Sensitive}
			if given.Category == "env" {
				environment[given.Key] = value
				continue
			}
			value.HCL = given.HCL
			value.Rank = s.rankOf(l)
			result.ByName[given.Key] = value
		}
	}
	for key, value := range environment {
		name, isInput := strings.CutPrefix(key, "TF_VAR_")
		_, isOutranked := result.ByName[name]
		if isInput && !isOutranked {
			result.ByName[name] = value
		}
		isArguments := key == "TF_CLI_ARGS" || key == "TF_CLI_ARGS_plan"
		if isArguments && (value.Sensitive || strings.Contains(value.Value, "-var")) {
			result.Incomplete = true
		}
	}
	return result, failure
}

func (s *store) rankOf(l layer) runvar.Rank {
	switch {
	case l.isPriority:
		return runvar.OverArguments
	case s.organization.isRemoteBackend: // It does not send the user's TF_VAR_* to the run.
		return runvar.OverEnvironment
	}
	return runvar.OverFiles
}

// layersOf orders the sources so that each overrides those before it: ordinary sets from the widest to the
// narrowest, the workspace, and priority sets from the narrowest to the widest. Among equals the first name wins.
func layersOf(w workspace, sets []variableSet) []layer {
	slices.SortFunc(sets, func(a, b variableSet) int {
		byScope := cmp.Compare(narrowness(a, w), narrowness(b, w))
		return cmp.Or(byScope, cmp.Compare(b.Attributes.Name, a.Attributes.Name))
	})
	var ordinary, priority []variableSet
	for _, set := range sets {
		if set.Attributes.Priority {
			priority = append(priority, set)
		} else {
			ordinary = append(ordinary, set)
		}
	}
	slices.SortStableFunc(priority, func(a, b variableSet) int { return cmp.Compare(narrowness(b, w), narrowness(a, w)) })
	var layers []layer
	for _, set := range ordinary {
		layers = append(layers, layer{path: set.variablesPath()})
	}
	layers = append(layers, layer{path: w.path("vars")})
	for _, set := range priority {
		layers = append(layers, layer{path: set.variablesPath(), isPriority: true})
	}
	return layers
}

func (set variableSet) variablesPath() string { return "varsets/" + set.ID + "/relationships/vars" }

// narrowness ranks a set first by who owns it, and then by what it is applied to.
func narrowness(set variableSet, w workspace) int {
	if set.Attributes.Global {
		return 0
	}
	rank := 1
	if slices.ContainsFunc(set.Relationships.Workspaces.Data, func(r reference) bool { return r.ID == w.ID }) {
		rank++
	}
	if set.Relationships.Parent.Data.Type == "projects" {
		rank += 2
	}
	return rank
}
