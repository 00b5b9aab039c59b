package apply

import (
	"regexp"
	"slices"

	"github.com/seatrial/seatrial/harness/internal/analysis/evidence"
	"github.com/seatrial/seatrial/harness/internal/analysis/rules"
	"github.com/seatrial/seatrial/harness/result"
)

var unknownKind = regexp.MustCompile(`no matches for kind|could not find [\w./-]+ for requested resource|could not find the requested resource`)

func missingCRD() rules.Rule {
	return rules.Rule{
		ID: "missing-crd", Severity: result.Inconclusive, Varies: "an error on a live release",
		Cause:   "The chart has a custom resource whose CRD is neither in the chart nor in the cluster.",
		Engines: "All.",
		Fix:     "install the CRD first. For check, add prerequisites: [{files: [crds.yaml]}] to a rule in .seatrial.yaml. In a scenario, use an apply step.",
		Find: func(e evidence.Evidence) []rules.Finding {
			if !lacksCRD(e) {
				return nil
			}
			var f rules.Finding
			var kinds []string
			for _, unserved := range e.Unserved {
				f.Objects = append(f.Objects, unserved.Object)
				if kind := unserved.Object.Kind() + " (" + unserved.APIVersion + ")"; !slices.Contains(kinds, kind) {
					kinds = append(kinds, kind)
				}
			}
			if e.Record != nil {
				f = f.As(result.Error).WithFix("install that CRD before this release.")
			}
			return []rules.Finding{f.Quoting(e.Message).Say("Neither the cluster nor the chart has a CRD for %s, so %s cannot be created.", rules.List(kinds), e.At(f.Objects[0]))}
		},
	}
}

func lacksCRD(e evidence.Evidence) bool {
	return e.Claim == result.Failed && len(e.Unserved) > 0 && unknownKind.MatchString(e.Message)
}
