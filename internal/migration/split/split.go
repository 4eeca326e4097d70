// Package split divides a root module in one transaction: its objects, its blocks, and the outputs by which the halves read each other.
package split

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/tfsurgeon/tfsurgeon/internal/base/hint"
	"github.com/tfsurgeon/tfsurgeon/internal/edit/op"
	"github.com/tfsurgeon/tfsurgeon/internal/edit/refactor"
	"github.com/tfsurgeon/tfsurgeon/internal/session"
	"github.com/tfsurgeon/tfsurgeon/internal/stateformat/provideraddr"
	"github.com/tfsurgeon/tfsurgeon/internal/store/locate"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/tfconfig"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/verify"
	"github.com/tfsurgeon/tfsurgeon/internal/write/moves"
	"github.com/tfsurgeon/tfsurgeon/internal/write/pipeline"
	"github.com/tfsurgeon/tfsurgeon/internal/write/txn"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

// Split takes blocks and their objects from the session's root module to the one in Transfer.To, which may be new.
type Split struct {
	moves.Transfer
	// BlocksFile, unless it is "", takes removed blocks, and the destination gets import blocks. Neither state is written then.
	BlocksFile string
}

// Run makes the split, or settles one that was interrupted.
func (s Split) Run(ctx context.Context, sess *session.Session) error {
	source, err := sess.Target(ctx)
	if err != nil {
		return err
	}
	source = sess.WithOwner(ctx, source)
	if err := checkRootModule(source); err != nil {
		return err
	}
	if done, err := s.finishInterrupted(ctx, sess, source); done || err != nil {
		return err
	}
	to, err := s.destination(ctx, sess, source)
	if err != nil {
		return fmt.Errorf("the destination: %w", err)
	}
	return s.Write(ctx, []locate.Target{source, to.Target}, func(ctx context.Context, w *pipeline.Write) error {
		p := &proposer{Split: s, w: w, source: w.Sides[0], destination: w.Sides[1], isNew: to.isNew, inputs: to.inputs}
		return p.propose(ctx)
	})
}

// proposer fills one write.
type proposer struct {
	Split
	w                   *pipeline.Write
	source, destination *txn.Side
	// isNew and inputs are the destination's.
	isNew  bool
	inputs map[string]json.RawMessage
	// moved is where each object goes.
	moved   []statefile.Move
	request refactor.SplitRequest
	result  *refactor.SplitResult
}

func (p *proposer) propose(ctx context.Context) error {
	if err := p.prepare(); err != nil {
		return err
	}
	if err := p.checkOtherWorkspaces(ctx); err != nil {
		return err
	}
	p.w.Advise = p.advise
	proposeSides := p.proposeStates
	if p.BlocksFile != "" {
		proposeSides = p.proposeBlocks
	}
	notes := p.w.Notes
	for {
		var err error
		p.result, err = refactor.Split(p.request)
		if err != nil {
			return err
		}
		p.w.Notes = slices.Concat(notes, p.result.Notes)
		err = proposeSides(ctx)
		// Only a plan can tell which of the values that cross are sensitive.
		if found := p.sensitiveOutputs(err); len(found) > 0 {
			p.request.Sensitive = append(p.request.Sensitive, found...)
			continue
		}
		if err != nil {
			return err
		}
		learntTypes := p.learnTypes()
		learntNulls := p.learnNulls()
		if !learntTypes && !learntNulls {
			p.noteNextSteps(ctx)
			return nil
		}
	}
}

// prepare works out what moves.
func (p *proposer) prepare() error {
	if p.source.Stored == nil {
		return session.NoStateAt(p.source.Target)
	}
	state, err := p.w.State(p.source)
	if err != nil {
		return err
	}
	editor, err := state.Edit()
	if err != nil {
		return err
	}
	draft := &op.Draft{Editor: editor, Secrets: p.w.Session.Secrets(p.source.Target)}
	p.moved, p.request.Relocations, err = op.Move{Pairs: p.Pairs}.ResolveAll(draft)
	if err != nil {
		return err
	}
	for _, move := range p.moved {
		address, _ := provideraddr.Stored(state.Object(move.From).Provider(), move.From.Addr.Type) // The plan reports one that is damaged.
		if !slices.Contains(p.request.Providers, address.Source()) {
			p.request.Providers = append(p.request.Providers, address.Source())
		}
	}
	p.request.Source = p.rootOf(p.source.Target, p.destination.Target)
	p.request.Destination = p.rootOf(p.destination.Target, p.source.Target)
	p.request.Types = map[string]string{}
	p.request.NewUnit = p.isNew && p.source.Target.Unit != nil
	if p.request.NewUnit {
		p.request.Destination.UnitDir = p.request.Destination.Dir
		p.request.Destination.Inputs = p.inputs
	} else if p.isNew {
		p.request.Backend = p.backend()
	}
	return nil
}

