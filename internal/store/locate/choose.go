package locate

import (
	"fmt"
	"os"

	"github.com/tfsurgeon/tfsurgeon/internal/base/hint"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/tfrun"
)

// choice is the backend that holds a root module's state.
type choice struct {
	backendType string
	config      settings
	warnings    []string
	// stale says why the block is not known to be as init saw it, or is "".
	stale string
	// computedIn is the file of a block that only OpenTofu can compare with the record, or "".
	computedIn string
	// stateArgument names the arguments whose -state gave the path, or is "".
	stateArgument string
	// env is what Terragrunt changes in the environment.
	env map[string]string
}

// chooseBackend weighs the backend block against what init recorded. Where they
// lead to different states it refuses, as Terraform does.
func chooseBackend(dir string, config configuration, rec *record) (choice, error) {
	if rec == nil {
		if config.terraform != nil && config.tofu != config.terraform &&
			describe(dir, config.terraform.choice()) != describe(dir, config.tofu.choice()) {
			return choice{}, undecided(dir, "Terraform and OpenTofu see different backends, because of .tofu files")
		}
		return uninitialised(dir, config.tofu)
	}
	if config.files == 0 {
		return choice{backendType: rec.Type, config: rec.Config}, nil
	}
	chosen, err := initialised(dir, config.tofu, rec)
	notTofus := chosen.computedIn != "" && !tfrun.BelongsToOpenTofu(dir)
	if config.terraform != config.tofu && (err != nil || len(chosen.warnings) > 0 || notTofus) {
		// The record may be Terraform's, which ignores .tofu files.
		if other, otherErr := initialised(dir, config.terraform, rec); err != nil || (otherErr == nil && len(other.warnings) == 0) {
			return other, otherErr
		}
	}
	return chosen, err
}

// choice is what the block alone says. No block means the local defaults.
func (b *block) choice() choice {
	if b == nil {
		return choice{backendType: localType}
	}
	return choice{backendType: b.backendType, config: b.config}
}

func uninitialised(dir string, b *block) (choice, error) {
	chosen := b.choice()
	if b == nil {
		return chosen, nil
	}
	if b.doubt != "" {
		return chosen, undecided(dir, b.doubt)
	}
	if b.backendType != localType {
		return chosen, undecided(dir, fmt.Sprintf("its %q backend is not initialised", b.backendType))
	}
	// A block may have been added to a module whose state has yet to be moved.
	configured := localPaths(dir, b.config)
	before := localPaths(dir, nil)
	for _, paths := range [][2]string{{configured.Path, before.Path}, {configured.Dir, before.Dir}} {
		if paths[0] == paths[1] || !occupied(paths[1]) {
			continue
		}
		if !occupied(paths[0]) {
			return chosen, undecided(dir, fmt.Sprintf("%s names %s, which holds no state, while %s does", b.file, paths[0], paths[1]))
		}
		chosen.warnings = append(chosen.warnings, fmt.Sprintf("using %s, as %s says, and not %s", paths[0], b.file, paths[1]))
	}
	return chosen, nil
}

func initialised(dir string, b *block, rec *record) (choice, error) {
	recorded := choice{backendType: rec.Type, config: rec.Config}
	written := b.choice()
	switch {
	case b != nil && b.computed && b.backendType == rec.Type:
		recorded.computedIn = b.file
	case b != nil && b.doubt != "" && (b.backendType == "" || b.backendType == rec.Type):
		recorded.stale = b.doubt
	case b != nil && b.backendType == rec.Type && rec.Type != localType:
		if keys := editedKeys(b, rec); len(keys) > 0 {
			recorded.stale = fmt.Sprintf("the backend block in %s differs from the last init in %s", b.file, listed(keys))
		}
	case describe(dir, written) == describe(dir, recorded):
	case b != nil && b.backendType == rec.Type && b.hash == rec.Hash.String():
		// The block is as init saw it, so the difference came from -backend-config.
	default:
		return recorded, undecided(dir, fmt.Sprintf("the configuration now says %s, but the last init set up %s",
			describe(dir, written), describe(dir, recorded)))
	}
	if recorded.stale != "" {
		recorded.warnings = []string{readingOnly(recorded.stale)}
	}
	return recorded, nil
}

// describe names a backend without credentials. Two local ones have the same
// description only if they hold the same states.
func describe(dir string, c choice) string {
	if c.backendType != localType {
		return fmt.Sprintf("the %q backend", c.backendType)
	}
	paths := localPaths(dir, c.config)
	if paths.Dir == localPaths(dir, nil).Dir {
		return paths.Path
	}
	return fmt.Sprintf("%s (workspaces in %s)", paths.Path, paths.Dir)
}

func occupied(path string) bool {
	if entries, err := os.ReadDir(path); err == nil {
		return len(entries) > 0
	}
	info, err := os.Stat(path)
	return err == nil && info.Size() > 0
}

// UndecidedError is for a root module whose configuration and last init do not lead to one backend.
type UndecidedError struct{ Problem string }

func (e *UndecidedError) Error() string {
	return e.Problem + ". Run `terraform init`"
}

// Hint implements hint.Hinter.
func (e *UndecidedError) Hint(frontend hint.Frontend) string { return hint.NameTheState(frontend) }

func undecided(dir, reason string) error {
	return &UndecidedError{fmt.Sprintf("cannot tell which state belongs to %s: %s", dir, reason)}
}
