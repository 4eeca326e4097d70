package tfrun

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	tfjson "github.com/hashicorp/terraform-json"

	"github.com/tfsurgeon/tfsurgeon/internal/dev/testenv"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/tfplan"
)

func (r *Runner) proxied() (sources []string) {
	for p, served := range r.scratch.proxies.started {
		if served != nil {
			sources = append(sources, filepath.Base(p.Source))
		}
	}
	slices.Sort(sources)
	return sources
}

func (p *project) setenvs(entries []string) {
	for _, entry := range entries {
		name, value, _ := strings.Cut(entry, "=")
		p.setenv(name, value)
	}
}

// samePlans compares the plan without a proxy, the first one through it, and a second, which a large provider's answers from memory.
func (p *project) samePlans(state []byte, want map[string]tfplan.Kind, proxied ...string) {
	document := func(r *Runner, in Input) (decoded map[string]any) {
		plan := *wantPlan(p.t, r, in, want).JSON
		plan.Timestamp = ""
		// Terraform lists these in no order.
		slices.SortFunc(plan.RelevantAttributes, func(a, b tfjson.ResourceAttribute) int { return strings.Compare(fmt.Sprint(a), fmt.Sprint(b)) })
		encoded, err := json.Marshal(plan)
		must(p.t, err)
		must(p.t, json.Unmarshal(encoded, &decoded))
		return decoded
	}
	p.setenv("TFSURGEON_PROXY", "off")
	direct := p.runner(Root{})
	wanted := document(direct, Input{State: state})
	equal(p.t, nil, direct.proxied())

	p.setenv("TFSURGEON_PROXY", "always")
	r := p.runner(Root{})
	equal(p.t, wanted, document(r, Input{State: state}))
	equal(p.t, wanted, document(r, Input{State: append(slices.Clone(state), '\n')}))
	equal(p.t, proxied, r.proxied())

	dir := r.scratch.dir
	must(p.t, r.Close())
	equal(p.t, nil, processesIn(dir))
}

func TestAProxyChangesNoPlan(t *testing.T) {
	eachTool(t, func(t *testing.T, tool string) {
		other := t.TempDir()
		p := newProject(t, tool, files{
			"note.txt": "read from the module's folder",
			"child/main.tf": `
terraform {
  required_providers {
    local = { source = "hashicorp/local", version = "~> 2" }
  }
}
data "local_file" "note" { filename = "note.txt" }
resource "random_pet" "p" { keepers = { note = data.local_file.note.content } }
output "found" { value = provider::local::direxists("child") }`,
			"main.tf": fmt.Sprintf(`
provider "fixture" {
  alias  = "other"
  folder = %q
}
resource "fixture_cluster" "here" {
  count = 6
  name  = "here${count.index}"
  nodes = {}
}
resource "fixture_cluster" "there" {
  provider = fixture.other
  name     = "there"
  nodes    = {}
}
resource "fixture_cluster" "gone" {
  provider = fixture.other
  name     = "gone"
  nodes    = {}
}
ephemeral "random_password" "e" { length = 8 }
module "child" { source = "./child" }
output "found" { value = module.child.found }
output "gone" { value = fixture_cluster.gone.id }`, other),
		})
		p.UseFixtureProvider()
		state := p.apply()
		must(t, os.Remove(filepath.Join(other, p.MustRun("output", "-raw", "gone").Stdout+".json")))
		p.Write("import.tf", "import {\n to = random_id.i\n id = \"AAAAAQ\"\n}\nresource \"random_id\" \"i\" { byte_length = 4 }\n")
		p.samePlans(state, map[string]tfplan.Kind{
			"fixture_cluster.gone": tfplan.KindCreate, "output.gone": tfplan.KindOutputOnly, "random_id.i": tfplan.KindImport,
		}, "fixture", "local", "random")
	})
}

func TestEachProviderInstanceHasAProcess(t *testing.T) {
	p := newProject(t, "tofu", files{"main.tf": fmt.Sprintf(`
provider "fixture" {
  alias    = "each"
  for_each = { a = %q, b = %q }
  folder   = each.value
}
resource "fixture_cluster" "c" {
  for_each = toset(["a", "b"])
  provider = fixture.each[each.key]
  name     = each.key
  nodes    = {}
}`, t.TempDir(), t.TempDir())})
	p.UseFixtureProvider()
	p.samePlans(p.apply(), nil, "fixture")
}

const twoAccounts = `
provider "aws" {}
provider "aws" {
  alias = "other"
  assume_role { role_arn = "arn:aws:iam::111111111111:role/other" }
}
data "aws_partition" "other" { provider = aws.other }
`

