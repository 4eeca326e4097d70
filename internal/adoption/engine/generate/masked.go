package generate

import (
	"slices"
	"strings"

	"github.com/tfsurgeon/tfsurgeon/internal/adoption/engine/schema"
	"github.com/tfsurgeon/tfsurgeon/internal/base/lazy"
	"github.com/tfsurgeon/tfsurgeon/internal/object/attr"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

// shortestMask keeps the wildcards * and ** from passing for masks.
const shortestMask = 4

// Masked lists the arguments for which the API returned asterisks in place of the value.
func (d *Draft) Masked() (paths []statefile.Path) {
	attr.Leaves(d.args, func(path statefile.Path, leaf any) {
		if text, _ := leaf.(string); len(text) >= shortestMask && strings.Trim(text, "*") == "" {
			paths = append(paths, slices.Clone(path))
		}
	})
	return paths
}

// markMasks treats masks as placeholders. They plan clean, and would otherwise pass for real values.
func (d *Draft) markMasks() {
	for _, path := range d.Masked() {
		covered := slices.ContainsFunc(d.ignored, func(n Note) bool { return path.HasPrefix(n.Path) })
		if covered || d.Ignore(path, "the provider returns a mask in place of the real value") {
			d.placeholders = append(d.placeholders, placeholder{path: path})
		}
	}
}

var digest = lazy.Regexp(`^[0-9a-f]{32,128}$`)

// MarkDigest makes a placeholder of an argument that the provider stores as a digest.
// The sign is that the block repeats the stored digest, and the plan has another.
func (d *Draft) MarkDigest(difference schema.Difference) bool {
	stored, _ := difference.Before.(string)
	planned, _ := difference.After.(string)
	path := difference.Path
	if !digest().MatchString(stored) || !digest().MatchString(planned) || attr.Get(d.args, path) != stored || d.standsIn(path) ||
		!d.Ignore(path, "the provider returns only a digest of the real value") {
		return false
	}
	d.placeholders = append(d.placeholders, placeholder{path: path})
	return true
}
