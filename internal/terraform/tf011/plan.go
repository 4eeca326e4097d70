// Package tf011 reads what only Terraform 0.11 has: plans as text, and configuration in HCL 1.
package tf011

import (
	"strings"

	tfjson "github.com/hashicorp/terraform-json"

	"github.com/tfsurgeon/tfsurgeon/internal/base/lazy"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/tfplan"
)

var (
	changeLine    = lazy.Regexp(`^ {0,2}(-/\+|<=|[-+~]) (\S+\.\S+)(.*)$`)
	attributeLine = lazy.Regexp(`^ {4,6}(\S.*?): +["<]`)
	kinds         = map[string]tfplan.Kind{"+": tfplan.KindCreate, "~": tfplan.KindUpdate, "-/+": tfplan.KindReplace, "-": tfplan.KindDestroy, "<=": tfplan.KindRead}
)

// ParsePlan reads Terraform 0.11's text. Paths are flatmap keys, and a
// deposed object, which has no key there, is given "deposed".
func ParsePlan(text string) []tfplan.Change {
	var changes []tfplan.Change
	for line := range strings.SplitSeq(text, "\n") {
		if m := changeLine().FindStringSubmatch(line); m != nil {
			changes = append(changes, changesOf(m[1], m[2], m[3])...)
			continue
		}
		m := attributeLine().FindStringSubmatch(line)
		if m == nil || len(changes) == 0 {
			continue
		}
		c := &changes[len(changes)-1]
		printed := line[len(m[0])-1:]
		addValue(c, m[1], printed)
		rewrites := c.Kind == tfplan.KindUpdate || c.Kind == tfplan.KindReplace
		if !rewrites || isUnchanged(printed) {
			continue
		}
		c.Paths = append(c.Paths, m[1])
		if strings.HasSuffix(line, "(forces new resource)") && m[1] != "id" { // id is always marked
			c.ReplacePaths = append(c.ReplacePaths, m[1])
		}
	}
	return changes
}

// changesOf reads one line, which can stand for the destroy of deposed objects as well as a change to the current one.
func changesOf(symbol, address, notes string) []tfplan.Change {
	c := tfplan.NewChange(kinds[symbol], address, "")
	if strings.Contains(notes, "(tainted)") {
		c.Reason = string(tfjson.ActionReasonReplaceBecauseTainted)
	}
	deposed := tfplan.NewChange(tfplan.KindDestroy, address, "")
	deposed.Deposed = "deposed"
	switch {
	case !strings.Contains(notes, "(deposed)"):
		return []tfplan.Change{c}
	case c.Kind == tfplan.KindDestroy:
		return []tfplan.Change{deposed}
	}
	return []tfplan.Change{deposed, c}
}

// addValue keeps `"a" => "b"`, or a create's `"b"`, as it is printed.
func addValue(c *tfplan.Change, path, printed string) {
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

// isUnchanged spots `"a" => "a"`: a replacement lists every attribute.
func isUnchanged(values string) bool {
	before, after, _ := strings.Cut(values, " => ")
	return before == after && strings.HasPrefix(before, `"`)
}
