package expect

import (
	"testing"

	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/seatrial/seatrial/harness/internal/chart/manifest"
	"github.com/seatrial/seatrial/harness/scenario"
)

func TestAssertions(t *testing.T) {
	live := manifest.Manifest{
		{Ref: "Pod/a-1", Body: &unstructured.Unstructured{Object: map[string]any{"kind": "Pod", "metadata": map[string]any{"name": "a-1"}, "size": int64(1)}}},
		{Ref: "Pod/a-2", Body: &unstructured.Unstructured{Object: map[string]any{"kind": "Pod", "metadata": map[string]any{"name": "a-2"}, "size": int64(2)}}},
	}
	g := NewWithT(t)
	g.Expect(Assert([]scenario.Assertion{{Object: "Pod/a-*", That: "object.size > 0.5"}}, live)).To(BeEmpty())
	for assertion, actual := range map[scenario.Assertion]string{
		{Object: "Pod/a-*", That: "object.size == 1"}:  "of Pod/a-2: it is false",
		{Object: "Pod/b-*", That: "true"}:              "there is no Pod/b-*",
		{Object: "Pod/a-1", That: "object.colour > 1"}: "no such key: colour",
		{Object: "Pod/a-1", That: "object.size"}:       "not true or false",
	} {
		g.Expect(Assert([]scenario.Assertion{assertion}, live)).To(ConsistOf(HaveField("Actual", ContainSubstring(actual))))
	}
	g.Expect(Compile("objet.size == 1")).Error().To(MatchError(ContainSubstring("objet")))
}
