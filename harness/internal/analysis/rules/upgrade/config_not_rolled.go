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
		Cause:   "A ConfigMap or Secret changed, but the pods that use it were not replaced. They read it only when they start, so they still run with the old values.",
		Engines: "All.",
		Fix:     "add a checksum of it to the annotations of the pod template, so that a change replaces the pods.",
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
						f := rules.About(workload.Ref, config).Citing(changes).
							Say("%s changed, but the pods of %s were not replaced. They read it only when they start.", e.At(config), evidence.At(workload))
						found = append(found, withChecksumFix(e, f, workload.Ref, config))
					}
				}
			}
			return found
		},
	}
}

// withChecksumFix advises a checksum only where one can be taken, and would not replace the pods on every deployment.
func withChecksumFix(e evidence.Evidence, f rules.Finding, workload, config timeline.Ref) rules.Finding {
	switch rendered, inChart := e.Manifest.Find(config); {
	case !inChart:
		return f.WithFix("restart %s whenever %s changes. The chart does not render it, so it cannot take a checksum of it.", workload, config)
	case len(evidence.Common(e.ChangedFields(config), rendered.Random)) > 0:
		return f.WithFix("first stop the random value in %s from changing. Only then add a checksum of it to the annotations of the pod template.", config)
	}
	return f
}

// changedTemplate lists the paths of a workload's pod template that this step changed.
func changedTemplate(e evidence.Evidence, workload timeline.Ref) []string {
	return slices.DeleteFunc(e.ChangedFields(workload), func(path string) bool { return !strings.HasPrefix(path, "spec.template.") })
}
