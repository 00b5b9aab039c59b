package pods

import (
	"cmp"
	"fmt"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"

	"github.com/seatrial/seatrial/harness/internal/analysis/rules"
	"github.com/seatrial/seatrial/harness/internal/facts"
	"github.com/seatrial/seatrial/harness/internal/manifest"
	"github.com/seatrial/seatrial/harness/result"
)

var runsAsRoot = rules.Rule{
	ID: "runs-as-root", Severity: result.Error, OfPrograms: true, CuredBy: rules.ChartChange, Varies: forCronJobs,
	Symptoms: []string{"job-failed"},
	Cause:    "A container has runAsNonRoot, and it would run as root, or as a user that the kubelet cannot tell from root.",
	Engines:  everyEngineWaits,
	Fix:      "set runAsUser to a non-zero user ID under which the program can work, or use an image with a numeric USER other than 0.",
	Find: func(e facts.Step, report rules.Report) {
		for _, trouble := range e.Troubles() {
			reports := trouble.StartErrors.Where(func(s facts.Symptom) bool { return s.Root != nil })
			if len(reports) == 0 {
				continue
			}
			subject, last := trouble.Subject, reports[len(reports)-1]
			container := e.ContainerOf(subject, last.Container)
			f := rules.About(subject).At(subject, container.Field("securityContext")).Blocking().Quoting(last.String())
			report(sayingRoot(f, e.At(subject), container, *last.Root))
		}
	},
	Predict: func(p facts.Prediction, report rules.Report) {
		for _, c := range plannedContainers(p) {
			own := ptr.Deref(c.SecurityContext, corev1.SecurityContext{})
			shared := ptr.Deref(c.owner.PodSpec().SecurityContext, corev1.PodSecurityContext{})
			nonRoot, user := cmp.Or(own.RunAsNonRoot, shared.RunAsNonRoot), cmp.Or(own.RunAsUser, shared.RunAsUser)
			if !ptr.Deref(nonRoot, false) || user == nil || *user != 0 {
				continue
			}
			field := c.Field("securityContext.runAsUser")
			if own.RunAsUser == nil {
				field = c.owner.PodField("securityContext.runAsUser")
			}
			f := sayingRoot(c.about(field), facts.At(c.owner), c.Container, facts.RootUser{UserZero: true})
			report(neverStarting(p, f, c.owner))
		}
	},
}

func sayingRoot(f rules.Finding, owner string, container manifest.Container, user facts.RootUser) rules.Finding {
	start := fmt.Sprintf("%s cannot start its %s: runAsNonRoot is set", owner, container.Title())
	switch {
	case user.UserZero:
		return f.Say("%s, and so is runAsUser: 0.", start).
			WithFix("set runAsUser to a non-zero user ID. If this container must be root, set runAsNonRoot: false in its own securityContext.")
	case user.Name != "":
		return f.Say("%s, and the image gives its user as a name, %s. The kubelet can check only a number.", start, user.Name).
			WithFix("set runAsUser to the numeric ID of the user %s in the image.", user.Name)
	}
	return f.Say("%s, and the image runs as root.", start)
}
