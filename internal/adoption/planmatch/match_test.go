package planmatch

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func values(text string) (v Values) {
	if err := decode([]byte(text), &v); err != nil {
		panic(err)
	}
	return v
}

func create(address, text string, edits ...func(*Create)) *Create {
	c := &Create{Kind: Kind{Type: "thing"}, Address: address, Values: values(text)}
	for _, edit := range edits {
		edit(c)
	}
	return c
}

func object(id, text string, edits ...func(*Object)) *Object {
	o := &Object{Kind: Kind{Type: "thing"}, ID: id, Values: values(text)}
	o.Values["id"] = id
	for _, edit := range edits {
		edit(o)
	}
	return o
}

func pending(names ...string) func(*Create) { return func(c *Create) { c.Pending = names } }
func inManagedNet(c *Create)                { c.Parents = map[string]string{"net": "net.main"} }
func theirs(o *Object)                      { o.Excluded = "prod manages it" }
func withIdentity(text string) func(*Object) {
	return func(o *Object) { o.Identity = []byte(text); o.Key = keyOf(o) }
}

// summary is "CAUSE IDS" or, for a match, "BASES ID".
func summary(o Outcome) string {
	var words []string
	for _, e := range o.Evidence {
		if e.Basis != ByValues {
			words = append(words, string(e.Basis))
		}
	}
	if o.Cause != "" {
		words = []string{string(o.Cause)}
	}
	var ids []string
	for _, object := range o.Objects {
		ids = append(ids, object.ID)
	}
	slices.Sort(ids)
	return strings.Join(slices.Concat(words, ids, o.Differing), " ")
}

