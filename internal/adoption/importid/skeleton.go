package importid

import (
	"context"
	"slices"

	"github.com/tfsurgeon/tfsurgeon/internal/adoption/known"
	"github.com/tfsurgeon/tfsurgeon/internal/base/jsonspan"
	"github.com/tfsurgeon/tfsurgeon/internal/object/attr"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/providercall"
)

// readSkeleton looks for an object of a type with no importer, by refreshing the subject's values.
func (f *Finder) readSkeleton(ctx context.Context, s Subject, id string) (providercall.Object, error) {
	values, _ := attr.Decoded(s.Values).(attr.Object)
	if s.Schema.Attributes["id"] != nil {
		values["id"] = id
	}
	// A provider that finds nothing to compare leaves what it was given.
	present := known.Of(s.Type).Present
	delete(values, present)
	object, err := f.provider.Refresh(ctx, s.Type, values)
	if err == nil && present != "" && len(jsonspan.Value(object.Attributes).Query(present).AsList()) == 0 {
		return object, providercall.ErrAbsent
	}
	if err != nil {
		return object, err
	}
	lacking, err := f.Uncovered(ctx, s.Type, object.Attributes)
	if err == nil && len(lacking) > 0 {
		return object, providercall.ErrAbsent
	}
	return object, err
}

// Uncovered names what an object that stands for all of a kind does not hold for. The provider's own read is content with one.
func (f *Finder) Uncovered(ctx context.Context, resourceType string, values []byte) (lacking []string, err error) {
	facts := known.Of(resourceType)
	route := facts.CoverOf(values)
	if route == nil {
		return nil, nil
	}
	arguments, _ := route.ArgumentsFor(values) // The data source refuses what is missing.
	read, err := f.provider.ReadData(ctx, route.DataSource, arguments)
	if err != nil {
		return nil, err
	}
	itemsOf := func(document []byte) (items []string) {
		for _, item := range jsonspan.Value(document).Query(facts.Present).AsList() {
			items = append(items, item.Str())
		}
		return slices.Sorted(slices.Values(items))
	}
	for _, name := range jsonspan.Value(read).Query(route.Items).AsList() {
		one, _ := attr.Decoded(values).(attr.Object)
		one["objects"] = []any{name.Str()}
		delete(one, facts.Present)
		found, err := f.provider.Refresh(ctx, resourceType, one)
		if err != nil {
			return nil, err
		}
		// ALL reads back as the privileges that it stands for.
		actual := itemsOf(found.Attributes)
		if wanted := itemsOf(values); len(actual) == 0 || (!slices.Equal(actual, wanted) && !slices.Contains(wanted, "ALL")) {
			lacking = append(lacking, name.Str())
		}
	}
	return lacking, nil
}

// Readings gives each set of arguments that an ID of a type with a known format may be made of.
func Readings(resourceType, id string) (all []map[string]string) {
	for _, format := range known.Of(resourceType).IDs {
		all = append(all, format.Split(id)...)
	}
	return all
}

// Existing keeps the readings of an ID for which the provider has an object.
func (f *Finder) Existing(ctx context.Context, resourceType, id string, readings []map[string]string) []map[string]string {
	schema := f.provider.Resource(resourceType).Block
	return slices.DeleteFunc(slices.Clone(readings), func(arguments map[string]string) bool {
		_, err := f.readSkeleton(ctx, Subject{Type: resourceType, Schema: schema, Values: attr.Encode(arguments)}, id)
		return err != nil
	})
}
