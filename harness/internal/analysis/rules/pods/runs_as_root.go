package pods

import (
	"fmt"
	"regexp"

	"github.com/seatrial/seatrial/harness/internal/analysis/evidence"
	"github.com/seatrial/seatrial/harness/internal/analysis/rules"
	"github.com/seatrial/seatrial/harness/result"
	"github.com/seatrial/seatrial/harness/timeline"
)

// rootError holds the kubelet's words for the three ways to break runAsNonRoot.
var rootError = regexp.MustCompile(`(runAsUser breaks non-root policy)|image will run as root|image has non-numeric user \((.*?)\)`)

func runsAsRoot() rules.Rule {
	return rules.Rule{
		ID: "runs-as-root", Severity: result.Error, Refines: []string{rules.Unexplained, jobFailedID},
		Cause:   "A container has runAsNonRoot, and it would run as root, or as a user that the kubelet cannot tell from root.",
		Engines: everyEngineWaits,
		Fix:     "set runAsUser to a non-zero user ID under which the program can work, or use an image with a numeric USER other than 0.",
		Find: func(e evidence.Evidence) []rules.Finding {
			var found []rules.Finding
			for _, pod := range troubled(e) {
				reports := pod.startErrors().Where(func(event timeline.Event) bool { return rootError.MatchString(event.Message) })
				if len(reports) > 0 {
					found = append(found, explainRoot(e, pod.subject, reports[len(reports)-1]))
				}
			}
			return found
		},
	}
}

func explainRoot(e evidence.Evidence, subject timeline.Ref, report timeline.Event) rules.Finding {
	owner, _ := e.Manifest.Find(subject)
	f := rules.About(subject).Blocking().Quoting(report.String())
	start := fmt.Sprintf("%s cannot start its %s: runAsNonRoot is set", e.At(subject), nameContainer(owner, report.Container))
	switch match := rootError.FindStringSubmatch(report.Message); {
	case match[1] != "":
		return f.Say("%s, and so is runAsUser: 0.", start).
			WithFix("set runAsUser to a non-zero user ID. If this container must be root, set runAsNonRoot: false in its own securityContext.")
	case match[2] != "":
		return f.Say("%s, and the image gives its user as a name, %s. The kubelet can check only a number.", start, match[2]).
			WithFix("set runAsUser to the numeric ID of the user %s in the image.", match[2])
	}
	return f.Say("%s, and the image runs as root.", start)
}
