package waits

import (
	"github.com/seatrial/seatrial/harness/internal/analysis/rules"
	"github.com/seatrial/seatrial/harness/internal/facts"
	"github.com/seatrial/seatrial/harness/internal/manifest"
	"github.com/seatrial/seatrial/harness/result"
	"github.com/seatrial/seatrial/harness/timeline"
)

var initWaitsForJob = rules.Rule{
	ID: "init-waits-for-job", Severity: result.Error, OfPrograms: true,
	Symptoms: []string{"init-blocked"},
	Varies:   predictedWarning,
	Cause:    "An init container waits for a Job that does not exist, has been deleted, or has failed.",
	Engines:  waitingEngines,
	Fix:      "wait for a Job that the chart creates with the pod, and that stays once it has completed.",
	Find: each(holdUps, func(e facts.Step, w facts.Wait, f rules.Finding) (rules.Finding, bool) {
		if _, forbidden := explainForbidden(e, w, f); forbidden || !w.IsBlockedInit() {
			return f, false
		}
		for _, job := range w.AwaitedJobs() {
			if explained, ok := explainJob(e, job, f); ok {
				return explained, true
			}
		}
		return f, false
	}),
	Predict: eachClient(isInit, foreseeJobWait),
}

func explainJob(e facts.Step, job timeline.Ref, f rules.Finding) (rules.Finding, bool) {
	live, exists := e.Live.Find(job)
	rendered, inChart := e.Rendered(job)
	if exists || inChart {
		f.Objects = append(f.Objects, job)
	}
	switch {
	case exists:
		return f.Say("It stays shut because %s has failed.", e.At(job)).
			WithFix("fix %s. The init container is right to wait.", job), live.Job != nil && live.Job.Ending == timeline.Failed
	case e.History().Has(job, timeline.Deleted):
		return f.Say("It waits for %s, which has been deleted.", e.At(job)).
			WithFix(keepJobFix), true
	case inChart && e.Order.IsHook(rendered):
		return f.Say("It waits for %s, a %s hook that the engine has not created.", e.At(job), rules.HookOf(rendered)).
			WithFix("%s", plainJobFix(rendered)), true
	case inChart:
		return f, false // its turn may yet come
	}
	f = f.Say("It waits for %s, which does not exist.", job).WithFix(jobNameFix)
	if near, found := e.NearMiss("Job", job.Name()); found {
		f = f.Say("%s is a few letters off.", e.At(near))
	}
	return f, true
}

const (
	keepJobFix = "keep the Job while pods may start: remove its ttlSecondsAfterFinished, and hook-succeeded from its delete policy."
	jobNameFix = "build the Job's name in one template helper, and use that in both places."
)

func plainJobFix(hook manifest.Object) string {
	return rules.PlainJobFix(hook, "") + " Give the init container the new name too."
}

func foreseeJobWait(s *facts.Schedule, c client) (rules.Finding, bool) {
	for _, name := range c.AwaitedJobs() {
		job, f := s.Supply(c.turn, "Job", name), c.finding(c.CommandField())
		if job.Presence == facts.Foreign {
			f = f.Say("%s waits for Job/%s, which the chart does not create.", c.title(), name).WithFix(jobNameFix)
			if other, near := s.Misspelled("Job", c.Namespace, name); near {
				f = f.Say("%s is a few letters off.", facts.At(other))
			}
			return f, true
		}
		f = f.And(job.Ref).At(job.Ref, "").Say("%s waits for %s.", c.title(), facts.At(job.Object))
		_, expires := job.Fields["spec.ttlSecondsAfterFinished"]
		switch {
		case job.Presence == facts.Deleted, job.Presence == facts.Pruned:
			return f.Say("That has been deleted by then.").WithFix(keepJobFix), true
		case job.Presence == facts.Unmade:
			return f.Say("That is a %s hook, which this %s does not run.", rules.HookOf(job.Object), s.Action).
				WithFix("%s", plainJobFix(job.Object)), true
		// needs-later-wave tells of a Job in the same phase.
		case job.Presence == facts.Later && s.Holds(c.turn) && s.Order.IsHook(job.Object) && (job.Phase != c.turn.Phase || !s.Order.ByWave):
			f = f.Say("That is a %s hook, which the engine creates only after it has waited for %s.", rules.HookOf(job.Object), c.Owner.Ref)
			return f.WithFix("%s", plainJobFix(job.Object)), true
		case manifest.IsWorkload(c.Owner.Ref) && (expires || s.Order.DeletedOnSuccess(job.Object)):
			f = f.Say("That is deleted once it has finished. A pod that starts after that, on a restart or a scale-up, does not find it.")
			return f.WithFix(keepJobFix), true
		}
	}
	return rules.Finding{}, false
}
