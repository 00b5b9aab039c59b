package upgrade

import (
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/seatrial/seatrial/harness/internal/analysis/evidence"
	"github.com/seatrial/seatrial/harness/internal/analysis/rules"
	"github.com/seatrial/seatrial/harness/internal/chart/manifest"
	"github.com/seatrial/seatrial/harness/result"
	"github.com/seatrial/seatrial/harness/timeline"
)

func volumeReplaced() rules.Rule {
	return rules.Rule{
		ID: "volume-replaced", Severity: result.Warning, Refines: []string{rules.Unexplained},
		Cause:   "After an upgrade, a workload starts on new, empty volumes, while its data stays in claims that nothing mounts. The chart renamed a StatefulSet, a volumeClaimTemplate or a kept claim.",
		Engines: "All. Kubernetes refuses to rename a volumeClaimTemplate, so that takes effect only when the StatefulSet is deleted and created again.",
		Fix:     "keep the old names for existing releases, or copy the data to the new claims before the workload starts. Do not delete the old claims until then.",
		Find: func(e evidence.Evidence) []rules.Finding {
			if !upgrades(e) {
				return nil
			}
			var found []rules.Finding
			previous, current := mountsIn(e.Previous), mountsIn(e.Manifest)
			for _, old := range previous {
				left := slices.DeleteFunc(droppedClaims(e, old, current), func(claim timeline.Ref) bool { return !e.Live.Has(claim) })
				next, replaced := successor(e, old, previous, current)
				if len(left) == 0 || !replaced {
					continue
				}
				fresh := next.claimsCreated(e.Events)
				f := rules.About(slices.Concat([]timeline.Ref{next.workload.Ref}, left, fresh)...)
				switch {
				case slices.ContainsFunc(fresh, func(claim timeline.Ref) bool { return startsEmpty(e, claim) }):
					f = f.Citing(evidence.Having(e.Events.About(fresh...), timeline.Created)).
						Say("%s starts on the new, empty %s. Its data stays in %s, which nothing mounts now.", evidence.At(next.workload), rules.Few(fresh), rules.Few(left))
				case e.Refused() && next.isTemplate && next.workload.Ref == old.workload.Ref:
					// Deleting the StatefulSet is the usual answer to that refusal.
					f = f.Quoting(e.Message).
						Say("If %s is created again, it starts on new, empty volumes, and its data stays in %s.", evidence.At(next.workload), rules.Few(left))
				default:
					continue
				}
				found = append(found, sayingRename(f, old, next))
			}
			return found
		},
	}
}

// startsEmpty holds unless the chart binds the claim to a given volume, or fills it from a source.
func startsEmpty(e evidence.Evidence, ref timeline.Ref) bool {
	rendered, _ := e.Manifest.Find(ref)
	claim, _ := manifest.As[corev1.PersistentVolumeClaim](rendered, claimKind)
	return claim.Spec.VolumeName == "" && claim.Spec.DataSource == nil && claim.Spec.DataSourceRef == nil
}

func sayingRename(f rules.Finding, old, next mount) rules.Finding {
	switch {
	case !old.isTemplate || !next.isTemplate:
		return f
	case old.workload.Ref != next.workload.Ref:
		return f.Say("It replaces %s, and a StatefulSet's claims are named after it.", old.workload.Ref)
	}
	return f.Say("Its volumeClaimTemplate was renamed from %s to %s, and the claims are named after that.", old.name, next.name)
}
