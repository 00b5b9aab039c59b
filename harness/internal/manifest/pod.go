package manifest

import (
	"cmp"
	"slices"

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
	path := []string{"spec", "template", "spec"}
	switch body.GetKind() {
	case "Pod":
		path = []string{"spec"}
	case "CronJob":
		path = append([]string{"spec", "jobTemplate"}, path...)
	}
	fields, found, err := unstructured.NestedMap(body.Object, path...)
	var spec corev1.PodSpec
	if !found || err != nil || runtime.DefaultUnstructuredConverter.FromUnstructured(fields, &spec) != nil {
		return nil
	}
	return &spec
}

// Images lists those of the object's pods.
func (o Object) Images() []string {
	var images []string
	if pod := podSpec(o.Body); pod != nil {
		for _, container := range slices.Concat(pod.InitContainers, pod.Containers) {
			images = append(images, container.Image)
		}
	}
	return images
}

// Needs lists the objects without which a pod cannot start. Optional references are left out.
func Needs(pod *corev1.PodSpec) []timeline.Ref { return needsOf(pod).sorted() }

func needsOf(pod *corev1.PodSpec) *references {
	needs := new(references)
	if account := pod.ServiceAccountName; account != "" && account != "default" {
		needs.add("ServiceAccount", account, nil)
	}
	for _, container := range slices.Concat(pod.InitContainers, pod.Containers) {
		needs.addEnvironment(container)
	}
	for _, volume := range pod.Volumes {
		needs.addVolume(volume)
	}
	return needs
}

// readsAtStart covers the environment, and files mounted by subPath, which the kubelet never refreshes.
func readsAtStart(pod *corev1.PodSpec) []timeline.Ref {
	reads := &references{withOptional: true}
	for _, container := range slices.Concat(pod.InitContainers, pod.Containers) {
		reads.addEnvironment(container)
		for _, volume := range pod.Volumes {
			bySubPath := func(mount corev1.VolumeMount) bool { return mount.Name == volume.Name && mount.SubPath != "" }
			if volume.PersistentVolumeClaim == nil && slices.ContainsFunc(container.VolumeMounts, bySubPath) {
				reads.addVolume(volume)
			}
		}
	}
	return reads.sorted()
}

type references struct {
	withOptional bool
	found        []timeline.Ref
	keys         map[timeline.Ref][]string
}

func (r *references) sorted() []timeline.Ref {
	slices.Sort(r.found)
	return slices.Compact(r.found)
}

func (r *references) add(kind, name string, optional *bool, items ...corev1.KeyToPath) {
	// Kubernetes puts this one in every namespace and mounts it in every pod.
	const rootCA = "kube-root-ca.crt"
	if !r.withOptional && ptr.Deref(optional, false) || name == rootCA {
		return
	}
	ref := timeline.NewRef(kind, name)
	if r.found = append(r.found, ref); r.keys == nil {
		r.keys = map[timeline.Ref][]string{}
	}
	for _, item := range items {
		r.keys[ref] = append(r.keys[ref], item.Key)
	}
}

func (r *references) addEnvironment(container corev1.Container) {
	for _, variable := range container.Env {
		if from := variable.ValueFrom; from != nil && from.SecretKeyRef != nil {
			r.add("Secret", from.SecretKeyRef.Name, from.SecretKeyRef.Optional, corev1.KeyToPath{Key: from.SecretKeyRef.Key})
		} else if from != nil && from.ConfigMapKeyRef != nil {
			r.add("ConfigMap", from.ConfigMapKeyRef.Name, from.ConfigMapKeyRef.Optional, corev1.KeyToPath{Key: from.ConfigMapKeyRef.Key})
		}
	}
	for _, from := range container.EnvFrom {
		if from.SecretRef != nil {
			r.add("Secret", from.SecretRef.Name, from.SecretRef.Optional)
		} else if from.ConfigMapRef != nil {
			r.add("ConfigMap", from.ConfigMapRef.Name, from.ConfigMapRef.Optional)
		}
	}
}

func (r *references) addVolume(volume corev1.Volume) {
	switch {
	case volume.Secret != nil:
		r.add("Secret", volume.Secret.SecretName, volume.Secret.Optional, volume.Secret.Items...)
	case volume.ConfigMap != nil:
		r.add("ConfigMap", volume.ConfigMap.Name, volume.ConfigMap.Optional, volume.ConfigMap.Items...)
	case volume.PersistentVolumeClaim != nil:
		r.add("PersistentVolumeClaim", volume.PersistentVolumeClaim.ClaimName, nil)
	case volume.Projected != nil:
		for _, source := range volume.Projected.Sources {
			if source.Secret != nil {
				r.add("Secret", source.Secret.Name, source.Secret.Optional, source.Secret.Items...)
			} else if source.ConfigMap != nil {
				r.add("ConfigMap", source.ConfigMap.Name, source.ConfigMap.Optional, source.ConfigMap.Items...)
			}
		}
	}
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

// IsWorkload reports whether the object keeps pods running.
func IsWorkload(ref timeline.Ref) bool {
	return slices.Contains([]string{"Deployment", "StatefulSet", "DaemonSet", "ReplicaSet"}, ref.Kind())
}
