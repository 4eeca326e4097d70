package txn

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/tfsurgeon/tfsurgeon/internal/base/hint"
	"github.com/tfsurgeon/tfsurgeon/internal/base/termtext"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/tfconfig"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/tfrun"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/verify"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

// verifyWorkspaces plans the proposed files in every other workspace, unit and root module that shares them, and adds those verdicts to own.
func (s *Side) verifyWorkspaces(ctx context.Context, how VerifyOptions, request verify.Request, own *verify.Verdict) error {
	siblings, err := s.siblings(ctx)
	if err != nil {
		return err
	}
	for _, other := range siblings {
		verdict, err := s.verifyWorkspace(ctx, how, request, other)
		if ctx.Err() != nil {
			return ctx.Err()
		}
		if err != nil {
			verdict = verify.Unplanned(verify.Doubt{Cause: verify.Unplannable, Detail: "it shares the configuration, and cannot be planned", Err: err})
		}
		own.Include(other.place, verdict)
	}
	return nil
}

func (s *Side) verifyWorkspace(ctx context.Context, how VerifyOptions, own verify.Request, other sibling) (*verify.Verdict, error) {
	if other.err != nil {
		return nil, other.err
	}
	if how.Protect != nil {
		how.Protect(other.target, other.state)
	}
	files := own.After.Files
	switch {
	case other.sharer.ByAbsolutePath:
		return nil, errors.New("it calls the module by an absolute path, so a plan would not see the new blocks until they are written")
	case other.sharer.Unit != nil:
		files = s.overlayOfUnit(other.sharer.Unit, other.sharer.Links)
	case other.place.IsElsewhere():
		files = s.overlayOfCaller(other.sharer.Dir, other.sharer.Links)
	}
	// Its own pending changes are no concern of this write, whatever the policy.
	request := verify.Request{
		Policy:             verify.NoWorse,
		Before:             tfrun.Input{State: other.state.Text()},
		After:              tfrun.Input{State: other.state.Text(), Files: files},
		Purpose:            own.Purpose.Elsewhere(),
		AllowOutputChanges: own.AllowOutputChanges,
	}
	runner := how.Runner(other.target)
	verdict, err := verify.Check(ctx, runner, request)
	if err := errors.Join(err, runner.Forget()); err != nil {
		return nil, err
	}
	if root := runner.Root(); len(root.Vars)+len(root.VarFiles) > 0 {
		verdict.Qualify(verify.Doubt{Cause: verify.OtherVariables, Subjects: []string{s.module().Workspace}})
	}
	return verdict, nil
}

// CheckWorkspaces says what the proposed files mean for the root module's workspaces, as far as their states tell
// with no plan. It refuses to delete a resource block that another needs, and warns of the rest.
func (s *Side) CheckWorkspaces(ctx context.Context) (warning string, err error) {
	var deleted, added []string
	var deletedMoves, addedMoves []tfconfig.Move
	imports := 0
	for _, file := range s.Files {
		before := tfconfig.NewLocator(file.Before)
		after := tfconfig.NewLocator(file.Content)
		deleted = append(deleted, without(before.Resources(), after.Resources())...)
		added = append(added, without(after.Resources(), before.Resources())...)
		deletedMoves = append(deletedMoves, without(before.Moves(), after.Moves())...)
		addedMoves = append(addedMoves, without(after.Moves(), before.Moves())...)
		imports += max(after.Imports()-before.Imports(), 0)
	}
	if len(deleted)+len(added)+len(deletedMoves)+imports == 0 {
		return "", nil
	}
	// A block that only goes to another file or module is neither.
	gone := without(deleted, added)
	added = without(added, deleted)
	deleted = gone
	for _, move := range addedMoves {
		deleted = slices.DeleteFunc(deleted, func(name string) bool { return strings.HasSuffix("."+move.From, "."+name) })
		added = slices.DeleteFunc(added, func(name string) bool { return strings.HasSuffix("."+move.To, "."+name) })
	}
	var warnings, others []string
	warnOfUnapplied := func(workspace string, state *statefile.State) {
		if waiting := awaiting(state, deletedMoves); len(waiting) > 0 {
			warnings = append(warnings, fmt.Sprintf("Warning: %s has not applied the deleted blocks, and without them an apply may destroy %s.", workspace, termtext.Some(waiting, 5)))
		}
	}
	if own, err := s.State(); err == nil {
		warnOfUnapplied("this state", cmp.Or(s.Candidate, own))
	}
	siblings, err := s.siblings(ctx)
	if err != nil {
		return "", err
	}
	for _, other := range siblings {
		name := other.place.Name()
		others = append(others, name)
		if other.err != nil && len(deleted)+len(deletedMoves) > 0 {
			return "", fmt.Errorf("%s shares this configuration, and cannot be read: %w", name, other.err)
		}
		if other.err != nil {
			continue
		}
		for _, o := range other.state.Objects() {
			if addr := o.Addr(); addr.Mode == statefile.Managed && slices.Contains(deleted, addr.Type+"."+addr.Name) {
				return "", s.errStillManaged(name, addr)
			}
		}
		warnOfUnapplied(name, other.state)
	}
	if len(added) > 0 && len(others) > 0 {
		warnings = append(warnings, fmt.Sprintf("Other states share the new blocks, and may plan to create their objects: %s.", strings.Join(others, ", ")))
	}
	if imports > 0 && len(others) > 0 {
		warnings = append(warnings, fmt.Sprintf("Warning: other states share the import blocks, and will import the very same objects: %s.", strings.Join(others, ", ")))
	}
	return strings.Join(warnings, "\n"), nil
}

func (s *Side) errStillManaged(other string, addr statefile.Addr) error {
	err := fmt.Errorf("%s manages %s, and would destroy it without its block", other, addr)
	if s.Purpose.Restores != nil {
		return hint.With(fmt.Errorf("%w. Undo that first", err), "Or pass %s.", hint.KeepFiles)
	}
	return hint.Repeat(err, "To write blocks that every state follows", hint.Emit.On())
}

// awaiting lists the instances that moved or removed blocks have yet to act on.
func awaiting(state *statefile.State, blocks []tfconfig.Move) (addresses []string) {
	for _, block := range blocks {
		from, err := statefile.ParseAddr(block.From)
		if err != nil {
			continue
		}
		var objects []*statefile.Object
		if block.To == "" { // A removed block has no keys, not even those of its modules.
			objects = slices.DeleteFunc(slices.Clone(state.Objects()), func(o *statefile.Object) bool { return !from.Contains(o.Addr().Config()) })
		} else if to, err := statefile.ParseAddr(block.To); err == nil { // The source can hold the destination, as a holds a[0].
			objects = slices.DeleteFunc(slices.Clone(state.Select(from)), func(o *statefile.Object) bool { return from.Contains(to) && to.Contains(o.Addr()) })
		}
		for _, o := range objects {
			if o.Addr().Mode == statefile.Managed && o.Ref().Deposed == "" {
				addresses = append(addresses, o.Addr().String())
			}
		}
	}
	return addresses
}

func without[T comparable](list, unwanted []T) []T {
	drop := make(map[T]bool, len(unwanted))
	for _, item := range unwanted {
		drop[item] = true
	}
	return slices.DeleteFunc(slices.Clone(list), func(item T) bool { return drop[item] })
}
