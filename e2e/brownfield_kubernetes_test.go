package e2e_test

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/tidwall/gjson"

	"github.com/tfsurgeon/tfsurgeon/internal/dev/testenv"
)

const (
	widgetID = "apiVersion=example.com/v1,kind=Widget,namespace=shop,name=blue"
	inShop   = "/namespaces/shop/"
	webPods  = `selector: {matchLabels: {app: web}}, template: {metadata: {labels: {app: web}}, spec: {serviceAccountName: web,
  automountServiceAccountToken: true, enableServiceLinks: true,
  containers: [{name: web, image: nginx, envFrom: [{configMapRef: {name: settings}}, {secretRef: {name: db}}]}]}}`
)

// clusterByHand has the collection and the manifest of each object, and its type and import ID.
var clusterByHand = []struct{ collection, manifest, resourceType, id string }{
	{"/api/v1/namespaces", `{metadata: {name: shop}}`, "kubernetes_namespace_v1", "shop"},
	{"/api/v1/namespaces", `{metadata: {name: blog}}`, "kubernetes_namespace_v1", "blog"},
	{"/api/v1" + inShop + "configmaps", `{metadata: {name: settings}, data: {a: b, script: "#!/bin/sh\n  echo ${HOME}\n\nexit\n"}}`, "kubernetes_config_map_v1", "shop/settings"},
	{"/api/v1/namespaces/blog/configmaps", `{metadata: {name: settings}, data: {a: c}}`, "kubernetes_config_map_v1", "blog/settings"},
	{"/api/v1/namespaces/default/configmaps", `{metadata: {name: plain}, data: {a: d}}`, "kubernetes_config_map_v1", "default/plain"},
	{"/api/v1" + inShop + "secrets", `{metadata: {name: db}, stringData: {password: not-a-real-password}}`, "kubernetes_secret_v1", "shop/db"},
	{"/api/v1" + inShop + "secrets", `{metadata: {name: keystore}, data: {store: "//4AAQ==", hint: aGVsbG8td29ybGQ=}}`, "kubernetes_secret_v1", "shop/keystore"},
	{"/api/v1" + inShop + "serviceaccounts", `{metadata: {name: web}, automountServiceAccountToken: true}`, "kubernetes_service_account_v1", "shop/web"},
	{"/api/v1" + inShop + "services", `{metadata: {name: web}, spec: {selector: {app: web}, ports: [{port: 80}]}}`, "kubernetes_service_v1", "shop/web"},
	{"/api/v1" + inShop + "resourcequotas", `{metadata: {name: pods}, spec: {hard: {pods: "10"}}}`, "kubernetes_resource_quota_v1", "shop/pods"},
	{"/apis/apps/v1" + inShop + "deployments", `{metadata: {name: web}, spec: {replicas: 0, ` + webPods + `}}`, "kubernetes_deployment_v1", "shop/web"},
	{"/apis/rbac.authorization.k8s.io/v1" + inShop + "roles", `{metadata: {name: reader}, rules: [{apiGroups: [""], resources: [pods], verbs: [get]}]}`, "kubernetes_role_v1", "shop/reader"},
	{
		"/apis/rbac.authorization.k8s.io/v1" + inShop + "rolebindings",
		`{metadata: {name: web-reads}, roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: reader}, subjects: [{kind: ServiceAccount, name: web, namespace: shop}]}`,
		"kubernetes_role_binding_v1", "shop/web-reads",
	},
	{"/apis/rbac.authorization.k8s.io/v1/clusterroles", `{metadata: {name: nodes}, rules: [{apiGroups: [""], resources: [nodes], verbs: [list]}]}`, "kubernetes_cluster_role_v1", "nodes"},
	{"/apis/networking.k8s.io/v1" + inShop + "networkpolicies", `{metadata: {name: deny}, spec: {podSelector: {}, policyTypes: [Ingress]}}`, "kubernetes_network_policy_v1", "shop/deny"},
	{"/apis/networking.k8s.io/v1" + inShop + "ingresses", `{metadata: {name: web}, spec: {defaultBackend: {service: {name: web, port: {number: 80}}}}}`, "kubernetes_ingress_v1", "shop/web"},
	{"/apis/policy/v1" + inShop + "poddisruptionbudgets", `{metadata: {name: web}, spec: {minAvailable: 1, selector: {matchLabels: {app: web}}}}`, "kubernetes_pod_disruption_budget_v1", "shop/web"},
	{"/apis/scheduling.k8s.io/v1/priorityclasses", `{metadata: {name: urgent}, value: 1000}`, "kubernetes_priority_class_v1", "urgent"},
	{
		"/apis/apiextensions.k8s.io/v1/customresourcedefinitions",
		`{metadata: {name: widgets.example.com}, spec: {group: example.com, scope: Namespaced, names: {plural: widgets, singular: widget, kind: Widget},
  versions: [{name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object, properties: {spec: {type: object, properties: {size: {type: integer}}}}}}}]}}`,
		"kubernetes_manifest", "apiVersion=apiextensions.k8s.io/v1,kind=CustomResourceDefinition,name=widgets.example.com",
	},
	{
		"/apis/example.com/v1" + inShop + "widgets", `{apiVersion: example.com/v1, kind: Widget, metadata: {name: blue}, spec: {size: 3}}`,
		"kubernetes_manifest", widgetID,
	},
}

