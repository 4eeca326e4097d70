package refactor

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfsurgeon/tfsurgeon/internal/base/termtext"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/tfconfig"
)

// furnish gives the destination what its new blocks need beside other blocks: versions, a backend, lock entries and values.
func (s *splitting) furnish() error {
	if len(s.to.blocks) == 0 {
		for _, b := range s.from.blocks {
			if version := b.argument("required_version"); b.syntax.Type == "terraform" && version != nil {
				s.to.add(versionsFile, tfconfig.Block{Type: "terraform", Attrs: []tfconfig.Attr{{Name: version.Name, Value: constant(version)}}})
			}
		}
	}
	requireProviders(s.from, s.to, slices.Collect(maps.Keys(s.providerNames)))
	if s.Backend.Type != "" {
		s.to.add("backend.tf", tfconfig.Block{Type: "terraform", Blocks: []tfconfig.Block{s.Backend}})
	}
	return errors.Join(s.bringLocks(), s.bringValues())
}

const lockFile = ".terraform.lock.hcl"

func (s *splitting) bringLocks() error {
	needed := map[string]bool{}
	for name := range s.providerNames {
		needed[s.from.sourceOf(name)] = true
	}
	for _, source := range s.Providers {
		needed[withoutHost(source)] = true
	}
	given, givenErr := s.fromHome.open(lockFile)
	locks, locksErr := s.toHome.open(lockFile)
	if err := errors.Join(givenErr, locksErr); err != nil {
		return err
	}
	for _, entry := range given.body.Blocks {
		isPresent := slices.ContainsFunc(locks.body.Blocks, func(b *hclsyntax.Block) bool { return slices.Equal(b.Labels, entry.Labels) })
		if needed[withoutHost(strings.Join(entry.Labels, ""))] && !isPresent {
			locks.added = append(locks.added, given.text(spanOf(entry.Range()))+given.newline())
		}
	}
	if len(locks.src) == 0 && len(locks.added) > 0 {
		// With the usual heading, init finds nothing to rewrite.
		locks.added[0] = given.text(span{0, given.body.Blocks[0].Range().Start.Byte}) + locks.added[0]
	}
	return nil
}

// bringValues copies what each file of variables says of those that travel, to a file of the same name.
func (s *splitting) bringValues() error {
	wanted := map[string]bool{}
	for b := range s.travels {
		if b.syntax.Type == "variable" && !s.present[b] {
			wanted[b.syntax.Labels[0]] = true
		}
	}
	files, err := s.fromHome.valueFiles()
	if err != nil {
		return err
	}
	given := map[string]bool{}
	for _, f := range files {
		names, err := s.copyValues(filepath.Base(f.path), wanted)
		if err != nil {
			return err
		}
		for _, name := range names {
			given[name] = true
		}
	}
	var lacking []string
	for _, name := range slices.Sorted(maps.Keys(wanted)) {
		if !given[name] && s.from.first("var."+name).argument("default") == nil {
			lacking = append(lacking, name)
		}
	}
	if len(lacking) > 0 && !s.NewUnit {
		s.result.Notes = append(s.result.Notes, "Give the destination these variables as you give them to the source: "+termtext.Some(lacking, mostReferencesListed)+".")
	}
	return nil
}

// copyValues returns the names of those that it copied.
func (s *splitting) copyValues(name string, wanted map[string]bool) (copied []string, err error) {
	given, givenErr := s.fromHome.open(name)
	values, valuesErr := s.toHome.open(name)
	if err := errors.Join(givenErr, valuesErr); err != nil {
		return nil, err
	}
	values.secret = true
	if given.body == nil {
		return copyJSONValues(given, values, wanted)
	}
	var text strings.Builder
	for _, value := range inOrder(given.body.Attributes) {
		if wanted[value.Name] && values.body.Attributes[value.Name] == nil {
			text.WriteString(strings.TrimRight(given.text(given.withComments(spanOf(value.SrcRange))), "\r\n") + given.newline())
			copied = append(copied, value.Name)
		}
	}
	if len(copied) > 0 {
		values.added = append(values.added, text.String())
	}
	return copied, nil
}

func copyJSONValues(given, values *file, wanted map[string]bool) (copied []string, err error) {
	var all map[string]json.RawMessage
	if err := json.Unmarshal(given.src, &all); err != nil {
		return nil, fmt.Errorf("%s is no JSON object", given.path)
	}
	maps.DeleteFunc(all, func(name string, _ json.RawMessage) bool { return !wanted[name] })
	if len(all) == 0 {
		return nil, nil
	}
	if len(values.src) > 0 {
		return nil, byHand("%s would get more values, and a file in JSON is not rewritten", values.path)
	}
	text, err := json.MarshalIndent(all, "", "  ")
	values.added = append(values.added, string(text)+"\n")
	return slices.Collect(maps.Keys(all)), err
}
