package live

import (
	corev1 "k8s.io/api/core/v1"

	"github.com/seatrial/seatrial/harness/internal/analysis/rules"
	"github.com/seatrial/seatrial/harness/internal/facts"
	"github.com/seatrial/seatrial/harness/internal/lists"
	"github.com/seatrial/seatrial/harness/internal/observe/state"
	"github.com/seatrial/seatrial/harness/internal/words"
	"github.com/seatrial/seatrial/harness/result"
	"github.com/seatrial/seatrial/harness/timeline"
)

var cronJobFailing = rules.Rule{
	ID: "cronjob-failing", Severity: result.Error,
	Cause:   "The latest run of a CronJob has failed, or it no longer starts runs.",
	Engines: "All. None looks at the Jobs that a CronJob starts after a deployment.",
	Fix:     "fix the error in the log of its pod. To try it at once, use kubectl create job --from.",
	Find: func(e facts.Step, report rules.Report) {
		for _, runs := range e.CronJobs() {
			if runs.Skips {
				report(sayLastSuccess(e, explainSkips(e, runs), runs))
			} else if runs.Failed.Ref != "" {
				report(sayLastSuccess(e, explainFailedRun(e, runs), runs))
			}
		}
	},
}

func explainFailedRun(e facts.Step, runs facts.CronRuns) rules.Finding {
	job, pod := runs.Failed, runs.FailedPod
	f := rules.About(runs.Ref).Say("The latest run of %s, %s, has failed: %s.", facts.At(runs.Object), job.Ref, job.Job.Reason)
	if pod.Pod != nil {
		f = f.Citing(facts.Having(e.HistoryOf(pod.Ref), timeline.Logged, timeline.Failed))
		if failed, has := lists.First(pod.Pod.Containers, func(c state.Container) bool { return c.Exit != nil && c.Exit.Code != 0 }); has && !runs.RanOutOfTime() {
			return sayExit(e, f, runs.Ref, failed)
		}
	}
	f = f.Citing(facts.Having(e.HistoryOf(job.Ref), timeline.Warned))
	switch {
	case runs.RanOutOfTime():
		f = f.At(runs.Ref, "spec.jobTemplate.spec.activeDeadlineSeconds").Say("It did not end within its activeDeadlineSeconds of %d.", job.Deadline)
		return f.WithFix("find what it waits for. If it needs that long, raise activeDeadlineSeconds.")
	case pod.Pod == nil && runs.Spec.JobTemplate.Spec.Template.Spec.RestartPolicy == corev1.RestartPolicyOnFailure:
		f = f.Say("Its pod is gone, and its log with it.")
		return f.WithFix("set restartPolicy: Never, which keeps a failed pod, and read the log of the next run.")
	}
	return f.WithFix("start a run with kubectl create job --from, and watch its pod.")
}

func explainSkips(e facts.Step, runs facts.CronRuns) rules.Finding {
	f := rules.About(runs.Ref).Say("%s has started no run for %s, though its schedule is %q.",
		facts.At(runs.Object), words.Duration(e.Now-runs.Scheduled), runs.Spec.Schedule)
	if runs.WaitsForActive() {
		f = f.At(runs.Ref, "spec.concurrencyPolicy")
		f = f.Say("%s has not ended after %s, and concurrencyPolicy: Forbid lets no other start.", runs.Active.Ref, words.Duration(e.Now-runs.ActiveSince))
		return f.WithFix("if that run hangs, run `kubectl delete %s`, and set activeDeadlineSeconds so that the next one cannot.", forKubectl(e, runs.Active.Ref))
	}
	f = f.Citing(e.EventsOf(runs.Ref, timeline.Warned))
	if deadline := runs.Spec.StartingDeadlineSeconds; deadline != nil {
		f = f.At(runs.Ref, "spec.startingDeadlineSeconds").Say("It skips a run that cannot start within %d s.", *deadline)
	}
	return f.WithFix("read its events with `kubectl describe %s`, and check that the controller manager runs.", forKubectl(e, runs.Ref))
}

func sayLastSuccess(e facts.Step, f rules.Finding, runs facts.CronRuns) rules.Finding {
	if !runs.HasSucceeded {
		return f.Say("It has never succeeded.")
	}
	return f.Say("It last succeeded %s ago.", words.Duration(e.Now-runs.Succeeded))
}
