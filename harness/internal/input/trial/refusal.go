package trial

import (
	"cmp"
	"slices"

	"github.com/seatrial/seatrial/harness/internal/engine"
	"github.com/seatrial/seatrial/harness/internal/engine/registry"
	"github.com/seatrial/seatrial/harness/internal/input/chart"
	"github.com/seatrial/seatrial/harness/internal/input/script"
	"github.com/seatrial/seatrial/harness/internal/manifest"
	"github.com/seatrial/seatrial/harness/internal/render"
	"github.com/seatrial/seatrial/harness/internal/render/sourcemap"
	"github.com/seatrial/seatrial/harness/result"
)

// Refusal is what is known to be wrong before a run, and keeps it from starting.
type Refusal struct {
	result.Finding
	// Action names the step whose chart or engine it is about. If it is empty, that is the install.
	Action result.Action
	// Rendered holds the Secrets whose values it may quote.
	Rendered manifest.Manifest
}

// Refused gives the step in which the trial's refusal stands, and its finding with the line of the error that it quotes.
func (t Trial) Refused(cluster render.Cluster) (index int, findings []result.Finding) {
	refusal := t.Refusal.Finding
	refusal.Basis = cmp.Or(refusal.Basis, result.Predicted)
	findings = []result.Finding{refusal}
	index = slices.IndexFunc(t.Script.Steps, func(step script.Step) bool { return step.Action == cmp.Or(t.Refusal.Action, result.Install) })
	step := t.Script.On(t.Choice.ID).Steps[index]
	if step.Chart == nil {
		return index, findings
	}
	renderer := FirstInstall(step.EngineOr(t.Choice.ID), t.Script.ReleaseOf(step, t.Script.Namespace), cluster)
	return index, sourcemap.Locate(findings, sourcemap.Traced{Sources: renderer.SourceMap()})
}

// AnyNamespace stands for the namespace of a run that has not begun.
const AnyNamespace = "seatrial"

// FirstInstall renders a release as an engine would install it, before there is a run.
func FirstInstall(id engine.ID, release chart.Release, cluster render.Cluster) render.Renderer {
	release.Revision, release.Namespace = 1, cmp.Or(release.Namespace, AnyNamespace)
	return registry.Renderer(id, release, cluster)
}

// FailsByReuse takes a release that does not render, and reports whether it would without --reuse-values.
func FailsByReuse(id engine.ID, release chart.Release, cluster render.Cluster) bool {
	if release.Reuses == nil {
		return false
	}
	release.Reuses, release.Namespace = nil, cmp.Or(release.Namespace, AnyNamespace)
	renderer := registry.Renderer(id, release, cluster)
	_, err := renderer.Draw(0)
	return err == nil && renderer.Vet() == nil
}
