package upgrade_test

import (
	"testing"

	. "github.com/onsi/gomega"

	"github.com/seatrial/seatrial/harness/internal/analysis"
	"github.com/seatrial/seatrial/harness/internal/analysis/analysistest"
	"github.com/seatrial/seatrial/harness/internal/facts"
	"github.com/seatrial/seatrial/harness/internal/observe/state"
	"github.com/seatrial/seatrial/harness/result"
	"github.com/seatrial/seatrial/harness/timeline"
)

const (
	notRemoved              = "finalizer-not-removed"
	bucket     timeline.Ref = "ConfigMap/bucket"
	operator   timeline.Ref = "Deployment/operator"
)

func operatorUninstall(t *testing.T, finalizer string) *analysistest.Builder {
	return uninstall(t, object(operator, "", ""), object(bucket, "", "")).Deleted(operator).With(bucket, terminating(finalizer))
}

func TestAFinalizerHoldsAnUninstall(t *testing.T) {
	g := NewWithT(t)
	b := operatorUninstall(t, "example.com/cleanup")
	b.Patience, b.Now = 10, b.Now+10
	g.Expect(analysis.Stuck(facts.Of(b.Evidence))).To(Equal(result.NoProgress))
	g.Expect(b.Claims(result.Stuck, "").Findings()).To(ConsistOf(finding(result.Error, "the finalizer example.com/cleanup", bucket, operator)))
	g.Expect(b.Claims(result.Succeeded, "").Findings()).To(ConsistOf(finding(result.Warning, "deleted Deployment/operator", bucket, operator)))

	for _, removed := range []string{"kubernetes.io/pvc-protection", "foregroundDeletion", "argocd.argoproj.io/hook-finalizer"} {
		g.Expect(operatorUninstall(t, removed).Claims(result.Stuck, "").Findings(notRemoved)).To(BeEmpty(), removed)
	}
}

func TestAnOperatorThatStillRunsIsGivenTime(t *testing.T) {
	g := NewWithT(t)
	b := operatorUninstall(t, "example.com/cleanup").Created("Deployment/other").UnreadyPod("Deployment/other").Claims(result.Succeeded, "")
	g.Expect(b.Findings(notRemoved)).To(HaveLen(1))
	b.Now = b.Claimed
	g.Expect(b.Findings(notRemoved)).To(BeEmpty())
}

func TestAStandInCannotRemoveAFinalizer(t *testing.T) {
	g := NewWithT(t)
	b := uninstall(t, object(bucket, "", ""), withPod("Job/clean", "helm.sh/hook: pre-delete", "")).With(bucket, terminating("example.com/cleanup"))
	b.StandIn = true
	g.Expect(b.Claims(result.Stuck, "").Findings(notRemoved)).To(ConsistOf(HaveField("Severity", result.Error)), "no program could have")
	b.Created("Job/clean").Ended("Job/clean", timeline.Completed)
	g.Expect(b.Findings(notRemoved)).To(ConsistOf(finding(result.Inconclusive, "stand-in", bucket)))
	g.Expect(b.Claims(result.Succeeded, "").Findings(notRemoved)).To(ConsistOf(HaveField("Severity", result.Info)))
}

func TestAFinalizerHoldsWhatAnUpgradeRemoves(t *testing.T) {
	g := NewWithT(t)
	rest := object("ConfigMap/rest", "", "")
	pruned := func() *analysistest.Builder {
		return upgrade(t, chart(rest, object(bucket, "", "")), rest).With(bucket, terminating("example.com/cleanup"))
	}
	g.Expect(pruned().Claims(result.Succeeded, "").Findings()).To(ConsistOf(And(finding(result.Warning, "stays terminating", bucket), fix("its operator in a later one"))))
	g.Expect(pruned().UnderArgoCD().Claims(result.Stuck, "").Findings(notRemoved)).To(ConsistOf(HaveField("Severity", result.Error)))
	g.Expect(pruned().Claims(result.Stuck, "").Findings(notRemoved)).To(ConsistOf(HaveField("Severity", result.Warning)), "Helm waits for something else")

	foreign := upgrade(t, rest, rest).Created(bucket).With(bucket, terminating("example.com/cleanup"))
	g.Expect(foreign.Claims(result.Succeeded, "").Findings()).To(BeEmpty(), "it is not the chart's")
}

func TestAFinalizerHoldsAHookThatRunsAgain(t *testing.T) {
	hook := object(bucket, "helm.sh/hook: pre-upgrade", "")
	b := createdEarlier(upgrade(t, hook, hook), bucket).With(bucket, terminating("example.com/cleanup"))
	NewWithT(t).Expect(b.Claims(result.Stuck, "").Findings(notRemoved)).To(ConsistOf(finding(result.Error, "stays terminating", bucket)))
}

func TestAnUninstallDoesNotWaitForWhatIsNotItsOwn(t *testing.T) {
	g := NewWithT(t)
	b := createdEarlier(uninstall(t, object(operator, "", "")), bucket).With(bucket, terminating("example.com/cleanup")).Claims(result.Stuck, "")
	g.Expect(b.Findings(notRemoved)).To(ConsistOf(HaveField("Severity", result.Warning)))
	b.With(bucket, func(o *state.Object) { o.Owner = operator })
	g.Expect(b.Findings(notRemoved)).To(ConsistOf(HaveField("Severity", result.Error)))
}
