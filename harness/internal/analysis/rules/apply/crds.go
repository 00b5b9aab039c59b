package apply

import (
	"slices"

	"github.com/seatrial/seatrial/harness/internal/analysis/rules"
	"github.com/seatrial/seatrial/harness/internal/engine/lifecycle"
	"github.com/seatrial/seatrial/harness/internal/facts"
	"github.com/seatrial/seatrial/harness/internal/lists"
	"github.com/seatrial/seatrial/harness/internal/manifest"
	"github.com/seatrial/seatrial/harness/internal/observe/state"
	"github.com/seatrial/seatrial/harness/result"
	"github.com/seatrial/seatrial/harness/timeline"
)

// MissingCRD is the ID of the finding that names the kinds with no CRD.
const MissingCRD = "missing-crd"

var missingCRD = rules.Rule{
	ID: MissingCRD, Severity: result.Inconclusive, Lacks: rules.LacksAPI, Varies: "an error on a live release, and info where it is only predicted",
	Cause:   "The chart has a custom resource whose CRD is neither in the chart nor in the cluster.",
	Engines: "All.",
	Fix:     "give the CRD with --crds, or as a prerequisite in .seatrial.yaml. In a scenario, use an apply step.",
	Find: func(e facts.Step, report rules.Report) {
		if !lacksCRD(e) {
			return
		}
		f, kinds := aboutUnserved(e.Undefined())
		if e.Record != nil {
			f = f.As(result.Error).WithFix("install that CRD before this release.")
		}
		f = f.Say("Neither the cluster nor the chart has a CRD for %s, so %s cannot be created.", rules.List(kinds), e.At(f.Objects[0]))
		report(f.Quoting(e.Message))
	},
	Predict: func(p facts.Prediction, report rules.Report) {
		if len(p.Unserved) == 0 || !p.Deploys() {
			return
		}
		applied := p.Applied().ByRef()
		needed := lists.Filter(p.Undefined(), func(u state.Unserved) bool { return applied[u.Object].Ref != "" })
		if f, kinds := aboutUnserved(needed); len(needed) > 0 {
			f = f.Say("The chart has no CRD for %s, so %s can be created only in a cluster that has it already.",
				rules.List(kinds), p.At(f.Objects[0]))
			report(f.As(result.Info).Say("With no schema, only the metadata was checked."))
		}
	},
}

func aboutUnserved(all []state.Unserved) (f rules.Finding, kinds []string) {
	for _, unserved := range all {
		f.Objects = append(f.Objects, unserved.Object)
		if kind := facts.KindName(facts.KindOf(unserved)); !slices.Contains(kinds, kind) {
			f, kinds = f.At(unserved.Object, "kind"), append(kinds, kind)
		}
	}
	return f, kinds
}

func lacksCRD(e facts.Step) bool {
	return len(e.Undefined()) > 0 && e.FailedFor(facts.RefusedUnknownKind)
}

var crdInSameRelease = rules.Rule{
	ID: "crd-in-same-release", Severity: result.Error, Outcome: result.OutcomeRefused,
	Symptoms: []string{"invalid-manifest"},
	Cause:    "The chart has both a CRD and a resource of that kind, and the engine needed the kind before the CRD was installed.",
	Engines:  "Helm and Flux, which look up every kind in templates/ before they create anything. Argo CD applies the CRD first, and fails only now and then, when the API server is slow to serve it.",
	Fix: "install the CRD from a chart of its own, or move it to crds/, where Helm never upgrades it. If a release already has it in templates/, " +
		"first add helm.sh/resource-policy: keep, or the move deletes the CRD and all its resources.",
	Find: func(e facts.Step, report rules.Report) {
		if !e.FailedFor(facts.RefusedUnknownKind, facts.RefusedNotEstablished) {
			return
		}
		defined, named, told := e.Manifest.Definitions(), e.Named(), map[timeline.Ref]bool{}
		for _, resource := range e.Manifest {
			crd, inChart := defined[resource.Body.GroupVersionKind()]
			// Helm installs crds/ before all else, but only once.
			if cameFirst := crd.FromCRDs && e.Action == result.Install && !e.Order.SortsCRDs; !inChart || cameFirst || told[crd.Ref] {
				continue
			}
			missed := e.Refusals().About(facts.RefusedUnknownKind, resource.Ref) || e.Refusals().About(facts.RefusedNotEstablished, crd.Ref)
			if (missed || slices.Contains(named, resource.Ref)) && e.IsUnwritten(resource.Ref) {
				f := rules.About(lists.Unique([]timeline.Ref{resource.Ref, crd.Ref}, named)...).Quoting(e.Message)
				told[crd.Ref] = true
				report(explainEarlyResource(e, f, resource, crd, e.Events.Has(crd.Ref, timeline.Created)))
			}
		}
	},
	Predict: func(p facts.Prediction, report rules.Report) {
		if !p.Deploys() || p.Order.SortsCRDs {
			return
		}
		defined, served := p.Manifest.Definitions(), slices.Concat(p.Previous, p.Leftovers, p.Supplied).Definitions()
		told := map[timeline.Ref]bool{}
		for _, resource := range p.Applied() {
			kind := resource.Body.GroupVersionKind()
			crd, inChart := defined[kind]
			if _, known := served[kind]; known || !inChart || told[crd.Ref] || resource.FromCRDs {
				continue
			}
			// A hook's kind is looked up only when its turn comes.
			crdFirst := p.Order.IsHook(resource) && p.Order.Awaits(crd, resource, p.Action)
			inTime := crdFirst && !p.Semantics.CachesKinds
			if crd.FromCRDs {
				inTime = p.Action == result.Install || p.Semantics.CRDs != lifecycle.SkipCRDs
			}
			if inTime {
				continue
			}
			f := rules.About(resource.Ref, crd.Ref).At(resource.Ref, "kind").At(crd.Ref, "")
			told[crd.Ref] = true
			report(explainEarlyResource(p.Step, f, resource, crd, crdFirst))
		}
	},
}

func explainEarlyResource(e facts.Step, f rules.Finding, resource, crd manifest.Object, crdFirst bool) rules.Finding {
	f = f.Say("%s needs %s, which is part of the same release.", facts.At(resource), facts.At(crd))
	switch {
	case e.Order.SortsCRDs:
		return f.Say("The API server did not serve that kind yet when the sync needed it.").
			WithFix("do not put the resource in an earlier hook or wave than the CRD. Let the sync retry, with syncPolicy.retry, or install the CRD from an Application of its own.")
	case crd.FromCRDs:
		return f.Say("This %s does not install the CRD: Helm reads crds/ only on the first install.", e.Action).
			WithFix("apply the CRD before the upgrade, with kubectl apply --server-side or from a chart of its own.")
	case e.Order.Phase(resource, e.Action) == lifecycle.Post && crdFirst:
		return f.Say("The resource is a hook that runs after the CRD is created, but the engine still uses the list of kinds that it read before.").
			WithFix("under Flux, set persistentClient: false on the HelmRelease. Or install the CRD from a chart of its own.")
	case e.Order.IsHook(resource):
		return f.Say("The resource is a %s hook, and the engine needs its kind before it knows the CRD.", rules.HookOf(resource))
	}
	return f.Say("Helm looks up the kind of every object in templates/ before it creates any of them, so the CRD comes too late.")
}
