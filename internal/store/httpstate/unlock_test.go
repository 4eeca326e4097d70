package httpstate_test

import (
	"net/http"
	"os/exec"
	"strings"
	"testing"

	"github.com/tfsurgeon/tfsurgeon/internal/dev/backendtest"
	"github.com/tfsurgeon/tfsurgeon/internal/dev/testenv"
)

func TestCureForAStuckLockWorksWhenPasted(t *testing.T) {
	t.Parallel()
	server := testenv.StartHTTPState(t)
	server.SetState("/app", backendtest.State(1, 0))
	server.Inject(testenv.HTTPFault{Method: "UNLOCK", Status: http.StatusForbidden})
	p := testenv.NewProject(t, "terraform", nil)
	stuck := p.Surgeon("bump", "--yes", "--state", server.StateURL("/app"))
	_, rest, found := strings.Cut(stuck.Stderr, "`tfsurgeon ")
	if stuck.Code != 1 || !found {
		t.Fatal(stuck)
	}
	cure, _, _ := strings.Cut(rest, "`")
	pasted := exec.CommandContext(t.Context(), "sh", "-c", `"$0" `+cure+" --yes", testenv.Binary(t))
	pasted.Env = p.Env
	result := testenv.Capture(t, pasted)
	if result.Code != 0 || server.LockInfo("/app") != nil {
		t.Errorf("%s: %s", cure, result)
	}
}