// requestsToSignIn counts the requests of a plain plan that configures the providers of twoAccounts and reads no object.
func requestsToSignIn(t *testing.T, moto *testenv.Moto) int {
	p := newProject(t, "terraform", files{"main.tf": twoAccounts + `data "aws_partition" "here" {}`})
	p.setenvs(moto.Env())
	p.Init()
	before := len(moto.Requests())
	p.MustRun("plan")
	return len(moto.Requests()) - before
}

func TestAProxyKeepsTwoAccountsApartAndReadsOnce(t *testing.T) {
	moto := testenv.StartMoto(t)
	signIn := requestsToSignIn(t, moto)
	p := newProject(t, "terraform", files{"main.tf": twoAccounts + `
resource "aws_iam_user" "here" { name = "here" }
resource "aws_iam_user" "there" {
  provider = aws.other
  name     = "there"
  tags     = { partition = data.aws_partition.other.partition }
}
resource "aws_cloudwatch_log_group" "drifted" {
  name              = "drifted"
  retention_in_days = 30
}`})
	p.setenvs(moto.Env())
	state := p.apply()
	retain := func(days int) {
		moto.Python(t, fmt.Sprintf(`boto3.client("logs").put_retention_policy(logGroupName="drifted", retentionInDays=%d)`, days))
	}

	r := p.runner(Root{})
	wantPlan(t, r, Input{State: state}, nil)
	equal(t, []string{"aws"}, r.proxied())
	retain(90)
	requests := len(moto.Requests())
	wantPlan(t, r, Input{State: append(slices.Clone(state), '\n')}, nil)
	// Each plan configures its providers afresh, so it signs in again. It must ask for nothing else.
	equal(t, requests+signIn, len(moto.Requests()))

	// The same stored object, under a block of the other account.
	elsewhere := strings.Replace(p.Read("main.tf"), `"here" { name = "here" }`, "\"here\" {\n provider = aws.other\n name = \"here\"\n}", 1)
	wantPlan(t, r, Input{State: state, Files: map[string][]byte{"main.tf": []byte(elsewhere)}}, map[string]tfplan.Kind{"aws_iam_user.here": tfplan.KindCreate})

	drift := map[string]tfplan.Kind{"aws_cloudwatch_log_group.drifted": tfplan.KindUpdate}
	wantPlan(t, r, Input{State: state, Again: true}, drift)
	must(t, r.Forget())
	wantPlan(t, r, Input{State: state}, drift)

	p.samePlans(state, drift, "aws")
}

func TestAProxyChangesNoPlanOfKubernetesOrVault(t *testing.T) {
	cluster := testenv.StartCluster(t)
	vault := testenv.StartVault(t)
	p := newProject(t, "terraform", files{"main.tf": `
resource "kubernetes_config_map_v1" "c" {
  metadata { name = "settings" }
  data = { a = "b" }
}
resource "vault_policy" "p" {
  name   = "readers"
  policy = "path \"secret/*\" { capabilities = [\"read\"] }"
}`})
	p.setenvs(append(cluster.Env(), vault.Env()...))
	state := p.apply()
	vault.Do(t, "PUT", "sys/policies/acl/readers", `{"policy": "path \"other\" { capabilities = [\"read\"] }"}`)
	p.samePlans(state, map[string]tfplan.Kind{"vault_policy.p": tfplan.KindUpdate}, "kubernetes", "vault")
}

// newClusterProject has one object, whose file it returns, behind a proxy.
func newClusterProject(t *testing.T, tool string) (p *project, state []byte, object string) {
	p = newProject(t, tool, files{"main.tf": "resource \"fixture_cluster\" \"c\" {\n name = \"c\"\n nodes = {}\n}\noutput \"id\" { value = fixture_cluster.c.id }\n"})
	folder := p.UseFixtureProvider()
	state = p.apply()
	p.setenv("TFSURGEON_PROXY", "always")
	return p, state, filepath.Join(folder, p.MustRun("output", "-raw", "id").Stdout+".json")
}

func TestAFailedReadIsNotRepeatedFromMemory(t *testing.T) {
	vault := testenv.StartVault(t)
	p := newProject(t, "terraform", files{"main.tf": `data "vault_kv_secret" "s" { path = "kv/late" }`})
	p.setenvs(vault.Env())
	p.Init()
	vault.Do(t, "POST", "sys/mounts/kv", `{"type": "kv"}`)
	r := p.runner(Root{})
	_, err := r.Plan(t.Context(), Input{})
	_ = as[*Error](t, err)
	equal(t, []string{"vault"}, r.proxied())
	vault.Do(t, "POST", "kv/late", `{"a": "b"}`)
	wantPlan(t, r, Input{}, nil)
}

