package pods

import (
	"cmp"
	"slices"
	"strings"

	"github.com/seatrial/seatrial/harness/internal/analysis/evidence"
	"github.com/seatrial/seatrial/harness/internal/analysis/rules"
	"github.com/seatrial/seatrial/harness/internal/analysis/state"
	"github.com/seatrial/seatrial/harness/internal/chart/manifest"
	"github.com/seatrial/seatrial/harness/result"
	"github.com/seatrial/seatrial/harness/timeline"
)

const checkImage = "check the image's name and tag, and the pod's imagePullSecrets."

func imagePull() rules.Rule {
	return rules.Rule{
		ID: "image-pull", Severity: result.Error,
		Cause:   "The node cannot pull a container's image.",
		Engines: everyEngineWaits,
		Fix:     checkImage + " For a local image, use --load-image.",
		Find: func(e evidence.Evidence) []rules.Finding {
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
	}
}

// AbsentImages is the finding for objects whose images are known not to exist, before any run.
func AbsentImages(objects manifest.Manifest, absent []string) (result.Finding, bool) {
	var f rules.Finding
	for _, object := range objects {
		if lacking := evidence.Common(object.Images(), absent); len(lacking) > 0 && !slices.Contains(f.Objects, object.Ref) {
			f.Objects, f.Template = append(f.Objects, object.Ref), cmp.Or(f.Template, object.Template)
			f = f.Say("%s names %s, and there is no such image.", evidence.At(object), rules.List(slices.Compact(lacking)))
		}
	}
	return imagePull().Complete(f).Finding, len(f.Objects) > 0
}
