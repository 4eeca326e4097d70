package cli

import (
	"encoding/json"

	"github.com/tfsurgeon/tfsurgeon/internal/backend/locate"
	"github.com/tfsurgeon/tfsurgeon/internal/match"
	"github.com/tfsurgeon/tfsurgeon/internal/preview"
	"github.com/tfsurgeon/tfsurgeon/internal/secret"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

// objectsDocument is the JSON of list and show.
type objectsDocument struct {
	Location string           `json:"location"`
	State    *preview.Header  `json:"state"`
	Objects  []objectDocument `json:"objects"`
}

type objectDocument struct {
	Address  string           `json:"address"`
	Deposed  string           `json:"deposed,omitempty"`
	Module   statefile.Module `json:"module,omitempty"`
	Mode     statefile.Mode   `json:"mode"`
	Type     string           `json:"type"`
	Name     string           `json:"name"`
	Index    any              `json:"index,omitempty"` // a number or a string
	Provider string           `json:"provider"`
	ID       string           `json:"id"`
	Status   string           `json:"status"`

	*objectContent // only show has it
}

type objectContent struct {
	SchemaVersion uint64          `json:"schema_version"`
	Dependencies  []string        `json:"dependencies"`
	Attributes    json.RawMessage `json:"attributes,omitempty"`
}

func newObjectsDocument(target locate.Target, state *statefile.State, size int) objectsDocument {
	return objectsDocument{
		Location: target.Store.Location(), State: preview.NewHeader(state),
		Objects: make([]objectDocument, size),
	}
}

func newObjectDocument(o *statefile.Object, masker *secret.Masker) objectDocument {
	addr := o.Addr()
	document := objectDocument{
		Address: addr.String(), Deposed: o.Ref().Deposed, Module: addr.Module, Mode: addr.Mode, Type: addr.Type, Name: addr.Name,
		Provider: o.Provider(), ID: masker.ID(), Status: match.Status(o),
	}
	if n, ok := addr.Key.Int(); ok {
		document.Index = n
	} else if text, ok := addr.Key.Text(); ok {
		document.Index = text
	}
	return document
}
