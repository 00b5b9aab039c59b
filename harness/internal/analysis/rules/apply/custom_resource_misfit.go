package apply

import (
	"github.com/seatrial/seatrial/harness/internal/analysis/rules"
	"github.com/seatrial/seatrial/harness/internal/facts"
	"github.com/seatrial/seatrial/harness/result"
)

var customResourceMisfit = rules.Rule{
	ID: "custom-resource-misfit", Severity: result.Warning,
	Cause: "A resource of the Prometheus Operator or the Gateway API has an unknown field, lacks a required one, or has a value of the wrong type. " +
		"No CRD was given for it, so it is judged by the Go types that seatrial was built with.",
	Engines: "All refuse a wrong type and a lacking field. Server-side apply refuses an unknown field, and otherwise the API server drops it.",
	Fix:     "correct the field. If your clusters' CRD takes it, give that CRD with --crds.",
	Predict: func(p facts.Prediction, report rules.Report) {
		for _, object := range p.Applied() {
			// A block at the wrong depth gives a misfit for each of its keys.
			if misfits := p.Misfits(object); len(misfits) > 0 {
				f := rules.About(object.Ref)
				for _, misfit := range misfits[:min(len(misfits), 3)] {
					f = f.At(object.Ref, misfit.Field).Say("%s %s.", facts.At(object), misfit.Problem)
				}
				report(f.WithFix("%s", misfits[0].Fix))
			}
		}
	},
}
