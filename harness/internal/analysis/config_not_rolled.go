package analysis

import (
	"slices"
	"strings"

	"github.com/seatrial/seatrial/harness/internal/chart/manifest"
	"github.com/seatrial/seatrial/harness/result"
	"github.com/seatrial/seatrial/harness/timeline"
)

func configNotRolled() Rule {
	return Rule{
		ID: "config-not-rolled", Severity: result.Warning,
		Cause:   "A ConfigMap or Secret changed, and pods that read it only at their start were not replaced.",
		Engines: "All.",
		Fix:     "put a checksum of it in an annotation of the pod template.",
		find: func(e Evidence) []finding {
			if !e.redeploys() || e.Claim != result.Succeeded {
				return nil
			}
			var found []finding
			for _, workload := range e.ordinary() {
				if !manifest.IsWorkload(workload.Ref) || e.Events.Has(workload.Ref, timeline.Created) || len(e.changedTemplate(workload.Ref)) > 0 {
					continue
				}
				for _, config := range workload.ReadsAtStart {
					if changes := e.eventsOf(config, timeline.Changed); len(changes) > 0 {
						found = append(found, about(workload.Ref, config).citing(changes).
							say("%s changed, and %s did not roll: its pods read that only at their start.", e.at(config), at(workload)))
					}
				}
			}
			return found
		},
	}
}

// changedTemplate lists the paths of a workload's pod template that this step changed.
func (e Evidence) changedTemplate(workload timeline.Ref) []string {
	return slices.DeleteFunc(e.changedFields(workload), func(path string) bool { return !strings.HasPrefix(path, "spec.template.") })
}
