package upgrade

import (
	"slices"

	"github.com/seatrial/seatrial/harness/internal/analysis/evidence"
	"github.com/seatrial/seatrial/harness/internal/analysis/rules"
	"github.com/seatrial/seatrial/harness/result"
	"github.com/seatrial/seatrial/harness/timeline"
)

func claimDeleted() rules.Rule {
	return rules.Rule{
		ID: "claim-deleted", Severity: result.Warning, Refines: []string{rules.Unexplained},
		Cause:   "An upgrade deleted a volume claim, because the chart renamed or removed it. The data goes with it, unless the volume's reclaim policy is Retain.",
		Engines: "All. The claim stays terminating until its last pod has gone, and its deletion cannot be taken back.",
		Fix:     "keep the claim in the chart under its old name. If it has to go, first deploy it with the annotations " + protection + ".",
		Find: func(e evidence.Evidence) []rules.Finding {
			if !upgrades(e) {
				return nil
			}
			var found []rules.Finding
			previous, current := mountsIn(e.Previous), mountsIn(e.Manifest)
			for _, claim := range departed(e) {
				// A kept one is for object-lost, and a hook's is scratch space that its delete policy removes.
				if claim.Ref.Kind() != claimKind || claim.Keep || e.Order.IsHook(claim) || !wasDeleted(e, claim.Ref) {
					continue
				}
				f := citingDeletion(e, rules.About(claim.Ref), claim.Ref).
					Say("This %s deletes %s and the data on it, because the chart no longer has a claim of that name.", e.Action, evidence.At(claim))
				if at := slices.IndexFunc(previous, func(m mount) bool { return m.uses(claim.Ref) }); at >= 0 {
					f = sayingSuccessor(e, f, previous[at], previous, current)
				}
				found = append(found, f)
			}
			for _, old := range previous {
				claims := slices.DeleteFunc(droppedClaims(e, old, current), func(claim timeline.Ref) bool { return !wasDeleted(e, claim) })
				if !old.isTemplate || len(claims) == 0 {
					continue
				}
				f := citingDeletion(e, rules.About(append([]timeline.Ref{old.workload.Ref}, claims...)...), claims...).
					Say("This %s deletes %s and the data there, together with %s.", e.Action, rules.Few(claims), evidence.At(old.workload)).
					WithFix("keep the StatefulSet under its old name. If it has to go, first deploy it with persistentVolumeClaimRetentionPolicy.whenDeleted: Retain.")
				found = append(found, sayingSuccessor(e, f, old, previous, current))
			}
			return found
		},
	}
}

// upgrades leaves out a rollback, which is meant to take away what the upgrade added.
func upgrades(e evidence.Evidence) bool { return e.Redeploys() && e.Action != result.Rollback }

func sayingSuccessor(e evidence.Evidence, f rules.Finding, old mount, previous, current []mount) rules.Finding {
	next, _ := successor(e, old, previous, current)
	fresh := next.claimsCreated(e.Events)
	if len(fresh) == 0 {
		return f
	}
	f.Objects = slices.Concat(f.Objects, fresh, []timeline.Ref{next.workload.Ref})
	return f.Citing(e.EventsOf(fresh[0], timeline.Created)).Say("%s gets the new %s instead.", next.workload.Ref, rules.Few(fresh))
}
