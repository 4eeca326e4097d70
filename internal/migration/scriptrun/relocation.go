package scriptrun

import (
	"fmt"
	"path/filepath"

	"github.com/tfsurgeon/tfsurgeon/internal/migration/script"
	"github.com/tfsurgeon/tfsurgeon/internal/store/locate"
)

// Recall learns from the history which states earlier backend migrations left behind.
func (r *Run) Recall(l *Ledger) {
	if l.records != nil {
		r.abandoned = l.records.Abandoned()
	}
}

// portable is a state's location, spelled alike in every checkout.
func (r *Run) portable(target locate.Target) string {
	location := target.Store.Location()
	if relative, err := filepath.Rel(r.dir("."), location); err == nil && filepath.IsAbs(location) {
		return filepath.ToSlash(relative)
	}
	return location
}

func (r *Run) relocate(s *script.Script, relocation script.Relocation) {
	s.Relocations = append(s.Relocations, relocation)
	relocation.Note(r.abandoned, s.Key)
}

// checkInUse refuses to let a script work from a state that lives on elsewhere.
func (r *Run) checkInUse(s *script.Script, target locate.Target) error {
	location := r.portable(target)
	left, abandoned := r.abandoned[location]
	if !abandoned {
		return nil
	}
	if _, inThisRun := r.moved[target.Store.Location()]; r.ReuseSource && !inThisRun {
		r.relocate(s, script.Relocation{To: location})
		return nil
	}
	return inFile(s, fmt.Errorf("it leads to %s, but %s copied that state to %s, so using it would fork the state. "+
		"Switch the backend block and run `terraform init -reconfigure`; or, to go back to the old state in a later run, pass --reuse-source", location, left.File, left.To))
}
