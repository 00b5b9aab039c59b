package upgrade

import (
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/seatrial/seatrial/harness/internal/analysis/rules"
	"github.com/seatrial/seatrial/harness/internal/facts"
	"github.com/seatrial/seatrial/harness/internal/manifest"
	"github.com/seatrial/seatrial/harness/result"
	"github.com/seatrial/seatrial/harness/timeline"
)

func volumeReplaced() rules.Rule {
	return rules.Rule{
		ID: "volume-replaced", Severity: result.Warning,
		Cause:   "After an upgrade, a workload starts on new, empty volumes, while its data stays in claims that nothing mounts. The chart renamed a StatefulSet, a volumeClaimTemplate or a kept claim.",
		Engines: "All. Kubernetes refuses to rename a volumeClaimTemplate, so that takes effect only when the StatefulSet is deleted and created again.",
		Fix:     "keep the old names for existing releases, or copy the data to the new claims before the workload starts. Do not delete the old claims until then.",
		Find: func(e facts.Step) []rules.Finding {
			if !upgrades(e) {
				return nil
			}
			var found []rules.Finding
			mounts := remountsOf(e)
			for _, old := range mounts.previous {
				left := slices.DeleteFunc(droppedClaims(e, old, mounts.current), func(claim timeline.Ref) bool { return !e.Live.Has(claim) })
				next, replaced := mounts.successor(old)
				if len(left) == 0 || !replaced {
					continue
				}
				switch fresh := next.claimsCreated(e.Events); {
				case slices.ContainsFunc(fresh, func(claim timeline.Ref) bool { return startsEmpty(mounts.rendered[claim]) }):
					found = append(found, explainReplaced(old, next, left, fresh).Citing(facts.Having(e.Events.About(fresh...), timeline.Created)))
				case e.Refused() && next.isTemplate && next.workload.Ref == old.workload.Ref:
					found = append(found, explainReplaced(old, next, left, nil).Quoting(e.Message))
				}
			}
			return found
		},
		Predict: foreseeReplacedVolumes,
	}
}

func foreseeReplacedVolumes(p facts.Prediction) (found []rules.Finding) {
	if !mayRemount(p) {
		return nil
	}
	mounts, standing := remountsOf(p.Step), p.Standing()
	for _, old := range mounts.abandoned() {
		next, replaced := mounts.successor(old)
		if !replaced {
			continue
		}
		left, fresh := old.firstClaim(), next.firstClaim()
		earlier, wasOurs := standing[left]
		_, claimStays := mounts.rendered[left]
		_, setStays := mounts.rendered[old.workload.Ref]
		rendered, isOurs := mounts.rendered[fresh]
		_, existed := standing[fresh]
		deleted := wasOurs && !claimStays && wouldPrune(p, earlier) || old.deletesClaims() && !setStays && wouldPrune(p, old.workload)
		switch {
		case deleted, existed, !next.isTemplate && (!isOurs || !startsEmpty(rendered)):
		case next.isTemplate && next.workload.Ref == old.workload.Ref:
			found = append(found, explainReplaced(old, next, []timeline.Ref{left}, nil))
		default:
			found = append(found, explainReplaced(old, next, []timeline.Ref{left}, []timeline.Ref{fresh}))
		}
	}
	return found
}

// explainReplaced takes no fresh claims for a change that the API server refuses. Deleting the StatefulSet is the usual answer to that.
func explainReplaced(old, next mount, left, fresh []timeline.Ref) rules.Finding {
	f := rules.About(slices.Concat([]timeline.Ref{next.workload.Ref}, left, fresh)...)
	if len(fresh) == 0 {
		f = f.At(next.workload.Ref, "spec.volumeClaimTemplates").
			Say("If %s is created again, it starts on new, empty volumes, and its data stays in %s.", facts.At(next.workload), rules.Few(left))
	} else {
		f = f.Say("%s starts on the new, empty %s. Its data stays in %s, which nothing mounts now.", facts.At(next.workload), rules.Few(fresh), rules.Few(left))
	}
	return sayingRename(f, old, next)
}

// startsEmpty holds unless the chart binds the claim to a given volume, or fills it from a source.
func startsEmpty(rendered manifest.Object) bool {
	claim, _ := manifest.As[corev1.PersistentVolumeClaim](rendered, claimKind)
	return claim.Spec.VolumeName == "" && claim.Spec.DataSource == nil && claim.Spec.DataSourceRef == nil
}

func sayingRename(f rules.Finding, old, next mount) rules.Finding {
	switch {
	case !old.isTemplate || !next.isTemplate:
		return f
	case old.workload.Ref != next.workload.Ref:
		return f.At(next.workload.Ref, "metadata.name").Say("It replaces %s, and a StatefulSet's claims are named after it.", old.workload.Ref)
	}
	return f.Say("Its volumeClaimTemplate was renamed from %s to %s, and the claims are named after that.", old.name, next.name)
}
