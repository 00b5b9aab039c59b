package analysis

import (
	"regexp"

	"github.com/seatrial/seatrial/harness/internal/chart/manifest"
	"github.com/seatrial/seatrial/harness/result"
)

// invalid holds the words in which Helm, Kustomize, Argo CD and the API server refuse a chart's output.
var invalid = regexp.MustCompile(`is invalid|cannot unmarshal|cannot be handled as|error validating|field not declared in schema|unknown field|` +
	`duplicate entries|already defined|already registered id|(?i:parse) error|execution error|error converting YAML|nil pointer evaluating|` +
	`expected string|non-string|failed to create typed patch object|don't meet the specifications|no matches for kind|could not find [\w./]+ for requested resource`)

func invalidManifest() Rule {
	return Rule{
		ID: "invalid-manifest", Severity: result.Error,
		Cause:   "The chart does not render, or renders an object that the engine or the API server refuses.",
		Engines: "All, but not alike: Helm 4 and Flux apply on the server, which refuses unknown fields and repeated list entries; Flux also refuses a repeated key.",
		Fix:     "mend the template as the engine's message says.",
		find: func(e Evidence) []finding {
			if e.Claim != result.Failed || !invalid.MatchString(e.Message) || immutable.MatchString(e.Message) || e.lacksCRD() {
				return nil
			}
			var found []finding
			for _, object := range e.Manifest {
				found = append(found, e.explainFlaws(object)...)
			}
			if len(found) > 0 {
				return found
			}
			named := e.namedIn(e.Message)
			if len(named) == 0 {
				return []finding{about().say("The engine refused the chart.").quoting(e.Message)}
			}
			return []finding{about(named...).say("%s was refused.", e.at(named[0])).quoting(e.Message)}
		},
	}
}

func (e Evidence) explainFlaws(object manifest.Object) []finding {
	var found []finding
	for _, flaw := range object.Issues {
		if regexp.MustCompile(flaw.Refusal).MatchString(e.Message) {
			found = append(found, about(object.Ref).say("%s %s.", at(object), flaw.Problem).fix("%s", flaw.Fix).quoting(e.Message))
		}
	}
	return found
}
