package apply

import (
	"github.com/seatrial/seatrial/harness/internal/analysis/evidence"
	"github.com/seatrial/seatrial/harness/internal/analysis/rules"
	"github.com/seatrial/seatrial/harness/internal/chart/manifest"
	"github.com/seatrial/seatrial/harness/result"
	"github.com/seatrial/seatrial/harness/timeline"
)

func versionInLabel() rules.Rule {
	return rules.Rule{
		ID: "version-in-label", Severity: result.Warning, Refines: []string{rules.Unexplained},
		Cause:   "A label holds the chart's version as it is. That works until the version has a +, which a label may not have.",
		Engines: "Flux, which adds a + and a digest to the version of a chart from an OCIRepository, or with reconcileStrategy: Revision. The engine flux+oci shows it.",
		Fix:     replacePlus,
		Find: func(e evidence.Evidence) []rules.Finding {
			labelled := e.Where(func(o manifest.Object) bool { return len(o.VersionLabels) > 0 })
			if !e.Deploys() || e.Claim != result.Succeeded || len(labelled) == 0 {
				return nil
			}
			var objects []timeline.Ref
			for _, object := range labelled {
				objects = including(objects, object.Ref)
			}
			first := labelled[0]
			f := rules.About(objects...).Citing(e.EventsOf(first.Ref, timeline.Created, timeline.Changed)).
				Say("%s copies the chart's version into the label %s, and does not replace a +.", evidence.At(first), first.VersionLabels[0])
			if len(objects) > 1 {
				f = f.Say("The same goes for %s.", rules.Few(objects[1:]))
			}
			return []rules.Finding{f.Say("Flux adds a + and a digest to the version of a chart from an OCIRepository. The API server would then refuse the label.")}
		},
	}
}
