package manifest

import (
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/seatrial/seatrial/harness/timeline"
)

func fieldsOf(g *WithT, text string) Fields {
	objects, err := Parse(text, "chart/templates/a.yaml")
	g.Expect(err).NotTo(HaveOccurred())
	return objects[0].Fields
}

func TestWhatTheAPIServerDoesToAnyObjectLeavesNothingUnmet(t *testing.T) {
	g := NewWithT(t)
	want := fieldsOf(g, `{metadata: {creationTimestamp: null}, spec: {paused: false, note: "", gone: null, list: [],
		containers: [{name: b, resources: {limits: {cpu: 1000m}}}, {name: a, args: [x, z]}]}}`)
	const stored = `{metadata: {uid: u}, status: {ready: 1}, spec: {replicas: 1,
		containers: [{name: a, args: [x, z]}, {name: b, resources: {limits: {cpu: "1"}}}]}}`
	g.Expect(want.Drifted(fieldsOf(g, stored))).To(BeEmpty())
	g.Expect(want.Drifted(fieldsOf(g, strings.NewReplacer(`"1"`, `"2"`, "x, z", "z, x").Replace(stored)))).
		To(Equal([]string{"spec.containers[a].args", "spec.containers[b].resources.limits.cpu"}))
}

func TestASecretIsTheSameInEitherSpelling(t *testing.T) {
	g := NewWithT(t)
	plain := fieldsOf(g, `{kind: Secret, stringData: {a: hunter2}}`)
	g.Expect(plain.Differences(fieldsOf(g, `{kind: Secret, data: {a: aHVudGVyMg==}}`))).To(BeEmpty())
	g.Expect(plain.Differences(fieldsOf(g, `{kind: Secret, data: {a: b2xk}, stringData: {a: hunter2}}`))).To(BeEmpty())
	g.Expect(plain.Differences(fieldsOf(g, `{kind: Secret, data: {b: aHVudGVyMg==}}`))).To(Equal([]string{"data.a", "data.b"}))
}

func TestAKeyThatOverridesAMergeIsNoRepeatedKey(t *testing.T) {
	g := NewWithT(t)
	const head = "apiVersion: example.com/v1\nkind: Thing\nmetadata: {name: a}\n"
	g.Expect(Parse(head+"a: &a {x: 1}\nb: {<<: *a, x: 2}", "")).To(ConsistOf(HaveField("RepeatedKeys", BeEmpty())))
	g.Expect(Parse(head+"b: {x: 1, x: 2}", "")).To(ConsistOf(HaveField("RepeatedKeys", ConsistOf(HaveField("Path", "b.x")))))
}

func TestOnlyWhatIsReadAtTheStartNeedsARollout(t *testing.T) {
	g := NewWithT(t)
	objects, err := Parse(`{kind: Pod, spec: {
		containers: [{name: c, envFrom: [{secretRef: {name: env, optional: true}}], volumeMounts: [{name: whole}, {name: part, subPath: f}]}],
		volumes: [{name: whole, configMap: {name: refreshed}}, {name: part, configMap: {name: frozen}}]}}`, "")
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(objects[0].ReadsAtStart).To(Equal([]timeline.Ref{"ConfigMap/frozen", "Secret/env"}))
}
