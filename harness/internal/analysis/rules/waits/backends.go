package waits

import (
	"maps"
	"slices"
	"strconv"

	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/seatrial/seatrial/harness/internal/facts"
	"github.com/seatrial/seatrial/harness/internal/manifest"
	"github.com/seatrial/seatrial/harness/internal/observe/state"
	"github.com/seatrial/seatrial/harness/timeline"
)

// backends is what stands behind a Service that has a selector.
type backends struct {
	state.Object
	// pods are those that it selects, and owners the objects that have such pods or would make them.
	pods   state.Snapshot
	owners []timeline.Ref
}

// podMaker is an object that has pods, or would make them, with the labels that its author gave them.
type podMaker struct {
	ref    timeline.Ref
	labels labels.Set
}

func backendsOf(e facts.Step, service state.Object) backends {
	b := backends{Object: service}
	for _, pod := range e.Live.LivePods() {
		if pod.Pod.Namespace == service.Service.Namespace && selects(service.Service.Selector, pod.Pod.Labels) {
			b.pods, b.owners = append(b.pods, pod), append(b.owners, pod.Subject())
		}
	}
	if len(b.pods) == 0 {
		for _, maker := range podMakers(e, service.Service.Namespace) {
			if selects(authored(service.Service.Selector), maker.labels) {
				b.owners = append(b.owners, maker.ref)
			}
		}
	}
	slices.Sort(b.owners)
	b.owners = slices.Compact(b.owners)
	return b
}

func selects(selector, podLabels labels.Set) bool {
	return labels.SelectorFromValidatedSet(selector).Matches(podLabels)
}

// authored leaves out the labels that Kubernetes' controllers add to pods.
func authored(all labels.Set) labels.Set {
	kept := maps.Clone(all)
	for _, key := range []string{
		"pod-template-hash", "controller-revision-hash", "pod-template-generation", "statefulset.kubernetes.io/pod-name", "apps.kubernetes.io/pod-index",
		"job-name", "controller-uid", "batch.kubernetes.io/job-name", "batch.kubernetes.io/controller-uid", "batch.kubernetes.io/job-completion-index",
	} {
		delete(kept, key)
	}
	return kept
}

func podMakers(e facts.Step, namespace string) []podMaker {
	var makers []podMaker
	for _, object := range e.Live {
		if object.Pod != nil && object.Pod.Namespace == namespace && !object.Terminating {
			makers = append(makers, podMaker{object.Subject(), authored(object.Pod.Labels)})
		} else if object.PodLabels != nil {
			makers = append(makers, podMaker{object.Subject(), authored(object.PodLabels)})
		}
	}
	for _, object := range e.Manifest {
		if object.PodSpec() == nil {
			continue
		}
		path := []string{"spec", "template", "metadata", "labels"}
		switch object.Ref.Kind() {
		case "Pod":
			path = path[2:]
		case "CronJob":
			path = append([]string{"spec", "jobTemplate"}, path...)
		}
		podLabels, _, _ := unstructured.NestedStringMap(object.Body.Object, path...)
		makers = append(makers, podMaker{object.Ref, podLabels})
	}
	return makers
}

// hasEndpoint reports whether the Service has a pod to send traffic to.
func (b backends) hasEndpoint() bool {
	return slices.ContainsFunc(b.pods, func(pod state.Object) bool { return pod.Pod.Ready || b.Service.PublishesUnready })
}

// selectsNothing holds if no pod matches, and none is to be expected: from a template, from an operator, or by being relabelled.
func (b backends) selectsNothing(e facts.Step) bool {
	if len(b.owners) > 0 || e.ExternalWriters || slices.ContainsFunc(e.Live, mayBecomePods) ||
		chartAllows(e, []string{"create"}, "pods", "deployments", "statefulsets", "daemonsets") {
		return false
	}
	// A program that elects a leader labels its own pod.
	lacksOnlyKeys := func(maker podMaker) bool { return !labels.Conflicts(b.Service.Selector, maker.labels) }
	return !chartAllows(e, []string{"patch", "update"}, "pods") || !slices.ContainsFunc(podMakers(e, b.Service.Namespace), lacksOnlyKeys)
}

// mayBecomePods holds for a custom resource, but for the common kinds that only configure something else.
func mayBecomePods(object state.Object) bool {
	return object.Custom && !slices.Contains([]string{
		"ServiceMonitor", "PodMonitor", "PrometheusRule", "Certificate", "Issuer", "ClusterIssuer", "ExternalSecret", "SealedSecret",
		"HTTPRoute", "GRPCRoute", "IngressRoute", "VirtualService", "DestinationRule",
	}, object.Ref.Kind())
}

// chartAllows reports whether a role of the chart has one of the verbs on one of the resources.
func chartAllows(e facts.Step, verbs []string, resources ...string) bool {
	covers := func(granted, wanted []string) bool {
		return slices.Contains(granted, "*") || len(facts.Common(granted, wanted)) > 0
	}
	return slices.ContainsFunc(e.Manifest, func(object manifest.Object) bool {
		role, _ := manifest.As[rbacv1.ClusterRole](object, "Role", "ClusterRole")
		return slices.ContainsFunc(role.Rules, func(rule rbacv1.PolicyRule) bool {
			return covers(rule.Verbs, verbs) && covers(rule.Resources, resources)
		})
	})
}

// knownPorts lists the ports that the pods declare, or that their probes ask.
func (b backends) knownPorts() []int32 {
	var known []int32
	for _, pod := range b.pods {
		known = append(known, pod.Pod.Probed...)
		for _, port := range pod.Pod.Ports {
			known = append(known, port.Number)
		}
	}
	slices.Sort(known)
	return slices.Compact(known)
}

// lacksNamed holds for a target port whose name no pod declares. Kubernetes gives such a port no endpoints.
func (b backends) lacksNamed(port state.ServicePort) bool {
	return len(b.pods) > 0 && portNumber(port.Target) == 0 && !slices.ContainsFunc(b.pods, func(pod state.Object) bool {
		return slices.ContainsFunc(pod.Pod.Ports, func(declared state.Port) bool { return declared.Name == port.Target })
	})
}

// lacksNumbered holds for a target port that the pods neither declare nor are told of, while they have others.
// A program may listen on a port that it does not declare, so this is no proof.
func (b backends) lacksNumbered(e facts.Step, port state.ServicePort) bool {
	number, known := portNumber(port.Target), b.knownPorts()
	if number == 0 || len(known) == 0 || slices.Contains(known, number) {
		return false
	}
	for _, owner := range b.owners {
		rendered, _ := e.Manifest.Find(owner)
		if pod := rendered.PodSpec(); pod != nil {
			for _, container := range slices.Concat(pod.InitContainers, pod.Containers) {
				if hasWord(readSpec(e.Manifest, pod, container, "").text(), strconv.Itoa(int(number))) {
					return false
				}
			}
		}
	}
	return true
}

// port finds the Service's port that an address reaches: the only one, if the address does not say.
func (b backends) port(a address) (state.ServicePort, bool) {
	for _, port := range b.Service.Ports {
		if port.Port == a.port || a.port == 0 && len(b.Service.Ports) == 1 {
			return port, true
		}
	}
	return state.ServicePort{}, false
}
