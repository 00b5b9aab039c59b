package upgrade

import (
	"slices"

	"github.com/seatrial/seatrial/harness/internal/analysis/rules"
	"github.com/seatrial/seatrial/harness/internal/facts"
	"github.com/seatrial/seatrial/harness/result"
	"github.com/seatrial/seatrial/harness/timeline"
)

var namespaceDeleted = rules.Rule{
	ID: "namespace-deleted", Severity: result.Warning, Outcome: result.OutcomeLost,
	Cause:   "An upgrade deletes a Namespace, because the chart or the GitOps repository no longer has it. That deletes all that is in it, whoever made it.",
	Engines: "All that prune.",
	Fix:     "first deploy the Namespace with the annotations " + protection + ".",
	Remedy:  keepByHand,
	Predict: func(p facts.Prediction, report rules.Report) {
		if !p.Upgrades() && !p.Retires {
			return
		}
		for _, namespace := range departed(p.Changes(), func(c *facts.Change) bool { return c.Ref.Kind() == "Namespace" && isDeleted(c) && !c.Old.Keep }) {
			report(rules.About(namespace.Ref).Say("This %s deletes %s, and all that is in it.", p.Action, facts.At(namespace)))
		}
	},
}

// NamespaceGoes is namespace-deleted for a Namespace that lies beside a release.
func NamespaceGoes(namespace, release string) result.Finding {
	ref := timeline.NewRef("Namespace", namespace)
	f := rules.About(ref).As(result.Error).Say("The repository no longer has %s, so it is deleted, and with it all that %s has there, whatever is marked to be kept.", ref, release)
	return namespaceDeleted.Complete(f.WithFix("put it back, or first mark it not to be pruned.%s", meantToGo)).Finding
}

var entryPointRemoved = rules.Rule{
	ID: "entry-point-removed", Severity: result.Warning, Outcome: result.OutcomeInterrupted,
	Cause:   "An upgrade takes away a Service, an Ingress or a route, or one of its ports or hosts. Clients that use it are cut off.",
	Engines: "All. Each reports success.",
	Fix:     "keep it for a release beside its successor, and say so in the chart's notes on upgrading.",
	Remedy:  "look for a value that the new chart has renamed or turned off. If it is meant to go, move its clients first.",
	Predict: func(p facts.Prediction, report rules.Report) {
		if !p.Upgrades() {
			return
		}
		for _, c := range slices.Concat(p.Changes().Departed, p.Updates()) {
			if !facts.IsEntryPoint(c.Ref) || p.Order.IsHook(c.Old) || !isDeleted(c) && !c.Differs() {
				continue
			}
			switch f, closed := rules.About(c.Ref), p.ClosedEntrances(c); {
			case isDeleted(c) && len(closed) > 0:
				report(f.Say("This %s deletes %s, and with it %s.", p.Action, facts.At(c.Old), rules.Few(closed)))
			case isDeleted(c) && len(facts.Entrances(c.Old)) == 0:
				report(f.Say("This %s deletes %s.", p.Action, facts.At(c.Old)))
			case len(closed) > 0:
				report(f.At(c.Ref, "spec").Say("This %s takes %s away from %s.", p.Action, rules.Few(closed), facts.At(c.New)))
			}
		}
	},
}
