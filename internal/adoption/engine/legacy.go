package engine

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/tfsurgeon/tfsurgeon/internal/adoption/engine/entry"
	"github.com/tfsurgeon/tfsurgeon/internal/adoption/engine/report"
	"github.com/tfsurgeon/tfsurgeon/internal/base/hint"
	"github.com/tfsurgeon/tfsurgeon/internal/object/attr"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/tf011"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/tfconfig"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/tfplan"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/tfrun"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

// legacy is what is known of an object under Terraform 0.11, which has no schemas and no JSON plans.
type legacy struct {
	block *tf011.Resource
	given attr.Object     // --set, by flatmap key
	maps  map[string]bool // the `name { … }` that turned out to be maps
	flat  *entry.Flat
}

func (b *batch) runLegacy(ctx context.Context, result *Proposal) error {
	for _, o := range b.active() {
		o.fail(b.locateLegacy(o))
		if o.report.Err == nil && b.Mode != ModeSkeleton && o.Like == "" {
			if err := b.importLegacy(ctx, o); err != nil {
				return err
			}
		}
	}
	for {
		if err := b.buildLegacySkeletons(ctx); err != nil || len(b.active()) == 0 {
			return err
		}
		state, err := b.stateWith(members(b.active()))
		if err != nil {
			return err
		}
		plan, err := b.plan(ctx, tfrun.Input{State: state})
		if err != nil {
			return err
		}
		settled := true
		for _, o := range b.active() {
			settled = b.reviewLegacy(o, plan) && settled
		}
		for _, o := range b.where(func(o *object) bool {
			return settled && o.report.Method == ModeSkeleton && !o.unreadChecked && !o.stateOnly()
		}) {
			o.unreadChecked = true
			o.unreadValues = o.flatPayloads()
			if err := b.getConsent(ctx, o); err != nil {
				return err
			}
			settled = settled && o.report.Err == nil
		}
		if settled {
			result.State = state
			return nil
		}
	}
}

func (b *batch) locateLegacy(o *object) error {
	if _, keyed := o.addr.Key.Text(); keyed {
		return fmt.Errorf("%s has no for_each, so an address cannot have a string key", b.binary)
	}
	block, err := tf011.FindResource(b.layout.Dir, moduleNames(o.addr), o.addr.Type, o.addr.Name)
	if err != nil {
		return err
	} else if block == nil {
		return fmt.Errorf("%w: %s has no schemas to generate one from", report.ErrNeedsBlock, b.binary)
	}
	o.legacy = &legacy{block: block, given: attr.Object{}, maps: map[string]bool{}}
	o.ref = block.Provider
	o.block = &tfconfig.Resource{File: block.File}
	o.report.File = b.relative(block.File)
	o.report.Provider = o.ref.String()
	o.providerAddr = "provider." + o.ref.String()
	for _, text := range o.Set {
		steps, literal, err := splitAssignment(text)
		if err != nil {
			return err
		}
		key := strings.Join(steps, ".")
		o.legacy.given[key] = literal
		if list, _ := attr.Decode([]byte(literal)); strings.HasPrefix(literal, "[") && list != nil {
			o.legacy.given[key] = list
		}
	}
	o.secrets.learn(o.legacy.given)
	return o.chooseProvider()
}

func (b *batch) importLegacy(ctx context.Context, o *object) error {
	state, err := b.stateWith(nil)
	if err != nil {
		return err
	}
	state, err = b.runner.Import(ctx, tfrun.Input{State: state}, o.at.String(), o.ID)
	if failure, failed := errors.AsType[*tfrun.Error](err); failed {
		b.importFailed(o, failure.Errors())
		return nil
	} else if err != nil {
		return err
	}
	imported, err := readSnapshot(state)
	if err != nil {
		return err
	}
	o.asImported = flatReading(imported, o.at)
	if len(o.Set) > 0 {
		if state, err = o.withGiven(imported); err != nil {
			o.fail(err)
			return nil
		}
		if imported, err = b.refresh(ctx, tfrun.Input{State: state}); err != nil {
			return err
		}
	}
	o.fail(o.takeFlat(imported))
	if o.report.Err == nil {
		o.report.Method = ModeImport
		for _, key := range attr.Keys(o.legacy.given) {
			if text, scalar := o.legacy.given[key].(string); !scalar || o.legacy.flat.Primary.Attributes[key] == text {
				o.correct("state", flatPath(key), "given with --set")
			} else {
				o.warnOfUndone(flatPath(key))
			}
		}
		return b.proveLegacyImport(ctx, o)
	}
	return nil
}

