package analysis

import (
	"regexp"
	"strings"

	"github.com/seatrial/seatrial/harness/result"
	"github.com/seatrial/seatrial/harness/timeline"
)

var jobNotFound = regexp.MustCompile(`jobs\.batch \\?"([\w.-]+)\\?" not found`)

func initBlocked() Rule {
	return Rule{
		ID: "init-blocked", Severity: result.Error,
		Cause:   "An init container fails or keeps waiting, for a reason that no other finding names, such as a Job that does not exist or has failed.",
		Engines: gateEngines,
		Fix:     "start from what its log says.",
		find: gatesWith(otherCause, func(e Evidence, g gate, f finding) finding {
			if match := jobNotFound.FindStringSubmatch(g.line); match != nil {
				f = f.say("It waits for Job/%s, which does not exist.", match[1]).fix("build the Job's name in one helper, and use it in both places.")
				if job, near := e.nearMiss("Job", match[1]); near {
					f = f.say("%s is a few letters off.", e.at(job))
				}
				return f
			}
			for _, job := range e.Live {
				if job.Job != nil && job.Job.Ending == timeline.Failed && strings.Contains(g.line, job.Ref.Name()) {
					f.Objects = append(f.Objects, job.Ref)
					return f.say("It stays shut because %s has failed.", e.at(job.Ref)).fix("mend %s; the gate is doing its work.", job.Ref)
				}
			}
			return f.citing(e.containerEvents(g.pod.Ref, g.container.Name, timeline.Failed))
		}),
	}
}
