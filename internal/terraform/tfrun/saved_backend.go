package tfrun

import (
	"github.com/zclconf/go-cty/cty"
	ctymsgpack "github.com/zclconf/go-cty/cty/msgpack"

	"github.com/tfsurgeon/tfsurgeon/internal/terraform/plugin"
)

// SavedBackend is where an apply of a saved plan would store its state.
type SavedBackend struct {
	Type      string
	Workspace string
	// Settings has those that are strings. They may be credentials.
	Settings map[string]string
}

// BackendOfSaved is zero for anything but a saved plan whose layout, which is not documented, is the known one.
func BackendOfSaved(plan []byte) SavedBackend {
	const (
		backendField                     = 13
		typeField, config, workspaceName = 1, 2, 3
	)
	backend := plugin.Message(savedMessage(plan)).Get(backendField)
	return SavedBackend{
		Type:      string(backend.Get(typeField)),
		Workspace: string(backend.Get(workspaceName)),
		Settings:  stringsIn(backend.Get(config).Get(plugin.InMsgpack)),
	}
}

func stringsIn(packed []byte) map[string]string {
	shape, err := ctymsgpack.ImpliedType(packed)
	if err != nil || !shape.IsObjectType() {
		return nil
	}
	object, err := ctymsgpack.Unmarshal(packed, shape)
	if err != nil {
		return nil
	}
	texts := map[string]string{}
	for name, value := range object.AsValueMap() {
		if value.Type() == cty.String && value.IsKnown() && !value.IsNull() {
			texts[name] = value.AsString()
		}
	}
	return texts
}
