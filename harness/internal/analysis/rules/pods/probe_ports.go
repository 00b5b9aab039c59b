package pods

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/seatrial/seatrial/harness/internal/facts"
	"github.com/seatrial/seatrial/harness/internal/manifest"
)

// undeclaredPort is a probe of a port that its container does not declare.
type undeclaredPort struct {
	failedProbe
	owner manifest.Object
	asked intstr.IntOrString
}

// undeclaredPorts gives the first such probe of each container, for ports of one type: names or numbers.
func undeclaredPorts(p facts.Prediction, of intstr.Type) (found []undeclaredPort) {
	for _, owner := range p.Applied() {
		if len(owner.Probes) == 0 || !owner.StartsPods() {
			continue
		}
		for _, container := range manifest.ContainersOf(owner.Ref.Kind(), owner.PodSpec()) {
			for _, kind := range []probeType{startup, readiness, liveness} {
				probe := failedProbe{kind: kind, container: container.Container}
				asked, field := askedPort(probe.spec())
				declared := slices.ContainsFunc(container.Ports, func(port corev1.ContainerPort) bool {
					return asked == intstr.FromString(port.Name) || asked == intstr.FromInt32(port.ContainerPort)
				})
				// The kubelet reads a quoted number as a number.
				if field != "" && !declared && asked.Type == of && intstr.Parse(asked.String()).Type == of {
					found = append(found, undeclaredPort{probe, owner, asked})
					break
				}
			}
		}
	}
	return found
}

// field is the path of the probe's port in its owner's Fields.
func (p failedProbe) field(owner manifest.Object) string {
	if pod := owner.PodSpec(); pod != nil {
		for _, container := range manifest.ContainersOf(owner.Ref.Kind(), pod) {
			if _, field := askedPort(p.spec()); container.Name == p.container.Name && field != "" {
				return container.Path + "." + p.kind.field() + "." + field
			}
		}
	}
	return ""
}

func askedPort(probe *corev1.Probe) (port intstr.IntOrString, field string) {
	switch {
	case probe == nil:
	case probe.HTTPGet != nil:
		return probe.HTTPGet.Port, "httpGet.port"
	case probe.TCPSocket != nil:
		return probe.TCPSocket.Port, "tcpSocket.port"
	case probe.GRPC != nil:
		return intstr.FromInt32(probe.GRPC.Port), "grpc.port"
	}
	return port, ""
}
