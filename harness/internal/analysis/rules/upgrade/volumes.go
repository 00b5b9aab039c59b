package upgrade

import (
	"github.com/seatrial/seatrial/harness/internal/analysis/rules"
	"github.com/seatrial/seatrial/harness/internal/facts"
	"github.com/seatrial/seatrial/harness/result"
	"github.com/seatrial/seatrial/harness/timeline"
)

var claimDeleted = rules.OfChanges(rules.Rule{
	ID: "claim-deleted", Severity: result.Warning, Varies: seenLoss, Outcome: result.OutcomeLost,
	Cause:   "An upgrade deleted a volume claim, because the chart renamed or removed it. The data goes with it, unless the volume's reclaim policy is Retain.",
	Engines: "All. The claim stays terminating until its last pod has gone, and its deletion cannot be taken back.",
	Fix:     "keep the claim in the chart under its old name. If it has to go, first deploy it with the annotations " + protection + ".",
	Remedy:  keepByHand,
}, findDeletedClaims)

func findDeletedClaims(e facts.Step, changes facts.Changes, report rules.Report) {
	if !e.Upgrades() && !e.Retires {
		return
	}
	remounts := map[timeline.Ref]facts.Remount{}
	for _, r := range changes.Remounts() {
		switch {
		case len(r.Deleted) == 0:
		case r.Old.IsTemplate:
			report(confirmingLoss(e, sayingSuccessor(e, explainDeletedSet(e, r), r), r.Deleted...))
		default:
			remounts[r.Deleted[0]] = r
		}
	}
	for _, claim := range departed(changes, isDeleted) {
		// A kept one is for object-lost, and a hook's is scratch space that its delete policy removes.
		if claim.Ref.Kind() == facts.ClaimKind && !claim.Keep && !e.Order.IsHook(claim) {
			f := citingDeletion(e, rules.About(claim.Ref), claim.Ref).Affecting(claim.Ref)
			f = f.Say("This %s deletes %s and the data on it, because %s.", e.Action, facts.At(claim), whyGone(e, "the chart no longer has a claim of that name"))
			report(confirmingLoss(e, sayingSuccessor(e, f, remounts[claim.Ref]), claim.Ref))
		}
	}
}

// whyGone gives the reason for an upgrade, unless the whole release goes.
func whyGone(e facts.Step, inUpgrade string) string {
	if e.Retires {
		return "the repository no longer defines this release"
	}
	return inUpgrade
}

func explainDeletedSet(e facts.Step, r facts.Remount) rules.Finding {
	f := citingDeletion(e, rules.About(append([]timeline.Ref{r.Old.Workload.Ref}, r.Deleted...)...), r.Deleted...).Affecting(r.Deleted...)
	f = f.Say("This %s deletes %s and the data there, together with %s.", e.Action, rules.Few(r.Deleted), facts.At(r.Old.Workload))
	return f.WithFix("keep the StatefulSet under its old name. " +
		"If it has to go, first deploy it with persistentVolumeClaimRetentionPolicy.whenDeleted: Retain.")
}

// sayingSuccessor points to the new name, since the old one is no longer in the chart.
func sayingSuccessor(e facts.Step, f rules.Finding, r facts.Remount) rules.Finding {
	if len(r.Fresh) == 0 {
		return f
	}
	workload := r.New.Workload.Ref
	if !r.New.IsTemplate {
		f = f.At(r.Fresh[0], "metadata.name")
	}
	f = f.And(r.Fresh...).And(workload).At(workload, "").Say("%s gets the new %s instead.", workload, rules.Few(r.Fresh))
	return f.Citing(e.EventsOf(r.Fresh[0], timeline.Created))
}

var volumeReplaced = rules.OfChanges(rules.Rule{
	ID: "volume-replaced", Severity: result.Warning, Varies: seenLoss, Outcome: result.OutcomeLost,
	Cause:   "After an upgrade, a workload starts on new, empty volumes, while its data stays in claims that nothing mounts. The chart renamed a StatefulSet, a volumeClaimTemplate or a kept claim.",
	Engines: "All. Kubernetes refuses to rename a volumeClaimTemplate, so that takes effect only when the StatefulSet is deleted and created again.",
	Fix:     "keep the old names for existing releases, or copy the data to the new claims before the workload starts. Do not delete the old claims until then.",
	Remedy:  "set the values that give the old names, such as fullnameOverride or an existing claim. Or copy the data to the new claims before the workload starts.",
}, findReplacedVolumes)

func findReplacedVolumes(e facts.Step, changes facts.Changes, report rules.Report) {
	for _, r := range changes.Remounts() {
		workload := r.New.Workload
		f := rules.About(append([]timeline.Ref{workload.Ref}, r.Left...)...)
		switch {
		case len(r.Left) == 0:
			continue
		case r.Refused: // deleting the StatefulSet is the usual answer to that
			f = f.At(workload.Ref, "spec.volumeClaimTemplates").Quoting(e.Message).Affecting()
			f = f.Say("If %s is created again, it starts on new, empty volumes, and its data stays in %s.",
				facts.At(workload), rules.Few(r.Left))
		case r.StartsEmpty:
			f = f.And(r.Fresh...).Affecting(r.Left...).Citing(facts.Having(e.Events.About(r.Fresh...), timeline.Created))
			f = f.Say("%s starts on the new, empty %s. Its data stays in %s, which nothing mounts now.",
				facts.At(workload), rules.Few(r.Fresh), rules.Few(r.Left))
		default:
			continue
		}
		report(confirmingLoss(e, sayingRename(f, r.Old, r.New), r.Left...))
	}
}

func sayingRename(f rules.Finding, old, next facts.Mount) rules.Finding {
	switch {
	case !old.IsTemplate || !next.IsTemplate:
		return f
	case old.Workload.Ref != next.Workload.Ref:
		return f.At(next.Workload.Ref, "metadata.name").
			Say("It replaces %s, and a StatefulSet's claims are named after it.", old.Workload.Ref)
	}
	return f.Say("Its volumeClaimTemplate was renamed from %s to %s, and the claims are named after that.", old.Name, next.Name)
}
