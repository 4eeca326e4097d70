package retype

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"
	ctyjson "github.com/zclconf/go-cty/cty/json"

	"github.com/tfsurgeon/tfsurgeon/internal/base/jsonspan"
	"github.com/tfsurgeon/tfsurgeon/internal/edit/op"
	"github.com/tfsurgeon/tfsurgeon/internal/object/attr"
	"github.com/tfsurgeon/tfsurgeon/internal/object/tfschema"
	"github.com/tfsurgeon/tfsurgeon/internal/object/typefacts"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

// carried is a stored object's attributes, read as those of the new type.
type carried struct {
	values map[string]cty.Value
	// misfits are the old attributes that hold something, and have no place in the new type.
	misfits []string
	// missing counts the new type's attributes that the old one lacks.
	missing int
}

func (c carried) isComplete() bool { return len(c.misfits) == 0 && c.missing == 0 }

func (j job) newName(old string) string {
	return cmp.Or(typefacts.RenamedArguments(j.object.Addr().Type, j.toType)[old], old)
}

func (j job) carry() carried {
	types := tfschema.Type(j.newSchema.Block).AttributeTypes()
	result := carried{values: map[string]cty.Value{}}
	for name, stored := range jsonspan.Value(j.object.Attributes()).Members() {
		t, exists := types[j.newName(name)]
		value, fits := decodeAs(stored, t, exists)
		if fits {
			result.values[j.newName(name)] = value
		} else if !attr.Blank(attr.Decoded(stored)) {
			result.misfits = append(result.misfits, name)
		}
	}
	result.missing = len(types) - len(result.values)
	return result
}

// decodeAs reads a stored value as one of type t. Either may have no fixed type.
func decodeAs(stored jsonspan.Value, t cty.Type, exists bool) (_ cty.Value, fits bool) {
	if !exists {
		return cty.NilVal, false
	}
	isDynamic := attr.IsDynamic(stored)
	if t == cty.DynamicPseudoType && !isDynamic {
		t, _ = ctyjson.ImpliedType(stored) // It is JSON.
	} else if t != cty.DynamicPseudoType && isDynamic {
		stored = stored.Field("value")
	}
	value, err := ctyjson.Unmarshal(stored, t)
	return value, err == nil
}

// encode gives the attributes as a state stores them, with null for those that values lacks.
func (j job) encode(values map[string]cty.Value) (json.RawMessage, error) {
	t := tfschema.Type(j.newSchema.Block)
	whole := map[string]cty.Value{}
	for name, attributeType := range t.AttributeTypes() {
		value, has := values[name]
		if !has {
			value = cty.NullVal(attributeType)
		}
		whole[name] = value
	}
	return ctyjson.Marshal(cty.ObjectVal(whole), t)
}

// fromImport completes an imported object with what an import cannot read. Stored arguments win, since an
// importer fills in defaults for those that it cannot see, and the next refresh corrects those that it can.
func (j job) fromImport(imported json.RawMessage, old carried) (op.Conversion, error) {
	object, err := ctyjson.Unmarshal(imported, tfschema.Type(j.newSchema.Block))
	if err != nil {
		return op.Conversion{}, err
	}
	values := object.AsValueMap()
	for name, value := range old.values {
		declared := j.newSchema.Block.Attributes[name]
		isArgument := name != "id" && (declared == nil || declared.Optional || declared.Required)
		unread := attr.Blank(attr.Decoded(jsonspan.Value(imported).Field(name)))
		if !value.IsNull() && (isArgument || unread) {
			values[name] = value
		}
	}
	attributes, err := j.encode(values)
	if err != nil {
		return op.Conversion{}, err
	}
	if lost := j.lostSecrets(old.misfits, attributes); len(lost) > 0 {
		return op.Conversion{}, fmt.Errorf("that type has no place for the secret in %s, of which the state may be the only copy. "+
			"Save it, and remove it with `tfsurgeon unset`", strings.Join(lost, ", "))
	}
	how := "the objects were imported anew, and kept what an import cannot read"
	if len(old.misfits) > 0 {
		how += ", apart from " + strings.Join(old.misfits, ", ")
	}
	return j.conversion(attributes, how), nil
}

// lostSecrets are those of the attributes left behind that are sensitive, and that the new ones do not hold.
func (j job) lostSecrets(leftBehind []string, attributes json.RawMessage) []string {
	return slices.DeleteFunc(slices.Clone(leftBehind), func(name string) bool {
		isMarked := attr.OverlapsAny(j.object.SensitivePaths(), attr.Top(name))
		isDeclared := j.oldSchema != nil && j.oldSchema.Block.Attributes[name] != nil && j.oldSchema.Block.Attributes[name].Sensitive
		value, _ := j.object.Attribute(attr.Top(name))
		return (!isMarked && !isDeclared) || bytes.Contains(attributes, value)
	})
}

// marks are the record's sensitive_attributes: the old ones that still lead somewhere, and those of the new schema.
func (j job) marks(attributes json.RawMessage) json.RawMessage {
	marks := []json.RawMessage{}
	marked := map[string]bool{}
	for steps := range jsonspan.Value(j.object.JSON()).Field("sensitive_attributes").Elements() {
		var path []json.RawMessage
		if json.Unmarshal(steps, &path) != nil || len(path) == 0 {
			continue
		}
		name := j.newName(jsonspan.Value(path[0]).Field("value").Scalar())
		if jsonspan.Value(attributes).Field(name) != nil {
			path[0] = json.RawMessage(attr.MarkStep(statefile.StringKey(name), true))
			marks = append(marks, attr.Encode(path))
			marked[name] = true
		}
	}
	for _, name := range attr.Keys(j.newSchema.Block.Attributes) {
		if j.newSchema.Block.Attributes[name].Sensitive && !marked[name] {
			step := json.RawMessage(attr.MarkStep(statefile.StringKey(name), true))
			marks = append(marks, attr.Encode([]json.RawMessage{step}))
		}
	}
	return attr.Encode(marks)
}
