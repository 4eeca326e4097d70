package refactor

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/tfsurgeon/tfsurgeon/internal/base/hint"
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

// isSupport reports a block that stands for no object, so that each root module can have its own copy.
func isSupport(b *block) bool {
	return slices.Contains([]string{"variable", "locals", "data", "ephemeral", "provider"}, b.syntax.Type)
}

// needs lists the supporting blocks that a block uses itself.
func (s *splitting) needs(b *block) (needed []*block) {
	keys := []string{}
	for _, r := range b.references {
		keys = append(keys, r.key)
	}
	for _, ref := range s.providersOf(b) {
		keys = append(keys, providerKey(ref))
	}
	for _, key := range keys {
		if target := s.from.first(key); target != nil && isSupport(target) {
			needed = append(needed, target)
		}
	}
	return needed
}

func (s *splitting) providersOf(b *block) []tfconfig.ProviderRef {
	if ref, isResource := b.provider(); isResource {
		return []tfconfig.ProviderRef{ref}
	}
	if b.syntax.Type != "module" {
		return nil
	}
	refs := slices.Collect(maps.Values(b.passedProviders()))
	for _, name := range s.inheritedProviders(b) {
		refs = append(refs, tfconfig.ProviderRef{Name: name})
	}
	return refs
}

// inheritedProviders names those that a module may use with no word in its block. Only its objects tell which it does.
func (s *splitting) inheritedProviders(call *block) (names []string) {
	candidates := []string{}
	if required, _ := s.from.requirements(); required != nil {
		candidates = slices.Collect(maps.Keys(required.Body.Attributes))
	}
	for _, b := range s.from.blocks {
		if b.syntax.Type == "provider" {
			candidates = append(candidates, b.syntax.Labels[0])
		}
	}
	return slices.DeleteFunc(candidates, func(name string) bool {
		isUsed := slices.ContainsFunc(s.Providers, func(source string) bool { return withoutHost(source) == s.from.sourceOf(name) })
		return s.travels[call] && !isUsed
	})
}

// reach returns the blocks that start accepts, with all the support that they need.
func (s *splitting) reach(start func(*block) bool) map[*block]bool {
	reached := map[*block]bool{}
	queue := slices.DeleteFunc(slices.Clone(s.from.blocks), func(b *block) bool { return !start(b) })
	for ; len(queue) > 0; queue = queue[1:] {
		if b := queue[0]; !reached[b] {
			reached[b] = true
			queue = append(queue, s.needs(b)...)
		}
	}
	return reached
}

// gather takes along the support that the moving blocks need. What nothing else needs leaves the source.
func (s *splitting) gather() {
	s.travels = s.reach(func(b *block) bool { return s.travels[b] })
	stillNeeded := s.reach(func(b *block) bool {
		// A variable stays, since -var fails without it. JSON may need anything that it mentions.
		return !s.travels[b] || b.syntax.Type == "variable" || (isSupport(b) && s.from.refuseJSON(b.key) != nil)
	})
	for b := range s.travels {
		isNamed := s.names[b.key] != ""
		// Stored data sources and orphans may still need a provider, so it goes only if it would close a circle.
		keepsProvider := b.syntax.Type == "provider" && !s.readsObjects(b)
		if isSupport(b) && !isNamed {
			s.leaves[b] = !stillNeeded[b] && !keepsProvider
		}
	}
	kept := s.reach(func(b *block) bool { return !s.leaves[b] })
	for b := range kept {
		if isSupport(b) && s.names[b.key] == "" {
			s.leaves[b] = false
		}
	}
}

// readsObjects reports a block that reads a moving one, itself or through its support.
func (s *splitting) readsObjects(reader *block) bool {
	for b := range s.reach(func(b *block) bool { return b == reader }) {
		if slices.ContainsFunc(b.references, func(r *reference) bool { return s.names[r.key] != "" }) {
			return true
		}
	}
	return false
}

func (s *splitting) takeOutputs() {
	for _, b := range s.from.blocks {
		if b.syntax.Type == "output" && s.readsObjects(b) {
			s.travels[b] = true
			s.leaves[b] = true
			s.to.taken[b.key] = true
			s.result.MovedOutputs = append(s.result.MovedOutputs, b.syntax.Labels[0])
		}
	}
}

// readsOfSource lists the references by which the destination will read the source.
func (s *splitting) readsOfSource() []*reference {
	reads := s.readsBehind()
	for _, b := range s.to.blocks {
		for _, r := range b.references {
			if s.readsSource[r.key] && !s.leaves[s.from.first("output."+outputName(r))] {
				reads = append(reads, r)
			}
		}
	}
	return reads
}

// readsOfDestination is readsOfSource the other way.
func (s *splitting) readsOfDestination() []*reference {
	existing := s.referencesWhere(func(owner, target *block) bool { return !s.leaves[owner] && s.readsDestination[target.key] })
	return append(s.readsAhead(), existing...)
}

// outputName is the NAME in a reference to data.terraform_remote_state.x.outputs.NAME, or "".
func outputName(r *reference) string {
	if names := leadingNames(r.steps); len(names) >= 2 && names[0] == "outputs" {
		return names[1]
	}
	return ""
}

const mostReferencesListed = 10

func (s *splitting) checkCircle() error {
	forth := s.readsOfSource()
	back := s.readsOfDestination()
	readsForth := len(forth) > 0 || s.Destination.ReadsOther
	readsBack := len(back) > 0 || s.Source.ReadsOther
	if !readsForth || !readsBack {
		return nil
	}
	list := func(references []*reference) string {
		var lines []string
		for _, r := range references[:min(len(references), mostReferencesListed)] {
			lines = append(lines, "\n  "+r.String())
		}
		if more := len(references) - len(lines); more > 0 {
			lines = append(lines, fmt.Sprintf("\n  and %d more", more))
		}
		return cmp.Or(strings.Join(lines, ""), "\n  through a dependency block")
	}
	err := fmt.Errorf("the two root modules would read each other, so neither could be applied first.\nWhat moves reads what stays:%s\nWhat stays reads what moves:%s", list(forth), list(back))
	return hint.With(err, "Move the blocks of one of these lists too, or leave them behind.")
}
