package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/tfsurgeon/tfsurgeon/internal/adoption/engine/kube"
	"github.com/tfsurgeon/tfsurgeon/internal/adoption/engine/report"
	"github.com/tfsurgeon/tfsurgeon/internal/adoption/engine/schema"
	"github.com/tfsurgeon/tfsurgeon/internal/base/hint"
	"github.com/tfsurgeon/tfsurgeon/internal/object/attr"
	"github.com/tfsurgeon/tfsurgeon/internal/object/typefacts"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/tfconfig"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/tfrun"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

// accept makes the checks that need neither configuration nor Terraform.
func (b *batch) accept(requests []Request, canImport bool) {
	requested := map[string]bool{}
	for i, request := range requests {
		o := &object{Request: request, index: i, report: report.Object{Address: cmp.Or(request.Address, request.Type)}}
		o.secrets.revealed = b.ShowSensitive
		b.objects = append(b.objects, o)
		o.fail(b.acceptOne(o, canImport))
		if o.report.Err == nil && !o.unnamed && requested[o.report.Address] {
			o.fail(errors.New("the address is requested twice"))
		}
		requested[o.report.Address] = true
	}
}

func (b *batch) acceptOne(o *object, canImport bool) (err error) {
	o.unnamed = o.Address == "" && o.Type != ""
	if o.unnamed {
		o.addr = rootAddr(o.Type, o.scratchName())
		if !tfconfig.IsIdentifier(o.Type) {
			return fmt.Errorf("%q is not a resource type", o.Type)
		}
	} else if o.addr, err = parseTarget(o.Address); err != nil {
		return err
	} else {
		o.report.Address = o.addr.String()
	}
	o.at = o.addr
	if err := o.readIdentity(); err != nil {
		return err
	}
	if strings.TrimSpace(o.ID) == "" && o.identity == nil {
		return errors.New("the ID is empty")
	}
	if stored := find(b.base, o.addr); stored != nil {
		return b.checkOccupant(o, stored, canImport)
	}
	if o.Like != "" && b.Mode == ModeImport {
		return hint.With(errors.New("an import takes nothing from another object; only a skeleton does"), "Leave out %s or %s.", hint.Like, hint.Mode.To(ModeImport))
	}
	return nil
}

// resolveAll finds each object's block, provider and schema.
func (b *batch) resolveAll(ctx context.Context) error {
	drafted := map[string]*object{}
	for _, o := range b.active() {
		o.fail(b.locate(o))
		if o.report.Err != nil {
			continue
		}
		if o.ID == "" && !b.binary.ImportsByIdentity() {
			o.fail(hint.With(fmt.Errorf("%s cannot import by identity; give the object's ID", b.binary), "Or name version 1.12 or later with %s.", hint.Terraform))
			continue
		}
		if o.generated() && o.occupant == nil {
			key := o.module.Dir + " " + resourceKey(o.addr)
			o.fail(b.placeDraft(o))
			if first := drafted[key]; first != nil {
				o.fail(o.join(first))
			} else {
				drafted[key] = o
			}
		}
		err := b.describe(ctx, o)
		if _, ofTheRun := errors.AsType[*tfrun.Error](err); ofTheRun || ctx.Err() != nil {
			return errors.Join(err, ctx.Err())
		}
		o.fail(err)
	}
	return nil
}

// locate finds the object's block and provider configuration.
func (b *batch) locate(o *object) (err error) {
	if o.module, err = b.config.Module(moduleNames(o.addr)); err != nil {
		return err
	}
	o.block = o.module.Resources[resourceKey(o.addr)]
	o.ref = tfconfig.DefaultProvider(o.addr.Type)
	o.report.File = b.relative(filepath.Join(o.module.Dir, b.config.Destination(o.module, b.File)))
	if o.block != nil {
		o.report.File = b.relative(o.block.File)
		o.ref = o.block.Provider
		if err := checkKey(o.addr, o.block); err != nil {
			return err
		}
	}
	if err := o.chooseProvider(); err != nil {
		return err
	}
	o.report.Provider = o.ref.String()
	if o.provider, err = o.module.Provider(o.ref); err != nil {
		return err
	}
	return b.checkImports(o)
}

