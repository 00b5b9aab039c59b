package observe

import (
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"maps"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"

	"github.com/seatrial/seatrial/harness/internal/kube"
	"github.com/seatrial/seatrial/harness/internal/manifest"
	"github.com/seatrial/seatrial/harness/internal/observe/state"
	"github.com/seatrial/seatrial/harness/timeline"
)

// observation is one version of one object, or one event that is told as it stands. It never leaves the process.
type observation struct {
	version uint64
	seconds float64
	step    int
	// uid is the object's, or that of the object that event is about.
	uid       types.UID
	event     *timeline.Event
	deleted   bool
	namespace string

	// object's Owner is its own controller, whose UID is controller.
	object     state.Object
	controller types.UID
	content    [sha256.Size]byte
	managers   []metav1.ManagedFieldsEntry
	// fields is nil for an object that has a controller: no chart holds it.
	fields manifest.Fields
	// body is set only if the scope keeps bodies.
	body *unstructured.Unstructured
}

func newObservation(body *unstructured.Unstructured, names *manifest.Names) (seen observation, relevant bool, err error) {
	if seen, relevant, err = observeState(body, names); !relevant || seen.event != nil {
		return seen, relevant, err
	}
	if seen.controller == "" {
		seen.fields = manifest.FieldsOf(body.Object)
	}
	if seen.content, err = content(body); err != nil {
		return seen, false, fmt.Errorf("reading %s: %w", seen.object.Ref, err)
	}
	return seen, true, nil
}

// observeState leaves out the fields and their digest, which take most of the time.
func observeState(body *unstructured.Unstructured, names *manifest.Names) (seen observation, relevant bool, err error) {
	kind := body.GroupVersionKind().GroupKind()
	ref := timeline.NewRef(kind.Kind, body.GetName())
	seen = observation{version: version(body.GetResourceVersion()), uid: body.GetUID(), namespace: body.GetNamespace()}
	if ref == "ConfigMap/kube-root-ca.crt" || ref == "ServiceAccount/default" {
		return seen, false, nil // every namespace has them
	}
	if kind.String() == "Event" {
		return observeWarning(seen, body, names)
	}
	id := manifest.IdentityOf(body)
	ref = names.Ref(id)
	seen.managers = body.GetManagedFields()
	seen.object = state.Object{
		Ref:         ref,
		Hook:        cmp.Or(body.GetAnnotations()[manifest.HelmHook], body.GetAnnotations()[manifest.ArgoHook]),
		Terminating: body.GetDeletionTimestamp() != nil,
		Custom:      manifest.IsCustomGroup(kind.Group),
	}
	if seen.object.Terminating {
		seen.object.Finalizers = body.GetFinalizers()
	}
	if owner := metav1.GetControllerOfNoCopy(body); owner != nil {
		seen.object.Owner, seen.controller = names.Ref(referred(owner.APIVersion, owner.Kind, id.Namespace, owner.Name)), owner.UID
	}
	if err := describe(&seen.object, body); err != nil {
		return seen, false, fmt.Errorf("reading %s: %w", ref, err)
	}
	if pod := seen.object.Pod; pod != nil {
		pod.Needs = names.Needs(id, pod.Needs)
	}
	return seen, true, nil
}

func referred(apiVersion, kind, namespace, name string) manifest.Identity {
	return manifest.Identity{GroupKind: schema.FromAPIVersionAndKind(apiVersion, kind).GroupKind(), Namespace: namespace, Name: name}
}

func observeWarning(seen observation, body *unstructured.Unstructured, names *manifest.Names) (observation, bool, error) {
	warning, err := kube.As[corev1.Event](body)
	if err != nil {
		return seen, false, fmt.Errorf("reading Event/%s: %w", body.GetName(), err)
	}
	about := warning.InvolvedObject
	seen.uid = about.UID
	seen.event = &timeline.Event{
		Object: names.Ref(referred(about.APIVersion, about.Kind, about.Namespace, about.Name)), Verb: timeline.Warned,
		Container: containerIn(about), Reason: warning.Reason, Message: warning.Message,
	}
	return seen, true, nil
}

func containerIn(about corev1.ObjectReference) string {
	_, container, _ := strings.Cut(strings.TrimSuffix(about.FieldPath, "}"), "{") // as in spec.containers{app}
	return container
}

// content digests all but metadata, status, and what the cluster fills in by itself.
func content(body *unstructured.Unstructured) ([sha256.Size]byte, error) {
	fields := maps.Clone(body.Object)
	delete(fields, "metadata")
	delete(fields, "status")
	if spec, ok := fields["spec"].(map[string]any); ok {
		spec = maps.Clone(spec)
		switch body.GetKind() {
		case "Pod", "Job": // they cannot change, and each holds its own UID or node
			spec = nil
		case "PersistentVolumeClaim":
			delete(spec, "volumeName")
		}
		fields["spec"] = spec
	}
	encoded, err := json.Marshal(fields)
	return sha256.Sum256(encoded), err
}

// author is the field manager behind a write: the one whose entry it touched, else the latest.
func author(before, after []metav1.ManagedFieldsEntry) string {
	var best *metav1.ManagedFieldsEntry
	var bestTouched bool
	for i := range after {
		entry := &after[i]
		if entry.Subresource == "status" {
			continue
		}
		touched := true
		for _, old := range before {
			if old.Manager == entry.Manager && old.Subresource == entry.Subresource && old.Operation == entry.Operation {
				touched = !old.Time.Equal(entry.Time) || entry.FieldsV1.Size() > old.FieldsV1.Size()
			}
		}
		if best == nil || touched && !bestTouched || touched == bestTouched && best.Time.Before(entry.Time) {
			best, bestTouched = entry, touched
		}
	}
	if best == nil {
		return ""
	}
	return best.Manager
}
