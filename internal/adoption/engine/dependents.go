package engine

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	tfjson "github.com/hashicorp/terraform-json"

	"github.com/tfsurgeon/tfsurgeon/internal/adoption/engine/report"
	"github.com/tfsurgeon/tfsurgeon/internal/object/attr"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/tfplan"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

// dependent is an update or a replacement of something that may use an adopted object.
type dependent struct {
	tfplan.Change
	resource   string              // its address without keys
	stored     []string            // its dependencies in the state
	references map[string][]string // by argument: what its block names directly, without keys
}

// checkDependents returns the objects that it fails because a null of ours would replace
// something. The plan before cannot judge that: it lacked the object, so it had the replacement too.
func (b *batch) checkDependents(plan *tfplan.Plan) (failed []*object) {
	all := b.dependents(plan)
	warnings := map[*object][]string{}
	for _, o := range b.active() {
		nulls := o.leftNull()
		used := slices.DeleteFunc(slices.Clone(nulls), func(name string) bool { return !contributes(plan.JSON, o.at, name) })
		resource := unkeyed(o.at.String())
		affected := slices.DeleteFunc(slices.Clone(all), func(d dependent) bool { return !d.dependsOn(resource) })
		if replaced := o.replacedBy(used, affected); len(replaced) > 0 {
			o.fail(fmt.Errorf("%w: refresh did not fill in %s, and with null there a plan would %s; give the real value with --set %s=VALUE",
				report.ErrDependents, strings.Join(used, ", "), strings.Join(replaced, " and "), used[0]))
			failed = append(failed, o)
		}
		if len(nulls) > 0 && o.report.Method == ModeImport {
			warnings[o] = append(warnings[o], unreadWarning(nulls))
		}
		for _, d := range affected {
			warning := fmt.Sprintf("the plan would still %s, which depends on it", d)
			if len(used) > 0 {
				warning += fmt.Sprintf("; the cause may be the null in %s, which --set can fill", strings.Join(used, ", "))
			}
			warnings[o] = append(warnings[o], warning)
		}
	}
	if len(failed) == 0 { // Otherwise another plan follows.
		for o, texts := range warnings {
			o.report.Warnings = append(o.report.Warnings, texts...)
		}
	}
	return failed
}

// leftNull names the results that are null in an entry that we built or corrected.
func (o *object) leftNull() []string {
	corrected := slices.ContainsFunc(o.report.Corrections, func(c report.Correction) bool { return c.Kind == "state" })
	if o.report.Method == ModeImport && !corrected {
		return nil
	}
	return slices.DeleteFunc(o.unread(), func(name string) bool { return o.observed[name] != nil })
}

// replacedBy describes the replacements that the null attributes force, directly or through another change.
func (o *object) replacedBy(nulls []string, affected []dependent) (replaced []string) {
	getsNull := func(d dependent, paths []string) bool {
		return slices.ContainsFunc(paths, func(path string) bool {
			return slices.ContainsFunc(nulls, func(name string) bool {
				return slices.Contains(d.references[argumentOf(path)], unkeyed(o.at.String())+"."+name) || d.loses(argumentOf(path))
			})
		})
	}
	for _, d := range affected {
		relayed := slices.ContainsFunc(affected, func(via dependent) bool {
			return d.dependsOn(via.resource) && getsNull(via, via.Paths) && d.forcedByUnknown()
		})
		if d.Kind == tfplan.KindReplace && (relayed || getsNull(d, d.ReplacePaths)) {
			replaced = append(replaced, d.String())
		}
	}
	return replaced
}

// contributes reports whether Terraform traced any planned change back to the attribute.
func contributes(plan *tfjson.Plan, at statefile.Addr, name string) bool {
	return slices.ContainsFunc(plan.RelevantAttributes, func(a tfjson.ResourceAttribute) bool {
		if a.Resource != at.String() && a.Resource != at.Resource().String() {
			return false
		}
		var first string
		return len(a.Attribute) == 0 || json.Unmarshal(a.Attribute[0], &first) != nil || first == name
	})
}

func (b *batch) dependents(plan *tfplan.Plan) (list []dependent) {
	for _, c := range plan.Changes {
		rewritten := c.Kind == tfplan.KindUpdate || c.Kind == tfplan.KindReplace
		if c.Resource == nil || !rewritten {
			continue
		}
		d := dependent{Change: c, resource: unkeyed(c.Address), references: directReferences(plan.JSON.Config, c.Addr)}
		stored := cmp.Or(find(b.base, c.Addr), find(b.base, c.StoredAddr))
		if stored != nil {
			d.stored = stored.Dependencies()
		}
		list = append(list, d)
	}
	return list
}

func (d dependent) dependsOn(resource string) bool {
	for _, references := range d.references {
		if slices.Contains(references, resource) {
			return true
		}
	}
	return slices.Contains(d.stored, resource)
}

// loses reports whether a value somewhere in the argument becomes null.
func (d dependent) loses(argument string) (lost bool) {
	change := d.Resource.Change
	unknown := attr.Marked(change.AfterUnknown)
	attr.Leaves(change.Before, func(path statefile.Path, leaf any) {
		lost = lost || (len(path) > 0 && attr.Name(path[0]) == argument && leaf != nil &&
			attr.Get(change.After, path) == nil && !slices.ContainsFunc(unknown, path.HasPrefix))
	})
	return lost
}

func (d dependent) forcedByUnknown() bool {
	return slices.ContainsFunc(attr.Marked(d.Resource.Change.AfterUnknown), func(unknown statefile.Path) bool {
		return len(unknown) > 0 && slices.ContainsFunc(d.ReplacePaths, func(path string) bool { return argumentOf(path) == attr.Name(unknown[0]) })
	})
}

func (d dependent) String() string {
	paths := d.Paths
	if len(d.ReplacePaths) > 0 {
		paths = d.ReplacePaths
	}
	return strings.TrimSuffix(fmt.Sprintf("%s %s (%s)", d.Kind, d.Address, strings.Join(paths, ", ")), " ()")
}
