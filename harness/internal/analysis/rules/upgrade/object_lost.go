package upgrade

import (
	"slices"

	"github.com/seatrial/seatrial/harness/internal/analysis/rules"
	"github.com/seatrial/seatrial/harness/internal/engine/lifecycle"
	"github.com/seatrial/seatrial/harness/internal/facts"
	"github.com/seatrial/seatrial/harness/internal/manifest"
	"github.com/seatrial/seatrial/harness/internal/observe/state"
	"github.com/seatrial/seatrial/harness/result"
	"github.com/seatrial/seatrial/harness/timeline"
)

func objectLost() rules.Rule {
	return rules.Rule{
		ID: "object-lost", Severity: result.Error,
		Cause:   "The engine deleted an object that the chart asks to keep, or a volume claim that is still in the chart.",
		Engines: "Argo CD honours helm.sh/resource-policy: keep on an uninstall, but not when it prunes. Every engine deletes a claim that is a hook when that hook runs again.",
		Fix:     "add argocd.argoproj.io/sync-options: Prune=false next to the keep policy, and deploy that before the object leaves the chart.",
		Find: func(e facts.Step) []rules.Finding {
			if !e.Redeploys() {
				return nil
			}
			var found []rules.Finding
			for _, object := range e.Previous {
				current, stillInChart := e.Manifest.Find(object.Ref)
				switch {
				case !wasDeleted(e, object.Ref):
				case object.Keep && !stillInChart:
					found = append(found, citingDeletion(e, explainPruned(e.Action, object), object.Ref))
				case object.Ref.Kind() == claimKind && stillInChart && e.Events.Has(object.Ref, timeline.Deleted):
					found = append(found, citingDeletion(e, explainRecreated(e, current), object.Ref))
				case object.Ref.Kind() == claimKind && stillInChart && e.Order.IsHook(current) && e.Order.Phase(current, e.Action) != lifecycle.Never && isMounted(e, current.Ref):
					f := explainRecreated(e, current).Say("The claim stays terminating while a pod mounts it, so the engine cannot create it again. The data goes when that pod does.")
					found = append(found, citingDeletion(e, f, object.Ref).Blocking())
				}
			}
			return found
		},
		Predict: func(p facts.Prediction) (found []rules.Finding) {
			if !p.Redeploys() {
				return nil
			}
			for _, object := range departed(p.Step) {
				if object.Keep && wouldPrune(p, object) {
					found = append(found, explainPruned(p.Action, object))
				}
			}
			for _, u := range p.Updates() {
				if u.New.Ref.Kind() == claimKind && p.Order.IsHook(u.New) && isRecreated(u.New) {
					found = append(found, explainRecreated(p.Step, u.New))
				}
			}
			return found
		},
	}
}

// isMounted leaves out the pods that end by themselves.
func isMounted(e facts.Step, claim timeline.Ref) bool {
	return slices.ContainsFunc(e.Live.LivePods(), func(pod state.Object) bool { return !pod.Pod.RunsOnce && slices.Contains(pod.Pod.Needs, claim) })
}

// isRecreated reports whether the engine deletes what is left of a hook before it runs it again.
func isRecreated(hook manifest.Object) bool {
	return len(hook.DeletePolicies) == 0 || len(facts.Common(hook.DeletePolicies, []string{"before-hook-creation", "BeforeHookCreation"})) > 0
}

func explainPruned(action result.Action, object manifest.Object) rules.Finding {
	return rules.About(object.Ref).At(object.Ref, "metadata.annotations.helm.sh/resource-policy").
		Say("%s has helm.sh/resource-policy: keep, but this %s deletes it now that it has left the chart.", facts.At(object), action)
}

func explainRecreated(e facts.Step, claim manifest.Object) rules.Finding {
	f := rules.About(claim.Ref).Say("This %s deletes %s, and its data with it.", e.Action, facts.At(claim)).WithFix("%s", keepClaimFix(e, claim))
	if len(claim.HelmHooks) > 0 {
		return f.At(claim.Ref, "metadata.annotations."+manifest.HelmHook)
	}
	return f
}

func keepClaimFix(e facts.Step, claim manifest.Object) string {
	if !e.Order.IsHook(claim) {
		return "do not let the engine replace the claim: remove any option that forces a replacement, and leave its immutable fields as they were."
	}
	return "make the claim an ordinary resource instead of a hook, and move any hook that mounts it to a later phase. Before an existing Helm release is upgraded, " + adoption + "."
}
