package hooks

import (
	"strings"

	"github.com/seatrial/seatrial/harness/internal/analysis/rules"
	"github.com/seatrial/seatrial/harness/internal/facts"
	"github.com/seatrial/seatrial/harness/result"
	"github.com/seatrial/seatrial/harness/timeline"
)

var jobFailed = rules.Rule{
	ID: "job-failed", Severity: result.Error,
	Cause:   "A Job, or a Pod that is a hook or a test, ended in failure: its program failed, or its activeDeadlineSeconds ran out.",
	Engines: "All fail when a hook fails. Flux and Argo CD also notice a plain Job that fails. Helm is sure to notice only with --wait-for-jobs.",
	Fix:     "fix the error in its log.",
	Find: func(e facts.Step, report rules.Report) {
		for _, failure := range e.JobFailures() {
			f := explainJobFailure(e, failure)
			if e.Claim == result.Succeeded && failure.Object.Kind() == "Job" && e.Order.IsOrdinary(failure.Job) {
				f.Fix += " To make Helm notice such a failure, deploy with --wait --wait-for-jobs."
			}
			report(f)
		}
	},
}

func explainJobFailure(e facts.Step, failure facts.JobFailure) rules.Finding {
	f := rules.About(failure.Object).Citing(facts.Having(failure.Attempts, timeline.Logged, timeline.Failed)).Quoting(failure.String())
	f = f.Say("%s %s.", e.At(failure.Object), strings.TrimSuffix("failed: "+failure.Reason, ": "))
	switch {
	case failure.Deadline != "" && len(failure.Exits) == 0:
		return explainDeadline(e, f, failure)
	case failure.Deadline != "":
		f = f.Say("Its container %s kept failing until %s ran out.", failure.Exits[len(failure.Exits)-1].Container, deadlineOf(failure))
	}
	switch {
	case len(facts.Having(failure.Attempts, timeline.Logged)) > 0:
		return f.WithFix("fix the error in its log.").Following(e, failure.Object, failure.Attempts)
	case len(failure.Exits) == 0:
		return f.Say("No container of it was seen to fail.").Citing(e.Cited(f.Objects, timeline.Warned)).
			WithFix("start from the events of its pods. To keep them for that, take hook-failed out of its delete policy, and raise any TTL.")
	}
	container := failure.Job.ContainerNamed(failure.Exits[len(failure.Exits)-1].Container)
	f = f.At(failure.Object, container.CommandField()).Say("Its %s failed, and no log of it was seen.", container.Title())
	return f.WithFix("find what ends the command with that status, and have it say so. In a shell script, set -x shows each step.")
}

// deadlineOf names the field, with its value if the chart shows it.
func deadlineOf(failure facts.JobFailure) string {
	if seconds := failure.Job.Fields[failure.Deadline]; seconds != "" {
		return "its activeDeadlineSeconds of " + seconds + " s"
	}
	return "its activeDeadlineSeconds"
}

// explainDeadline is for a Job whose containers did not fail by themselves.
func explainDeadline(e facts.Step, f rules.Finding, failure facts.JobFailure) rules.Finding {
	job, complaint := failure.Object, failure.LastComplaint()
	for _, need := range e.Lacks() {
		if need.User.Ref == job {
			f = f.And(need.Ref).At(job, need.Field).At(job, failure.Deadline).Citing(need.Reports[:1])
			return sayLack(e, f.Say("Its pod could not start before %s ran out.", deadlineOf(failure)), need)
		}
	}
	f = f.At(job, failure.Deadline)
	switch obstacles := e.Cited(f.Objects, timeline.Waiting, timeline.Warned); {
	// A live Job's pods are deleted at the deadline, and their events expire.
	case !failure.Started() && e.Record != nil:
		return f.Say("It had not ended when %s ran out.", deadlineOf(failure)).Citing(obstacles).
			WithFix("run it again, and watch its pod. If that is at work all the time, raise activeDeadlineSeconds.")
	case !failure.Started():
		return f.Say("No container of it was seen to start before %s ran out.", deadlineOf(failure)).Citing(obstacles).
			WithFix("remove what keeps its pod from starting. If that is only slow, as with a large image, raise activeDeadlineSeconds.")
	case complaint.IsOfWaiting():
		return f.Say("By its log, it was still waiting when %s ran out.", deadlineOf(failure)).
			WithFix("find out why what it waits for had not come. If that is only slow, raise activeDeadlineSeconds.")
	}
	return f.Say("It was still running when %s ran out. A longer time-out of the engine does not change that.", deadlineOf(failure)).
		WithFix("raise activeDeadlineSeconds above its longest run. A run that hangs is then ended that much later.")
}

func sayLack(e facts.Step, f rules.Finding, need facts.Need) rules.Finding {
	user, needed := need.User.Object, need.Supply.Object
	switch deletions := deletionsOf(e, need.Ref); {
	case len(deletions) > 0:
		f = f.Citing(deletions).Say("It needs %s, which has been deleted.", e.At(need.Ref))
		return explainDeletion(e, f.WithFix("keep %s for as long as %s needs it.", need.Ref, user.Ref), user, needed)
	case need.Supply.Presence == facts.Later && !need.Indirect:
		return f.Say("It needs %s, which the engine creates only later.", e.At(need.Ref)).WithFix("%s", ownCopyFix(e, user, needed))
	}
	return f.Say("It needs %s, which does not exist.", need.Ref).WithFix("add %s to the chart, or correct the reference.", need.Ref)
}
