package secret

import (
	_ "embed"
	"path"
	"slices"
	"strings"

	"github.com/hashicorp/go-version"

	"github.com/tfsurgeon/tfsurgeon/internal/object/typefacts"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

// table holds what the large providers mark sensitive, for a state whose providers are not at hand.
//
//go:embed sensitive_attributes.txt
var table string

// anyKey stands, in the table, for each key of a map of objects.
const anyKey = "*"

var tabledResources, tabledDataSources memo[*pathTree]

// tabledPaths returns the sensitive paths of a type, without the positions of lists and sets.
func tabledPaths(addr statefile.Addr) *pathTree {
	if addr.Mode == statefile.Data {
		return tabledDataSources.get(addr.Type, func(name string) *pathTree { return readTabledPaths("data." + name) })
	}
	return tabledResources.get(addr.Type, readTabledPaths)
}

func readTabledPaths(typeName string) *pathTree {
	var paths []statefile.Path
	for _, dotted := range append(strings.Fields(tableLine(typeName)), typefacts.Of(typeName).Unmarked...) {
		var steps statefile.Path
		for name := range strings.SplitSeq(dotted, ".") {
			steps = append(steps, statefile.StringKey(name))
		}
		paths = append(paths, steps)
	}
	return newPathTree(paths)
}

// tableLine returns the rest of the line that starts with the given words.
func tableLine(start string) string {
	_, rest, _ := strings.Cut(table, "\n"+start+" ")
	return rest[:lineEnd(rest, 0)]
}

// KnowsProvider reports whether the built-in table makes a provider's own schema needless: it was made
// from that release, or from a later one with the same major version.
func KnowsProvider(source, release string) bool {
	installed, err := version.NewVersion(release)
	if err != nil {
		return false
	}
	return slices.ContainsFunc(strings.Split(strings.TrimSuffix(tableLine("# From"), "."), ", "), func(entry string) bool {
		name, number, _ := strings.Cut(entry, " ")
		tabled, err := version.NewVersion(number)
		return err == nil && name == path.Base(source) && tabled.Segments()[0] == installed.Segments()[0] && !tabled.LessThan(installed)
	})
}
