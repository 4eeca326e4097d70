package secret

import (
	"strconv"

	"github.com/tfsurgeon/tfsurgeon/statefile"
)

// pathTree is a set of paths, in which a step costs the same however many there are. A nil tree is empty.
type pathTree struct {
	ends     bool // a path ends here
	children map[string]*pathTree
}

func newPathTree(paths ...[]statefile.Path) *pathTree {
	var tree *pathTree
	for _, list := range paths {
		for _, path := range list {
			if tree == nil {
				tree = &pathTree{}
			}
			tree.add(path)
		}
	}
	return tree
}

func (t *pathTree) add(path statefile.Path) {
	for _, step := range path {
		name := stepName(step)
		if t.children == nil {
			t.children = map[string]*pathTree{}
		}
		if t.children[name] == nil {
			t.children[name] = &pathTree{}
		}
		t = t.children[name]
	}
	t.ends = true
}

func (t *pathTree) child(name string) *pathTree {
	if t == nil {
		return nil
	}
	return t.children[name]
}

// covers reports whether path is in the tree, or lies below one that is.
func (t *pathTree) covers(path statefile.Path) bool {
	for _, step := range path {
		if t == nil || t.ends {
			break
		}
		t = t.child(stepName(step))
	}
	return t != nil && t.ends
}

func stepName(step statefile.Key) string {
	if n, ok := step.Int(); ok {
		return strconv.Itoa(n)
	}
	name, _ := step.Text()
	return name
}
