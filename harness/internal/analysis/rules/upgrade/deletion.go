package upgrade

import (
	"fmt"
	"slices"

	"github.com/seatrial/seatrial/harness/internal/analysis/rules"
	"github.com/seatrial/seatrial/harness/internal/engine/lifecycle"
	"github.com/seatrial/seatrial/harness/internal/facts"
	"github.com/seatrial/seatrial/harness/internal/manifest"
	"github.com/seatrial/seatrial/harness/internal/observe/state"
	"github.com/seatrial/seatrial/harness/result"
	"github.com/seatrial/seatrial/harness/timeline"
)

const (
	// adoption is how Helm comes to accept an object that it did not create as part of a release.
	adoption       = "give the live object the label app.kubernetes.io/managed-by=Helm and the annotations meta.helm.sh/release-name and meta.helm.sh/release-namespace"
	takesResources = "Deleting a CRD deletes all its resources, in every namespace."
	// protection is what keeps every engine from deleting an object that has left the chart.
	protection = "helm.sh/resource-policy: keep and argocd.argoproj.io/sync-options: Prune=false"
	meantToGo  = " If it is meant to go, add --accept with its name."
	// keepByHand works where the chart cannot be changed.
	keepByHand = "to keep it, first give the live object the annotations " + protection + "." + meantToGo
	// KeepPastUninstall differs, since an uninstall by Helm reads only the stored manifest.
	KeepPastUninstall = "to keep it, first deploy the release with the annotation helm.sh/resource-policy: keep on it, and remove the release in a later change." + meantToGo
)

// departed lists the objects that the step takes out of the release, and that pass the test.
func departed(changes facts.Changes, keep func(*facts.Change) bool) (objects manifest.Manifest) {
	for _, c := range changes.Departed {
		if keep(c) {
			objects = append(objects, c.Old)
		}
	}
	return objects
}

func isDeleted(c *facts.Change) bool { return c.Effect == facts.EffectDelete }

// citingDeletion adds what the cluster showed of it.
func citingDeletion(e facts.Step, f rules.Finding, refs ...timeline.Ref) rules.Finding {
	for _, ref := range refs {
		f = f.Citing(e.EventsOf(ref, timeline.Deleted))
		if live, _ := e.Live.Find(ref); len(live.Finalizers) > 0 {
			f = f.Quoting(fmt.Sprintf("%s is terminating, and waits for %s.", ref, rules.List(live.Finalizers)))
		} else if live.Terminating {
			f = f.Quoting(fmt.Sprintf("%s is terminating.", ref))
		}
	}
	return f
}

var objectLost = rules.OfChanges(rules.Rule{
	ID: "object-lost", Severity: result.Error, Outcome: result.OutcomeLost,
	Cause:   "The engine deleted an object that the chart asks to keep, or a volume claim that is still in the chart.",
	Engines: "Argo CD honours helm.sh/resource-policy: keep on an uninstall, but not when it prunes. Every engine deletes a claim that is a hook when that hook runs again.",
	Fix:     "add argocd.argoproj.io/sync-options: Prune=false next to the keep policy, and deploy that before the object leaves the chart.",
	Remedy:  "back it up first. If it has left the chart, give the live object the annotation argocd.argoproj.io/sync-options: Prune=false.",
}, findLostObjects)

func findLostObjects(e facts.Step, changes facts.Changes, report rules.Report) {
	for _, object := range departed(changes, func(c *facts.Change) bool { return c.Old.Keep && isDeleted(c) }) {
		f := rules.About(object.Ref).At(object.Ref, "metadata.annotations.helm.sh/resource-policy")
		f = f.Say("%s has helm.sh/resource-policy: keep, but this %s deletes it now that it has left the chart.",
			facts.At(object), e.Action)
		report(citingDeletion(e, f, object.Ref))
	}
	for _, c := range changes.Current {
		if c.Ref.Kind() != facts.ClaimKind || c.Old.Ref == "" {
			continue
		}
		isHook := e.Order.IsHook(c.New)
		switch {
		case changes.Foreseen && isHook && c.Effect == facts.EffectReplace, len(e.EventsOf(c.Ref, timeline.Deleted)) > 0:
			report(explainRecreated(e, c.New))
		case e.WasDeleted(c.Ref) && isHook && e.Order.Phase(c.New, e.Action) != lifecycle.Never && isMounted(e, c.Ref):
			report(explainRecreated(e, c.New).Blocking().
				Say("The claim stays terminating while a pod mounts it, so the engine cannot create it again. " +
					"The data goes when that pod does."))
		}
	}
}

// isMounted leaves out the pods that end by themselves.
func isMounted(e facts.Step, claim timeline.Ref) bool {
	return slices.ContainsFunc(e.Live.LivePods(), func(pod state.Object) bool { return !pod.Pod.RunsOnce && slices.Contains(pod.Pod.Needs, claim) })
}

func explainRecreated(e facts.Step, claim manifest.Object) rules.Finding {
	f := citingDeletion(e, rules.About(claim.Ref), claim.Ref).WithFix("%s", keepClaimFix(e, claim))
	f = f.Say("This %s deletes %s, and its data with it.", e.Action, facts.At(claim))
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
