package split

import (
	"cmp"
	"errors"
	"path/filepath"
	"slices"

	"github.com/tfsurgeon/tfsurgeon/internal/base/jsonspan"
	"github.com/tfsurgeon/tfsurgeon/internal/edit/refactor"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/errtext"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/tfconfig"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/tfrun"
)

// This file learns from a plan what the configuration must say of the outputs that cross.

// learnNulls notes the new outputs that the plan left without a value. It reports whether it had lacked any.
func (p *proposer) learnNulls() (learnt bool) {
	producer := p.inReadingOrder()[0]
	valued := map[string]bool{}
	if state := cmp.Or(producer.Applied, producer.Candidate); state != nil {
		for _, output := range state.Outputs() {
			valued[output.Name] = !jsonspan.Value(output.Value).IsNull()
		}
	}
	for _, name := range p.result.NewOutputs {
		if !valued[name] && !slices.Contains(p.request.Null, name) {
			p.request.Null = append(p.request.Null, name)
			learnt = true
		}
	}
	return learnt
}

// sensitiveOutputs names the new outputs that a failed plan wants marked.
func (p *proposer) sensitiveOutputs(err error) (names []string) {
	failure, isPlan := errors.AsType[*tfrun.Error](err)
	if !isPlan {
		return nil
	}
	for _, d := range failure.Errors() {
		if !errtext.UnmarkedOutput(d.Summary) || d.Range == nil || d.Range.Filename != refactor.OutputsFile {
			continue
		}
		for _, file := range p.inReadingOrder()[0].Files {
			name := tfconfig.NewLocator(file.Content).OutputAt(d.Range.Start.Line)
			isNew := slices.Contains(p.result.NewOutputs, name) && !slices.Contains(p.request.Sensitive, name)
			if filepath.Base(file.Path) == refactor.OutputsFile && isNew {
				names = append(names, name)
			}
		}
	}
	return names
}
