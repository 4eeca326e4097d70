package statefile_test

import (
	"bytes"
	"flag"
	"maps"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/tfsurgeon/tfsurgeon/statefile"
)

func init() { _ = flag.Set("rapid.seed", "1") }

// randomEdit makes one edit, or tries to, and mirrors it in a model of which ID is where.
func randomEdit(t *rapid.T, e *statefile.Editor, model map[statefile.Addr][]string) {
	objects := e.Select(statefile.Addr{})
	if len(objects) == 0 {
		return
	}
	o := objects[rapid.IntRange(0, len(objects)-1).Draw(t, "object")]
	from := o.Addr()
	instance := slices.DeleteFunc(e.Select(from), func(other *statefile.Object) bool { return other.Addr() != from })
	switch rapid.IntRange(0, 4).Draw(t, "edit") {
	case 0:
		for _, o := range instance {
			must(t, e.Remove(o.Ref()))
		}
		delete(model, from)
	case 1:
		must(t, e.SetAttribute(o.Ref(), path("extra.k[0]"), []byte(`{"a":["<"]}`)))
	default:
		to := from
		to.Module = rapid.SampledFrom([]statefile.Module{"", "module.net", "module.a.module.b", from.Module}).Draw(t, "module")
		to.Name = rapid.SampledFrom([]string{"a", "web", "zz", from.Name}).Draw(t, "name")
		to.Key = rapid.SampledFrom([]statefile.Key{{}, statefile.IntKey(0), statefile.IntKey(10), statefile.StringKey("<k>")}).Draw(t, "key")
		var batch []statefile.Move
		for _, o := range instance {
			batch = append(batch, statefile.Move{From: o.Ref(), To: statefile.Ref{Addr: to, Deposed: o.Ref().Deposed}})
		}
		if to != from && model[to] == nil && e.Move(batch...) == nil {
			model[to] = model[from]
			delete(model, from)
		}
	}
}

func idsByInstance(state *statefile.State) map[statefile.Addr][]string {
	ids := map[statefile.Addr][]string{}
	for _, o := range state.Objects() {
		ids[o.Addr()] = append(ids[o.Addr()], o.ID())
	}
	return ids
}

func TestEditsLoseNothingAndKeepTheLayout(t *testing.T) {
	var sources [][]byte
	for _, name := range []string{"states/v1.tfstate", "states/tofu.tfstate", "damaged/future-field.tfstate", "legacy/deposed-011/terraform.tfstate", "legacy/local-012/terraform.tfstate"} {
		sources = append(sources, fixture(t, name))
	}
	rapid.Check(t, func(t *rapid.T) {
		layout := layouts[rapid.SampledFrom(slices.Sorted(maps.Keys(layouts))).Draw(t, "layout")]
		before := parse(t, layout(sources[rapid.IntRange(0, len(sources)-1).Draw(t, "source")]))
		e, model := editor(t, before.Bytes()), idsByInstance(before)
		for range rapid.IntRange(1, 8).Draw(t, "edits") {
			randomEdit(t, e, model)
		}
		data, err := e.Bytes()
		if err != nil {
			wantError(t, err, "not a provider")
			return
		}
		after := parse(t, data)
		equal(t, string(data), string(layout(data)))
		equal(t, after.Version(), before.Version())
		if got := idsByInstance(after); !maps.EqualFunc(got, model, slices.Equal) {
			t.Fatalf("got %v, want %v", got, model)
		}
		for _, o := range before.Objects() {
			if e.Object(o.Ref()) != nil && bytes.Equal(e.Object(o.Ref()).JSON(), o.JSON()) && len(o.Dependencies()) == 0 && !bytes.Contains(data, o.JSON()) {
				t.Fatalf("the bytes of %s changed", o.Ref())
			}
		}
	})
}

func TestMovingThereAndBackRestoresTheBytes(t *testing.T) {
	for _, name := range []string{"damaged/clean.tfstate", "damaged/big-numbers.tfstate", "damaged/crlf.tfstate", "damaged/latin1-byte.tfstate", "legacy/aws-011/terraform.tfstate"} {
		original := fixture(t, name)
		var there, back []statefile.Move
		for _, o := range parse(t, original).Objects() {
			to := o.Ref()
			to.Addr.Name = "x" + to.Addr.Name
			there, back = append(there, statefile.Move{From: o.Ref(), To: to}), append(back, statefile.Move{From: to, To: o.Ref()})
		}
		e := editor(t, original)
		must(t, e.Move(there...))
		e = editor(t, result(t, e).Bytes())
		must(t, e.Move(back...))
		equal(t, string(result(t, e).Bytes()), string(original))
	}
}
