package live

import (
	"github.com/seatrial/seatrial/harness/internal/analysis/rules"
	"github.com/seatrial/seatrial/harness/internal/facts"
	"github.com/seatrial/seatrial/harness/internal/lists"
	"github.com/seatrial/seatrial/harness/internal/words"
	"github.com/seatrial/seatrial/harness/result"
)

var nextStartFails = rules.Rule{
	ID: "next-start-fails", Severity: result.Error, Varies: "a warning for a CronJob that has never succeeded, and for a pull Secret",
	Cause: "A live workload or CronJob needs a Secret, a ConfigMap, a key, a ServiceAccount or a claim that is not there. " +
		"Pods that run have read it already, and the next one cannot start.",
	Engines: "All.",
	Fix:     "create it again before a pod restarts, or correct the reference. A running pod may still have the values in its environment or its files.",
	Find: func(e facts.Step, report rules.Report) {
		for _, lack := range e.NextStartLacks() {
			report(explainLack(e, lack))
		}
		for _, pod := range e.UnreadyPods() {
			if absent := e.AbsentPullSecrets(pod); len(absent) > 0 {
				f := rules.About(pod.Subject()).And(absent...).As(result.Warning)
				f = f.Say("%s cannot pull an image, and its imagePullSecrets name %s, which does not exist.", e.At(pod.Subject()), rules.Few(absent))
				report(f.WithFix("if the image is private, create that Secret again."))
			}
		}
	},
}

func explainLack(e facts.Step, lack facts.Unstartable) rules.Finding {
	f := rules.About(lack.User.Ref, lack.Ref).At(lack.User.Ref, lack.Field)
	if lack.LacksKey {
		f = f.Say("%s needs the key %s of %s, which has no such key.", facts.At(lack.User), lack.Key, e.At(lack.Ref))
	} else {
		f = f.Say("%s needs %s, which does not exist.", facts.At(lack.User), lack.Ref)
	}
	runs, isScheduled := lists.First(e.CronJobs(), func(runs facts.CronRuns) bool { return runs.Ref == lack.User.Ref })
	switch {
	case lack.HasBegun:
		f = f.Blocking().Citing(e.AbsenceReports(lack.User.Ref, lack.Ref).Events())
		f = f.Say("The live object names it in %s, though the release does not.", lack.Field)
		if lack.Ref.Kind() == "ServiceAccount" {
			return f.WithFix("set serviceAccountName in the chart, if only to default. Where a chart just drops that field, Kubernetes keeps the old name.")
		}
		return f.WithFix("remove the reference from the live object, or create what it names.")
	case !isScheduled:
		return f.Say("Its pods run for now, and the next one will not start.")
	case !runs.HasSucceeded:
		f = f.As(result.Warning)
	}
	return f.Say("Its next run will not start.").WithFix("create it before the next run, or correct the reference.")
}

// StaleSettings is what its parent is for a run.
var StaleSettings = rules.Rule{
	ID: "stale-settings", Severity: result.Warning,
	Parent:  "config-not-rolled",
	Cause:   "The latest upgrade, or an edit by hand, changed a ConfigMap or a Secret that running pods have read only at their start.",
	Engines: "All for an edit. Helm and Flux for an upgrade, since they keep the earlier manifest.",
	Fix:     "restart the workload. A checksum in the annotations of its pod template makes each upgrade do that.",
	Find: func(e facts.Step, report rules.Report) {
		for _, stale := range e.StaleSettings() {
			f := rules.About(stale.User.Ref, stale.Source).At(stale.User.Ref, "spec.template.metadata")
			f = f.Say("%s was written by %s %s ago, in %s.", e.At(stale.Source), stale.Manager, words.Duration(e.Now-stale.Seconds), rules.Few(stale.Paths))
			f = f.Say("%s has pods that read it before that. They keep the old values, and the next pod gets the new ones.", facts.At(stale.User))
			report(f.WithFix("if the new values are right, run `kubectl rollout restart %s`. "+
				"A checksum in the annotations of its pod template makes each upgrade do that.", forKubectl(e, stale.User.Ref)))
		}
	},
}
