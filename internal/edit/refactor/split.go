package refactor

import (
	"encoding/json"
	"errors"
	"fmt"

	"github.com/tfsurgeon/tfsurgeon/internal/terraform/remotestate"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/tfconfig"
)

// Root is one of the two root modules of a split.
type Root struct {
	Dir string
	// UnitDir is the Terragrunt unit whose module is in Dir, or "". ReadsOther says that it has a dependency on the other one.
	UnitDir    string
	ReadsOther bool
	// Inputs are a unit's.
	Inputs  map[string]json.RawMessage
	Address remotestate.Address
	// Reading has the arguments of a terraform_remote_state by which the other one reads its outputs.
	Reading []tfconfig.Attr
}

// SplitRequest says which blocks go to another root module.
type SplitRequest struct {
	Source, Destination Root
	Relocations         []tfconfig.Relocation
	// Backend is the block for a destination that is new. Its Type is "" if there is to be none.
	Backend tfconfig.Block
	// Providers are the sources of those that the moving objects use.
	Providers []string
	// Sensitive names the new outputs that are.
	Sensitive []string
	// Null names those that are null today, which Terraform does not store.
	Null []string
	// Types has the type constraint of each output, as far as that is known. Only units need them.
	Types map[string]string
	// NewUnit makes the destination a unit like the source.
	NewUnit bool
}

// SplitResult is the edits to both root modules.
type SplitResult struct {
	Source, Destination []File
	// SourceIsRead means that the destination reads the source's outputs. Otherwise the source may read the destination's.
	SourceIsRead bool
	// NewOutputs are those that the one which is read has gained. MovedOutputs went from the source to the destination.
	NewOutputs, MovedOutputs []string
	Notes                    []string
}

// splitting is a crossing between two root modules, along with all that the moving blocks need.
type splitting struct {
	*crossing
	SplitRequest
	// fromHome and toHome have the lock files and the values.
	fromHome, toHome *module
	// providerNames are those of the providers that the destination needs.
	providerNames map[string]bool
	// readsDestination and readsSource are the data sources by which either reads the other already.
	readsDestination, readsSource map[string]bool
	result                        SplitResult
}

// Split takes blocks to another root module.
func Split(request SplitRequest) (*SplitResult, error) {
	s, err := openSplitting(request)
	if err != nil {
		return nil, err
	}
	s.gather()
	if len(s.readsOfSource()) > 0 {
		// An output that stayed would close a circle.
		s.takeOutputs()
		s.gather()
	}
	if err := s.checkCircle(); err != nil {
		return nil, err
	}
	if err := errors.Join(s.leaveOutPresent(), s.checkPaths()); err != nil {
		return nil, err
	}
	if err := s.connect(); err != nil {
		return nil, err
	}
	if err := s.furnish(); err != nil {
		return nil, err
	}
	s.result.Source = s.from.results()
	s.result.Destination = s.to.results()
	if s.fromHome != s.from {
		s.result.Source = append(s.result.Source, s.fromHome.results()...)
	}
	if s.toHome != s.to {
		s.result.Destination = append(s.result.Destination, s.toHome.results()...)
	}
	return &s.result, nil
}

func openSplitting(request SplitRequest) (*splitting, error) {
	moves, err := blockMovesOf(request.Relocations)
	if err != nil {
		return nil, err
	}
	names := renames{}
	for _, move := range moves {
		if len(move.fromHolder)+len(move.toHolder) > 0 {
			return nil, fmt.Errorf("only a resource or a module call of the root module can be split off, and it stays one: %s cannot become %s. "+
				"Name the whole module, as in `mv module.NAME module.NAME`, or move the block out of it first", move.from(), move.to())
		}
		names[move.fromKey] = move.toKey
	}
	from, fromHome, err := request.Source.open()
	if err != nil {
		return nil, err
	}
	to, toHome, err := request.Destination.open()
	if err == nil && request.NewUnit {
		err = seedUnit(from, fromHome, to)
	}
	if err != nil {
		return nil, err
	}
	s := &splitting{SplitRequest: request, fromHome: fromHome, toHome: toHome, providerNames: map[string]bool{}}
	s.crossing, err = newCrossing(from, to, names)
	if err != nil {
		return nil, err
	}
	s.paths = rebasing{back: pathBetween(to.dir, from.dir), newRoot: true}
	s.readsDestination = from.readersOf(request.Destination.Address)
	s.readsSource = to.readersOf(request.Source.Address)
	for _, b := range from.blocks {
		if _, splices := b.redirected(names); b.syntax.Type == "import" && len(splices) > 0 {
			s.travels[b] = true
			s.leaves[b] = true
			s.edits[b] = splices
		}
	}
	return s, nil
}

func (m *module) readersOf(address remotestate.Address) map[string]bool {
	keys := map[string]bool{}
	for _, b := range m.blocks {
		if address.ReadBy(b.syntax, m.dir) == remotestate.Surely {
			keys[b.key] = true
		}
	}
	return keys
}
