package crosscheck

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	tfjson "github.com/hashicorp/terraform-json"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfsurgeon/tfsurgeon/internal/diagnose/doctor"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/tfrun"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

const aws = `provider["registry.terraform.io/hashicorp/aws"]`

func resource(address, provider, attributes string) string {
	addr, _ := statefile.ParseAddr(address)
	return fmt.Sprintf(`{"module":%q,"mode":%q,"type":%q,"name":%q,"provider":%q,"instances":[{"schema_version":1,"attributes":%s}]}`,
		addr.Module, addr.Mode, addr.Type, addr.Name, provider, attributes)
}

func stateOf(t *testing.T, lineage string, resources ...string) *statefile.State {
	t.Helper()
	state, err := statefile.Parse(fmt.Appendf(nil, `{"version":4,"terraform_version":"1.15.5","serial":1,"lineage":%q,"outputs":{},"resources":[%s]}`, lineage, strings.Join(resources, ",")))
	if err != nil {
		t.Fatal(err)
	}
	return state
}

func wantFindings(t *testing.T, findings []doctor.Finding, want ...string) {
	t.Helper()
	var got []string
	for _, f := range findings {
		got = append(got, strings.TrimSpace(fmt.Sprint(f.Severity, " ", f.Code, " ", f.Address)))
	}
	if !slices.Equal(got, want) {
		t.Fatalf("got %q, want %q\n%v", got, want, findings)
	}
}

func TestWhatCountsAsOneObject(t *testing.T) {
	for _, c := range []struct {
		name, kind, provider, a, b string
		within, across             bool
	}{
		{"equal", "aws_vpc", aws, `{"id":"v"}`, `{"id":"v"}`, true, true},
		{"other tags", "aws_vpc", aws, `{"id":"v","tags":{"a":"1"}}`, `{"id":"v","tags":{}}`, true, true},
		{"an older provider stores no region", "aws_vpc", aws, `{"id":"v","region":"a"}`, `{"id":"v"}`, true, true},
		{"OpenTofu's spelling", "aws_vpc", `provider["registry.opentofu.org/hashicorp/aws"]`, `{"id":"v"}`, `{"id":"v"}`, true, true},
		{"one ARN, and one record is stale", "aws_vpc", aws, `{"id":"v","arn":"x","name":"1"}`, `{"id":"v","arn":"x","name":"2"}`, true, true},
		{"one ARN under two aliases", "aws_vpc", aws + ".west", `{"id":"v","arn":"x"}`, `{"id":"v","arn":"x"}`, false, true},
		{"two aliases", "aws_vpc", aws + ".west", `{"id":"v"}`, `{"id":"v"}`, false, false},
		{"two regions", "aws_key_pair", aws, `{"id":"k","region":"a"}`, `{"id":"k","region":"b"}`, false, false},
		{"two accounts", "aws_iam_role", aws, `{"id":"r","arn":"1"}`, `{"id":"r","arn":"2"}`, false, false},
		{"two parents", "aws_lambda_permission", aws, `{"id":"s","function_name":"1"}`, `{"id":"s","function_name":"2"}`, false, false},
		{"a placeholder", "x_y", aws, `{"id":"none"}`, `{"id":"none"}`, false, false},
		{"a timestamp", "time_sleep", aws, `{"id":"2020"}`, `{"id":"2020"}`, false, false},
		{"no ID", "x_y", aws, `{}`, `{}`, false, false},
		{"data sources", "data.aws_vpc", aws, `{"id":"v"}`, `{"id":"v"}`, false, false},
	} {
		a, b := resource(c.kind+".a", aws, c.a), resource(c.kind+".b", c.provider, c.b)
		within := Setting{}.owners(stateOf(t, "1", a, b))
		across := Setting{Others: []Other{{Name: "other", State: stateOf(t, "2", b)}}}.owners(stateOf(t, "1", a))
		if len(within) == 1 != c.within || len(across) == 1 != c.across {
			t.Errorf("%s: within %v, across %v", c.name, within, across)
		}
		for _, f := range slices.Concat(within, across) {
			if f.Class() != doctor.Manual {
				t.Errorf("%s: it has a fix", c.name)
			}
		}
	}
}

