package apply

import (
	"slices"

	"github.com/seatrial/seatrial/harness/internal/analysis/rules"
	"github.com/seatrial/seatrial/harness/internal/facts"
	"github.com/seatrial/seatrial/harness/internal/observe/state"
	"github.com/seatrial/seatrial/harness/result"
)

var missingCRD = rules.Rule{
	ID: "missing-crd", Severity: result.Inconclusive, Varies: "an error on a live release, and info where it is only predicted",
	Cause:   "The chart has a custom resource whose CRD is neither in the chart nor in the cluster.",
	Engines: "All.",
	Fix:     "install the CRD first. For check, add prerequisites: [{files: [crds.yaml]}] to a rule in .seatrial.yaml. In a scenario, use an apply step.",
	Find: func(e facts.Step) []rules.Finding {
		if !lacksCRD(e) {
			return nil
		}
		f, kinds := aboutUnserved(e.Unserved)
		if e.Record != nil {
			f = f.As(result.Error).WithFix("install that CRD before this release.")
		}
		return []rules.Finding{f.Quoting(e.Message).Say("Neither the cluster nor the chart has a CRD for %s, so %s cannot be created.", rules.List(kinds), e.At(f.Objects[0]))}
	},
	Predict: func(p facts.Prediction) []rules.Finding {
		if len(p.Unserved) == 0 || !p.Deploys() {
			return nil
		}
		applied := p.Applied().ByRef()
		needed := slices.DeleteFunc(slices.Clone(p.Unserved), func(u state.Unserved) bool { return applied[u.Object].Ref == "" })
		if len(needed) == 0 {
			return nil
		}
		f, kinds := aboutUnserved(needed)
		return []rules.Finding{f.As(result.Info).Say("The chart has no CRD for %s, so %s can be created only in a cluster that has it already.", rules.Few(kinds), p.At(f.Objects[0]))}
	},
}

func aboutUnserved(all []state.Unserved) (f rules.Finding, kinds []string) {
	for _, unserved := range all {
		f.Objects = append(f.Objects, unserved.Object)
		if kind := unserved.Object.Kind() + " (" + unserved.APIVersion + ")"; !slices.Contains(kinds, kind) {
			f, kinds = f.At(unserved.Object, "kind"), append(kinds, kind)
		}
	}
	return f, kinds
}

func lacksCRD(e facts.Step) bool { return len(e.Unserved) > 0 && e.FailedFor(facts.RefusedUnknownKind) }
