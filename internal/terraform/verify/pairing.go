package verify

import (
	"encoding/json"
	"fmt"
	"strings"

	tfjson "github.com/hashicorp/terraform-json"

	"github.com/tfsurgeon/tfsurgeon/internal/object/attr"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/tfplan"
)

// fact is one known value. Its path leaves out positions in lists, which one new element would shift.
type fact struct{ path, value string }

type facts map[fact]bool

func factsOf(values any) facts {
	found := facts{}
	found.add("", values)
	return found
}

func (all facts) add(path string, value any) {
	switch value := value.(type) {
	case nil:
	case map[string]any:
		for name, member := range value {
			all.add(path+"."+name, member)
		}
	case []any:
		for _, element := range value {
			all.add(path, element)
		}
	case string:
		// An edit of one part of a JSON document must not hide the rest.
		var document map[string]any
		err := json.Unmarshal([]byte(value), &document)
		if err == nil {
			all.add(path, document)
		} else if !attr.Blank(value) {
			all[fact{path, value}] = true
		}
	default:
		all[fact{path, fmt.Sprint(value)}] = true
	}
}

// addConfigured adds only what a block sets.
func (all facts) addConfigured(path string, values any, expressions map[string]*tfjson.Expression) {
	object, _ := values.(map[string]any)
	for name, expression := range expressions {
		if expression == nil || expression.ExpressionData == nil || len(expression.NestedBlocks) == 0 {
			all.add(path+"."+name, object[name])
			continue
		}
		blocks, isList := object[name].([]any)
		if !isList {
			blocks = []any{object[name]}
		}
		for _, block := range blocks {
			for _, nested := range expression.NestedBlocks {
				all.addConfigured(path+"."+name, block, nested)
			}
		}
	}
}

func (all facts) filter(keep func(fact) bool) facts {
	kept := facts{}
	for f := range all {
		if keep(f) {
			kept[f] = true
		}
	}
	return kept
}

func (all facts) within(others facts) facts {
	return all.filter(func(f fact) bool { return others[f] })
}

func (all facts) without(others facts) facts {
	return all.filter(func(f fact) bool { return !others[f] })
}

// pairing is an instance of a resource, and the object that it gets.
type pairing struct {
	stored, planned facts
	// kept are the configured values that the object has already. What the provider computes
	// stays with any object in an update, so it is no evidence.
	kept facts
	// names are those of kept that say which object it is.
	names facts
	// renames means that the object loses such a value, or may.
	renames bool
}

func (j *judge) pairingOf(c tfplan.Change) pairing {
	p := pairing{stored: factsOf(c.Values.Before), planned: factsOf(c.Values.After)}
	configured := facts{}
	block := j.verdict.Plan.Block(c.Addr)
	if block != nil {
		configured.addConfigured("", c.Values.Before, block.Expressions)
	}
	locates := locatesObject(c)
	names := configured.filter(func(f fact) bool {
		return strings.HasSuffix(strings.ToLower(f.path), ".name") || locates(strings.TrimPrefix(f.path, "."))
	})
	p.kept = configured.within(p.planned)
	p.names = names.within(p.planned)
	p.renames = len(p.names) < len(names)
	return p
}

// beatsObject reports that the instance is plainly closer to its own object than to the one that rival starts from.
func (p pairing) beatsObject(rival tfplan.Change) bool {
	return p.beats(factsOf(rival.Values.Before), p.planned.without(p.stored))
}

// beatsInstance reports that the object is plainly closer to its own instance than to the one that rival plans.
func (p pairing) beatsInstance(rival tfplan.Change) bool {
	return p.beats(factsOf(rival.Values.After), p.stored.without(p.planned))
}

// beats weighs what only this pair agrees on against those of its differences that the rival would spare.
func (p pairing) beats(rival, differences facts) bool {
	if p.renames {
		return false
	}
	forPair := len(p.kept.without(rival))
	forRival := len(differences.within(rival))
	if forPair == forRival {
		return len(p.names.without(rival)) > 0
	}
	return forPair > forRival
}