func TestASecretIDIsMasked(t *testing.T) {
	const attributes = `{"id":"opensesame","token":"opensesame"}`
	findings := Setting{}.owners(stateOf(t, "1", resource("t_t.a", aws, `{"id":"opensesame"}`), resource("t_t.b", aws, attributes)))
	wantFindings(t, findings, "warning managed-twice t_t.b")
	if strings.Contains(findings[0].Explanation, "opensesame") {
		t.Error(findings[0].Explanation)
	}
}

func TestOtherStatesAreComparedWithEachOther(t *testing.T) {
	vpc := resource("aws_vpc.a", aws, `{"id":"v"}`)
	s := Setting{Others: []Other{{Name: "x", State: stateOf(t, "2", vpc)}, {Name: "y", State: stateOf(t, "2", vpc)}, {Name: "z", State: stateOf(t, "")}}}
	own := stateOf(t, "")
	wantFindings(t, slices.Concat(s.lineages(own), s.owners(own)), "warning shared-lineage", "warning managed-elsewhere aws_vpc.a in x")
}

func rootWith(t *testing.T, files map[string]string) string {
	t.Helper()
	dir := t.TempDir()
	for name, content := range files {
		path := filepath.Join(dir, name)
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(content), 0o600)); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

func TestProviderConfigurations(t *testing.T) {
	s := Setting{RootDir: rootWith(t, map[string]string{
		"main.tf": `
provider "aws" { alias = "west" }
module "m" {
  source    = "./m"
  providers = { aws = aws.west }
}
module "own" { source = "./own" }
module "remote" { source = "acme/remote/aws" }`,
		"m/main.tf": `resource "aws_vpc" "a" {}`, "own/main.tf": `provider "aws" { region = "r" }`,
	})}
	for _, c := range []struct{ address, provider, want string }{
		{"aws_vpc.orphan", aws, ""},
		{"aws_vpc.orphan", aws + ".west", ""},
		{"module.own.aws_vpc.orphan", "module.own." + aws, ""},
		{"data.aws_vpc.orphan", aws + ".old", ""},
		{"aws_vpc.orphan", aws + ".old", "error provider-gone " + aws + ".old"},
		{"module.gone.aws_vpc.a", "module.gone." + aws, "error provider-gone module.gone." + aws},
		{"module.m.aws_vpc.a", aws + ".old", "warning provider-gone " + aws + ".old"},
		{"module.remote.aws_vpc.a", "module.remote." + aws, "note not-checked"},
	} {
		findings := s.providers(stateOf(t, "1", resource(c.address, c.provider, `{}`)))
		wantFindings(t, findings, slices.DeleteFunc([]string{c.want}, func(text string) bool { return text == "" })...)
	}

	state := stateOf(t, "1", resource("aws_vpc.orphan", aws+".old", `{}`), resource("module.m.aws_vpc.a", aws+".old", `{}`))
	outcome, _, err := doctor.Recovery{}.Repair(state.Bytes(), nil, s.Checks()...)
	if err != nil {
		t.Fatal(err)
	}
	if objects := outcome.Remaining.State.Objects(); objects[0].Provider() != aws+".old" || objects[1].Provider() != aws+".west" {
		t.Errorf("only the resource with a block should follow it:\n%s", outcome.Data)
	}
}

