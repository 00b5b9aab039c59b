package pods

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/seatrial/seatrial/harness/internal/analysis/rules"
	"github.com/seatrial/seatrial/harness/internal/facts"
	"github.com/seatrial/seatrial/harness/internal/manifest"
	"github.com/seatrial/seatrial/harness/internal/observe/state"
	"github.com/seatrial/seatrial/harness/result"
	"github.com/seatrial/seatrial/harness/timeline"
)

const checkImage = "check the image's name and tag, and the pod's imagePullSecrets."

func imagePull() rules.Rule {
	return rules.Rule{
		ID: "image-pull", Severity: result.Error, Varies: forCronJobs,
		Cause:   "The node cannot pull a container's image.",
		Engines: everyEngineWaits,
		Fix:     checkImage + " For a local image, use --load-image.",
		Find: func(e facts.Step) []rules.Finding {
			var found []rules.Finding
			for _, pod := range e.UnreadyPods() {
				// As in ErrImagePull, ImagePullBackOff, InvalidImageName and ErrImageNeverPull.
				if i := slices.IndexFunc(pod.Pod.Containers, func(c state.Container) bool { return strings.Contains(c.Blocked, "Image") }); i >= 0 {
					name := pod.Pod.Containers[i].Name
					// The first report gives the reason. Later ones only say that the kubelet backs off.
					reports := e.ContainerEvents(pod.Ref, name, timeline.Waiting)
					f := rules.About(pod.Subject()).Blocking().Citing(reports[:min(1, len(reports))]).
						Say("%s cannot pull the image of its container %s.", e.At(pod.Subject()), name)
					if e.Record != nil {
						f = f.WithFix("%s", checkImage)
					}
					found = append(found, atContainer(e, f, pod.Subject(), name, "image"))
				}
			}
			return found
		},
		Predict: func(p facts.Prediction) (found []rules.Finding) {
			if p.StandIn {
				return nil
			}
			told := map[string]bool{}
			for _, c := range plannedContainers(p) {
				// An empty one is for invalid-manifest, and a blank is how a chart leaves the image to an OpenShift trigger.
				if told[c.Image] || strings.TrimSpace(c.Image) == "" {
					continue
				}
				if told[c.Image] = true; !imageReference.MatchString(c.Image) {
					f := rules.About(c.owner.Ref).At(c.owner.Ref, c.Path+".image").
						Say("%s cannot pull the image of its %s: %q is no valid reference.", facts.At(c.owner), nameContainer(c.owner, c.Name), c.Image).
						WithFix("write REGISTRY/NAME:TAG, with the name in small letters. If a part comes from a value, give it a default, or pipe it through required.")
					found = append(found, neverStarting(p, f, c.owner))
				}
			}
			return found
		},
	}
}

// imageReference is the grammar of the OCI distribution specification: a registry, a path, a tag and a digest.
var imageReference = func() *regexp.Regexp {
	const (
		label     = `[a-zA-Z0-9]([a-zA-Z0-9-]*[a-zA-Z0-9])?`
		registry  = `(` + label + `(\.` + label + `)*|\[[a-fA-F0-9:]+\])(:\d+)?`
		component = `[a-z0-9]+((\.|__?|-+)[a-z0-9]+)*`
	)
	return regexp.MustCompile(`^(` + registry + `/)?` + component + `(/` + component + `)*(:\w[\w.-]*)?(@[A-Za-z][\w+.-]*:[0-9a-fA-F]{32,})?$`)
}()

// AbsentImages is the finding for objects whose images are known not to exist, before any run.
func AbsentImages(objects manifest.Manifest, absent []string) (result.Finding, bool) {
	var f rules.Finding
	for _, object := range objects {
		if lacking := facts.Common(object.Images(), absent); len(lacking) > 0 && !slices.Contains(f.Objects, object.Ref) {
			f.Objects, f.Template = append(f.Objects, object.Ref), cmp.Or(f.Template, object.Template)
			f = f.Say("%s names %s, and there is no such image.", facts.At(object), rules.List(slices.Compact(lacking)))
		}
	}
	return imagePull().Complete(f).Finding, len(f.Objects) > 0
}
