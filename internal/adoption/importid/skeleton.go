package importid

import (
	"context"
	"slices"

	"github.com/tidwall/gjson"

	"github.com/tfsurgeon/tfsurgeon/internal/adoption/known"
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
	if err == nil && present != "" && len(gjson.GetBytes(object.Attributes, present).Array()) == 0 {
		return object, providercall.ErrAbsent
	}
	return object, err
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