func TestAPlanDoesNotInheritAnExpiredToken(t *testing.T) {
	p := newProject(t, "terraform", files{"main.tf": `
provider "vault" { max_lease_ttl_seconds = 3 }
resource "vault_policy" "a" {
  name   = "a"
  policy = "# a"
}`})
	p.setenvs(testenv.StartVault(t).Env())
	state := p.apply()
	r := p.runner(Root{})
	wantPlan(t, r, Input{State: state}, nil)
	time.Sleep(4 * time.Second)
	wantPlan(t, r, Input{State: bytes.Replace(state, []byte("# a"), []byte("# b"), 1)}, nil)
}

func TestTwoEqualReadsInOnePlanGetTheirOwnAnswers(t *testing.T) {
	vault := testenv.StartVault(t)
	vault.Do(t, "POST", "sys/mounts/transit", `{"type": "transit"}`)
	vault.Do(t, "POST", "transit/keys/k", `{}`)
	p := newProject(t, "terraform", files{"main.tf": `
data "vault_transit_encrypt" "text" {
  count     = 20
  backend   = "transit"
  key       = "k"
  plaintext = "same"
}
output "distinct" { value = length(distinct(data.vault_transit_encrypt.text[*].ciphertext)) == 20 }`})
	p.setenvs(vault.Env())
	p.Init()
	r := p.runner(Root{})
	for _, in := range []Input{{}, {OneAtATime: true}} {
		plan, err := r.Plan(t.Context(), in)
		must(t, err)
		equal[any](t, true, plan.JSON.OutputChanges["distinct"].After)
	}
}

func TestASmallProviderBesideALargeOneIsNotToldOfTheProxies(t *testing.T) {
	p := newProject(t, "terraform", files{"main.tf": `
provider "vault" {}
data "local_sensitive_file" "environment" { filename = "/proc/self/environ" }
output "told" { value = nonsensitive(strcontains(data.local_sensitive_file.environment.content, "TF_REATTACH")) }`})
	p.Init()
	plan, err := p.runner(Root{}).Plan(t.Context(), Input{})
	must(t, err)
	equal[any](t, false, plan.JSON.OutputChanges["told"].After)
}

func TestAFileThatAPlanWritesIsReadAgain(t *testing.T) {
	p := newProject(t, "terraform", files{"main.tf": `
resource "terraform_data" "text" { input = "one" }
data "archive_file" "z" {
  type                    = "zip"
  source_content          = terraform_data.text.id
  source_content_filename = "text"
  output_path             = "${path.module}/z.zip"
}
data "local_file" "z" { filename = data.archive_file.z.output_path }
resource "terraform_data" "deploy" { triggers_replace = data.local_file.z.content_sha256 }
output "id" { value = terraform_data.text.id }`})
	p.apply("-target=terraform_data.text")
	state := p.apply()
	p.setenv("TFSURGEON_PROXY", "always")
	r := p.runner(Root{})
	edited := bytes.ReplaceAll(state, []byte(p.MustRun("output", "-raw", "id").Stdout), []byte("other"))
	wantPlan(t, r, Input{State: edited}, map[string]tfplan.Kind{"terraform_data.deploy": tfplan.KindReplace})
	wantPlan(t, r, Input{State: state}, nil)
}

func TestACrashBehindAProxyIsReportedAsWithoutOne(t *testing.T) {
	p, state, object := newClusterProject(t, "terraform")
	whole, err := os.ReadFile(object)
	must(t, err)
	for _, mode := range []proxyMode{proxyNone, proxyAll} {
		p.setenv("TFSURGEON_PROXY", string(mode))
		must(t, os.WriteFile(object, []byte("panic"), 0o600))
		r := p.runner(Root{})
		_, err = r.Plan(t.Context(), Input{State: state})
		failure := as[*Error](t, err)
		// Terraform words it by whether it sees the process or the connection end first.
		if summary := failure.Errors()[0].Summary; summary != "Plugin did not respond" && summary != "Request cancelled" {
			t.Errorf("%s: the crash is reported as %q", mode, summary)
		}
		equal(t, "panic: the cluster's file says so", failure.Panic())
		equal(t, "fixture_cluster.c", failure.CrashedAt())
		must(t, os.WriteFile(object, whole, 0o600))
		wantPlan(t, r, Input{State: state}, nil)
	}
}

