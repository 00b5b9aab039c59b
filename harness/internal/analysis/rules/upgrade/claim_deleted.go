package upgrade

import (
	"slices"

	"github.com/seatrial/seatrial/harness/internal/analysis/rules"
	"github.com/seatrial/seatrial/harness/internal/facts"
	"github.com/seatrial/seatrial/harness/internal/manifest"
	"github.com/seatrial/seatrial/harness/result"
	"github.com/seatrial/seatrial/harness/timeline"
)

func claimDeleted() rules.Rule {
	return rules.Rule{
		ID: "claim-deleted", Severity: result.Warning,
		Cause:   "An upgrade deleted a volume claim, because the chart renamed or removed it. The data goes with it, unless the volume's reclaim policy is Retain.",
		Engines: "All. The claim stays terminating until its last pod has gone, and its deletion cannot be taken back.",
		Fix:     "keep the claim in the chart under its old name. If it has to go, first deploy it with the annotations " + protection + ".",
		Find: func(e facts.Step) []rules.Finding {
			if !upgrades(e) {
				return nil
			}
			var found []rules.Finding
			mounts := remountsOf(e)
			for _, claim := range departed(e) {
				// A kept one is for object-lost, and a hook's is scratch space that its delete policy removes.
				if claim.Ref.Kind() != claimKind || claim.Keep || e.Order.IsHook(claim) || !wasDeleted(e, claim.Ref) {
					continue
				}
				f := citingDeletion(e, explainDeletedClaim(e.Action, claim), claim.Ref)
				if at := slices.IndexFunc(mounts.previous, func(m mount) bool { return m.uses(claim.Ref) }); at >= 0 {
					f = citingSuccessor(e, f, mounts, mounts.previous[at])
				}
				found = append(found, f)
			}
			for _, old := range mounts.previous {
				claims := slices.DeleteFunc(droppedClaims(e, old, mounts.current), func(claim timeline.Ref) bool { return !wasDeleted(e, claim) })
				if old.isTemplate && len(claims) > 0 {
					found = append(found, citingSuccessor(e, citingDeletion(e, explainDeletedSet(e.Action, old, claims), claims...), mounts, old))
				}
			}
			return found
		},
		Predict: foreseeDeletedClaims,
	}
}

func foreseeDeletedClaims(p facts.Prediction) (found []rules.Finding) {
	if !mayRemount(p) {
		return nil
	}
	mounts, users := remountsOf(p.Step), map[timeline.Ref]mount{}
	withSuccessor := func(f rules.Finding, old mount) rules.Finding {
		if next, replaced := mounts.successor(old); replaced && old.name != "" {
			return sayingSuccessor(f, next, []timeline.Ref{next.firstClaim()})
		}
		return f
	}
	for _, old := range mounts.abandoned() {
		users[old.firstClaim()] = old
		if _, stays := mounts.rendered[old.workload.Ref]; !stays && old.deletesClaims() && wouldPrune(p, old.workload) {
			found = append(found, withSuccessor(explainDeletedSet(p.Action, old, []timeline.Ref{old.firstClaim()}), old))
		}
	}
	for _, claim := range departed(p.Step) {
		if claim.Ref.Kind() == claimKind && !claim.Keep && wouldPrune(p, claim) {
			found = append(found, withSuccessor(explainDeletedClaim(p.Action, claim), users[claim.Ref]))
		}
	}
	return found
}

func explainDeletedClaim(action result.Action, claim manifest.Object) rules.Finding {
	return rules.About(claim.Ref).Say("This %s deletes %s and the data on it, because the chart no longer has a claim of that name.", action, facts.At(claim))
}

func explainDeletedSet(action result.Action, old mount, claims []timeline.Ref) rules.Finding {
	return rules.About(append([]timeline.Ref{old.workload.Ref}, claims...)...).
		Say("This %s deletes %s and the data there, together with %s.", action, rules.Few(claims), facts.At(old.workload)).
		WithFix("keep the StatefulSet under its old name. If it has to go, first deploy it with persistentVolumeClaimRetentionPolicy.whenDeleted: Retain.")
}

// upgrades leaves out a rollback, which is meant to take away what the upgrade added.
func upgrades(e facts.Step) bool { return e.Redeploys() && e.Action != result.Rollback }

func citingSuccessor(e facts.Step, f rules.Finding, mounts remounts, old mount) rules.Finding {
	next, _ := mounts.successor(old)
	fresh := next.claimsCreated(e.Events)
	if len(fresh) == 0 {
		return f
	}
	return sayingSuccessor(f, next, fresh).Citing(e.EventsOf(fresh[0], timeline.Created))
}

// sayingSuccessor points to the new name, since the old one is no longer in the chart.
func sayingSuccessor(f rules.Finding, next mount, fresh []timeline.Ref) rules.Finding {
	f.Objects = slices.Concat(f.Objects, fresh, []timeline.Ref{next.workload.Ref})
	if !next.isTemplate {
		f = f.At(fresh[0], "metadata.name")
	}
	return f.At(next.workload.Ref, "").Say("%s gets the new %s instead.", next.workload.Ref, rules.Few(fresh))
}
