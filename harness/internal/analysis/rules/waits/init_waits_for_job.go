package waits

import (
	"regexp"

	"github.com/seatrial/seatrial/harness/internal/analysis/evidence"
	"github.com/seatrial/seatrial/harness/internal/analysis/rules"
	"github.com/seatrial/seatrial/harness/result"
	"github.com/seatrial/seatrial/harness/timeline"
)

var (
	jobNotFound = regexp.MustCompile(`jobs\.batch \\?"([\w.-]+)\\?" not found`)
	jobResource = regexp.MustCompile(`(?i)^jobs?(?:\.batch)?$`)
)

func initWaitsForJob() rules.Rule {
	return rules.Rule{
		ID: "init-waits-for-job", Severity: result.Error,
		Cause:   "An init container waits for a Job that does not exist, has been deleted, or has failed.",
		Engines: waitingEngines,
		Fix:     "wait for a Job that the chart creates with the pod, and that stays once it has completed.",
		Refines: []string{"init-blocked"},
		Find: each(holdUps, func(e evidence.Evidence, w wait, f rules.Finding) (rules.Finding, bool) {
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
	}
}

// awaitedJobs takes the API server's answer from the log, or else the Jobs that the script asks for or the log names.
func (w wait) awaitedJobs(e evidence.Evidence) (jobs []timeline.Ref) {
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

func explainJob(e evidence.Evidence, job timeline.Ref, f rules.Finding) (rules.Finding, bool) {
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
			WithFix("keep the Job while pods may start: remove its ttlSecondsAfterFinished, and hook-succeeded from its delete policy."), true
	case inChart && e.Order.IsHook(rendered):
		return f.Say("It waits for %s, a %s hook that the engine has not created.", e.At(job), rules.HookOf(rendered)).
			WithFix("make the Job an ordinary object, and %s", rules.NameByHash), true
	case inChart:
		return f, false // its turn may yet come
	}
	f = f.Say("It waits for %s, which does not exist.", job).WithFix("build the Job's name in one template helper, and use that in both places.")
	if near, found := e.NearMiss("Job", job.Name()); found {
		f = f.Say("%s is a few letters off.", e.At(near))
	}
	return f, true
}
