//go:build unix && !linux

package torture

import "testing"

func limitFileSizeAtEachStep(t *testing.T, _ server) {
	t.Skip("only Linux can limit a process that is already running")
}
