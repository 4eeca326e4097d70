package split

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/tfsurgeon/tfsurgeon/internal/adoption/importid"
	"github.com/tfsurgeon/tfsurgeon/internal/base/hint"
	"github.com/tfsurgeon/tfsurgeon/internal/base/jsonspan"
	"github.com/tfsurgeon/tfsurgeon/internal/base/termtext"
	"github.com/tfsurgeon/tfsurgeon/internal/edit/op"
	"github.com/tfsurgeon/tfsurgeon/internal/object/attr"
	"github.com/tfsurgeon/tfsurgeon/internal/object/typefacts"
	"github.com/tfsurgeon/tfsurgeon/internal/stateformat/provideraddr"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/tfconfig"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/tfplan"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/verify"
	"github.com/tfsurgeon/tfsurgeon/internal/write/moves"
	"github.com/tfsurgeon/tfsurgeon/internal/write/txn"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

// importsFile takes the destination's import blocks.
const importsFile = "imports.tf"

// proposeBlocks leaves the objects to the next apply of each side: the source forgets them, and the destination imports them.
func (p *proposer) proposeBlocks(ctx context.Context) error {
	state, err := p.w.State(p.source)
	if err != nil {
		return err
	}
	if err := p.proposeImports(ctx, state); err != nil {
		return err
	}
	if err := p.proposeRemovals(ctx, state); err != nil {
		return err
	}
	for _, side := range p.inReadingOrder() {
		expects := side.Purpose.Expects
		side.Purpose.Expects = func(c tfplan.Change) bool {
			name, isOutput := strings.CutPrefix(c.Address, "output.")
			return (isOutput && p.isNewOutput(name)) || (expects != nil && expects(c))
		}
		if err := p.imagineOutputs(ctx, side); err != nil {
			return err
		}
	}
	p.w.Note("Until both sides have been applied, the objects are in both states, or not yet in the new one.")
	return nil
}

func (p *proposer) proposeRemovals(ctx context.Context, state *statefile.State) error {
	editor, err := state.Edit()
	if err != nil {
		return err
	}
	var remove op.Remove
	for _, r := range p.request.Relocations {
		remove.Addresses = append(remove.Addresses, r.From.String())
	}
	draft := &op.Draft{Editor: editor, Secrets: p.w.Session.Secrets(p.source.Target)}
	blocks, err := draft.Blocks(remove)
	if err != nil {
		return err
	}
	draft.Notes = nil // They say that the objects become unmanaged.
	return p.w.Emit(ctx, p.source, p.BlocksFile, draft, blocks, moves.Files(p.result.Source)...)
}

func (p *proposer) proposeImports(ctx context.Context, state *statefile.State) error {
	purpose := verify.Purpose{}
	finders := map[string]*importid.Finder{}
	var blocks []tfconfig.Block
	var unfit []string
	for _, move := range p.moved {
		o := state.Object(move.From)
		facts := typefacts.Of(o.Addr().Type)
		switch {
		case o.Addr().Mode == statefile.Data:
		case facts.SecretID || facts.Generated || facts.MadeUpID || o.Ref().Deposed != "" || o.Tainted():
			unfit = append(unfit, o.Ref().String())
		default:
			blocks = append(blocks, tfconfig.ImportBlock(move.To.Addr.String(), p.importID(ctx, state, o, finders), ""))
			purpose.Adopted = append(purpose.Adopted, move.To.Addr.String())
		}
	}
	if len(unfit) > 0 {
		err := fmt.Errorf("an import cannot bring back what only the state knows of %s", termtext.Some(unfit, 10))
		return hint.With(err, "Leave those behind, or leave out %s, so that the states are written.", hint.Emit)
	}
	files, err := p.destinationFiles(ctx)
	if err != nil {
		return err
	}
	files, err = txn.Appended(files, filepath.Join(p.destination.Target.RootDir, importsFile), tfconfig.Render(blocks...))
	if err != nil {
		return err
	}
	p.destination.Purpose = purpose
	return p.destination.Propose(txn.Proposal{Files: files})
}

// importID asks the provider, where it can be reached. Otherwise the plan shows whether the object's own ID will do.
func (p *proposer) importID(ctx context.Context, state *statefile.State, o *statefile.Object, finders map[string]*importid.Finder) string {
	runner := p.w.Session.Runner(p.source.Target)
	address, _ := provideraddr.Stored(o.Provider(), o.Addr().Type) // The plan reports one that is damaged.
	ref := tfconfig.ProviderRef{Name: address.Name, Alias: address.Alias}.String()
	if _, tried := finders[ref]; !tried {
		finders[ref] = nil
		if provider, err := runner.Connect(ctx, state.Text(), ref); err == nil {
			finders[ref] = importid.NewFinder(provider)
		}
	}
	schema, err := runner.Schema(ctx, address.Source(), o.Addr().Type)
	if finders[ref] == nil || err != nil {
		return o.ID()
	}
	subject := importid.Subject{Type: o.Addr().Type, Schema: schema.Block, Values: o.Attributes(), Sensitive: map[string]bool{}}
	for name, declared := range schema.Block.Attributes {
		subject.Sensitive[name] = declared.Sensitive || attr.OverlapsAny(o.SensitivePaths(), attr.Top(name))
	}
	found := finders[ref].Search(ctx, subject)
	// A search may find a namesake, which the plan could not tell from the object.
	if !found.Found() || found.ID == "" || jsonspan.Value(found.Object.Attributes).Field("id").Scalar() != o.ID() {
		return o.ID()
	}
	return found.ID
}

// imagineOutputs tells the other side's plan what this one will have stored after its apply.
func (p *proposer) imagineOutputs(ctx context.Context, side *txn.Side) error {
	stored, err := p.w.State(side)
	if err != nil {
		return err
	}
	editor, err := stored.Edit()
	if err != nil {
		return err
	}
	if side == p.source {
		err = p.dropMovedOutputs(editor)
	}
	if p.gainsOutputs(side) {
		outputs, planErr := moves.NewOutputs(ctx, p.w, side, p.isNewOutput)
		if planErr != nil {
			return p.unplannable(side, planErr)
		}
		for _, output := range outputs {
			err = errors.Join(err, editor.SetOutput(output))
		}
	}
	data, bytesErr := editor.Bytes()
	if err := errors.Join(err, bytesErr); err != nil {
		return err
	}
	side.Applied, err = statefile.Parse(data)
	return err
}
