package e2e_test

import (
	"maps"
	"regexp"
	"strings"
	"testing"

	"github.com/tfsurgeon/tfsurgeon/internal/dev/testenv"
)

const emptyVaultProvider = "provider \"vault\" {}\n"

func TestAMaskedPasswordIsNotTakenForTheRealOne(t *testing.T) {
	t.Parallel()
	const (
		address = "vault_database_secret_backend_connection.pg"
		path    = "postgresql[0].connection_url"
		realURL = "postgresql://u:not-a-real-password@127.0.0.1:9/shop"
	)
	vault := testenv.StartVault(t)
	vault.Do(t, "POST", "sys/mounts/db", `{"type": "database"}`)
	vault.Do(t, "POST", "db/config/pg", `{"plugin_name": "postgresql-database-plugin", "verify_connection": false, "connection_url": "`+realURL+`"}`)
	p := newAdoptee(t, "terraform", map[string]string{"main.tf": emptyVaultProvider}, vault.Env()...)
	p.writesNothing(2, "reads "+path+" as a mask", address, "db/config/pg", "--yes")
	p.writesNothing(2, "--allow-unread-value", address, "db/config/pg", "--yes", "--emit")

	p.MustSurgeon("adopt", address, "db/config/pg", "--yes", "--allow-unread-value", path)
	p.MustSurgeon("undo", "--yes")

	result := p.MustSurgeon("adopt", address, "db/config/pg", "--yes", "--set", path+"="+realURL)
	p.says(result, "Verified")
	if strings.Contains(result.Stdout+result.Stderr+p.Read("adopted.tf"), "not-a-real-password") {
		t.Errorf("the password is shown: %s\n%s", result, p.Read("adopted.tf"))
	}
	if values := p.Read("adopted.secrets.auto.tfvars"); !strings.Contains(values, realURL) {
		t.Errorf("the variables are %s", values)
	}
}

// The Kubernetes provider reads a Secret afresh each time, so a mask stored in one comes back with every plan.
func TestAGivenValueOutlastsAMaskThatIsReadAgain(t *testing.T) {
	t.Parallel()
	cluster := testenv.StartCluster(t)
	cluster.Do(t, "POST", "/api/v1/namespaces/default/secrets", `{metadata: {name: login}, stringData: {pw: xxxxxxxx}}`)
	p := newAdoptee(t, "terraform", map[string]string{"main.tf": "provider \"kubernetes\" {}\n"}, cluster.Env()...)
	const address = "kubernetes_secret_v1.login"
	p.writesNothing(2, "reads data.pw as a mask", address, "default/login", "--yes")
	p.writesNothing(2, "--allow-update data.pw", address, "default/login", "--yes", "--set", "data.pw=not-a-real-password")
	p.says(p.MustSurgeon("adopt", address, "default/login", "--yes", "--set", "data.pw=not-a-real-password", "--allow-update", "data.pw"), "Expected")
	if values := p.Read("adopted.secrets.auto.tfvars"); !strings.Contains(values, "not-a-real-password") {
		t.Errorf("the variables are %s", values)
	}
}

func TestAnUndoKeepsTheBlockOfAnObjectThatStaysManaged(t *testing.T) {
	t.Parallel()
	vault := testenv.StartVault(t)
	vault.Do(t, "POST", "sys/mounts/m", `{"type": "kv"}`)
	p := newAdoptee(t, "terraform", map[string]string{
		"main.tf": emptyVaultProvider + `module "other" { source = "./other" }`,
		"other/main.tf": `
resource "vault_mount" "m" {
  path = "other"
  type = "kv"
}`,
	}, vault.Env()...)
	p.MustRun("apply", "-auto-approve")

	// A block of the same name in another module is no obstacle.
	p.MustSurgeon("adopt", "vault_mount.m", "m", "--yes")
	p.MustSurgeon("undo", "--yes")

	adopted := p.MustSurgeon("adopt", "vault_mount.m", "m", "--emit", "--yes")
	id := regexp.MustCompile(`tfsurgeon undo (\w+)`).FindStringSubmatch(adopted.Stdout + adopted.Stderr)[1]
	p.MustRun("apply", "-auto-approve")
	before := p.files()
	p.wantExit(p.Surgeon("undo", "--yes"), 1, "`tfsurgeon rm vault_mount.m`", "tfsurgeon undo "+id)
	p.wantExit(p.Surgeon("undo", "--yes", "--verify=off"), 1, "would still manage vault_mount.m")
	if !maps.Equal(before, p.files()) {
		t.Error("the refused undo changed files")
	}

	p.MustSurgeon("mv", "vault_mount.m", "vault_mount.renamed", "--write-config", "--yes")
	p.MustSurgeon("undo", "--yes")

	p.MustSurgeon("rm", "vault_mount.m", "--yes")
	p.MustSurgeon("undo", id, "--yes")
	p.MustRun("plan", "-detailed-exitcode")
}

