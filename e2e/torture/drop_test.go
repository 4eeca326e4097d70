//go:build unix

package torture

import (
	"fmt"
	"testing"

	"github.com/tfsurgeon/tfsurgeon/internal/dev/testenv"
)

func dropConnections(t *testing.T, on server) {
	network := startProxy(t, on.address)
	on.address = network.address
	s := newSite(t, on)

	network.plan(drop{})
	sent := map[string]int{}
	result := s.stepThrough(s.write(), func(step string) { sent[step] = network.count() })
	requests := network.count()
	s.judge("no drop", result)

	var storing, others []drop
	for request := 1; request <= requests; request++ {
		for _, d := range []drop{{request, false, false}, {request, true, false}, {request, false, true}, {request, true, true}} {
			if request == sent["txn.readback"] { // the last of those that store the state
				storing = append(storing, d)
			} else {
				others = append(others, d)
			}
		}
	}
	outcomes := tally{}
	for _, d := range append(storing, sample(3, others)...) {
		network.plan(d)
		result := testenv.Capture(t, s.write())
		// The last message to PostgreSQL is a goodbye, which nobody waits for.
		if !network.plan(drop{}) && (on.kind != "pg" || d.request < requests) {
			t.Fatalf("%+v did not happen: %s", d, brief(result))
		}
		outcomes[s.judge(fmt.Sprintf("%+v", d), result)]++
	}
	s.advance()
	t.Logf("a write makes %d requests", requests)
	s.report(outcomes, "written", "unknown")
}
