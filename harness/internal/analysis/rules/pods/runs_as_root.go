package pods

import (
	"cmp"
	"fmt"
	"regexp"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"

	"github.com/seatrial/seatrial/harness/internal/analysis/rules"
	"github.com/seatrial/seatrial/harness/internal/facts"
	"github.com/seatrial/seatrial/harness/internal/manifest"
	"github.com/seatrial/seatrial/harness/result"
	"github.com/seatrial/seatrial/harness/timeline"
)

// rootError holds the kubelet's words for the three ways to break runAsNonRoot.
var rootError = regexp.MustCompile(`(runAsUser breaks non-root policy)|image will run as root|image has non-numeric user \((.*?)\)`)

func runsAsRoot() rules.Rule {
	return rules.Rule{
		ID: "runs-as-root", Severity: result.Error, OfPrograms: true, CuredBy: rules.ChartChange, Varies: forCronJobs,
		Cause:   "A container has runAsNonRoot, and it would run as root, or as a user that the kubelet cannot tell from root.",
		Engines: everyEngineWaits,
		Fix:     "set runAsUser to a non-zero user ID under which the program can work, or use an image with a numeric USER other than 0.",
		Find: func(e facts.Step) []rules.Finding {
			var found []rules.Finding
			for _, pod := range troubled(e) {
				reports := pod.startErrors().Where(func(event timeline.Event) bool { return rootError.MatchString(event.Message) })
				if len(reports) > 0 {
					found = append(found, explainRoot(e, pod.subject, reports[len(reports)-1]))
				}
			}
			return found
		},
		Predict: func(p facts.Prediction) (found []rules.Finding) {
			for _, c := range plannedContainers(p) {
				own, shared := ptr.Deref(c.SecurityContext, corev1.SecurityContext{}), ptr.Deref(c.pod.SecurityContext, corev1.PodSecurityContext{})
				if !ptr.Deref(cmp.Or(own.RunAsNonRoot, shared.RunAsNonRoot), false) || ptr.Deref(cmp.Or(own.RunAsUser, shared.RunAsUser), 1) != 0 {
					continue
				}
				holder := c.Path
				if own.RunAsUser == nil {
					holder = manifest.PodPath(c.owner.Ref.Kind())
				}
				f := rules.About(c.owner.Ref).At(c.owner.Ref, holder+".securityContext.runAsUser")
				found = append(found, neverStarting(p, sayingUserZero(f, nonRootIsSet(facts.At(c.owner), c.owner, c.Name)), c.owner))
			}
			return found
		},
	}
}

func nonRootIsSet(at string, owner manifest.Object, container string) string {
	return fmt.Sprintf("%s cannot start its %s: runAsNonRoot is set", at, nameContainer(owner, container))
}

func sayingUserZero(f rules.Finding, start string) rules.Finding {
	return f.Say("%s, and so is runAsUser: 0.", start).
		WithFix("set runAsUser to a non-zero user ID. If this container must be root, set runAsNonRoot: false in its own securityContext.")
}

func explainRoot(e facts.Step, subject timeline.Ref, report timeline.Event) rules.Finding {
	owner, _ := e.Manifest.Find(subject)
	f := atContainer(e, rules.About(subject), subject, report.Container, "securityContext").Blocking().Quoting(report.String())
	start := nonRootIsSet(e.At(subject), owner, report.Container)
	switch match := rootError.FindStringSubmatch(report.Message); {
	case match[1] != "":
		return sayingUserZero(f, start)
	case match[2] != "":
		return f.Say("%s, and the image gives its user as a name, %s. The kubelet can check only a number.", start, match[2]).
			WithFix("set runAsUser to the numeric ID of the user %s in the image.", match[2])
	}
	return f.Say("%s, and the image runs as root.", start)
}
