// Package op holds the edits that commands, scripts and the TUI make, as plain data. It does no I/O.
package op

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tfsurgeon/tfsurgeon/internal/object/secret"
	"github.com/tfsurgeon/tfsurgeon/internal/object/selector"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/tfconfig"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/tfplan"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

// Op is one edit. It names objects by text, so that it can be applied again to a newer state.
type Op interface {
	// Apply makes the edit. After an error the Draft must not be written.
	Apply(*Draft) error
}

// ChangesValue reports an op that is checked against the provider's schema.
func ChangesValue(edit Op) bool {
	switch edit.(type) {
	case Set, Unset, Patch, SetField, UnsetField, Mark, Unmark:
		return true
	}
	return false
}

// Draft is a state with the ops so far applied, and what they have to report.
type Draft struct {
	Editor *statefile.Editor
	// Secrets says what is sensitive. Its Schema, if not nil, is also what values are checked against.
	Secrets secret.Policy
	// Stepwise says that many ops add up to one change. What only the result can show is then left to Warnings.
	Stepwise bool
	// Converter serves a move that changes a type. Without one, the attributes stay as they are.
	Converter Converter

	// Relocations are the moves, each at the widest address that describes it.
	Relocations []tfconfig.Relocation
	// Notes tell the user what the preview does not. They hold no secrets.
	Notes []string

	expected []func(tfplan.Change) bool
	averted  []func(tfplan.Change) bool
	noted    map[string]bool
	indexes  *catalog
}

// Apply applies ops in order, each to the result of the one before.
func (d *Draft) Apply(ops ...Op) error {
	for _, op := range ops {
		if err := op.Apply(d); err != nil {
			return err
		}
	}
	return nil
}

// Expects reports whether a planned change is the stated purpose of an op.
func (d *Draft) Expects(change tfplan.Change) bool { return anyHolds(d.expected, change) }

// Averts reports whether a planned change shows that one of the draft's blocks has not done its work.
func (d *Draft) Averts(change tfplan.Change) bool { return anyHolds(d.averted, change) }

func anyHolds(tests []func(tfplan.Change) bool, change tfplan.Change) bool {
	return slices.ContainsFunc(tests, func(test func(tfplan.Change) bool) bool { return test(change) })
}

func (d *Draft) expect(test func(tfplan.Change) bool) { d.expected = append(d.expected, test) }

func (d *Draft) avert(test func(tfplan.Change) bool) { d.averted = append(d.averted, test) }

func (d *Draft) note(format string, args ...any) {
	d.Notes = append(d.Notes, fmt.Sprintf(format, args...))
}

func (d *Draft) noteOnce(format string, args ...any) {
	note := fmt.Sprintf(format, args...)
	if d.noted[note] {
		return
	}
	if d.noted == nil {
		d.noted = map[string]bool{}
	}
	d.noted[note] = true
	d.Notes = append(d.Notes, note)
}

// lookUp returns what arg selects. An op must look everything up before it edits.
func (d *Draft) lookUp(arg string) ([]selector.Match, error) {
	// A plain address needs no pass over a large state.
	if addr, err := statefile.ParseAddr(arg); err == nil {
		if objects := d.Editor.Select(addr); len(objects) > 0 {
			scope := addr.String()
			found := make([]selector.Match, len(objects))
			for i, o := range objects {
				found[i] = selector.Match{Object: o, Scope: scope, Rest: o.Addr().String()[len(scope):]}
			}
			return found, nil
		}
	}
	return d.catalog().addresses().Find(arg)
}

// find is lookUp for an op that changes what it finds. A star inside a key may be meant as
// it stands, as in "*.example.com", and must not turn into a wildcard once that key is gone.
func (d *Draft) find(arg string) ([]selector.Match, error) {
	found, err := d.lookUp(arg)
	if err == nil && found[0].Captures != nil && isAddress(selector.RespellKeys(arg)) && !strings.Contains(arg, "**") {
		return nil, fmt.Errorf("%s is %w; for a wildcard inside a key, write ** instead of *", arg, statefile.ErrNotFound)
	}
	return found, err
}

// findAll returns the objects that any of args selects, once each. It reports every argument that selects none.
func (d *Draft) findAll(args []string) ([]*statefile.Object, error) {
	var objects []*statefile.Object
	var problems problems
	seen := map[statefile.Ref]bool{}
	for _, arg := range args {
		found, err := d.find(arg)
		problems.add(err)
		for _, m := range found {
			if ref := m.Object.Ref(); !seen[ref] {
				objects = append(objects, m.Object)
				seen[ref] = true
			}
		}
		if problems.full() {
			break
		}
	}
	return objects, problems.err()
}

func isAddress(text string) bool {
	_, err := statefile.ParseAddr(text)
	return err == nil
}

// callsAround returns the modules that addr lies in, without keys, outermost first.
func callsAround(addr statefile.Addr) (calls []statefile.Module) {
	var module statefile.Module
	for _, step := range addr.Module.Steps() {
		module = module.Child(step.Name, statefile.Key{})
		calls = append(calls, module)
	}
	return calls
}