func TestSchemas(t *testing.T) {
	port := map[string]*tfjson.SchemaAttribute{"port": {AttributeType: cty.Number}}
	block := &tfjson.SchemaBlock{
		Attributes:   map[string]*tfjson.SchemaAttribute{"tags": {AttributeType: cty.Map(cty.String)}, "named": {AttributeNestedType: &tfjson.SchemaNestedAttributeType{NestingMode: tfjson.SchemaNestingModeMap, Attributes: port}}},
		NestedBlocks: map[string]*tfjson.SchemaBlockType{"rule": {NestingMode: tfjson.SchemaNestingModeSet, Block: &tfjson.SchemaBlock{Attributes: port}}},
	}
	asked := map[string]int{}
	s := Setting{RootDir: rootWith(t, map[string]string{"main.tf": "provider \"aws\" {}\nterraform {\n required_providers {\n z = { source = \"acme/z\" }\n}\n}"}), Schema: func(_, name string) (*tfjson.Schema, error) {
		asked[name]++
		if version, ok := map[string]uint64{"aws_ahead": 0, "aws_level": 1, "aws_behind": 2}[name]; ok {
			return &tfjson.Schema{Version: version, Block: block}, nil
		} else if name == "aws_removed" {
			return nil, &tfrun.TypeNotFoundError{}
		}
		return nil, tfrun.ErrNotCached
	}}
	const other = `provider["registry.terraform.io/acme/z"]`
	state := stateOf(t, "1", resource("aws_ahead.a", aws, `{}`), resource("aws_behind.a", aws, `{"old":1}`),
		resource("aws_level.a", aws, `{"named":{"k":{"port":1,"x":1}},"old":1,"rule":[{"port":1},{"port":2,"y":1}],"tags":{"any":"1"}}`),
		resource("aws_removed.a", aws, `{}`), resource("z_a.a", other, `{}`), resource("z_b.a", other, `{}`))
	checks := s.Checks()
	untouched, _, err := doctor.Recovery{}.Repair(state.Bytes(), nil, checks...)
	if err != nil || len(untouched.Steps) > 0 {
		t.Fatalf("cured without consent: %v, %v", untouched, err)
	}
	wantFindings(t, untouched.Remaining.Findings,
		"error schema-too-new aws_ahead.a", "warning unknown-attribute aws_level.a", "error unknown-type aws_removed.a", "note not-checked")

	outcome, _, err := doctor.Recovery{}.Repair(state.Bytes(), func(f doctor.Finding) (string, error) { return f.Options[0].Name, nil }, checks...)
	if err != nil {
		t.Fatal(err)
	}
	objects := outcome.Remaining.State.Objects()
	if objects[0].SchemaVersion() != 0 || string(objects[2].Attributes()) != `{"named":{"k":{"port":1}},"rule":[{"port":1},{"port":2}],"tags":{"any":"1"}}` {
		t.Errorf("got %s", outcome.Data)
	}
	if slices.Max(slices.Collect(maps.Values(asked))) > 1 || asked["z_b"] > 0 {
		t.Errorf("asked for %v", asked)
	}
}

func TestALargeStateIsSampledAndSaysSo(t *testing.T) {
	resources := []string{resource("t_rare.a", aws, `{"token":"x"}`)}
	for i := range fullSurvey {
		resources = append(resources, resource(fmt.Sprintf("t_common.r%d", i), aws, `{"password":"x"}`))
	}
	findings := Setting{}.SecretNotes(stateOf(t, "1", resources...))
	wantFindings(t, findings, "note holds-secrets t_common.password", "note holds-secrets t_rare.token")
	if !strings.Contains(findings[0].Explanation, "1000 of the 1000 objects sampled from 2000") || strings.Contains(findings[1].Explanation, "sampled") {
		t.Errorf("got %v", findings)
	}
}

func TestAProviderThatIsNotInstalledMayBeMisspelt(t *testing.T) {
	check := newSchemaCheck(Setting{Schema: func(_, _ string) (*tfjson.Schema, error) { return nil, &tfrun.ProviderNotFoundError{} }})
	findings := check.run(stateOf(t, "1", resource("aws_a.a", aws, `{}`)))
	wantFindings(t, findings, "note not-checked")
	if !strings.Contains(findings[0].Cure, "replace-provider registry.terraform.io/hashicorp/aws") {
		t.Error(findings[0].Cure)
	}
}
