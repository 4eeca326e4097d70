//go:build unix

package torture

import (
	"fmt"
	"testing"

	"github.com/tfsurgeon/tfsurgeon/internal/dev/testenv"
)

func TestHCP(t *testing.T) {
	onlyInFull(t)
	t.Parallel()
	run(t, server{kind: "tfe", address: testenv.StartHCP(t).Address}, trials{"drops": dropConnections})
}

func (s server) newWorkspace(t *testing.T, name string) place {
	return place{url: testenv.HCPURL(name), env: testenv.HCPEnv(t, s.address), block: testenv.HCPBlock("remote", fmt.Sprintf("name = %q", name))}
}