func TestMatch(t *testing.T) {
	t.Parallel()
	const tagged = `{"cidr":"a","tags":{"Name":"x"}}`
	type creates = []*Create
	type objects = []*Object
	for name, test := range map[string]struct {
		creates creates
		objects objects
		want    string
	}{
		"a tag":                           {creates{create("a", tagged)}, objects{object("1", tagged), object("2", `{"cidr":"a"}`)}, "tag 1"},
		"values alone":                    {creates{create("a", `{"cidr":"a"}`)}, objects{object("1", `{"cidr":"a"}`)}, "weak 1"},
		"nothing known":                   {creates{create("a", `{}`)}, objects{object("1", `{"ip":"a"}`)}, "weak 1"},
		"the provider's tags":             {creates{create("a", `{"tags_all":{"By":"tf"}}`)}, objects{object("1", `{"tags_all":{"By":"tf"}}`)}, "weak 1"},
		"a name that may repeat":          {creates{create("a", `{"name":"web"}`)}, objects{object("sg-1", `{"name":"web"}`)}, "weak sg-1"},
		"a managed parent":                {creates{create("a", `{"net":"n1"}`, inManagedNet)}, objects{object("1", `{"net":"n1"}`), object("2", `{"net":"n2"}`)}, "parent 1"},
		"a parent that no object reports": {creates{create("a", `{"net":"n1"}`, inManagedNet)}, objects{object("1", `{}`)}, "weak 1"},
		"two objects":                     {creates{create("a", tagged)}, objects{object("1", tagged), object("2", tagged)}, "tie 1 2"},
		"two equal creates":               {creates{create("a", tagged), create("b", tagged)}, objects{object("1", tagged)}, "tie 1; tie 1"},
		"a vaguer create":                 {creates{create("a", tagged), create("b", `{"tags":{"Name":"x"}}`)}, objects{object("1", tagged)}, "tie 1; tie 1"},
		"another's object":                {creates{create("a", tagged)}, objects{object("1", tagged, theirs)}, "excluded 1"},
		"another's twin":                  {creates{create("a", tagged)}, objects{object("1", tagged, theirs), object("2", tagged)}, "tag 2"},
		"another's name":                  {creates{create("a", `{"name":"x"}`)}, objects{object("x", `{"name":"x"}`, theirs)}, "excluded x"},
		"one value differs":               {creates{create("a", tagged)}, objects{object("1", `{"cidr":"b","tags":{"Name":"x"}}`)}, "absent 1 cidr"},
		"one more tag":                    {creates{create("a", tagged)}, objects{object("1", `{"cidr":"a","tags":{"Name":"x","Env":"prod"}}`)}, "absent 1 tags"},
		"no tags planned":                 {creates{create("a", `{"cidr":"a","tags":null}`)}, objects{object("1", tagged)}, "absent"},
		"no tags found":                   {creates{create("a", tagged)}, objects{object("1", `{"cidr":"a"}`)}, "absent"},
		"false is a value":                {creates{create("a", `{"public":false}`)}, objects{object("1", `{"public":true}`)}, "absent"},
		"large numbers":                   {creates{create("a", `{"n":9007199254740993}`)}, objects{object("1", `{"n":9007199254740992}`)}, "absent"},
		"other spellings": {
			creates{create("a", `{"tags":{"k":"v"},"n":1.0,"off":false,"password":"p","doc":"{\"a\":1,\"b\":2}","rule":[{"port":null},{"port":2}]}`)},
			objects{object("1", `{"tags":{"k":"v"},"n":1,"off":null,"password":null,"doc":"{ \"b\": 2, \"a\": 1 }","rule":[{"port":2},{"port":1,"id":"r"}]}`)},
			"tag 1",
		},
		"a name that is the ID":   {creates{create("a", `{"name":"x","size":1}`)}, objects{object("x", `{"name":"x","size":2}`)}, "unique-name x"},
		"another object's ID":     {creates{create("a", `{"name":"copy","source":"x"}`)}, objects{object("x", `{"name":"x","source":""}`)}, "absent"},
		"a name that ends the ID": {creates{create("a", `{"name":"x"}`)}, objects{object("arn:1:policy/x", `{"name":"x"}`)}, "unique-name arn:1:policy/x"},
		"an identity": {
			creates{create("a", `{"role":"r","policy":"p"}`)},
			objects{object("1", `{"role":"r","policy":"p"}`, withIdentity(`{"account_id":"9","role":"r","policy":"p"}`))}, "unique-name 1",
		},
		"a region is no identity": {
			creates{create("a", `{"region":"eu"}`)}, objects{object("1", `{"region":"eu"}`, withIdentity(`{"region":"eu","group_id":"1"}`))}, "weak 1",
		},
		"a name outranks values": {creates{create("a", `{"name":"x"}`), create("b", `{}`)}, objects{object("x", `{"name":"x"}`)}, "unique-name x; tie x"},
		"an ID outranks a tie": {
			creates{create("a", tagged, func(c *Create) { c.ID = "2" })}, objects{object("1", tagged), object("2", tagged)}, "id tag 2",
		},
		"an unknown parent":  {creates{create("a", tagged, pending("net"))}, objects{object("1", tagged)}, "waiting 1"},
		"a rival that waits": {creates{create("a", tagged), create("b", tagged, pending("net"))}, objects{object("1", tagged)}, "tie 1; waiting 1"},
		"a rival that waits for another parent": {
			creates{create("a", `{"net":"n1"}`, inManagedNet), create("b", `{}`, pending("net"))}, objects{object("1", `{"net":"n1"}`)}, "parent 1; waiting 1",
		},
		"another provider block": {creates{create("a", tagged, func(c *Create) { c.Provider = "west" })}, objects{object("1", tagged)}, "absent"},
		"one object through two provider blocks": {
			creates{create("a", tagged), create("b", tagged, func(c *Create) { c.Provider = "west" })},
			objects{object("1", tagged), object("1", tagged, func(o *Object) { o.Provider = "west" })}, "tie 1; tie 1",
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			var got []string
			for _, outcome := range Match(test.creates, test.objects) {
				got = append(got, summary(outcome))
			}
			if strings.Join(got, "; ") != test.want {
				t.Errorf("got %q, want %q", got, test.want)
			}
		})
	}
}

