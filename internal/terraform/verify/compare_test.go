package verify

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	tfjson "github.com/hashicorp/terraform-json"

	"github.com/tfsurgeon/tfsurgeon/internal/terraform/tfplan"
)

// stateOf has an object of type t for each "name id size".
func stateOf(objects ...string) []byte {
	var resources []string
	for _, object := range objects {
		words := strings.Fields(object)
		resources = append(resources, fmt.Sprintf(
			`{"mode":"managed","type":"t","name":%q,"provider":"provider[\"a/b/t\"]","instances":[{"attributes":{"id":%q,"size":%s}}]}`,
			words[0], words[1], words[2]))
	}
	return []byte(`{"version":4,"serial":1,"lineage":"l","resources":[` + strings.Join(resources, ",") + `]}`)
}

// planned is a change with its values before, after and unknown, each as JSON.
func planned(kind tfplan.Kind, address string, values ...string) tfplan.Change {
	change := &tfjson.Change{}
	for i, into := range []*any{&change.Before, &change.After, &change.AfterUnknown}[:len(values)] {
		decoder := json.NewDecoder(strings.NewReader(values[i]))
		decoder.UseNumber()
		if err := decoder.Decode(into); err != nil {
			panic(err)
		}
	}
	c := tfplan.NewChange(kind, address, "")
	c.Values = change
	c.Resource = &tfjson.ResourceChange{Change: change}
	return c
}

// movedFrom is c with a moved block that leads to its address.
func movedFrom(previous string, c tfplan.Change) tfplan.Change {
	moved := tfplan.NewChange(c.Kind, c.Address, previous)
	moved.Values = c.Values
	moved.Resource = c.Resource
	return moved
}

// judged compares two plans' changes as Check does once it has both.
func judged(before, after []byte, was, now []tfplan.Change) *Verdict {
	j := &judge{Request: Request{Policy: NoWorse}, edit: newEdit(before, after), verdict: &Verdict{Tool: "T"}}
	j.verdict.recordPlan(&tfplan.Plan{Changes: now}, now)
	j.before = newPlanIndex(&tfplan.Plan{}, was)
	j.judgeByPurpose()
	j.findSharedIDs()
	j.compare()
	j.findDuplicates()
	j.markWarnings()
	j.verdict.conclude()
	return j.verdict
}

