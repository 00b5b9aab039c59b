package kubetest

import (
	"slices"
	"strings"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

// kind is one that the cluster serves, in one version. Nothing is converted: an object is seen only in the version that it was written in.
type kind struct {
	schema.GroupVersionKind
	resource   string
	namespaced bool
}

func (k kind) key(namespace, name string) key {
	if !k.namespaced {
		namespace = ""
	}
	return key{k, namespace, name}
}

var (
	namespaces  = builtIn("v1", "Namespace", false)
	pods        = builtIn("v1", "Pod", true)
	deployments = builtIn("apps/v1", "Deployment", true)
	jobs        = builtIn("batch/v1", "Job", true)
	crds        = builtIn("apiextensions.k8s.io/v1", "CustomResourceDefinition", false)

	builtIns = slices.Concat(
		[]kind{namespaces, pods, deployments, jobs, crds},
		group("v1", "ConfigMap Endpoints Event LimitRange PersistentVolumeClaim ResourceQuota Secret Service ServiceAccount", "Node PersistentVolume"),
		group("apps/v1", "DaemonSet ReplicaSet StatefulSet", ""),
		group("batch/v1", "CronJob", ""),
		group("autoscaling/v2", "HorizontalPodAutoscaler", ""),
		group("policy/v1", "PodDisruptionBudget", ""),
		group("discovery.k8s.io/v1", "EndpointSlice", ""),
		group("networking.k8s.io/v1", "Ingress NetworkPolicy", ""),
		group("rbac.authorization.k8s.io/v1", "Role RoleBinding", "ClusterRole ClusterRoleBinding"),
		group("admissionregistration.k8s.io/v1", "", "MutatingWebhookConfiguration ValidatingWebhookConfiguration"),
	)
)

func builtIn(apiVersion, name string, namespaced bool) kind {
	gvk := schema.FromAPIVersionAndKind(apiVersion, name)
	plural, _ := meta.UnsafeGuessKindToResource(gvk)
	return kind{gvk, plural.Resource, namespaced}
}

func group(apiVersion, namespaced, clusterScoped string) (all []kind) {
	for name := range strings.FieldsSeq(namespaced) {
		all = append(all, builtIn(apiVersion, name, true))
	}
	for name := range strings.FieldsSeq(clusterScoped) {
		all = append(all, builtIn(apiVersion, name, false))
	}
	return all
}

// kinds adds those of the stored CRDs to the built-in ones. It needs c.mu.
func (c *Cluster) kinds() []kind {
	all := slices.Clip(builtIns)
	for _, at := range c.keys(key{kind: crds}) {
		all = append(all, definedBy(as[apiextensionsv1.CustomResourceDefinition](c.objects[at]))...)
	}
	return all
}

func definedBy(crd *apiextensionsv1.CustomResourceDefinition) (all []kind) {
	for _, version := range crd.Spec.Versions {
		gvk := schema.GroupVersionKind{Group: crd.Spec.Group, Version: version.Name, Kind: crd.Spec.Names.Kind}
		all = append(all, kind{gvk, crd.Spec.Names.Plural, crd.Spec.Scope == apiextensionsv1.NamespaceScoped})
	}
	return all
}
