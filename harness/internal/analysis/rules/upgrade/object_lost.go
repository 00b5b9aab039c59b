package upgrade

import (
	"github.com/seatrial/seatrial/harness/internal/analysis/evidence"
	"github.com/seatrial/seatrial/harness/internal/analysis/rules"
	"github.com/seatrial/seatrial/harness/internal/chart/manifest"
	"github.com/seatrial/seatrial/harness/result"
	"github.com/seatrial/seatrial/harness/timeline"
)

func objectLost() rules.Rule {
	return rules.Rule{
		ID: "object-lost", Severity: result.Error,
		Cause:   "The engine deleted an object that the chart asks to keep, or a volume claim that is still in the chart.",
		Engines: "Argo CD honours helm.sh/resource-policy: keep on an uninstall, but not when it prunes. Every engine deletes a claim that is a hook when that hook runs again.",
		Fix:     "add argocd.argoproj.io/sync-options: Prune=false next to the keep policy, and deploy that before the object leaves the chart.",
		Find: func(e evidence.Evidence) []rules.Finding {
			if !e.Redeploys() {
				return nil
			}
			var found []rules.Finding
			for _, object := range e.Previous {
				current, stillInChart := e.Manifest.Find(object.Ref)
				switch f := citingDeletion(e, rules.About(object.Ref), object.Ref); {
				case !wasDeleted(e, object.Ref):
				case object.Keep && !stillInChart:
					found = append(found, f.Say("%s has helm.sh/resource-policy: keep, but this %s deleted it when it left the chart.", evidence.At(object), e.Action))
				case object.Ref.Kind() == claimKind && stillInChart && e.Events.Has(object.Ref, timeline.Deleted):
					f = f.Say("This %s deleted %s, and its data with it.", e.Action, evidence.At(object))
					found = append(found, f.WithFix("%s", keepClaimFix(e, current)))
				}
			}
			return found
		},
	}
}

func keepClaimFix(e evidence.Evidence, claim manifest.Object) string {
	if !e.Order.IsHook(claim) {
		return "do not let the engine replace the claim: remove any option that forces a replacement, and leave its immutable fields as they were."
	}
	return "make the claim an ordinary resource instead of a hook, and move any hook that mounts it to a later phase. Before an existing Helm release is upgraded, " + adoption + "."
}
