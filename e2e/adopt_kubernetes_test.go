package e2e_test

import (
	"path"
	"strings"
	"testing"

	"github.com/tfsurgeon/tfsurgeon/internal/dev/testenv"
)

const (
	cronJobs = "/apis/batch/v1/namespaces/default/cronjobs"
	coreAPI  = "/api/v1/namespaces/default"
)

var kubernetesObjects = []struct{ address, url, manifest string }{
	{"kubernetes_cron_job_v1.backup", cronJobs + "/backup", `{apiVersion: batch/v1, kind: CronJob, metadata: {name: backup},
  spec: {schedule: "0 3 * * *", jobTemplate: {spec: {template: {spec: {restartPolicy: Never, containers: [{name: b, image: busybox}]}}}}}}`},
	{"kubernetes_service_account_v1.ci", coreAPI + "/serviceaccounts/ci", `{apiVersion: v1, kind: ServiceAccount, metadata: {name: ci}}`},
	{"kubernetes_config_map_v1.settings", coreAPI + "/configmaps/settings", `{apiVersion: v1, kind: ConfigMap, metadata: {name: settings}, data: {a: b}}`},
	{"kubernetes_secret_v1.db", coreAPI + "/secrets/db", `{apiVersion: v1, kind: Secret, metadata: {name: db}, stringData: {password: not-a-real-password}}`},
}

// The provider reads an unset field as 0 or false, and sends a cron job's whole spec with each update.
func TestGeneratedKubernetesBlocksAreSafeToEdit(t *testing.T) {
	t.Parallel()
	cluster := testenv.StartCluster(t)
	inventory := "address,id\n"
	for _, o := range kubernetesObjects {
		cluster.Do(t, "POST", path.Dir(o.url), o.manifest)
		inventory += o.address + ",default/" + path.Base(o.url) + "\n"
	}
	p := newAdoptee(t, "terraform", map[string]string{"main.tf": "provider \"kubernetes\" {}\n", "cluster.csv": inventory}, cluster.Env()...)

	result := p.Surgeon("adopt", "--from", "cluster.csv", "--yes")
	p.says(result, "3 to adopt, 1 failed", "parallelism = 1", "backoff_limit = 6", "automount_service_account_token = true")
	if result.Code != 2 || strings.Contains(p.Read("adopted.tf"), "= false") {
		t.Errorf("an unset field became false in\n%s\nafter %s", p.Read("adopted.tf"), result)
	}

	// A zero that the object really has is no obstacle.
	cluster.Do(t, "PATCH", cronJobs+"/backup", `{"spec": {"jobTemplate": {"spec": {"parallelism": 1, "backoffLimit": 0,
  "template": {"spec": {"automountServiceAccountToken": true, "enableServiceLinks": false}}}}}}`)
	p.says(p.MustSurgeon("adopt", "--from", "cluster.csv", "--yes"), "backoff_limit = 0", "enable_service_links = false")

	describe := func() map[string]any {
		objects := map[string]any{}
		for _, o := range kubernetesObjects {
			objects[o.address] = p.decode(cluster.Do(t, "GET", o.url, ""))
		}
		return objects
	}
	label := func(name string) string {
		return "metadata {\n name = \"" + name + "\"\n labels = { edited = \"yes\" }\n}"
	}
	// An override replaces a whole nested block, so the schedule is edited in place.
	p.Write("adopted.tf", strings.Replace(p.Read("adopted.tf"), "0 3 * * *", "0 4 * * *", 1))
	p.wantSafeToEdit(describe, []harmlessEdit{
		// The update also spells out flags for which the API's default is false.
		{address: "kubernetes_cron_job_v1.backup", field: `\.(schedule|manualSelector|shareProcessNamespace)$`},
		{"kubernetes_service_account_v1.ci", label("ci"), "labels"},
		{"kubernetes_config_map_v1.settings", label("settings"), "labels"},
		{"kubernetes_secret_v1.db", label("db"), "labels"},
	})
}
