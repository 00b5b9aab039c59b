package hooks_test

import (
	"fmt"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/types"

	"github.com/seatrial/seatrial/harness/internal/analysis"
	"github.com/seatrial/seatrial/harness/internal/analysis/analysistest"
	"github.com/seatrial/seatrial/harness/internal/facts"
	"github.com/seatrial/seatrial/harness/internal/observe/state"
	"github.com/seatrial/seatrial/harness/result"
	"github.com/seatrial/seatrial/harness/timeline"
)

const (
	preInstall  = "helm.sh/hook: pre-install"
	postInstall = "helm.sh/hook: post-install"
	readsSecret = "containers: [{name: main, envFrom: [{secretRef: {name: db}}]}]"
	works       = "containers: [{name: main}]"
)

func chart(objects ...string) string { return strings.Join(objects, "\n---\n") }

// object renders one. Annotations and rest are the insides of YAML flow maps.
func object(ref timeline.Ref, annotations, rest string) string {
	return fmt.Sprintf("{apiVersion: v1, kind: %s, metadata: {name: %s, annotations: {%s}}, %s}", ref.Kind(), ref.Name(), annotations, rest)
}

// withPods renders a Job or a workload, whose pods have the label app: NAME.
func withPods(ref timeline.Ref, annotations, pod string) string {
	return object(ref, annotations, fmt.Sprintf("spec: {template: {metadata: {labels: {app: %s}}, spec: {%s}}}", ref.Name(), pod))
}

func wave(n int) string   { return fmt.Sprintf(`argocd.argoproj.io/sync-wave: "%d"`, n) }
func weight(n int) string { return fmt.Sprintf(`, helm.sh/hook-weight: "%d"`, n) }

func running(name string) state.Container { return state.Container{Name: name, Running: true} }

// lacking creates an object whose pod cannot start without another.
func lacking(b *analysistest.Builder, user, needed timeline.Ref) *analysistest.Builder {
	complaint := fmt.Sprintf("%s %q not found", strings.ToLower(needed.Kind()), needed.Name())
	return b.Created(user).UnreadyPod(user, state.Container{Name: "main", Blocked: "CreateContainerConfigError", Message: complaint})
}

func stuck(b *analysistest.Builder) *analysistest.Builder { return b.Claims(result.Stuck, "timed out") }

// reports matches exactly one finding, by a part of its message and a part of its fix.
func reports(message, fix string) types.GomegaMatcher {
	return ConsistOf(And(HaveField("Message", ContainSubstring(message)), HaveField("Fix", ContainSubstring(fix))))
}

// patienceEnds reports whether a step that has been waiting quietly for a while may be ended.
func patienceEnds(b *analysistest.Builder) bool {
	e := b.Evidence
	e.Patience, e.Now = 10, e.Now+11
	return analysis.Stuck(facts.Of(e)) != ""
}

func expect(t *testing.T, actual any) Assertion {
	t.Helper()
	return NewWithT(t).Expect(actual)
}

func defaultMayEdit() string {
	return object("RoleBinding/b", "", "roleRef: {kind: ClusterRole, name: edit}, subjects: [{kind: ServiceAccount, name: default}]")
}
