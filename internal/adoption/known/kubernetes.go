package known

import (
	"slices"
	"strings"
)

// Manifest is the type that stands for an object of any kind.
const Manifest = "kubernetes_manifest"

// Kind is a kind of Kubernetes object that has a resource type of its own.
type Kind struct {
	APIVersion, Name string
	Type             string
	Namespaced       bool
}

var kinds = []Kind{
	{"v1", "Namespace", namespaceType, false},
	{"v1", "ConfigMap", "kubernetes_config_map_v1", true},
	{"v1", "Endpoints", "kubernetes_endpoints_v1", true},
	{"v1", "LimitRange", "kubernetes_limit_range_v1", true},
	{"v1", "PersistentVolume", "kubernetes_persistent_volume_v1", false},
	{"v1", "PersistentVolumeClaim", "kubernetes_persistent_volume_claim_v1", true},
	{"v1", "Pod", "kubernetes_pod_v1", true},
	{"v1", "ReplicationController", "kubernetes_replication_controller_v1", true},
	{"v1", "ResourceQuota", "kubernetes_resource_quota_v1", true},
	{"v1", "Secret", "kubernetes_secret_v1", true},
	{"v1", "Service", "kubernetes_service_v1", true},
	{"v1", "ServiceAccount", "kubernetes_service_account_v1", true},
	{"admissionregistration.k8s.io/v1", "MutatingWebhookConfiguration", "kubernetes_mutating_webhook_configuration_v1", false},
	{"admissionregistration.k8s.io/v1", "ValidatingWebhookConfiguration", "kubernetes_validating_webhook_configuration_v1", false},
	{"apiregistration.k8s.io/v1", "APIService", "kubernetes_api_service_v1", false},
	{"apps/v1", "DaemonSet", "kubernetes_daemon_set_v1", true},
	{"apps/v1", "Deployment", "kubernetes_deployment_v1", true},
	{"apps/v1", "StatefulSet", "kubernetes_stateful_set_v1", true},
	{"autoscaling/v2", "HorizontalPodAutoscaler", "kubernetes_horizontal_pod_autoscaler_v2", true},
	{"batch/v1", "CronJob", "kubernetes_cron_job_v1", true},
	{"batch/v1", "Job", "kubernetes_job_v1", true},
	{"networking.k8s.io/v1", "Ingress", "kubernetes_ingress_v1", true},
	{"networking.k8s.io/v1", "IngressClass", "kubernetes_ingress_class_v1", false},
	{"networking.k8s.io/v1", "NetworkPolicy", "kubernetes_network_policy_v1", true},
	{"node.k8s.io/v1", "RuntimeClass", "kubernetes_runtime_class_v1", false},
	{"policy/v1", "PodDisruptionBudget", "kubernetes_pod_disruption_budget_v1", true},
	{"rbac.authorization.k8s.io/v1", "ClusterRole", "kubernetes_cluster_role_v1", false},
	{"rbac.authorization.k8s.io/v1", "ClusterRoleBinding", "kubernetes_cluster_role_binding_v1", false},
	{"rbac.authorization.k8s.io/v1", "Role", "kubernetes_role_v1", true},
	{"rbac.authorization.k8s.io/v1", "RoleBinding", "kubernetes_role_binding_v1", true},
	{"scheduling.k8s.io/v1", "PriorityClass", "kubernetes_priority_class_v1", false},
	{"storage.k8s.io/v1", "CSIDriver", "kubernetes_csi_driver_v1", false},
	{"storage.k8s.io/v1", "StorageClass", "kubernetes_storage_class_v1", false},
}

const (
	namespaceType    = "kubernetes_namespace_v1"
	systemNamespaces = `^kube-(system|public|node-lease)$`
)

// olderNames are the other types of a kind, beyond that without a version.
var olderNames = map[string][]string{
	"DaemonSet":               {"kubernetes_daemonset"},
	"ServiceAccount":          {"kubernetes_default_service_account*"},
	"HorizontalPodAutoscaler": {"kubernetes_horizontal_pod_autoscaler_v*"},
}

// types are all that stand for the kind.
func (k Kind) types() []string {
	return append([]string{k.Type, k.Type[:strings.LastIndex(k.Type, "_")]}, olderNames[k.Name]...)
}

