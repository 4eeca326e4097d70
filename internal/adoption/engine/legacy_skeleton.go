package engine

import (
	"context"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tfsurgeon/tfsurgeon/internal/adoption/engine/entry"
	"github.com/tfsurgeon/tfsurgeon/internal/adoption/engine/twin"
	"github.com/tfsurgeon/tfsurgeon/internal/object/attr"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/tf011"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/tfrun"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

func (b *batch) buildLegacySkeletons(ctx context.Context) error {
	trials := map[*object]*trial{}
	for _, o := range b.where(func(o *object) bool { return o.legacy.flat == nil }) {
		o.report.Method = ModeSkeleton
		values, err := b.legacyValues(ctx, o)
		if err == nil {
			trials[o], err = b.legacySkeleton(ctx, o, values)
		}
		if ctx.Err() != nil {
			return ctx.Err()
		}
		o.fail(err)
	}
	if err := b.prove(ctx, trials); err != nil {
		return err
	}
	for _, o := range b.where(func(o *object) bool { return trials[o] != nil }) {
		o.fail(o.takeFlat(trials[o].refreshed))
	}
	return nil
}

func (b *batch) legacySkeleton(ctx context.Context, o *object, values attr.Object) (*trial, error) {
	build := func(values attr.Object) member {
		return member{o.at, entry.NewFlat(o.addr.Type, o.providerAddr, values)}
	}
	// A twin read through another provider configuration would be lost for the wrong
	// reason. In a module, only a refresh tells which one the block gets.
	if len(moduleNames(o.at)) > 0 {
		refreshed, err := b.refreshWith(ctx, []member{build(values)}, nil)
		if err != nil {
			return nil, err
		} else if !isManaged(refreshed.State, o.at) {
			return nil, errGone(o)
		}
		_, flat, err := refreshed.flat(o.at)
		if err != nil {
			return nil, err
		}
		o.providerAddr = flat.Provider
	}
	names := slices.DeleteFunc(attr.Keys(values), func(name string) bool {
		return name == "id" || o.secrets.holds(flatPath(name), values[name])
	})
	t := &trial{skeleton: build(values)}
	for _, corrupted := range twin.Of(values, append([]string{"id"}, names...)) {
		clone := maps.Clone(values)
		clone[corrupted.Name] = corrupted.Value
		t.add(o, corrupted, build(clone))
	}
	return t, nil
}

func (b *batch) refreshWith(ctx context.Context, added []member, overlay map[string][]byte) (*snapshot, error) {
	state, err := b.stateWith(added)
	if err != nil {
		return nil, err
	}
	return b.refresh(ctx, tfrun.Input{State: state, Files: overlay})
}

// legacyValues gathers a skeleton's values: the sibling's, the block's, the ID and --set.
func (b *batch) legacyValues(ctx context.Context, o *object) (attr.Object, error) {
	arguments, _ := o.legacy.shape("", o.legacy.block.Arguments).(attr.Object)
	values, err := b.interpolate(ctx, o, arguments)
	if err != nil {
		return nil, err
	}
	if o.Like != "" {
		if err := b.copyFlatShape(o, values); err != nil {
			return nil, err
		}
	}
	values["id"] = o.ID
	for key, v := range o.legacy.given {
		if path := flatPath(key); len(path) == 2 && attr.Size(attr.Get(values, path[:1])) > 0 && attr.Get(values, attr.Element(path[:1], 0)) == nil {
			attr.Set(values, path, v)
		} else {
			values[key] = v
		}
	}
	o.secrets.learn(values)
	return values, nil
}

// copyFlatShape takes a sibling's flags and numbers. Those are mostly defaults;
// without a schema, its texts cannot be told from what identifies it.
func (b *batch) copyFlatShape(o *object, values attr.Object) error {
	sibling, err := b.sibling(o)
	if err != nil {
		return err
	}
	for key, text := range entry.FlatAttributes(sibling) {
		v, _ := attr.Decode([]byte(text))
		if _, isText := v.(string); values[key] == nil && !isText && v != nil && fmt.Sprint(v) == text && !strings.Contains(key, ".") && key != "id" {
			values[key] = text
		}
	}
	return nil
}

// shape settles which of the `name { … }` are maps.
func (l *legacy) shape(name string, v any) any {
	switch v := v.(type) {
	case tf011.Blocks:
		list := make([]any, len(v))
		for i, body := range v {
			list[i] = l.shape("", body)
		}
		if l.maps[name] {
			return list[0]
		}
		return list
	case attr.Object:
		object := attr.Object{}
		for key, item := range v {
			object[key] = l.shape(key, item)
		}
		return object
	}
	return v
}

// interpolate has Terraform evaluate the block's templates, as outputs of the block's module.
func (b *batch) interpolate(ctx context.Context, o *object, arguments attr.Object) (attr.Object, error) {
	templates := map[string]string{}
	names := map[string]string{}
	attr.Leaves(arguments, func(_ statefile.Path, leaf any) {
		if text, ok := leaf.(string); ok && strings.Contains(text, "${") && names[text] == "" {
			names[text] = fmt.Sprintf("%s%d", o.scratchName(), len(names))
			templates[names[text]] = text
		}
	})
	if len(templates) == 0 {
		return arguments, nil
	}
	index, _ := o.at.Key.Int()
	outputs, err := tf011.Outputs(templates, index)
	if err != nil {
		return nil, err
	}
	file := filepath.Join(filepath.Dir(o.report.File), o.scratchName()+".tf.json")
	refreshed, err := b.refreshWith(ctx, nil, map[string][]byte{file: outputs})
	if err != nil {
		return nil, err
	}
	evaluated := entry.FlatOutputs(refreshed.State, o.at.Module)
	values, _ := spliceLists(attr.Map(arguments, nil, func(_ statefile.Path, leaf any) any {
		if text, ok := leaf.(string); ok && names[text] != "" {
			return evaluated[names[text]]
		}
		return leaf
	})).(attr.Object)
	return values, nil
}

// spliceLists flattens lists within lists, as that language does with ["${var.list}"].
func spliceLists(v any) any {
	switch v := v.(type) {
	case []any:
		flat := []any{}
		for _, item := range v {
			item = spliceLists(item)
			if inner, isList := item.([]any); isList {
				flat = append(flat, inner...)
			} else {
				flat = append(flat, item)
			}
		}
		return flat
	case attr.Object:
		for key, item := range v {
			v[key] = spliceLists(item)
		}
	}
	return v
}
