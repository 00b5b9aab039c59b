package apply

import (
	"github.com/seatrial/seatrial/harness/internal/analysis/rules"
	"github.com/seatrial/seatrial/harness/internal/facts"
	"github.com/seatrial/seatrial/harness/result"
)

var namespaceLeftOut = rules.Rule{
	ID: "namespace-left-out", Severity: result.Warning,
	Cause: "An object names no namespace, though most of its chart's do. It is parted from them wherever the chart's namespace is not the default one.",
	Engines: "Each puts it in the release's namespace, also if a value moves the others. " +
		"After `helm template`, `kubectl apply` puts it in that of the current context.",
	Fix: "give it metadata.namespace as the chart's other templates do.",
	Predict: func(p facts.Prediction, report rules.Report) {
		var found mistakes
		for _, s := range p.Stragglers() {
			f := rules.About(s.Object.Ref).At(s.Object.Ref, "metadata.name")
			f = f.Say("%s names no namespace, though most objects of its chart do.", facts.At(s.Object))
			if elsewhere := p.NamespaceOf(s.Peer); elsewhere != p.Namespace {
				f = f.Say("So it stays in the release's, while %s is in %s.", s.Peer.Ref, elsewhere)
			}
			found.add(s.Object.Template, f)
		}
		report(found.findings()...)
	},
}
