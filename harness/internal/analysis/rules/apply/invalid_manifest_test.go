package apply_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/seatrial/seatrial/harness/internal/analysis/analysistest"
	"github.com/seatrial/seatrial/harness/internal/analysis/rules/apply"
	"github.com/seatrial/seatrial/harness/internal/observe/state"
	"github.com/seatrial/seatrial/harness/result"
)

const misspeltField = "{apiVersion: v1, kind: Service, metadata: {name: web}, spec: {prots: []}}"

func TestARefusalIsExplainedByTheMistakeThatItsWordsMatch(t *testing.T) {
	g := NewWithT(t)
	refused := func(message string) []result.Finding {
		return failedInstall(t, misspeltField, message).Findings("invalid-manifest")
	}
	g.Expect(refused(".spec.prots: field not declared in schema")).To(ConsistOf(And(isAbout("Service/web"), says("spec.prots, and there is no such field"))))
	g.Expect(refused(`Service "web" is invalid: spec.ports: Required value`)).To(ConsistOf(And(says("lacks spec.ports"), Not(says("prots")))))
	g.Expect(refused(`Service "web" is invalid: spec.clusterIP: Invalid value`)).To(ConsistOf(And(says("Service/web (templates/all.yaml) is refused by the API server for spec.clusterIP"), Not(says("prots")))))
	g.Expect(refused("parse error at (chart/templates/all.yaml:3)")).To(ConsistOf(says("The engine refused the chart.")))
	g.Expect(refused("job failed: BackoffLimitExceeded")).To(BeEmpty())
}

func TestARealRefusalNamesTheObjectTheFieldAndItsChange(t *testing.T) {
	pool := func(size int) string {
		return fmt.Sprintf("{apiVersion: example.com/v1, kind: Pool, metadata: {name: main}, spec: {zones: [{name: east, size: %d}]}}", size)
	}
	const refusal = `Pool.example.com "main" is invalid: spec.zones[0].size: Invalid value: 2: a pool cannot shrink`
	for _, message := range []string{
		`UPGRADE FAILED: cannot patch "main" with kind Pool: ` + refusal + ` && cannot patch "b" with kind Pod: EOF`,
		"one or more objects failed to apply, reason: " + refusal + " (retried 5 times).",
		fmt.Sprintf("Helm upgrade failed: %q", refusal+"\n"),
		`The Pool "main" is invalid: [spec.zones[0].size: Invalid value: 2: a pool cannot shrink, ` +
			`<nil>: Invalid value: "null": some validation rules were not checked because the object was invalid]`,
	} {
		found := analysistest.Step(t, result.Upgrade, pool(2)).Previously(pool(3)).Claims(result.Failed, message).Findings("invalid-manifest", "unexplained")
		NewWithT(t).Expect(found).To(ConsistOf(And(
			isAbout("Pool/main"), says("spec.zones[east].size"), says("a pool cannot shrink.\n"), says("This upgrade changes spec.zones[east].size"),
		)), message)
	}
}

func TestARefusalOfTheClusterNamesTheObjectAndItsChange(t *testing.T) {
	claim := func(size string) string {
		return "{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: data}, spec: {resources: {requests: {storage: " + size + "}}}}"
	}
	const message = `cannot patch "data" with kind PersistentVolumeClaim: persistentvolumeclaims "data" is forbidden: only dynamically provisioned pvc can be resized`
	found := analysistest.Step(t, result.Upgrade, claim("2Gi")).Previously(claim("1Gi")).Claims(result.Failed, message).Findings("refused-by-cluster", "unexplained")
	NewWithT(t).Expect(found).To(ConsistOf(And(
		isAbout("PersistentVolumeClaim/data"), says(": only dynamically provisioned pvc can be resized."), says("changes spec.resources.requests.storage"),
	)))
}

func TestAWarningOfTheServerInforms(t *testing.T) {
	const pod = "{apiVersion: v1, kind: Pod, metadata: {name: a}, spec: {nodeSelector: {beta.kubernetes.io/os: linux}, containers: [{name: a, image: a}]}}"
	NewWithT(t).Expect(analysistest.Plan(t, "helm3", result.Install, pod).Predictions()).
		To(ConsistOf(And(hasID("server-warning"), isAt(result.Info), says("spec.nodeSelector.beta.kubernetes.io/os of Pod/a"), says("deprecated"))))
}

func TestAnUnusableChartNamesItsTemplate(t *testing.T) {
	NewWithT(t).Expect(apply.Unusable(errors.New("parse error at (shop/charts/db/templates/a.yaml:3): unexpected EOF"))).
		To(And(hasID("invalid-manifest"), isAt(result.Error), HaveField("Template", "charts/db/templates/a.yaml")))
}

