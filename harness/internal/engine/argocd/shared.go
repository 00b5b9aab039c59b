package argocd

import (
	"context"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/client-go/util/retry"

	"github.com/seatrial/seatrial/harness/internal/engine"
	"github.com/seatrial/seatrial/harness/internal/kube"
)

// versionAnnotation on a CRD names the release of Argo CD that it came from.
const versionAnnotation = "seatrial.dev/argocd-version"

// applyCRD keeps the newest, since every release on the cluster shares it, and an older one would drop a newer controller's fields.
func (a *installation) applyCRD(ctx context.Context, crd *unstructured.Unstructured) error {
	crds := a.cluster.Client.Dynamic.Resource(kube.CRDs)
	if err := unstructured.SetNestedField(crd.Object, a.version, "metadata", "annotations", versionAnnotation); err != nil {
		return err
	}
	raced := func(err error) bool { return apierrors.IsConflict(err) || apierrors.IsAlreadyExists(err) }
	return retry.OnError(retry.DefaultBackoff, raced, func() error {
		present, err := crds.Get(ctx, crd.GetName(), metav1.GetOptions{})
		switch {
		case apierrors.IsNotFound(err):
			_, err = crds.Create(ctx, crd, metav1.CreateOptions{FieldManager: kube.Manager})
		case err == nil && engine.Compare(idOf(present.GetAnnotations()[versionAnnotation]), idOf(a.version)) < 0:
			crd.SetResourceVersion(present.GetResourceVersion())
			_, err = crds.Update(ctx, crd, metav1.UpdateOptions{FieldManager: kube.Manager})
		}
		return err
	})
}

// ownBinding gives a ClusterRoleBinding to this release's accounts alone.
func (a *installation) ownBinding(binding *unstructured.Unstructured) *unstructured.Unstructured {
	binding.SetName(engine.InstanceName(binding.GetName(), a.instance))
	subjects, _ := binding.Object["subjects"].([]any)
	for _, subject := range subjects {
		if fields, isObject := subject.(map[string]any); isObject {
			fields["namespace"] = a.pods.Namespace
		}
	}
	return binding
}
