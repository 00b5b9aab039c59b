package pods_test

import (
	"testing"

	. "github.com/onsi/gomega"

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
