package doctor

import (
	"bytes"
	"encoding/json"
	"slices"
	"strings"

	"github.com/tfsurgeon/tfsurgeon/internal/base/jsonspan"
	"github.com/tfsurgeon/tfsurgeon/internal/object/secret"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

// discard is the value of a repeated key that a cure removes. It may be a secret, so only Outcome.NameValues spells it.
type discard struct {
	which       string // "first" or "last"
	key         jsonspan.Value
	value, kept jsonspan.Value
	place
}

// place is where a repeated key lies, which decides whether its value may be shown.
type place struct {
	public    bool           // a field of the format that never holds a secret
	attribute string         // the attribute that the key is, or lies in
	within    jsonspan.Value // that attribute's value, if the key lies in it
}

// NameValues adds to each step's Drops the value of a repeated key that it removed, masked as policy has it.
func (o *Outcome) NameValues(policy secret.Policy) {
	n := namer{policy: policy, state: o.Remaining.State, unsure: map[string]bool{}, maskers: map[string]*secret.Masker{}, holds: map[*byte]bool{}}
	for _, step := range o.Steps {
		// What marked the value as sensitive may have gone with these.
		code := step.Finding.Code
		d := step.discard
		if code == DuplicateInstance || code == BadSensitivePath || (d != nil && d.value.Field("sensitive").IsTrue()) {
			n.unsure[step.Finding.Address] = true
		}
	}
	for i, step := range o.Steps {
		if d := step.discard; d != nil {
			text := secret.Mask
			if policy.Reveal || d.public || n.isHarmless(step.Finding.Address, d) {
				text = string(d.key) + ": " + abridged(d.value)
			}
			o.Steps[i].Drops = []string{"the " + d.which + " value, " + text}
		}
	}
}

type namer struct {
	policy  secret.Policy
	state   *statefile.State // nil if it does not parse
	unsure  map[string]bool  // by address
	objects map[string]*statefile.Object
	maskers map[string]*secret.Masker
	holds   map[*byte]bool // whether an attribute's value holds a secret
}

// isHarmless is false wherever it cannot tell.
func (n *namer) isHarmless(address string, d *discard) bool {
	if n.state == nil || n.unsure[address] || slices.ContainsFunc(strings.Split(d.key.Str(), "."), secret.Name) {
		return false
	}
	for _, output := range n.state.Outputs() {
		if address == "output."+output.Name {
			m := n.policy.ForOutput(output)
			return !output.Sensitive && !m.Sensitive(nil, output.Value) && !m.Sensitive(nil, []byte(d.value))
		}
	}
	m := n.masker(address)
	path := statefile.Path{statefile.StringKey(d.attribute)}
	if m == nil || d.attribute == "" || slices.Contains(m.Holders(), d.attribute) || m.Sensitive(path, []byte(d.value)) || m.Sensitive(path, []byte(d.kept)) {
		return false
	}
	if d.within == nil {
		return true
	}
	// A mark on this key shows in the attribute only through the value that is kept.
	if d.value.Scalar() == "" || d.kept.Scalar() == "" {
		return false
	}
	holds, known := n.holds[&d.within[0]]
	if !known {
		holds = m.Sensitive(path, []byte(d.within))
		n.holds[&d.within[0]] = holds
	}
	return !holds
}

func (n *namer) masker(address string) *secret.Masker {
	if n.objects == nil {
		n.objects = map[string]*statefile.Object{}
		for _, o := range n.state.Objects() {
			n.objects[o.Ref().String()] = o
		}
	}
	if o := n.objects[address]; o != nil && n.maskers[address] == nil {
		n.maskers[address] = n.policy.For(o)
	}
	return n.maskers[address]
}

func abridged(value jsonspan.Value) string {
	const longest = 200
	var compact bytes.Buffer
	_ = json.Compact(&compact, value) // it is valid
	if text := []rune(compact.String()); len(text) > longest {
		return string(text[:longest]) + "... (the backup has all of it)"
	}
	return compact.String()
}
