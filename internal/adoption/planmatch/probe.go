package planmatch

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	tfjson "github.com/hashicorp/terraform-json"

	"github.com/tfsurgeon/tfsurgeon/internal/base/lazy"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/tfconfig"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/tfplan"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/tfrun"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

const (
	// maxGuesses bounds the batches of imports in a round: a plan takes one ID for each address.
	maxGuesses = 2
	probeFile  = "tfsurgeon_probe.tf"
)

// A provider may connect to whatever these name, and a guess must not send it there.
var location = lazy.Regexp(`(^|_)(region|location|endpoint|host|hostname|server|address|url|uri)s?($|_)`)

// guesses ranks the arguments whose values may be the import ID.
func guesses(create *Create, schema *tfjson.SchemaBlock) (names []string) {
	likelihood := func(name string) int {
		text, _ := create.Values[name].(string)
		attribute := schema.Attributes[name]
		noun := strings.TrimSuffix(strings.TrimSuffix(strings.TrimSuffix(name, "_name"), "_identifier"), "_id")
		switch {
		case text == "" || attribute == nil || create.Sensitive[name] || location().MatchString(name) ||
			strings.ContainsAny(text, "\n{") || strings.Contains(text, "://"):
			return 0
		case name == "id":
			return 5
		case name == "name" || name == "identifier":
			return 4
		case strings.HasSuffix(create.Type, "_"+noun): // bucket, in a type that ends in bucket
			return 3
		case attribute.Required && isName(name):
			return 2
		case attribute.Required && create.Parents[name] != "" && strings.Contains(create.Type, "_"+noun+"_"):
			return 1 // A setting of its parent often has the parent's ID.
		}
		return 0
	}
	names = slices.DeleteFunc(sortedKeys(create.Values), func(name string) bool { return likelihood(name) == 0 })
	slices.SortStableFunc(names, func(a, b string) int { return likelihood(b) - likelihood(a) })
	return names[:min(len(names), maxGuesses)]
}

// probe is one attempt to import a create by one of its own values.
type probe struct {
	*planned
	argument, id string
}

type probeKey struct{ address, id string }

// probeAll tries the guesses of the creates that no listing covers, and adds the objects that come back.
func (s *search) probeAll(ctx context.Context) error {
	if !s.binary.AtLeast("1.5.0") {
		return nil
	}
	for guess := range maxGuesses {
		var batch []probe
		for _, outcome := range s.match() {
			p := s.byAddress[outcome.Create.Address]
			if guess >= len(p.guesses) || len(p.Pending) > 0 || named(outcome) || (s.unlisted(p) == "" && !s.mayBeListedElsewhere(p, outcome)) {
				continue
			}
			id, _ := p.Values[p.guesses[guess]].(string)
			if _, tried := s.probed[probeKey{p.Address, id}]; !tried {
				batch = append(batch, probe{p, p.guesses[guess], id})
			}
		}
		if err := s.probeBatch(ctx, batch); err != nil {
			return err
		}
	}
	return nil
}

// probeBatch imports in one plan. A miss fails the plan, and those that it kept from being read are tried again.
func (s *search) probeBatch(ctx context.Context, batch []probe) error {
	if len(batch) == 0 {
		return nil
	}
	in := Input(s.candidate, s.files)
	var blocks []tfconfig.Block
	for _, p := range batch {
		blocks = append(blocks, tfconfig.ImportBlock(p.Address, p.id, ""))
		in.Targets = append(in.Targets, p.Address)
	}
	in.Files[probeFile] = tfconfig.Render(blocks...)
	imported, err := tfrun.Narrowed(ctx, in, s.imports)
	failure, failed := errors.AsType[*tfrun.Error](err)
	if err != nil && (!failed || failure.Command != "plan") {
		return err
	}
	var diagnostics []tfplan.Diagnostic
	if failed {
		diagnostics = append(failure.Errors(), failure.Logged...)
	}
	rest := slices.DeleteFunc(slices.Clone(batch), func(p probe) bool {
		if o, ok := imported[p.Address]; ok || !failed {
			s.hit(p, o)
			return true
		}
		// One crash fails every pending call.
		i := slices.IndexFunc(diagnostics, func(d tfplan.Diagnostic) bool { return p.namedBy(d) && !d.LostProvider() })
		if i >= 0 {
			s.missed(p, diagnostics[i].Summary)
		}
		return i >= 0
	})
	switch {
	case len(rest) < len(batch):
		return s.probeBatch(ctx, rest)
	case len(batch) == 1 && len(diagnostics) > 0:
		s.missed(batch[0], diagnostics[0].Summary)
		return nil
	case len(batch) == 1:
		return err
	}
	if err := s.probeBatch(ctx, batch[:len(batch)/2]); err != nil {
		return err
	}
	return s.probeBatch(ctx, batch[len(batch)/2:])
}

// entry is an object as an import read it.
type entry struct {
	Attributes Values
	Identity   map[string]json.RawMessage
}

// imports returns, by address, what a plan read. One that fails may still have read some.
func (s *search) imports(ctx context.Context, in tfrun.Input) (map[string]entry, error) {
	entries := map[string]entry{}
	data, failure := s.runner.Salvage(ctx, in)
	if data != nil {
		state, err := statefile.Parse(data)
		if err != nil {
			return nil, fmt.Errorf("reading the imported objects: %w", err)
		}
		for _, o := range state.Objects() {
			var e entry
			if o.Ref().Deposed == "" && decode(o.JSON(), &e) == nil {
				entries[o.Addr().String()] = e
			}
		}
	}
	if data != nil || failure != nil {
		return entries, failure
	}
	plan, err := s.runner.Plan(ctx, in) // An encrypted plan gives up no state.
	if err != nil {
		return nil, err
	}
	for _, change := range plan.JSON.ResourceChanges {
		entries[change.Address] = entry{Attributes: asMap(change.Change.Before)}
	}
	return entries, nil
}

func (p probe) namedBy(d tfplan.Diagnostic) bool {
	if d.Address != "" {
		return d.Address == p.Address
	}
	return strings.Contains(d.Detail, strconv.Quote(p.Address)) || strings.Contains(d.Detail, `"`+p.Address+`"`) || strings.Contains(d.Detail, " "+p.Address+" ")
}

func (s *search) missed(p probe, why string) {
	text := fmt.Sprintf("an import by its %s failed (%s)", p.argument, why)
	if strings.Contains(why, "non-existent remote object") {
		text = fmt.Sprintf("an import by its %s found nothing", p.argument)
	}
	s.probed[probeKey{p.Address, p.id}] = text
}

func (s *search) hit(p probe, e entry) {
	key := probeKey{p.Address, p.id}
	// Some importers accept any ID and look nothing up.
	if e.Attributes[p.argument] != any(p.id) {
		s.probed[key] = fmt.Sprintf("an import by its %s gave no object with that %[1]s", p.argument)
		return
	}
	s.probed[key] = ""
	s.addProbed(&Object{Kind: p.Kind, ID: p.id, Values: e.Attributes}, e.Identity)
}
