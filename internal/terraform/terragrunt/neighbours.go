package terragrunt

import (
	"context"
	"encoding/json"
	"path/filepath"

	"github.com/tfsurgeon/tfsurgeon/internal/base/lazy"
)

var plainName = lazy.Regexp(`^[\w-]+$`)

// UnitsNaming lists the units below top whose source holds the name of one of the folders. It evaluates no dependency.
// named is as for Load.
func UnitsNaming(ctx context.Context, top, named string, folders []string) ([]string, error) {
	p, err := findProgram(top, named)
	if err != nil {
		return nil, err
	}
	args := []string{"--json"}
	for _, folder := range folders {
		pattern := "**"
		if name := filepath.Base(folder); plainName().MatchString(name) {
			pattern = "**" + name + "**"
		}
		args = append(args, "--filter=source="+pattern)
	}
	result := p.run(ctx, top, environ(), "find", args...)
	if result.err != nil {
		return nil, result.failure(top)
	}
	var found []struct{ Path string }
	if err := json.Unmarshal(result.stdout, &found); err != nil {
		return nil, err
	}
	var dirs []string
	for _, unit := range found {
		dirs = append(dirs, resolve(top, unit.Path))
	}
	return dirs, nil
}
