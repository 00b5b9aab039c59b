package apply

import (
	"slices"

	"github.com/seatrial/seatrial/harness/internal/analysis/rules"
	"github.com/seatrial/seatrial/harness/internal/facts"
	"github.com/seatrial/seatrial/harness/internal/lists"
	"github.com/seatrial/seatrial/harness/internal/manifest"
	"github.com/seatrial/seatrial/harness/result"
	"github.com/seatrial/seatrial/harness/timeline"
)

const noEngineNotices = "All. Each may report success."

var danglingReference = rules.Rule{
	ID: "dangling-reference", Severity: result.Warning,
	Cause: "An object names another, or a port, that does not exist, and the chart has one that seems to be meant. " +
		"This covers routes, autoscalers, bindings, webhooks, monitors, network policies, certificates, classes, " +
		"a StatefulSet's Service, and the references that a pod can start without.",
	Engines: noEngineNotices,
	Fix:     "build the name in one template helper, and use it on both sides.",
	Find: func(e facts.Step, report rules.Report) {
		// Of a live release, only its own objects are read. The target may stand beside them.
		if e.Record == nil && e.Deploys() && e.Claim == result.Succeeded {
			followLinks(e, e.Where(func(o manifest.Object) bool { return len(e.EventsOf(o.Ref, timeline.Created, timeline.Changed)) > 0 }), report)
		}
	},
	Predict: func(p facts.Prediction, report rules.Report) { followLinks(p.Step, p.Applied(), report) },
}

func followLinks(e facts.Step, objects manifest.Manifest, report rules.Report) {
	for _, object := range objects {
		for _, link := range lists.UniqueBy(e.BrokenLinks(object), func(l facts.BrokenLink) timeline.Ref { return l.Meant.Ref }) {
			report(explainLink(e, link))
		}
		if selection, known := e.SelectionOf(object); known && len(selection.Selected) > 0 {
			report(unscraped(object, selection)...)
			for _, shut := range e.ShutPorts(object, selection) {
				report(explainShutPort(object, shut))
			}
		}
	}
}

func explainLink(e facts.Step, link facts.BrokenLink) rules.Finding {
	from, meant := link.From, link.Meant
	if link.Fault == facts.NotRendered {
		f := rules.About(from.Ref).At(from.Ref, link.Field)
		f = f.Say("%s names %s, which the chart does not create with these values.", facts.At(from), timeline.NewRef(link.Kind, link.Name))
		return f.WithFix("render both under the same condition.")
	}
	f := rules.About(from.Ref, meant.Ref)
	if link.Fault == facts.OtherPort {
		f = f.At(from.Ref, link.PortField).At(meant.Ref, "spec.ports")
		f = f.Say("%s uses port %s of %s, which has no such port.", facts.At(from), link.Port, facts.At(meant))
		return f.WithFix("take the port from the same value on both sides. It is the Service's port, not its targetPort.")
	}
	f = f.At(from.Ref, link.Field).At(meant.Ref, "metadata.name")
	f = f.Say("%s names %s, which the chart does not create.", facts.At(from), timeline.NewRef(link.Kind, link.Name))
	switch link.Fault {
	case facts.OtherKind:
		return f.Say("%s has that name, and another kind.", facts.At(meant)).WithFix("choose the kind by the same condition on both sides.")
	case facts.OtherNamespace:
		f = f.Say("It has %s, but in the namespace %s.", facts.At(meant), e.NamespaceOf(meant))
		return f.WithFix("build the namespace in one template helper, and use it on both sides.")
	default:
		return f.Say("%s nearly has that name.", facts.At(meant))
	}
}

func explainShutPort(policy manifest.Object, shut facts.ShutPort) rules.Finding {
	f := rules.About(policy.Ref, shut.Service.Ref).At(policy.Ref, "spec.ingress").At(shut.Service.Ref, "spec.ports")
	f = f.Say("%s admits port %d, which is that of %s.", facts.At(policy), shut.Port, facts.At(shut.Service.Rendered))
	f = f.Say("The traffic reaches the pods on port %d, and no policy admits that.", shut.Target)
	return f.WithFix("name the container's port in the policy.")
}

var roleNotBound = rules.Rule{
	ID: "role-not-bound", Severity: result.Warning,
	Cause:   "The chart renders a Role, and none of its bindings names it. So the Role grants nothing.",
	Engines: noEngineNotices,
	Fix:     "render the Role and its RoleBinding under the same condition, and in the same namespace.",
	Predict: func(p facts.Prediction, report rules.Report) {
		for _, role := range p.UnboundRoles() {
			report(rules.About(role.Ref).At(role.Ref, "metadata.name").Say("No binding of the chart names %s, so it grants nothing.", facts.At(role)))
		}
	},
}

// unscraped holds a monitor to one port only: charts list those of optional exporters too.
func unscraped(monitor manifest.Object, selection facts.Selection) []rules.Finding {
	asked, field := facts.ScrapedPorts(monitor)
	offered := selection.PortNames()
	if len(asked) == 0 || slices.ContainsFunc(asked, func(name string) bool { return slices.Contains(offered, name) }) {
		return nil
	}
	target := selection.Selected[0]
	f := rules.About(monitor.Ref, target.Ref).At(monitor.Ref, field+"[0].port")
	f = f.Say("%s scrapes the port %s, and %s has no port of that name.", facts.At(monitor), rules.Few(asked), facts.At(target))
	return []rules.Finding{f.WithFix("give the port the same name on both sides, and render both under the same condition.")}
}

var selectsNothing = rules.Rule{
	ID: "selects-nothing", Severity: result.Warning,
	Cause: "The selector of a PodDisruptionBudget, a NetworkPolicy, a ServiceMonitor or a PodMonitor matches nothing, " +
		"and the chart has an object of nearly its name, with at least half of its labels, that nothing else of its kind selects.",
	Engines: noEngineNotices,
	Fix:     "build the selector and the labels in one template helper, and render both objects under the same condition.",
	Predict: func(p facts.Prediction, report rules.Report) {
		for _, object := range p.Applied() {
			if s, known := p.SelectionOf(object); known && len(s.Selected) == 0 {
				f := rules.About(object.Ref).At(object.Ref, s.Field)
				f = f.Say("%s has no effect: its selector, %s, matches nothing.", facts.At(object), s.Selector)
				report(f.Say("The nearest is %s, with the labels %s.", facts.At(s.Nearest), s.NearestLabels))
			}
		}
	},
}
