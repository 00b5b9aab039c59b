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
	ID: "ownership-refused", Severity: result.Warning, Varies: "an error if that Helm has no --take-ownership",
	Cause:   "Helm refuses to take over objects that Argo CD or kubectl deployed, because they lack the label and annotations that name a Helm release.",
	Engines: "Helm. Flux takes ownership by default, and Argo CD and kubectl do not ask who owns an object.",
	Fix: "install once with --take-ownership (Helm 3.17 or later). For an older Helm, first give each object the label app.kubernetes.io/managed-by=Helm " +
		"and the annotations meta.helm.sh/release-name and meta.helm.sh/release-namespace.",
	Find: func(e facts.Step) []rules.Finding {
		if !e.TakesOver() || e.HandOver.Refusal == "" || e.Claim == "" {
			return nil
		}
		f := refusal(e, e.NamedIn(e.HandOver.Refusal)).Quoting(e.HandOver.Refusal)
		if e.Message == e.HandOver.Refusal {
			return []rules.Finding{f.As(result.Error).Say("This Helm has no --take-ownership.")}
		}
		return []rules.Finding{f.Say("seatrial then installed with --take-ownership, and that %s.", ended(e.Claim))}
	},
	Predict: func(p facts.Prediction) []rules.Finding {
		if !p.TakesOver() || !p.HandOver.Installs || p.Semantics.TakesOwnership || !p.Semantics.RollsBack() {
			return nil
		}
		unowned := slices.DeleteFunc(p.Ordinary(), func(o manifest.Object) bool {
			before := p.Changes().Of(o.Ref).Old
			return before.Ref == "" || before.Text("metadata", "annotations", "meta.helm.sh/release-name") != ""
		})
		if len(unowned) == 0 {
			return nil
		}
		return []rules.Finding{refusal(p.Step, unowned.Refs())}
	},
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
