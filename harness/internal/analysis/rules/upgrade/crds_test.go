package upgrade_test

import (
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/seatrial/seatrial/harness/internal/analysis/analysistest"
	"github.com/seatrial/seatrial/harness/internal/manifest"
	"github.com/seatrial/seatrial/harness/result"
	"github.com/seatrial/seatrial/harness/timeline"
)

const crd timeline.Ref = "CustomResourceDefinition/backups.example.com"

// crdUpgrade takes a chart's CRD from one folder to another.
func crdUpgrade(t *testing.T, from, to string) *analysistest.Builder {
	definition := object(crd, "", "spec: {names: {kind: Backup}}")
	b := upgrade(t, definition, definition)
	b.Previous[0].FromCRDs, b.Manifest[0].FromCRDs = from == "crds", to == "crds"
	return b
}

func otherCRD(o manifest.Object) manifest.Object {
	o.Body, o.Fields = o.Body.DeepCopy(), manifest.Fields{"spec.scope": "Cluster"}
	return o
}

func TestCRDNotUpgraded(t *testing.T) {
	g := NewWithT(t)
	b := crdUpgrade(t, "crds", "crds").Claims(result.Succeeded, "")
	g.Expect(b.Findings()).To(BeEmpty())
	b.Manifest[0] = otherCRD(b.Manifest[0])
	g.Expect(b.Findings()).To(ConsistOf(finding(result.Warning, "does not update it", crd)))
	g.Expect(b.Changed(crd, "spec.versions").Findings()).To(BeEmpty())
	b.Previous, b.Live = nil, nil
	g.Expect(b.Findings()).To(ConsistOf(finding(result.Warning, "does not create it", crd)))
}

func TestAResourceThatOnlyTheNewCRDTakesIsTheOldOnesFault(t *testing.T) {
	chart := func(fields string) string {
		return `{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: backups.example.com},
  spec: {group: example.com, scope: Namespaced, names: {kind: Backup, plural: backups},
    versions: [{name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object, properties: {` + fields + `}}}}]}}
---
{apiVersion: example.com/v1, kind: Backup, metadata: {name: nightly}, keep: 3}`
	}
	b := upgrade(t, chart(""), chart("keep: {type: integer}"))
	b.Previous[0].FromCRDs, b.Manifest[0].FromCRDs = true, true
	b.Claims(result.Failed, "failed to create typed patch object (ns/nightly; example.com/v1, Kind=Backup): .keep: field not declared in schema")
	NewWithT(t).Expect(b.Findings("crd-not-upgraded", "invalid-manifest")).
		To(ConsistOf(finding(result.Error, "By the old CRD, it has keep", crd, "Backup/nightly")))
}

func TestACRDThatASubchartRepeatsHasNotChanged(t *testing.T) {
	b := crdUpgrade(t, "crds", "crds").Claims(result.Succeeded, "")
	repeated := otherCRD(b.Manifest[0])
	b.Previous, b.Manifest = append(b.Previous, repeated), append(b.Manifest, repeated)
	NewWithT(t).Expect(b.Findings("crd-not-upgraded")).To(BeEmpty())
}

func TestCRDMovedToTheCRDsFolder(t *testing.T) {
	g := NewWithT(t)
	b := createdEarlier(crdUpgrade(t, "templates", "crds"), "Backup/nightly").Claims(result.Succeeded, "")
	g.Expect(b.Findings("crd-moved")).To(BeEmpty(), "the engine kept it")
	b.Deleted("Backup/nightly").Deleted(crd)
	g.Expect(b.Findings()).To(ConsistOf(finding(result.Warning, "Here it took Backup/nightly", crd, "Backup/nightly")))
	g.Expect(b.Claims(result.Failed, "").Findings("crd-moved")).To(ConsistOf(finding(result.Error, "from templates/ to crds/", crd, "Backup/nightly")))
}

func TestCRDMovedToTemplates(t *testing.T) {
	g := NewWithT(t)
	const refusal = ` in namespace "" exists and cannot be imported into the current release: invalid ownership metadata`
	refused := func(from, what string) *analysistest.Builder {
		return crdUpgrade(t, from, "templates").Claims(result.Failed, what+refusal)
	}
	const named = `CustomResourceDefinition "backups.example.com"`
	g.Expect(refused("crds", named).Findings("crd-moved", "unexplained")).To(ConsistOf(And(finding(result.Error, "from crds/ to templates/", crd), fix("--take-ownership"))))
	g.Expect(refused("templates", named).Findings("crd-moved")).To(BeEmpty())
	g.Expect(refused("crds", `ClusterRole "reader"`).Findings("crd-moved")).To(BeEmpty())
	g.Expect(crdUpgrade(t, "crds", "templates").Claims(result.Succeeded, "").Findings()).To(BeEmpty())
}

func TestCRDsThatStayAreOneQuietLine(t *testing.T) {
	const kept timeline.Ref = "CustomResourceDefinition/restores.example.com"
	b := uninstall(t, object(crd, "", ""), object(kept, keep, "")).Claims(result.Succeeded, "")
	b.Manifest[0].FromCRDs = true
	NewWithT(t).Expect(b.Findings()).To(ConsistOf(And(
		finding(result.Info, "2 CRDs stay", crd, kept), HaveField("Message", Not(ContainSubstring("example.com"))), HaveField("Evidence", BeEmpty()), HaveField("Fix", "none."),
	)))
}

func TestAHookMayApplyTheCRDs(t *testing.T) {
	const rbac = `{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRole, metadata: {name: r},
  rules: [{apiGroups: [apiextensions.k8s.io], resources: [customresourcedefinitions], verbs: [VERB]}]}
---
{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRoleBinding, metadata: {name: r},
  roleRef: {kind: ClusterRole, name: r}, subjects: [{kind: ServiceAccount, name: default, namespace: default}]}`
	predictions := func(event, verb, folder string) []result.Finding {
		hook := withPod("Job/prepare", "helm.sh/hook: "+event, "containers: [{name: main, args: [kubectl, apply, -f, "+folder+"]}]")
		rendered := chart(object(crd, "", ""), hook, strings.Replace(rbac, "VERB", verb, 1))
		p := analysistest.Plan(t, "helm4", result.Upgrade, rendered).After(rendered)
		p.Previous[0].FromCRDs, p.Manifest[0].FromCRDs = true, true
		p.Manifest[0] = otherCRD(p.Manifest[0])
		return p.Predictions("crd-not-upgraded")
	}
	g := NewWithT(t)
	g.Expect(predictions("pre-upgrade", "patch", "/crds")).To(BeEmpty())
	g.Expect(predictions("pre-install", "patch", "/crds")).To(HaveLen(1))
	g.Expect(predictions("pre-upgrade", "get", "/crds")).To(HaveLen(1))
	g.Expect(predictions("pre-upgrade", "patch", "/seeds")).To(HaveLen(1))
}
