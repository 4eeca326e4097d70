package rescue

import (
	"testing"

	tfjson "github.com/hashicorp/terraform-json"

	"github.com/tfsurgeon/tfsurgeon/internal/applylog"
	"github.com/tfsurgeon/tfsurgeon/internal/tfrun"
)

func TestAKilledProvisionerIsNotTakenForFinished(t *testing.T) {
	t.Parallel()
	state := stateOf(t, 1, "vm", `{"attributes":{"id":"new"}},{"deposed":"00000001","attributes":{"id":"old"}}`)
	begun, ended := logOf(t, "vm.a: Creating...\n"), logOf(t, "vm.a: Creation complete after 1s [id=new]\n")
	destroyOld := []tfrun.Change{{Address: "vm.a", Deposed: "00000001", Kind: tfrun.KindDestroy}}
	for name, c := range map[string]struct {
		provisioners int
		changes      []tfrun.Change
		log          *applylog.Log
		listed, safe bool
	}{
		"a replacement":          {1, destroyOld, nil, true, false},
		"one that the log ends":  {1, destroyOld, ended, false, true},
		"one with none to run":   {0, destroyOld, begun, false, true},
		"a first creation":       {1, nil, begun, true, true},
		"one that is made again": {1, []tfrun.Change{{Address: "vm.a", Kind: tfrun.KindReplace}}, begun, false, true},
		"no sign of a kill":      {1, nil, nil, false, true},
	} {
		block := &tfjson.ConfigResource{Mode: tfjson.ManagedResourceMode, Type: "vm", Name: "a", Provisioners: make([]*tfjson.ConfigProvisioner, c.provisioners)}
		config := &tfjson.Config{RootModule: &tfjson.ConfigModule{Resources: []*tfjson.ConfigResource{block}}}
		p := Plan{Unfinished: unfinished(state, &tfrun.Plan{Changes: c.changes, JSON: &tfjson.Plan{Config: config}}, c.log, nil)}
		if p.NeedsPerson() != c.listed || p.Safe() != c.safe {
			t.Errorf("%s: %+v", name, p.Unfinished)
		}
	}
}
