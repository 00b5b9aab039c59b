package apply_test

import (
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/seatrial/seatrial/harness/internal/analysis/analysistest"
	"github.com/seatrial/seatrial/harness/result"
)

const (
	backupCRD = `
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: backups.example.com}
spec: {group: example.com, names: {kind: Backup, plural: backups}, versions: [{name: v1}]}
---
`
	backup        = "{apiVersion: example.com/v1, kind: Backup, metadata: {name: nightly}}"
	backupUnknown = `resource mapping not found for name: "nightly" namespace: "" from "": no matches for kind "Backup" in version "example.com/v1"`
)

func TestAResourceBesideItsCRD(t *testing.T) {
	g := NewWithT(t)
	g.Expect(failedInstall(t, backupCRD+backup, backupUnknown).Findings()).To(ConsistOf(And(
		hasID("crd-in-same-release"), isAbout("Backup/nightly", "CustomResourceDefinition/backups.example.com"), advises("resource-policy: keep"),
	)))
	hook := strings.Replace(backup, "nightly", "nightly, annotations: {helm.sh/hook: pre-install}", 1)
	g.Expect(failedInstall(t, backupCRD+hook, backupUnknown).Findings()).To(ConsistOf(says("is a pre-install hook")))
	g.Expect(failedInstall(t, backupCRD+hook, "Backup/nightly: the server could not find the requested resource").UnderArgoCD().Findings()).To(ConsistOf(advises("earlier hook or wave")))
	g.Expect(failedInstall(t, backupCRD+backup, "CustomResourceDefinition/backups.example.com: CRD is not established").UnderArgoCD().Findings()).
		To(ConsistOf(advises("syncPolicy.retry")))

	late := analysistest.Step(t, result.Install, backupCRD+strings.Replace(hook, "pre-", "post-", 1)).Deployed().Claims(result.Failed, backupUnknown)
	g.Expect(late.Findings("crd-in-same-release")).To(ConsistOf(advises("persistentClient: false")))
}

func TestANewCRDInTheCRDsFolderComesTooLateOnlyForAnUpgrade(t *testing.T) {
	g := NewWithT(t)
	b := failedInstall(t, backupCRD+backup, backupUnknown)
	b.Manifest[0].FromCRDs = true
	g.Expect(b.Findings("crd-in-same-release")).To(BeEmpty())
	b.Action = result.Upgrade
	g.Expect(b.Findings("crd-in-same-release")).To(ConsistOf(says("only on the first install")))
}

func TestACRDIsNotBlamedForAKindThatItDoesNotDefine(t *testing.T) {
	for _, c := range []struct{ resource, message string }{
		{backup, `no matches for kind "PodSecurityPolicy" in version "policy/v1beta1"`},
		{strings.Replace(backup, "example.com", "other.com", 1), backupUnknown},
		{strings.Replace(backup, "/v1", "/v2", 1), backupUnknown},
	} {
		NewWithT(t).Expect(failedInstall(t, backupCRD+c.resource, c.message).Findings()).To(ConsistOf(hasID("invalid-manifest")))
	}
}
