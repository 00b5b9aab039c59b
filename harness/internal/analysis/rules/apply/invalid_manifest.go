package apply

import (
	"regexp"

	"github.com/seatrial/seatrial/harness/internal/analysis/rules"
	"github.com/seatrial/seatrial/harness/internal/apiserver"
	"github.com/seatrial/seatrial/harness/internal/facts"
	"github.com/seatrial/seatrial/harness/internal/manifest"
	"github.com/seatrial/seatrial/harness/result"
	"github.com/seatrial/seatrial/harness/timeline"
)

const invalidManifestID = "invalid-manifest"

// invalid holds the words in which Helm, Kustomize, Argo CD and the API server refuse a chart's output.
var invalid = regexp.MustCompile(`is invalid|cannot unmarshal|cannot be handled as|error validating|field not declared in schema|unknown field|` +
	`duplicate entries|already defined|already registered id|(?i:parse) error|execution error|error converting YAML|MalformedYAMLError|nil pointer evaluating|` +
	`expected string|non-string|failed to create typed patch object|don't meet the specifications|no matches for kind|could not find [\w./]+ for requested resource|` +
	`resource name may not be empty|cannot use generate name|missing metadata\.name|generateName cannot both be set|--force cannot be used with --server-side`)

func invalidManifest() rules.Rule {
	return rules.Rule{
		ID: invalidManifestID, Severity: result.Error,
		Cause:   "The chart does not render, or renders an object that the engine or the API server refuses.",
		Engines: "All, but some are stricter. Helm 4 and Flux use server-side apply, which refuses unknown fields and repeated list entries. Flux also refuses a repeated key.",
		Fix:     "correct the error that the engine's message describes.",
		Find: func(e facts.Step) []rules.Finding {
			if e.Claim != result.Failed || !invalid.MatchString(e.Message) || immutable.MatchString(e.Message) || lacksCRD(e) {
				return nil
			}
			var found []rules.Finding
			for _, object := range e.Manifest {
				found = append(found, explainIssues(e, object)...)
			}
			if len(found) > 0 {
				return found
			}
			named := e.NamedIn(e.Message)
			// Helm stores no manifest of a release that it could not map to kinds, so a live one does not show whose CRD is lacking.
			if len(e.Manifest) == 0 && e.Record != nil && unknownKind.MatchString(e.Message) {
				return []rules.Finding{rules.About().Say("The engine refused the chart, because the cluster does not serve a kind that it uses.").Quoting(e.Message).
					WithFix("install that kind's CRD before this release. If the chart has the CRD in templates/, move it to crds/ or to a chart of its own.")}
			}
			if len(named) == 0 {
				return []rules.Finding{rules.About().Say("The engine refused the chart.").Quoting(e.Message)}
			}
			return []rules.Finding{rules.About(named...).Say("%s was refused as invalid.", e.At(named[0])).Quoting(e.Message)}
		},
		Predict: func(p facts.Prediction) []rules.Finding {
			refused, _ := foreseenIssues(p)
			return refused.findings(func(f rules.Finding, issue apiserver.Issue, first manifest.Object) rules.Finding {
				switch f = sayingIssue(f, first, issue); issue.RefusedBy {
				case apiserver.ServerSideApply:
					return f.Say("This engine uses server-side apply, which refuses that.")
				case apiserver.Kustomize:
					return f.Say("This engine passes the chart through Kustomize, which refuses that.")
				}
				return f
			})
		},
	}
}

func explainIssues(e facts.Step, object manifest.Object) []rules.Finding {
	var found []rules.Finding
	for _, issue := range apiserver.Issues(object) {
		if regexp.MustCompile(issue.Refusal).MatchString(e.Message) {
			found = append(found, sayingIssue(rules.About(object.Ref).At(object.Ref, issue.Field), object, issue).Quoting(e.Message))
		}
	}
	return found
}

var templateInError = regexp.MustCompile(`[\w.-]+/((?:charts/[\w.-]+/)*templates/[\w./-]*\w)`)

// Unusable is the finding for a chart that cannot be read or rendered, whatever the cluster.
func Unusable(cause error) result.Finding {
	f := rules.About([]timeline.Ref{}...).Say("%s", cause).WithFix("correct this error. No engine could deploy the chart.")
	if match := templateInError.FindStringSubmatch(cause.Error()); match != nil {
		f.Template = match[1]
	}
	return invalidManifest().Complete(f).Finding
}
