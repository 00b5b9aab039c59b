package facts_test

import (
	"cmp"
	"fmt"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/seatrial/seatrial/harness/internal/analysis/analysistest"
	"github.com/seatrial/seatrial/harness/internal/facts"
	"github.com/seatrial/seatrial/harness/result"
	"github.com/seatrial/seatrial/harness/timeline"
)

func TestWhatAnUpgradeWouldDoToAnObject(t *testing.T) {
	annotated := func(annotations string) string {
		return "{kind: Secret, metadata: {name: a, annotations: {" + annotations + "}}}"
	}
	binding := func(role string) string {
		return "{apiVersion: rbac.authorization.k8s.io/v1, kind: RoleBinding, metadata: {name: a}, roleRef: {kind: Role, name: " + role + "}}"
	}
	plain, kept, hook := annotated(""), annotated("helm.sh/resource-policy: keep"), annotated("helm.sh/hook: pre-install")
	// Argo CD does as Helm, unless the case says otherwise.
	for _, c := range []struct{ before, after, helm, argoCD string }{
		{"", plain, "create[]", ""},
		{plain, plain, "update[]", ""},
		{annotated("a: x, b: x"), annotated("b: z"), "update[metadata.annotations.a metadata.annotations.b]", ""},
		{plain, "", "delete[]", ""},
		{kept, "", "keep[]", "delete[]"},
		{annotated("argocd.argoproj.io/sync-options: Prune=false"), "", "delete[]", "keep[]"},
		{"{kind: CustomResourceDefinition, metadata: {name: a}}", "", "delete[]", "keep[]"},
		{hook, "", "keep[]", ""},
		{hook, hook, "[]", "replace[]"},
		{binding("a"), binding("b"), "update[roleRef.name]", "replace[roleRef.name]"},
	} {
		for name, want := range map[string]string{"helm4": c.helm, "argocd": cmp.Or(c.argoCD, c.helm)} {
			p := analysistest.Plan(t, name, result.Upgrade, c.after).After(c.before)
			p.Leftovers = p.Previous
			only := append(p.Changes().Current, p.Changes().Departed...)[0]
			NewWithT(t).Expect(fmt.Sprintf("%s%v", only.Effect, only.Changed())).To(Equal(want), "%s: %+v", name, c)
		}
	}
}

func TestWhatAnUpgradeHasDoneToEachObject(t *testing.T) {
	secrets := func(names ...string) (text string) {
		for _, name := range names {
			text += "---\n{kind: Secret, metadata: {name: " + name + "}}\n"
		}
		return text
	}
	b := analysistest.Step(t, result.Upgrade, secrets("same", "create", "update", "replace"))
	b.Previously(secrets("same", "update", "replace", "delete", "keep"))
	b.Deleted("Secret/delete").Deleted("Secret/replace").Created("Secret/create", "Secret/replace")
	b.Changed("Secret/update", "data.a", "type")
	g, changes := NewWithT(t), facts.Of(b.Evidence).Changes()
	for _, effect := range []facts.Effect{"create", "update", "replace", "delete", "keep"} {
		g.Expect(changes.Of(timeline.NewRef("Secret", string(effect))).Effect).To(Equal(effect))
	}
	g.Expect(changes.Of("Secret/same").Effect).To(Equal(facts.EffectNone))
	g.Expect(changes.Of("Secret/update").Changed("data.")).To(ConsistOf("data.a"))
}

func TestAClaimIsFreshOnlyIfTheStepCreatesIt(t *testing.T) {
	const claim = "\n---\n{kind: PersistentVolumeClaim, metadata: {name: %s}}"
	mounting := func(name string) string {
		return `{kind: Deployment, metadata: {name: a}, spec: {template: {spec: {containers: [{volumeMounts: [{name: v, mountPath: /v}]}],
			volumes: [{name: v, persistentVolumeClaim: {claimName: ` + name + `}}]}}}}`
	}
	g, before := NewWithT(t), mounting("old")+fmt.Sprintf(claim, "old")
	remounts := func(after string) []facts.Remount {
		return analysistest.Plan(t, "helm4", result.Upgrade, after).After(before).Changes().Remounts()
	}
	g.Expect(remounts(before)).To(BeEmpty())
	g.Expect(remounts(mounting("new") + fmt.Sprintf(claim, "new"))).
		To(ConsistOf(And(HaveField("Deleted", HaveLen(1)), HaveField("Fresh", HaveLen(1)))))
	g.Expect(remounts(mounting("users"))).To(ConsistOf(And(HaveField("Deleted", HaveLen(1)), HaveField("Fresh", BeEmpty()))))
}
