package run

import (
	"context"
	"fmt"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/kubernetes/scheme"

	"github.com/seatrial/seatrial/harness/internal/input/script"
	"github.com/seatrial/seatrial/harness/internal/kube"
	"github.com/seatrial/seatrial/harness/internal/manifest"
	"github.com/seatrial/seatrial/harness/internal/suggest"
	"github.com/seatrial/seatrial/harness/result"
	"github.com/seatrial/seatrial/harness/timeline"
)

// target is the live object that a step acts on.
type target struct {
	resource kube.Resource
	objects  dynamic.ResourceInterface
	body     *unstructured.Unstructured
}

// target refuses a cluster-scoped object that is not the run's own, since nothing would put it back.
func (r *Run) target(ctx context.Context, step script.Step) (found target, err error) {
	ref, client := step.Object, r.Cluster.Client
	kind, err := r.kindOf(ref)
	if err == nil {
		err = r.checkName(ref)
	}
	if err == nil {
		found.resource, err = client.ResourceOf(kind)
	}
	if err == nil {
		found.objects, err = client.In(r.namespaceOf(ref), kind)
	}
	if err != nil {
		return found, fmt.Errorf("cannot %s %s: %w", step.Action, ref, err)
	}
	if !found.resource.Namespaced && !slices.Contains(r.inventory.Objects, clusterObject{found.resource.GroupVersionResource, ref.Name()}) {
		return found, fmt.Errorf("cannot %s %s: it is cluster-scoped, and this run did not make it", step.Action, ref)
	}
	if found.body, err = found.objects.Get(ctx, ref.Name(), metav1.GetOptions{}); apierrors.IsNotFound(err) {
		return found, fmt.Errorf("cannot %s %s: it does not exist%s", step.Action, ref, r.nearest(ref))
	}
	if err != nil {
		return found, err
	}
	return found, r.recorder.Expect(ctx, manifest.Manifest{{Ref: ref, Body: found.body}})
}

func (r *Run) nearest(ref timeline.Ref) string {
	if nearest, edits := suggest.Nearest(string(ref), r.everyObject().Refs()); edits > 0 {
		return fmt.Sprintf("; did you mean %s?", nearest)
	}
	return ""
}

func (t target) patch(ctx context.Context, step script.Step) (*unstructured.Unstructured, error) {
	patchType, subresources := types.MergePatchType, []string(nil)
	if step.Action == result.Scale {
		subresources = []string{"scale"}
	} else if scheme.Scheme.Recognizes(t.body.GroupVersionKind()) {
		patchType = types.StrategicMergePatchType
	}
	options := metav1.PatchOptions{FieldManager: kube.Manager, FieldValidation: metav1.FieldValidationStrict}
	return t.objects.Patch(ctx, t.body.GetName(), patchType, step.Patch, options, subresources...)
}

func (t target) remove(ctx context.Context) error {
	return t.objects.Delete(ctx, t.body.GetName(), metav1.DeleteOptions{PropagationPolicy: new(metav1.DeletePropagationBackground)})
}
