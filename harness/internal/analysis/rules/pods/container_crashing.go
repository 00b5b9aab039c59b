package pods

import (
	"slices"

	"github.com/seatrial/seatrial/harness/internal/analysis/rules"
	"github.com/seatrial/seatrial/harness/internal/facts"
	"github.com/seatrial/seatrial/harness/result"
	"github.com/seatrial/seatrial/harness/timeline"
)

var containerCrashing = rules.Rule{
	ID: "container-crashing", Severity: result.Error,
	Cause:   "A container that is meant to keep running exits by itself.",
	Engines: "All. If the container is ready for a moment before it exits, any engine may report success.",
	Fix:     "fix the error in the container's log.",
	Find: func(e facts.Step) (found []rules.Finding) {
		told := map[timeline.Ref]bool{}
		for _, pod := range slices.Concat(e.UnreadyPods(), e.RestlessPods()) {
			subject := pod.Subject()
			container, crashes := e.Crashed(pod)
			if !crashes || told[subject] {
				continue
			}
			told[subject] = true
			f := rules.About(subject).At(subject, e.ContainerOf(subject, container.Name).Path).Blocking().
				Citing(e.ContainerEvents(pod.Ref, container.Name, timeline.Logged, timeline.Failed, timeline.Completed)).
				Say("%s has a container, %s, that exits with status %d.", e.At(subject), container.Name, container.Exit.Code)
			if container.Exit.Code == 0 {
				f = f.WithFix("keep the program running in the foreground. If it is meant to end, run it in a Job or an init container.")
			}
			found = append(found, f)
		}
		return found
	},
}
