package facts

import (
	"testing"

	. "github.com/onsi/gomega"

	"github.com/seatrial/seatrial/harness/internal/manifest"
)

func podWith(t *testing.T, spec string) manifest.Object {
	return parseDocuments(t, "{kind: Pod, spec: {"+spec+"}}")[0]
}

func TestMaxUnavailableRoundsDown(t *testing.T) {
	for spec, want := range map[string]bool{
		`{replicas: 1, strategy: {rollingUpdate: {maxUnavailable: 1}}}`:    true,
		`{replicas: 1, strategy: {rollingUpdate: {maxUnavailable: 25%}}}`:  false,
		`{replicas: 3, strategy: {rollingUpdate: {maxUnavailable: 100%}}}`: true,
		`{replicas: 2, strategy: {rollingUpdate: {maxUnavailable: 1}}}`:    false,
	} {
		NewWithT(t).Expect(MayAllBeUnavailable(parseDocuments(t, "{kind: Deployment, spec: "+spec+"}")[0])).To(Equal(want), spec)
	}
}

func TestARequestCountsSidecarsAndDefaultsToTheLimit(t *testing.T) {
	pod := podWith(t, `initContainers: [{name: proxy, restartPolicy: Always, resources: {requests: {cpu: 50m}}}],
  containers: [{name: app, resources: {limits: {cpu: 200m}}}]`)
	NewWithT(t).Expect(RequestOf(pod, "cpu")).To(BeEquivalentTo(250))
}

func TestPodsSelectNodesOnlyIfAnOrdinaryNodeMayNotDo(t *testing.T) {
	for expression, want := range map[string]bool{
		"key: kubernetes.io/os, operator: In, values: [linux]":               false,
		"key: compute-type, operator: NotIn, values: [serverless]":           false,
		"key: kubernetes.io/arch, operator: In, values: [amd64]":             true,
		"key: node-role.kubernetes.io/control-plane, operator: DoesNotExist": true,
		"key: gpu, operator: Exists":                                         true,
	} {
		terms := "{nodeSelectorTerms: [{matchExpressions: [{" + expression + "}]}]}"
		pod := podWith(t, "affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: "+terms+"}}")
		NewWithT(t).Expect(SelectsNodes(pod.PodSpec())).To(Equal(want), expression)
	}
}

func TestImageNames(t *testing.T) {
	g := NewWithT(t)
	g.Expect("registry.test:5000/team/app:1.2").To(Satisfy(IsImageName))
	g.Expect([]string{"App:1", "app:", "/app", "app@sha256:0123456789abcdef0123456789abcdef"}).NotTo(ContainElement(Satisfy(IsImageName)))
	pod := podWith(t, `containers: [{image: "registry.test:5000/a"}, {image: "b:latest"}, {image: "c:1"}]`)
	g.Expect(AlwaysPulled(pod)).To(ConsistOf("registry.test:5000/a", "b:latest"))
}
