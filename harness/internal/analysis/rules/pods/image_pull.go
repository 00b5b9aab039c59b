package pods

import (
	"cmp"
	"slices"
	"strings"

	"github.com/seatrial/seatrial/harness/internal/analysis/rules"
	"github.com/seatrial/seatrial/harness/internal/facts"
	"github.com/seatrial/seatrial/harness/internal/lists"
	"github.com/seatrial/seatrial/harness/internal/manifest"
	"github.com/seatrial/seatrial/harness/internal/observe/state"
	"github.com/seatrial/seatrial/harness/result"
)

const checkImage = "check the image's name and tag, and the pod's imagePullSecrets."

var imagePull = rules.Rule{
	ID: "image-pull", Severity: result.Error, Varies: forCronJobs,
	Cause:   "The node cannot pull a container's image.",
	Engines: everyEngineWaits,
	Fix:     checkImage + " For a local image, use --load-image.",
	Find: func(e facts.Step, report rules.Report) {
		for _, pod := range e.UnreadyPods() {
			if i := slices.IndexFunc(pod.Pod.Containers, state.Container.CannotPull); i >= 0 {
				report(explainPull(e, pod, pod.Pod.Containers[i].Name))
			}
		}
	},
	Predict: func(p facts.Prediction, report rules.Report) {
		if p.StandIn {
			return
		}
		told := map[string]bool{}
		for _, c := range plannedContainers(p) {
			// An empty one is for invalid-manifest, and a blank is how a chart leaves the image to an OpenShift trigger.
			if !told[c.Image] && strings.TrimSpace(c.Image) != "" && !facts.IsImageName(c.Image) {
				f := c.about(c.Field("image")).
					Say("%s cannot pull the image of its %s: %q is no valid reference.", facts.At(c.owner), c.Title(), c.Image).
					WithFix("write REGISTRY/NAME:TAG, with the name in small letters. " +
						"If a part comes from a value, give it a default, or pipe it through required.")
				report(neverStarting(p, f, c.owner))
			}
			told[c.Image] = true
		}
	},
}

func explainPull(e facts.Step, pod state.Object, container string) rules.Finding {
	subject := pod.Subject()
	// The first report gives the reason. Later ones only say that the kubelet backs off.
	reports := e.SymptomsOf(pod.Ref).Where(func(s facts.Symptom) bool { return s.PullFailed && s.Container == container })
	f := rules.About(subject).At(subject, e.ContainerOf(subject, container).Field("image")).Blocking().
		Citing(reports[:min(1, len(reports))].Events()).
		Say("%s cannot pull the image of its container %s.", e.At(subject), container)
	if e.Record != nil {
		return f.WithFix("%s", checkImage)
	}
	return f
}

// AbsentImages is the finding for objects whose images are known not to exist, before any run.
func AbsentImages(objects manifest.Manifest, absent []string) (result.Finding, bool) {
	var f rules.Finding
	for _, object := range objects {
		if lacking := lists.Common(object.Images(), absent); len(lacking) > 0 && !slices.Contains(f.Objects, object.Ref) {
			f.Objects, f.Template = append(f.Objects, object.Ref), cmp.Or(f.Template, object.Template)
			f = f.Say("%s names %s, and there is no such image.", facts.At(object), rules.List(slices.Compact(lacking)))
		}
	}
	return imagePull.Complete(f).Finding, len(f.Objects) > 0
}