func TestAProxyPassesNoApplyOn(t *testing.T) {
	p, state, object := newClusterProject(t, "terraform")
	r := p.runner(Root{})
	wantPlan(t, r, Input{State: state}, nil)
	reattach, err := json.Marshal(r.scratch.reattach(t.Context()))
	must(t, err)
	p.Env = append(p.Env, "TF_REATTACH_PROVIDERS="+string(reattach))
	result := p.Run("destroy", "-auto-approve", "-no-color")
	if result.Code == 0 || !strings.Contains(result.Stderr, "ApplyResourceChange") || !exists(object) {
		t.Errorf("the object is there: %t\n%s", exists(object), result)
	}
	folder, err := os.Stat(r.scratch.base)
	must(t, err)
	equal(t, os.FileMode(0o700), folder.Mode().Perm())
}

func TestAMistypedTypeGetsTerraformsSuggestion(t *testing.T) {
	p := newProject(t, "terraform", files{"main.tf": `resource "random_pett" "p" {}`})
	p.Init()
	p.setenv("TFSURGEON_PROXY", "always")
	_, err := p.runner(Root{}).Plan(t.Context(), Input{})
	if failure := as[*Error](t, err); !strings.Contains(failure.Error(), `Did you mean "random_pet"`) {
		t.Error(failure)
	}
}

func TestAProxyServesOnlyWhatTheLockFileAndTheConstraintsAllow(t *testing.T) {
	eachTool(t, func(t *testing.T, tool string) {
		p := newProject(t, tool, files{"main.tf": `module "m" { source = "./m" }`, "m/main.tf": `resource "random_pet" "p" {}`})
		state := p.apply()
		p.setenv("TFSURGEON_PROXY", "always")
		// The only copy of the provider is then the module's own, so that no init can replace it.
		installed := installedProviders(p.Dir, dataDir(p.Dir))[0].executable
		program, err := os.ReadFile(installed)
		must(t, err)
		must(t, os.RemoveAll(filepath.Dir(installed)))
		must(t, os.Mkdir(filepath.Dir(installed), 0o700))
		must(t, os.WriteFile(installed, program, 0o700))
		noMirror := filepath.Join(t.TempDir(), "empty.tfrc")
		must(t, os.WriteFile(noMirror, fmt.Appendf(nil, "provider_installation {\n filesystem_mirror { path = %q }\n}\n", t.TempDir()), 0o600))
		p.setenv("TF_CLI_CONFIG_FILE", noMirror)

		root := Root{Home: t.TempDir()}
		r := p.runner(root)
		wantPlan(t, r, Input{State: state}, nil)
		equal(t, []string{"random"}, r.proxied())
		must(t, r.Close())

		for _, constraint := range []string{`random = "~> 2"`, `mine = { source = "hashicorp/random", version = ">= 99" }`} {
			versions := fmt.Appendf(nil, "terraform {\n required_providers {\n %s\n }\n}\n", constraint)
			_, err = p.runner(root).Plan(t.Context(), Input{State: state, Files: map[string][]byte{"m/versions.tf": versions}})
			if err == nil {
				t.Errorf("planned in spite of %s", constraint)
			}
		}

		before, err := os.Stat(installed)
		must(t, err)
		program[len(program)-1]++
		must(t, os.WriteFile(installed, program, 0o700))
		must(t, os.Chtimes(installed, before.ModTime(), before.ModTime()))
		if _, err = p.runner(root).Plan(t.Context(), Input{State: state}); err == nil {
			t.Error("planned with a provider that has been tampered with")
		}
	})
}

func TestNoProxyBehindAWrapperOrWithOverrides(t *testing.T) {
	genuine := Binary{Path: testenv.Tool(t, "terraform"), Version: "1.15.5"}
	dir := t.TempDir()
	must(t, os.WriteFile(filepath.Join(dir, "terraform"), []byte("#!/bin/sh\n"), 0o700))
	must(t, os.WriteFile(filepath.Join(dir, ".terraformrc"), []byte("provider_installation {\n dev_overrides {}\n}\n"), 0o600))
	for name, c := range map[string]struct {
		env    map[string]string
		binary Binary
		want   proxyMode
	}{
		"by default": {nil, genuine, proxyLarge},
		"a wrapper":  {nil, Binary{Path: filepath.Join(dir, "terraform"), Version: genuine.Version}, proxyNone},
		"an old one": {nil, Binary{Path: genuine.Path, Version: "1.4.7"}, proxyNone},
		"overrides":  {map[string]string{"HOME": dir}, genuine, proxyNone},
		"mistyped":   {map[string]string{"TFSURGEON_PROXY": "no"}, genuine, ""},
	} {
		if got, err := chooseProxyMode(c.env, c.binary); got != c.want || (err != nil) != (c.want == "") {
			t.Errorf("%s: got %q, %v", name, got, err)
		}
	}
}
