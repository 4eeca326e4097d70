package upgrade

import (
	"encoding/json"
	"errors"
	"maps"
	"slices"

	tfjson "github.com/hashicorp/terraform-json"

	"github.com/tfsurgeon/tfsurgeon/internal/base/jsonspan"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/tfplan"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

// objectFixes is what plans have taught about one object.
type objectFixes struct {
	values map[string]fix // by attribute
	futile map[string]bool
}

type fix struct {
	value   jsonspan.Value
	reasons []string
}

// learn finds the differences that are not real, and reports whether the fixes changed.
func (u *upgrader) learn(plan *tfplan.Plan) (changed bool) {
	arguments := map[string]map[string]*tfjson.Expression{}
	if plan.JSON.Config != nil {
		collectArguments(plan.JSON.Config.RootModule, "", arguments)
	}
	for _, c := range plan.Changes {
		if c.Kind != tfplan.KindUpdate && c.Kind != tfplan.KindReplace {
			continue
		}
		addr := c.Addr
		stored := c.StoredAddr
		o := u.state.Object(statefile.Ref{Addr: stored})
		if o == nil || stored.Type != addr.Type || o.Tainted() || u.types[typeOf(o)] == nil {
			continue
		}
		t := u.types[typeOf(o)]
		fixes := u.fixes[o.Ref()]
		if o.SchemaVersion() != t.version && u.migrated[o.Ref()] == nil { // A fix is in today's form.
			continue
		}
		if fixes == nil {
			fixes = &objectFixes{values: map[string]fix{}, futile: map[string]bool{}}
			u.fixes[o.Ref()] = fixes
		}
		planned := c.Resource.Change
		top := place{stored: jsonspan.Value(o.Attributes()), before: encode(planned.Before), after: encode(planned.After), unknown: encode(planned.AfterUnknown)}
		if block, configured := arguments[addr.Config().String()]; configured {
			top.blocks = append(top.blocks, block)
		}
		for name, attribute := range t.shape.AttributeTypes() {
			if !attribute.HasDynamicTypes() && fixes.learn(name, top.member(name)) {
				changed = true
			}
		}
	}
	return changed
}

func (f *objectFixes) learn(name string, p place) (changed bool) {
	if f.futile[name] {
		return false
	}
	value, reasons, ok := p.reconcile()
	tried, again := f.values[name]
	if again && !jsonspan.Equal(tried.value, p.before) && (!ok || len(reasons) > 0) {
		// Refresh read another value from the real object, so the difference is real.
		delete(f.values, name)
		f.futile[name] = true
		return true
	}
	if !ok || len(reasons) == 0 {
		return false
	}
	f.values[name] = fix{value, append(tried.reasons, reasons...)}
	return true
}

func collectArguments(module *tfjson.ConfigModule, prefix string, arguments map[string]map[string]*tfjson.Expression) {
	if module == nil {
		return
	}
	for _, resource := range module.Resources {
		arguments[prefix+resource.Address] = resource.Expressions
	}
	for name, call := range module.ModuleCalls {
		collectArguments(call.Module, prefix+"module."+name+".", arguments)
	}
}

// fixed lists the objects that have fixes, in order.
func (u *upgrader) fixed() []statefile.Ref {
	refs := slices.SortedFunc(maps.Keys(u.fixes), statefile.Ref.Compare)
	return slices.DeleteFunc(refs, func(ref statefile.Ref) bool { return len(u.fixes[ref].values) == 0 })
}

func (u *upgrader) applyFixes(e *statefile.Editor) error {
	errs := []error{u.applyMigrations(e)}
	for _, ref := range u.fixed() {
		for name, fix := range u.fixes[ref].values {
			errs = append(errs, e.SetAttribute(ref, statefile.Path{statefile.StringKey(name)}, json.RawMessage(fix.value)))
		}
	}
	return errors.Join(errs...)
}

func (u *upgrader) fixNotes() (notes []statefile.UpgradeNote) {
	for _, ref := range u.fixed() {
		var reasons []string
		for _, fix := range u.fixes[ref].values {
			reasons = append(reasons, fix.reasons...)
		}
		slices.Sort(reasons)
		for _, reason := range slices.Compact(reasons) {
			notes = append(notes, statefile.UpgradeNote{Subject: ref.String(), Text: reason})
		}
	}
	return notes
}
