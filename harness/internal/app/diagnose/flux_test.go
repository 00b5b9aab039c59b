package diagnose_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	helmrelease "helm.sh/helm/v3/pkg/release"

	"github.com/seatrial/seatrial/harness/result"
)

func (c *cluster) helmRelease(spec string, conditions ...string) {
	c.Put("flux-system", fmt.Sprintf(`{apiVersion: helm.toolkit.fluxcd.io/v2, kind: HelmRelease, metadata: {name: web},
  spec: {releaseName: shop, targetNamespace: prod, storageNamespace: prod, %s}, status: {conditions: [%s]}}`, spec, strings.Join(conditions, ", ")))
}

// condition is about the first generation.
func condition(kind, status, reason, message string) string {
	return fmt.Sprintf("{type: %s, status: %q, reason: %s, message: %q, observedGeneration: 1, lastTransitionTime: %q}", kind, status, reason, message, time.Now().UTC().Format(time.RFC3339))
}

var ready = condition("Ready", "True", "InstallSucceeded", "Helm install succeeded")

func TestAHelmReleaseIsFoundOnceByEitherNameInEitherNamespace(t *testing.T) {
	c := newCluster(t)
	c.install("shop", deployment("shop"))
	c.helmRelease("", ready)
	for _, name := range []string{"shop", "web", ""} {
		for _, namespace := range []string{"prod", "flux-system", ""} {
			NewWithT(t).Expect(c.report(name, namespace).Runs).To(ConsistOf(And(
				HaveField("Scenario", "flux-system/web"), HaveField("Engine", "flux"), HaveField("Steps", ConsistOf(answers(result.Succeeded, result.Healthy))),
			)), "%q in %q", name, namespace)
		}
	}
}

func TestReadyOverPodsThatAreNot(t *testing.T) {
	c := newCluster(t)
	c.install("shop", deployment("shop", "settings"))
	c.helmRelease("", ready)
	NewWithT(t).Expect(c.step()).To(answers(result.Succeeded, result.Unhealthy, finding("needs-missing-object", result.Error), finding("false-success", result.Error)))
}

func TestExhaustedRetriesStandBesideTheirCause(t *testing.T) {
	c := newCluster(t)
	c.store(revision("shop", 1, helmrelease.StatusFailed, `Release "shop" failed: context deadline exceeded`, secret, hook))
	c.create(hook)
	c.helmRelease("", condition("Ready", "False", "InstallFailed", "context deadline exceeded"), condition("Stalled", "True", "RetriesExceeded", "Failed to install after 1 attempt(s)"))
	NewWithT(t).Expect(c.step()).To(answers(result.Stuck, result.Unhealthy,
		finding("hook-needs-later-resource", result.Error), finding("retries-exhausted", result.Warning, fixing("flux reconcile helmrelease web -n flux-system --reset"))))
}

func TestASuspendedReleaseIsAnErrorOnlyIfItWasNeverDeployed(t *testing.T) {
	g, c := NewWithT(t), newCluster(t)
	c.helmRelease("suspend: true")
	g.Expect(c.step().Findings).To(ConsistOf(finding("release-suspended", result.Error)))
	c.install("shop", deployment("shop"))
	c.helmRelease("suspend: true", ready)
	g.Expect(c.step()).To(answers(result.Succeeded, result.Healthy, finding("release-suspended", result.Warning, fixing("flux resume helmrelease web -n flux-system"))))
}

func TestWhatKeepsFluxFromStartingIsNamedOnceItHasLasted(t *testing.T) {
	for id, conditions := range map[string][]string{
		"dependency-not-ready": {condition("Ready", "False", "DependencyNotReady", "dependency 'flux-system/db' is not ready")},
		"source-not-ready":     {condition("Ready", "False", "SourceNotReady", "HelmChart 'flux-system/web' is not ready")},
		"not-reconciled":       nil,
	} {
		g, c := NewWithT(t), newCluster(t)
		c.helmRelease("", conditions...)
		g.Expect(c.step()).To(answers(result.Stuck, result.Unhealthy, finding(id, result.Error)))
		c.after(0)
		g.Expect(c.step()).To(answers("", "", finding("still-deploying", result.Inconclusive)))
	}
}

func TestReadyOfAnEarlierSpecIsNoClaim(t *testing.T) {
	c := newCluster(t)
	c.install("shop", deployment("shop"))
	c.helmRelease("", ready)
	c.helmRelease("values: {replicas: 2}", ready)
	NewWithT(t).Expect(c.step()).To(answers(result.Stuck, result.Healthy, finding("not-reconciled", result.Error)))
}

func TestAReleaseInAnotherClusterIsNotJudgedByThisOne(t *testing.T) {
	c := newCluster(t)
	c.helmRelease("kubeConfig: {secretRef: {name: edge}}", ready)
	NewWithT(t).Expect(c.step()).To(answers(result.Succeeded, "", finding("could-not-see", result.Inconclusive, saying("another cluster"))))
}

func TestAKindThatIsNotServedIsNamedThoughNothingIsStored(t *testing.T) {
	c := newCluster(t)
	c.helmRelease("", condition("Ready", "False", "InstallFailed", "unable to build kubernetes objects from release manifest: no matches for kind Monitor"))
	NewWithT(t).Expect(c.step()).To(answers(result.Failed, result.Unhealthy, finding("invalid-manifest", result.Error, fixing("install that kind's CRD"))))
}
