package upgrade

import (
	"slices"

	"github.com/seatrial/seatrial/harness/internal/analysis/rules"
	"github.com/seatrial/seatrial/harness/internal/facts"
	"github.com/seatrial/seatrial/harness/internal/lists"
	"github.com/seatrial/seatrial/harness/result"
	"github.com/seatrial/seatrial/harness/timeline"
)

var namespaceDeleted = rules.OfChanges(rules.Rule{
	ID: "namespace-deleted", Severity: result.Warning, Outcome: result.OutcomeLost,
	Cause:   "An upgrade deletes a Namespace, because the chart or the GitOps repository no longer has it. That deletes all that is in it, whoever made it.",
	Engines: "All that prune.",
	Fix:     "first deploy the Namespace with the annotations " + protection + ".",
	Remedy:  keepByHand,
}, findDeletedNamespaces)

func findDeletedNamespaces(e facts.Step, changes facts.Changes, report rules.Report) {
	if !e.Upgrades() && !e.Retires {
		return
	}
	for _, namespace := range departed(changes, func(c *facts.Change) bool { return c.Ref.Kind() == "Namespace" && isDeleted(c) && !c.Old.Keep }) {
		f := citingDeletion(e, rules.About(namespace.Ref), namespace.Ref)
		report(f.Say("This %s deletes %s, and all that is in it.", e.Action, facts.At(namespace)))
	}
}

// NamespaceGoes is namespace-deleted for a Namespace that lies beside a release.
func NamespaceGoes(namespace, release string) result.Finding {
	ref := timeline.NewRef("Namespace", namespace)
	f := rules.About(ref).As(result.Error).Say("The repository no longer has %s, so it is deleted, and with it all that %s has there, whatever is marked to be kept.", ref, release)
	return namespaceDeleted.Complete(f.WithFix("put it back, or first mark it not to be pruned.%s", meantToGo)).Finding
}

var entryPointRemoved = rules.OfChanges(rules.Rule{
	ID: "entry-point-removed", Severity: result.Warning, Outcome: result.OutcomeInterrupted,
	Cause:   "An upgrade takes away a Service, an Ingress or a route, or one of its ports or hosts. Clients that use it are cut off.",
	Engines: "All. Each reports success.",
	Fix:     "keep it for a release beside its successor, and say so in the chart's notes on upgrading.",
	Remedy:  "look for a value that the new chart has renamed or turned off. If it is meant to go, move its clients first.",
}, findRemovedEntryPoints)

func findRemovedEntryPoints(e facts.Step, changes facts.Changes, report rules.Report) {
	if !e.Upgrades() {
		return
	}
	for _, c := range slices.Concat(changes.Departed, lists.Filter(changes.Current, (*facts.Change).IsSentAgain)) {
		if !facts.IsEntryPoint(c.Ref) || e.Order.IsHook(c.Old) || !isDeleted(c) && !c.Differs() {
			continue
		}
		switch f, closed := citingDeletion(e, rules.About(c.Ref), c.Ref), e.ClosedEntrances(c); {
		case isDeleted(c) && len(closed) > 0:
			report(f.Say("This %s deletes %s, and with it %s.", e.Action, facts.At(c.Old), rules.Few(closed)))
		case isDeleted(c) && len(facts.Entrances(c.Old)) == 0:
			report(f.Say("This %s deletes %s.", e.Action, facts.At(c.Old)))
		case len(closed) > 0:
			f = f.At(c.Ref, "spec").Citing(e.EventsOf(c.Ref, timeline.Changed))
			report(f.Say("This %s takes %s away from %s.", e.Action, rules.Few(closed), facts.At(c.New)))
		}
	}
}

// ObjectRemoved is the ID of a finding that a plan does without, since it lists what it would delete.
const ObjectRemoved = "object-removed"

var objectRemoved = rules.OfChanges(rules.Rule{
	ID: ObjectRemoved, Severity: result.Info,
	Cause:   "An upgrade deletes objects, because the chart no longer renders them. Claims, CRDs, namespaces and entry points have findings of their own.",
	Engines: "All that prune.",
	Fix:     "if they are meant to stay, look for a value that the new chart has renamed or turned off.",
}, func(e facts.Step, changes facts.Changes, report rules.Report) {
	if !e.Upgrades() || e.Record != nil {
		return
	}
	gone := departed(changes, func(c *facts.Change) bool { return isDeleted(c) && isPlainRemoval(e, c) }).Refs()
	if len(gone) > 0 {
		f := rules.About(gone...).At(gone[0], "").Say("This %s deletes %s, which the chart no longer renders.", e.Action, rules.List(gone))
		report(citingDeletion(e, f, gone[0]))
	}
})

// isPlainRemoval leaves out what another rule tells of, and the Jobs and hooks that come and go with each release.
func isPlainRemoval(e facts.Step, c *facts.Change) bool {
	if facts.IsEntryPoint(c.Ref) {
		return !e.Order.IsHook(c.Old) && len(facts.Entrances(c.Old)) > 0 && len(e.ClosedEntrances(c)) == 0
	}
	live, _ := e.Live.Find(c.Ref)
	isTold := len(facts.AwaitedFinalizers(live.Finalizers)) > 0 || c.Old.Keep || facts.IsCRD(c.Ref) || c.Ref.Kind() == facts.ClaimKind || c.Ref.Kind() == "Namespace"
	isTold = isTold || slices.ContainsFunc(e.Changes().Remounts(), func(r facts.Remount) bool {
		return r.Old.Workload.Ref == c.Ref && (r.StartsEmpty && len(r.Left) > 0 || r.Old.IsTemplate && len(r.Deleted) > 0)
	})
	return !isTold && !e.Order.IsHook(c.Old) && c.Ref.Kind() != "Job"
}