func TestAWriteOnlyArgumentIsAnUnreadValue(t *testing.T) {
	t.Parallel()
	vault := testenv.StartVault(t)
	vault.Do(t, "POST", "secret/data/a", `{"data": {"pw": "real"}}`)
	vault.Do(t, "POST", "secret/data/plain", `{"data": {"pw": "real"}}`)
	p := newAdoptee(t, "terraform", map[string]string{"main.tf": emptyVaultProvider + `
resource "vault_kv_secret_v2" "a" {
  mount                = "secret"
  name                 = "a"
  data_json_wo         = jsonencode({ pw = "other" })
  data_json_wo_version = 1
}
variable "unset" {
  type    = string
  default = null
}
resource "vault_kv_secret_v2" "plain" {
  mount        = "secret"
  name         = "plain"
  data_json    = jsonencode({ pw = "real" })
  data_json_wo = var.unset
}`}, vault.Env()...)
	p.writesNothing(2, "--allow-unread-value data_json_wo", "vault_kv_secret_v2.a", "--yes")
	p.MustSurgeon("adopt", "vault_kv_secret_v2.a", "secret/data/a", "--yes", "--allow-unread-value", "data_json_wo")
	p.MustSurgeon("adopt", "vault_kv_secret_v2.plain", "secret/data/plain", "--yes")
}

func TestADeletedSecretIsAbsent(t *testing.T) {
	t.Parallel()
	vault := testenv.StartVault(t)
	vault.Do(t, "POST", "secret/metadata/expiring", `{"delete_version_after": "24h"}`)
	for _, name := range []string{"deleted", "destroyed", "expiring"} {
		vault.Do(t, "POST", "secret/data/"+name, `{"data": {"pw": "real"}}`)
	}
	vault.Do(t, "POST", "secret/delete/deleted", `{"versions": [1]}`)
	vault.Do(t, "POST", "secret/destroy/destroyed", `{"versions": [1]}`)
	p := newAdoptee(t, "terraform", map[string]string{"main.tf": emptyVaultProvider}, vault.Env()...)
	p.writesNothing(1, "deleted or destroyed", "vault_kv_secret_v2.s", "secret/data/deleted", "--yes")
	p.writesNothing(1, "deleted or destroyed", "vault_kv_secret_v2.s", "secret/data/destroyed", "--yes")
	p.writesNothing(1, "deleted or destroyed", "vault_generic_secret.s", "secret/deleted", "--yes")
	found := p.MustSurgeon("discover", "--type", "vault_kv_secret_v2").Stdout
	if !strings.Contains(found, "data/expiring") || strings.Contains(found, "data/de") {
		t.Errorf("discover must list the live secret alone:\n%s", found)
	}
	p.MustSurgeon("adopt", "vault_kv_secret_v2.s", "secret/data/expiring", "--yes")
}

func TestAllowingAManifestAllowsNoChangeToItsObject(t *testing.T) {
	t.Parallel()
	const id = "apiVersion=v1,kind=ConfigMap,namespace=default,name="
	cluster := testenv.StartCluster(t)
	cluster.Do(t, "POST", "/api/v1/namespaces/default/configmaps", `{metadata: {name: c, labels: {tier: web}}, data: {host: prod-db}}`)
	cluster.Do(t, "POST", "/apis/apps/v1/namespaces/default/deployments", `{metadata: {name: web}, spec: {replicas: 0, `+webPods+`}}`)
	p := newAdoptee(t, "terraform", map[string]string{"main.tf": `
resource "kubernetes_manifest" "c" {
  manifest = {
    apiVersion = "v1"
    kind       = "ConfigMap"
    metadata   = { name = "c", namespace = "default", labels = { tier = "db" } }
    data       = { host = "staging-db" }
  }
}`}, cluster.Env()...)
	adopt := []string{"kubernetes_manifest.c", id + "c", "--yes", "--allow-update", "manifest"}
	p.says(p.writesNothing(2, "--allow-update object.data.host", adopt...), `"prod-db"`, "--allow-update object.metadata.labels.tier")
	p.writesNothing(2, "--allow-update object.data.host", append(adopt, "--emit")...)
	result := p.MustSurgeon("adopt", "kubernetes_manifest.c", id+"c", "--yes",
		"--allow-update", "manifest", "--allow-update", "object.data.host", "--allow-update", "object.metadata.labels")
	p.says(result, `object.data.host: "prod-db" -> "staging-db"`, "Expected")

	// A manifest that agrees with its object needs no more than before.
	p.Write("web.tf", `
resource "kubernetes_manifest" "web" {
  manifest = yamldecode("{apiVersion: apps/v1, kind: Deployment, metadata: {name: web, namespace: default}, spec: {replicas: 0, `+strings.Join(strings.Fields(webPods), " ")+`}}")
}`)
	p.MustSurgeon("adopt", "kubernetes_manifest.web", "apiVersion=apps/v1,kind=Deployment,namespace=default,name=web", "--yes", "--emit", "--allow-update", "manifest")
}

func TestAnObjectWithOtherTagsThanItsBlockMustBeNamed(t *testing.T) {
	t.Parallel()
	moto := testenv.StartMoto(t)
	id := strings.TrimSpace(moto.Python(t, `
import boto3
tags = [{"Key": "Name", "Value": "edge"}, {"Key": "env", "Value": "prod"}]
vpc = boto3.client("ec2").create_vpc(CidrBlock="10.2.0.0/16", TagSpecifications=[{"ResourceType": "vpc", "Tags": tags}])
print(vpc["Vpc"]["VpcId"])`))
	p := newAdoptee(t, "terraform", map[string]string{"main.tf": `
provider "aws" {}
resource "aws_vpc" "edge" {
  cidr_block = "10.2.0.0/16"
  tags       = { Name = "edge", Environment = "staging" }
}`}, moto.Env()...)
	p.writesNothing(2, "tfsurgeon adopt aws_vpc.edge "+id, "--planned", "--yes", "--allow-update", "tags")
	p.MustSurgeon("adopt", "aws_vpc.edge", id, "--yes", "--allow-update", "tags")
}
