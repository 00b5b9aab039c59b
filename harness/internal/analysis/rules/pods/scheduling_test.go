package pods_test

import (
	"testing"

	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/seatrial/seatrial/harness/internal/observe/state"
	"github.com/seatrial/seatrial/harness/result"
)

const antiAffinity = "didn't match pod anti-affinity rules"

func pending(t *testing.T, rendered string, workload state.Workload, reason string) []result.Finding {
	return stuck(installed(t, rendered).UnreadyPod(app).With(app, func(o *state.Object) { o.Workload = &workload }).
		Warned(appPod, "", "FailedScheduling", "0/1 nodes are available: 1 node(s) "+reason+"."))
}

func TestClusterTooSmall(t *testing.T) {
	g := NewWithT(t)
	plain, short := deployment("", "", ""), state.Workload{Desired: 3, Ready: 1}
	g.Expect(pending(t, plain, short, antiAffinity)).To(And(only("cluster-too-small", "anti-affinity"), severity(result.Inconclusive), fix("--nodes 4")))
	g.Expect(pending(t, plain, short, "didn't match Pod's node affinity/selector")).To(And(only("cluster-too-small"), fix("--kind-config")))
	g.Expect(pending(t, plain, short, "had unbound immediate PersistentVolumeClaims")).To(only("unexplained"))
}

func TestARequestIsHeldAgainstTheNode(t *testing.T) {
	g := NewWithT(t)
	memory := func(amount string) corev1.ResourceList {
		return corev1.ResourceList{corev1.ResourceMemory: resource.MustParse(amount)}
	}
	asking := func(allocatable corev1.ResourceList) []result.Finding {
		b := installed(t, deployment("", "", "resources: {limits: {memory: 8Gi}},")).UnreadyPod(app)
		b.With(appPod, func(o *state.Object) {
			o.Pod.Unplaced = &state.Unplaced{Requests: memory("8Gi"), Allocatable: allocatable}
		})
		return stuck(b.Warned(appPod, "", "FailedScheduling", "0/1 nodes are available: 1 Insufficient memory."))
	}
	oversized := asking(memory("4194404Ki"))
	g.Expect(oversized).To(And(only("cluster-too-small", "requests 8Gi of memory, and the largest node has 4.0Gi"), fix("do not help")))
	g.Expect(oversized[0].Locations).To(ConsistOf(HaveField("Field", HaveSuffix("resources.limits.memory"))))
	g.Expect(asking(memory("16Gi"))).To(And(only("cluster-too-small", "other pods"), fix("--nodes")))
	g.Expect(asking(nil)).To(only("cluster-too-small", "more than any node has left"))

	selective := deployment("", "nodeSelector: {disk: ssd},", "")
	g.Expect(pending(t, selective, state.Workload{Desired: 1}, "didn't match Pod's node affinity/selector")).To(only("cluster-too-small", "disk=ssd"))
}

func TestRolloutNeedsSpareNode(t *testing.T) {
	g := NewWithT(t)
	plain, full := deployment("", "", ""), state.Workload{Desired: 3, Ready: 3, Outdated: 3}
	g.Expect(pending(t, plain, full, antiAffinity)).To(And(only("rollout-needs-spare-node", "anti-affinity", "--nodes 4"), severity(result.Inconclusive)))
	g.Expect(pending(t, plain, full, "didn't have free ports for the requested pod ports")).To(only("rollout-needs-spare-node", "host port"))

	byZone := deployment("", "affinity: {podAntiAffinity: {requiredDuringSchedulingIgnoredDuringExecution: [{topologyKey: zone}]}},", "")
	g.Expect(pending(t, byZone, full, antiAffinity)).To(And(only("rollout-needs-spare-node"), Not(only("rollout-needs-spare-node", "--nodes"))))

	for _, strategy := range []string{"{type: Recreate}", "{rollingUpdate: {maxUnavailable: 1}}", "{rollingUpdate: {maxSurge: 0}}"} {
		g.Expect(pending(t, deployment("strategy: "+strategy+",", "", ""), full, antiAffinity)).To(only("cluster-too-small"), strategy)
	}
	g.Expect(pending(t, plain, state.Workload{Desired: 4, Ready: 4, Outdated: 4}, antiAffinity)).To(only("cluster-too-small"), "25% of 4 is 1")
	g.Expect(pending(t, plain, state.Workload{Desired: 3, Ready: 1, Outdated: 3}, antiAffinity)).To(only("cluster-too-small"))
	g.Expect(pending(t, plain, full, "Insufficient cpu")).To(only("cluster-too-small"))
}
