package tfrun

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"

	"github.com/tfsurgeon/tfsurgeon/internal/terraform/runvar"
)

// remoteVarFile names a rank's file so that it sorts into its place around firstVarFile and lastVarFiles.
func remoteVarFile(rank runvar.Rank) string {
	switch rank {
	case runvar.OverArguments:
		return "}}" + scratchPrefix + "priority.auto.tfvars.json"
	case runvar.OverEnvironment:
		return "!" + scratchPrefix + "workspace.auto.tfvars.json"
	}
	return "!" + scratchPrefix + "base.auto.tfvars.json"
}

func (root Root) remoteVariables(ctx context.Context) (runvar.Set, error) {
	if root.Remote == nil {
		return runvar.Set{}, nil
	}
	set, err := root.Remote.RunVariables(ctx)
	if err != nil {
		return set, fmt.Errorf("cannot read the remote workspace's variables: %w", err)
	}
	return set, nil
}

// addRemoteVars adds the remote workspace's values to files, which has the user's own already, and notes those that are missing.
// They reach Terraform only as values of declared variables, so that a workspace cannot steer this machine.
func (s *scratch) addRemoteVars(files map[string][]byte, declared map[string]variable) error {
	s.missingVars = nil
	if len(s.remoteVars.ByName) == 0 && !s.remoteVars.Incomplete {
		return nil
	}
	isOurs := func(file string) bool { return s.aliases[file] != "" }
	given := variablesSetIn(files, isOurs)
	inModule := variablesSetIn(files, func(file string) bool { return loadsItself(file) && !isOurs(file) })
	byFile := map[string]map[string]json.RawMessage{}
	for _, name := range slices.Sorted(maps.Keys(declared)) {
		remote, isSet := s.remoteVars.ByName[name]
		applies := isSet && (remote.Rank > runvar.OverDefault || !inModule[name])
		isUnknown := s.remoteVars.Incomplete || (applies && remote.Sensitive)
		if isUnknown && !given[name] {
			s.missingVars = append(s.missingVars, name)
		}
		if !applies || remote.Sensitive {
			continue
		}
		form := variable{structured: remote.HCL}
		if remote.Rank == runvar.OverDefault {
			form = declared[name]
		}
		value, err := form.encode(remote.Value)
		if err != nil {
			return fmt.Errorf("variable %q, set by the remote workspace: %w", name, err)
		}
		file := remoteVarFile(remote.Rank)
		if byFile[file] == nil {
			byFile[file] = map[string]json.RawMessage{}
		}
		byFile[file][name] = value
	}
	for file, values := range byFile {
		content, err := json.Marshal(values)
		if err != nil {
			return err
		}
		files[file] = content
		s.aliases[file] = "the remote workspace's variables"
	}
	return nil
}