func TestAMistakeThatTheEngineAcceptedIsAWarning(t *testing.T) {
	g := NewWithT(t)
	installed := func(rendered string, claim result.Claim) []result.Finding {
		return analysistest.Step(t, result.Install, rendered).Deployed().Claims(claim, "").Findings("tolerated-flaw")
	}
	g.Expect(installed(misspeltField, result.Succeeded)).To(ConsistOf(And(isAt(result.Warning), says("spec.prots"), says("has no effect"))))
	g.Expect(installed(misspeltField, result.Failed)).To(BeEmpty())
	g.Expect(installed("{apiVersion: v1, kind: Service, metadata: {name: web}, spec: {ports: []}}", result.Succeeded)).To(BeEmpty())
}

func TestAKindThatNothingDefinesIsInconclusive(t *testing.T) {
	g := NewWithT(t)
	b := failedInstall(t, "{apiVersion: example.com/v1, kind: Monitor, metadata: {name: web}}", `no matches for kind "Monitor" in version "example.com/v1"`)
	g.Expect(b.Findings()).To(ConsistOf(hasID("invalid-manifest")))
	b.Unserved = []state.Unserved{{Object: "Monitor/web", APIVersion: "example.com/v1"}}
	g.Expect(b.Findings()).To(ConsistOf(And(hasID("missing-crd"), isAt(result.Inconclusive), says("Monitor (example.com/v1)"))))
	b.Message = "job failed: BackoffLimitExceeded"
	g.Expect(b.Findings("missing-crd")).To(BeEmpty())
}

func TestAConflictNamesTheFieldAndItsManager(t *testing.T) {
	g := NewWithT(t)
	refused := func(message string) []result.Finding {
		return failedInstall(t, "{kind: Deployment, metadata: {name: web}}", message).Findings("field-conflict")
	}
	const conflict = `Apply failed with 1 conflict: conflict with "autoscaler" with subresource "scale" using apps/v1: .spec.replicas`
	g.Expect(refused("conflict occurred while applying object shop/web apps/v1, Kind=Deployment: " + conflict)).
		To(ConsistOf(And(isAbout("Deployment/web"), says("spec.replicas of Deployment/web"), says("manager autoscaler"))))
	g.Expect(refused(conflict)).To(ConsistOf(says("spec.replicas of an object")))
	g.Expect(refused("the object has been modified; please apply your changes to the latest version")).To(BeEmpty())
}

func TestAnInvalidLabelIsNamedWithItsReason(t *testing.T) {
	g := NewWithT(t)
	refused := func(value, reason string) []result.Finding {
		rendered := fmt.Sprintf(`
{kind: Service, metadata: {name: web, labels: {app: web, helm.sh/chart: %[1]q}}}
---
{kind: Deployment, metadata: {name: web}, spec: {template: {metadata: {labels: {helm.sh/chart: %[1]q}}}}}
---
{kind: ConfigMap, metadata: {name: web, annotations: {chart: %[1]q}}}`, value)
		return failedInstall(t, rendered, fmt.Sprintf(`Service "web" is invalid: metadata.labels: Invalid value: %q: %s`, value, reason)).Findings()
	}
	const badCharacter = "a valid label must be an empty string or consist of alphanumeric characters"
	g.Expect(refused("web-1.0.0+abc", badCharacter)).To(ConsistOf(And(
		hasID("invalid-label"), isAbout("Service/web", "Deployment/web"), says("label helm.sh/chart of Service/web"), advises(`replace "+" "_"`),
		HaveField("Evidence", ConsistOf(`Service "web" is invalid: metadata.labels: Invalid value: "web-1.0.0+abc": a valid label must …`)),
	)))
	g.Expect(refused(strings.Repeat("a", 64), "must be no more than 63 bytes")).To(ConsistOf(And(says("64 characters long"), advises("trunc 63"))))
	g.Expect(refused("v1@sha256:abc", badCharacter)).To(ConsistOf(And(says("has a character"), advises("only letters"))))
}

func TestAnInvalidLabelIsNotBlamedForAnotherRefusal(t *testing.T) {
	NewWithT(t).Expect(failedInstall(t, "{kind: Service, metadata: {name: web, labels: {chart: 1.0.0+abc}}}",
		`Service "web" is invalid: metadata.name: Invalid value: "web": must be no more than 63 characters`).Findings()).To(ConsistOf(hasID("invalid-manifest")))
}
