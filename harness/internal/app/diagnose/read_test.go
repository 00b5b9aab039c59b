package diagnose_test

import (
	"fmt"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	helmrelease "helm.sh/helm/v3/pkg/release"

	"github.com/seatrial/seatrial/harness/internal/engine/live"
	"github.com/seatrial/seatrial/harness/result"
)

func TestBrokenReleasesComeFirst(t *testing.T) {
	c := newCluster(t)
	c.install("a-sound", deployment("a-sound"))
	c.install("b-broken", deployment("b-broken", "settings"))
	NewWithT(t).Expect(c.report("", "").Runs).To(HaveExactElements(HaveField("Scenario", "prod/b-broken"), HaveField("Scenario", "prod/a-sound")))
	NewWithT(t).Expect(c.report("", "default").Runs).To(BeEmpty())
}

func TestAnUnknownNameIsAnError(t *testing.T) {
	c := newCluster(t)
	c.install("shop", deployment("shop"))
	NewWithT(t).Expect(c.read("shop", "default")).Error().To(And(MatchError(live.ErrNoRelease), MatchError(ContainSubstring("in namespace default"))))
}

func TestRequestsGrowWithKindsAndNotWithReleases(t *testing.T) {
	g, c := NewWithT(t), newCluster(t)
	requestsFor := func(from, to int) []string {
		for i := from; i < to; i++ {
			name := fmt.Sprint("team-", i)
			stored := revision(name, 1, helmrelease.StatusDeployed, "Install complete", secret)
			stored.Namespace = name
			c.Put("", "{apiVersion: v1, kind: Namespace, metadata: {name: "+name+"}}")
			c.Put(name, secret)
			c.store(stored)
		}
		c.TakeRequests()
		g.Expect(c.report("", "").Runs).To(HaveLen(to))
		return c.TakeRequests()
	}
	few := requestsFor(0, 5)
	g.Expect(requestsFor(5, 40)).To(And(HaveLen(len(few)), HaveEach(HavePrefix("GET "))))
}

func TestWhatMayNotBeListedIsNeitherHealthyNorMissing(t *testing.T) {
	for _, resource := range []string{"deployments", "pods", "secrets"} {
		c := newCluster(t)
		c.install("shop", secret, deployment("shop"))
		c.forbid(resource)
		NewWithT(t).Expect(c.step()).To(And(HaveField("Reality", BeEmpty()),
			HaveField("Findings", ConsistOf(finding("could-not-see", result.Inconclusive, saying(resource), saying("forbidden"))))), resource)
	}
}

func TestWithoutHelmsSecretsTheObjectsStillTellTheCause(t *testing.T) {
	c := newCluster(t)
	c.install("shop", deployment("shop", "settings"))
	c.forbid("secrets")
	NewWithT(t).Expect(c.step()).To(answers("", result.Unhealthy, finding("needs-missing-object", result.Error), finding("could-not-see", result.Inconclusive)))
}

func TestAReleaseThatMayBeHiddenIsNotSaidToBeAbsent(t *testing.T) {
	g, c := NewWithT(t), newCluster(t)
	c.forbid("secrets", "applications")
	for _, name := range []string{"shop", ""} {
		g.Expect(c.read(name, "prod")).Error().To(MatchError(And(HavePrefix("cannot tell"), ContainSubstring("secrets"), ContainSubstring("applications"))))
	}
}

func TestRightsInOneNamespaceAreEnough(t *testing.T) {
	g, c := NewWithT(t), newCluster(t)
	c.install("shop", secret, deployment("shop"))
	c.forbid(across)
	g.Expect(c.step()).To(answers(result.Succeeded, result.Healthy))
	g.Expect(c.report("", "prod").Notes).To(ContainElement(HavePrefix("There may be more releases")))
}

func TestALogThatMayNotBeReadIsSaidToBeUnseen(t *testing.T) {
	c := newCluster(t)
	c.install("shop", secret, failingJob)
	c.forbid("pods/log")
	NewWithT(t).Expect(c.step().Findings).To(ContainElements(finding("job-failed", result.Error), finding("could-not-see", result.Inconclusive, saying("pods/log"))))
}

func TestALogIsNotReadWithoutTheSecretsThatItMayHold(t *testing.T) {
	g, c := NewWithT(t), newCluster(t)
	c.install("shop", secret, strings.Replace(failingJob, "kubetest/log", "other", 1))
	c.forbid("secrets")
	g.Expect(asJSON(t, c.report("shop", "prod"))).To(And(ContainSubstring("job-failed"), Not(ContainSubstring(password))))
	g.Expect(c.TakeRequests()).NotTo(ContainElement(ContainSubstring("/log")))
}
