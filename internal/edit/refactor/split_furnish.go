package refactor

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfsurgeon/tfsurgeon/internal/base/termtext"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/tfconfig"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/tffile"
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
	given, givenErr := s.from.open(lockFile)
	locks, locksErr := s.to.open(lockFile)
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
	entries, err := os.ReadDir(s.from.dir)
	if err != nil {
		return err
	}
	var copied []string
	given := map[string]bool{}
	for _, entry := range entries {
		if entry.IsDir() || !tffile.IsVars(entry.Name()) {
			continue
		}
		names, err := s.copyValues(entry.Name(), wanted)
		if err != nil {
			return err
		}
		for _, name := range names {
			given[name] = true
		}
		if len(names) > 0 {
			copied = append(copied, entry.Name())
		}
	}
	var lacking []string
	for _, name := range slices.Sorted(maps.Keys(wanted)) {
		if !given[name] && s.from.first("var."+name).argument("default") == nil {
			lacking = append(lacking, name)
		}
	}
	if len(lacking) > 0 {
		s.result.Notes = append(s.result.Notes, "Give the destination these variables as you give them to the source: "+termtext.Some(lacking, mostReferencesListed)+".")
	}
	return s.bringIgnores(copied)
}

// copyValues returns the names of those that it copied.
func (s *splitting) copyValues(name string, wanted map[string]bool) (copied []string, err error) {
	given, givenErr := s.from.open(name)
	values, valuesErr := s.to.open(name)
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

// bringIgnores keeps the copy of a file of values out of git, if the source's own .gitignore does that for the original.
func (s *splitting) bringIgnores(copied []string) error {
	const name = ".gitignore"
	given, err := tffile.Read(filepath.Join(s.from.dir, name))
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	present, presentErr := tffile.Read(filepath.Join(s.to.dir, name))
	if errors.Is(presentErr, fs.ErrNotExist) {
		presentErr = nil
	}
	if err := errors.Join(err, presentErr); err != nil {
		return err
	}
	var added strings.Builder
	for _, pattern := range strings.Fields(string(given)) {
		ignores := func(file string) bool {
			matches, _ := path.Match(path.Base(pattern), file) // git would not take a bad pattern either.
			return matches
		}
		if slices.ContainsFunc(copied, ignores) && !slices.Contains(strings.Fields(string(present)), pattern) {
			added.WriteString(pattern + "\n")
		}
	}
	ignored := &file{path: filepath.Join(s.to.dir, name), src: present}
	if present == nil && len(s.to.blocks) == 0 {
		// A new root module gets it whole, which keeps its state out too.
		ignored.added = []string{string(given)}
	} else if added.Len() > 0 {
		ignored.added = []string{added.String()}
	}
	s.to.files[name] = ignored
	return nil
}
