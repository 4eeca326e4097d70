package verify

import (
	"cmp"
	"context"
	"slices"

	"github.com/tfsurgeon/tfsurgeon/diff"
	"github.com/tfsurgeon/tfsurgeon/internal/object/tfschema"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/tfconfig"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/tfplan"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

// An apply uses values that its plan does not show: those of write-only arguments, provisioners,
// connections and provider blocks. Two plans look the same whatever these get, and their actions
// are not compared either, so the configuration has to tell whether the write reaches one.

// findHiddenUses doubts each pending change that uses, out of the plan's sight, a value which the write changes.
func (j *judge) findHiddenUses(ctx context.Context) error {
	var pending []Finding
	for _, f := range j.verdict.Findings {
		if f.Resource != nil && callsProvider(f.Kind) && !f.Standing.Against() {
			pending = append(pending, f)
		}
	}
	if len(pending) == 0 || j.Purpose.valuesAreRecorded() {
		return nil
	}
	changed := j.changedValues()
	uncertain := j.arrivals().uncertain
	if len(changed) == 0 && len(uncertain) == 0 {
		return nil
	}
	graph, err := j.loadGraph(ctx)
	if err != nil {
		j.addDoubt(HiddenUse, "the configuration, which could not be read,")
		return ctx.Err()
	}

	isChanged := func(read tfconfig.Read) bool {
		attributes := changed[read.Resource]
		if read.Attribute == "" {
			return len(attributes) > 0
		}
		// The refresh reads every other attribute by the ID.
		return slices.Contains(attributes, read.Attribute) || slices.Contains(attributes, "id")
	}
	isChangedOrUncertain := func(read tfconfig.Read) bool {
		return isChanged(read) || slices.Contains(uncertain, read.Resource)
	}
	for _, f := range pending {
		if slices.ContainsFunc(graph.ProviderReads(f.Addr), isChangedOrUncertain) {
			j.addDoubt(HiddenUse, "the provider configuration of "+f.Address)
			continue
		}
		block := graph.Resources[f.Addr.Config()]
		if block == nil || f.Kind == tfplan.KindDestroy {
			continue
		}
		affected := isChangedOrUncertain
		if f.Kind == tfplan.KindCreate {
			affected = isChanged // A new object has no value to lose to a wrong pairing.
		}
		use := j.hiddenUseIn(ctx, f, block, affected)
		if use != "" {
			j.addDoubt(HiddenUse, use+" of "+f.Address)
		}
	}
	return ctx.Err()
}

// hiddenUseIn names a part of f's block that the plan does not show and that reads an affected value, or returns "".
func (j *judge) hiddenUseIn(ctx context.Context, f Finding, block *tfconfig.ResourceBlock, affected func(tfconfig.Read) bool) string {
	provisions := block.CreateProvisioner && f.Kind != tfplan.KindUpdate
	if provisions && slices.ContainsFunc(block.ProvisionerReads(), affected) {
		return "a provisioner"
	}
	if slices.ContainsFunc(block.ActionReads(), affected) {
		return "an action"
	}
	for _, argument := range block.Arguments() {
		if slices.ContainsFunc(block.ArgumentReads(argument), affected) && j.mayBeWriteOnly(ctx, f.Change, argument) {
			return "the write-only " + argument
		}
	}
	return ""
}

// mayBeWriteOnly reports an argument that is write-only, or holds one. It reads the schema only if
// the planned value has a null, as a write-only one always is.
func (j *judge) mayBeWriteOnly(ctx context.Context, c tfplan.Change, argument string) bool {
	if !c.PlansNullIn(argument) {
		return false
	}
	schema, err := j.runner.Schema(ctx, c.Resource.ProviderName, c.Addr.Type)
	if err != nil || schema == nil {
		return true
	}
	return holdsWriteOnly(tfschema.Lookup(schema.Block, argument))
}

func holdsWriteOnly(field tfschema.Field) bool {
	if field.Attribute != nil && field.Attribute.WriteOnly {
		return true
	}
	for _, inner := range tfschema.Fields(field.Body) {
		if holdsWriteOnly(inner) {
			return true
		}
	}
	return false
}

// changedValues has, by resource, the attributes that have another value after the write at an address which was in use.
func (j *judge) changedValues() map[statefile.Addr][]string {
	changed := map[statefile.Addr][]string{}
	for _, change := range j.edit.changes {
		if !isCurrent(change.After) {
			continue
		}
		former := j.edit.before.Object(change.After.Ref())
		if former == nil {
			continue
		}
		resource := change.After.Addr().Config()
		if change.Kind != diff.Changed {
			changed[resource] = append(changed[resource], "id") // It is another object.
			continue
		}
		for _, value := range change.Attributes {
			changed[resource] = append(changed[resource], attributeAt(value.Path))
		}
	}
	return changed
}

// attributeAt is the attribute that a path leads into. A change to all of an object changes its ID too.
func attributeAt(path statefile.Path) string {
	if len(path) == 0 {
		return "id"
	}
	name, _ := path[0].Text()
	return name
}

func (j *judge) loadConfig(ctx context.Context) (*tfconfig.Config, error) {
	dir, err := j.runner.ConfigDir(ctx)
	if err != nil {
		return nil, err
	}
	return tfconfig.Load(cmp.Or(j.runner.InstalledDir(), dir), j.verdict.OpenTofu)
}

func (j *judge) loadGraph(ctx context.Context) (*tfconfig.Graph, error) {
	config, err := j.loadConfig(ctx)
	if err != nil {
		return nil, err
	}
	return config.Graph()
}

// callsProvider reports the kinds of change for which the apply has a provider act on an object.
func callsProvider(kind tfplan.Kind) bool {
	return kind == tfplan.KindCreate || kind == tfplan.KindUpdate || destroys(kind)
}
