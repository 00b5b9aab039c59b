package hooks_test

import (
	"testing"

	. "github.com/onsi/gomega"

	"github.com/seatrial/seatrial/harness/internal/analysis/analysistest"
	"github.com/seatrial/seatrial/harness/internal/facts"
	"github.com/seatrial/seatrial/harness/result"
	"github.com/seatrial/seatrial/harness/timeline"
)

func ran(b *analysistest.Builder, job timeline.Ref) *analysistest.Builder {
	return b.Created(job).Ended(job, timeline.Completed).Claims(result.Succeeded, "")
}

func TestHookOutOfTurn(t *testing.T) {
	step := func(action result.Action, annotations string) []result.Finding {
		return ran(analysistest.Step(t, action, withPods("Job/check", annotations, works)).UnderArgoCD(), "Job/check").Findings("hook-out-of-turn")
	}
	expect(t, step(result.Install, "helm.sh/hook: pre-upgrade")).To(reports("but this install ran it", "safe to run"))
	expect(t, step(result.Upgrade, "helm.sh/hook: pre-upgrade")).To(BeEmpty())
	expect(t, step(result.Install, postInstall+", argocd.argoproj.io/hook: PreSync")).To(reports("a PreSync hook for Argo CD", "agree"))
	expect(t, step(result.Install, postInstall+", argocd.argoproj.io/hook: PostSync")).To(BeEmpty())
}

func TestHookSkipped(t *testing.T) {
	for action, c := range map[result.Action]struct{ annotations, message string }{
		result.Install:   {preInstall, "this install did not run it"},
		result.Upgrade:   {"argocd.argoproj.io/hook: PreSync", "does not start an automated sync"},
		result.Rollback:  {"helm.sh/hook: pre-rollback", "not rollback hooks"},
		result.Uninstall: {"helm.sh/hook: pre-delete", "Before 3.3"},
	} {
		step := func() *analysistest.Builder {
			b := analysistest.Step(t, action, withPods("Job/hook", c.annotations, works)).UnderArgoCD()
			b.Order.SkipsPreDelete = true
			return b
		}
		expect(t, step().Claims(result.Succeeded, "").Findings("hook-skipped")).To(reports(c.message, ""))
		expect(t, step().Claims(result.Failed, "").Findings("hook-skipped")).To(BeEmpty())
		expect(t, ran(step(), "Job/hook").Findings("hook-skipped")).To(BeEmpty())
	}
}

func TestInstallHookReran(t *testing.T) {
	const id = "install-hook-reran"
	step := func(objects ...string) *analysistest.Builder {
		return analysistest.Step(t, result.Upgrade, chart(objects...)).UnderArgoCD()
	}
	expect(t, ran(step(withPods("Job/seed", preInstall, works)), "Job/seed").Findings(id)).To(reports("created it again", "safe to repeat"))
	expect(t, ran(step(withPods("Job/seed", `helm.sh/hook: "pre-install,pre-upgrade"`, works)), "Job/seed").Findings(id)).To(BeEmpty())

	secret := object("Secret/db", preInstall, "")
	expect(t, step(secret).Created("Secret/db").Findings(id)).To(BeEmpty(), "its content is the same")
	changed := step(secret).Created("Secret/db").Changed("Secret/db", "data.password")
	expect(t, changed.Findings(id)).To(reports("Secret/db", "make it an ordinary resource"))
	changed.Manifest[0].Random = []string{"data.password"}
	expect(t, changed.Findings(id)).To(reports("Secret/db", "take data.password from a value"))
	used := step(secret, withPods("Job/migrate", preInstall, readsSecret)).Created("Secret/db").Changed("Secret/db", "data.password")
	expect(t, used.Findings(id)).To(reports("Secret/db", "must stay a hook, because Job/migrate needs it"))
}

func TestJobFailed(t *testing.T) {
	step := func(annotations string) *analysistest.Builder {
		return analysistest.Step(t, result.Install, withPods("Job/migrate", annotations, works)).Created("Job/migrate").UnreadyPod("Job/migrate", running("main")).
			Logged("Pod/migrate-1", "main", "no such column").Event(timeline.Event{Object: "Pod/migrate-1", Verb: timeline.Failed, Container: "main"})
	}
	expect(t, step(preInstall).Findings("job-failed")).To(BeEmpty(), "the Job may yet try again")
	hook := step(preInstall).Event(timeline.Event{Object: "Job/migrate", Verb: timeline.Failed, Reason: "BackoffLimitExceeded"}).Claims(result.Failed, "")
	expect(t, hook.Findings("job-failed")).To(ConsistOf(And(
		HaveField("Message", HaveSuffix("failed: BackoffLimitExceeded.")), HaveField("Evidence", ContainElement(ContainSubstring("no such column"))),
		HaveField("Fix", Not(ContainSubstring("--wait-for-jobs"))),
	)))
	expect(t, step("").Ended("Job/migrate", timeline.Failed).Claims(result.Succeeded, "").Findings("job-failed")).To(reports("failed.", "--wait-for-jobs"))
}

func TestJobNotRerun(t *testing.T) {
	step := func(byRevision bool) *analysistest.Builder {
		job := withPods("Job/migrate-1", "", works)
		b := analysistest.Step(t, result.Upgrade, job).Previously(job)
		b.Manifest[0].NamedByRevision = byRevision
		return b
	}
	expect(t, step(true).Claims(result.Succeeded, "").Findings("job-not-rerun")).To(reports("did not run it", "a hash of that"))
	expect(t, step(false).Claims(result.Succeeded, "").Findings("job-not-rerun")).To(BeEmpty())
	expect(t, ran(step(true), "Job/migrate-1").Findings("job-not-rerun")).To(BeEmpty())
}

func TestPostHookDeadlock(t *testing.T) {
	const id = "post-hook-deadlock"
	b := analysistest.Step(t, result.Install, chart(withPods("Deployment/app", "", works), withPods("Job/seed", postInstall, readsSecret), object("Secret/db", postInstall, "")))
	stuck(b.Deployed().UnreadyPod("Deployment/app", running("main")))
	expect(t, b.Findings(id)).To(And(reports("would confirm that", "in place of each hook that it uses: Secret/db"), ConsistOf(HaveField("Severity", result.Warning))))
	b.Control = facts.HookCures
	expect(t, b.Findings(id)).To(ConsistOf(HaveField("Severity", result.Error)))
	b.Control = facts.HookIsUnrelated
	expect(t, b.Findings(id)).To(BeEmpty())
}