func TestEvidenceHoldsNoSensitiveValue(t *testing.T) {
	t.Parallel()
	const text = `{"name":"hush","tags":{"k":"hush"}}`
	c := create("a", text, func(c *Create) { c.Sensitive = map[string]bool{"name": true, "tags": true} })
	got := fmt.Sprint(Match([]*Create{c}, []*Object{object("hush", text)})[0].Evidence)
	if strings.Contains(got, "hush") || !strings.Contains(got, "tags.k = (sensitive)") {
		t.Error(got)
	}
}

func TestNoObjectIsClaimedTwiceInAnyOrder(t *testing.T) {
	t.Parallel()
	random, matches := rand.New(rand.NewPCG(1, 2)), 0
	pick := func(choices ...string) string { return choices[random.IntN(len(choices))] }
	some := func() string {
		return fmt.Sprintf(`{"name":%s,"size":%s,"tags":%s}`, pick(`null`, `"0"`, `"1"`, `"z"`), pick("null", "1", "2"), pick("null", `{"k":"a"}`, `{"k":"b"}`))
	}
	for range 2000 {
		var creates []*Create
		var objects []*Object
		for i := range 4 {
			creates, objects = append(creates, create(fmt.Sprint("c", i), some())), append(objects, object(fmt.Sprint(i), some()))
		}
		theirs(objects[random.IntN(4)])
		pairs := func() map[string]string {
			pairs := map[string]string{}
			for _, outcome := range Match(creates, objects) {
				if outcome.Cause != "" {
					continue
				}
				o := outcome.Objects[0]
				if pairs[o.ID] != "" || o.Excluded != "" || len(outcome.Objects) != 1 {
					t.Fatalf("%s must not claim %+v", outcome.Create.Address, o)
				}
				pairs[o.ID] = outcome.Create.Address
			}
			return pairs
		}
		first := pairs()
		slices.Reverse(creates)
		slices.Reverse(objects)
		if diff := cmp.Diff(first, pairs()); diff != "" {
			t.Fatal(diff)
		}
		matches += len(first)
	}
	if matches < 100 {
		t.Errorf("only %d matches were tried", matches)
	}
}

// accounts give the values of the i-th object and create.
var accounts = map[string]func(i int) string{
	"tagged": func(i int) string {
		return fmt.Sprintf(`{"region":"eu","net":"n%d","tags":{"Env":"prod","Name":"s%d"}}`, i%50, i)
	},
	"named":     func(i int) string { return fmt.Sprintf(`{"region":"eu","name":"o%d"}`, i) },
	"identical": func(int) string { return `{"region":"eu","tags":{"Env":"prod"}}` },
}

func account(shape func(int) string, n int) (creates []*Create, objects []*Object) {
	for i := range 10 * n {
		if objects = append(objects, object(fmt.Sprint("o", i), shape(i))); i%10 == 0 {
			creates = append(creates, create(fmt.Sprint("c", i), shape(i)))
		}
	}
	return creates, objects
}

func TestComparisonsGrowLinearly(t *testing.T) {
	t.Parallel()
	for name, shape := range accounts {
		creates, objects := account(shape, 1000)
		outcomes, compared := match(creates, objects)
		if compared > len(creates)+len(objects) {
			t.Errorf("%s: %d comparisons", name, compared)
		}
		for i, outcome := range outcomes {
			if name == "identical" && outcome.Cause != Tie || name != "identical" && (outcome.Cause != "" || outcome.Objects[0] != objects[10*i]) {
				t.Fatalf("%s: create %d has cause %q", name, i, outcome.Cause)
			}
		}
	}
}

func BenchmarkMatch(b *testing.B) {
	for _, name := range sortedKeys(accounts) {
		for _, n := range []int{100, 1000} {
			b.Run(fmt.Sprintf("%s/%dx%d", name, n, 10*n), func(b *testing.B) {
				creates, objects := account(accounts[name], n)
				for b.Loop() {
					Match(creates, objects)
				}
			})
		}
	}
}
