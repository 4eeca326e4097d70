package selector

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tfsurgeon/tfsurgeon/internal/base/sieve"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

// scansPerIndex is about how many passes over the addresses cost as much as filling byScope.
const scansPerIndex = 50

// Index answers arguments about some objects. It is not safe for concurrent use.
type Index struct {
	// Objects and their addresses are known by position, and are only ever added.
	objects   []*statefile.Object
	addresses []string

	lookUps int
	// byScope is filled once scanning would cost more. It covers the first scoped addresses.
	byScope map[string][]int
	scoped  int
	// bare has the addresses without their quotes, as far as they have been needed.
	bare sieve.Sieve

	// editor, if not nil, has the objects as they are now. Followed counts its edits that are known here.
	editor   *statefile.Editor
	followed int
	// arrived holds the places that only the edits have filled.
	arrived map[statefile.Ref]bool
}

// New indexes a fixed list of objects, whose order the results keep.
func New(objects []*statefile.Object) *Index {
	x := &Index{objects: objects, addresses: make([]string, len(objects)), byScope: map[string][]int{}}
	for i, o := range objects {
		x.addresses[i] = o.Addr().String()
	}
	return x
}

// Following indexes an editor's objects as they are at each question. Results are in address order.
func Following(editor *statefile.Editor) *Index {
	x := New(editor.Base().Objects())
	x.editor = editor
	x.arrived = map[statefile.Ref]bool{}
	return x
}

// follow adds the places that edits have filled since the last question.
func (x *Index) follow() {
	if x.editor == nil {
		return
	}
	edited := x.editor.Edited()
	for _, ref := range edited[x.followed:] {
		o := x.editor.Object(ref)
		if o != nil && !x.arrived[ref] && x.editor.Base().Object(ref) == nil {
			x.arrived[ref] = true
			x.objects = append(x.objects, o)
			x.addresses = append(x.addresses, ref.Addr.String())
		}
	}
	x.followed = len(edited)
}

// object is nil if an edit has emptied the place.
func (x *Index) object(i int) *statefile.Object {
	if x.editor == nil {
		return x.objects[i]
	}
	return x.editor.Object(x.objects[i].Ref())
}

// compare orders positions as results are ordered.
func (x *Index) compare(i, j int) int {
	if len(x.arrived) == 0 {
		return cmp.Compare(i, j)
	}
	return x.objects[i].Ref().Compare(x.objects[j].Ref())
}

// holding returns the positions of the addresses that hold all the fragments, if quotes are left out of both.
func (x *Index) holding(fragments ...string) []int {
	x.follow()
	x.bare.Add(unquoteAll(x.addresses[len(x.bare.Texts()):])...)
	positions := x.bare.Holding(unquoteAll(fragments)...)
	slices.SortFunc(positions, x.compare)
	return positions
}

func unquoteAll(texts []string) []string {
	bare := make([]string, len(texts))
	for i, text := range texts {
		bare[i] = unquote(text)
	}
	return bare
}

// inScope returns the positions of the addresses that have scope among theirs.
func (x *Index) inScope(scope string) (positions []int) {
	x.follow()
	x.lookUps++
	if x.lookUps <= scansPerIndex {
		for i, address := range x.addresses {
			if strings.HasPrefix(address, scope) && slices.Contains(scopeEnds(address, nil), len(scope)) {
				positions = append(positions, i)
			}
		}
	} else {
		for ; x.scoped < len(x.addresses); x.scoped++ {
			for s := range scopes(x.addresses[x.scoped]) {
				x.byScope[s] = append(x.byScope[s], x.scoped)
			}
		}
		positions = x.byScope[scope]
	}
	slices.SortFunc(positions, x.compare)
	return positions
}
