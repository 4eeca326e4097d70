package refactor

import (
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"sync"

	"github.com/tfsurgeon/tfsurgeon/internal/base/lazy"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/tfconfig"
)

// leaveOutPresent keeps a supporting block from being written where the destination has one of that name.
func (s *splitting) leaveOutPresent() error {
	var errs []error
	for _, b := range s.from.blocks {
		if !s.travels[b] {
			continue
		}
		for _, ref := range s.providersOf(b) {
			s.providerNames[ref.Name] = true
		}
		if b.key == "" || s.names[b.key] != "" {
			continue
		}
		present := s.to.first(b.key)
		// The plan shows whether the destination's own variable or provider will do.
		mayDiffer := b.syntax.Type == "variable" || b.syntax.Type == "provider"
		switch {
		case len(s.from.declared[b.key]) > 1:
			errs = append(errs, byHand("%s is needed, and is declared again in %s", b.key, filepath.Base(s.from.declared[b.key][1].file.path)))
		case s.readsDestination[b.key]:
			s.present[b] = true
		case present != nil && !mayDiffer && !present.isSame(b):
			errs = append(errs, fmt.Errorf("%s is needed, and %s has another one. Rename one of the two first", b.key, present.file.path))
		default:
			s.present[b] = present != nil
			s.to.taken[b.key] = true
		}
	}
	return errors.Join(errs...)
}

// connect carries the blocks, and has one root module read the other's outputs.
func (s *splitting) connect() error {
	s.result.SourceIsRead = len(s.readsOfSource()) > 0
	read := s.Destination
	producer := outputsOf(s.to, nil, s.Sensitive)
	consumer := s.from
	existing := s.readsDestination
	if s.result.SourceIsRead {
		read = s.Source
		producer = outputsOf(s.from, s.leaves, s.Sensitive)
		consumer = s.to
		existing = s.readsSource
	}
	// It is declared at the first reference that crosses.
	dataSource := sync.OnceValue(func() string { return remoteStateIn(consumer, read, existing) })
	pass := func(r *reference, target *block) []splice {
		if r.argument == "depends_on" {
			return []splice{{span{r.at.start, r.end()}, dataSource()}}
		}
		v := r.value(target, s.names.keyOf(r.key))
		name := producer.give(v)
		passed := dataSource() + ".outputs." + name
		if producer.sensitive[name] {
			passed = "sensitive(" + passed + ")" // The data source drops the mark.
		}
		return v.splices(passed)
	}
	if err := s.readOwnOutputs(); err != nil {
		return err
	}
	err := s.carry(pass, pass)
	s.result.NewOutputs = producer.added
	return err
}

var notInNames = lazy.Regexp(`[^A-Za-z0-9_]+`)

// remoteStateIn returns the key of a data source by which a module reads a root module's outputs.
func remoteStateIn(m *module, read Root, existing map[string]bool) string {
	for _, key := range slices.Sorted(maps.Keys(existing)) {
		if b := m.first(key); b.argument("count") == nil && b.argument("for_each") == nil {
			return key
		}
	}
	const prefix = "data.terraform_remote_state."
	name := notInNames().ReplaceAllString(filepath.Base(read.Dir), "_")
	if !tfconfig.IsIdentifier(name) {
		name = "state_" + name
	}
	name = m.claim(prefix, name)
	m.add("remote_state.tf", tfconfig.Block{Type: "data", Labels: []string{"terraform_remote_state", name}, Attrs: read.Reading})
	return prefix + name
}

// readOwnOutputs keeps the destination from reading through a stored output what is now its own.
func (s *splitting) readOwnOutputs() error {
	inline := func(r *reference, output *block) splice {
		return splice{span{r.at.start, r.steps[1].SourceRange().End.Byte}, output.operand(output.argument("value"))}
	}
	for _, r := range s.referencesWhere(func(owner, target *block) bool { return s.travels[owner] && s.readsDestination[target.key] }) {
		output := s.to.first("output." + outputName(r))
		if output == nil || output.argument("value") == nil {
			return byHand("%s, which is the destination's own state, and not for one output by its name", r)
		}
		s.edits[r.owner] = append(s.edits[r.owner], inline(r, output))
	}
	for _, b := range s.to.blocks {
		for _, r := range b.references {
			if output := s.from.first("output." + outputName(r)); s.readsSource[r.key] && s.leaves[output] {
				b.file.splices = append(b.file.splices, inline(r, output))
			}
		}
	}
	return nil
}
