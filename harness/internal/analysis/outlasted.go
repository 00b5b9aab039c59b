package analysis

import (
	"slices"

	"github.com/seatrial/seatrial/harness/internal/analysis/rules"
	"github.com/seatrial/seatrial/harness/internal/engine/lifecycle"
	"github.com/seatrial/seatrial/harness/internal/facts"
	"github.com/seatrial/seatrial/harness/internal/lists"
	"github.com/seatrial/seatrial/harness/internal/manifest"
	"github.com/seatrial/seatrial/harness/result"
	"github.com/seatrial/seatrial/harness/timeline"
)

// These two explain a time-out in which nothing is broken, so they speak only if no other rule does.

var jobOutlastsTimeout = rules.Rule{
	ID: "job-outlasts-timeout", Severity: result.Error, OfPrograms: true,
	Cause:   "A Job is still running when the engine's time-out ends, and its log shows no trouble.",
	Engines: "All wait for a hook. Flux and Argo CD also wait for a plain Job, and Helm does so with --wait-for-jobs.",
	Fix: "if it needs that long, raise the time-out. If the release need not wait for it, make it a plain Job: " +
		"Helm then does not wait, and reports success even if it fails.",
	Find: func(e facts.Step, report rules.Report) {
		for _, job := range outlasting(e) {
			what := "was still running"
			if e.Order.IsHook(job) {
				what = "is a hook, and was still running"
			}
			report(rules.About(job.Ref).Blocking().Say("%s %s when the time-out ended. The engine waits for it to end.", facts.At(job), what).
				Say("Its log shows no trouble.").Quoting(e.Message).Citing(e.Cited([]timeline.Ref{job.Ref}, timeline.Logged)))
		}
	},
}

func outlasting(e facts.Step) manifest.Manifest {
	if e.Record != nil || e.StuckBy != result.Timeout || !lacksCause(e) {
		return nil
	}
	awaited := e.PendingHooks()
	// A plain Job is to blame only if nothing else is left to wait for.
	isOther := func(p facts.HealthProblem) bool { return p.Object.Kind() != "Job" }
	if len(awaited) == 0 && !slices.ContainsFunc(e.HealthProblems(), isOther) {
		awaited = lists.Filter(e.Ordinary(), func(o manifest.Object) bool { return o.Ref.Kind() == "Job" && facts.Ending(e.Events, o.Ref) == "" })
	}
	return lists.Filter(awaited, func(job manifest.Object) bool { return e.IsAtWork(job.Ref) })
}

var waitsForEndedPod = rules.Rule{
	ID: "waits-for-ended-pod", Severity: result.Error, Varies: "a warning when it is predicted",
	Cause:   "A Pod that is no hook has done its work and ended. The engine waits for it to be ready, which it never is again.",
	Engines: "Helm 3 with --wait, and Flux with its legacy wait. They succeed only if they happen to look while the Pod runs.",
	Fix:     "make it a Job, with helm.sh/hook: post-install,post-upgrade. It then runs again in every upgrade.",
	Find: func(e facts.Step, report rules.Report) {
		for _, pod := range endedPods(e) {
			report(rules.About(pod.Ref).Blocking().Say("%s has completed. The engine waits for every Pod to be ready, and a completed one never is.", facts.At(pod)).
				Quoting(e.Message).Citing(e.EventsOf(pod.Ref, timeline.Completed)))
		}
	},
	Predict: func(p facts.Prediction, report rules.Report) {
		if !p.Deploys() || p.Semantics.Wait != lifecycle.LegacyWait {
			return
		}
		for _, pod := range p.Ordinary() {
			if policy := pod.Text("spec", "restartPolicy"); pod.Ref.Kind() == "Pod" && (policy == "Never" || policy == "OnFailure") {
				report(rules.About(pod.Ref).At(pod.Ref, "spec.restartPolicy").
					Say("%s seems meant to end. This engine waits for every Pod to be ready, and a completed one never is.", facts.At(pod)).Unsettled())
			}
		}
	},
}

func endedPods(e facts.Step) manifest.Manifest {
	if !e.Deploys() || e.Claim != result.Stuck || e.Order.JudgesHealth || len(e.HealthProblems())+len(e.PendingHooks()) > 0 || !lacksCause(e) {
		return nil
	}
	return lists.Filter(e.Ordinary(), func(o manifest.Object) bool {
		live, _ := e.Live.Find(o.Ref)
		return live.Pod != nil && live.Pod.Ending == timeline.Completed
	})
}