// KindOf returns the kind that a resource type stands for.
func KindOf(resourceType string) (Kind, bool) {
	return kindWhere(func(k Kind) bool { return Fits(k.types(), resourceType) })
}

// KindNamed returns a kind by what a manifest says, in any version of its group.
func KindNamed(apiVersion, name string) (Kind, bool) {
	group := func(apiVersion string) string { return apiVersion[:max(strings.Index(apiVersion, "/"), 0)] }
	return kindWhere(func(k Kind) bool { return k.Name == name && group(k.APIVersion) == group(apiVersion) })
}

func kindWhere(fits func(Kind) bool) (Kind, bool) {
	if i := slices.IndexFunc(kinds, fits); i >= 0 {
		return kinds[i], true
	}
	return Kind{}, false
}

func kubernetesTypes() (all []Type) {
	for _, k := range kinds {
		id := Template("{metadata.0.name}")
		route := resources(k.APIVersion, k.Name, "{item.metadata.name}")
		if k.Namespaced {
			id = "{metadata.0.namespace or default}/{metadata.0.name}"
			route = resources(k.APIVersion, k.Name, "{item.metadata.namespace}/{item.metadata.name}")
			route.Parent = namespaceType
			route.Arguments["namespace"] = "{parent.metadata.name}"
		}
		all = append(all,
			Type{Names: of(k.Type), IDs: ids(id), Routes: []Route{route}},
			Type{Names: k.types(), IDs: ids(id), ListedAs: k.Type})
	}
	const (
		clusterID    = "apiVersion={item.apiVersion},kind={item.kind},name={item.metadata.name}"
		namespacedID = "apiVersion={item.apiVersion},kind={item.kind},namespace={item.metadata.namespace},name={item.metadata.name}"
		customAPI    = "{parent.spec.group}/{parent.spec.versions.#(storage==true).name}"
	)
	ofCluster := resources(customAPI, "{parent.spec.names.kind}", clusterID)
	ofCluster.Parent = Manifest
	ofCluster.When = Conditions{"kind": "^CustomResourceDefinition$", "spec.scope": "^Cluster$"}
	ofNamespace := resources(customAPI, "{parent.spec.names.kind}", namespacedID)
	ofNamespace.Parent = Manifest
	ofNamespace.When = Conditions{"kind": "^CustomResourceDefinition$", "spec.scope": "^Namespaced$"}
	ofNamespace.Place = namespaceType
	ofNamespace.Arguments["namespace"] = "{place.metadata.name}"
	return append(all, Type{
		Names: of(Manifest),
		IDs: ids(
			"apiVersion={manifest.apiVersion},kind={manifest.kind},namespace={manifest.metadata.namespace},name={manifest.metadata.name}",
			"apiVersion={manifest.apiVersion},kind={manifest.kind},name={manifest.metadata.name}"),
		Routes: []Route{resources("apiextensions.k8s.io/v1", "CustomResourceDefinition", clusterID), ofCluster, ofNamespace},
	})
}

func resources(apiVersion, kind string, id Template) Route {
	return Route{
		DataSource: "kubernetes_resources", Arguments: map[string]any{"api_version": apiVersion, "kind": kind},
		Items: "objects.value", IDs: ids(id), Whole: true, Owned: Conditions{"kind": "^Namespace$", "metadata.name": systemNamespaces},
	}
}

