package upgrade

import (
	"slices"
	"strings"

	"github.com/seatrial/seatrial/harness/internal/analysis/evidence"
	"github.com/seatrial/seatrial/harness/internal/analysis/rules"
	"github.com/seatrial/seatrial/harness/internal/chart/manifest"
	"github.com/seatrial/seatrial/harness/result"
	"github.com/seatrial/seatrial/harness/timeline"
)

func configNotRolled() rules.Rule {
	return rules.Rule{
		ID: "config-not-rolled", Severity: result.Warning,
		Cause:   "A ConfigMap or Secret changed, and pods that read it only at their start were not replaced.",
		Engines: "All.",
		Fix:     "put a checksum of it in an annotation of the pod template.",
		Find: func(e evidence.Evidence) []rules.Finding {
			if !e.Redeploys() || e.Claim != result.Succeeded {
				return nil
			}
			var found []rules.Finding
			for _, workload := range e.Ordinary() {
				if !manifest.IsWorkload(workload.Ref) || e.Events.Has(workload.Ref, timeline.Created) || len(changedTemplate(e, workload.Ref)) > 0 {
					continue
				}
				for _, config := range workload.ReadsAtStart {
					if changes := e.EventsOf(config, timeline.Changed); len(changes) > 0 {
						found = append(found, rules.About(workload.Ref, config).Citing(changes).
							Say("%s changed, and %s did not roll: its pods read that only at their start.", e.At(config), evidence.At(workload)))
					}
				}
			}
			return found
		},
	}
}

// changedTemplate lists the paths of a workload's pod template that this step changed.
func changedTemplate(e evidence.Evidence, workload timeline.Ref) []string {
	return slices.DeleteFunc(e.ChangedFields(workload), func(path string) bool { return !strings.HasPrefix(path, "spec.template.") })
}
