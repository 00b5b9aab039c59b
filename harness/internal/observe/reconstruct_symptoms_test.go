package observe

import (
	"testing"

	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
)

func TestOnlyAProbeOfAnotherPortThanTheDeclaredIsTakenForRefused(t *testing.T) {
	g := NewWithT(t)
	asking := func(port intstr.IntOrString) *corev1.Probe {
		return &corev1.Probe{ProbeHandler: corev1.ProbeHandler{HTTPGet: &corev1.HTTPGetAction{Port: port}}}
	}
	declaring := corev1.Container{Ports: []corev1.ContainerPort{{Name: "web", ContainerPort: 8080}}}
	g.Expect(asksUndeclaredPort(declaring, asking(intstr.FromInt32(9090)))).To(BeTrue())
	g.Expect(asksUndeclaredPort(declaring, asking(intstr.FromInt32(8080)))).To(BeFalse())
	g.Expect(asksUndeclaredPort(declaring, asking(intstr.FromString("web")))).To(BeFalse())
	g.Expect(asksUndeclaredPort(corev1.Container{}, asking(intstr.FromInt32(9090)))).To(BeFalse())
}
