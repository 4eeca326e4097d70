package explain

import (
	"slices"
	"strings"

	"github.com/tfsurgeon/tfsurgeon/internal/base/termtext"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/tfplan"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

// Invocation leads the printed commands to the state and the variables that were explained.
type Invocation struct {
	// Terraform is the words that start Terraform; the default is "terraform".
	Terraform []string
	// Variables are Terraform's flags that give them.
	Variables []string
	// Flags end each tfsurgeon command.
	Flags []string
	// ForeignState means that the state was named apart from the root module's backend.
	ForeignState bool
}

func (e *engine) launcher() []string {
	if len(e.Terraform) == 0 {
		return []string{"terraform"}
	}
	return e.Terraform
}

func (e *engine) terraform(when, command string, flags ...string) Cure {
	return Cure{when, termtext.Command(slices.Concat(e.launcher(), []string{command}, e.Variables, flags)...)}
}

func (e *engine) apply(when string) Cure { return e.terraform(when, "apply") }

func (e *engine) record(when string) Cure { return e.terraform(when, "apply", "-refresh-only") }

func (e *engine) surgeon(when string, words ...string) Cure {
	return Cure{when, termtext.Command(slices.Concat([]string{"tfsurgeon"}, words, e.Flags)...)}
}

// forget offers no cure where the address, having no key, would take the resource's keyed instances too.
func (e *engine) forget(when string, s *subject) []Cure {
	addr := s.storedAt.Addr
	if addr.Key.IsZero() && e.keyed[addr] {
		return nil
	}
	return []Cure{e.surgeon(when, "rm", addr.String())}
}

// keyedResources returns the resources of which a state has an instance with a key.
func keyedResources(state *statefile.State) map[statefile.Addr]bool {
	keyed := map[statefile.Addr]bool{}
	for _, o := range state.Objects() {
		if addr := o.Addr(); !addr.Key.IsZero() {
			keyed[addr.Resource()] = true
		}
	}
	return keyed
}

// cautions says what the cures of some objects would do besides curing them.
func (e *engine) cautions(objects []Explanation) (cautions []string) {
	var terraform, applies, records bool
	launch := termtext.Command(e.launcher()...) + " "
	apply := e.apply("").Command
	record := e.record("").Command
	for _, x := range objects {
		for _, r := range x.Reasons {
			for _, cure := range r.Cures {
				terraform = terraform || strings.HasPrefix(cure.Command, launch)
				records = records || cure.Command == record
				applies = applies || (cure.Command != record && strings.HasPrefix(cure.Command, apply))
			}
		}
	}
	var destroyed, dropped []string
	for _, s := range e.subjects {
		name := heading(s.ref.Addr.String(), s.ref.Deposed)
		switch {
		case s.ref.Addr.Mode != statefile.Managed:
		case len(objects) == 1 && name == heading(objects[0].Address, objects[0].Deposed):
		case s.gone():
			dropped = append(dropped, name)
		case s.Kind == tfplan.KindDestroy || s.Kind == tfplan.KindReplace:
			destroyed = append(destroyed, name)
		}
	}
	if applies && len(destroyed) > 0 {
		cautions = append(cautions, "An apply carries out the whole plan, which destroys or replaces "+some(destroyed)+".")
	}
	if records && len(dropped) > 0 {
		cautions = append(cautions, "An apply with -refresh-only records all drift, which drops "+some(dropped)+" from the state.")
	}
	if terraform && e.ForeignState {
		cautions = append(cautions, "Terraform's commands act on the directory's backend, whatever --state names.")
	}
	return cautions
}
