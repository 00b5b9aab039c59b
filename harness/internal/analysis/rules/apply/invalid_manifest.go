package apply

import (
	"errors"
	"slices"
	"strings"

	"github.com/seatrial/seatrial/harness/internal/analysis/rules"
	"github.com/seatrial/seatrial/harness/internal/apiserver"
	"github.com/seatrial/seatrial/harness/internal/facts"
	"github.com/seatrial/seatrial/harness/internal/lists"
	"github.com/seatrial/seatrial/harness/internal/manifest"
	"github.com/seatrial/seatrial/harness/result"
	"github.com/seatrial/seatrial/harness/timeline"
)

// InvalidManifestID is also that of the finding for a chart that does not render.
const InvalidManifestID = "invalid-manifest"

var invalidManifest = rules.Rule{
	ID: InvalidManifestID, Severity: result.Error, Outcome: result.OutcomeRefused,
	Cause:   "The chart does not render, or renders an object that the engine or the API server refuses.",
	Engines: "All, but some are stricter. Helm 4 and Flux use server-side apply, which refuses unknown fields and repeated list entries. Flux also refuses a repeated key.",
	Fix:     "correct the error that the engine's message describes.",
	Find: func(e facts.Step, report rules.Report) {
		findRefusedObjects(e, report)
		findRefusedMembers(e, report)
	},
	Predict: func(p facts.Prediction, report rules.Report) {
		foreseeIssues(p, true, explainRefused, report)
		foreseeInvalidUpdates(p, report)
	},
}

func findRefusedObjects(e facts.Step, report rules.Report) {
	if !e.FailedFor(facts.RefusedInvalid) || lacksCRD(e) {
		return
	}
	var found mistakes
	for _, issue := range e.Issues() {
		issue = asUpdateFault(e, issue)
		found.add(issue.Problem+issue.Fix, sayingChange(e, explainIssue(issue), issue).Quoting(e.Message))
	}
	switch named := e.Named(); {
	case len(e.Issues()) > 0:
		report(found.findings()...)
	case slices.ContainsFunc(e.FieldErrors(), func(err facts.FieldError) bool { return err.Immutable != "" }):
	// Helm stores no manifest of a release that it could not map to kinds, so a live one does not show whose CRD is lacking.
	case len(e.Manifest) == 0 && e.Record != nil && e.FailedFor(facts.RefusedUnknownKind):
		f := rules.About().Say("The engine refused the chart, because the cluster does not serve a kind that it uses.")
		report(f.Quoting(e.Message).WithFix("install that kind's CRD before this release. " +
			"If the chart has the CRD in templates/, move it to crds/ or to a chart of its own."))
	case len(named) == 0 || e.FailedToRender():
		report(rules.About().Say("The engine refused the chart.").Quoting(e.Message))
	default:
		report(rules.About(named...).Say("%s was refused as invalid.", e.At(named[0])).Quoting(e.Message))
	}
}

// sayingChange adds what the step has changed in the field at fault.
func sayingChange(e facts.Step, f rules.Finding, issue facts.Issue) rules.Finding {
	c := e.Changes().Of(issue.Object.Ref)
	if issue.Field == "" || !c.Differs() {
		return f
	}
	changed := lists.Filter(c.Old.Fields.Differences(c.New.Fields), func(path string) bool { return manifest.IsWithin(path, issue.Field) })
	if len(changed) == 0 {
		return f
	}
	return f.Say("This %s changes %s.", e.Action, rules.Few(changed))
}

// findRefusedMembers is for a workload that the API server took, and whose pods or claims it refuses.
func findRefusedMembers(e facts.Step, report rules.Report) {
	for _, write := range e.RefusedWrites() {
		if write.Owner == "" || !write.Refusals.Has(facts.RefusedInvalid) {
			continue
		}
		issues := e.RefusedMembers(write)
		for _, issue := range issues {
			report(explainIssue(issue).Say("So it cannot create a pod.").Blocking().Quoting(write.Message))
		}
		if len(issues) == 0 {
			report(rules.About(write.Owner).Say("The API server refuses what %s creates.", e.At(write.Owner)).Blocking().Quoting(write.Message))
		}
	}
}

func explainRefused(issue facts.Issue) rules.Finding {
	switch issue.RefusedBy {
	case apiserver.ServerSideApply:
		return explainIssue(issue).Say("This engine uses server-side apply, which refuses that.")
	case apiserver.Kustomize:
		return explainIssue(issue).Say("This engine passes the chart through Kustomize, which refuses that.")
	}
	return explainIssue(issue)
}

// foreseeIssues gives a finding for each mistake that the engine would refuse, or for each that it would not.
func foreseeIssues(p facts.Prediction, refused bool, explain func(facts.Issue) rules.Finding, report rules.Report) {
	var found mistakes
	for _, issue := range p.Issues() {
		if issue.Refused == refused {
			found.add(issue.Problem+issue.Fix+string(issue.RefusedBy), explain(issue))
		}
	}
	report(found.findings()...)
}

func explainIssue(issue facts.Issue) rules.Finding {
	ref := issue.Object.Ref
	return rules.About(ref).At(ref, issue.Field).Say("%s %s.", facts.At(issue.Object), issue.Problem).WithFix("%s", issue.Fix)
}

