package apiserver

import (
	"fmt"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/seatrial/seatrial/harness/internal/manifest"
)

func writeOn(t *testing.T, minor int, stored *unstructured.Unstructured, method Method, text string) Answer {
	t.Helper()
	return New(fmt.Sprint("1.", minor), nil).Write(stored, Write{Body: parsed(t, text).Body, Method: method, Manager: "helm"})
}

// setWithField takes one more field for the spec of a sound StatefulSet.
func setWithField(field string) string {
	return strings.Replace(setWith("", soundClaim), "spec: {", "spec: {"+field+", ", 1)
}

func TestARuleHoldsOnlyFromTheVersionThatAddedIt(t *testing.T) {
	for _, c := range []struct {
		since  int
		object string
	}{
		{32, podWith(`affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [
			{matchExpressions: [{key: a, operator: In, values: ["a b"]}]}]}}}`, "")},
		{33, `{apiVersion: discovery.k8s.io/v1, kind: EndpointSlice, metadata: {name: a}, addressType: IPv6,
			endpoints: [{addresses: ["2001:DB8::1"]}]}`},
		{33, setWithField("serviceName: a.b")},
		{34, podWith("hostUsers: false, volumes: [{name: v, persistentVolumeClaim: {claimName: v}}]",
			"volumeDevices: [{name: v, devicePath: /v}]")},
		{34, `{apiVersion: autoscaling/v2, kind: HorizontalPodAutoscaler, metadata: {name: a},
			spec: {maxReplicas: 2, scaleTargetRef: {kind: Deployment, name: a}}}`},
		{34, setWith("", "accessModes: [ReadWriteOnce]")},
		{34, setWith("imagePullPolicy: Sometimes", soundClaim)},
		{36, podWith("initContainers: [{name: a, image: a, resizePolicy: [{resourceName: cpu, restartPolicy: RestartContainer}]}]", "")},
		{37, jobNamed("a", "restartPolicy: Never, volumes: [{name: v, image: {}}]")},
	} {
		g, before := NewWithT(t), writeOn(t, c.since-1, nil, Whole, c.object)
		g.Expect(before.Refusals).To(BeEmpty(), c.object)
		g.Expect(before.Stored).NotTo(BeNil(), c.object)
		g.Expect(before.Warnings).To(ContainElement(HaveSuffix(fmt.Sprint("refuses this from 1.", c.since))), c.object)
		g.Expect(writeOn(t, c.since, nil, Whole, c.object).Refusals).NotTo(BeEmpty(), c.object)
	}
}

func TestALaterRuleHidesNoOtherRefusal(t *testing.T) {
	g := NewWithT(t)
	set := strings.Replace(setWith("imagePullPolicy: Sometimes", soundClaim), "containers:", "restartPolicy: Never, containers:", 1)
	g.Expect(writeOn(t, 31, nil, Whole, set).Refusals).To(ConsistOf(HaveField("Field", "spec.template.spec.restartPolicy")))

	stored := writeOn(t, 31, nil, Whole, setWithField("serviceName: a")).Stored
	g.Expect(writeOn(t, 31, stored, Whole, setWithField("serviceName: b")).Refusals).To(ConsistOf(HaveField("Field", "spec.serviceName")))
}

func TestARuleHoldsOnlyBeforeTheVersionThatLiftedIt(t *testing.T) {
	for _, c := range []struct {
		lifted                int
		stored, object, field string
	}{
		{33, "", serviceWith("type: LoadBalancer, ports: [{port: 10250}]"), "spec.ports[0].port"},
		{33, setWith("", soundClaim), setWithField("revisionHistoryLimit: 3"), "spec.revisionHistoryLimit"},
		{33, "", podWith("", "lifecycle: {preStop: {sleep: {seconds: 0}}}"), "spec.containers[app].lifecycle.preStop.sleep.seconds"},
		{33, "", podWith("dnsConfig: {searches: [example.com., _a.example.com]}", ""), "spec.dnsConfig.searches[1]"},
		{34, "", deploymentWith("restartPolicy: Always"), "spec.template.spec.containers[app].restartPolicy"},
		{34, "", podWith("initContainers: [{name: a, image: a, restartPolicy: Always}, {name: b, image: a, restartPolicy: Never}]", ""),
			"spec.initContainers[b].restartPolicy"},
	} {
		g := NewWithT(t)
		var stored *unstructured.Unstructured
		if c.stored != "" {
			stored = writeOn(t, c.lifted-1, nil, Whole, c.stored).Stored
		}
		before := writeOn(t, c.lifted-1, stored, Whole, c.object)
		g.Expect(before.Refusals).To(ConsistOf(HaveField("Field", c.field)))
		g.Expect(before.Stored).To(BeNil())
		g.Expect(writeOn(t, c.lifted, stored, Whole, c.object).Refusals).To(BeEmpty(), c.object)
	}
}

