package cloudlist

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	tfjson "github.com/hashicorp/terraform-json"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfsurgeon/tfsurgeon/internal/adoption/importid"
	"github.com/tfsurgeon/tfsurgeon/internal/adoption/known"
	"github.com/tfsurgeon/tfsurgeon/internal/base/jsonspan"
	"github.com/tfsurgeon/tfsurgeon/internal/object/attr"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/errtext"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/providercall"
)

// addRoutes finds the ways to a type that has no list: those of the table, or else a data source that is named for many of it.
func (w *walk) addRoutes(k kind) {
	provider := w.direct[k.provider]
	routes := slices.DeleteFunc(slices.Clone(known.Of(k.name).Routes), func(route known.Route) bool {
		// Another version of the provider may lack what the route needs.
		return (route.DataSource != "" && provider.DataSource(route.DataSource) == nil) || (len(route.IDs) == 0 && provider.Identity(k.name) == nil)
	})
	if known.Of(k.name).Routes == nil {
		routes = pluralRoute(provider.Schemas, k.name)
	}
	if len(routes) > 0 {
		w.routes[k] = routes
	}
	if !findsAll(routes) && (len(routes) > 0 || w.isFoundByARN(k)) {
		w.partly[k] = true
	}
}

func findsAll(routes []known.Route) bool {
	return slices.ContainsFunc(routes, func(route known.Route) bool { return !route.Partial })
}

// pluralRoute reads a data source such as aws_ecs_clusters, if it needs no argument. Each of its lists may hold the import IDs.
func pluralRoute(schemas *providercall.Schemas, resourceType string) []known.Route {
	for _, name := range []string{resourceType + "s", resourceType + "es", strings.TrimSuffix(resourceType, "y") + "ies"} {
		schema := schemas.DataSource(name)
		if schema == nil || needsArgument(schema.Block) {
			continue
		}
		for _, ending := range []string{"ids", "identifiers", "names", "arns", "paths"} {
			for _, column := range attr.Keys(schema.Block.Attributes) {
				attribute := schema.Block.Attributes[column]
				t := attribute.AttributeType
				isTexts := t != cty.NilType && (t.IsListType() || t.IsSetType()) && t.ElementType() == cty.String
				if isTexts && attribute.Computed && strings.HasSuffix(column, ending) && !strings.Contains(column, "user_") {
					return []known.Route{{DataSource: name, Items: pluralItems(schema.Block, column), IDs: []known.Template{"{item}", "{last}"}}}
				}
			}
		}
	}
	return nil
}

// pluralItems prefers ARNs to names, since an ARN ends in the name and some importers want the whole.
func pluralItems(block *tfjson.SchemaBlock, column string) string {
	if column == "names" && block.Attributes["arns"] != nil {
		return "arns"
	}
	return column
}

func needsArgument(block *tfjson.SchemaBlock) bool {
	isRequired := func(attribute *tfjson.SchemaAttribute) bool { return attribute.Required }
	isRequiredBlock := func(nested *tfjson.SchemaBlockType) bool { return nested.MinItems > 0 }
	return slices.ContainsFunc(slices.Collect(maps.Values(block.Attributes)), isRequired) ||
		slices.ContainsFunc(slices.Collect(maps.Values(block.NestedBlocks)), isRequiredBlock)
}

// newRoutes is newLists for a kind's routes.
func (w *walk) newRoutes(k kind) (lists []list) {
	for i := range w.routes[k] {
		route := &w.routes[k][i]
		for _, parent := range w.scopesOf(kind{k.provider, route.Parent}, route.When, route.Owned) {
			for _, place := range w.scopesOf(kind{k.provider, route.Place}, nil, route.Owned) {
				scope := fmt.Appendf(nil, `{"parent":%s,"place":%s}`, parent, place)
				if key := fmt.Sprintf("%q %d %x", k, i, sha256.Sum256(scope)); !w.asked[key] {
					w.asked[key] = true
					lists = append(lists, list{kind: k, route: route, scope: scope})
				}
			}
		}
	}
	return lists
}

// scopesOf gives the values of each object of a kind that fits, or one null for no kind.
func (w *walk) scopesOf(k kind, when, owned known.Conditions) (scopes []json.RawMessage) {
	if k.name == "" {
		return []json.RawMessage{json.RawMessage("null")}
	}
	for _, values := range w.valuesOf(k) {
		encoded := attr.Encode(values)
		isOwned := owned != nil && owned.Hold(encoded)
		if when.Hold(encoded) && (!isOwned || w.CloudOwned) {
			scopes = append(scopes, encoded)
		}
	}
	return scopes
}

func (w *walk) takeRoute(l list) error {
	if l.route.Call != nil {
		return w.takeCall(l)
	}
	items, err := w.itemsOf(l)
	if err != nil {
		return err
	}
	_, err = w.takeItems(l, items)
	return err
}