func TestAPlanIsComparedByObjectAndByValue(t *testing.T) {
	t.Parallel()
	const create, update, replace, destroy, output = tfplan.KindCreate, tfplan.KindUpdate, tfplan.KindReplace, tfplan.KindDestroy, tfplan.KindOutputOnly
	type plan = []tfplan.Change
	stored := stateOf("a A 1", "z Z 1")
	untouched, renamed, forgotten := stateOf("a A 1", "z Z 1"), stateOf("b A 1", "z Z 1"), stateOf("z Z 1")
	with := func(c tfplan.Change, set func(*tfplan.Change)) tfplan.Change {
		set(&c)
		return c
	}
	forcedBy := func(path string, c tfplan.Change) tfplan.Change {
		return with(c, func(c *tfplan.Change) { c.ReplacePaths = []string{path} })
	}
	grows := func(address, size string) tfplan.Change {
		return planned(update, address, `{"size":1}`, `{"size":`+size+`}`)
	}
	inScratch := func(address string) tfplan.Change {
		return with(planned(update, address, `{"dir":"/m"}`, `{"dir":"/scratch/m"}`), func(c *tfplan.Change) { c.ScratchPath = true })
	}
	for name, c := range map[string]struct {
		candidate []byte
		was, now  plan
		want      Level
	}{
		"same create":             {untouched, plan{planned(create, "t.n")}, plan{planned(create, "t.n")}, Verified},
		"new create":              {renamed, nil, plan{planned(create, "t.a")}, Failed},
		"create, other value":     {untouched, plan{planned(create, "t.n", `null`, `{"x":"1"}`)}, plan{planned(create, "t.n", `null`, `{"x":"2"}`)}, Failed},
		"create, value now null":  {untouched, plan{planned(create, "t.n", `null`, `{"x":"1"}`)}, plan{planned(create, "t.n", `null`, `{"x":null}`)}, Failed},
		"create, value now known": {renamed, plan{planned(create, "t.n", `null`, `{}`, `{"x":true}`)}, plan{planned(create, "t.n", `null`, `{"x":"A"}`)}, Verified},
		"set in another order": {
			renamed, plan{planned(create, "t.n", `null`, `{"s":["Z",null]}`, `{"s":[false,true]}`)}, plan{planned(create, "t.n", `null`, `{"s":["A","Z"]}`)}, Verified,
		},
		"list in another order": {untouched, plan{planned(create, "t.n", `null`, `{"s":["Z","A"]}`)}, plan{planned(create, "t.n", `null`, `{"s":["A","Z"]}`)}, Failed},
		"normalised document": {
			renamed, plan{planned(create, "t.n", `null`, `{"p":"{\"a\": 1}","d":null}`)}, plan{planned(create, "t.n", `null`, `{"p":"{\"a\":1}","d":""}`)}, Verified,
		},
		"moved and not found": {renamed, plan{planned(destroy, "t.a"), planned(create, "t.b")}, plan{planned(create, "t.b")}, Failed},
		"same update":         {untouched, plan{grows("t.z", "2")}, plan{grows("t.z", "2")}, Verified},
		"update, other value": {untouched, plan{grows("t.z", "2")}, plan{grows("t.z", "3")}, Failed},
		"fewer attributes":    {untouched, plan{planned(update, "t.z", `{"x":1,"y":1}`, `{"x":2,"y":2}`)}, plan{planned(update, "t.z", `{"x":1,"y":2}`, `{"x":2,"y":2}`)}, Verified},
		"more attributes":     {untouched, plan{planned(update, "t.z", `{"x":1,"y":1}`, `{"x":2,"y":1}`)}, plan{planned(update, "t.z", `{"x":1,"y":1}`, `{"x":2,"y":2}`)}, Failed},
		"update to replace":   {untouched, plan{planned(update, "t.z")}, plan{planned(replace, "t.z")}, Failed},
		"replace to update":   {untouched, plan{planned(replace, "t.z", `{"size":1}`, `{"size":2}`)}, plan{grows("t.z", "2")}, Verified},
		"forget to destroy":   {untouched, plan{planned(tfplan.KindForget, "t.z")}, plan{planned(destroy, "t.z")}, Failed},
		"dependant is still replaced": {
			renamed, plan{forcedBy("x", planned(replace, "t.z", `{"x":"1"}`, `{}`, `{"x":true}`))}, plan{forcedBy("x", planned(replace, "t.z", `{"x":"1"}`, `{"x":"2"}`))}, Expected,
		},
		"update moves along": {renamed, plan{grows("t.a", "2")}, plan{grows("t.b", "2")}, Verified},
		"swap":               {stateOf("a Z 1", "z A 1"), plan{grows("t.a", "2"), grows("t.z", "3")}, plan{grows("t.a", "2"), grows("t.z", "3")}, Failed},
		"renamed and edited": {
			renamed, plan{planned(destroy, "t.a", `{"name":"db","size":1}`), planned(create, "t.b", `null`, `{"name":"db","size":2}`)}, plan{grows("t.b", "2")}, Expected,
		},
		"moved to an unlike block": {
			renamed, plan{planned(destroy, "t.a", `{"size":1}`), planned(create, "t.b", `null`, `{"size":2}`)}, plan{grows("t.b", "2")}, Failed,
		},
		"another block fits better": {
			renamed, plan{planned(destroy, "t.a", `{"x":1,"size":1}`), planned(create, "t.b", `null`, `{"x":1,"size":2}`), planned(create, "t.c", `null`, `{"x":1,"size":1}`)},
			plan{grows("t.b", "2")}, Failed,
		},
		"moved to nowhere":       {renamed, plan{planned(destroy, "t.a")}, plan{planned(destroy, "t.b")}, Failed},
		"moved to a wrong block": {renamed, plan{planned(destroy, "t.a")}, plan{planned(replace, "t.b")}, Failed},
		"another's destroy":      {stateOf("a B 1", "z Z 1"), plan{planned(destroy, "t.a", `{"id":"A"}`)}, plan{planned(destroy, "t.a", `{"id":"B"}`)}, Failed},
		"unrelated destroy":      {renamed, plan{planned(destroy, "t.z")}, plan{planned(destroy, "t.z")}, Verified},
		"tainted follows its block": {
			renamed, plan{planned(destroy, "t.a"), planned(create, "t.b")},
			plan{with(planned(replace, "t.b"), func(c *tfplan.Change) { c.Reason = "replace_because_tainted" })}, Expected,
		},
		"moved block made real": {
			renamed, plan{movedFrom("t.a", grows("t.b", "2"))}, plan{grows("t.b", "2")}, Verified,
		},
		"moved back by a block": {
			renamed, nil, plan{movedFrom("t.b", planned(tfplan.KindMove, "t.a"))}, NotVerified,
		},
		"edited value is overwritten": {stateOf("a A 7", "z Z 1"), plan{grows("t.a", "2")}, plan{planned(update, "t.a", `{"size":7}`, `{"size":2}`)}, NotVerified},

		"new output change":     {untouched, nil, plan{planned(output, "output.o", `"x"`, `"y"`)}, Failed},
		"same output change":    {untouched, plan{planned(output, "output.o", `"x"`, `"y"`)}, plan{planned(output, "output.o", `"x"`, `"y"`)}, Verified},
		"output, other value":   {untouched, plan{planned(output, "output.o", `"x"`, `"y"`)}, plan{planned(output, "output.o", `"x"`, `"w"`)}, Failed},
		"output now known":      {renamed, plan{planned(output, "output.o", `"x"`, `null`, `true`)}, plan{planned(output, "output.o", `"x"`, `"A"`)}, Verified},
		"output changes object": {renamed, plan{planned(output, "output.o", `"Z"`, `null`, `true`)}, plan{planned(output, "output.o", `"Z"`, `"A"`)}, Failed},

		"forgotten and created": {
			forgotten, plan{planned(destroy, "t.a", `{"size":1}`), planned(create, "t.b", `null`, `{"size":1}`)}, plan{planned(create, "t.b", `null`, `{"size":1}`)}, Failed,
		},
		"forgotten, and one like it": {
			forgotten, plan{planned(destroy, "t.a", `{"name":"db","size":1}`), planned(create, "t.b", `null`, `{"name":"db","size":2}`)},
			plan{planned(create, "t.b", `null`, `{"name":"db","size":2}`)}, NotVerified,
		},
		"forgotten, and another": {
			forgotten, plan{planned(destroy, "t.a", `{"name":"db","size":1}`), planned(create, "t.b", `null`, `{"name":"web","size":1}`)},
			plan{planned(create, "t.b", `null`, `{"name":"web","size":1}`)}, Verified,
		},
		"forgotten, and its ID in an edited block": {
			forgotten, plan{planned(destroy, "t.a", `{"id":"A","mount":"A","x":1,"y":1}`), planned(create, "t.b", `null`, `{"mount":"A","x":2,"y":2}`, `{"id":true}`)},
			plan{planned(create, "t.b", `null`, `{"mount":"A","x":2,"y":2}`, `{"id":true}`)}, NotVerified,
		},
		"forgotten, and its file in an edited block": {
			forgotten, plan{planned(destroy, "t.a", `{"filename":"f","x":1,"y":1}`), planned(create, "t.b", `null`, `{"filename":"f","x":2,"y":2}`)},
			plan{planned(create, "t.b", `null`, `{"filename":"f","x":2,"y":2}`)}, NotVerified,
		},
		"shift after a removal": {
			stateOf("a Z 1", "z A 1"), plan{planned(replace, "t.a", `{"id":"A"}`), planned(destroy, "t.z", `{"id":"Z"}`)},
			plan{planned(destroy, "t.z", `{"id":"A"}`)}, Expected,
		},
		"shift that spares nothing": {
			stateOf("a Z 1", "z A 1"), plan{planned(replace, "t.a", `{"id":"A"}`), planned(destroy, "t.z", `{"id":"Z"}`)},
			plan{planned(replace, "t.a", `{"id":"Z"}`), planned(destroy, "t.z", `{"id":"A"}`)}, Failed,
		},
		"replaced, and moved to nowhere": {
			renamed, plan{planned(replace, "t.a", `{"id":"A"}`)}, plan{planned(create, "t.a"), planned(destroy, "t.b", `{"id":"A"}`)}, Failed,
		},
		"shift after an insertion": {
			renamed, plan{planned(replace, "t.a", `{"x":1}`, `{"x":2}`), planned(create, "t.b", `null`, `{"x":1}`)},
			plan{planned(create, "t.a", `null`, `{"x":2}`)}, Expected,
		},
		"one ID twice": {stateOf("a Z 1", "z Z 1"), nil, nil, Failed},

		"scratch path, untouched": {renamed, plan{inScratch("t.z")}, plan{inScratch("t.z")}, Verified},
		"scratch path, moved":     {renamed, plan{inScratch("t.a")}, plan{inScratch("t.b")}, NotVerified},
	} {
		if verdict := judged(stored, c.candidate, c.was, c.now); verdict.Level != c.want {
			t.Errorf("%s: got %+v, want %s", name, verdict, c.want)
		}
	}
}

func TestAnIDThatWasSharedBeforeIsNoFault(t *testing.T) {
	t.Parallel()
	if verdict := judged(stateOf("a A 1", "z A 1"), stateOf("a A 2", "z A 1"), nil, nil); verdict.Level != Verified {
		t.Errorf("got %+v", verdict)
	}
}

func TestAnEditAnswersForItsOwnCreatesAndUpdates(t *testing.T) {
	t.Parallel()
	edit := newEdit(
		stateOf("same 1 1", "removed 2 1", "from 3 1", "id 4 1", "size 5 1"),
		stateOf("same 1 1", "to 3 1", "id wrong 1", "size 5 2", "added 6 1"))
	for change, want := range map[string]bool{
		"create t.same": false, "create t.new": false, "create t.added": false,
		"create t.removed": true, "create t.from": true, "create t.to": true, "create t.id": true,
		"update t.size size": true, "update t.size tags": false, "update t.same size": false,
	} {
		words := strings.Fields(change)
		c := tfplan.NewChange(tfplan.Kind(words[0]), words[1], "")
		c.Paths = words[2:]
		if edit.causes(c) != want {
			t.Errorf("%s: want %v", change, want)
		}
	}
}
