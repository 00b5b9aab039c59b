package upgrade

import (
	"slices"

	"github.com/seatrial/seatrial/harness/internal/analysis/rules"
	"github.com/seatrial/seatrial/harness/internal/engine/lifecycle"
	"github.com/seatrial/seatrial/harness/internal/facts"
	"github.com/seatrial/seatrial/harness/internal/lists"
	"github.com/seatrial/seatrial/harness/internal/manifest"
	"github.com/seatrial/seatrial/harness/result"
	"github.com/seatrial/seatrial/harness/timeline"
)

var crdNotUpgraded = rules.Rule{
	ID: "crd-not-upgraded", Severity: result.Warning, Varies: "an error if the old CRD has one of the chart's resources refused",
	Symptoms: []string{"invalid-manifest", "tolerated-flaw"},
	Cause:    "An upgrade did not update a CRD in crds/, or did not create a new one. The API server drops any field that the old CRD does not have.",
	Engines:  "Helm, and Flux with the policy Skip. Argo CD applies crds/ on every upgrade, and so does Flux by default. A hook of the chart may apply them too.",
	Fix:      "run kubectl apply --server-side on crds/ before each upgrade. You can also move the CRDs to templates/ with helm.sh/resource-policy: keep, but only if the chart has no resource of their kinds, and existing releases must then adopt them, as crd-moved explains.",
	Find: func(e facts.Step, report rules.Report) {
		if !e.Redeploys() || e.Claim == "" || e.Undone {
			return
		}
		for _, c := range installedCRDs(e.Changes()) {
			if e.StandIn && e.HookApplies(c.New) {
				continue // the stand-in has not done the hook's work
			}
			isStale := c.Differs() && !e.Events.Has(c.Ref, timeline.Changed)
			if isNew := !e.Live.Has(c.Ref); isNew || isStale {
				f := explainStaleCRD(e.Action, c.New, isNew)
				if !isNew {
					f = withMisfits(f, facts.CuredBy(c.New, "", e.Issues()))
				}
				report(f.Citing(facts.Having(e.Events, timeline.Claimed)))
			}
		}
	},
	Predict: func(p facts.Prediction, report rules.Report) {
		policy := p.Semantics.CRDs
		if !p.Deploys() {
			return
		}
		leaves := p.Upgrades() && (policy == lifecycle.SkipCRDs || policy == lifecycle.CreateCRDs)
		supplied := p.Supplied.ByRef()
		for _, c := range installedCRDs(p.Changes()) {
			if p.HookApplies(c.New) {
				continue
			}
			isNew := c.Old.Ref == "" && supplied[c.Ref].Ref == ""
			// One that has left templates/ is for crd-moved.
			isLeft := leaves && (isNew && policy == lifecycle.SkipCRDs || c.Old.FromCRDs && c.Differs())
			// The old CRD is in force in later steps too.
			if misfits := facts.CuredBy(c.New, p.Kubernetes, p.Issues()); isLeft || len(misfits) > 0 {
				report(withMisfits(explainStaleCRD(p.Action, c.New, isNew), misfits))
			}
		}
	},
}

// installedCRDs lists those of the crds/ folders. Where a chart and its subchart have the same one, only the first counts.
func installedCRDs(changes facts.Changes) []*facts.Change {
	crds := lists.Filter(changes.Current, func(c *facts.Change) bool { return c.New.FromCRDs })
	return lists.UniqueBy(crds, func(c *facts.Change) timeline.Ref { return c.Ref })
}

func explainStaleCRD(action result.Action, crd manifest.Object, isNew bool) rules.Finding {
	if isNew {
		return rules.About(crd.Ref).Say("%s is new in this chart, but this %s does not create it.", facts.At(crd), action)
	}
	return rules.About(crd.Ref).Say("%s has changed in this chart, but this %s does not update it.", facts.At(crd), action)
}

// withMisfits adds the resources that only the new CRD takes as they are. They are sound, and so get no finding of their own.
func withMisfits(f rules.Finding, issues []facts.Issue) rules.Finding {
	if len(issues) == 0 {
		return f
	}
	for _, issue := range issues {
		f = f.And(issue.Object.Ref).At(issue.Object.Ref, issue.Field)
	}
	if first, refused := lists.First(issues, func(issue facts.Issue) bool { return issue.Refused }); refused {
		return f.As(result.Error).Say("So the API server refuses %s. By the old CRD, it %s.", facts.At(first.Object), first.Problem)
	}
	return f.Say("So the API server drops %s of %s.", issues[0].Field, facts.At(issues[0].Object))
}