func kubernetesRules() []Rule {
	all := of("kubernetes_*")
	return []Rule{
		{all, OfController, Conditions{"metadata.ownerReferences.0": `.`}},
		{all, OfController, Conditions{`metadata.annotations.meta\.helm\.sh/release-name`: `.`}},
		{all, OfController, Conditions{"metadata.annotations": `"(argocd\.argoproj\.io/tracking-id|pv\.kubernetes\.io/provisioned-by|cert-manager\.io/certificate-name|control-plane\.alpha\.kubernetes\.io/leader)":`}},
		{all, OfController, Conditions{"metadata.labels": `"(argocd\.argoproj\.io/instance|(kustomize|helm)\.toolkit\.fluxcd\.io/name|endpoints\.kubernetes\.io/managed-by)":`}},
		{of("kubernetes_secret_v1"), OfController, Conditions{"type": `^helm\.sh/`}},
		{of("kubernetes_endpoints_v1"), OfController, Conditions{"subsets": `"kind":"Pod"`}},
		{of("kubernetes_endpoints_v1"), OfController, Conditions{"subsets": `!"ip":"`}},
		// A stateful set names a claim after its template, itself and a number.
		{of("kubernetes_persistent_volume_claim_v1"), OfController, Conditions{"metadata.name": `.-.+-\d+$`, "metadata.labels": `"`}},
		{all, OfCluster, Conditions{"metadata.namespace": systemNamespaces}},
		{all, OfCluster, Conditions{"metadata.name": `^(system[:-]|eks:)`, "kind": `^(ClusterRole|ClusterRoleBinding|PriorityClass)$`}},
		{all, OfCluster, Conditions{"metadata.labels": `"(kubernetes\.io/bootstrapping|kube-aggregator\.kubernetes\.io/automanaged|addonmanager\.kubernetes\.io/mode|eks\.amazonaws\.com/component)":`}},
		{of(namespaceType), OfCluster, Conditions{"metadata.name": systemNamespaces + `|^default$`}},
		{of("kubernetes_service_v1", "kubernetes_endpoints_v1"), OfCluster, Conditions{"metadata.namespace": `^default$`, "metadata.name": `^kubernetes$`}},
		{of("kubernetes_service_account_v1"), OfCluster, Conditions{"metadata.name": `^default$`}},
		{of("kubernetes_config_map_v1"), OfCluster, Conditions{"metadata.name": `^(kube-root-ca|openshift-service-ca)\.crt$|^istio-ca-root-cert$`}},
	}
}

func kubernetesReferences() []Reference {
	to := func(kind string, arguments ...string) Reference {
		k, _ := kindWhere(func(k Kind) bool { return k.Name == kind })
		reference := Reference{From: of("kubernetes_*"), Arguments: arguments, To: k.types(), Attribute: "metadata[0].name"}
		if k.Namespaced {
			reference.Within = of("metadata[0].namespace")
		}
		return reference
	}
	ofKind := func(kind, argument string) Reference {
		reference := to(kind, argument)
		reference.Beside = map[string]string{"kind": kind}
		return reference
	}
	return []Reference{
		to("Namespace", "metadata.namespace", "subject.namespace", "service.namespace", "claim_ref.namespace"),
		to("ConfigMap", "config_map_ref.name", "config_map_key_ref.name", "config_map.name"),
		to("Secret", "secret_ref.name", "secret_key_ref.name", "secret.name", "secret_name", "image_pull_secrets.name", "image_pull_secret.name"),
		to("ServiceAccount", "service_account_name"),
		to("Service", "backend.service.name", "default_backend.service.name", "spec.service_name"),
		to("PersistentVolumeClaim", "persistent_volume_claim.claim_name"),
		to("PersistentVolume", "spec.volume_name"),
		to("StorageClass", "storage_class_name"),
		to("PriorityClass", "priority_class_name"),
		to("IngressClass", "ingress_class_name"),
		ofKind("Role", "role_ref.name"),
		ofKind("ClusterRole", "role_ref.name"),
		ofKind("ServiceAccount", "subject.name"),
		ofKind("Deployment", "scale_target_ref.name"),
		ofKind("StatefulSet", "scale_target_ref.name"),
	}
}

func kubernetesServices() []Service {
	return []Service{
		{"manifests", of(Manifest)},
		{"rbac", of("kubernetes_*role*", "kubernetes_*service_account*")},
		{"namespaces", of("kubernetes_namespace*", "kubernetes_limit_range*", "kubernetes_resource_quota*")},
		{"config", of("kubernetes_config_map*", "kubernetes_secret*")},
		{"networking", of("kubernetes_service*", "kubernetes_ingress*", "kubernetes_network_policy*", "kubernetes_endpoint*")},
		{"storage", of("kubernetes_persistent_volume*", "kubernetes_storage_class*", "kubernetes_csi_driver*")},
		{"cluster", of("kubernetes_*_webhook_*", "kubernetes_api_service*", "kubernetes_*_class*")},
		{"workloads", of("kubernetes_*")},
	}
}
