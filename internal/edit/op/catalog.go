package op

import (
	"sync"

	"github.com/tfsurgeon/tfsurgeon/internal/object/selector"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

// catalog holds the indexes of one Editor. Each is built on first use and then serves all later ops,
// so that a script costs the sum of its actions and its state, and not their product.
type catalog struct {
	editor    *statefile.Editor
	addresses func() *selector.Index
	outputs   func() *selector.Outputs
	// emptyResources are those that are stored with no objects.
	emptyResources func() []statefile.Addr
	ids            *twinIndex
	values         *twinIndex
	// residents has, for some modules, an object that was in it when last seen.
	residents map[statefile.Module]statefile.Ref
}

func (d *Draft) catalog() *catalog {
	editor := d.Editor
	if d.indexes == nil || d.indexes.editor != editor {
		d.indexes = &catalog{
			editor:         editor,
			addresses:      sync.OnceValue(func() *selector.Index { return selector.Following(editor) }),
			outputs:        sync.OnceValue(func() *selector.Outputs { return selector.NewOutputs(editor.Base().Outputs()) }),
			emptyResources: sync.OnceValue(func() []statefile.Addr { return emptyResourcesOf(editor) }),
			ids:            newTwinIndex(editor, byID),
			values:         newTwinIndex(editor, byValue),
			residents:      map[statefile.Module]statefile.Ref{},
		}
	}
	return d.indexes
}

func (c *catalog) isEmpty(module statefile.Module) bool {
	if c.editor.Object(c.residents[module]) != nil {
		return false
	}
	objects := c.editor.Select(statefile.Addr{Module: module})
	if len(objects) == 0 {
		return true
	}
	// The middle one stays long, from whichever end a script empties the module.
	c.residents[module] = objects[len(objects)/2].Ref()
	return false
}
