package kubetest

import (
	"slices"
	"strings"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

// kind is one that the cluster serves, in its only version.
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
		all = append(all, definedBy(as[apiextensionsv1.CustomResourceDefinition](c.objects[at])))
	}
	return all
}

func definedBy(crd *apiextensionsv1.CustomResourceDefinition) kind {
	gvk := schema.GroupVersionKind{Group: crd.Spec.Group, Version: crd.Spec.Versions[0].Name, Kind: crd.Spec.Names.Kind}
	return kind{gvk, crd.Spec.Names.Plural, crd.Spec.Scope == apiextensionsv1.NamespaceScoped}
}

func (c *Cluster) groups() (list metav1.APIGroupList) {
	for _, k := range c.kinds() {
		if k.Group != "" && !slices.ContainsFunc(list.Groups, func(g metav1.APIGroup) bool { return g.Name == k.Group }) {
			version := metav1.GroupVersionForDiscovery{GroupVersion: k.GroupVersion().String(), Version: k.Version}
			list.Groups = append(list.Groups, metav1.APIGroup{Name: k.Group, Versions: []metav1.GroupVersionForDiscovery{version}, PreferredVersion: version})
		}
	}
	return list
}

func (c *Cluster) group(name string) (metav1.APIGroup, error) {
	for _, served := range c.groups().Groups {
		if served.Name == name {
			served.APIVersion, served.Kind = "v1", "APIGroup"
			return served, nil
		}
	}
	return metav1.APIGroup{}, apierrors.NewNotFound(schema.GroupResource{Group: name}, "")
}

func (c *Cluster) resources(version schema.GroupVersion) metav1.APIResourceList {
	list := metav1.APIResourceList{GroupVersion: version.String()}
	for _, k := range c.kinds() {
		if k.GroupVersion() == version {
			list.APIResources = append(list.APIResources, metav1.APIResource{
				Name: k.resource, SingularName: strings.ToLower(k.Kind), Kind: k.Kind, Namespaced: k.namespaced,
				Verbs: []string{"create", "delete", "get", "list", "patch", "update", "watch"},
			})
		}
	}
	return list
}
