package scriptrun

import (
	"testing"

	"github.com/tfsurgeon/tfsurgeon/statefile"
)

func TestAnImportedPasswordIsKnownByItsValue(t *testing.T) {
	state, err := statefile.Parse([]byte(`{"version":4,"resources":[{"mode":"managed","type":"random_password","name":"a",
"provider":"provider[\"registry.terraform.io/hashicorp/random\"]","instances":[{"attributes":{"id":"none","result":"a\u003cb"}}]}]}`))
	if err != nil {
		t.Fatal(err)
	}
	for id, want := range map[string]bool{"none": false, "other": false, "a<b": true} {
		if importedBy(state.Objects()[0], id) != want {
			t.Errorf("%s: want %v", id, want)
		}
	}
}
