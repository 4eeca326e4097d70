package scriptrun

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tfsurgeon/tfsurgeon/internal/adoption/engine"
	"github.com/tfsurgeon/tfsurgeon/internal/adoption/propose"
	"github.com/tfsurgeon/tfsurgeon/internal/migration/script"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/tfconfig"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/tfrun"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/verify"
	"github.com/tfsurgeon/tfsurgeon/internal/write/txn"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

// operands are the addresses that an action names, or nil if it may reach others too.
func operands(action script.Action) []statefile.Addr {
	words, err := script.Split(action.Text)
	if err != nil || len(words) < 2 || !slices.Contains([]string{"mv", "rm", "taint", "untaint"}, action.Verb) {
		return nil
	}
	addrs := make([]statefile.Addr, len(words)-1)
	for i, word := range words[1:] {
		addrs[i], err = statefile.ParseAddr(word)
		if err != nil || addrs[i].String() != word || strings.Contains(word, "*") {
			return nil
		}
	}
	return addrs
}

// waitsFor reports whether an action may depend on the imports that wait.
func (s *State) waitsFor(action script.Action) bool {
	if len(s.waiting) == 0 || action.Import != nil || action.Adopt != nil {
		return false
	}
	named := operands(action)
	return named == nil || slices.ContainsFunc(s.waiting, func(waiting script.Action) bool {
		addr, err := statefile.ParseAddr(requestOf(waiting).Address)
		return err != nil || slices.ContainsFunc(named, func(other statefile.Addr) bool {
			return other.Contains(addr) || addr.Resource().Contains(other)
		})
	})
}

func requestOf(action script.Action) engine.Request {
	if a := action.Adopt; a != nil {
		return engine.Request{Address: a.Address, ID: a.ID, Provider: a.Provider, Like: a.Like, Set: a.Set, AllowUnread: a.AllowUnread, AllowUpdate: a.AllowUpdate}
	}
	return engine.Request{Address: action.Import.Address, ID: action.Import.ID}
}

// planOptions are what actions must agree in to share a plan.
type planOptions struct {
	mode, file                                      string
	maxRounds                                       int
	allowUnverified, allowDuplicate, unsetVariables bool
}

func planOptionsOf(action script.Action) planOptions {
	if a := action.Adopt; a != nil {
		return planOptions{a.Mode, a.Out, a.MaxRounds, a.AllowUnverified, a.AllowDuplicate, a.UnsetVariables}
	}
	return planOptions{mode: engine.ModeImport, allowDuplicate: true, allowUnverified: true} // as `terraform import` is; the verdict then decides
}

func (s *State) adoptWaiting(ctx context.Context) error {
	var errs []error
	for len(s.waiting) > 0 {
		m := planOptionsOf(s.waiting[0])
		var alike, rest []script.Action
		for _, action := range s.waiting {
			if planOptionsOf(action) == m {
				alike = append(alike, action)
			} else {
				rest = append(rest, action)
			}
		}
		s.waiting, errs = rest, append(errs, s.adopt(ctx, m, alike))
	}
	return errors.Join(errs...)
}

func (s *State) adopt(ctx context.Context, m planOptions, actions []script.Action) error {
	opts := engine.Options{
		Mode: m.mode, File: m.file, MaxRounds: m.maxRounds, AllowUnverified: m.allowUnverified,
		AllowDuplicate: m.allowDuplicate, UnsetVariables: m.unsetVariables, ShowSensitive: s.draft.Secrets.Reveal,
		Targeted: s.run.Policy == verify.Off, ExactIDs: actions[0].Import != nil,
	}
	for _, action := range actions {
		opts.Requests = append(opts.Requests, requestOf(action))
	}
	state, err := s.current()
	if err != nil {
		return err
	}
	// An import leaves duplicates in its own state to the verdict, which sees no other workspace.
	imports := slices.ContainsFunc(actions, func(action script.Action) bool { return action.Import != nil })
	var proposal *engine.Proposal
	if m.allowDuplicate && !imports {
		proposal, err = engine.Prepare(ctx, s.run.Runner(s.Target), state, opts)
	} else {
		proposal, err = propose.PrepareUnshared(ctx, s.run.Session, s.Target, state, opts)
	}
	if err == nil {
		err = s.take(proposal)
	}
	if err != nil {
		return actions[0].Wrap(err)
	}
	var errs []error
	for i, o := range proposal.Objects {
		errs = append(errs, actions[i].Wrap(s.settle(ctx, actions[i], o)))
	}
	return errors.Join(errs...)
}