// notTheTeams must not be discovered.
var notTheTeams = []string{
	`{metadata: {name: by-helm, annotations: {meta.helm.sh/release-name: shop}}}`,
	`{metadata: {name: by-operator, ownerReferences: [{apiVersion: v1, kind: Widget, name: blue, uid: 00000000-0000-0000-0000-000000000001}]}}`,
}

func fillCluster(t *testing.T) *testenv.Cluster {
	cluster := testenv.StartCluster(t)
	for _, o := range clusterByHand {
		for strings.Contains(o.collection, "example.com") && !strings.Contains(cluster.Do(t, "GET", "/apis", ""), "example.com/v1") {
			time.Sleep(50 * time.Millisecond) // The server takes a moment to serve a new kind.
		}
		cluster.Do(t, "POST", o.collection, o.manifest)
	}
	for _, manifest := range notTheTeams {
		cluster.Do(t, "POST", "/api/v1"+inShop+"configmaps", manifest)
	}
	return cluster
}

// discovered gives the type and the ID of each object that discover finds, in order.
func (p adoptee) discovered(args ...string) (rows []string) {
	p.t.Helper()
	var found struct{ Objects []struct{ Type, ID string } }
	if err := json.Unmarshal([]byte(p.MustSurgeon(append([]string{"discover", "--json"}, args...)...).Stdout), &found); err != nil {
		p.t.Fatal(err)
	}
	for _, o := range found.Objects {
		rows = append(rows, o.Type+" "+o.ID)
	}
	return slices.Sorted(slices.Values(rows))
}

// identities gives each stored object's ID, or the manifest's name, by address.
func (p adoptee) identities() map[string]string {
	ids := map[string]string{}
	for _, o := range p.state().Objects() {
		ids[o.Addr().String()] = o.ID() + gjson.GetBytes(o.Attributes(), "object.value.metadata.name").Str
	}
	return ids
}

// wantFoundFromBlocksAlone forgets every object, adds blocks for objects that do not exist, and wants --planned to give each address its own object back.
func (p adoptee) wantFoundFromBlocksAlone(absent string, flags ...string) {
	p.t.Helper()
	before := p.identities()
	if err := os.Remove(filepath.Join(p.Dir, "terraform.tfstate")); err != nil {
		p.t.Fatal(err)
	}
	p.Write("absent.tf", absent)
	p.MustSurgeon(append([]string{"adopt", "--planned", "--yes"}, flags...)...)
	if diff := cmp.Diff(before, p.identities()); diff != "" {
		p.t.Error(diff)
	}
	p.says(p.MustRun("plan", "-no-color"), fmt.Sprintf("%d to add, 0 to change, 0 to destroy", strings.Count(absent, "resource ")))
	p.Write("absent.tf", "")
}

func (p adoptee) generated() string {
	names, _ := filepath.Glob(filepath.Join(p.Dir, "adopted*.tf"))
	var text strings.Builder
	for _, name := range names {
		text.WriteString(p.Read(filepath.Base(name)))
	}
	return text.String()
}

func (p adoptee) wantGenerated(texts ...string) {
	p.t.Helper()
	p.says(testenv.Result{Stdout: p.generated()}, texts...)
	p.MustRun("fmt", "-check", "-diff", "-write=false")
}

func inBothTools(t *testing.T, test func(t *testing.T, tool string)) {
	t.Parallel()
	for _, tool := range []string{"terraform", "tofu"} {
		t.Run(tool, func(t *testing.T) {
			t.Parallel()
			test(t, tool)
		})
	}
}

