package analysis

import (
	"slices"
	"strings"

	"github.com/seatrial/seatrial/harness/internal/analysis/state"
	"github.com/seatrial/seatrial/harness/result"
	"github.com/seatrial/seatrial/harness/timeline"
)

func imagePull() Rule {
	return Rule{
		ID: "image-pull", Severity: result.Error,
		Cause:   "The node cannot get a container's image.",
		Engines: "All. Each waits until its time-out.",
		Fix:     "check the image's name and tag, and the pod's imagePullSecrets. For a local image, use --load-image.",
		find: func(e Evidence) []finding {
			var found []finding
			for _, pod := range e.unreadyPods() {
				// As in ErrImagePull, ImagePullBackOff, InvalidImageName and ErrImageNeverPull.
				if i := slices.IndexFunc(pod.Pod.Containers, func(c state.Container) bool { return strings.Contains(c.Blocked, "Image") }); i >= 0 {
					name := pod.Pod.Containers[i].Name
					found = append(found, about(pod.Subject()).blocking().citing(e.containerEvents(pod.Ref, name, timeline.Waiting)[:1]).
						say("%s cannot get the image of its container %s.", e.at(pod.Subject()), name))
				}
			}
			return found
		},
	}
}
