package waits

import (
	"regexp"
	"slices"
	"strings"

	"github.com/seatrial/seatrial/harness/internal/analysis/rules"
	"github.com/seatrial/seatrial/harness/internal/facts"
	"github.com/seatrial/seatrial/harness/internal/manifest"
	"github.com/seatrial/seatrial/harness/result"
	"github.com/seatrial/seatrial/harness/timeline"
)

var (
	jobNotFound = regexp.MustCompile(`jobs\.batch \\?"([\w.-]+)\\?" not found`)
	// jobWaiter is the name of a program or a subcommand that takes the name of a Job.
	jobWaiter   = regexp.MustCompile(`(?i)wait[\w-]*job(\.sh)?$`)
	jobResource = regexp.MustCompile(`(?i)^jobs?(?:\.batch)?$`)
)

func initWaitsForJob() rules.Rule {
	return rules.Rule{
		ID: "init-waits-for-job", Severity: result.Error, OfPrograms: true,
		Varies:  predictedWarning,
		Cause:   "An init container waits for a Job that does not exist, has been deleted, or has failed.",
		Engines: waitingEngines,
		Fix:     "wait for a Job that the chart creates with the pod, and that stays once it has completed.",
		Find: each(holdUps, func(e facts.Step, w wait, f rules.Finding) (rules.Finding, bool) {
			if _, forbidden := explainForbidden(e, w, f); forbidden || !w.isBlockedInit() {
				return f, false
			}
			for _, job := range w.awaitedJobs(e) {
				if explained, ok := explainJob(e, job, f); ok {
					return explained, true
				}
			}
			return f, false
		}),
		Predict: eachClient(isInit, foreseeJobWait),
	}
}

// awaitedJobs takes the API server's answer from the log, or else the Jobs that the script asks for or the log names.
func (w wait) awaitedJobs(e facts.Step) (jobs []timeline.Ref) {
	if match := jobNotFound.FindStringSubmatch(w.symptom.line); match != nil {
		return []timeline.Ref{timeline.NewRef("Job", match[1])}
	}
	if w.symptom.kind.ofNetwork() {
		return nil
	}
	for _, q := range w.spec.queries(w.pod.Pod.Namespace) {
		if jobResource.MatchString(q.resource) && bareHost.MatchString(q.name) && !e.ExternalWriters {
			jobs = append(jobs, timeline.NewRef("Job", q.name))
		}
	}
	for _, object := range e.Live {
		if object.Job != nil && hasWord(w.symptom.line, object.Ref.Name()) && object.Ref != w.pod.Subject() {
			jobs = append(jobs, object.Ref)
		}
	}
	return jobs
}

func explainJob(e facts.Step, job timeline.Ref, f rules.Finding) (rules.Finding, bool) {
	live, exists := e.Live.Find(job)
	rendered, inChart := e.Manifest.Find(job)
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
			WithFix(plainJobFix), true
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
	keepJobFix  = "keep the Job while pods may start: remove its ttlSecondsAfterFinished, and hook-succeeded from its delete policy."
	plainJobFix = "make the Job an ordinary object, and " + rules.NameByHash
	jobNameFix  = "build the Job's name in one template helper, and use that in both places."
)

// awaitedJobs lists the names of the Jobs that the script asks for.
func (c client) awaitedJobs() (names []string) {
	for _, q := range c.queries {
		if jobResource.MatchString(q.resource) && bareHost.MatchString(q.name) {
			names = append(names, q.name)
		}
	}
	if !strings.Contains(c.spec.script, "job") {
		return names
	}
	for _, words := range c.spec.statements() {
		if at := slices.IndexFunc(words, jobWaiter.MatchString); at >= 0 && at+1 < len(words) && bareHost.MatchString(words[at+1]) {
			names = append(names, words[at+1])
		}
	}
	return names
}

func foreseeJobWait(s *facts.Schedule, c client) (rules.Finding, bool) {
	for _, name := range c.awaitedJobs() {
		job, f := s.Supply(c.Turn, "Job", name), c.finding(c.commandField())
		if job.Presence == facts.Foreign {
			f = f.Say("%s waits for Job/%s, which the chart does not create.", c.name(), name).WithFix(jobNameFix)
			if other, near := s.Misspelled("Job", c.namespace, name); near {
				f = f.Say("%s is a few letters off.", facts.At(other))
			}
			return f, true
		}
		f.Objects = append(f.Objects, job.Ref)
		f = f.At(job.Ref, "").Say("%s waits for %s.", c.name(), facts.At(job.Object))
		_, expires := job.Fields["spec.ttlSecondsAfterFinished"]
		switch {
		case job.Presence == facts.Deleted, job.Presence == facts.Pruned:
			return f.Say("That has been deleted by then.").WithFix(keepJobFix), true
		case job.Presence == facts.Unmade:
			return f.Say("That is a %s hook, which this %s does not run.", rules.HookOf(job.Object), s.Action).WithFix(plainJobFix), true
		// needs-later-wave tells of a Job in the same phase.
		case job.Presence == facts.Later && s.Holds(c.Turn) && s.Order.IsHook(job.Object) && (job.Phase != c.Phase || !s.Order.ByWave):
			return f.Say("That is a %s hook, which the engine creates only after it has waited for %s.", rules.HookOf(job.Object), c.Ref).WithFix(plainJobFix), true
		case manifest.IsWorkload(c.Ref) && (expires || s.Order.DeletedOnSuccess(job.Object)):
			return f.Say("That is deleted once it has finished. A pod that starts after that, on a restart or a scale-up, does not find it.").WithFix(keepJobFix), true
		}
	}
	return rules.Finding{}, false
}
