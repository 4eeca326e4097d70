package txn

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/tfsurgeon/tfsurgeon/internal/base/jsonspan"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/remotestate"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/repository"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/tfconfig"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/tfrun"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/verify"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

// asRead is the side's state as other root modules will read it. It reports false if they will read what they do now.
func (s *Side) asRead() (remotestate.Candidate, bool) {
	after := cmp.Or(s.Applied, s.Candidate)
	before, err := s.State()
	if after == nil || err != nil {
		return remotestate.Candidate{}, false
	}
	// A new root module may be read for nothing but depends_on.
	isNewRootModule := s.Stored == nil && len(s.Files) > 0
	if !isNewRootModule && slices.EqualFunc(before.Outputs(), after.Outputs(), sameOutput) {
		return remotestate.Candidate{}, false
	}
	address, _ := s.Target.RemoteAddress() // One that cannot be told matches no data source.
	return remotestate.Candidate{Address: address, Dir: s.Target.RootDir, State: after.Text()}, true
}

func sameOutput(a, b statefile.Output) bool {
	return a.Name == b.Name && jsonspan.Equal(jsonspan.Value(a.Value), jsonspan.Value(b.Value))
}

// Others are the transaction's other states, as this side's plan must read them.
func (s *Side) Others() (candidates []remotestate.Candidate) {
	for _, other := range s.txn.Sides {
		if candidate, differs := other.asRead(); other != s && differs {
			candidates = append(candidates, candidate)
		}
	}
	return candidates
}

// disturbedOutputs names those that are removed, or take another value.
func (s *Side) disturbedOutputs() (names []string) {
	before, err := s.State()
	after := cmp.Or(s.Applied, s.Candidate)
	if after == nil || err != nil {
		return nil
	}
	kept := map[string]statefile.Output{}
	for _, output := range after.Outputs() {
		kept[output.Name] = output
	}
	for _, output := range before.Outputs() {
		if now, isKept := kept[output.Name]; !isKept || !sameOutput(output, now) {
			names = append(names, output.Name)
		}
	}
	return names
}

// verifyReaders plans the repository's root modules and units that read the side's outputs, and adds those verdicts to own.
func (s *Side) verifyReaders(ctx context.Context, how VerifyOptions, own *verify.Verdict) error {
	module := s.module()
	if module.RootDir == "" {
		return nil
	}
	disturbed := s.disturbedOutputs()
	if len(disturbed) == 0 {
		return nil
	}
	candidate, _ := s.asRead()
	found, err := repository.Readers(ctx, repository.Home{Dir: module.RootDir, Unit: module.Unit, Binary: s.opts.Locate.Terraform}, candidate.Address)
	if err != nil {
		return fmt.Errorf("cannot tell what reads the outputs: %w", err)
	}
	// Each side is planned against the others as it is.
	found = slices.DeleteFunc(found, func(reader repository.Sharer) bool {
		return slices.ContainsFunc(s.txn.Sides, func(side *Side) bool { return side.Target.RootDir == reader.Dir })
	})
	for _, reader := range s.statesOf(ctx, found) {
		verdict, err := s.verifyReader(ctx, how, reader, append(s.Others(), candidate))
		if ctx.Err() != nil {
			return ctx.Err()
		}
		if err != nil {
			verdict = verify.Unplanned(verify.Doubt{Cause: verify.Unplannable, Detail: "it may read the outputs, and cannot be planned", Err: err})
		}
		if named := namedBy(reader, candidate.Address, disturbed); len(named) > 0 && verdict.Level == verify.Verified && s.Purpose.ForReaders().Restores == nil {
			detail := "it names the output " + strings.Join(named, ", ") + " where no plan tries the value, as in a provisioner"
			verdict.Qualify(verify.Doubt{Cause: verify.Unplannable, Detail: detail})
		}
		reader.place.ReadsOutputs = true
		own.Include(reader.place, verdict)
	}
	return nil
}

// namedBy returns those of the outputs that a reader or its local modules name.
func namedBy(reader sibling, address remotestate.Address, outputs []string) (named []string) {
	dirs := []string{reader.sharer.Dir}
	if config, err := tfconfig.Load(reader.sharer.Dir, true); err == nil {
		dirs = append(dirs, config.Root.LocalModules()...)
	}
	for _, dir := range dirs {
		named = append(named, address.NamedIn(dir, outputs)...)
	}
	return named
}

func (s *Side) verifyReader(ctx context.Context, how VerifyOptions, reader sibling, candidates []remotestate.Candidate) (_ *verify.Verdict, err error) {
	if reader.err != nil {
		return nil, reader.err
	}
	if how.Protect != nil {
		how.Protect(reader.target, reader.state)
	}
	// The variables that the user gave are another root module's.
	root := how.Runner(reader.target).Root()
	root.Vars = nil
	root.VarFiles = nil
	runner := tfrun.New(root)
	defer func() { err = errors.Join(err, runner.Close()) }()
	return verify.Check(ctx, runner, verify.Request{
		Policy:  verify.NoWorse,
		Before:  tfrun.Input{State: reader.state.Text()},
		After:   tfrun.Input{State: reader.state.Text(), Others: candidates},
		Purpose: s.Purpose.ForReaders(),
	})
}
