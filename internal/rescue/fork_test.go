package rescue

import (
	"fmt"
	"testing"

	"github.com/tfsurgeon/tfsurgeon/statefile"
)

// stateOf holds one resource, given by its type and its instances' JSON.
func stateOf(t *testing.T, serial int, resourceType, instances string) *statefile.State {
	t.Helper()
	state, err := statefile.Parse(fmt.Appendf(nil, `{"version":4,"serial":%d,"lineage":"l","resources":[{"mode":"managed","type":%q,"name":"a",
		"provider":"provider[\"registry.terraform.io/hashicorp/random\"]","instances":[%s]}]}`, serial, resourceType, instances))
	if err != nil {
		t.Fatal(err)
	}
	return state
}

func TestAHigherSerialDoesNotOverwriteAnotherPassword(t *testing.T) {
	t.Parallel()
	password := func(serial int, result string) *statefile.State {
		return stateOf(t, serial, "random_password", fmt.Sprintf(`{"attributes":{"id":"none","result":%q}}`, result))
	}
	errored := &Errored{State: password(7, "old")}
	for stored, want := range map[string]bool{"old": true, "rotated": false} {
		if fork, err := errored.Fork(t.Context(), nil, password(6, stored), nil); err != nil || fork.Superseded != want {
			t.Errorf("%s: %+v, %v", stored, fork, err)
		}
	}
}
