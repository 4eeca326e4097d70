package rescue

import (
	"fmt"
	"testing"

	"github.com/tfsurgeon/tfsurgeon/internal/object/secret"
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
		if fork, err := errored.Fork(t.Context(), nil, password(6, stored), nil, secret.Policy{}); err != nil || fork.Superseded != want {
			t.Errorf("%s: %+v, %v", stored, fork, err)
		}
	}
}

func TestAHigherSerialOverwritesASecretOnlyIfNobodyElseWrote(t *testing.T) {
	t.Parallel()
	database := func(serial int, size, password string) *statefile.State {
		return stateOf(t, serial, "db", fmt.Sprintf(`{"attributes":{"id":"db-1","size":%q,"password":%q}}`, size, password))
	}
	errored := &Errored{State: database(7, "large", "from-the-apply")}
	rotated := database(6, "large", "from-a-colleague")
	for name, c := range map[string]struct {
		stored, ancestor *statefile.State
		superseded       bool
	}{
		"another secret":                   {rotated, nil, false},
		"a secret that the apply replaced": {rotated, rotated, true},
		"no secret":                        {database(6, "small", "from-the-apply"), nil, true},
	} {
		fork, err := errored.Fork(t.Context(), nil, c.stored, c.ancestor, secret.Policy{})
		if err != nil || fork.Superseded != c.superseded {
			t.Errorf("%s: %+v, %v", name, fork, err)
		}
	}
}