func (o *object) chooseProvider() error {
	if o.Provider == "" {
		return nil
	}
	ref, err := tfconfig.ParseProviderRef(o.Provider)
	if err != nil {
		return err
	}
	if !o.generated() && ref.String() != o.ref.String() {
		return hint.With(fmt.Errorf("the block in %s uses provider %s, not %s", o.report.File, o.ref, ref), "Change the block, or leave out %s.", hint.Provider)
	}
	if o.generated() {
		o.ref = ref
	}
	return nil
}

func (b *batch) checkImports(o *object) error {
	if b.imports == nil {
		b.imports = map[statefile.Addr][]tfconfig.Import{}
		for _, existing := range b.config.Root.Imports {
			if addr, err := parseTarget(existing.To); err == nil {
				b.imports[addr] = append(b.imports[addr], existing)
			}
		}
	}
	for _, existing := range b.imports[o.addr] {
		if existing.ID != "" && o.ID != "" && existing.ID != o.ID {
			return fmt.Errorf("an import block in %s gives this address another ID; remove it or use its ID", b.relative(existing.File))
		}
		o.hasImport = true
	}
	return nil
}

func (b *batch) relative(path string) string {
	if rel, err := filepath.Rel(b.layout.Dir, path); err == nil {
		return rel
	}
	return path
}

// typeSchema is what the objects of one type share.
type typeSchema struct {
	node    *schema.Node
	version uint64
	err     error
}

func (b *batch) schemaOf(ctx context.Context, source, resourceType string) typeSchema {
	key := ownerScope{resourceType, source}
	known, fetched := b.schemas[key]
	if fetched {
		return known
	}
	resource, err := b.runner.Schema(ctx, source, resourceType)
	known.err = err
	if err == nil {
		known.node = schema.Resource(resource)
		known.node.MarkCredentials(typefacts.Of(resourceType).Unmarked)
		known.version = resource.Version
		kube.AdjustSchema(resourceType, known.node)
	}
	if b.schemas == nil {
		b.schemas = map[ownerScope]typeSchema{}
	}
	b.schemas[key] = known
	return known
}

// describe fetches the schema and reads the --set values by it.
func (b *batch) describe(ctx context.Context, o *object) error {
	known := b.schemaOf(ctx, o.provider.Source, o.addr.Type)
	if known.err != nil {
		return known.err
	}
	o.schema = known.node
	o.schemaVersion = known.version
	o.secrets.schema = o.schema
	o.providerAddr = b.providerAddress(o.provider)
	if producesSecret(o.schema) {
		o.secrets.doubtful = o.ID
	}
	for _, text := range o.Set {
		if err := o.assign(text); err != nil {
			return err
		}
	}
	return nil
}

func (o *object) assign(text string) error {
	steps, literal, err := splitAssignment(text)
	if err != nil {
		return err
	}
	path, err := o.schema.Resolve(steps)
	if err != nil {
		return fmt.Errorf("--set: %w", err)
	}
	v, err := o.schema.At(path).Parse(literal)
	if err != nil {
		return fmt.Errorf("--set %s: %w", path, err)
	}
	o.assignments = append(o.assignments, assignment{path, v})
	tree := attr.Object{}
	attr.Set(tree, path, v)
	o.secrets.learn(tree)
	return nil
}

// providerAddress spells a provider configuration as this binary would in a state.
func (b *batch) providerAddress(p tfconfig.Provider) string {
	if !b.binary.AtLeast("0.13.0") {
		return modulePrefix(p.Module) + "provider." + p.Ref.String()
	}
	return sourceAddress(p, b.binary.OpenTofu)
}

// sourceAddress spells a provider configuration by its source, as states have since Terraform 0.13.
func sourceAddress(p tfconfig.Provider, openTofu bool) string {
	source := p.Source
	if bare := strings.Count(source, "/") < 2; bare && openTofu {
		source = "registry.opentofu.org/" + source
	} else if bare {
		source = "registry.terraform.io/" + source
	}
	return strings.TrimSuffix(fmt.Sprintf("%sprovider[%q].%s", modulePrefix(p.Module), source, p.Ref.Alias), ".")
}

func modulePrefix(names []string) string {
	prefix := ""
	for _, name := range names {
		prefix += "module." + name + "."
	}
	return prefix
}

// withoutRegistry makes the two tools' spellings of a provider equal.
var withoutRegistry = strings.NewReplacer("registry.terraform.io/", "", "registry.opentofu.org/", "").Replace
