package engine

import (
	"context"
	"errors"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/seatrial/seatrial/harness/internal/kube"
)

// Helper is a server of seatrial's own, which the actor plays in Home behind a Service of the same name.
type Helper struct {
	Name string
	Args []string
	// Port is the Service's, and Target the pod's. The pod is ready once Target is open.
	Port, Target int32
}

// Pod is the pod of a helper.
func (s ClusterInfo) Pod(helper Helper) kube.Components {
	return kube.Components{Client: s.Client, Namespace: s.Home, Names: []string{helper.Name}, Build: s.ConfigHash(s.Actor.ID)}
}

// Start starts a helper, unless it runs already, and waits for it.
func (s ClusterInfo) Start(ctx context.Context, helper Helper) error {
	port := intstr.FromInt32(helper.Target)
	deployment := Deployment(helper.Name, corev1.PodSpec{Containers: []corev1.Container{{
		Name: helper.Name, Image: s.Actor.Ref, Args: helper.Args,
		ReadinessProbe:  &corev1.Probe{ProbeHandler: corev1.ProbeHandler{TCPSocket: &corev1.TCPSocketAction{Port: port}}},
		SecurityContext: Restricted(),
	}}})
	s.ConfigurePod(&deployment.Spec.Template, s.Pod(helper).Build)
	service := &corev1.Service{ObjectMeta: metav1.ObjectMeta{Name: helper.Name}, Spec: corev1.ServiceSpec{
		Selector: deployment.Spec.Selector.MatchLabels, Ports: []corev1.ServicePort{{Port: helper.Port, TargetPort: port}},
		// The address then works sooner: mostly by the time that the pod is ready.
		PublishNotReadyAddresses: true,
	}}
	if err := s.Client.Apply(ctx, s.Home, append(s.BaseObjects(s.Home), service, deployment)...); err != nil {
		return err
	}
	err := s.Pod(helper).Await(ctx)
	if errors.Is(err, kube.ErrNoImage) && s.Existing {
		return SkipError("the cluster cannot pull seatrial's actor image: give --actor-repository, a repository that you can push to and it can pull from")
	}
	return err
}

// Restricted meets the strictest Pod Security level, which a user's cluster may ask for.
func Restricted() *corev1.SecurityContext {
	return &corev1.SecurityContext{
		RunAsNonRoot: new(true), AllowPrivilegeEscalation: new(false), Capabilities: &corev1.Capabilities{Drop: []corev1.Capability{"ALL"}},
		SeccompProfile: &corev1.SeccompProfile{Type: corev1.SeccompProfileTypeRuntimeDefault},
	}
}
