package upgrade

import (
	"bytes"
	"crypto/sha1"
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"

	tfjson "github.com/hashicorp/terraform-json"

	"github.com/tfsurgeon/tfsurgeon/internal/base/jsonspan"
)

// place is one position within an attribute that a plan would change.
type place struct {
	path                           string // without indexes
	stored, before, after, unknown jsonspan.Value
	// defaulted means that the configuration surely says nothing here.
	defaulted bool
	blocks    []map[string]*tfjson.Expression // the configuration, where this is a list of blocks or one of them
}

// reconcile returns a value that the plan would leave alone, and how it differs from p.before.
// It fails if any difference is real.
func (p place) reconcile() (value jsonspan.Value, reasons []string, ok bool) {
	switch {
	case p.unknown.IsTrue() || jsonspan.Equal(p.before, p.after):
		return p.before, nil, true
	case p.before == nil || p.after == nil: // a map's key comes or goes
		return nil, nil, false
	case isDigest(p.before.Str(), p.after.Str()):
		return p.after, []string{p.path + " held a digest, and now holds the value"}, true
	case isEmpty(p.before) && isEmpty(p.stored):
		return p.fill()
	case p.before.Kind() != p.after.Kind():
		return nil, nil, false
	case p.before.Kind() == jsonspan.Array:
		return p.reconcileElements()
	case p.before.Kind() == jsonspan.Object:
		return p.reconcileMembers()
	}
	return nil, nil, false
}

// fill never takes a configured value: the object was not made with it.
func (p place) fill() (jsonspan.Value, []string, bool) {
	switch {
	case bytes.Contains(p.unknown, []byte("true")):
	case isEmpty(p.after):
		return p.after, []string{p.path + " is empty in the way that the provider now spells it"}, true
	case p.defaulted:
		return p.after, []string{p.path + " had no value, and gets the provider's default"}, true
	}
	return nil, nil, false
}

func (p place) reconcileElements() (jsonspan.Value, []string, bool) {
	elements := slices.Collect(p.before.Elements())
	planned := slices.Collect(p.after.Elements())
	if len(elements) != len(planned) {
		return nil, nil, false
	}
	var reasons []string
	for i := range elements {
		inner := place{path: p.path, stored: p.stored.Index(i), before: elements[i], after: planned[i], unknown: p.unknown.Index(i)}
		if len(p.blocks) == len(elements) { // Otherwise some are dynamic, and a plan does not show those.
			inner.blocks = p.blocks
		}
		value, why, ok := inner.reconcile()
		if !ok {
			return nil, nil, false
		}
		elements[i] = value
		reasons = append(reasons, why...)
	}
	return jsonspan.NewArray(elements...), reasons, true
}

func (p place) reconcileMembers() (jsonspan.Value, []string, bool) {
	members := p.before.SortedMembers()
	for key := range p.after.Members() {
		if p.before.Key(key) == nil {
			return nil, nil, false
		}
	}
	var reasons []string
	for i, m := range members {
		value, why, ok := p.member(m.Key).reconcile()
		if !ok {
			return nil, nil, false
		}
		members[i].Value = value
		reasons = append(reasons, why...)
	}
	return jsonspan.NewObject(members...), reasons, true
}

func (p place) member(key string) place {
	inner := place{
		path: p.path, stored: p.stored.Key(key), before: p.before.Key(key), after: p.after.Key(key), unknown: p.unknown.Key(key),
	}
	if len(p.blocks) == 0 { // The key may be a map's, and so a secret.
		return inner
	}
	inner.path = strings.TrimPrefix(p.path+"."+key, ".")
	// A plan does not show dynamic blocks either, so no list counts as a default.
	inner.defaulted = inner.after.Scalar() != ""
	for _, block := range p.blocks {
		if expression := block[key]; expression != nil {
			inner.defaulted = false
			if expression.ExpressionData != nil {
				inner.blocks = append(inner.blocks, expression.NestedBlocks...)
			}
		}
	}
	return inner
}

func isEmpty(value jsonspan.Value) bool {
	return value.IsNull() || jsonspan.Equal(value, jsonspan.Value(`""`)) || jsonspan.Equal(value, jsonspan.Value("[]")) || jsonspan.Equal(value, jsonspan.Value("{}"))
}

// isDigest recognises the hash that old providers stored in place of a long or secret argument.
func isDigest(digest, text string) bool {
	return text != "" && slices.ContainsFunc([]string{text, strings.TrimSpace(text)}, func(text string) bool {
		return digest == fmt.Sprintf("%x", sha1.Sum([]byte(text))) || digest == fmt.Sprintf("%x", sha256.Sum256([]byte(text)))
	})
}
