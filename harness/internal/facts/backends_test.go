package facts

import (
	"fmt"
	"slices"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/seatrial/seatrial/harness/timeline"
)

func labelledPods(kind, metadata, labels string) string {
	return fmt.Sprintf(`{apiVersion: apps/v1, kind: %s, metadata: {%s},
  spec: {template: {metadata: {labels: {%s}}, spec: {containers: []}}}}`, kind, metadata, labels)
}

func TestAServiceSelectsTheTemplatesOfItsNamespace(t *testing.T) {
	templates := []string{
		labelledPods("Job", "name: seed", "app: db"),
		labelledPods("StatefulSet", "name: db", "app: db, tier: 1"),
		labelledPods("Deployment", "name: far, namespace: other", "app: db"),
	}
	for spec, want := range map[string][]timeline.Ref{
		`selector: {app: db}`:            {"StatefulSet/db", "Job/seed"},
		`selector: {app: db, tier: "1"}`: {"StatefulSet/db"},
		`selector: {tier: "1", statefulset.kubernetes.io/pod-name: db-0}`: {"StatefulSet/db"},
		`selector: {app: db}, type: ExternalName`:                         nil,
		`selector: {app: web}`:                                            nil,
	} {
		s := stepInShop(t, append(templates, `{apiVersion: v1, kind: Service, metadata: {name: db}, spec: {`+spec+`}}`)...)
		NewWithT(t).Expect(s.Backends().Of("Service/db").Owners).To(Equal(want), spec)
	}
}

func TestTheNearestPodsAreFoundInAChartOfAnySize(t *testing.T) {
	crowd := slices.Repeat([]string{labelledPods("Deployment", "name: other", "team: a")}, 100)
	for meant, others := range map[string][]string{"name: db": nil, "app: database": crowd} {
		s := stepInShop(t, append(others, databaseService, labelledPods("Deployment", "name: store", meant))...)
		nearest, _, _ := s.Backends().Of("Service/db").Nearest("")
		NewWithT(t).Expect(nearest).To(BeEquivalentTo("Deployment/store"), meant)
	}
}
