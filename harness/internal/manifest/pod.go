package manifest

import (
	"cmp"
	"slices"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/utils/ptr"

	"github.com/seatrial/seatrial/harness/timeline"
)

// Probe is a network probe of a container.
type Probe struct {
	Container string `json:"container"`
	// Type is Readiness, Liveness or Startup, as the kubelet's events spell it.
	Type string `json:"type"`
	Port string `json:"port"`
	// Declared lists the container's ports, if Port is not among them.
	Declared []int32 `json:"declared,omitempty"`
}

// podSpec is the spec of the pods that an object makes. It is nil if there is none, or it is malformed.
func podSpec(body *unstructured.Unstructured) *corev1.PodSpec {
	if body == nil {
		return nil
	}
	value, _, _ := unstructured.NestedFieldNoCopy(body.Object, append(templatePath(body.GetKind()), "spec")...)
	fields, found := value.(map[string]any)
	var spec corev1.PodSpec
	if !found || runtime.DefaultUnstructuredConverter.FromUnstructured(fields, &spec) != nil {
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

// TemplateField is the path in Fields of a field of the object's pod template, such as metadata.labels.
func (o Object) TemplateField(field string) string {
	return strings.Join(append(templatePath(o.Ref.Kind()), field), ".")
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
func (o Object) Images() []string {
	var images []string
	for _, container := range o.Containers() {
		images = append(images, container.Image)
	}
	return images
}

func probes(pod *corev1.PodSpec) []Probe {
	var found []Probe
	for _, container := range slices.Concat(pod.InitContainers, pod.Containers) {
		for kind, probe := range map[string]*corev1.Probe{
			"Readiness": container.ReadinessProbe, "Liveness": container.LivenessProbe, "Startup": container.StartupProbe,
		} {
			if port, ok := probedPort(probe); ok {
				found = append(found, Probe{Container: container.Name, Type: kind, Port: port.String(), Declared: otherPorts(container, port)})
			}
		}
	}
	slices.SortFunc(found, func(a, b Probe) int {
		return cmp.Or(cmp.Compare(a.Container, b.Container), cmp.Compare(a.Type, b.Type))
	})
	return found
}

func probedPort(probe *corev1.Probe) (intstr.IntOrString, bool) {
	switch {
	case probe == nil:
	case probe.HTTPGet != nil:
		return probe.HTTPGet.Port, true
	case probe.TCPSocket != nil:
		return probe.TCPSocket.Port, true
	case probe.GRPC != nil:
		return intstr.FromInt32(probe.GRPC.Port), true
	}
	return intstr.IntOrString{}, false
}

func otherPorts(container corev1.Container, probed intstr.IntOrString) []int32 {
	var declared []int32
	for _, port := range container.Ports {
		if probed == intstr.FromInt32(port.ContainerPort) || probed == intstr.FromString(port.Name) {
			return nil
		}
		declared = append(declared, port.ContainerPort)
	}
	return declared
}

func mayAllBeUnavailable(body *unstructured.Unstructured) bool {
	var deployment appsv1.Deployment
	if body.GetKind() != "Deployment" || runtime.DefaultUnstructuredConverter.FromUnstructured(body.Object, &deployment) != nil {
		return false
	}
	rolling := deployment.Spec.Strategy.RollingUpdate
	if rolling == nil {
		return false
	}
	replicas := int(ptr.Deref(deployment.Spec.Replicas, 1))
	unavailable, err := intstr.GetScaledValueFromIntOrPercent(rolling.MaxUnavailable, replicas, false)
	return err == nil && replicas > 0 && unavailable >= replicas
}

// RunsToEnd reports whether the object runs once, and then has completed or failed.
func RunsToEnd(ref timeline.Ref) bool { return ref.Kind() == "Job" || ref.Kind() == "Pod" }

// IsWorkload reports whether the object keeps pods running.
func IsWorkload(ref timeline.Ref) bool {
	return slices.Contains([]string{"Deployment", "StatefulSet", "DaemonSet", "ReplicaSet"}, ref.Kind())
}

// As reads an object of one of the kinds into a type of the API.
func As[T any](o Object, kinds ...string) (typed T, ok bool) {
	ok = o.Body != nil && slices.Contains(kinds, o.Ref.Kind()) && runtime.DefaultUnstructuredConverter.FromUnstructured(o.Body.Object, &typed) == nil
	return typed, ok
}
