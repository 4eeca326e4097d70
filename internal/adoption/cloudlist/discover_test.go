package cloudlist

import (
	"encoding/json"
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	tfjson "github.com/hashicorp/terraform-json"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfsurgeon/tfsurgeon/internal/terraform/tfplan"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/tfrun"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

var listBlock = regexp.MustCompile(`(?s)list "(\w+)" "(\w+)" \{.*?config \{\n(.*?)\}`)

// faulty answers queries as Terraform does when the list of x_broken has the given fault.
func faulty(fault string) func([]byte) (*tfrun.QueryResult, error) {
	return func(file []byte) (*tfrun.QueryResult, error) {
		result := &tfrun.QueryResult{Found: map[string][]tfrun.Listed{}, Ended: map[string]bool{}}
		for _, at := range listBlock.FindAllSubmatchIndex(file, -1) {
			name, arguments := string(file[at[2]:at[3]]), strings.TrimSpace(string(file[at[6]:at[7]]))
			address := "list." + name + "." + string(file[at[4]:at[5]])
			result.Ended[address] = name != "x_broken"
			if name != "x_broken" {
				id, _ := json.Marshal(name + "(" + strings.ReplaceAll(arguments, `"`, "") + ")")
				result.Found[address] = []tfrun.Listed{{Identity: fields{"id": id}, Values: fmt.Appendf(nil, `{"id":%s}`, id)}}
				continue
			}
			d := tfplan.Diagnostic{Severity: tfplan.SeverityError, Summary: fault}
			switch fault {
			case "hang":
				result.Stalled = true
				continue
			case "denied":
				d.Address = address
			case "invalid":
				d.Range = &tfjson.Range{Filename: tfrun.QueryFile, Start: tfjson.Pos{Line: 2 + strings.Count(string(file[:at[0]]), "\n")}}
				return &tfrun.QueryResult{Failure: &tfrun.Error{Diagnostics: []tfplan.Diagnostic{d}}}, nil
			}
			result.Failure = &tfrun.Error{Diagnostics: []tfplan.Diagnostic{d}, Crashed: fault == "crash"}
		}
		if fault == "crash" && result.Failure != nil {
			for address := range result.Ended {
				result.Ended[address] = false
			}
		}
		return result, nil
	}
}

func TestAFailingListCostsOnlyItsTypeAndItsChildren(t *testing.T) {
	t.Parallel()
	for fault, reason := range map[string]string{"denied": "denied", "invalid": "invalid", "hang": "no answer", "crash": "crashed", "nameless": "nameless"} {
		t.Run(fault, func(t *testing.T) {
			t.Parallel()
			w := newWalk(t.Context(), Options{}, faulty(fault))
			for name, argument := range map[string]string{
				"x_app": "", "x_broken": "", "x_broken_part": "broken_id", "x_lb": "",
				"x_lb_listener": "load_balancer_id", "x_lb_listener_rule": "listener_id", "x_odd": "namespace",
			} {
				attributes := map[string]*tfjson.SchemaAttribute{argument: {AttributeType: cty.String, Required: argument != ""}}
				w.schemas[kind{"x", name}] = &tfjson.Schema{Block: &tfjson.SchemaBlock{Attributes: attributes}}
			}
			if err := w.walk(); err != nil {
				t.Fatal(err)
			}
			listing := w.listing()
			var ids []string
			for _, o := range listing.Objects {
				ids = append(ids, fieldsOf(o.Values).text("id"))
			}
			listener := "x_lb_listener(load_balancer_id = x_lb())"
			if diff := cmp.Diff([]string{"x_app()", "x_lb()", listener, "x_lb_listener_rule(listener_id = " + listener + ")"}, ids); diff != "" {
				t.Error(diff)
			}
			want := regexp.MustCompile(`^\[\{x_broken x [^}]*` + reason + `[^}]* true\} \{x_broken_part x its parent[^}]* true\} \{x_odd x [^}]*namespace false\}\]$`)
			if got := fmt.Sprint(listing.Unlisted); !want.MatchString(got) {
				t.Errorf("unlisted: %s", got)
			}
		})
	}
}

func TestManagedTellsObjectsApart(t *testing.T) {
	t.Parallel()
	listed := Object{
		Type: "aws_lb", Identity: fieldsOf([]byte(`{"name":"a","port":80,"region":"east"}`)),
		Values: []byte(`{"id":"a/80","name":"a","port":80,"region":"east"}`),
	}
	for _, c := range []struct {
		name, mode, resourceType, instance string
		want                               bool
	}{
		{"identity", "managed", "aws_lb", `"identity":{"name":"a","port":80,"region":"east"},"attributes":{"id":"other"}`, true},
		{"ID", "managed", "aws_lb", `"attributes":{"id":"a/80"}`, true},
		{"an old state's made-up ID", "managed", "aws_lb", `"attributes":{"id":"a-2019","name":"a","port":80}`, true},
		{"a synonym", "managed", "aws_alb", `"attributes":{"id":"a/80"}`, true},
		{"a sibling", "managed", "aws_lb", `"attributes":{"id":"a/81","name":"a","port":81}`, false},
		{"another region's identity", "managed", "aws_lb", `"identity":{"name":"a","port":80,"region":"west"},"attributes":{"id":"a/80"}`, false},
		{"another region", "managed", "aws_lb", `"attributes":{"id":"a/80","region":"west"}`, false},
		{"another type", "managed", "aws_elb", `"attributes":{"id":"a/80"}`, false},
		{"a data source", "data", "aws_lb", `"attributes":{"id":"a/80"}`, false},
	} {
		state, err := statefile.Parse(fmt.Appendf(nil, `{"version":4,"serial":1,"lineage":"l","resources":[{"mode":%q,"type":%q,"name":"n",
			"provider":"provider[\"registry.terraform.io/hashicorp/aws\"]","instances":[{%s}]}]}`, c.mode, c.resourceType, c.instance))
		if err != nil {
			t.Fatal(err)
		}
		var managed Managed
		managed.Add("here", state)
		if _, got := managed.Find(listed); got != c.want {
			t.Errorf("%s: found is %t", c.name, got)
		}
	}
}

func TestARecordIsKnownWithOrWithoutItsFinalDot(t *testing.T) {
	t.Parallel()
	record, w := kind{"aws", "aws_route53_record"}, newWalk(t.Context(), Options{}, nil)
	w.keep(list{kind: record}, []tfrun.Listed{{Identity: fieldsOf([]byte(`{"name":"a.example.","type":"A"}`))}})
	listed := w.objects[record][0]
	if got := string(listed.Row().Identity); got != `{"name":"a.example","type":"A"}` {
		t.Errorf("identity: %s", got)
	}
	for _, name := range []string{"a.example", "a.example."} {
		state, err := statefile.Parse(fmt.Appendf(nil, `{"version":4,"serial":1,"lineage":"l","resources":[{"mode":"managed","type":%q,"name":"n",
			"provider":"provider[\"registry.terraform.io/hashicorp/aws\"]","instances":[{"attributes":{"name":%q,"type":"A"}}]}]}`, record.name, name))
		if err != nil {
			t.Fatal(err)
		}
		var managed Managed
		managed.Add("here", state)
		if _, ok := managed.Find(listed); !ok {
			t.Errorf("%s is not recognised", name)
		}
	}
}