func TestAFieldIsUnknownBeforeItsVersion(t *testing.T) {
	g, text := NewWithT(t), podWith("os: {name: linux}", "lifecycle: {stopSignal: SIGTERM}")
	const path = "spec.containers[app].lifecycle.stopSignal"
	g.Expect(writeOn(t, 32, nil, ServerSide, text).Refusals).To(ConsistOf(Refusal{Reason: UnknownField, Field: path}))
	g.Expect(writeOn(t, 33, nil, ServerSide, text).Refusals).To(BeEmpty())

	whole := writeOn(t, 32, nil, Whole, text)
	g.Expect(whole.Dropped).To(ConsistOf(path))
	g.Expect(manifest.FieldsOf(whole.Stored.Object)).NotTo(HaveKey(path))
	g.Expect(New("1.32", nil).Issues(parsed(t, text))).To(ConsistOf(And(
		HaveField("Problem", ContainSubstring("does not have yet")), HaveField("Field", path), HaveField("RefusedBy", ServerSideApply),
	)))
}

func TestEachLaterFieldIsOneOfUpstreams(t *testing.T) {
	known := map[typeField]bool{}
	for name, definition := range openAPI().Definitions {
		for property := range definition.Schema.Properties {
			known[typeField{name[strings.LastIndex(name, ".")+1:], property}] = true
		}
	}
	for field := range fieldsSince {
		if !known[field] {
			t.Errorf("upstream has no %s.%s", field.typeName, field.name)
		}
	}
}

func TestAnOwnerThatIsRepeatedCountsOnce(t *testing.T) {
	const owner = "{apiVersion: v1, kind: Pod, name: a, uid: '1', controller: true}"
	write := func(other string) Answer {
		return writeOn(t, 34, nil, Whole, "{apiVersion: v1, kind: ConfigMap, metadata: {name: a, ownerReferences: ["+owner+", "+other+"]}}")
	}
	NewWithT(t).Expect(write(owner).Stored.GetOwnerReferences()).To(HaveLen(1))
	NewWithT(t).Expect(write(strings.Replace(owner, "name: a", "name: b", 1)).Refusals).To(HaveLen(1))
}

func TestOnlyAPatchLetsANumberOverflow(t *testing.T) {
	g, stored := NewWithT(t), writeOn(t, 34, nil, Whole, deploymentWith("")).Stored
	text := strings.Replace(deploymentWith(""), "replicas: 1", "replicas: 4294967298", 1)
	g.Expect(writeOn(t, 34, stored, Whole, text).Refusals).To(ConsistOf(HaveField("Reason", Malformed)))
	g.Expect(manifest.FieldsOf(writeOn(t, 34, stored, ThreeWay, text).Stored.Object)).To(HaveKeyWithValue("spec.replicas", "2"))
}

func TestAPodCannotBeReplacedWithoutItsDefaultAccount(t *testing.T) {
	g, stored := NewWithT(t), writeOn(t, 34, nil, Whole, podWith("", "")).Stored
	g.Expect(writeOn(t, 34, stored, Whole, podWith("", "")).Refusals).NotTo(BeEmpty())
	g.Expect(writeOn(t, 34, stored, ThreeWay, podWith("", "")).Refusals).To(BeEmpty())
	g.Expect(writeOn(t, 34, stored, ServerSide, podWith("", "")).Refusals).To(BeEmpty())
}