var crdMoved = rules.Rule{
	ID: "crd-moved", Severity: result.Error, Outcome: result.OutcomeRefused, Varies: "a warning if the upgrade goes well in spite of it",
	Symptoms: []string{"crd-not-upgraded"},
	Cause:    "A CRD moved between templates/ and crds/. Helm deletes one that leaves templates/, with all its resources. It refuses to take over one that was installed from crds/.",
	Engines:  "Helm in both directions. Flux deletes the CRD too, but takes one over. Argo CD makes no difference between the two folders.",
	Fix:      "move the CRD back. Release a version that has it in templates/ with helm.sh/resource-policy: keep, and move it to crds/ only when every release has been upgraded to that.",
	Find: func(e facts.Step, report rules.Report) {
		if !e.Redeploys() {
			return
		}
		unowned := movedCRDs(e, e.Changes(), report)
		// Helm names only the first that it refuses.
		isRefused := func(crd timeline.Ref) bool { return e.Refusals().About(facts.RefusedOwnership, crd) }
		if e.Refused() && slices.ContainsFunc(unowned, isRefused) {
			report(explainUnowned(unowned).Quoting(e.Message))
		}
	},
	Predict: func(p facts.Prediction, report rules.Report) {
		if !p.Redeploys() || p.Semantics.CRDs == lifecycle.ManageCRDs {
			return
		}
		if unowned := movedCRDs(p.Step, p.Changes(), report); len(unowned) > 0 && !p.Semantics.TakesOwnership {
			report(explainUnowned(unowned))
		}
	},
}

// movedCRDs reports those that went to crds/ and are deleted for it, and lists those that came from there.
func movedCRDs(e facts.Step, changes facts.Changes, report rules.Report) (unowned []timeline.Ref) {
	var deleted, adopted manifest.Manifest
	for _, c := range changes.Current {
		switch {
		case !facts.IsCRD(c.Ref) || c.Old.Ref == "":
		case c.New.FromCRDs && e.Order.IsOrdinary(c.Old) && (isDeleted(c) || c.Effect == facts.EffectReplace):
			deleted = append(deleted, c.New)
		case c.Old.FromCRDs && e.Order.IsOrdinary(c.New):
			adopted = append(adopted, c.New)
		}
	}
	if len(deleted) > 0 {
		f := explainMoved(e, deleted).Affecting(deleted.Refs()...)
		f.Outcome, f.Remedy = result.OutcomeLost, keepByHand
		if changes.Foreseen || !e.Refused() && len(e.HealthProblems()) == 0 {
			f = f.As(result.Warning)
		}
		report(f)
	}
	return adopted.Refs()
}

func explainUnowned(crds []timeline.Ref) rules.Finding {
	return rules.About(crds...).
		Say("The chart moved %s from crds/ to templates/. Helm does not mark what it installs from crds/ as part of the release, "+
			"so it now refuses to take that over.", rules.Few(crds)).
		WithFix("upgrade once with --take-ownership (Helm 3.17 or later), or first %s. "+
			"Do not delete the CRD, because that deletes all its resources.", adoption)
}

func explainMoved(e facts.Step, deleted manifest.Manifest) rules.Finding {
	crds, kinds := deleted.Refs(), map[string]bool{}
	for _, crd := range deleted {
		kinds[crd.Text("spec", "names", "kind")] = true
	}
	gone := lists.Map(facts.Having(e.Events, timeline.Deleted), func(event timeline.Event) timeline.Ref { return event.Object })
	resources := lists.Unique(lists.Filter(gone, func(ref timeline.Ref) bool { return kinds[ref.Kind()] }))
	f := citingDeletion(e, rules.About(slices.Concat(crds, resources)...), crds...)
	f = f.Say("This %s deletes %s, because the chart moved that from templates/ to crds/, which is not part of the release.",
		e.Action, rules.Few(crds)).Say(takesResources)
	if len(resources) > 0 {
		f = f.Citing(e.EventsOf(resources[0], timeline.Deleted)).Say("Here it took %s.", rules.Few(resources))
	}
	return f
}

var crdDeleted = rules.OfChanges(rules.Rule{
	ID: "crd-deleted", Severity: result.Warning, Outcome: result.OutcomeLost,
	Cause:   "An upgrade deletes a CRD, because the chart no longer has it. That deletes all its resources, in every namespace.",
	Engines: "Helm and Flux, for a CRD in templates/. Argo CD deletes no CRD.",
	Fix:     "if anyone may still have such resources, first deploy the CRD with the annotations " + protection + ".",
	Remedy:  keepByHand,
}, findDeletedCRDs)

func findDeletedCRDs(e facts.Step, changes facts.Changes, report rules.Report) {
	// A kept one is for object-lost.
	crds := departed(changes, func(c *facts.Change) bool { return facts.IsCRD(c.Ref) && isDeleted(c) && !c.Old.Keep }).Refs()
	if len(crds) == 0 || !e.Upgrades() && !e.Retires {
		return
	}
	f := citingDeletion(e, rules.About(crds...), crds...).Affecting(crds...)
	f = f.Say("This %s deletes %s, %s.", e.Action, rules.Few(crds), map[bool]string{false: "which the chart no longer has", true: "with the release"}[e.Retires]).Say(takesResources)
	report(f)
}