func TestAdoptsAClusterThatWasFilledByHand(t *testing.T) {
	inBothTools(t, func(t *testing.T, tool string) {
		cluster := fillCluster(t)
		p := newAdoptee(t, tool, map[string]string{"main.tf": "provider \"kubernetes\" {}\n"}, cluster.Env()...)
		var want []string
		for _, o := range clusterByHand {
			if o.id != widgetID { // The provider lists a custom resource without its name.
				want = append(want, o.resourceType+" "+o.id)
			}
		}
		slices.Sort(want)
		if diff := cmp.Diff(want, p.discovered()); diff != "" {
			t.Error(diff)
		}

		result := p.MustSurgeon("adopt", "--discover", "--yes", "--verbose")
		p.says(result, "without their names, such as those that widgets.example.com defines")
		p.MustSurgeon("adopt", "kubernetes_manifest.blue", widgetID, "--out", "adopted-manifests.tf", "--yes")
		if text := result.String() + p.generated(); strings.Contains(text, "not-a-real-password") || strings.Contains(text, "//4AAQ==") {
			t.Errorf("a secret shows in %s", text)
		}
		p.wantGenerated(`"kubernetes_config_map_v1" "shop_settings"`, `"kubernetes_config_map_v1" "blog_settings"`,
			"namespace = kubernetes_namespace_v1.shop.metadata[0].name", "name = kubernetes_config_map_v1.shop_settings.metadata[0].name",
			"name = kubernetes_role_v1.reader.metadata[0].name", "script = <<-EOT", "echo $${HOME}", `kind = "Widget"`, "binary_data = var.")
		p.says(testenv.Result{Stdout: p.Read("adopted-rbac.tf")}, "kubernetes_role_binding_v1", "kubernetes_service_account_v1")
		if left := p.discovered("--type", "kubernetes_config_map_v1,kubernetes_mani*,kubernetes_namespace_v1"); len(left) > 0 {
			t.Errorf("still unmanaged: %v", left)
		}

		p.wantFoundFromBlocksAlone(`
resource "kubernetes_config_map_v1" "absent" {
  metadata {
    name      = "plain"
    namespace = "shop"
  }
}`)

		before := cluster.Do(t, "GET", "/api/v1"+inShop+"secrets/keystore", "")
		p.Write("edit_override.tf", `resource "kubernetes_secret_v1" "keystore" { immutable = true }
resource "kubernetes_manifest" "blue" {
  field_manager { force_conflicts = true }
}`)
		p.Write("adopted-manifests.tf", strings.Replace(p.Read("adopted-manifests.tf"), "size = 3", "size = 4", 1))
		p.says(p.MustRun("apply", "-auto-approve", "-no-color"), "0 added, 2 changed, 0 destroyed")
		after := cluster.Do(t, "GET", "/api/v1"+inShop+"secrets/keystore", "")
		widget := cluster.Do(t, "GET", "/apis/example.com/v1"+inShop+"widgets/blue", "")
		if gjson.Get(before, "data").Raw != gjson.Get(after, "data").Raw || gjson.Get(widget, "spec").Raw != `{"size":4}` {
			t.Errorf("after the edits: %s\n%s", after, widget)
		}
	})
}

func TestAManifestWithAnotherLabelIsOnlyANearMatch(t *testing.T) {
	t.Parallel()
	cluster := testenv.StartCluster(t)
	cluster.Do(t, "POST", "/api/v1/namespaces/default/configmaps", `{metadata: {name: c, labels: {tier: web}}}`)
	p := newAdoptee(t, "terraform", map[string]string{"main.tf": `
resource "kubernetes_manifest" "c" {
  manifest = { apiVersion = "v1", kind = "ConfigMap", metadata = { name = "c", namespace = "default", labels = { tier = "db" } } }
}`}, cluster.Env()...)
	p.wantExit(p.Surgeon("adopt", "kubernetes_manifest.c", "--yes"), 2, "--allow-update manifest")
	p.says(p.MustSurgeon("adopt", "kubernetes_manifest.c", "--yes", "--allow-update", "manifest", "--allow-update", "object.metadata.labels.tier"), "Expected")
	p.says(p.MustRun("plan", "-no-color"), `tier = "db"`, "0 to add, 1 to change, 0 to destroy")
}

func (p adoptee) wantExit(result testenv.Result, code int, texts ...string) {
	p.t.Helper()
	if result.Code != code {
		p.t.Fatalf("want exit code %d: %s", code, result)
	}
	p.says(result, texts...)
}

func TestWhatTheKubernetesProviderCannotSeeIsNotTakenForFact(t *testing.T) {
	t.Parallel()
	cluster := testenv.StartCluster(t)
	pods := strings.Replace(webPods, "image: nginx,", "image: nginx, securityContext: {allowPrivilegeEscalation: true, appArmorProfile: {type: RuntimeDefault}},", 1)
	cluster.Do(t, "POST", "/apis/apps/v1/namespaces/default/deployments", `{metadata: {name: web}, spec: {replicas: 0, `+pods+`}}`)
	cluster.Do(t, "POST", "/apis/storage.k8s.io/v1/storageclasses", `{metadata: {name: fast}, provisioner: example.com/disk}`)
	p := newAdoptee(t, "terraform", map[string]string{"main.tf": `
resource "kubernetes_storage_class_v1" "fast" {
  metadata { name = "fast" }
  storage_provisioner    = "example.com/disk"
  allow_volume_expansion = true
}`}, cluster.Env()...)
	p.writesNothing(2, "no argument for spec.template.spec.containers[0].securityContext.appArmorProfile", "kubernetes_deployment_v1.web", "default/web", "--yes")
	p.writesNothing(2, "--allow-update allow_volume_expansion", "kubernetes_storage_class_v1.fast", "--yes")
}
