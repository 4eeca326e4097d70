package refactor

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/tfsurgeon/tfsurgeon/internal/base/hint"
)

// readsOfSource lists the references by which the destination will read the source.
func (s *splitting) readsOfSource() []*reference {
	reads := s.readsBehind()
	for _, b := range s.to.blocks {
		for _, r := range b.references {
			if s.readsSource[r.key] && !s.leaves[s.from.first("output."+outputName(r))] {
				reads = append(reads, r)
			}
		}
	}
	return reads
}

// readsOfDestination is readsOfSource the other way.
func (s *splitting) readsOfDestination() []*reference {
	existing := s.referencesWhere(func(owner, target *block) bool { return !s.leaves[owner] && s.readsDestination[target.key] })
	return append(s.readsAhead(), existing...)
}

// outputName is the NAME in a reference to data.terraform_remote_state.x.outputs.NAME, or "".
func outputName(r *reference) string {
	if names := leadingNames(r.steps); len(names) >= 2 && names[0] == "outputs" {
		return names[1]
	}
	return ""
}

const mostReferencesListed = 10

func (s *splitting) checkCircle() error {
	forth := s.readsOfSource()
	back := s.readsOfDestination()
	readsForth := len(forth) > 0 || s.Destination.ReadsOther
	readsBack := len(back) > 0 || s.Source.ReadsOther
	if !readsForth || !readsBack {
		return nil
	}
	list := func(references []*reference) string {
		var lines []string
		for _, r := range references[:min(len(references), mostReferencesListed)] {
			lines = append(lines, "\n  "+r.String())
		}
		if more := len(references) - len(lines); more > 0 {
			lines = append(lines, fmt.Sprintf("\n  and %d more", more))
		}
		return cmp.Or(strings.Join(lines, ""), "\n  through a dependency block")
	}
	err := fmt.Errorf("the two root modules would read each other, so neither could be applied first.\nWhat moves reads what stays:%s\nWhat stays reads what moves:%s", list(forth), list(back))
	return hint.With(err, "Move the blocks of one of these lists too, or leave them behind.")
}
