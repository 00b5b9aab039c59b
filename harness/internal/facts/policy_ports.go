package facts

import (
	"slices"

	networkingv1 "k8s.io/api/networking/v1"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/seatrial/seatrial/harness/internal/lists"
	"github.com/seatrial/seatrial/harness/internal/manifest"
	"github.com/seatrial/seatrial/harness/internal/observe/state"
)

// ShutPort is a port of a Service that a network policy admits by the Service's number. A policy sees only the pod's, Target.
type ShutPort struct {
	Service      *Service
	Port, Target int32
}

// ShutPorts lists those that no policy of the same pods admits by the right number either.
func (e Step) ShutPorts(policy manifest.Object, selection Selection) (shut []ShutPort) {
	if policy.Ref.Kind() != "NetworkPolicy" {
		return nil
	}
	for _, object := range e.ofKind("Service") {
		service := e.Backends().Of(object.Ref)
		workload, guarded := lists.First(selection.Selected, func(o manifest.Object) bool { return slices.Contains(service.Owners, o.Ref) })
		if !guarded {
			continue
		}
		declared := service.PodPorts()
		for _, port := range service.Ports {
			target, known := targetOf(port, declared)
			isOfPods := slices.ContainsFunc(declared, func(p state.Port) bool { return p.Number == port.Port })
			if known && !isOfPods && namesPort(policy, port.Port) && !e.admits(workload, target) {
				shut = append(shut, ShutPort{service, port.Port, target.Number})
			}
		}
	}
	return lists.UniqueBy(shut, func(s ShutPort) int32 { return s.Port })
}

func targetOf(port state.ServicePort, declared []state.Port) (state.Port, bool) {
	return lists.First(declared, func(p state.Port) bool { return p.Name == port.Target || p.Number == portNumber(port.Target) })
}

func ingressRules(policy manifest.Object) []networkingv1.NetworkPolicyIngressRule {
	typed, _ := manifest.As[networkingv1.NetworkPolicy](policy, "NetworkPolicy")
	return typed.Spec.Ingress
}

func namesPort(policy manifest.Object, number int32) bool {
	return slices.ContainsFunc(ingressRules(policy), func(rule networkingv1.NetworkPolicyIngressRule) bool {
		return slices.ContainsFunc(rule.Ports, func(p networkingv1.NetworkPolicyPort) bool {
			return p.Port != nil && *p.Port == intstr.FromInt32(number)
		})
	})
}

// admits reports whether any policy lets anyone reach a port of the workload's pods.
func (e Step) admits(workload manifest.Object, port state.Port) bool {
	covers := func(p networkingv1.NetworkPolicyPort) bool {
		switch {
		case p.Port == nil:
			return true
		case p.Port.Type == intstr.String:
			return p.Port.StrVal == port.Name
		}
		return p.Port.IntVal == port.Number || p.EndPort != nil && p.Port.IntVal <= port.Number && port.Number <= *p.EndPort
	}
	opens := func(rule networkingv1.NetworkPolicyIngressRule) bool {
		return len(rule.Ports) == 0 || slices.ContainsFunc(rule.Ports, covers)
	}
	return slices.ContainsFunc(e.ofKind("NetworkPolicy"), func(policy manifest.Object) bool {
		s := manifest.Once(policy, writtenSelection)
		return (s.Selector == nil || s.takes(workload)) && slices.ContainsFunc(ingressRules(policy), opens)
	})
}
