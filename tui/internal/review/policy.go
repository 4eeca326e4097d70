package review

import (
	"fmt"

	"github.com/tfsurgeon/tfsurgeon/internal/terraform/verify"
	"github.com/tfsurgeon/tfsurgeon/internal/write/pipeline"
)

// judging is a choice of what the command line says with --verify, --refresh and the --allow flags. The zero value is the default.
type judging struct {
	name, meaning                       string
	policy                              verify.Policy
	refresh                             verify.Refresh
	allowUnverified, allowOutputChanges bool
}

var judgings = []judging{
	{name: "no-worse", meaning: "the plan may add nothing to the plan before", policy: verify.NoWorse},
	{name: "clean", meaning: "the plan must change nothing", policy: verify.Clean},
	{name: "off", meaning: "write without a plan", policy: verify.Off},
	{name: "outputs", meaning: "the plan may add only changes to outputs", policy: verify.NoWorse, allowOutputChanges: true},
	{name: "unverified", meaning: "the plan may add nothing, but write if no plan can tell", policy: verify.NoWorse, allowUnverified: true},
	{name: "affected", meaning: "the plan may add nothing, and reads only the objects that the edits affect", policy: verify.NoWorse, refresh: verify.RefreshAffected},
}

func (j judging) applyTo(w *pipeline.Write) {
	w.Policy = j.policy
	w.Refresh = j.refresh
	w.AllowUnverified = j.allowUnverified
	w.AllowOutputChanges = j.allowOutputChanges
}

func (s *screen) choosePolicy() {
	lines := make([]string, len(judgings))
	for i, j := range judgings {
		lines[i] = fmt.Sprintf("%-11s %s", j.name, j.meaning)
	}
	s.host.Choose("Verification", "", lines, func(i int) {
		if i < 0 {
			return
		}
		s.judging = judgings[i]
		if s.phase < shown {
			s.prepare(nil)
			return
		}
		if s.request.FollowsPolicy {
			s.prepare(func() { s.verify(nil) })
			return
		}
		s.judging.applyTo(s.try.write)
		s.verify(nil)
	})
}
