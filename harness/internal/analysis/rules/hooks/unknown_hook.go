package hooks

import (
	"slices"

	"github.com/seatrial/seatrial/harness/internal/analysis/rules"
	"github.com/seatrial/seatrial/harness/internal/facts"
	"github.com/seatrial/seatrial/harness/internal/lists"
	"github.com/seatrial/seatrial/harness/internal/manifest"
	"github.com/seatrial/seatrial/harness/internal/suggest"
	"github.com/seatrial/seatrial/harness/result"
	"github.com/seatrial/seatrial/harness/timeline"
)

var unknownHook = rules.Rule{
	ID: "unknown-hook", Severity: result.Warning,
	Cause:   "A name in helm.sh/hook is empty or unknown, as after a trailing comma. Helm then leaves the whole object out, and reports success.",
	Engines: "All, since each renders with Helm.",
	Fix:     "correct the name, or remove the annotation.",
	Find:    findUnknownHooks,
	Predict: func(p facts.Prediction, report rules.Report) { findUnknownHooks(p.Step, report) },
}

func findUnknownHooks(e facts.Step, report rules.Report) {
	if e.Action != result.Install && e.Action != result.Upgrade {
		return
	}
	// The manifest of an engine that has answered lacks what Helm dropped.
	rendered := slices.Concat(e.Manifest, e.Unrendered)
	allDropped := lists.Filter(rendered, manifest.Object.IsDropped)
	for _, dropped := range lists.UniqueBy(allDropped, func(o manifest.Object) timeline.Ref { return o.Ref }) {
		// A chart that also serves Helm 2 has each CRD twice: in crds/, and as a crd-install hook.
		isTwin := func(o manifest.Object) bool { return o.Ref == dropped.Ref && !o.IsDropped() }
		if !slices.ContainsFunc(rendered, isTwin) {
			report(explainDropped(dropped))
		}
	}
}

func explainDropped(dropped manifest.Object) rules.Finding {
	f := rules.About(dropped.Ref).At(dropped.Ref, "metadata.annotations."+manifest.HelmHook).
		Say("%s has %s: %q.", facts.At(dropped), manifest.HelmHook, dropped.WrittenHook())
	switch event := manifest.UnknownEvents(dropped.WrittenHook())[0]; event {
	case "":
		f = f.Say("A name in it is empty, so Helm leaves the object out.").
			WithFix("remove the stray comma. If the object is no hook, leave the whole annotation out.")
	case "crd-install":
		f = f.Say("Only Helm 2 had that hook, so Helm leaves the object out.").WithFix("move the CRD to crds/, or remove the annotation.")
	default:
		f = f.Say("Helm has no hook %s, so it leaves the object out.", event)
		if nearest, edits := suggest.Nearest(event, manifest.HelmEvents()); nearest != "" && edits <= 2 {
			f = f.WithFix("write %s.", nearest)
		}
	}
	return f
}
