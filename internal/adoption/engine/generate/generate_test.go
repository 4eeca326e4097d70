package generate

import (
	"encoding/json"
	"strings"
	"testing"

	tfjson "github.com/hashicorp/terraform-json"

	"github.com/tfsurgeon/tfsurgeon/internal/adoption/engine/schema"
	"github.com/tfsurgeon/tfsurgeon/internal/object/attr"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/tfconfig"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

const testSchema = `{"block":{"attributes":{
 "id":{"type":"string","optional":true,"computed":true}, "arn":{"type":"string","computed":true},
 "name":{"type":"string","required":true}, "comment":{"type":"string","optional":true},
 "zone":{"type":"string","optional":true,"computed":true}, "zone_id":{"type":"string","optional":true,"computed":true},
 "pool":{"type":"string","optional":true}, "mask":{"type":"number","optional":true},
 "value":{"type":"string","optional":true,"sensitive":true}, "plain_value":{"type":"string","optional":true},
 "tags":{"type":["map","string"],"optional":true}, "tags_all":{"type":["map","string"],"optional":true,"computed":true},
 "route":{"type":["set",["object",{"v4":"string","v6":"string"}]],"optional":true}},
 "block_types":{"failover":{"nesting_mode":"list","block":{"attributes":{
  "mode":{"type":"string","required":true},"weight":{"type":"number","optional":true}}}}}}}`

func draft(t *testing.T, object string) *Draft {
	t.Helper()
	var s tfjson.Schema
	if err := json.Unmarshal([]byte(testSchema), &s); err != nil {
		t.Fatal(err)
	}
	v, err := attr.Decode([]byte(object))
	if err != nil {
		t.Fatal(err)
	}
	return New(schema.Resource(&s), v.(attr.Object))
}

// text renders a draft on one line, without comments.
func text(d *Draft) string {
	var words []string
	rendered := tfconfig.Render(d.Block(func(statefile.Path, any) (tfconfig.Expr, bool) { return "", false }))
	for line := range strings.Lines(string(rendered)) {
		if !strings.HasPrefix(strings.TrimSpace(line), "#") {
			words = append(words, strings.Fields(line)...)
		}
	}
	return strings.Join(words, " ")
}

func on(argument, text string) Complaint {
	return Complaint{tfconfig.Place{Argument: argument}, text}
}

func TestFirstDraft(t *testing.T) {
	for object, want := range map[string]string{
		`{"id":"i","arn":"a","name":"${n}","comment":"","mask":0,"pool":null,"tags":{"k":""},"tags_all":{"k":""},"failover":[{"mode":null}]}`: `name = "$${n}" tags = { k = "" }`,
		`{"name":"n","route":[{"v4":"a","v6":""}]}`: `name = "n" route = [ { v4 = "a" v6 = null }, ]`,
		`{"name":null}`: `name = "PLACEHOLDER" lifecycle { ignore_changes = [name] }`,
	} {
		if got := text(draft(t, object)); got != want {
			t.Errorf("%s\n got %s\nwant %s", object, got, want)
		}
	}
}

func TestRepair(t *testing.T) {
	for name, c := range map[string]struct {
		object     string
		complaints []Complaint
		want       string
	}{
		"both sides of a conflict": {`{"name":"n","zone":"a","zone_id":"b"}`,
			[]Complaint{on("zone", `"zone": conflicts with zone_id`), on("zone_id", `"zone_id": conflicts with zone`)}, `name = "n" zone = "a"`},
		"three rivals": {`{"name":"n","zone":"a","zone_id":"b","failover":[{"mode":"m"}]}`,
			[]Complaint{on("", "\"failover\": only one of `failover,zone,zone_id` can be specified")}, `name = "n" zone = "a"`},
		"a partner is empty": {`{"name":"n","pool":"p","mask":0}`,
			[]Complaint{on("pool", "\"pool\": all of `mask,pool` must be specified")}, `mask = 0 name = "n" pool = "p"`},
		"a partner is unknown": {`{"name":"n","pool":"p"}`,
			[]Complaint{on("pool", "\"pool\": all of `mask,pool` must be specified")}, `name = "n"`},
		"a refused value": {`{"name":"n","mask":9}`,
			[]Complaint{on("mask", `expected mask to be in the range (1 - 2), got 9`)}, `name = "n"`},
		"one of, never returned": {`{"name":"n"}`,
			[]Complaint{on("", "\"plain_value\": one of `plain_value,value` must be specified"), on("", "\"value\": one of `plain_value,value` must be specified")},
			`name = "n" value = "PLACEHOLDER" lifecycle { ignore_changes = [value] }`},
		"nested and never returned": {`{"name":"n","failover":[{"weight":1}]}`,
			[]Complaint{on("", `The argument "failover.0.mode" is required, but no definition was found.`)},
			`name = "n" failover { mode = "PLACEHOLDER" weight = 1 } lifecycle { ignore_changes = [failover[0].mode] }`},
		"a chain of conflicts": {`{"name":"n","pool":"p","zone":"a","zone_id":"b"}`,
			[]Complaint{on("zone_id", `"zone_id": conflicts with zone`), on("pool", `"pool": conflicts with zone_id`), on("zone", `"zone": conflicts with pool`)}, `name = "n" pool = "p"`},
		"a required value is refused": {`{"name":"alias/aws/s3"}`,
			[]Complaint{on("name", `"name" must begin with 'alias/' and not be reserved`)}, `name = "alias/placeholder" lifecycle { ignore_changes = [name] }`},
		"a required value's partner is never returned": {`{"name":"n"}`,
			[]Complaint{on("name", "\"name\": all of `name,pool` must be specified")}, `name = "n" pool = "PLACEHOLDER" lifecycle { ignore_changes = [pool] }`},
		"too few blocks": {`{"name":"n","failover":[{"mode":"m"}]}`,
			[]Complaint{on("", "Insufficient failover blocks\nAt least 2 \"failover\" blocks are required.")},
			`name = "n" failover { mode = "m" } failover { mode = "m" } lifecycle { ignore_changes = [failover] }`},
		"a refused placeholder": {`{}`,
			[]Complaint{on("name", `expected name to be one of ["A" "B"], got PLACEHOLDER`)}, `name = "A" lifecycle { ignore_changes = [name] }`},
	} {
		d := draft(t, c.object)
		if !d.Repair(c.complaints) || text(d) != c.want {
			t.Errorf("%s\n got %s\nwant %s", name, text(d), c.want)
		}
	}
}

func TestPadsASetWithDistinctItems(t *testing.T) {
	set := &schema.Node{Kind: schema.Set, Required: true, Elem: &schema.Node{Kind: schema.String, Optional: true}}
	d := New(&schema.Node{Kind: schema.Object, Fields: map[string]*schema.Node{"subnets": set}}, attr.Object{"subnets": []any{"s"}})
	d.Repair([]Complaint{on("subnets", "Not enough list items\nAttribute subnets requires 3 item minimum, but config has only 1 declared.")})
	if want := `subnets = ["s", "s1", "s2"] lifecycle { ignore_changes = [subnets] }`; text(d) != want {
		t.Errorf("got %s", text(d))
	}
}

func TestPlaceholdersRunOut(t *testing.T) {
	d, attempts := draft(t, `{"name":"n"}`), 0
	for ; d.Repair([]Complaint{on("name", "name is wrong")}) && attempts < 20; attempts++ {
		if !strings.Contains(text(d), "ignore_changes = [name]") {
			t.Fatalf("a plan would send the placeholder: %s", text(d))
		}
	}
	if attempts != len(textPlaceholders) {
		t.Errorf("%d attempts", attempts)
	}
}

func TestRemediesRunOut(t *testing.T) {
	d := draft(t, `{"name":"n","comment":"","tags":{"a.b":"c"}}`)
	comment, tag := attr.Top("comment"), attr.Member(attr.Top("tags"), "a.b")
	if !d.Match(comment) || d.Match(comment) || d.Match(attr.Top("arn")) {
		t.Error("an empty value should be set once, and a computed one never")
	}
	d.Ignore(tag, "why")
	if want := `comment = "" name = "n" tags = { "a.b" = "c" } lifecycle { ignore_changes = [tags["a.b"]] }`; text(d) != want {
		t.Errorf("got %s", text(d))
	}
	if !d.Ignore(tag, "why") || !strings.Contains(text(d), "[tags]") || d.Ignore(tag, "why") {
		t.Errorf("ignore_changes should widen to the argument and no further: %s", text(d))
	}
}
