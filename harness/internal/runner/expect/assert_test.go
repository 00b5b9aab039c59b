package expect

import (
	"testing"

	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/seatrial/seatrial/harness/internal/input/expectation"
	"github.com/seatrial/seatrial/harness/internal/manifest"
	"github.com/seatrial/seatrial/harness/scenario"
)

func TestAssertions(t *testing.T) {
	live := manifest.Manifest{
		{Ref: "Pod/a-1", Body: &unstructured.Unstructured{Object: map[string]any{"kind": "Pod", "metadata": map[string]any{"name": "a-1"}, "size": int64(1)}}},
		{Ref: "Pod/a-2", Body: &unstructured.Unstructured{Object: map[string]any{"kind": "Pod", "metadata": map[string]any{"name": "a-2"}, "size": int64(2)}}},
	}
	g := NewWithT(t)
	g.Expect(Assert([]scenario.Assertion{{Object: "Pod/a-*", That: "object.size > 0.5"}}, live)).To(BeEmpty())
	// The cel-go that Kubernetes uses lacks these functions.
	const newer = `base64.encodeUrl(b"a") != "" && object.?size.hasValue(1)`
	g.Expect(Assert([]scenario.Assertion{{Object: "Pod/a-1", That: newer}}, live)).To(BeEmpty())
	for assertion, actual := range map[scenario.Assertion]string{
		{Object: "Pod/a-*", That: "object.size == 1"}:  "of Pod/a-2: it is false",
		{Object: "Pod/b-*", That: "true"}:              "there is no Pod/b-*",
		{Object: "Pod/a-1", That: "object.colour > 1"}: "no such key: colour",
		{Object: "Pod/a-1", That: "object.size"}:       "not true or false",
	} {
		g.Expect(Assert([]scenario.Assertion{assertion}, live)).To(ConsistOf(HaveField("Actual", ContainSubstring(actual))))
	}
	g.Expect(expectation.Compile("objet.size == 1")).Error().To(MatchError(ContainSubstring("objet")))
}

func TestAMissedAssertionGivesTheActualValues(t *testing.T) {
	live, err := manifest.Parse(`{kind: Pod, metadata: {name: a, labels: {a.b/c: d}}, spec: {containers: [{image: "app:1"}], priority: 2}}
---
{kind: Secret, type: Opaque, metadata: {name: a}, data: {pin: MTIz}}`, "")
	g := NewWithT(t)
	g.Expect(err).NotTo(HaveOccurred())
	for assertion, actual := range map[scenario.Assertion]string{
		{Object: "Pod/a", That: `object.spec.priority > 2 || object.spec.priority < 1`}:       `object.spec.priority is 2`,
		{Object: "Pod/a", That: `object.spec.containers[0].image.endsWith(":2")`}:             `object.spec.containers[0].image is "app:1"`,
		{Object: "Pod/a", That: `object.spec.containers.all(c, c.image == "")`}:               `object.spec.containers is [{"image":"app:1"}]`,
		{Object: "Pod/a", That: `has(object.metadata.labels.e)`}:                              `object.metadata.labels is {"a.b/c":"d"}`,
		{Object: "Pod/a", That: `object.spec.?paused.orValue(false)`}:                         `object.spec.?paused is not set`,
		{Object: "Secret/a", That: `object.type == "Opaque" && object["data"].pin == "NDU2"`}: `object.type is "Opaque"; object["data"].pin is a Secret's value, which is not shown`,
	} {
		g.Expect(Assert([]scenario.Assertion{assertion}, live)).To(ConsistOf(HaveField("Actual", "of "+assertion.Object+": it is false; "+actual)))
	}
}
