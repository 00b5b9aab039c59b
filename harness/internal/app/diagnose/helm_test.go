package diagnose_test

import (
	"testing"
	"time"

	. "github.com/onsi/gomega"
	helmrelease "helm.sh/helm/v3/pkg/release"
	"helm.sh/helm/v3/pkg/storage"
	"helm.sh/helm/v3/pkg/storage/driver"

	"github.com/seatrial/seatrial/harness/result"
)

func TestASoundReleaseHasNoFinding(t *testing.T) {
	c := newCluster(t)
	c.install("shop", secret, deployment("shop"))
	NewWithT(t).Expect(c.step()).To(answers(result.Succeeded, result.Healthy))
	NewWithT(t).Expect(c.report("shop", "prod").Runs).To(ConsistOf(And(HaveField("Scenario", "prod/shop"), HaveField("Engine", "helm"), HaveField("Chart", "shop-1.2.0"))))
}

func TestAHookThatTimedOutIsExplainedWithItsTemplate(t *testing.T) {
	c := newCluster(t)
	c.store(revision("shop", 1, helmrelease.StatusFailed, `Release "shop" failed: failed pre-install: timed out waiting for the condition`, secret, hook))
	c.create(hook)
	NewWithT(t).Expect(c.step()).To(answers(result.Stuck, result.Unhealthy, finding("hook-needs-later-resource", result.Error, HaveField("Template", "templates/1.yaml"))))
}

func TestDeployedOverPodsThatCannotStartIsAFalseSuccess(t *testing.T) {
	c := newCluster(t)
	c.install("shop", deployment("shop", "settings"))
	NewWithT(t).Expect(c.step()).To(answers(result.Succeeded, result.Unhealthy, finding("needs-missing-object", result.Error), finding("false-success", result.Error)))
}

func TestAReleaseThatHasJustBeenDeployedIsNotYetJudged(t *testing.T) {
	c := newCluster(t)
	c.install("shop", deployment("shop", "settings"))
	c.after(0)
	NewWithT(t).Expect(c.step()).To(answers(result.Succeeded, "", finding("still-deploying", result.Inconclusive), finding("needs-missing-object", result.Info)))
}

func TestAPendingRevisionIsBlamedOnlyOnceItsCommandMustHaveEnded(t *testing.T) {
	g, c := NewWithT(t), newCluster(t)
	c.install("shop", deployment("shop"))
	c.store(revision("shop", 2, helmrelease.StatusPendingUpgrade, "Preparing upgrade", deployment("shop")))
	g.Expect(c.step()).To(And(
		HaveField("Action", result.Upgrade), HaveField("Claim", result.Stuck),
		HaveField("Findings", ContainElement(finding("release-pending", result.Error, fixing("helm rollback shop 1 -n prod")))),
	))
	c.after(0)
	g.Expect(c.step()).To(answers("", "", finding("still-deploying", result.Inconclusive), finding("release-pending", result.Info, saying("pending-upgrade"))))
}

func TestAKilledInstallIsFreedByAnUninstall(t *testing.T) {
	c := newCluster(t)
	c.store(revision("shop", 1, helmrelease.StatusPendingInstall, "Initial install underway", deployment("shop")))
	NewWithT(t).Expect(c.step()).To(answers(result.Stuck, result.Unhealthy, finding("release-pending", result.Error, fixing("helm uninstall shop -n prod"))))
}

func TestAnUpgradeThatHelmRolledBackIsTheLatestAttempt(t *testing.T) {
	c := newCluster(t)
	c.store(
		revision("shop", 1, helmrelease.StatusSuperseded, "Install complete", deployment("shop")),
		revision("shop", 2, helmrelease.StatusFailed, `Upgrade "shop" failed: cannot patch "shop" with kind Deployment: Deployment.apps "shop" is invalid: spec.selector: Invalid value: {}: field is immutable`, deployment("shop")),
		revision("shop", 3, helmrelease.StatusDeployed, "Rollback to 1", deployment("shop")),
	)
	c.create(deployment("shop"))
	NewWithT(t).Expect(c.step()).To(answers(result.Failed, result.Healthy, finding("immutable-field", result.Error), finding("rolled-back", result.Warning)))
}

