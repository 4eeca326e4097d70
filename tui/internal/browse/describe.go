package browse

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"charm.land/lipgloss/v2"
	tfaddr "github.com/hashicorp/terraform-registry-address"

	"github.com/tfsurgeon/tfsurgeon/diff"
	"github.com/tfsurgeon/tfsurgeon/internal/base/jsonspan"
	"github.com/tfsurgeon/tfsurgeon/internal/base/termtext"
	"github.com/tfsurgeon/tfsurgeon/internal/diagnose/doctor"
	"github.com/tfsurgeon/tfsurgeon/internal/object/secret"
	"github.com/tfsurgeon/tfsurgeon/internal/stateformat/provideraddr"
	"github.com/tfsurgeon/tfsurgeon/statefile"
	"github.com/tfsurgeon/tfsurgeon/tui/internal/ui"
)

// subject is all that a job needs to fill the detail pane.
type subject struct {
	node     *node
	tree     *tree
	secrets  secret.Policy
	change   *diff.ObjectChange
	findings []*doctor.Finding
}

func (s subject) describe() (items []*item) {
	var facts, sections []*item
	switch n := s.node; n.kind {
	case objectNode:
		facts, sections = s.object(n.object)
		sections = append(sections, s.relations()...)
	case resourceNode:
		facts = []*item{fact("provider", providerName(n.object), nil)}
		sections = append(s.relations(), section("Instances", links(n.children)))
	case moduleNode:
		facts, sections = s.module()
	case outputNode:
		value := newValue("value", nil, jsonspan.Value(n.output.Value), jsonspan.Value(s.secrets.Output(*n.output)))
		value.folded = false
		facts = []*item{fact("type", typeName(jsonspan.Value(n.output.Type)), nil)}
		sections = []*item{value}
		if n.output.Sensitive {
			facts = append(facts, fact("status", "sensitive", nil))
		}
	}
	for _, finding := range s.findings {
		style := &ui.Yellow
		if finding.Severity == doctor.Error {
			style = &ui.Red
		}
		text := finding.Explanation
		if s.change != nil { // The edit may have cured it.
			text = "Before the staged edits: " + text
		}
		facts = append(facts, fact(string(finding.Severity), text, style))
	}
	return slices.DeleteFunc(append(facts, sections...), func(it *item) bool { return it == nil })
}

func fact(label, text string, style *lipgloss.Style) *item {
	return &item{key: "#" + label, label: label, text: termtext.Line(text), style: style}
}

// section is nil if it would be empty.
func section(title string, children []*item) *item {
	if len(children) == 0 {
		return nil
	}
	return (&item{role: headingItem, key: "#" + title, label: title, text: strconv.Itoa(len(children)), style: &ui.Dim}).adopt(children)
}

func links(nodes []*node) []*item {
	items := make([]*item, len(nodes))
	for i, n := range nodes {
		items[i] = &item{role: linkItem, link: n}
	}
	return items
}

func (s subject) object(o *statefile.Object) (facts, sections []*item) {
	masker := s.secrets.For(o)
	facts = append(facts, fact("provider", providerName(o), nil))
	if id := masker.ID(); id != "" {
		it := fact("id", id, nil)
		it.stored = jsonspan.Quote(o.ID())
		it.shown = jsonspan.Quote(id)
		it.secret = id != o.ID()
		facts = append(facts, it)
	}
	switch {
	case s.node.deposed:
		facts = append(facts, fact("status", "deposed: the next apply destroys it", &ui.Magenta))
	case o.Tainted():
		facts = append(facts, fact("status", "tainted: the next apply replaces it", &ui.Magenta))
	}
	if s.change != nil {
		facts = append(facts, fact("staged", summary(s.change), &ui.Yellow))
	}
	attributes := newValue("", nil, jsonspan.Value(o.Attributes()), jsonspan.Value(masker.Attributes()))
	return facts, []*item{section("Attributes", attributes.children)}
}

// summary names only top-level attributes, since the keys of a masked map are secret too.
func summary(change *diff.ObjectChange) string {
	var parts, names []string
	switch change.Kind {
	case diff.Added:
		return "added"
	case diff.Moved:
		parts = append(parts, "moved from "+change.Before.Ref().String())
	}
	for _, value := range slices.Concat(change.Attributes, change.Fields) {
		names = append(names, value.Path[:min(len(value.Path), 1)].String())
	}
	names = slices.Compact(names)
	if len(names) > 0 {
		parts = append(parts, "changed "+termtext.Some(names, 5))
	}
	return cmp.Or(strings.Join(parts, "; "), "changed")
}

func (s subject) relations() []*item {
	g := s.tree.graph()
	var needs []*item
	for _, dependency := range s.node.dependencies() {
		needs = append(needs, links(g.nodes[dependency])...)
		if g.nodes[dependency] == nil {
			needs = append(needs, fact("absent", dependency, &ui.Dim))
		}
	}
	return []*item{section("Depends on", needs), section("Needed by", links(g.dependants[s.node.config()]))}
}

func (s subject) module() (facts, sections []*item) {
	types := map[string]int{}
	providers := map[string]*statefile.Object{}
	s.node.walk(func(n *node) bool {
		if n.kind == objectNode {
			name := n.object.Addr().Type
			if n.object.Addr().Mode == statefile.Data {
				name = "data." + name
			}
			types[name]++
			providers[n.object.Provider()] = n.object
		}
		return true
	})
	facts = []*item{fact("holds", termtext.Count(int(s.node.objects), "object"), nil)}
	for _, stored := range slices.Sorted(maps.Keys(providers)) {
		facts = append(facts, fact("provider", providerName(providers[stored]), nil))
	}
	var counts []*item
	for _, name := range slices.Sorted(maps.Keys(types)) {
		counts = append(counts, fact(fmt.Sprintf("%6d", types[name]), name, nil))
	}
	return facts, []*item{section("Types", counts), section("Contents", links(s.node.children))}
}

func providerName(o *statefile.Object) string {
	address, err := provideraddr.Stored(o.Provider(), o.Addr().Type)
	if err != nil {
		return o.Provider()
	}
	name := address.Name
	if address.Host == provideraddr.TerraformRegistry || address.Host == string(tfaddr.BuiltInProviderHost) {
		name = address.Namespace + "/" + name
	} else if !address.IsLegacy() {
		name = address.Source()
	}
	if address.Alias != "" {
		name += ", alias " + address.Alias
	}
	name += address.Key
	if address.Module != "" {
		name += ", in " + address.Module
	}
	return name
}

// typeName gives only the outermost kind, since an object's type spells the keys of a value that may be masked.
func typeName(constraint jsonspan.Value) string {
	return cmp.Or(constraint.Str(), constraint.Index(0).Str(), "not recorded")
}
