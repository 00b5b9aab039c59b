package analysistest

import (
	"slices"
	"testing"

	"github.com/seatrial/seatrial/harness/internal/analysis"
	"github.com/seatrial/seatrial/harness/internal/engine"
	"github.com/seatrial/seatrial/harness/internal/engine/lifecycle"
	"github.com/seatrial/seatrial/harness/internal/engine/registry"
	"github.com/seatrial/seatrial/harness/internal/facts"
	"github.com/seatrial/seatrial/harness/internal/manifest"
	"github.com/seatrial/seatrial/harness/result"
)

// Planned is a step that has not been taken. A test may set any field of the prediction itself.
type Planned struct {
	facts.Prediction
	t testing.TB
}

// Plan starts a step of the named engine, whose chart renders the given YAML.
func Plan(t testing.TB, name string, action result.Action, rendered string) *Planned {
	t.Helper()
	if err := registry.Check(name); err != nil {
		t.Fatal(err)
	}
	semantics := registry.Semantics(engine.ParseID(name))
	p := &Planned{t: t, Prediction: facts.Prediction{Step: facts.Of(Step(t, action, rendered).Evidence), Semantics: semantics}}
	p.Namespace = "default"
	p.Order = semantics.Order
	if action == result.Interrupt {
		p.Interruption = &facts.Interruption{}
	}
	return p
}

// After sets what the step before has deployed.
func (p *Planned) After(rendered string) *Planned {
	p.Previous = p.parse(rendered)
	return p.deployedBefore(p.Semantics)
}

// AfterEngine is After for a release that another engine has deployed.
func (p *Planned) AfterEngine(name, rendered string) *Planned {
	p.Previous = p.parse(rendered)
	return p.deployedBefore(registry.Semantics(engine.ParseID(name)))
}

func (p *Planned) deployedBefore(by lifecycle.Semantics) *Planned {
	install := facts.Evidence{Action: result.Install, Order: by.Order, Namespace: p.Namespace, Manifest: p.Previous}
	p.Before = &facts.Prediction{Step: facts.Of(install), Semantics: by, Kubernetes: p.Kubernetes}
	return p
}

// Beside sets what prerequisites supply.
func (p *Planned) Beside(rendered string) *Planned {
	p.Supplied = p.parse(rendered)
	return p
}

func (p *Planned) parse(rendered string) manifest.Manifest {
	return (&Builder{t: p.t}).parse(rendered)
}

// Predictions gives those that have one of the IDs, or all if none is given.
func (p *Planned) Predictions(ids ...string) []result.Finding {
	p.t.Helper()
	return only(p.t, analysis.Predictions(p.Prediction), ids)
}

func only(t testing.TB, findings []result.Finding, ids []string) []result.Finding {
	t.Helper()
	for _, id := range ids {
		if !slices.Contains(analysis.IDs(), id) {
			t.Fatalf("there is no rule %s", id) // a mistyped ID would pass every near miss
		}
	}
	return slices.DeleteFunc(findings, func(f result.Finding) bool { return len(ids) > 0 && !slices.Contains(ids, f.ID) })
}