// misfitError is an error of rendering that may know which value has a shape that the template cannot take.
type misfitError interface {
	error
	Misfit() (key, has, wanted string)
}

var fixesOfRendering = map[facts.RenderFault]string{
	facts.OtherFault:        "correct this error. No engine could deploy the chart.",
	facts.ChartAsks:         "the chart itself stops here. Give the values that its message asks for.",
	facts.SchemaBroken:      "change those values to fit the schema. If they are right, the schema is what must change.",
	facts.DependencyMissing: "put that chart into charts/, or give it a repository in Chart.yaml. helm dependency update then fetches it.",
	facts.MetadataInvalid:   "give that field of Chart.yaml a valid value.",
	facts.KubernetesUnfit:   "use a version of Kubernetes in that range, or widen kubeVersion. A range needs -0 at its end to take a version such as v1.34.3-eks.",
	facts.BlockNotClosed:    "give each if, range, with and define one {{ end }}, and close each action and comment.",
	facts.TemplateUndefined: "define a template of that name, or correct the name. One from a library needs that chart among the dependencies.",
	facts.FunctionUndefined: "correct the function's name. Helm has no such function, and text that is meant for another tool must be escaped.",
	facts.OutputNoYAML:      "make that line, or one beside it, render valid YAML. helm template --debug prints what it gives now.",
}

// Unusable is the finding for a chart that cannot be read or rendered, whatever the cluster.
func Unusable(cause error) result.Finding {
	f := rules.About([]timeline.Ref{}...).Say("%s", cause).WithFix("%s", fixesOfRendering[facts.RenderFaultOf(cause)])
	if traced, canTell := errors.AsType[misfitError](cause); canTell {
		if key, has, wanted := traced.Misfit(); key != "" {
			// The message is Helm's, and is redacted as another's text.
			f = f.WithFix("%s is %s, and the template needs %s there. Change the value, or have the template allow for it.", key, has, wanted)
		}
	}
	f.Template = facts.TemplateIn(cause)
	return invalidManifest.Complete(f).Finding
}

// LacksNewDefaults is Unusable for an upgrade that fails only because it reuses the stored values.
func LacksNewDefaults(cause error) result.Finding {
	finding := Unusable(cause)
	finding.Fix = "let the chart do without its new defaults, as with dig or default: --reuse-values keeps the earlier chart's in their place. " +
		"Or upgrade with --reset-then-reuse-values."
	return finding
}

var toleratedFlaw = rules.Rule{
	ID: "tolerated-flaw", Severity: result.Warning,
	Cause: "An object has a repeated key, a repeated variable or port, or an unknown field. " +
		"This engine accepted it, but others refuse it.",
	Engines: "Helm 3 and Argo CD accept all these mistakes. Helm 4 accepts only a repeated key.",
	Fix:     "correct the template.",
	Find: func(e facts.Step, report rules.Report) {
		if !e.Deploys() || e.Claim == result.Failed {
			return
		}
		for _, issue := range e.Issues() {
			f := explainTolerated(issue).Citing(e.EventsOf(issue.Object.Ref, timeline.Created, timeline.Changed))
			report(f.Quoting(strings.Join(e.Warnings, "; ")))
		}
	},
	Predict: func(p facts.Prediction, report rules.Report) { foreseeIssues(p, false, explainTolerated, report) },
}

func explainTolerated(issue facts.Issue) rules.Finding {
	return explainIssue(issue).Say("%s", issue.Passing)
}

var serverWarning = rules.Rule{
	ID: "server-warning", Severity: result.Info,
	Cause:   "The API server takes an object, and warns of something in it: a deprecated API or field, or a setting that has no effect.",
	Engines: "All.",
	Fix:     "change the template as the warning says.",
	Predict: func(p facts.Prediction, report rules.Report) {
		var found mistakes
		for _, o := range p.Applied() {
			for _, warning := range p.Server().Review(o).Warnings {
				subject := facts.At(o)
				if warning.Field != "" {
					subject = warning.Field + " of " + subject
				}
				found.add(warning.Text, rules.About(o.Ref).At(o.Ref, warning.Field).Say("The API server warns of %s: %s.", subject, warning.Text))
			}
		}
		report(found.findings()...)
	},
}

// mistakes merges the findings of one mistake, which a helper often makes in every object.
type mistakes struct {
	found []rules.Finding
	byKey map[string]int
}

// add takes a finding about one field of one object. The first of a key gives the wording.
func (m *mistakes) add(key string, f rules.Finding) {
	const mostLocations = 10
	if m.byKey == nil {
		m.byKey = map[string]int{}
	}
	at, known := m.byKey[key]
	if !known {
		m.byKey[key], m.found = len(m.found), append(m.found, f)
		return
	}
	first := &m.found[at]
	first.Objects = append(first.Objects, f.Objects...)
	if len(first.Locations) < mostLocations {
		first.Locations = append(first.Locations, f.Locations...)
	}
}

// findings gives one for each mistake, in the order in which they came.
func (m *mistakes) findings() (found []rules.Finding) {
	for _, f := range m.found {
		if f.Objects = lists.Unique(f.Objects); len(f.Objects) > 1 {
			f = f.Say("The same goes for %s.", rules.Few(f.Objects[1:]))
		}
		found = append(found, f)
	}
	return found
}
