package manifest

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/seatrial/seatrial/harness/timeline"
)

// podSpec is the spec of the pods that an object makes. It is nil if there is none, or it is malformed.
func podSpec(body *unstructured.Unstructured) *corev1.PodSpec {
	if body == nil {
		return nil
	}
	fields := nested(body.Object, append(templatePath(body.GetKind()), "spec")...)
	var spec corev1.PodSpec
	if fields == nil || runtime.DefaultUnstructuredConverter.FromUnstructured(fields, &spec) != nil {
		return nil
	}
	// The API server reads the older spelling too.
	spec.ServiceAccountName = cmp.Or(spec.ServiceAccountName, spec.DeprecatedServiceAccount)
	return &spec
}

// PodSpec is the spec of the pods that the object makes. It is nil if it makes none. Callers share it, and must not change it.
func (o Object) PodSpec() *corev1.PodSpec {
	if o.podOf == o.Body {
		return o.pod
	}
	return podSpec(o.Body)
}

// PodTemplate holds the metadata and the spec of the pods that the object makes. It is nil if there is none. Callers must not change it.
func (o Object) PodTemplate() map[string]any { return o.Mapping(o.inTemplate()...) }

// TemplateField is the path in Fields of a field of the object's pod template, such as metadata.labels.
func (o Object) TemplateField(field string) string { return strings.Join(o.inTemplate(field), ".") }

func (o Object) inTemplate(path ...string) []string {
	return append(templatePath(o.Ref.Kind()), path...)
}

// PodField is the path in Fields of a field of the spec of the object's pods, such as serviceAccountName.
func (o Object) PodField(field string) string { return o.TemplateField("spec." + field) }

// Container is a container of an object's pods.
type Container struct {
	corev1.Container
	// Init marks one of initContainers, sidecars too.
	Init bool
	// Path is its path in the object's Fields. It is empty for one that is known only by its name.
	Path string
}

// Containers lists the init containers, and then the containers, of the object's pods.
func (o Object) Containers() (all []Container) {
	pod := o.PodSpec()
	if pod == nil {
		return nil
	}
	for _, container := range pod.InitContainers {
		all = append(all, Container{container, true, o.PodField("initContainers[" + container.Name + "]")})
	}
	for _, container := range pod.Containers {
		all = append(all, Container{container, false, o.PodField("containers[" + container.Name + "]")})
	}
	return all
}

// ContainerNamed finds one of Containers. One that the object lacks, such as one that a webhook injects, has only its name.
func (o Object) ContainerNamed(name string) Container {
	for _, container := range o.Containers() {
		if container.Name == name {
			return container
		}
	}
	return Container{Container: corev1.Container{Name: name}}
}

// Field is the path of one of the container's fields, such as resources.limits. It is empty if Path is.
func (c Container) Field(field string) string {
	if c.Path == "" {
		return ""
	}
	return c.Path + "." + field
}

// CommandField is the path of the container's arguments, or else of its command, or else its own.
func (c Container) CommandField() string {
	switch {
	case len(c.Args) > 0:
		return c.Field("args")
	case len(c.Command) > 0:
		return c.Field("command")
	}
	return c.Path
}

// RunsFirst holds for an init container that is no sidecar: it must end before the next one starts.
func (c Container) RunsFirst() bool { return c.Init && c.RestartPolicy == nil }

// Title gives "container app" or "init container prepare".
func (c Container) Title() string {
	if c.Init {
		return "init container " + c.Name
	}
	return "container " + c.Name
}

// Images lists those of the object's pods.
func (o Object) Images() (images []string) {
	for _, container := range o.Containers() {
		images = append(images, container.Image)
	}
	return images
}

// PodLabels gives the labels of the pods that the object makes.
func (o Object) PodLabels() labels.Set {
	found := labels.Set{}
	for key := range o.Mapping(o.inTemplate("metadata", "labels")...) {
		found[key] = o.Text(o.inTemplate("metadata", "labels", key)...)
	}
	return found
}

// MakesPods reports whether the object holds a pod spec, even one that is too malformed for PodSpec.
func (o Object) MakesPods() bool { return o.Mapping(o.inTemplate("spec")...)["containers"] != nil }

// StartsPods reports whether creating the object starts pods of the spec that it holds.
// The operator of a custom resource may change that spec.
func (o Object) StartsPods() bool {
	builtIn := o.Body != nil && !IsCustomGroup(o.Body.GroupVersionKind().Group)
	isIdle := o.Text("spec", "replicas") == "0" || o.Text("spec", "suspend") == "true"
	return builtIn && (IsWorkload(o.Ref) || RunsToEnd(o.Ref)) && !isIdle
}

// RunsToEnd reports whether the object runs once, and then has completed or failed.
func RunsToEnd(ref timeline.Ref) bool { return ref.Kind() == "Job" || ref.Kind() == "Pod" }

// IsWorkload reports whether the object keeps pods running.
func IsWorkload(ref timeline.Ref) bool {
	return slices.Contains([]string{"Deployment", "StatefulSet", "DaemonSet", "ReplicaSet"}, ref.Kind())
}

// As reads an object of one of the kinds into a type of the API. Callers share its maps and lists, and must not change them.
func As[T any](o Object, kinds ...string) (typed T, ok bool) {
	if o.Body == nil || !slices.Contains(kinds, o.Ref.Kind()) {
		return typed, false
	}
	known := Once(o, func(o Object) (c converted[T]) {
		c.ok = runtime.DefaultUnstructuredConverter.FromUnstructured(o.Body.Object, &c.typed) == nil
		return c
	})
	return known.typed, known.ok
}

type converted[T any] struct {
	typed T
	ok    bool
}

// Under gives the fields whose paths have a prefix, without it.
func (f Fields) Under(prefix string) map[string]string {
	under := map[string]string{}
	for path, value := range f {
		if rest, found := strings.CutPrefix(path, prefix); found {
			under[rest] = value
		}
	}
	return under
}

// HasPodsOf reports whether two forms of an object have one pod template.
func (o Object) HasPodsOf(other Object) bool {
	return maps.Equal(o.Fields.Under(o.TemplateField("")), other.Fields.Under(other.TemplateField("")))
}