// checkOtherWorkspaces refuses to take blocks from under their objects. Import blocks would give every workspace those of this one.
func (p *proposer) checkOtherWorkspaces(ctx context.Context) error {
	moving := func(addr statefile.Addr) bool {
		return slices.ContainsFunc(p.request.Relocations, func(r tfconfig.Relocation) bool { return r.From.Config().Contains(addr.Config()) })
	}
	other, addr, err := p.source.WorkspaceManaging(ctx, moving)
	if err != nil || other == "" {
		return err
	}
	return hint.With(fmt.Errorf("workspace %s manages %s too, and a split takes the objects of one workspace", other, addr),
		"Move the blocks yourself, and then run this in each workspace, without %s.", hint.WriteConfig)
}

// inReadingOrder has first the side whose outputs the other reads.
func (p *proposer) inReadingOrder() []*txn.Side {
	if p.result.SourceIsRead {
		return []*txn.Side{p.source, p.destination}
	}
	return []*txn.Side{p.destination, p.source}
}

func (p *proposer) isNewOutput(name string) bool {
	return slices.Contains(p.result.NewOutputs, name) || slices.Contains(p.result.MovedOutputs, name)
}

// gainsOutputs reports whether a side's configuration gets any.
func (p *proposer) gainsOutputs(side *txn.Side) bool {
	isRead := side == p.inReadingOrder()[0]
	return (isRead && len(p.result.NewOutputs) > 0) || (side == p.destination && len(p.result.MovedOutputs) > 0)
}

func (p *proposer) proposeStates(ctx context.Context) error {
	if err := moves.ProposeTransfer(p.w, op.Transfer{Pairs: p.Pairs}); err != nil {
		return err
	}
	if err := p.source.Amend(p.dropMovedOutputs, moves.Files(p.result.Source)...); err != nil {
		return err
	}
	files, err := p.destinationFiles(ctx)
	if err != nil {
		return err
	}
	if err := p.destination.Amend(nil, files...); err != nil {
		return err
	}
	for _, side := range p.inReadingOrder() {
		if !p.gainsOutputs(side) {
			continue
		}
		if err := moves.StoreOutputs(ctx, p.w, side, p.isNewOutput); err != nil {
			return p.unplannable(side, err)
		}
	}
	return nil
}

func (p *proposer) dropMovedOutputs(editor *statefile.Editor) error {
	for _, name := range p.result.MovedOutputs {
		if err := editor.RemoveOutput(name); err != nil && !errors.Is(err, statefile.ErrNotFound) {
			return err
		}
	}
	return nil
}

func (p *proposer) unplannable(side *txn.Side, err error) error {
	return fmt.Errorf("%s cannot be planned after the split, so its outputs are not known: %w", p.w.Session.ShortPath(side.Target.RootDir), err)
}

func (p *proposer) noteNextSteps(ctx context.Context) {
	destination := p.w.Session.ShortPath(p.destination.Target.RootDir)
	if moved := p.result.MovedOutputs; len(moved) > 0 {
		p.w.Note(fmt.Sprintf("These outputs go to %s, with what they show: %s.", destination, strings.Join(moved, ", ")))
	}
	if len(p.w.Session.Vars)+len(p.w.Session.VarFiles) > 0 {
		p.w.Note("Both sides were planned with the variables that you gave, so give them to both from now on.")
	}
	if p.source.Target.Unit == nil {
		tool := "terraform"
		if p.w.Session.Runner(p.source.Target).IsOpenTofu(ctx) {
			tool = "tofu"
		}
		p.w.Note(fmt.Sprintf("Run `%s init` in %s afterwards.", tool, destination))
	}
	if len(p.result.NewOutputs) > 0 && p.result.SourceIsRead {
		p.w.Note("It reads the outputs of this root module, so from now on apply this one first.")
	} else if len(p.result.NewOutputs) > 0 {
		p.w.Note("This root module reads its outputs, so from now on apply it before this one.")
	}
}

// advise leaves a failure in another root module or workspace to the usual advice.
func (p *proposer) advise(verdict *verify.Verdict) string {
	if slices.ContainsFunc(verdict.Workspaces, (*verify.Verdict).Failed) {
		return ""
	}
	if p.BlocksFile != "" {
		return p.w.Session.Hintf("An import cannot bring back all that a state knows of some objects. To move them as they are stored, leave out %s.", hint.Emit)
	}
	if p.request.NewUnit {
		return "A new unit gets the source's generate and include blocks, with any resource in them. To leave those out, write its terragrunt.hcl first."
	}
	return p.w.Session.Hintf("Split a root module when it plans no changes. An argument that holds a relative path, such as a filename, changes with the folder. "+
		"Otherwise move the blocks yourself, and leave out %s.", hint.WriteConfig)
}
