package split

import (
	"context"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tfsurgeon/tfsurgeon/internal/write/moves"
	"github.com/tfsurgeon/tfsurgeon/internal/write/txn"
)

// destinationFiles adds a .gitignore for each new file whose original git ignores, since it may hold secrets.
func (p *proposer) destinationFiles(ctx context.Context) ([]txn.File, error) {
	files := moves.Files(p.result.Destination)
	from := p.source.Target.RootDir
	to := p.destination.Target.RootDir
	names := []string{"terraform.tfstate", "terraform.tfstate.backup", ".terraform/"}
	for _, file := range files {
		if filepath.Dir(file.Path) == to {
			names = append(names, filepath.Base(file.Path))
		}
	}
	covered := ignoredIn(ctx, from, to, names)
	var lines strings.Builder
	for _, name := range ignoredIn(ctx, from, from, names) {
		if !slices.Contains(covered, name) {
			lines.WriteString("/" + name + "\n")
		}
	}
	if lines.Len() == 0 {
		return files, nil
	}
	return txn.Appended(files, filepath.Join(to, ".gitignore"), []byte(lines.String()))
}

// ignoredIn returns the names that git ignores in dir. Outside the repository of home there are none.
func ignoredIn(ctx context.Context, home, dir string, names []string) []string {
	prefix := filepath.ToSlash(dir) + "/"
	cmd := exec.CommandContext(ctx, "git", "-C", home, "check-ignore", "-z", "--stdin")
	cmd.Stdin = strings.NewReader(prefix + strings.Join(names, "\x00"+prefix) + "\x00")
	printed, _ := cmd.Output() // It fails if none is ignored.
	ignored := strings.Split(string(printed), "\x00")
	return slices.DeleteFunc(slices.Clone(names), func(name string) bool { return !slices.Contains(ignored, prefix+name) })
}