func (s *State) take(proposal *engine.Proposal) error {
	if proposal.State == nil {
		return nil
	}
	for _, file := range proposal.Files {
		path := filepath.Join(s.run.Runner(s.Target).Root().Dir, file.Path)
		i := slices.IndexFunc(s.files, func(f txn.File) bool { return f.Path == path })
		if i < 0 {
			s.files = append(s.files, txn.File{Path: path, Content: file.Content, Mode: file.Mode, Secret: file.Secret, Base: file.Base})
		} else if added, ok := bytes.CutPrefix(file.Content, file.Base); ok && filepath.Ext(path) != ".json" {
			s.files[i].Content = tfconfig.Append(s.files[i].Content, added)
		} else {
			return fmt.Errorf("two adoptions would rewrite %s; put them in separate runs", file.Path)
		}
	}
	adopted, err := statefile.Parse(proposal.State)
	if err != nil {
		return err
	}
	return s.rebase(adopted)
}

// settle returns what is wrong with one object's adoption.
func (s *State) settle(ctx context.Context, action script.Action, o engine.Object) error {
	for _, warning := range o.Warnings {
		s.draft.Notes = append(s.draft.Notes, o.Address+": "+warning)
	}
	switch imported := action.Import != nil; {
	case imported && (o.Block != "" || errors.Is(o.Err, engine.ErrNeedsBlock)):
		return errors.New("the configuration has no block for this address; write one, or use the adopt action, which generates it")
	case imported && (errors.Is(o.Err, engine.ErrDiffers) || errors.Is(o.Err, engine.ErrDependents) || errors.Is(o.Err, engine.ErrUnread)):
		if !o.Verified {
			s.Side.Purpose.Unconfirmed = append(s.Side.Purpose.Unconfirmed, o.Address)
		}
		return s.importAsItIs(ctx, action.Import) // Whether that will do is for the gate to say.
	case o.Err == nil:
		purpose := &s.Side.Purpose
		purpose.AllowUpdate(o.Address, o.Changing)
		if !o.Verified {
			purpose.Unconfirmed = append(purpose.Unconfirmed, o.Address)
		}
		if !imported {
			purpose.AllowUnconfirmed = purpose.AllowUnconfirmed || action.Adopt.AllowUnverified
			purpose.AllowDuplicate = purpose.AllowDuplicate || action.Adopt.AllowDuplicate
		}
	}
	return o.Err
}

// importAsItIs takes only the new object from Terraform's own import, which rewrites the whole state.
func (s *State) importAsItIs(ctx context.Context, request *script.Import) error {
	addr, err := statefile.ParseAddr(request.Address)
	if err != nil {
		return err
	}
	state, err := s.current()
	if err != nil {
		return err
	}
	data, err := s.run.Runner(s.Target).Import(ctx, tfrun.Input{State: state.Text(), Files: s.overlay()}, request.Address, request.ID)
	if err != nil {
		return err
	}
	if state, err = statefile.Parse(data); err != nil {
		return err
	}
	s.run.Protect(s.Target, state)
	ref := statefile.Ref{Addr: addr}
	if state.Object(ref) == nil {
		return fmt.Errorf("the import left nothing at %s", addr)
	}
	return s.draft.Editor.Add(ref, state.Object(ref))
}

// overlay gives the files generated so far, by their paths in the root module.
func (s *State) overlay() map[string][]byte {
	files := map[string][]byte{}
	for _, file := range s.files {
		if relative, err := filepath.Rel(s.run.Runner(s.Target).Root().Dir, file.Path); err == nil {
			files[relative] = file.Content
		}
	}
	return files
}
