package live

import (
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/seatrial/seatrial/harness/internal/apiserver"
	"github.com/seatrial/seatrial/harness/internal/engine"
	"github.com/seatrial/seatrial/harness/internal/facts"
	"github.com/seatrial/seatrial/harness/internal/lists"
	"github.com/seatrial/seatrial/harness/internal/manifest"
	"github.com/seatrial/seatrial/harness/result"
	"github.com/seatrial/seatrial/harness/timeline"
)

// The annotations by which Helm marks a release's ordinary objects.
const (
	releaseName      = "meta.helm.sh/release-name"
	releaseNamespace = "meta.helm.sh/release-namespace"
)

// asRendered describes a live object as if a chart had rendered it so.
func asRendered(live *unstructured.Unstructured) manifest.Object {
	body := live.DeepCopy()
	delete(body.Object, "status")
	metadata, _ := body.Object["metadata"].(map[string]any)
	rendered := []string{"name", "namespace", "labels", "annotations"}
	maps.DeleteFunc(metadata, func(field string, _ any) bool { return !slices.Contains(rendered, field) })
	unstructured.RemoveNestedField(metadata, "annotations", corev1.LastAppliedConfigAnnotation)
	return apiserver.WithIssues(manifest.New(body, ""), nil) // the API server has accepted it
}

// adoptByAnnotation makes do with the objects that name the release, because its manifest could not be read.
func (r *Release) adoptByAnnotation(unseen string) {
	r.Record.Unseen, r.Record.Partial = append(r.Record.Unseen, unseen), true
	r.adopt = func(live *Index) (objects manifest.Manifest) {
		for _, object := range live.inNamespace[r.Namespace] {
			// A Deployment hands its annotations down to its ReplicaSets.
			if annotations := object.GetAnnotations(); annotations[releaseName] == r.Name && metav1.GetControllerOfNoCopy(object) == nil {
				objects = append(objects, asRendered(object))
			}
		}
		return objects
	}
}

// releasesByAnnotation finds the releases that objects name. Unseen says why Helm's record of them is not known.
func releasesByAnnotation(objects []*unstructured.Unstructured, unseen string) (found []*Release) {
	for _, object := range objects {
		annotations, created := object.GetAnnotations(), object.GetCreationTimestamp().Time
		name, namespace := annotations[releaseName], annotations[releaseNamespace]
		if name == "" || namespace == "" || slices.ContainsFunc(found, func(r *Release) bool { return r.Name == name && r.Namespace == namespace }) {
			continue
		}
		r := &Release{
			Engine: engine.Helm, Name: name, Namespace: namespace, Action: result.Install, Began: created, Changed: created,
			Record: facts.Record{Object: timeline.NewRef("Release", name), Namespace: namespace, Unclaimed: true},
		}
		r.adoptByAnnotation(unseen)
		found = append(found, r)
	}
	return found
}

// unrecordedReleases finds those whose workloads run, among objects of which Helm has no record. An uninstall may have kept one on purpose.
func unrecordedReleases(objects []*unstructured.Unstructured) []*Release {
	found := releasesByAnnotation(lists.Filter(objects, func(o *unstructured.Unstructured) bool {
		isWorkload := manifest.IsWorkload(timeline.NewRef(o.GetKind(), o.GetName())) && metav1.GetControllerOfNoCopy(o) == nil
		return isWorkload && o.GetDeletionTimestamp() == nil && !asRendered(o).Keep
	}), "the release's status, manifest and hooks, of which Helm's storage has nothing")
	for _, r := range found {
		r.hold(facts.RecordLost, "")
	}
	return found
}

func storageUnseen(storage gap) string {
	return storage.What + ", where Helm keeps the release's status, manifest and hooks"
}
