package hooks

import (
	"cmp"
	"fmt"

	"github.com/seatrial/seatrial/harness/internal/analysis/rules"
	"github.com/seatrial/seatrial/harness/internal/facts"
	"github.com/seatrial/seatrial/harness/internal/manifest"
	"github.com/seatrial/seatrial/harness/result"
	"github.com/seatrial/seatrial/harness/timeline"
)

var sidecarNeverEnds = rules.Rule{
	ID: "sidecar-never-ends", Severity: result.Error, OfPrograms: true,
	Symptoms: []string{"job-failed"},
	Varies:   predictedWarning,
	Cause:    "The work of a Job has ended, but another container in its pod keeps running, so the Job never ends.",
	Engines:  "All wait for a hook. Flux and Argo CD also wait for a plain Job, and Helm does so with --wait-for-jobs.",
	Fix:      "make the sidecar an init container with restartPolicy: Always.",
	Find: func(e facts.Step, report rules.Report) {
		for _, job := range e.Manifest {
			if lingering, lingers := e.Lingering(job); lingers && !e.StaysUnready(job.Ref) {
				report(explainSidecar(e, job, lingering))
			}
		}
	},
	Predict: func(p facts.Prediction, report rules.Report) {
		s := p.Schedule()
		for _, job := range s.FirstTurns() {
			sidecar, work, has := p.LikelySidecar(job.Object)
			if !has || !s.StartsPods(job) || p.StaysUnready(job.Ref) {
				continue
			}
			f := rules.About(job.Ref).At(job.Ref, sidecar.Path)
			f = f.Say("%s ends only when all its containers have. Its container %s looks like a sidecar, "+
				"which would keep running after %s has finished.", facts.At(job.Object), sidecar.Name, work.Name)
			report(f.WithFix(nativeSidecarFix, sidecar.Name).Unsettled())
		}
	},
}

const nativeSidecarFix = "move %s to initContainers, with restartPolicy: Always. Kubernetes 1.29 and later then stop it when the work ends."

func explainSidecar(e facts.Step, job manifest.Object, l facts.Lingering) rules.Finding {
	last, sidecar := l.Ended[len(l.Ended)-1], job.ContainerNamed(l.Running[0])
	f := rules.About(job.Ref).At(job.Ref, cmp.Or(sidecar.Path, job.PodField("containers["+sidecar.Name+"]"))).Citing(l.Ended)
	outcome, fix := "has finished", fmt.Sprintf(nativeSidecarFix, sidecar.Name)
	switch {
	case sidecar.Path == "":
		fix = fmt.Sprintf("the chart does not hold %s, so a webhook added it. "+
			"Have it injected as a native sidecar, or turn the injection off for this pod.", sidecar.Name)
	case !l.Sidecars:
		fix = fmt.Sprintf("if %s has work of its own to finish, find out what holds it up. If it is a sidecar, %s", sidecar.Name, fix)
	}
	if last.Verb == timeline.Failed {
		outcome, f = "has failed", f.Citing(e.ContainerEvents(last.Object, last.Container, timeline.Logged))
		fix += fmt.Sprintf(" Also fix the error in the log of %s.", last.Container)
	}
	f = f.Say("%s cannot end: its container %s %s, but %s kept running.", facts.At(job), last.Container, outcome, rules.List(l.Running))
	if l.TimedOut {
		f = f.Say("Its activeDeadlineSeconds then made it fail.")
	}
	f.Blocks = l.Sidecars
	return f.WithFix("%s", fix)
}