// proveLegacyImport is proveImports for one object under Terraform 0.11.
func (b *batch) proveLegacyImport(ctx context.Context, o *object) error {
	var t *object
	if b.needsOwnTwin(o) {
		t = b.newTwin(o)
	}
	if t != nil {
		state, err := b.stateWith(nil)
		if err != nil {
			return err
		}
		state, err = b.runner.Import(ctx, tfrun.Input{State: state}, t.at.String(), t.ID)
		failure, failed := errors.AsType[*tfrun.Error](err)
		switch {
		case failed:
			b.importFailed(t, failure.Errors())
		case err != nil:
			return err
		default:
			imported, err := readSnapshot(state)
			if err != nil {
				return err
			}
			t.asImported = flatReading(imported, t.at)
		}
	}
	b.judgeImport(o)
	return nil
}

// flatReading gives an object's attributes by flatmap key, less those that spell an empty value.
func flatReading(from *snapshot, at statefile.Addr) attr.Object {
	values := attr.Object{}
	stored := find(from.State, at)
	if stored == nil {
		return values
	}
	for key, text := range entry.FlatAttributes(stored) {
		if text != "0" && text != "false" {
			values[key] = text
		}
	}
	return values
}

// withGiven returns the imported state with the --set values in it.
func (o *object) withGiven(imported *snapshot) ([]byte, error) {
	stored := find(imported.State, o.at)
	if stored == nil {
		return nil, errNoInstance
	}
	editor, err := imported.Edit()
	if err != nil {
		return nil, err
	}
	for _, text := range o.Set {
		steps, _, _ := splitAssignment(text) // locateLegacy has checked it.
		var path statefile.Path
		for _, step := range steps {
			path = append(path, statefile.StringKey(step))
		}
		given, _ := json.Marshal(o.legacy.given[strings.Join(steps, ".")]) // It is text or decoded JSON.
		if err := editor.SetAttribute(stored.Ref(), path, given); err != nil {
			return nil, fmt.Errorf("--set: %w", err)
		}
	}
	return editor.Bytes()
}

func (o *object) takeFlat(from *snapshot) (err error) {
	if o.at, o.legacy.flat, err = from.flat(o.at); err != nil {
		return err
	}
	o.report.ID = o.legacy.flat.Primary.ID
	for key, text := range o.legacy.flat.Primary.Attributes {
		if o.secrets.holds(flatPath(key), text) {
			o.secrets.add(text)
		}
	}
	return nil
}

func flatPath(key string) (path statefile.Path) {
	for step := range strings.SplitSeq(key, ".") {
		path = attr.Member(path, step)
	}
	return path
}

// reviewLegacy reports whether the plan leaves the object alone.
func (b *batch) reviewLegacy(o *object, plan *tfplan.Plan) bool {
	if twin := b.flatOwner(o); twin != "" && !b.AllowDuplicate {
		o.fail(errDuplicate(twin))
		return false
	}
	bare := strings.TrimSuffix(o.at.String(), "[0]")
	i := slices.IndexFunc(plan.Changes, func(c tfplan.Change) bool {
		return c.Address == "" || strings.TrimSuffix(c.Address, "[0]") == bare // Changes that it does not list may be ours.
	})
	if i < 0 {
		return true
	}
	switch change := plan.Changes[i]; {
	case change.Kind == tfplan.KindCreate:
		o.fail(errGone(o))
	case change.Kind == tfplan.KindDestroy:
		o.fail(errNoInstance)
	case o.report.Method == ModeSkeleton && o.legacy.learnMaps(change.Paths):
		o.legacy.flat = nil
		o.locatedBy = nil
		o.report.Warnings = nil
	default:
		o.legacyDiffers(change)
	}
	return false
}

// learnMaps finds the maps among the blocks, which a plan gives away by a key where a position would be.
func (l *legacy) learnMaps(paths []string) bool {
	known := len(l.maps)
	for _, path := range paths {
		steps := strings.Split(path, ".")
		for i := 1; i < len(steps); i += 2 {
			if strings.Trim(steps[i], "~#0123456789") != "" {
				l.maps[steps[i-1]] = true
				break
			}
		}
	}
	return len(l.maps) > known
}

func (o *object) legacyDiffers(change tfplan.Change) {
	o.fail(hint.With(fmt.Errorf("%w: it disagrees with its block in %s", report.ErrDiffers, o.report.File), "%s can supply a default that the provider does not read.", hint.Set))
	paths := change.Paths
	if len(change.ReplacePaths) > 0 {
		paths = change.ReplacePaths
	}
	for _, key := range paths {
		o.report.Differences = append(o.report.Differences, report.Difference{
			Path: key, Actual: o.secrets.show(flatPath(key), o.legacy.flat.Primary.Attributes[key]),
			Configured: "(another value)", Replaces: len(change.ReplacePaths) > 0,
		})
	}
}
