package manifest

import (
	"fmt"
	"path"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	kruntime "k8s.io/apimachinery/pkg/runtime"

	"github.com/seatrial/seatrial/harness/timeline"
)

// Ports lists the ports of a node that the object takes for itself, as NodePort/30080 or HostPort/80.
func (o Object) Ports() (ports []timeline.Ref) {
	take := func(kind string, port int32) {
		if port != 0 {
			ports = append(ports, timeline.NewRef(kind, fmt.Sprint(port)))
		}
	}
	if service, ok := As[corev1.Service](o, "Service"); ok {
		for _, port := range service.Spec.Ports {
			take("NodePort", port.NodePort)
		}
	}
	if pod := o.PodSpec(); pod != nil {
		for _, container := range pod.Containers {
			for _, port := range container.Ports {
				if take("HostPort", port.HostPort); pod.HostNetwork {
					take("HostPort", port.ContainerPort)
				}
			}
		}
	}
	return ports
}

// Request is how much of a resource the object's pods ask for, in thousandths.
func (o Object) Request(name corev1.ResourceName) (total int64) {
	pod := o.PodSpec()
	if pod == nil {
		return 0
	}
	replicas, found, _ := unstructured.NestedInt64(o.Body.Object, "spec", "replicas")
	if !found {
		replicas = 1
	}
	return replicas * PodRequest(pod, name)
}

// PodRequest is how much of a resource a pod's containers ask for, in thousandths.
func PodRequest(pod *corev1.PodSpec, name corev1.ResourceName) (total int64) {
	for _, container := range pod.Containers {
		request, found := container.Resources.Requests[name]
		if !found {
			request = container.Resources.Limits[name]
		}
		total += request.MilliValue()
	}
	return total
}

// AlwaysPulled lists the images that a node would ask their registry about, even if it has them.
func (o Object) AlwaysPulled() (images []string) {
	if pod := o.PodSpec(); pod != nil {
		for _, container := range slices.Concat(pod.InitContainers, pod.Containers) {
			_, tag, _ := strings.Cut(path.Base(container.Image), ":")
			if policy := container.ImagePullPolicy; policy == corev1.PullAlways || policy == "" && (tag == "" || tag == "latest") {
				images = append(images, container.Image)
			}
		}
	}
	return images
}

// As reads an object of one of the kinds into a type of the API.
func As[T any](o Object, kinds ...string) (typed T, ok bool) {
	ok = o.Body != nil && slices.Contains(kinds, o.Ref.Kind()) && kruntime.DefaultUnstructuredConverter.FromUnstructured(o.Body.Object, &typed) == nil
	return typed, ok
}
