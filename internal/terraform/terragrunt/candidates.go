package terragrunt

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/tfsurgeon/tfsurgeon/internal/terraform/tffile"
)

// Outputs has, by the folders of other units, what `output -json` is to print there in place of what they have stored.
type Outputs map[string]json.RawMessage

const candidatesFile = "candidates.json"

func (s *standIn) offer(candidates Outputs) error {
	data, err := json.Marshal(candidates)
	if err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(s.dir, candidatesFile), data, 0o600)
}

// runsIn reports a folder in which Terragrunt runs Terraform for a unit, unless it has been told to download elsewhere.
func runsIn(unit, dir string) bool {
	return dir == unit || tffile.IsWithin(filepath.Join(unit, ".terragrunt-cache"), dir)
}

// offered returns the outputs that stand in for those of the unit that runs in dir, or nil.
func offered(notes, dir string) json.RawMessage {
	var candidates Outputs
	data, _ := os.ReadFile(filepath.Join(notes, candidatesFile))
	_ = json.Unmarshal(data, &candidates) // checkOffered notices if they are missing.
	for unit, outputs := range candidates {
		if runsIn(unit, resolve(dir, ".")) {
			return outputs
		}
	}
	return nil
}

// DependsOn reports whether the unit reads the outputs of the one in dir.
func (u *Unit) DependsOn(dir string) bool {
	for _, d := range u.config.Dependency {
		isRead := !d.Skip && (d.Enabled == nil || *d.Enabled)
		if isRead && resolve(u.Dir, d.ConfigPath) == dir {
			return true
		}
	}
	return false
}

// Inputs are the values that the unit gives to its module's variables. They may hold secrets.
func (u *Unit) Inputs() map[string]json.RawMessage { return u.config.Inputs }

// ErrNotOffered says that Terragrunt has read a dependency in a way that leaves no room for other outputs.
var ErrNotOffered = errors.New("does not have Terraform read that unit's outputs in its own folder")

func (u *Unit) checkOffered(read []outputs) error {
	for dir := range u.candidates {
		if !slices.ContainsFunc(read, func(o outputs) bool { return runsIn(dir, resolve(o.Dir, ".")) }) {
			return fmt.Errorf("%s cannot be planned against the new outputs of %s, since Terragrunt %w", u.Dir, dir, ErrNotOffered)
		}
	}
	return nil
}

// Dependents lists the units below top that depend on the one in dir. named is as for Load.
func Dependents(ctx context.Context, top, named, dir string) (dirs []string, err error) {
	p, err := findProgram(top, named)
	if err != nil {
		return nil, err
	}
	result := p.run(ctx, top, environ(), "find", "--json", "--dependencies")
	if result.err != nil {
		return nil, result.failure(top)
	}
	var found []struct {
		Path         string
		Dependencies []string
	}
	if err := json.Unmarshal(result.stdout, &found); err != nil {
		return nil, err
	}
	for _, unit := range found {
		if slices.ContainsFunc(unit.Dependencies, func(path string) bool { return resolve(top, path) == dir }) {
			dirs = append(dirs, resolve(top, unit.Path))
		}
	}
	return dirs, nil
}
