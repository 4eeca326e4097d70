package engine

import (
	"errors"
	"slices"

	"github.com/tfsurgeon/tfsurgeon/internal/adoption/engine/files"
	"github.com/tfsurgeon/tfsurgeon/internal/base/hint"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/tfconfig"
)

// With Emit, the rounds plan import blocks in place of state entries, so the last plan is the one that the user will get.
// No correction can be stored then. What only the state could settle is left as an update, which needs consent.

// byImportBlock reports whether the object joins the state only with the next apply.
func (b *batch) byImportBlock(o *object) bool { return b.Emit && o.report.Method == ModeImport }

// refuseUnemittable fails the requests that no file under review may hold.
func (b *batch) refuseUnemittable() {
	for _, o := range b.where(func(*object) bool { return b.Emit }) {
		if producesSecret(o.schema) && o.ID != "" {
			o.fail(errNeedsState("the type produces a secret and the ID may be that secret, which must not enter a .tf file"))
		}
	}
}

// refuseUnimportable fails the objects that neither an import block nor a script will bring in.
func (b *batch) refuseUnimportable() {
	for _, o := range b.where(func(*object) bool { return b.Emit }) {
		switch {
		case o.entry != nil && len(o.Set) > 0:
			o.fail(errNeedsState("an import block cannot express values that are given"))
		case o.entry == nil && !b.Scripted:
			o.fail(errNeedsState(o.addr.Type + " needs a skeleton, which an import block cannot express"))
		}
	}
}

func errNeedsState(why string) error {
	return hint.With(errors.New(why), "To change the state itself, leave out %s.", hint.Emit)
}

// addImportBlocks gives an import block to each object that needs one and has none.
func (b *batch) addImportBlocks(set *files.Set) error {
	var text files.Additions
	file := b.config.Destination(b.config.Root, b.importsFile)
	for _, o := range b.where(func(o *object) bool { return b.byImportBlock(o) && !o.hasImport }) {
		text.Add(file, b.importBlock(o, o.at, ""))
	}
	return text.AppendTo(set)
}

// reportImportBlocks tells of each import block, as the user will see it.
func (b *batch) reportImportBlocks() {
	for _, o := range b.where(b.byImportBlock) {
		o.report.ID = o.ID
		isComputed := func(block tfconfig.Import) bool { return block.ID == "" && o.ID != "" }
		if b.config.Root.ComputedImports || slices.ContainsFunc(b.imports[o.addr], isComputed) {
			o.report.Warnings = append(o.report.Warnings, "an import block with a computed address or ID may bring another object here; check the ID in the plan")
		}
		if o.hasImport {
			continue
		}
		o.report.Block = string(tfconfig.Append([]byte(o.report.Block), b.importBlock(o, o.addr, "")))
		if !o.generated() {
			o.report.File = b.config.Destination(b.config.Root, b.importsFile)
		}
	}
}