func TestRevisionsAreOrderedByNumber(t *testing.T) {
	c := newCluster(t)
	c.store(revision("shop", 9, helmrelease.StatusFailed, `Upgrade "shop" failed`, deployment("shop")), revision("shop", 10, helmrelease.StatusDeployed, "Upgrade complete", deployment("shop")))
	c.create(deployment("shop"))
	NewWithT(t).Expect(c.step()).To(answers(result.Succeeded, result.Healthy))
}

func TestAReleaseInConfigMapsIsFound(t *testing.T) {
	g, c := NewWithT(t), newCluster(t)
	inConfigMaps := storage.Init(driver.NewConfigMaps(c.Client.Typed.CoreV1().ConfigMaps("prod")))
	g.Expect(inConfigMaps.Create(revision("shop", 1, helmrelease.StatusDeployed, "Install complete", deployment("shop")))).To(Succeed())
	c.create(deployment("shop"))
	g.Expect(c.step()).To(answers(result.Succeeded, result.Healthy))
}

func TestADamagedRevisionIsSaidToBeUnseen(t *testing.T) {
	c := newCluster(t)
	c.install("shop", deployment("shop"))
	c.create(`{apiVersion: v1, kind: Secret, metadata: {name: sh.helm.release.v1.shop.v1}, stringData: {release: "%%%"}}`)
	NewWithT(t).Expect(c.step()).To(answers(result.Succeeded, "", finding("could-not-see", result.Inconclusive, saying("it is not base64"))))
}

func TestAnUninstalledReleaseIsLeftOut(t *testing.T) {
	c := newCluster(t)
	c.store(revision("shop", 1, helmrelease.StatusUninstalled, "Uninstallation complete", deployment("shop")))
	NewWithT(t).Expect(c.report("", "prod")).To(And(HaveField("Runs", BeEmpty()), HaveField("Notes", ContainElement(HavePrefix("There is no Helm release")))))
}

func TestAHookThatFailedAndVanishedIsKnownByItsWarning(t *testing.T) {
	g, c := NewWithT(t), newCluster(t)
	stored := revision("shop", 1, helmrelease.StatusDeployed, "Install complete", secret, hook)
	stored.Hooks[0].LastRun = helmrelease.HookExecution{StartedAt: stored.Info.LastDeployed, CompletedAt: stored.Info.LastDeployed, Phase: helmrelease.HookPhaseSucceeded}
	c.store(stored)
	c.create(secret)
	g.Expect(c.step().Reality).To(Equal(result.Healthy))
	c.create(`{apiVersion: v1, kind: Event, metadata: {name: migrate.1}, type: Warning, reason: BackoffLimitExceeded, message: gave up,
  involvedObject: {apiVersion: batch/v1, kind: Job, namespace: prod, name: migrate}, lastTimestamp: "` + time.Now().Add(time.Second).UTC().Format(time.RFC3339) + `"}`)
	g.Expect(c.step()).To(answers(result.Succeeded, result.Unhealthy, finding("job-failed", result.Error), finding("false-success", result.Error)))
}

func TestACRDIsFoundByItsMetadataAloneAndHasNotDrifted(t *testing.T) {
	const crd = `{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: widgets.example.com},
  spec: {group: example.com, scope: Namespaced, names: {kind: Widget, plural: widgets}, versions: [{name: v1}]}}`
	g, c := NewWithT(t), newCluster(t)
	c.store(revision("shop", 1, helmrelease.StatusDeployed, "Install complete", crd))
	c.Put("", crd)
	g.Expect(c.step()).To(And(
		answers(result.Succeeded, result.Healthy), HaveField("Present", ConsistOf(BeEquivalentTo("CustomResourceDefinition/widgets.example.com"))),
	))
}
