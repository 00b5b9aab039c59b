package kubetest

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/watch"
)

const controllerManager = "kube-controller-manager"

// reconcile runs the controllers until they have nothing left to do, so that a write has had all its effects when it returns.
// It needs c.mu, as the controllers do.
func (c *Cluster) reconcile() {
	c.sender = Sender{User: "system:" + controllerManager}
	for before := -1; before != len(c.changes); {
		before = len(c.changes)
		for _, at := range c.keys(key{}) {
			switch body := c.objects[at]; {
			case body == nil:
			case body.GetDeletionTimestamp() != nil:
				c.finishDeleting(at)
			case c.isOrphan(body):
				c.remove(at)
			case at.kind == namespaces:
				c.ensure(c.keyOf(at.name, "ServiceAccount/default"), map[string]any{})
				c.ensure(c.keyOf(at.name, "ConfigMap/kube-root-ca.crt"), map[string]any{})
			case at.kind == crds:
				stored := definedBy(as[apiextensionsv1.CustomResourceDefinition](body))[0].Version
				c.setStatus(at, &apiextensionsv1.CustomResourceDefinitionStatus{
					StoredVersions: []string{stored},
					Conditions:     []apiextensionsv1.CustomResourceDefinitionCondition{{Type: apiextensionsv1.Established, Status: apiextensionsv1.ConditionTrue}},
				})
			case at.kind == deployments:
				c.runDeployment(at)
			case at.kind == jobs:
				c.runJob(at)
			case at.kind == pods:
				c.runPod(at)
			}
		}
	}
}

func (c *Cluster) finishDeleting(at key) {
	var contents []key
	switch at.kind {
	case namespaces:
		contents = c.keys(key{namespace: at.name})
	case crds:
		for _, defined := range definedBy(as[apiextensionsv1.CustomResourceDefinition](c.objects[at])) {
			contents = append(contents, c.keys(key{kind: defined})...)
		}
	}
	var finalizers []string
	for _, inner := range contents {
		finalizers = append(finalizers, c.objects[inner].GetFinalizers()...)
		c.remove(inner)
	}
	switch {
	case len(contents) == 0 && len(c.objects[at].GetFinalizers()) == 0:
		c.commit(at, watch.Deleted, c.objects[at].DeepCopy())
	case at.kind == namespaces && len(finalizers) > 0:
		c.setStatus(at, &corev1.NamespaceStatus{Phase: corev1.NamespaceTerminating, Conditions: []corev1.NamespaceCondition{{
			Type: corev1.NamespaceFinalizersRemaining, Status: corev1.ConditionTrue,
			Message: "Some content in the namespace has finalizers remaining: " + finalizers[0] + " in 1 resource instances",
		}}})
	}
}

func (c *Cluster) isOrphan(body *unstructured.Unstructured) bool {
	owner := metav1.GetControllerOf(body)
	return owner != nil && !slices.ContainsFunc(c.keys(key{name: owner.Name}), func(at key) bool { return c.objects[at].GetUID() == owner.UID })
}

// ensure creates an object unless it exists, or its namespace is being deleted.
func (c *Cluster) ensure(at key, fields map[string]any) {
	if home := c.objects[namespaces.key("", at.namespace)]; c.objects[at] == nil && home.GetDeletionTimestamp() == nil {
		c.mustWrite(at, &unstructured.Unstructured{Object: fields}, controllerManager)
	}
}

func (c *Cluster) setStatus(at key, status any) {
	body := c.objects[at].DeepCopy()
	body.Object["status"] = fieldsOf(status)
	c.mustWrite(at, body, "")
}

func (c *Cluster) mustWrite(at key, body *unstructured.Unstructured, manager string) {
	if _, err := c.write(at, body, manager); err != nil {
		c.t.Errorf("a controller could not write %s %s: %v", at.kind.Kind, at.name, err)
	}
}
