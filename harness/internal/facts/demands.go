package facts

import (
	"fmt"
	"maps"
	"slices"

	"github.com/distribution/reference"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/component-helpers/resource"
	"k8s.io/component-helpers/scheduling/corev1/nodeaffinity"

	"github.com/seatrial/seatrial/harness/internal/manifest"
	"github.com/seatrial/seatrial/harness/timeline"
)

// NodePortsOf lists the ports of a node that the object takes for itself, as NodePort/30080 or HostPort/80.
func NodePortsOf(o manifest.Object) (ports []timeline.Ref) {
	take := func(kind string, port int32) {
		if port != 0 {
			ports = append(ports, timeline.NewRef(kind, fmt.Sprint(port)))
		}
	}
	service, _ := manifest.As[corev1.Service](o, "Service")
	for _, port := range service.Spec.Ports {
		take("NodePort", port.NodePort)
	}
	for _, container := range slices.DeleteFunc(o.Containers(), manifest.Container.RunsFirst) {
		for _, port := range container.Ports {
			take("HostPort", port.HostPort)
			if o.PodSpec().HostNetwork {
				take("HostPort", port.ContainerPort)
			}
		}
	}
	return ports
}

// RequestOf is how much of a resource the scheduler sets aside for all the object's pods, in thousandths.
func RequestOf(o manifest.Object, name corev1.ResourceName) int64 {
	if o.PodSpec() == nil {
		return 0
	}
	pod := &corev1.Pod{Spec: *o.PodSpec().DeepCopy()}
	for _, containers := range [][]corev1.Container{pod.Spec.InitContainers, pod.Spec.Containers} {
		for i, container := range containers {
			containers[i].Resources.Requests = DefaultedRequests(container)
		}
	}
	request := resource.PodRequests(pod, resource.PodResourcesOptions{})[name]
	return int64(ReplicasOf(o)) * request.MilliValue()
}

// LargestRequestField is the path at which a container of the object asks for the most of a resource. It is empty if none asks for any.
func LargestRequestField(o manifest.Object, name corev1.ResourceName) (field string) {
	var largest int64
	for _, container := range o.Containers() {
		if request := DefaultedRequests(container.Container)[name]; request.MilliValue() > largest {
			largest, field = request.MilliValue(), container.Field("resources.limits."+string(name))
			if _, isWritten := container.Resources.Requests[name]; isWritten {
				field = container.Field("resources.requests." + string(name))
			}
		}
	}
	return field
}

// DefaultedRequests gives a container's requests as the API server stores them: each defaults to its limit.
func DefaultedRequests(container corev1.Container) corev1.ResourceList {
	requests := corev1.ResourceList{}
	maps.Copy(requests, container.Resources.Limits)
	maps.Copy(requests, container.Resources.Requests)
	return requests
}

// SelectsNodes holds if pods ask more of a node than that it runs Linux, whatever its role and its processor.
func SelectsNodes(pod *corev1.PodSpec) bool {
	required := nodeaffinity.NewRequiredNodeAffinity(pod.NodeSelector, pod.Affinity)
	for _, labels := range []map[string]string{
		{corev1.LabelOSStable: "linux", corev1.LabelArchStable: "arm64"},
		{corev1.LabelOSStable: "linux", corev1.LabelArchStable: "amd64", "node-role.kubernetes.io/control-plane": ""},
	} {
		// A term that cannot be read matches no node.
		if fits, _ := required.Match(&corev1.Node{ObjectMeta: metav1.ObjectMeta{Name: "node", Labels: labels}}); !fits {
			return true
		}
	}
	return false
}

// IsImageName reports whether the kubelet can read the text as the name of an image.
func IsImageName(image string) bool {
	_, err := reference.ParseNormalizedNamed(image)
	return err == nil
}

// AlwaysPulled lists the images of the object that a node would ask their registry about, even if it has them.
func AlwaysPulled(o manifest.Object) (images []string) {
	for _, container := range o.Containers() {
		if policy := container.ImagePullPolicy; policy == corev1.PullAlways || policy == "" && isLatest(container.Image) {
			images = append(images, container.Image)
		}
	}
	return images
}

// isLatest holds for the tag latest, and for a name with neither a tag nor a digest.
func isLatest(image string) bool {
	named, err := reference.ParseNormalizedNamed(image)
	if err != nil {
		return false
	}
	tagged, isTagged := reference.TagNameOnly(named).(reference.Tagged)
	return isTagged && tagged.Tag() == "latest"
}
