package adoption

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"github.com/tfsurgeon/tfsurgeon/internal/adoption/discover"
	"github.com/tfsurgeon/tfsurgeon/internal/adoption/engine"
	"github.com/tfsurgeon/tfsurgeon/internal/adoption/propose"
	"github.com/tfsurgeon/tfsurgeon/internal/base/termtext"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/tfconfig"
	"github.com/tfsurgeon/tfsurgeon/statefile"
	"github.com/tfsurgeon/tfsurgeon/tui/internal/stage"
)

// findings are a discovery's objects, with the user's ticks and names.
type findings struct {
	objects []*object
	root    *tfconfig.Module
	// omissions says in a line what is missing from objects, and account says it in full.
	omissions, account string
	// incomplete means that objects may exist which nobody saw.
	incomplete bool
	// widest is the width of the longest address.
	widest int
}

type object struct {
	request engine.Request
	ticked  bool
	// id and about are fit to show.
	id, about string
	// searched is all of the above in lower case.
	searched string
}

func newFindings(d *discover.Result, warnings string, root *tfconfig.Module, scrub func(string) string) *findings {
	f := &findings{root: root, incomplete: len(d.Unlisted)+len(d.Unsupported) > 0}
	for i, request := range d.Requests() {
		o := &object{request: request, id: termtext.Line(scrub(cmp.Or(request.ID, string(request.Identity)))), about: termtext.Line(d.Objects[i].Description)}
		if strings.Contains(request.Provider, ".") {
			o.about = strings.TrimSpace("(" + termtext.Line(request.Provider) + ") " + o.about)
		}
		f.objects = append(f.objects, o)
		f.name(o, "")
	}
	var omissions []string
	if n := len(d.Unlisted); n > 0 {
		omissions = append(omissions, termtext.Count(n, "type")+" not listed")
	}
	if n := len(d.Unsupported); n > 0 {
		omissions = append(omissions, termtext.Count(n, "provider")+" without lists")
	}
	left := d.LeftOut.Managed
	for _, n := range d.LeftOut.CloudOwned {
		left += n
	}
	if left > 0 {
		omissions = append(omissions, termtext.Count(left, "object")+" left out")
	}
	var account strings.Builder
	d.PrintCounts(&account)
	account.WriteString(warnings)
	account.WriteString("`tfsurgeon adopt --discover` takes --also, --tag and --include-cloud-owned.")
	f.omissions = strings.Join(omissions, ", ")
	f.account = account.String()
	return f
}

// address is the one that the object will get, as far as that is known.
func (o *object) address() string {
	return termtext.Line(cmp.Or(o.request.Address, o.request.Type+".(auto)"))
}

// name sets an object's address, or leaves it to adoption if that is "".
func (f *findings) name(o *object, address string) {
	o.request.Address = address
	o.searched = strings.ToLower(termtext.Line(cmp.Or(address, o.request.Type)) + " " + o.id + " " + o.about)
	f.widest = max(f.widest, ansi.StringWidth(o.address()))
}

// check reads a new address for o. It returns "" for a text that gives no name, and says what the address leads to.
func (f *findings) check(s *stage.Stage, o *object, text string) (address, effect string, err error) {
	text = strings.TrimSpace(text)
	if text == "" || text == o.request.Type+"." {
		return "", "With no name, one is made from the object's own name, tags or ID.", nil
	}
	addr, err := freeAddress(s, text)
	if err != nil {
		return "", "", err
	}
	if addr.Type != o.request.Type {
		return "", "", fmt.Errorf("the type must stay %s", o.request.Type)
	}
	for _, other := range f.objects {
		if other == o || other.request.Address == "" {
			continue
		}
		if taken, _ := statefile.ParseAddr(other.request.Address); taken.Contains(addr) || addr.Contains(taken) {
			return "", "", fmt.Errorf("%s is already given to %s", taken, other.id)
		}
	}
	switch {
	case len(addr.Module.Steps()) > 0:
		effect = "It goes into that module."
	case f.root.Resources[addr.Config().String()] != nil:
		effect = "Your block of that name is used, and the object must agree with it."
	default:
		effect = "A block is generated."
	}
	return addr.String(), effect, nil
}

// matching returns the objects that hold every word of a filter.
func (f *findings) matching(filter string) []*object {
	words := strings.Fields(strings.ToLower(filter))
	return slices.DeleteFunc(slices.Clone(f.objects), func(o *object) bool {
		return slices.ContainsFunc(words, func(word string) bool { return !strings.Contains(o.searched, word) })
	})
}

// requests gives each ticked object its ID as its origin, since one that fails may have no address to be known by.
func (f *findings) requests() (ticked []engine.Request, batch propose.Batch) {
	for _, o := range f.objects {
		if o.ticked {
			ticked = append(ticked, o.request)
			batch.Origins = append(batch.Origins, o.id)
		}
	}
	return ticked, batch
}

// tickAll ticks the objects, or unticks them if all are ticked.
func tickAll(objects []*object) {
	tick := countTicked(objects) < len(objects)
	for _, o := range objects {
		o.ticked = tick
	}
}

func countTicked(objects []*object) (n int) {
	for _, o := range objects {
		if o.ticked {
			n++
		}
	}
	return n
}
