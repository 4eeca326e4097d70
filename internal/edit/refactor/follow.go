package refactor

import (
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tfsurgeon/tfsurgeon/internal/base/hint"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/tfconfig"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

// Result is the edits to a configuration.
type Result struct {
	Files []File
	Notes []string
}

// byHand is an edit that the user must make.
func byHand(format string, args ...any) error {
	return hint.With(fmt.Errorf(format, args...), "Edit the configuration yourself, and leave out %s.", hint.WriteConfig)
}

// blockMove takes one block to another key, or to another module. A holder is the path of module calls to a module.
type blockMove struct {
	fromHolder, toHolder []string
	fromKey, toKey       string
}

func addressOf(holder []string, key string) string {
	var address strings.Builder
	for _, name := range holder {
		address.WriteString("module." + name + ".")
	}
	return address.String() + key
}

func (m blockMove) from() string { return addressOf(m.fromHolder, m.fromKey) }

func (m blockMove) to() string { return addressOf(m.toHolder, m.toKey) }

// blockMovesOf states moves of objects as moves of their blocks.
func blockMovesOf(relocations []tfconfig.Relocation) (moves []blockMove, err error) {
	destinations := map[string]string{}
	sources := map[string]string{}
	for _, r := range relocations {
		if lastKey(r.From) != lastKey(r.To) {
			return nil, byHand("%s would become %s, and a block's count or for_each is not rewritten", r.From, r.To)
		}
		var move blockMove
		move.fromHolder, move.fromKey = splitAddress(r.From)
		move.toHolder, move.toKey = splitAddress(r.To)
		earlier, isKnown := destinations[move.from()]
		switch {
		case isKnown && earlier != move.to():
			return nil, byHand("the instances of %s would go to both %s and %s, and a block is not divided", move.from(), earlier, move.to())
		case isKnown:
			continue
		case sources[move.to()] != "":
			return nil, byHand("%s and %s would both become %s, and blocks are not merged", sources[move.to()], move.from(), move.to())
		}
		destinations[move.from()] = move.to()
		sources[move.to()] = move.from()
		moves = append(moves, move)
	}
	return moves, nil
}

func lastKey(addr statefile.Addr) statefile.Key {
	if steps := addr.Module.Steps(); addr.IsModule() && len(steps) > 0 {
		return steps[len(steps)-1].Key
	}
	return addr.Key
}

// tree is a root module, and those of its modules that have been read.
type tree struct {
	config *tfconfig.Config
	// modules are by their holders, joined with dots.
	modules map[string]*module
	notes   []string
}

// Follow makes a configuration follow moves within its state. keepMoved leaves its moved blocks as they are, for new ones to continue.
func Follow(config *tfconfig.Config, relocations []tfconfig.Relocation, keepMoved bool) (*Result, error) {
	moves, err := blockMovesOf(relocations)
	if err != nil || len(moves) == 0 {
		return &Result{}, err
	}
	t := &tree{config: config, modules: map[string]*module{}}
	if slices.ContainsFunc(moves, func(m blockMove) bool { return !slices.Equal(m.fromHolder, m.toHolder) }) {
		err = t.nest(moves)
	} else {
		err = t.rename(moves)
	}
	if err != nil {
		return nil, err
	}
	t.redirect(moves, !keepMoved)
	if slices.ContainsFunc(moves, func(m blockMove) bool { return strings.HasPrefix(m.fromKey, "module.") }) {
		t.notes = append(t.notes, "Run `terraform init` afterwards, since a module call has a new address.")
	}
	result := &Result{Notes: t.notes}
	for _, holder := range slices.Sorted(maps.Keys(t.modules)) {
		result.Files = append(result.Files, t.modules[holder].results()...)
	}
	return result, nil
}

// module reads one whose files this configuration alone uses, and those on the way to it.
func (t *tree) module(holder []string) (*module, error) {
	if m := t.modules[strings.Join(holder, ".")]; m != nil {
		return m, nil
	}
	if len(holder) > 0 {
		if _, err := t.module(holder[:len(holder)-1]); err != nil {
			return nil, err
		}
	}
	outline, err := t.config.Module(holder)
	if err != nil {
		return nil, err
	}
	if reason := t.config.NotOwn(outline); reason != "" {
		return nil, byHand("the files of %s cannot follow: %s", strings.TrimSuffix(addressOf(holder, ""), "."), reason)
	}
	m, err := load(outline.Dir)
	t.modules[strings.Join(holder, ".")] = m
	return m, err
}

func (t *tree) rename(moves []blockMove) error {
	byModule := map[*module]renames{}
	for _, move := range moves {
		if move.fromKey == move.toKey {
			return byHand("the objects of %s would change only the keys of their modules, and a block's count or for_each is not rewritten", move.from())
		}
		m, err := t.module(move.fromHolder)
		if err != nil {
			return err
		}
		if byModule[m] == nil {
			byModule[m] = renames{}
		}
		byModule[m][move.fromKey] = move.toKey
	}
	for m, names := range byModule {
		if err := checkBlocks(m, m, names); err != nil {
			return err
		}
		if err := m.rename(names); err != nil {
			return err
		}
	}
	return nil
}

// checkBlocks makes sure that each block is there to be moved, and that its place is free.
func checkBlocks(from, to *module, names renames) error {
	var errs []error
	for _, key := range slices.Sorted(maps.Keys(names)) {
		occupant := to.first(names[key])
		occupantLeaves := from == to && names[names[key]] != ""
		switch err := from.refuseJSON(key); {
		case err != nil:
			errs = append(errs, err)
		case from.first(key) == nil:
			errs = append(errs, hint.With(fmt.Errorf("%s has no block for %s", from.dir, key), "If you have edited it already, leave out %s.", hint.WriteConfig))
		case occupant != nil && !occupantLeaves:
			errs = append(errs, fmt.Errorf("%s has a block for %s already; choose another name", occupant.file.path, names[key]))
		case from != to && len(from.declared[key]) > 1:
			errs = append(errs, byHand("%s is declared again in %s, and only a whole block can move", key, filepath.Base(from.declared[key][1].file.path)))
		}
	}
	return errors.Join(errs...)
}

// redirect has the import and moved blocks of each module follow the moves below it.
func (t *tree) redirect(moves []blockMove, movedBlocks bool) {
	for holder, m := range t.modules {
		prefix := addressOf(strings.FieldsFunc(holder, func(r rune) bool { return r == '.' }), "")
		addresses := map[string]string{}
		for _, move := range moves {
			from, startsHere := strings.CutPrefix(move.from(), prefix)
			to, endsHere := strings.CutPrefix(move.to(), prefix)
			if startsHere && endsHere {
				addresses[from] = to
			}
		}
		m.redirect(addresses, movedBlocks)
	}
}
