package cli

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/tfsurgeon/tfsurgeon/internal/base/cmdline"
	"github.com/tfsurgeon/tfsurgeon/internal/base/termtext"
	"github.com/tfsurgeon/tfsurgeon/internal/base/textenc"
	"github.com/tfsurgeon/tfsurgeon/internal/store/locate"
	"github.com/tfsurgeon/tfsurgeon/internal/write/history"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

// runForGit takes PATH OLD-FILE OLD-HEX OLD-MODE NEW-FILE NEW-HEX NEW-MODE, with NEW-PATH and
// a message after a rename, or only PATH for an unmerged file. Git gives up on all remaining
// files if its driver fails, so a version that cannot be read is reported and is no error.
func (opts diffOptions) runForGit(f *factory, args []string) error {
	oldPath := args[0]
	newPath := args[0]
	switch len(args) {
	case 1:
		return f.notCompared(fmt.Errorf("%s is unmerged", oldPath))
	case 7:
	case 8, 9: // git leaves out an empty message
		newPath = args[7]
	default:
		return cmdline.Errorf("--git takes the 7 or 9 arguments that git passes to a diff driver, not %d", len(args))
	}
	before, beforeErr := f.readGitVersion("a/", oldPath, args[1])
	after, afterErr := f.readGitVersion("b/", newPath, args[4])
	if err := errors.Join(beforeErr, afterErr); err != nil {
		return f.notCompared(err)
	}
	style := f.style()
	if os.Getenv("GIT_PAGER_IN_USE") == "true" && os.Getenv("NO_COLOR") == "" && !f.flags.noColor {
		style.Colour = true
	}
	_, err := opts.report(f, style, before, after)
	return err
}

func (f *factory) notCompared(reason error) error {
	if f.flags.json {
		return f.result(struct {
			NotCompared string `json:"not_compared"`
		}{reason.Error()})
	}
	_, err := fmt.Fprintf(f.out, "Not compared: %s\n", termtext.Line(reason.Error()))
	return err
}

func (f *factory) readGitVersion(prefix, path, file string) (history.Named, error) {
	named := history.Named{Name: prefix + path, Target: locate.Target{RootDir: filepath.Dir(path)}}
	if file == "/dev/null" { // git's spelling on every platform
		return named, nil
	}
	data, err := textenc.MaxState.ReadFile(file)
	if err == nil && len(data) > 0 {
		named.State, err = statefile.Parse(data)
	}
	if err != nil {
		return named, fmt.Errorf("%s: %w", named.Name, err)
	}
	return named, nil
}
