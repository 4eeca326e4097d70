package hcp

import (
	"fmt"
	"strings"

	"github.com/hashicorp/go-version"
)

const ignoreVersion = "-ignore-remote-version"

// Admit implements backend.WriteChecker. Like Terraform, it keeps another version from writing to a workspace that runs its own.
func (s *store) Admit(stored, next []byte) error {
	state, err := summarise(next)
	if err != nil {
		return err
	}
	settings := s.organization.settings
	w := s.seen.Load()
	isWaived := strings.Contains(settings.Getenv("TF_CLI_ARGS_state_push")+" "+settings.Getenv("TF_CLI_ARGS"), ignoreVersion)
	if w == nil || !w.runsRemotely() || isWaived {
		return nil
	}
	wanted := w.Attributes.TerraformVersion
	if wanted == "" || wanted == "latest" {
		return nil
	}
	refuse := func(mismatch string) error {
		return fmt.Errorf("%s runs Terraform %q, and %s. Make the two agree, or to write all the same, run this first: export TF_CLI_ARGS_state_push=%s",
			s.location, wanted, mismatch, ignoreVersion)
	}
	tool, err := settings.Tool()
	if err == nil && !suits(tool.Version, wanted) {
		return refuse("this root module uses " + tool.String())
	}
	// The bytes are stored as they are, so a state from elsewhere brings its own version.
	before, _ := summarise(stored) // There may be none.
	isBrought := state.TerraformVersion != before.TerraformVersion
	if isBrought && isNewer(state.TerraformVersion, wanted) && !suits(state.TerraformVersion, wanted) {
		return refuse("this state was written by " + state.TerraformVersion)
	}
	return nil
}

// suits compares a version with a workspace's, which is a version or a constraint.
func suits(text, wanted string) bool {
	ours, err := version.NewVersion(text)
	if err != nil {
		return false
	}
	theirs, err := version.NewVersion(wanted)
	if err == nil {
		return series(ours) == series(theirs)
	}
	constraint, err := version.NewConstraint(wanted)
	return err == nil && constraint.Check(ours.Core())
}

// series is the same for versions that read each other's states.
func series(v *version.Version) string {
	major := v.Segments()[0]
	minor := v.Segments()[1]
	switch {
	case major == 0 && minor < 14:
		return v.String()
	case major == 0, major == 1 && minor <= 2:
		return "0.14 to 1.2"
	}
	return fmt.Sprintf("%d.%d", major, minor)
}

// isNewer compares with the first version in a constraint. It is false of text that is no version, such as a tombstone's.
func isNewer(text, wanted string) bool {
	ours, err := version.NewVersion(text)
	if err != nil {
		return false
	}
	first, _, _ := strings.Cut(wanted, ",")
	theirs, err := version.NewVersion(strings.Trim(first, "~<>=! "))
	return err != nil || ours.GreaterThan(theirs)
}
