package tfplan

import (
	"strings"

	tfjson "github.com/hashicorp/terraform-json"

	"github.com/tfsurgeon/tfsurgeon/internal/base/lazy"
)

var (
	legacyHeader    = lazy.Regexp(`^ {0,2}(-/\+|<=|[-+~]) (\S+\.\S+)(.*)$`)
	legacyAttribute = lazy.Regexp(`^ {4,6}(\S.*?): +["<]`)
	legacyKinds     = map[string]Kind{"+": KindCreate, "~": KindUpdate, "-/+": KindReplace, "-": KindDestroy, "<=": KindRead}
)

// ParseLegacy reads Terraform 0.11's text. Paths are flatmap keys, and a
// deposed object, which has no key there, is given "deposed".
func ParseLegacy(text string) []Change {
	var changes []Change
	for line := range strings.SplitSeq(text, "\n") {
		if m := legacyHeader().FindStringSubmatch(line); m != nil {
			changes = append(changes, legacyChanges(m[1], m[2], m[3])...)
			continue
		}
		m := legacyAttribute().FindStringSubmatch(line)
		if m == nil || len(changes) == 0 {
			continue
		}
		c := &changes[len(changes)-1]
		printed := line[len(m[0])-1:]
		c.addLegacyValue(m[1], printed)
		rewrites := c.Kind == KindUpdate || c.Kind == KindReplace
		if !rewrites || legacyUnchanged(printed) {
			continue
		}
		c.Paths = append(c.Paths, m[1])
		if strings.HasSuffix(line, "(forces new resource)") && m[1] != "id" { // id is always marked
			c.ReplacePaths = append(c.ReplacePaths, m[1])
		}
	}
	return changes
}

// legacyChanges reads one line, which can stand for the destroy of deposed objects as well as a change to the current one.
func legacyChanges(symbol, address, notes string) []Change {
	c := NewChange(legacyKinds[symbol], address, "")
	if strings.Contains(notes, "(tainted)") {
		c.Reason = string(tfjson.ActionReasonReplaceBecauseTainted)
	}
	deposed := NewChange(KindDestroy, address, "")
	deposed.Deposed = "deposed"
	switch {
	case !strings.Contains(notes, "(deposed)"):
		return []Change{c}
	case c.Kind == KindDestroy:
		return []Change{deposed}
	}
	return []Change{deposed, c}
}

// addLegacyValue keeps `"a" => "b"`, or a create's `"b"`, as it is printed.
func (c *Change) addLegacyValue(path, printed string) {
	if c.Values == nil {
		c.Values = &tfjson.Change{Before: map[string]any{}, After: map[string]any{}, AfterUnknown: map[string]any{}}
	}
	after := strings.TrimSuffix(printed, " (forces new resource)")
	if before, rest, both := strings.Cut(after, " => "); both {
		c.Values.Before.(map[string]any)[path] = before
		after = rest
	}
	if after == "<computed>" {
		c.Values.AfterUnknown.(map[string]any)[path] = true
	} else {
		c.Values.After.(map[string]any)[path] = after
	}
}

// legacyUnchanged spots `"a" => "a"`: a replacement lists every attribute.
func legacyUnchanged(values string) bool {
	before, after, _ := strings.Cut(values, " => ")
	return before == after && strings.HasPrefix(before, `"`)
}