// takeItems also gives the items whose objects the provider takes for absent.
func (w *walk) takeItems(l list, items [][]byte) (missed []unread, err error) {
	for _, scope := range items {
		item := jsonspan.Value(scope).Query("item")
		if l.route.Folders && strings.HasSuffix(item.Str(), "/") {
			folder := jsonspan.Value(scope).Query("folder").Str() + "/" + strings.TrimSuffix(item.Str(), "/")
			inner := l
			inner.scope = jsonspan.Style{}.SetKey(l.scope, "folder", jsonspan.Quote(folder))
			err = cmp.Or(err, w.takeRoute(inner))
		} else {
			absent, failure := w.takeItem(l, scope)
			missed = append(missed, absent...)
			err = cmp.Or(err, failure)
		}
		if errors.Is(err, errSilent) || w.ctx.Err() != nil {
			break
		}
	}
	return missed, err
}

// itemsOf gives the scope of each item, which adds "item", "key" and "last", the end of an ARN or a path.
func (w *walk) itemsOf(l list) (scopes [][]byte, err error) {
	if l.route.Items == "" {
		return [][]byte{l.scope}, nil
	}
	source := []byte(jsonspan.Value(l.scope).Query("parent"))
	if l.route.DataSource != "" {
		if source, err = w.readData(l); err != nil {
			return nil, err
		}
	}
	for _, member := range membersOf(jsonspan.Value(source).Query(l.route.Items)) {
		if member.Value.Text() == "" {
			continue
		}
		name := member.Value.Str()
		last := name[strings.LastIndexAny(name, "/:")+1:]
		added := fmt.Sprintf(`,"item":%s,"key":%s,"last":%s}`, member.Value, attr.Encode(member.Key), attr.Encode(last))
		scopes = append(scopes, slices.Concat(l.scope[:len(l.scope)-1], []byte(added)))
	}
	return scopes, nil
}

// membersOf gives an object's members. Any other value counts as a list, whose items have no key.
func membersOf(items jsonspan.Value) (members []jsonspan.Member) {
	if items.Kind() == jsonspan.Object {
		for key, item := range items.Members() {
			members = append(members, jsonspan.Member{Key: key, Value: item})
		}
		return members
	}
	for _, item := range items.AsList() {
		members = append(members, jsonspan.Member{Value: item})
	}
	return members
}

// readData is nil where the data source finds nothing.
func (w *walk) readData(l list) (read json.RawMessage, err error) {
	provider := w.direct[l.provider]
	arguments, filled := l.route.ArgumentsFor(l.scope)
	if !filled {
		return nil, nil
	}
	for name, value := range w.Within {
		if provider.DataSource(l.route.DataSource).Block.Attributes[name] != nil {
			arguments[name] = value
		}
	}
	err = w.patiently(func(ctx context.Context, _ func()) (err error) {
		read, err = provider.ReadData(ctx, l.route.DataSource, arguments)
		return err
	})
	// A data source of one object says so when there is none. From one of many, "not found" is about the API itself.
	if err != nil && errtext.NothingThere(err.Error()) {
		return nil, nil
	}
	return read, err
}

// idsOf gives the import IDs that an item may have. A type's one object has the ID "".
func idsOf(route *known.Route, scope []byte) (ids []string) {
	if len(route.IDs) == 0 {
		return []string{""}
	}
	for _, template := range route.IDs {
		if id, filled := template.Fill(scope); filled && !slices.Contains(ids, id) {
			ids = append(ids, id)
		}
	}
	return ids
}

// takeItem adds the object that an item names. If the provider takes it for absent, missed has the item.
func (w *walk) takeItem(l list, scope []byte) (missed []unread, failure error) {
	ids := idsOf(l.route, scope)
	if len(ids) == 0 && l.route.Whole {
		w.mu.Lock()
		defer w.mu.Unlock()
		w.skip(l.kind, "the provider gives some objects without their names, such as those that "+jsonspan.Value(scope).Query("parent.metadata.name").Str()+" defines")
	}
	if len(ids) == 0 && l.route.Call != nil {
		return nil, errors.New("AWS lists an object without the values that make up its ID")
	}
	for _, id := range ids {
		if l.route.Whole {
			w.add(l.kind, id, providercall.Object{Attributes: json.RawMessage(jsonspan.Value(scope).Query("item"))}, true)
			return nil, nil
		}
		if !w.isFirstAsking(l.kind, id) {
			return nil, nil
		}
		found, err := w.find(l.kind, id)
		switch {
		case err == nil:
			w.add(l.kind, id, found, l.route.Call != nil)
			return nil, nil
		case !importid.IsAbsent(err):
			failure = cmp.Or(failure, fmt.Errorf("reading %s: %w", cmp.Or(id, "it"), err))
		case missed == nil:
			missed = []unread{{id, scope, err}}
		}
	}
	return missed, failure
}

// isFirstAsking is false for an ID that another item has named before.
func (w *walk) isFirstAsking(k kind, id string) bool {
	w.mu.Lock()
	defer w.mu.Unlock()
	key := fmt.Sprintf("%q %q", k, id)
	first := !w.asked[key]
	w.asked[key] = true
	return first
}
