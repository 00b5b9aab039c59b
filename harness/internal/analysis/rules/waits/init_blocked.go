package waits

import (
	"regexp"
	"strings"

	"github.com/seatrial/seatrial/harness/internal/analysis/evidence"
	"github.com/seatrial/seatrial/harness/internal/analysis/rules"
	"github.com/seatrial/seatrial/harness/result"
	"github.com/seatrial/seatrial/harness/timeline"
)

var jobNotFound = regexp.MustCompile(`jobs\.batch \\?"([\w.-]+)\\?" not found`)

func initBlocked() rules.Rule {
	return rules.Rule{
		ID: "init-blocked", Severity: result.Error,
		Cause:   "An init container fails or keeps waiting, for a reason that no other finding names, such as a Job that does not exist or has failed.",
		Engines: gateEngines,
		Fix:     "start from what its log says.",
		Find: gatesWith(otherCause, func(e evidence.Evidence, g gate, f rules.Finding) rules.Finding {
			if match := jobNotFound.FindStringSubmatch(g.line); match != nil {
				f = f.Say("It waits for Job/%s, which does not exist.", match[1]).WithFix("build the Job's name in one helper, and use it in both places.")
				if job, near := e.NearMiss("Job", match[1]); near {
					f = f.Say("%s is a few letters off.", e.At(job))
				}
				return f
			}
			for _, job := range e.Live {
				if job.Job != nil && job.Job.Ending == timeline.Failed && strings.Contains(g.line, job.Ref.Name()) {
					f.Objects = append(f.Objects, job.Ref)
					return f.Say("It stays shut because %s has failed.", e.At(job.Ref)).WithFix("mend %s; the gate is doing its work.", job.Ref)
				}
			}
			return f.Citing(e.ContainerEvents(g.pod.Ref, g.container.Name, timeline.Failed))
		}),
	}
}
