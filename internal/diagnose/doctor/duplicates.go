package doctor

import (
	"github.com/tfsurgeon/tfsurgeon/internal/base/jsonspan"
	"github.com/tfsurgeon/tfsurgeon/internal/object/identity"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

func (w *walker) twoEntries(first, last *resource) {
	f := w.report(DuplicateResource, Error, last.span, "the resource is listed twice, as a merge or a paste leaves it")
	remove := jsonspan.Remove(w.text, last.span)
	if jsonspan.Equal(w.of(first.span), w.of(last.span)) {
		f.Explanation += ", and the entries are the same"
		f.safe("Remove one entry.", remove, jsonspan.Replace(first.span, w.of(first.span)))
		last.to = last.from
		return
	}
	if !w.isJoinable(first) || !w.isJoinable(last) {
		return
	}
	into := func(dst, src *resource) []jsonspan.Patch {
		joined := jsonspan.Absorb(w.text, last.list, first.list).Text
		return []jsonspan.Patch{{Span: dst.list, Text: joined}, jsonspan.Remove(w.text, src.span)}
	}
	if first.provider.address == last.provider.address {
		f.Severity = Warning // Terraform joins them too.
		f.safe("Join the two entries.", into(first, last)...)
		return
	}
	f.Explanation += ", with different providers"
	f.choose("Join the two entries under one of the providers.",
		option("first-provider", "use "+first.provider.text, into(first, last)...), option("last-provider", "use "+last.provider.text, into(last, first)...))
}

// isJoinable is false while an entry has faults that could hide objects outside its list.
func (w *walker) isJoinable(res *resource) bool {
	lists := 0
	for item := range jsonspan.Items(w.text, res.span) {
		if kind := w.of(item.Value).Kind(); kind == arrayKind && isSlip(w.of(item.Key).Str(), "instances") {
			lists++
		}
	}
	return lists == 1 && w.of(res.list).Kind() == arrayKind
}

// checkKeys compares the instances of one resource.
func (w *walker) checkKeys(res *resource, instances []instance) {
	const deposedKeyLength = 8
	for _, in := range instances {
		if in.deposed != "" && len(in.deposed) != deposedKeyLength {
			r := w.reread(instanceShape, in.span)
			f := w.report(BadDeposedKey, Error, w.place(r, "deposed"), "a deposed key must be a string of 8 characters, or Terraform refuses the whole state")
			if kind := w.value(r, "deposed").Kind(); kind == stringKind || kind == numberKind {
				f.safe("Give it a new key.", w.set(r, "deposed", jsonspan.Quote(w.newDeposedKey())))
			}
			f.Address = w.ref(res, in)
		}
	}
	if len(instances) < 2 {
		return
	}
	seen := make(map[slot]instance, len(instances))
	kinds := map[jsonspan.Kind]bool{}
	for _, in := range instances {
		if in.badKey {
			continue
		}
		if earlier, ok := seen[in.slot]; ok {
			w.twoInstances(res, earlier, in)
		}
		seen[in.slot] = in
		if in.deposed == "" {
			kinds[kindOfKey(in.key)] = true
		}
	}
	if len(kinds) > 1 {
		w.mixedKeys(res.span, w.ref(res, instance{}))
	}
}

func (w *walker) mixedKeys(at jsonspan.Span, address string) {
	f := w.report(MixedKeys, Warning, at, "the instances mix numbers, strings or no key; no configuration matches them all, so a plan destroys some")
	f.Address = address
	f.Cure = "Give them the configuration's keys with `tfsurgeon mv`, or forget those that are gone with `tfsurgeon rm`."
}

func kindOfKey(key statefile.Key) jsonspan.Kind {
	if _, ok := key.Int(); ok {
		return numberKind
	} else if key.IsZero() {
		return jsonspan.Null
	}
	return stringKind
}

func (w *walker) twoInstances(res *resource, first, last instance) {
	id := func(in instance) string {
		v := w.of(in.span)
		return v.Field("attributes").Key("id").Scalar() + v.Field("attributes_flat").Key("id").Scalar()
	}
	var keepBoth []jsonspan.Patch
	if !w.graph.nodes[res.node].data {
		keepBoth = append(keepBoth, w.set(w.reread(instanceShape, first.span), "deposed", jsonspan.Quote(w.newDeposedKey())))
	}
	w.twoCopies(w.ref(res, last), jsonspan.Item{Value: first.span}, jsonspan.Item{Value: last.span}, identity.Same(id(first), id(last)), keepBoth)
}
