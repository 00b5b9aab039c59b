package analysis

import (
	"regexp"
	"slices"

	"github.com/seatrial/seatrial/harness/result"
)

var unknownKind = regexp.MustCompile(`no matches for kind|could not find [\w./-]+ for requested resource|could not find the requested resource`)

func missingCRD() Rule {
	return Rule{
		ID: "missing-crd", Severity: result.Inconclusive,
		Cause:   "The chart has a custom resource whose CRD is neither in the chart nor in the cluster.",
		Engines: "All.",
		Fix:     "install the CRD first. In .seatrial.yaml, under rules: - prerequisites: [{files: [crds.yaml]}]. In a scenario, use an apply step.",
		find: func(e Evidence) []finding {
			if !e.lacksCRD() {
				return nil
			}
			var f finding
			var kinds []string
			for _, unserved := range e.Unserved {
				f.Objects = append(f.Objects, unserved.Object)
				if kind := unserved.Object.Kind() + " (" + unserved.APIVersion + ")"; !slices.Contains(kinds, kind) {
					kinds = append(kinds, kind)
				}
			}
			return []finding{f.quoting(e.Message).say("The cluster has no CRD for %s, as in %s.", list(kinds), e.at(f.Objects[0]))}
		},
	}
}

func (e Evidence) lacksCRD() bool {
	return e.Claim == result.Failed && len(e.Unserved) > 0 && unknownKind.MatchString(e.Message)
}
