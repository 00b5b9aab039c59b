package hooks_test

import (
	"fmt"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/seatrial/seatrial/harness/internal/analysis/analysistest"
	"github.com/seatrial/seatrial/harness/internal/engine/lifecycle"
	"github.com/seatrial/seatrial/harness/result"
)

const readerOfHookedSecret = `
{apiVersion: v1, kind: Secret, metadata: {name: db, annotations: {helm.sh/hook: %s}}}
---
{apiVersion: v1, kind: Pod, metadata: {name: app}, spec: {containers: [{name: app, image: app, envFrom: [{secretRef: {name: db}}]}]}}
`

func TestHelmDropsAnObjectWithAnUnknownHookForEveryEngine(t *testing.T) {
	for _, name := range []string{"helm3", "helm4", "flux", "argocd", "kubectl"} {
		for hook, fix := range map[string]string{
			`""`: "stray comma", "null": "stray comma", `"pre-install,"`: "stray comma", `"pre-install, ,pre-upgrade"`: "stray comma",
			`"pre-install,pre-upgrde"`: "write pre-upgrade", "crd-install": "crds/", `"pre-install pre-upgrade"`: "correct the name",
		} {
			found := analysistest.Plan(t, name, result.Install, fmt.Sprintf(readerOfHookedSecret, hook)).Predictions()
			NewWithT(t).Expect(found).To(ConsistOf(
				And(HaveField("ID", "unknown-hook"), HaveField("Fix", ContainSubstring(fix))),
				And(HaveField("ID", "needs-missing-object"), HaveField("Severity", result.Error), HaveField("Message", ContainSubstring("Helm leaves that out"))),
			), "%s on %s", hook, name)
		}
		sound := analysistest.Plan(t, name, result.Install, fmt.Sprintf(readerOfHookedSecret, `" pre-install , pre-upgrade"`))
		NewWithT(t).Expect(sound.Predictions("unknown-hook", "needs-missing-object")).To(BeEmpty(), name)
	}
}

func TestOnlyHelmReadsAHookWithCapitals(t *testing.T) {
	g, chart := NewWithT(t), fmt.Sprintf(readerOfHookedSecret, "Pre-Install")
	g.Expect(analysistest.Plan(t, "helm4", result.Install, chart).Predictions("unknown-hook", "needs-missing-object")).To(BeEmpty())
	g.Expect(analysistest.Plan(t, "argocd", result.Install, chart).Predictions("needs-missing-object")).To(HaveLen(1))
}

func TestARunNamesWhatHelmDropped(t *testing.T) {
	b := analysistest.Step(t, result.Install, fmt.Sprintf(readerOfHookedSecret, `"pre-install,"`))
	b.Unrendered, b.Manifest = b.Manifest[:1], b.Manifest[1:]
	NewWithT(t).Expect(b.Findings("unknown-hook")).To(ConsistOf(HaveField("Message", ContainSubstring(`helm.sh/hook: "pre-install,"`))))
}

func TestACRDInstallHookInCRDsIsAnOrdinaryObject(t *testing.T) {
	const crd = "{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: as.example.com, annotations: {helm.sh/hook: crd-install}}}"
	for _, name := range []string{"helm3", "helm4", "flux", "argocd", "kubectl"} {
		// A chart for both Helm 2 and Helm 3 has it in templates/ too.
		g, p := NewWithT(t), analysistest.Plan(t, name, result.Install, crd+"\n---\n"+crd)
		p.Manifest[0].Template, p.Manifest[0].FromCRDs = "crds/a.yaml", true
		g.Expect(p.Order.Phase(p.Manifest[0], result.Install)).To(Equal(lifecycle.Main), name)
		g.Expect(p.Applied()).To(ConsistOf(HaveField("FromCRDs", true)), name)
		g.Expect(p.Predictions("unknown-hook", "hook-shares-name")).To(BeEmpty(), name)
	}
}
