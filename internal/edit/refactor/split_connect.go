package refactor

import (
	"maps"
	"path/filepath"
	"slices"
	"sync"

	"github.com/tfsurgeon/tfsurgeon/internal/base/lazy"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/tfconfig"
)

// connect carries the blocks, and has one root module read the other's outputs.
func (s *splitting) connect() error {
	s.result.SourceIsRead = len(s.readsOfSource()) > 0
	read := s.Destination
	producer := outputsOf(s.to, nil, s.Sensitive)
	consumer := s.from
	home := s.fromHome
	existing := s.readsDestination
	if s.result.SourceIsRead {
		read = s.Source
		producer = outputsOf(s.from, s.leaves, s.Sensitive)
		consumer = s.to
		home = s.toHome
		existing = s.readsSource
	}
	if err := s.readOwnOutputs(); err != nil {
		return err
	}
	defer func() { s.result.NewOutputs = producer.added }()
	if read.UnitDir == "" {
		pass := s.byRemoteState(producer, sync.OnceValue(func() string { return remoteStateIn(consumer, read, existing) }))
		return s.carry(pass, pass)
	}
	d, err := newDependency(consumer, home, read.UnitDir)
	if err != nil {
		return err
	}
	defer d.finish()
	pass := s.byDependency(producer, d)
	return s.carry(pass, pass)
}

// byRemoteState passes values through the data source that dataSource declares.
func (s *splitting) byRemoteState(producer *outputs, dataSource func() string) passer {
	return func(r *reference, target *block) []splice {
		if r.argument == "depends_on" {
			return []splice{{span{r.at.start, r.end()}, dataSource()}}
		}
		v := r.value(target, s.names.keyOf(r.key))
		name := producer.give(v)
		passed := s.orNull(name, dataSource()+".outputs."+name)
		if producer.sensitive[name] {
			passed = "sensitive(" + passed + ")" // The data source drops the mark.
		}
		return v.splices(passed)
	}
}

func (s *splitting) byDependency(producer *outputs, d *dependency) passer {
	return func(r *reference, target *block) []splice {
		if r.argument == "depends_on" { // The dependency block keeps the order.
			d.declare()
			return []splice{{r.asElement(), ""}}
		}
		v := r.value(target, s.names.keyOf(r.key))
		name := producer.give(v)
		return v.splices(d.read(name, s.orNull(name, "dependency."+d.declare()+".outputs."+name), s.Types[name], producer.sensitive[name]))
	}
}

// orNull lets an output be missing only if it is now. Any other that is missing must stop a plan, and not pass for null.
func (s *splitting) orNull(output, reading string) string {
	if slices.Contains(s.Null, output) {
		return "try(" + reading + ", null)"
	}
	return reading
}

func nameOfFolder(dir string) string {
	name := notInNames().ReplaceAllString(filepath.Base(dir), "_")
	if !tfconfig.IsIdentifier(name) {
		return "state_" + name
	}
	return name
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
	name := m.claim(prefix, nameOfFolder(read.Dir))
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
