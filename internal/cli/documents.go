package cli

import (
	"encoding/json"
	"runtime"
	"sync"

	"github.com/tfsurgeon/tfsurgeon/internal/object/secret"
	"github.com/tfsurgeon/tfsurgeon/internal/object/selector"
	"github.com/tfsurgeon/tfsurgeon/internal/store/locate"
	"github.com/tfsurgeon/tfsurgeon/internal/write/preview"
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

// newObjectsDocument uses every core. Even an ID may be a copy of a secret, as a random_string's
// is, and to check them all takes about as long as to read the state.
func newObjectsDocument(target locate.Target, state *statefile.State, objects []*statefile.Object, policy secret.Policy,
	describe func(*statefile.Object, *secret.Masker) objectDocument) objectsDocument {
	entries := make([]objectDocument, len(objects))
	var workers sync.WaitGroup
	share := len(objects)/runtime.GOMAXPROCS(0) + 1
	for start := 0; start < len(objects); start += share {
		workers.Go(func() {
			for i := start; i < min(start+share, len(objects)); i++ {
				entries[i] = describe(objects[i], policy.For(objects[i]))
			}
		})
	}
	workers.Wait()
	return objectsDocument{target.Store.Location(), preview.NewHeader(state), entries}
}

func newShownDocument(o *statefile.Object, masker *secret.Masker) objectDocument {
	document := newObjectDocument(o, masker)
	document.objectContent = &objectContent{o.SchemaVersion(), o.Dependencies(), masker.Attributes()}
	return document
}

func newObjectDocument(o *statefile.Object, masker *secret.Masker) objectDocument {
	addr := o.Addr()
	document := objectDocument{
		Address: addr.String(), Deposed: o.Ref().Deposed, Module: addr.Module, Mode: addr.Mode, Type: addr.Type, Name: addr.Name,
		Provider: o.Provider(), ID: masker.ID(), Status: selector.Status(o),
	}
	if n, ok := addr.Key.Int(); ok {
		document.Index = n
	} else if text, ok := addr.Key.Text(); ok {
		document.Index = text
	}
	return document
}
