package salvage

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/tfsurgeon/tfsurgeon/internal/base/jsonspan"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

// reconcile offers each of several states, and what they make together.
func (r *Reading) reconcile(fault Fault, documents []*document, remains []byte) {
	r.Dilemma = &Dilemma{Fault: fault}
	comparable := len(documents) > 0
	var kept []byte
	for _, d := range documents {
		d.text = r.asUTF8(d.text, d.line)
		d.state, _ = statefile.Parse(d.text) // one that does not parse can still be chosen, and then cured
		comparable = comparable && d.state != nil && d.state.Lineage() == documents[0].lineage()
		kept = append(kept, d.text...)
	}
	strays := len(unmatchedIDs(remains, kept))
	if strays > 0 {
		r.Dilemma.Message += fmt.Sprintf("; text outside them has %d more IDs, which no option keeps", strays)
	}
	// Of two serials the higher comes first, and of two equal ones the later.
	ranked := slices.Clone(documents)
	slices.Reverse(ranked)
	slices.SortStableFunc(ranked, func(a, b *document) int { return cmp.Compare(b.serial(), a.serial()) })

	if !comparable && len(documents) > 1 {
		r.Dilemma.Message += "; they differ in lineage, or one has further damage"
	}
	if comparable {
		// A git conflict is a fork, so there a higher serial does not mean a later record.
		r.offerUnions(ranked, fault.Code == Concatenated)
		r.Dilemma.Lossless = r.Dilemma.Lossless && strays == 0
	}
	for _, d := range documents {
		offered := slices.ContainsFunc(r.Dilemma.Options, func(o Option) bool { return o.Name == d.name })
		if !offered && (d.damage == nil || countObjects(d.text) > 0) {
			r.Dilemma.Options = append(r.Dilemma.Options, d.alone(documents))
		}
	}
}

func (r *Reading) offerUnions(ranked []*document, inSequence bool) {
	// What is cut off may have held more, which matters unless a whole state came later.
	sound := !slices.ContainsFunc(ranked, func(d *document) bool {
		return d.damage != nil && !d.complete && (!inSequence || d.serial() > ranked[0].serial() || ranked[0].damage != nil)
	})
	if !sound {
		r.Dilemma.Message += "; one of them is broken, and may have held more"
	}
	for _, d := range ranked {
		if u := join(d, ranked, inSequence); u != nil && len(u.added)+len(u.dropped) == 0 && sound {
			option := d.alone(nil)
			option.Summary = option.Summary + ", which holds every object" + u.superseded()
			option.Text = u.text
			if latest := ranked[0]; latest.serial() > d.serial() {
				option.Summary += clause(fmt.Sprintf("%s (serial %d) lacks, perhaps on purpose,", latest.title, latest.serial()), absent(d.state, latest.state))
			}
			r.Dilemma.Options = []Option{option}
			r.Dilemma.Lossless = !u.overwrites
			return
		}
	}
	for _, d := range ranked {
		switch u := join(d, ranked, inSequence); {
		case u == nil:
		case len(u.dropped) == 0 && len(u.added) > 0:
			r.Dilemma.Options = []Option{{"union", u.summary(d), u.text}}
			r.Dilemma.Lossless = sound && !u.overwrites
			return
		case len(u.added) > 0:
			r.Dilemma.Options = append(r.Dilemma.Options, Option{"union-" + d.name, u.summary(d), u.text})
		}
	}
}

// readTail weighs the remains of another write, which lie beside one whole state.
func (r *Reading) readTail(d *document, found *contents) {
	r.Dilemma = &Dilemma{Fault: Fault{Code: GarbageTail, Line: found.remainsLine, Message: "part of another state lies outside the JSON, as a write that did not shorten the file leaves it"}}
	tail := &document{title: "that part", text: []byte("{}")}
	tail.take(wholeResources(found.remains))
	d.state, _ = statefile.Parse(d.text)
	tail.state, _ = statefile.Parse(r.asUTF8(tail.text, found.remainsLine))
	d.title = "the state"

	drop := Option{"drop", "remove that part", d.text}
	strays := len(unmatchedIDs(found.remains, d.text))
	var only []string
	if d.state != nil && tail.state != nil {
		only = missing(tail.state, d.state)
	}
	switch {
	case len(only) > 0:
		drop.Summary += ", and with it " + some(only) + ", which the state lacks"
	case strays > 0:
		drop.Summary += fmt.Sprintf(", and with it %d IDs that the state lacks", strays)
	default:
		drop.Summary += ", in which no object is legible that the state lacks"
		r.Dilemma.Lossless = true
	}
	r.Dilemma.Options = []Option{drop}
	if len(only) > 0 {
		if u := join(d, []*document{tail}, false); u != nil && len(u.added) > 0 {
			r.Dilemma.Options = append(r.Dilemma.Options, Option{"union", u.summary(d), u.text})
		}
	}
}

func (d *document) serial() uint64 {
	if d.state == nil {
		return 0
	}
	return d.state.Serial()
}

func (d *document) lineage() string { return root(d.text).Field("lineage").Str() }

// alone is the option of keeping d and none of the others.
func (d *document) alone(all []*document) Option {
	summary := fmt.Sprintf("keep %s (serial %d, %s)", d.title, d.serial(), objects(countObjects(d.text)))
	for _, other := range all {
		switch {
		case other == d:
		case d.state == nil || other.state == nil:
			summary += "; drop " + other.title + " uncompared"
		default:
			if lost := differing(other.state, d.state); len(lost) > 0 {
				summary += fmt.Sprintf("; drop %s as %s has it", some(lost), other.title)
			}
		}
	}
	if d.damage != nil && !d.complete {
		summary += "; what may be missing is " + d.gap
	}
	return Option{d.name, summary, d.text}
}

// missing lists the objects of from that to lacks, or holds as another object.
func missing(from, to *statefile.State) (refs []string) {
	for _, o := range from.Objects() {
		if !holds(to.Object(o.Ref()), o) {
			refs = append(refs, o.Ref().String())
		}
	}
	return refs
}

// differing lists the objects of from that to does not hold exactly.
func differing(from, to *statefile.State) (refs []string) {
	for _, o := range from.Objects() {
		if !same(o, to.Object(o.Ref())) {
			refs = append(refs, o.Ref().String())
		}
	}
	return refs
}

func same(a, b *statefile.Object) bool {
	return b != nil && a.Provider() == b.Provider() && sameJSON(a.JSON(), b.JSON())
}

func sameJSON(a, b []byte) bool { return jsonspan.Equal(jsonspan.Value(a), jsonspan.Value(b)) }

func some(names []string) string {
	const most = 50
	if len(names) > most {
		return fmt.Sprintf("%s and %d more", strings.Join(names[:most], ", "), len(names)-most)
	}
	return strings.Join(names, ", ")
}
