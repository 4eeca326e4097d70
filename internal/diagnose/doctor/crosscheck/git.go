package crosscheck

import (
	"context"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/tfsurgeon/tfsurgeon/internal/diagnose/doctor/salvage"
)

// GitMerge reads the versions of an unmerged file from git's index. It is nil for a location that is not a file's.
func GitMerge(ctx context.Context, location string) salvage.Merge {
	if !filepath.IsAbs(location) {
		return nil
	}
	stage := func(number string) []byte {
		return git(ctx, filepath.Dir(location), "cat-file", "blob", ":"+number+":./"+filepath.Base(location))
	}
	return func() (ancestor, ours, theirs []byte) { return stage("1"), stage("2"), stage("3") }
}

// trackedByGit returns those of names that git tracks in dir: none with no git, or no repository.
func trackedByGit(ctx context.Context, dir string, names []string) []string {
	if len(names) == 0 {
		return nil
	}
	output := git(ctx, dir, append([]string{"ls-files", "-z", "--"}, names...)...)
	return strings.Split(string(output), "\x00")
}

// git returns a command's output: none with no git, or no repository.
func git(ctx context.Context, dir string, args ...string) []byte {
	// A repository's own configuration could name a program as its file monitor.
	output, err := exec.CommandContext(ctx, "git", append([]string{"-c", "core.fsmonitor=", "--literal-pathspecs", "-C", dir}, args...)...).Output()
	if err != nil {
		return nil
	}
	return output
}
