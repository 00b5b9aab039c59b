package handover

import (
	"slices"

	"github.com/seatrial/seatrial/harness/internal/analysis/rules"
	"github.com/seatrial/seatrial/harness/internal/facts"
	"github.com/seatrial/seatrial/harness/internal/manifest"
	"github.com/seatrial/seatrial/harness/result"
	"github.com/seatrial/seatrial/harness/timeline"
)

var ownershipRefused = rules.Rule{
	ID: "ownership-refused", Severity: result.Warning, Outcome: result.OutcomeRefused, Varies: "an error if that Helm has no --take-ownership, and for a live release",
	Cause:   "Helm refuses to take over objects that Argo CD, kubectl or another release deployed, because they lack the label and annotations that name this Helm release.",
	Engines: "Helm. Flux takes ownership by default, and Argo CD and kubectl do not ask who owns an object.",
	Fix: "install once with --take-ownership (Helm 3.17 or later). For an older Helm, first give each object the label app.kubernetes.io/managed-by=Helm " +
		"and the annotations meta.helm.sh/release-name and meta.helm.sh/release-namespace.",
	Find: func(e facts.Step, report rules.Report) {
		if !e.TakesOver() || e.HandOver.Refusal == "" || e.Claim == "" {
			return
		}
		f := refusal(e, e.NamedIn(e.HandOver.Refusal)).Quoting(e.HandOver.Refusal)
		if e.Message == e.HandOver.Refusal {
			report(f.As(result.Error).Say("This Helm has no --take-ownership."))
		} else {
			report(f.Say("seatrial then installed with --take-ownership, and that %s.", ended(e.Claim)))
		}
	},
	Predict: func(p facts.Prediction, report rules.Report) {
		for _, foreign := range p.Foreigners() {
			report(explainForeign(p, foreign))
		}
		if !p.TakesOver() || !p.HandOver.Installs || p.Semantics.TakesOwnership || !p.Semantics.RollsBack() {
			return
		}
		unowned := slices.DeleteFunc(p.Ordinary(), func(o manifest.Object) bool {
			before := p.Changes().Of(o.Ref).Old
			return before.Ref == "" || before.Text("metadata", "annotations", "meta.helm.sh/release-name") != ""
		})
		if len(unowned) > 0 {
			report(refusal(p.Step, unowned.Refs()))
		}
	},
}

func explainForeign(p facts.Prediction, foreign facts.Foreigner) rules.Finding {
	f := rules.About(foreign.Ref).As(result.Error).Say("%s exists already, and not as a part of this release, so Helm refuses the %s.", facts.At(foreign.Object), p.Action)
	if foreign.Release != "" {
		return f.Say("Its annotations name the release %s.", foreign.Release).
			WithFix("set the value that gives it another name or turns it off. --take-ownership would take it from that release.")
	}
	return f.WithFix("upgrade once with --take-ownership (Helm 3.17 or later), or delete the object first.")
}

func refusal(e facts.Step, objects []timeline.Ref) rules.Finding {
	return rules.About(objects...).Say("%s refuses the objects that %s deployed, because nothing on them names a Helm release.", e.HandOver.To, e.HandOver.From)
}

func ended(claim result.Claim) string {
	if claim == result.Stuck {
		return "was stuck"
	}
	return string(claim)
}

var handoverOrphan = rules.OfChanges(rules.Rule{
	ID: "handover-orphan", Severity: result.Warning,
	Parent:  "object-left-behind",
	Cause:   "An object left the chart in the deployment that took the release over. The new engine never knew of it, so nothing prunes or uninstalls it.",
	Engines: "Any hand-over to or from Argo CD, and one to kubectl. Helm and Flux share Helm's record of the release.",
	Fix:     "delete the object yourself. To avoid this, hand the release over with the chart and values that it has, and upgrade afterwards.",
}, findOrphans)

// findOrphans finds what the former engine would have pruned in this step.
func findOrphans(e facts.Step, changes facts.Changes, report rules.Report) {
	if !e.TakesOver() || !e.HandOver.LosesInventory || !changes.Foreseen && e.Claim != result.Succeeded {
		return
	}
	var left manifest.Manifest
	for _, c := range changes.Departed {
		o := c.Old
		if !o.Keep && !o.FromCRDs && len(o.HelmHooks)+len(o.ArgoHooks) == 0 && (changes.Foreseen || e.Live.Has(o.Ref)) {
			left = append(left, o)
		}
	}
	if len(left) > 0 {
		report(rules.About(left.Refs()...).
			Say("The chart no longer has %s, which %s deployed.", rules.Few(left.Refs()), e.HandOver.From).
			Say("%s knows only what it has deployed itself, so neither this %s nor an uninstall deletes that.", e.HandOver.To, e.Action))
	}
}
